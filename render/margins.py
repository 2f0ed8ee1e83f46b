"""Running headers, footers and page numbers. A line leaves the body only on evidence, never for its place alone."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..contract.blocks import Block
from ..contract.records import PageRecord

_MAX_LENGTH = 200
_OUTER_ZONE = 0.09
_RIM = 0.04
_LARGEST = 1.2
_SEVERAL = 3
_MAX_TITLES = 20_000
_SMALLEST_BODY = 9.0
"""Where most of the text is fine print, a header is still set in an ordinary size."""
_ROMAN = r"(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_WORD = r"(?:page|pg\.?|p\.|seite|página|pagina|side|sida|strona|стр\.?|страница)"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[(|•·\s]*(?:{_PAGE_WORD}\s*)?(?:(?:[a-z]{{1,2}}|\d{{1,2}})\s?[-–]\s?)?(\d{{1,5}}|{_ROMAN})"
    rf"(?:\s*(?:/|of|von|de|sur|van|di|из)\s*\d{{1,5}})?[-–—\])|•·\s]*|第\s*\d+\s*[页頁].{{0,10}}",
    re.IGNORECASE,
)
_NAMES_PAGE = re.compile(rf"\b{_PAGE_WORD}\s*(\d{{1,5}})\b", re.IGNORECASE)
_END_NUMBER = re.compile(r"^(\d{1,4})\s|(?<![:#.,])(?<!\bno)\s(\d{1,4})$", re.IGNORECASE)
_IMPRINT = re.compile(
    r"downloaded (?:from|by|on)|download date|published by|all rights reserved|©|\bcopyright \(?c?\)? ?\d{4}|\bdoi\b"
    r"|^arxiv:\d|\bissn\b|\bvol(?:ume|\.)\s*\d|\bpage \d+ of \d|\brev(?:ision|\.):? ?\d"
    r"|^(?:https?://|www\.)\S+$|\| *www\.",
    re.IGNORECASE,
)
_CONTENT = re.compile(
    r"(?:table|figure|fig\.|exhibit|chart|source|notes?|question|step|item|(?:sub|grand )?total|amount|balance)\b"
    r"|[*†‡]|.*:$|[\[(]\D*[\])]$",
    re.IGNORECASE,
)
"""Lines that belong to their page, however often they come back to the same place."""

_Key = tuple[str | None, str, int | None]


class _Line(NamedTuple):
    block: Block
    text: str
    page: int
    reach: float
    """How far into the page it reaches from its edge, as a share of the page's height."""
    size: float
    """As a multiple of the body's. What OCR measures is allowed to be further off."""


class Margins:
    def __init__(self) -> None:
        self._pages = 0
        self._first_page = 0
        self._titles: dict[str, int] = {}
        """The first page of each heading, which the pages after it may carry at their head."""
        self._repeats: Counter[_Key] = Counter()
        self._offsets: Counter[int] = Counter()
        """On how many pages a number at an edge is this far from the page's place in the file."""

    def learn(self, record: PageRecord) -> None:
        self._pages += bool(record.blocks)
        self._first_page = self._first_page or record.number
        for block in record.blocks:
            if _is_title(block) and len(self._titles) < _MAX_TITLES:
                self._titles.setdefault(_letters(block.text), record.number)
        blocks = [(block, _text(block)) for block in record.blocks if _is_candidate(block)]
        self._repeats.update({key for block, text in blocks for key in _keys(block, text, record.number)})
        self._offsets.update({number - record.number for _, text in blocks for number, _ in _numbers(text)})

    def of(self, record: PageRecord, body_size: float) -> set[int]:
        """The places, among the record's blocks, of those that are not its body."""
        declared = {index for index, block in enumerate(record.blocks) if block.kind == "margin"}
        lines = {i: _line(block, record, body_size) for i, block in enumerate(record.blocks) if _is_candidate(block)}
        found: set[int] = set()
        for index, line in lines.items():
            beside = {i: other for i, other in lines.items() if i != index and _is_beside(other.block, line.block)}
            if self._is_margin(line, list(beside.values())):
                found |= {index, *(i for i, other in beside.items() if _is_modest(other))}
        body = [block for index, block in enumerate(record.blocks) if index not in found]
        found = {i for i in found if _PAGE_NUMBER.fullmatch(lines[i].text) or not _is_hemmed_in(lines[i], body)}
        # In a short document, a page that holds nothing else has these lines for its content.
        return declared | found if len(found) < len(record.blocks) or self._pages >= _SEVERAL else declared

    def _is_margin(self, line: _Line, beside: list[_Line]) -> bool:
        block, text = line.block, line.text
        repeats = max(self._repeats[key] for key in _keys(block, text, line.page))
        outer = line.reach < _OUTER_ZONE
        if block.edge == "side":
            line_numbers = block.lines > _SEVERAL and text.replace(" ", "").isdecimal()
            return line_numbers or repeats >= max(2, 0.3 * self._pages) or bool(_IMPRINT.search(text))
        if line.size > _LARGEST or block.kind == "footnote" or _CONTENT.match(text):
            return outer and repeats >= max(_SEVERAL, 0.8 * self._pages) and not any(map(str.isdigit, text))
        in_step = [rest for number, rest in _numbers(text) if self._keeps_step(number, line.page)]
        if number := _PAGE_NUMBER.fullmatch(text):
            labelled = any(_CONTENT.match(other.text) for other in beside)
            echoed = any(self._offsets[value - line.page] > 1 for value, _ in _numbers(text)) and not beside
            return (
                bool(in_step)
                or echoed
                or (
                    not labelled
                    and (outer or not beside or line.block.edge == "top")
                    and self._could_be_page(number, outer)
                )
            )
        if repeats >= max(2, 0.3 * self._pages):
            return outer or repeats >= _SEVERAL or self._pages <= _SEVERAL
        if block.kind != "paragraph" or block.lines > 2:
            return False
        if block.lines == 1 and any(len(rest.split()) > 1 or rest.isupper() for rest in in_step):
            return block.edge == "top" or (outer and not text.endswith("."))
        if (
            block.edge == "top"
            and (outer or not block.font)
            and self._titles.get(_letters(text), line.page) < line.page
        ):
            return block.lines == 1 and not block.runs[0].bold
        if block.edge == "top" and not block.font and _is_mostly_capitals(text):
            # OCR often misses a book's page number, or reads it into the title.
            numbered = any(_numbers(text)) or any(other.text.isdecimal() for other in beside)
            return repeats >= 2 or (self._pages < _SEVERAL and numbered)
        return self._is_imprint(line)

    def _keeps_step(self, number: int, page: int) -> bool:
        return self._offsets[number - page] >= (_SEVERAL if self._pages > 2 * _SEVERAL else 2)

    def _could_be_page(self, number: re.Match[str], outer: bool) -> bool:
        """For a number that no other page bears out."""
        text, digits = number[0], number[1] or ""
        if re.search(r"(?<!\d)(?:19|20)\d\d|\d{5}|\d\d\s?[-–]\s?\d\d", text) and not _NAMES_PAGE.search(text):
            return False
        if not digits.isdecimal():
            return not digits.isupper() or (outer and len(digits) > 1)
        return outer or text != digits or self._pages < _SEVERAL

    def _is_imprint(self, line: _Line) -> bool:
        """What a publisher or a library adds to a page. Further in, the same words are a reference."""
        if line.page != self._first_page and self._pages >= _SEVERAL:
            return False
        sentence = line.text.endswith(".")
        if _IMPRINT.search(line.text):
            return line.reach < _OUTER_ZONE or (line.block.edge == "bottom" and line.block.lines == 1 and not sentence)
        return line.reach < _RIM and line.size < 0.8 and not sentence


