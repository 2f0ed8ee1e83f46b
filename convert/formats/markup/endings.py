"""Signs that a text file is cut short. It has no length or checksum, so a cut between two rows leaves none."""

import re

_CUT_PAGE = "it stops with its elements still open, so the file may be cut short"
_CUT_ROW = "its last row stops short of the others, so the file may be cut short"
_HEAD_END, _PAGE_END = re.compile(r"</head\s*>", re.IGNORECASE), re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_OPEN_TAG = re.compile(r"</?[A-Za-z][^<>]*\Z")
_WHOLE_END = re.compile(r"(?:</\w+\s*>|-->|<(?:br|hr|img)\b[^<>]*>)\Z", re.IGNORECASE)
_TABLE_TAG = re.compile(r"<(/?)table\b", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_LAST_CHARACTERS = 1 << 16
_MIN_EVEN_ROWS, _MAX_EVEN_ROWS = 4, 50


def of_page(page: str) -> str | None:
    """The doubt, if HTML stops inside a tag, or if a page that closes its head stops inside a table or a text."""
    if _PAGE_END.search(page):
        return None
    if _OPEN_TAG.match(page, max(page.rfind("<"), 0)):
        return _CUT_PAGE
    left_open = _TABLE_TAG.findall(page)[-1:] == [""] or not _WHOLE_END.search(page.rstrip()[-_LAST_CHARACTERS:])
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
