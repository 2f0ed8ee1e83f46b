"""Where a record's placed words stand in the text of its blocks."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import inf

from ...contract.page.blocks import LINE_END_HYPHEN, Block, Box, Run
from ...contract.page.settling import BODY, MARKER, TextSpan
from ...contract.page.words import PlacedWord, direction_of

Slot = tuple[int, int, int]
"""One text of a page: its block, with the row and column of a cell, or `BODY` or `MARKER`."""

MOST_CELLS = 5000
"""Of one table. Only a sheet has more, and that is mended in its file."""
_FIRST_UNSPACED = "\u0e00"
"""Thai, and the scripts of East Asia after it, may put no space between two words."""
_RIGHT_TO_LEFT = ("\u0590", "\u08ff")


class Finder:
    """Finds words in a text in their order, and gives no place twice."""

    def __init__(self, text: str) -> None:
        self._free, self._cursor = f" {_flat(text)} ", 0

    def take(self, word: str) -> tuple[int, int] | None:
        word = _flat(word)
        for at in (self._cursor, 0) if word.strip() else ():
            while (at := self._free.find(word, at + 1)) > 0:
                if self._is_edge(at) and self._is_edge(end := at + len(word)):
                    self._free, self._cursor = self._free[:at] + " " * len(word) + self._free[end:], end - 1
                    return at - 1, end - 1
        return None

    def _is_edge(self, at: int) -> bool:
        pair = self._free[at - 1 : at + 1]
        return not pair.isalnum() or max(pair) >= _FIRST_UNSPACED


def _flat(text: str) -> str:
    return text.replace(LINE_END_HYPHEN, "-").replace("\n", " ")


def text_of(runs: Sequence[Run]) -> str:
    return "".join([run.text for run in runs])


def slots_of(index: int, block: Block) -> dict[Slot, tuple[Run, ...]]:
    """In reading order."""
    slots: dict[Slot, tuple[Run, ...]] = {}
    if block.marker:
        slots[index, *MARKER] = (Run(text=block.marker),)
    if block.runs:
        slots[index, *BODY] = block.runs
    cells = block.cells[:MOST_CELLS]
    return slots | {(index, cell.row, cell.column): cell.runs or (Run(text=cell.text),) for cell in cells}


def texts_of(blocks: Sequence[Block]) -> dict[Slot, str]:
    return {slot: text_of(runs) for at, block in enumerate(blocks) for slot, runs in slots_of(at, block).items()}


def spans_of(blocks: Sequence[Block], words: Sequence[PlacedWord]) -> dict[int, TextSpan]:
    """By the words' indices. A word that layout has reworded, as it does a row of dots, has none."""
    texts, found = texts_of(blocks), dict[int, TextSpan]()
    # The smallest first, since a stamp's box may cover the page.
    for slots, boxes in sorted(_areas(blocks), key=lambda area: _size(area[1])) if words else ():
        starts = [0, *accumulate(len(texts[slot]) + 1 for slot in slots)]
        finder = Finder(" ".join(texts[slot] for slot in slots))
        for box in boxes:
            for at in _in_order({at: word for at, word in enumerate(words) if at not in found and word.is_in(box)}):
                if taken := finder.take(words[at].text):
                    own = sum(start <= taken[0] for start in starts) - 1
                    start, end = (each - starts[own] for each in taken)
                    found[at] = TextSpan(*slots[own], start, min(end, len(texts[slots[own]])))
    return found


def _areas(blocks: Sequence[Block]) -> Iterator[tuple[list[Slot], tuple[Box, ...]]]:
    for index, block in enumerate(blocks):
        unmoved = block.boxes in ((), (block.box,))
        if block.cells and unmoved and all(cell.box for cell in block.cells):
            cells = block.cells[:MOST_CELLS]
            yield from (([(index, cell.row, cell.column)], (cell.box,)) for cell in cells if cell.box)
        else:
            yield [*slots_of(index, block)], block.places


def _size(boxes: Sequence[Box]) -> float:
    return sum((box[2] - box[0]) * (box[3] - box[1]) for box in boxes)


def _in_order(words: dict[int, PlacedWord]) -> list[int]:
    """Row by row, which is what tells two equal values apart."""
    along, rows, floor = direction_of([*words.values()]), dict[int, float](), -inf
    level = {at: word.centre / along for at, word in words.items()}
    for at in sorted(words, key=lambda at: level[at].imag):
        floor = rows[at] = floor if level[at].imag < floor else level[at].imag + words[at].height / 2
    backwards = 2 * sum(_RIGHT_TO_LEFT[0] <= word.text <= _RIGHT_TO_LEFT[1] for word in words.values()) > len(words)
    return sorted(words, key=lambda at: (rows[at], -level[at].real if backwards else level[at].real))
