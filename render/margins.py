"""Running headers, footers and page numbers. A line leaves the body only on evidence, never for its place alone."""

import re
from collections import Counter
from collections.abc import Iterator

from ..contract.blocks import Block
from ..contract.records import PageRecord

_MAX_LENGTH = 200
_OUTER_ZONE = 0.09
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
    r"|^arxiv:\d|\bissn\b|\bvol(?:ume|\.)\s*\d|\bpage \d+ of \d|\brev(?:ision|\.):? ?\d|^(?:https?://|www\.)\S+$|\| *www\.",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"(?:table|figure|fig\.|exhibit|chart|source|notes?|question|step|item)\b|[*†‡]", re.IGNORECASE)

_Key = tuple[str | None, str, int | None]


class Margins:
    def __init__(self) -> None:
        self._pages = 0
        self._repeats: Counter[_Key] = Counter()
        self._offsets: Counter[int] = Counter()
        """How often a number at an edge was this far from its page's place in the file."""
        self._numbered_rows: Counter[tuple[str | None, int]] = Counter()

    def learn(self, record: PageRecord) -> None:
        self._pages += bool(record.blocks)
        blocks = [(block, _text(block)) for block in record.blocks if _is_candidate(block)]
        self._repeats.update({key for block, text in blocks for key in _keys(block, text, record.number)})
        self._offsets.update({number - record.number for _, text in blocks for number, _ in _numbers(text)})

    def of(self, record: PageRecord, body_size: float) -> set[int]:
        """The places, among the record's blocks, of those that are not its body."""
        body_size = max(body_size, _SMALLEST_BODY)
        found = {index for index, block in enumerate(record.blocks) if block.kind == "margin"}
        candidates = {index: block for index, block in enumerate(record.blocks) if _is_candidate(block)}
        sure = [block for block in candidates.values() if self._is_margin(block, record, body_size)]
        for index, block in candidates.items():
            modest = block.size <= (1.15 if block.font else 1.4) * body_size and block.kind == "paragraph"
            if any(other is block or (modest and _is_beside(block, other)) for other in sure):
                found.add(index)
        # A page that holds nothing else has these lines for its content, unless they run through the document.
        return found if len(found) < len(record.blocks) or self._pages > 2 or not candidates else set()

    def _is_margin(self, block: Block, record: PageRecord, body_size: float) -> bool:
        text = _text(block)
        box = block.box or (0, 0, 0, 0)
        outer = block.edge == "side" or min(box[3], record.height - box[1]) < _OUTER_ZONE * record.height
        if block.edge == "side" and all(word.isdecimal() for word in text.split()) and block.lines > 5:
            return True
        if block.size > (1.25 if block.font else 1.6) * body_size and not (
            outer and self._runs_through(block, text, record)
        ):
            return False
        in_step = [
            rest
            for number, rest in _numbers(text)
            if self._offsets[number - record.number] >= min(3, max(self._pages, 2))
        ]
        if page_number := _PAGE_NUMBER.fullmatch(text):
            is_year = len(text) == 4 and text.startswith(("19", "20"))
            is_year = is_year or len(page_number[1] or "") == 5
            return bool(in_step) or not (is_year or re.search(r"\d{2}\s?[-–]\s?\d{2}", page_number[0]))
        if block.kind == "footnote" or _LABELLED.match(text):
            return self._runs_through(block, text, record) and outer and not any(map(str.isdigit, text))
        if self._repeats_enough(block, text, record):
            return True
        if block.lines > 1 or block.kind != "paragraph":
            return False
        if any(len(rest.split()) > 1 or rest.isupper() for rest in in_step):
            return block.edge == "top" or (outer and not text.endswith("."))
        if block.edge == "top" and text.isupper() and not block.font and any(_numbers(text)) and self._pages < 3:
            return True
        if not outer:
            return False
        tiny = block.size < 0.8 * body_size and min(box[3], record.height - box[1]) < 0.04 * record.height
        return bool(_IMPRINT.search(text)) or (tiny and self._pages < 3 and not text.endswith("."))

    def _runs_through(self, block: Block, text: str, record: PageRecord) -> bool:
        return max(self._repeats[key] for key in _keys(block, text, record.number)) >= max(3, 0.8 * self._pages)

    def _repeats_enough(self, block: Block, text: str, record: PageRecord) -> bool:
        """Headings and set phrases also come back to the top of a page now and then, so the place must agree too."""
        count = max(self._repeats[key] for key in _keys(block, text, record.number))
        box = block.box or (0, 0, 0, 0)
        outer = block.edge == "side" or min(box[3], record.height - box[1]) < _OUTER_ZONE * record.height
        if count >= max(2, 0.3 * self._pages):
            return outer or count > 2 or self._pages < 4
        return count >= 3 and block.kind == "paragraph" and not block.font and text.isupper()


def _is_candidate(block: Block) -> bool:
    return block.edge is not None and block.kind != "heading" and len(block.text) <= _MAX_LENGTH


def _is_beside(block: Block, other: Block) -> bool:
    if not (block.box and other.box) or block.edge != other.edge or block.edge == "side" or block.lines > 2:
        return False
    return block.box[1] < other.box[3] - 2 and other.box[1] < block.box[3] - 2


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
