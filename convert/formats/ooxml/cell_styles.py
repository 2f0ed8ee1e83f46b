"""What the styles of an Excel workbook say of its cells: their number formats, and which are struck or unseen."""

from collections.abc import Iterable

from ....text import symbols
from ..office.marks import Look
from ..office.number_formats import COLOUR
from ..office.package import Element, attribute, whole_number
from .word_styles import is_on, value

_ALIGNMENTS = {"superscript": Look.RAISED, "subscript": Look.LOWERED}


class CellStyles:
    def __init__(self, roots: Iterable[Element], *, lost: bool = False) -> None:
        self.lost = lost
        self.formats: dict[str, int] = {}
        """Each style's number format."""
        self.codes: dict[int, str] = {}
        """The codes of the formats that are not built in."""
        self.telling: dict[str, Look] = {}
        """The looks of the styles that have one, with white on white as hidden."""
        self.fonts: dict[str, str] = {}
        """Only those of symbols."""
        self.indents: dict[str, int] = {}
        for root in roots:
            for entry in root.iterfind("{*}numFmts/{*}numFmt"):
                self.codes[whole_number(entry.get("numFmtId"), 0)] = entry.get("formatCode", "")
            fonts, fills = (dict(enumerate(root.iterfind(f"{{*}}{name}s/{{*}}{name}"))) for name in ("font", "fill"))
            for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
                self.formats[str(index)] = key = whole_number(style.get("numFmtId"), 0)
                font, fill = (
                    fonts.get(whole_number(style.get("fontId"), 0)),
                    fills.get(whole_number(style.get("fillId"), 0)),
                )
                look = font_look(font) & Look.STRUCK
                if _is_white(font, "color") and _is_unfilled(fill) and not COLOUR.search(self.codes.get(key, "")):
                    look |= Look.HIDDEN
                if symbols.table_of(name := value(font, "name")):
                    self.fonts[str(index)] = name
                if (alignment := style.find("{*}alignment")) is not None and alignment.get("horizontal") != "right":
                    self.indents |= {str(index): steps} if (steps := whole_number(alignment.get("indent"), 0)) else {}
                if look or str(index) in self.fonts:
                    self.telling[str(index)] = look

    def look(self, style: str, *, on_white: bool) -> Look:
        """`on_white` says that no table style, rule or picture may colour the sheet."""
        return self.telling[style] if on_white else self.telling[style] & ~Look.HIDDEN


def marks_negatives(rule: Element) -> bool:
    """Whether a conditional format sets the numbers below zero apart."""
    formula = rule.findtext("{*}formula", "").replace(" ", "")
    return formula == "0" if rule.get("operator", "").startswith("lessThan") else formula.endswith(("<0", "<=0"))


def font_look(font: Element | None) -> Look:
    look = _ALIGNMENTS.get(value(font, "vertAlign"), Look.PLAIN)
    return look | Look.STRUCK if font is not None and is_on(font.find("{*}strike")) else look


def _is_unfilled(fill: Element | None) -> bool:
    pattern = None if fill is None else fill.find("{*}patternFill")
    kind = attribute(pattern, "patternType", "none")
    return pattern is not None and (kind == "none" or (kind == "solid" and _is_white(pattern, "fgColor")))


def _is_white(parent: Element | None, name: str) -> bool:
    """The first colour of a theme is that of the sheet itself."""
    colour = None if parent is None else parent.find(f"{{*}}{name}")
    white = attribute(colour, "rgb")[-6:].upper() == "FFFFFF" or attribute(colour, "theme") == "0"
    return white and not attribute(colour, "tint").strip("0.")
