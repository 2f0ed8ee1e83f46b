"""How the text of a Word document looks once its styles are applied."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from ..office import marks
from ..office.marks import Look
from ..office.package import Element, attribute, local
from . import symbols

Properties = Mapping[str, Element]
"""The children of a `pPr` or an `rPr`, by their local names."""

_OFF = ("0", "false", "off")
_SWITCHES = {"strike": Look.STRUCK, "dstrike": Look.STRUCK, "vanish": Look.HIDDEN}
_ALIGNMENTS = {"superscript": Look.RAISED, "subscript": Look.LOWERED}
_TELLING = frozenset([*_SWITCHES, "vertAlign", "position", "color"])
_SHOWING = frozenset(["highlight", "outline", "shadow", "emboss", "imprint", "glow", "textOutline", "textFill"])
"""Effects that let white text be read on white."""
_POINTS = re.compile(r"(-?\d{1,5}(?:\.\d{1,5})?)(pt)?")
_WHITE = "FFFFFF"
_MAX_STYLE_ANCESTORS = 32


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in _OFF


def value(parent: Element | None, name: str, default: str = "") -> str:
    """The `val` of a child."""
    return attribute(None if parent is None else parent.find(f"{{*}}{name}"), "val", default)


def own_runs(paragraph: Element) -> Iterator[Element]:
    """A paragraph's runs, without those of its text boxes, equations and deletions."""
    for child in paragraph:
        if (name := local(child)) == "r":
            yield child
        elif name not in ("pPr", "del", "moveFrom", "oMath", "oMathPara"):
            yield from own_runs(child)


def has_backdrop(root: Element) -> bool:
    """Whether a page colour or a floating shape may lie behind the text."""
    return (
        attribute(root.find("{*}background"), "color", _WHITE).upper() != _WHITE
        or root.find(".//{*}anchor") is not None
        or any("absolute" in shape.get("style", "") for shape in root.iterfind(".//{*}pict/*"))
    )


class WordStyles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {attribute(style, "styleId"): style for style in ([] if root is None else root)}
        self._default = next(
            (
                name
                for name, style in self._styles.items()
                if attribute(style, "type") == "paragraph" and attribute(style, "default", "0") not in _OFF
            ),
            "",
        )
        self._resolved: dict[tuple[str, str], Properties] = {}

    def lineage(self, name: str) -> list[Element]:
        """A style, and then those that it is based on."""
        found: list[Element] = []
        while name and name in self._styles and len(found) < _MAX_STYLE_ANCESTORS:
            found.append(self._styles[name])
            name = value(found[-1], "basedOn")
        return found

    def name_of(self, paragraph: Element) -> str:
        return value(paragraph.find("{*}pPr"), "pStyle", self._default)

    def mark_is_hidden(self, paragraph: Element) -> bool:
        own = _properties(paragraph.find("{*}pPr/{*}rPr"))
        return is_on({**self._of_style(self.name_of(paragraph), "rPr"), **own}.get("vanish"))

    def spell_out(self, root: Element, *, on_white: bool) -> None:
        """Mark how each run looks, and translate symbol fonts. `on_white` says that the pages are plain."""
        for paragraph in root.iter("{*}p"):
            inherited = self._of_style(self.name_of(paragraph), "rPr")
            runs = [(run, self._of_run(run, inherited)) for run in own_runs(paragraph)]
            level = any(not _points(style) and run.findtext("{*}t", "").strip() for run, style in runs)
            for run, style in runs:
                table = symbols.FONTS.get(attribute(style.get("rFonts"), "ascii"), {})
                if not table and _TELLING.isdisjoint(style):
                    continue
                look = _ALIGNMENTS.get(attribute(style.get("vertAlign"), "val"), Look.PLAIN)
                if not look and level and (points := _points(style)):
                    look = marks.shifted(points, run.findtext("{*}t", ""))
                for name, switched in _SWITCHES.items():
                    look |= switched if is_on(style.get(name)) else Look.PLAIN
                if on_white and self._is_white_on_white(paragraph, style):
                    look |= Look.HIDDEN
                for piece in run.iterfind("{*}t"):
                    piece.text = marks.marked((piece.text or "").translate(table), look)

    def _of_run(self, run: Element, inherited: Properties) -> Properties:
        if not (own := _properties(run.find("{*}rPr"))):
            return inherited
        return {**inherited, **self._of_style(attribute(own.get("rStyle"), "val"), "rPr"), **own}

    def _of_style(self, name: str, group: str) -> Properties:
        if (name, group) not in self._resolved:
            layers = (_properties(style.find(f"{{*}}{group}")) for style in reversed(self.lineage(name)))
            self._resolved[name, group] = {key: entry for layer in layers for key, entry in layer.items()}
        return self._resolved[name, group]

    def _is_white_on_white(self, paragraph: Element, style: Properties) -> bool:
        if attribute(style.get("color"), "val").upper() != _WHITE or not _SHOWING.isdisjoint(style):
            return False
        if next(paragraph.iterancestors("{*}txbxContent"), None) is not None:
            return False
        shades = [style.get("shd"), paragraph.find("{*}pPr/{*}shd")]
        shades.append(self._of_style(self.name_of(paragraph), "pPr").get("shd"))
        for holder in paragraph.iterancestors("{*}tc", "{*}tr", "{*}tbl"):
            # A table's own properties come first. A search of all its children would pass every row.
            for properties in islice(holder, 1):
                shades += properties.iterfind("{*}shd")
                shades += [
                    shade for each in self.lineage(value(properties, "tblStyle")) for shade in each.iter("{*}shd")
                ]
        return all(
            attribute(shade, "fill", "auto").upper() in ("AUTO", _WHITE)
            and attribute(shade, "val", "clear") in ("clear", "nil")
            for shade in shades
        )


def _properties(group: Element | None) -> Properties:
    return {} if group is None else {local(entry): entry for entry in group}


def _points(style: Properties) -> float:
    """How far the text stands above the line. Without a unit, the file counts half points."""
    found = _POINTS.fullmatch(attribute(style["position"], "val")) if "position" in style else None
    return float(found[1]) / (1 if found[2] else 2) if found else 0.0
