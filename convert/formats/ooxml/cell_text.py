"""The strings of an Excel workbook."""

import re

from ....text import symbols
from ..office import marks
from ..office.content import MARKS, Noted
from ..office.marks import Look
from ..office.package import Element
from .cell_styles import font_look
from .graphics import strangers
from .word_styles import value

_ESCAPE = re.compile("_x(00[0-9A-F]{2})_")


class RichText(str):
    """A string in several fonts."""

    pieces: list[tuple[str, Look | None]]
    """Each with the look of its own font, or None where it has the cell's."""

    def in_font(self, look: Look, font: str) -> str:
        """As a cell shows it that has this font, with this look."""
        pieces = [(symbols.spelled(text, font) if own is None else text, own) for text, own in self.pieces]
        return _joined(pieces, look).strip().replace("\r\n", "\n").replace("\r", "\n")


def string(entry: Element) -> str:
    """A string's text without its phonetic guides, which Excel leaves out too."""
    if len(entry) == 1 and not len(entry[0]) and str(entry[0].tag).endswith("}t"):
        return unescaped(entry[0].text or "")
    texts = (piece for piece in entry.iter("{*}t") if next(piece.iterancestors("{*}rPh"), None) is None)
    pieces = [
        (symbols.spelled(unescaped(piece.text or ""), value(font, "rFont")), None if font is None else font_look(font))
        for piece, font in ((piece, piece.find("../{*}rPr")) for piece in texts)
    ]
    pieces += [(MARKS[Noted.PART], None) for _ in strangers(entry)]
    text = RichText(_joined(pieces, Look.PLAIN))
    text.pieces = pieces
    return text


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _joined(pieces: list[tuple[str, Look | None]], usual: Look) -> str:
    return "".join(marks.marked(text, usual if look is None else look) for text, look in pieces)