def _line(block: Block, record: PageRecord, body_size: float) -> _Line:
    _, top, _, bottom = block.box or (0, 0, 0, 0)
    size = block.size / max(body_size, _SMALLEST_BODY)
    reach = min(bottom, record.height - top) / max(record.height, 1)
    return _Line(block, _text(block), record.number, reach, size if block.font or size < 1 else size**0.5)


def _is_hemmed_in(line: _Line, body: list[Block]) -> bool:
    """Content stands between it and its edge, as a table's title does above the line that gives its units."""
    x0, y0, x1, y1 = line.block.box or (0, 0, 0, 0)
    boxes = [block.box for block in body if block.box and block.box[0] < x1 and x0 < block.box[2]]
    if line.block.edge == "top":
        return any(box[3] <= y0 + 1 for box in boxes)
    return line.block.edge == "bottom" and any(box[1] >= y1 - 1 for box in boxes)


def _is_modest(line: _Line) -> bool:
    return line.size <= _LARGEST and line.block.kind == "paragraph" and not _CONTENT.match(line.text)


def _is_mostly_capitals(text: str) -> bool:
    return sum(map(str.isupper, text)) > 4 * sum(map(str.islower, text))


def _is_title(block: Block) -> bool:
    if not 0 < block.lines <= 2:
        return False
    return block.kind == "heading" or (not block.edge and not block.font and block.text.isupper())


def _is_candidate(block: Block) -> bool:
    return block.edge is not None and block.kind != "heading" and len(block.text) <= _MAX_LENGTH


def _is_beside(block: Block, other: Block) -> bool:
    if not (block.box and other.box) or block.edge != other.edge or block.edge == "side" or block.lines > 2:
        return False
    return block.box[1] < other.box[3] - 2 and other.box[1] < block.box[3] - 2


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()


def _text(block: Block) -> str:
    return " ".join(block.text.split())


def _numbers(text: str) -> Iterator[tuple[int, str]]:
    """Each number that could be the page's, with the rest of the line."""
    if (alone := _PAGE_NUMBER.fullmatch(text)) and (alone[1] or "").isdecimal():
        yield int(alone[1]), ""
        return
    for match in (*_NAMES_PAGE.finditer(text), *_END_NUMBER.finditer(text)):
        yield int(match[match.lastindex or 0]), text[: match.start()] + text[match.end() :]


def _keys(block: Block, text: str, page: int) -> Iterator[_Key]:
    """Only a number that keeps step with the pages may differ: totals and dates are content."""
    yield block.edge, text.casefold(), None
    for number, rest in _numbers(text):
        if len(rest.split()) > 1:
            # A court's stamp counts the pages twice.
            yield block.edge, re.sub(r"(?i)(page ?id\D{0,3})\d+", r"\1", rest).casefold(), number - page
