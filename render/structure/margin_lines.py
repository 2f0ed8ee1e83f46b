"""A line at a page's edge, and what its place among the page's other blocks says of it."""

from typing import NamedTuple

from ...contract.page.blocks import Block
from ...contract.page.records import PageRecord
from . import margin_text
from .margin_text import BARE_LABEL, IMPRINT, NAMES_PAGE, OPEN_LABEL, PAGE_NUMBER

MAX_CHARACTERS = 200
_BOOK_PAGE_LINES = 20
_SMALLEST_BODY_POINTS = 9.0
"""Where most of the text is fine print, a header is still set in an ordinary size."""
_SHORT_BLOCK_LINES = 3
_MAX_HEAD_GAP_EMS, _OVERLAP_POINTS = 3, 2
_TOUCH_POINTS = 1
_APART_EMS = 1.25
MAX_TITLE_LINES = 2


class EdgeLine(NamedTuple):
    block: Block
    text: str
    record: PageRecord
    reach: float
    """How far into the page it reaches from its edge, as a share of the page's height."""
    size: float
    """As a multiple of the body's. OCR measures roughly, so its larger sizes count by their square root."""

    @property
    def page(self) -> int:
        return self.record.number


def line_of(block: Block, record: PageRecord, body_size: float) -> EdgeLine:
    _, top, _, bottom = block.box or (0, 0, 0, 0)
    size = block.size / max(body_size, _SMALLEST_BODY_POINTS)
    reach = min(bottom, record.height - top) / max(record.height, 1)
    return EdgeLine(block, text_of(block), record, reach, size if block.font or size < 1 else size**0.5)


def text_of(block: Block) -> str:
    return " ".join(block.text.split())


def has_digits(line: EdgeLine) -> bool:
    return any(map(str.isdigit, line.text))


def labels(line: EdgeLine, values: list[Block]) -> bool:
    """Whether the line labels a figure that stays in the body. It then stays too, however often it is repeated."""
    return not IMPRINT.search(line.text) and any(precedes(line.block, value) for value in values)


def asks(block: Block) -> bool:
    """Whether it ends in a label that awaits its value."""
    return bool(block.runs) and bool(OPEN_LABEL.search(block.runs[-1].text[-MAX_CHARACTERS:].rstrip()))


def answers(line: EdgeLine, asked_overleaf: bool) -> bool:
    """Whether the line is the value of what comes before it: a label, or a few bare words just above it."""
    left, top, right, _ = line.block.box or (0, 0, 0, 0)
    above = [(box, block) for block in line.record.blocks if (box := block.box) and box[1] + box[3] < 2 * top]
    if not above:
        return asked_overleaf
    box, last = max(above, key=lambda each: each[0][3])
    is_close = top - box[3] < _MAX_HEAD_GAP_EMS * line.block.size
    is_bare = last.lines == 1 and bool(BARE_LABEL.fullmatch(last.text)) and not IMPRINT.search(last.text)
    is_flush = min(abs(box[0] - left), abs(box[2] - right)) < _OVERLAP_POINTS
    return asks(last) or (is_close and is_bare and is_flush)


def stands_apart(line: EdgeLine) -> bool:
    """Whether more than a paragraph's gap parts it from the page's text."""
    _, top, _, bottom = line.block.box or (0, 0, 0, 0)
    boxes = (block.box for block in line.record.blocks if block.box and not block.edge)
    return all(max(box[1] - bottom, top - box[3]) > _APART_EMS * line.block.size for box in boxes)


def counts_lines(block: Block) -> bool:
    return block.edge == "side" and block.lines > 1 and block.text.replace(" ", "").isdecimal()


def is_scanned_book_title(line: EdgeLine) -> bool:
    if line.block.edge != "top" or line.block.font or not margin_text.is_mostly_capitals(line.text):
        return False
    prose = sum(
        block.lines for block in line.record.blocks if block.kind == "paragraph" and block.lines > _SHORT_BLOCK_LINES
    )
    return prose >= _BOOK_PAGE_LINES


def heads_table(line: EdgeLine, beside: list[EdgeLine]) -> bool:
    """Whether the line's row is a table's head: close above it, with a cell for each column or each but the first."""
    row = [each for each in (line, *beside) if not NAMES_PAGE.search(each.text)]
    if len(row) < 2 or line not in row or line.block.edge != "top" or not line.block.box:
        return False
    bottom, near = line.block.box[3], _MAX_HEAD_GAP_EMS * line.block.size
    return any(
        -_OVERLAP_POINTS < block.box[1] - bottom < near and max(cell.column for cell in block.cells) <= len(row)
        for block in line.record.blocks
        if block.cells and block.box
    ) and not any(PAGE_NUMBER.fullmatch(each.text) and margin_text.could_be_page(each.text) for each in row)


def precedes(block: Block, other: Block) -> bool:
    return bool(block.box and other.box and block.box[2] <= other.box[0]) and is_beside(block, other)


def is_hemmed_in(line: EdgeLine, body: list[Block]) -> bool:
    """Whether body text stands between the line and its edge, as a table's title does above its line of units."""
    x0, y0, x1, y1 = line.block.box or (0, 0, 0, 0)
    boxes = [block.box for block in body if block.box and block.box[0] < x1 and x0 < block.box[2]]
    if line.block.edge == "top":
        return any(box[3] <= y0 + _TOUCH_POINTS for box in boxes)
    return line.block.edge == "bottom" and any(box[1] >= y1 - _TOUCH_POINTS for box in boxes)


def is_title(block: Block) -> bool:
    if not 0 < block.lines <= MAX_TITLE_LINES:
        return False
    stands_out = all(run.bold for run in block.runs) if block.font else block.text.isupper()
    return block.kind == "heading" or (not block.edge and block.kind == "paragraph" and stands_out)


def is_candidate(block: Block) -> bool:
    return (
        block.edge is not None
        and block.kind != "heading"
        and (len(block.text) <= MAX_CHARACTERS or counts_lines(block))
    )


def is_beside(block: Block, other: Block) -> bool:
    if (
        not (block.box and other.box)
        or block.edge != other.edge
        or block.edge == "side"
        or block.lines > MAX_TITLE_LINES
    ):
        return False
    return block.box[1] < other.box[3] - _OVERLAP_POINTS and other.box[1] < block.box[3] - _OVERLAP_POINTS
