"""The phrases of the blocks at the top of a page, kept for a table on the page before that they may continue."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from ....contract.page.blocks import Block, Box, Cell
from ...page.geometry import holds_centre, rounded
from ...page.page_text import PageText
from ...page.pieces import Piece, piece_of
from ..inline import runs_of

_MOST_BLOCKS, _MOST_LINES = 150, 4
_MAX_PHRASE_SHARE = 0.6
"""Of the page's width. A longer phrase is prose, and ends the rows."""
_MOST_BLOCKS_BEFORE_A_ROW = 8


def with_phrases(blocks: Sequence[Block], text: PageText) -> tuple[Block, ...]:
    """A page's record depends on that page alone, so it cannot know whether these lines are rows."""
    if not (found := _opening_phrases(blocks, text)):
        return tuple(blocks)
    return tuple(
        block.but(phrases=tuple(map(_cell, found[index]))) if index in found else block
        for index, block in enumerate(blocks)
    )


def _opening_phrases(blocks: Sequence[Block], text: PageText) -> dict[int, list[Piece]]:
    """The phrases of the blocks at the top, by each block's place, if any of them stand in rows."""
    found: dict[int, list[Piece]] = {}
    in_rows = False
    for index, box in _from_the_top(blocks)[:_MOST_BLOCKS]:
        if (block := blocks[index]).cells:
            in_rows = True
            continue
        is_long = block.lines > _MOST_LINES and block.kind != "layout"
        if is_long or (not in_rows and len(found) > _MOST_BLOCKS_BEFORE_A_ROW):
            break
        pieces = _pieces_in(box, text)
        if any(piece.width > _MAX_PHRASE_SHARE * text.width for piece in pieces):
            break
        if _characters(block.text.replace("- ", "-")) == _characters("".join(piece.text for piece in pieces)):
            found[index] = pieces
        in_rows = in_rows or _any_are_level(chain(*found.values()))
    return found if in_rows else {}


def _from_the_top(blocks: Sequence[Block]) -> list[tuple[int, Box]]:
    placed = [(index, block.box) for index, block in enumerate(blocks) if block.box and block.edge != "side"]
    return sorted(placed, key=lambda each: each[1][1])


def _pieces_in(box: Box, text: PageText) -> list[Piece]:
    own = (line for line in text.lines if holds_centre(box, line.box) and line.upright and not line.overlay)
    return [piece_of(line, 0) for line in own if line.text.strip()]


def _characters(text: str) -> list[str]:
    return sorted("".join(text.split()))


def _any_are_level(pieces: Iterable[Piece]) -> bool:
    return any(one.level_with(other) for one, other in pairwise(sorted(pieces, key=lambda piece: piece.y1)))


def _cell(piece: Piece) -> Cell:
    runs = runs_of([piece.spans])
    styled = any(run.changes_meaning for run in runs)
    return Cell(
        text="".join(run.printed or run.text for run in runs),
        row=0,
        column=0,
        runs=runs if styled else (),
        box=rounded(piece.box),
    )
