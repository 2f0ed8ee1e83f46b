"""Signs that a text file is cut short. It has no length or checksum, so a cut between two rows leaves none."""

import re

_CUT_PAGE = "it stops with its elements still open, so the file may be cut short"
_CUT_ROW = "its last row stops short of the others, so the file may be cut short"
_HEAD_END, _PAGE_END = re.compile(r"</head\s*>", re.IGNORECASE), re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_OPEN_TAG = re.compile(r"</?[A-Za-z][^<>]*\Z")
_MUST_CLOSE = re.compile(r"<(/?)(?:div|table|ul|ol|script|style|head|main|article|section)[\s>]", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_LAST_CHARACTERS = 1 << 16
_MIN_EVEN_ROWS, _MAX_EVEN_ROWS = 4, 50


def of_page(page: str) -> str | None:
    """The doubt, if HTML stops inside a tag, or if a page that writes its optional end tags stops without its last."""
    if _PAGE_END.search(page):
        return None
    if _OPEN_TAG.match(page, max(page.rfind("<"), 0)):
        return _CUT_PAGE
    slashes = _MUST_CLOSE.findall(page)
    left_open = slashes.count("") > slashes.count("/") or not page.rstrip().endswith(">")
    return _CUT_PAGE if left_open and _HEAD_END.search(page) else None


def of_rows(text: str) -> str | None:
    """The doubt, if the rows before the last have one width, and the last has fewer fields and no line end."""
    *rows, last = _QUOTED.sub("", text)[-_LAST_CHARACTERS:].replace("\r\n", "\n").replace("\r", "\n").split("\n")
    rows = rows[1:][-_MAX_EVEN_ROWS:]
    for delimiter in "\t;,|" if len(rows) >= _MIN_EVEN_ROWS else "":
        widths = {row.count(delimiter) for row in rows}
        if len(widths) == 1 and (width := widths.pop()):
            return _CUT_ROW if 0 < last.count(delimiter) < width else None
    return None
