"""Where a block stands on the page as a viewer shows it, and a table's cells as plain text."""

import cmath
import math
from collections.abc import Sequence

from ...contract.page.blocks import Block, Box, Cell, plain_text
from ...contract.page.records import PageRecord
from ...contract.page.result import PlainCell
from ...contract.page.words import PlacedWord, direction_of
from .. import escape


def boxes_of(block: Block, to_shown: Sequence[float]) -> tuple[Box, ...]:
    return tuple(_shown(box, to_shown) for box in block.places) if to_shown else block.places


def shown_box(box: Box | None, to_shown: Sequence[float]) -> Box | None:
    return _shown(box, to_shown) if box and to_shown else box


def cell_boxes(block: Block, to_shown: Sequence[float]) -> tuple[Box | None, ...]:
    """A table that was read at another turn than its page has only its own place."""
    moved = block.boxes and block.box and block.boxes[0] != block.box and not block.font
    boxes = [shown_box(cell.box, to_shown) for cell in block.cells if cell.text or cell.runs]
    return tuple(boxes) if any(boxes) and not moved else ()


def shown_words(words: Sequence[PlacedWord], to_shown: Sequence[float]) -> Sequence[PlacedWord]:
    def moved(word: PlacedWord) -> PlacedWord:
        points = word.start, word.end, word.centre - word.down, word.centre + word.down
        start, end, top, foot = (_point(point, to_shown) for point in points)
        return word.moved(start, end, abs(foot - top))

    return [*map(moved, words)] if to_shown else words


def turn_of(record: PageRecord) -> int:
    """The degrees clockwise, in right angles, that set the page upright as a viewer shows it."""
    along = direction_of((*record.words, *record.layer_words))
    if record.to_shown:
        along = _point(along, record.to_shown) - _point(0, record.to_shown)
    return round(-cmath.phase(along) / (math.pi / 2)) % 4 * 90


def _point(point: complex, matrix: Sequence[float]) -> complex:
    (a, b, c, d, e, f, g, h, i), x, y = matrix, point.real, point.imag
    return complex(a * x + b * y + c, d * x + e * y + f) / (g * x + h * y + i)


def _shown(box: Box, matrix: Sequence[float]) -> Box:
    a, b, c, d, e, f, g, h, i = matrix
    corners = [(x, y, g * x + h * y + i) for x in box[::2] for y in box[1::2]]
    across = [max(round((a * x + b * y + c) / w, 1), 0.0) for x, y, w in corners]
    down = [max(round((d * x + e * y + f) / w, 1), 0.0) for x, y, w in corners]
    return min(across), min(down), max(across), max(down)


def cell_text(cell: Cell) -> str:
    return escape.clean(plain_text(cell.runs) if cell.runs else cell.text).strip()


def plain_cells(cells: Sequence[Cell]) -> tuple[PlainCell, ...]:
    """Counted by the rows that are written, as in the Markdown."""
    numbers = sorted({cell.row for cell in cells})
    rows = {number: index for index, number in enumerate(numbers)}
    return tuple(
        (
            rows[cell.row],
            cell.column,
            cell.rows if cell.rows == 1 else sum(cell.row + down in rows for down in range(cell.rows)),
            cell.columns,
            cell_text(cell),
        )
        for cell in cells
        if cell.text or cell.runs
    )
