"""What a person can answer on a page: its doubts, and then every other word and empty cell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...contract.page.blocks import LINE_END_HYPHEN, Block, Box
from ...contract.page.findings import UNREADABLE, Finding
from ...contract.page.records import PageRecord
from ...contract.page.settling import Answer, TextSpan, doubts_of
from ...contract.page.words import PlacedWord
from ..structure.places import shown_box, shown_words
from .locating import MOST_CELLS, Finder, Slot, spans_of, texts_of

_VALUE_WORDS = 4
"""A region with more words is a passage, and no one value."""
_MOST_WORDS = 20_000


@dataclass(slots=True)
class ReviewItem:
    span: TextSpan | None
    """None for a doubt about a passage or the whole page."""
    box: Box | None
    """On the page as a viewer shows it."""
    text: str = ""
    """As it was read."""
    doubts: dict[int, Finding] = field(default_factory=dict[int, Finding])
    """By their places among the record's."""

    @property
    def readings(self) -> list[str]:
        others = (reading for each in self.doubts.values() for reading in each.readings[1:])
        return [*dict.fromkeys(filter(None, (self.text, *others)))] if self.span else []

    def is_answered_by(self, answer: Answer) -> bool:
        return answer.span == self.span if self.span else not self.doubts.keys().isdisjoint(answer.doubts)


def items_of(record: PageRecord, *, doubts_only: bool = False) -> list[ReviewItem]:
    """The doubts come first: values in reading order, and then passages. No two items overlap."""
    words, texts = (*record.words, *record.layer_words), texts_of(record.blocks)
    shown = shown_words(words, record.to_shown)
    placed = {span: shown[at] for at, span in spans_of(record.blocks, words).items()}
    free, valued, passages = dict(texts), dict[TextSpan, ReviewItem](), list[ReviewItem]()

    def add(span: TextSpan, box: Box | None) -> ReviewItem | None:
        whole, own = free.get(span.slot, ""), texts.get(span.slot, "")[span.start : span.end]
        if span not in valued and whole[span.start : span.end] == own:
            free[span.slot] = whole[: span.start] + " " * len(own) + whole[span.end :]
            valued[span] = ReviewItem(span, box, own.replace(LINE_END_HYPHEN, "-"))
        return valued.get(span)

    for at, doubt in enumerate(doubts_of(record)):
        span = _under(doubt, placed) or _only_place(doubt, texts)
        if item := span and add(span, doubt.region):
            item.doubts[at] = doubt
        else:
            passages.append(ReviewItem(None, doubt.region, doubts={at: doubt}))
    doubted = [valued[span] for span in sorted(valued)]
    if not doubts_only:
        for span, word in placed.items():
            add(span, word.box)
        for span in [*islice(_rest(free, record.blocks), _MOST_WORDS)]:
            add(span, shown_box(box_of(record.blocks[span.block], span), record.to_shown))
    passages.sort(key=lambda item: item.box is None)
    return [*doubted, *passages, *(item for item in valued.values() if not item.doubts)]


def _under(doubt: Finding, placed: dict[TextSpan, PlacedWord]) -> TextSpan | None:
    if (region := doubt.region) is None:
        return None
    doubted = PlacedWord.filling("", region)
    # Several unread words in a row have one mark, which is then larger than each doubt.
    around = [span for span, word in placed.items() if word.text == UNREADABLE and doubted.is_in(word.box)]
    spans = sorted(span for span, word in placed.items() if word.is_in(region)) or around[:1]
    # On a slanted scan, a long word's box takes in its neighbours.
    spans = [span for span in spans if placed[span].text in doubt.readings[:1]] or spans
    if 0 < len(spans) <= _VALUE_WORDS and spans[0].slot == spans[-1].slot:
        whole = spans[0]._replace(end=spans[-1].end)
        return whole if whole.end - whole.start < sum(span.end - span.start + 2 for span in spans) else None
    return None


def _only_place(doubt: Finding, texts: dict[Slot, str]) -> TextSpan | None:
    """For a record without placed words."""
    found: list[TextSpan] = []
    for slot, text in texts.items() if doubt.readings else ():
        finder = Finder(text)
        found += [TextSpan(*slot, *taken) for _ in range(2) if (taken := finder.take(doubt.readings[0]))]
    return found[0] if len(found) == 1 else None


def _rest(free: dict[Slot, str], blocks: Sequence[Block]) -> Iterator[TextSpan]:
    for slot, text in free.items():
        words: Iterable[re.Match[str]] = () if blocks[slot[0]].verbatim else re.finditer(r"\S+", text)
        yield from (TextSpan(*slot, *word.span()) for word in words)
    for index, block in enumerate(blocks):
        yield from (TextSpan(index, row, column, 0, 0) for row, column in empty_cells(block))


def empty_cells(block: Block) -> Iterator[tuple[int, int]]:
    cells = block.cells[:MOST_CELLS]
    rows, width = sorted({cell.row for cell in cells}), max((cell.column + cell.columns for cell in cells), default=0)
    covered = {
        (c.row + down, c.column + across) for c in cells for down in range(c.rows) for across in range(c.columns)
    }
    empty = ((row, column) for row in rows for column in range(width) if (row, column) not in covered)
    return islice(empty, MOST_CELLS)


def box_of(block: Block, span: TextSpan) -> Box | None:
    """A cell stands where its row and its column cross, whether it has text or not."""
    rows = [cell.box for cell in block.cells[:MOST_CELLS] if cell.row == span.row and cell.box] if block.box else []
    columns = [cell for cell in block.cells[:MOST_CELLS] if cell.column == span.column and cell.box] if rows else []
    if not columns or block.boxes not in ((), (block.box,)):
        return next(iter(block.places), None)
    column = min(columns, key=lambda cell: (cell.row != span.row, cell.columns, abs(cell.row - span.row)))
    box = column.box or rows[0]
    return box if column.row == span.row else (box[0], rows[0][1], box[2], rows[0][3])
