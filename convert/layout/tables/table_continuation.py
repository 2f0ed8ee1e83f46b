"""The phrases of the blocks at the top of a page, kept for a table on the page before that they may continue."""

from collections.abc import Sequence
from itertools import pairwise

from ....contract.page.blocks import Block, Cell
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
    found: dict[int, list[Piece]] = {}
    from_the_top = sorted(
        (block.box[1], index) for index, block in enumerate(blocks) if block.box and block.edge != "side"
    )
    in_rows = False
    for _, index in from_the_top[:_MOST_BLOCKS]:
        block = blocks[index]
        if block.cells or block.box is None:
            in_rows = True
            continue
        if (block.lines > _MOST_LINES and block.kind != "layout") or (
            not in_rows and len(found) > _MOST_BLOCKS_BEFORE_A_ROW
        ):
            break
        box = block.box
        own = [line for line in text.lines if holds_centre(box, line.box) and line.upright and not line.overlay]
        pieces = [piece_of(line, 0) for line in own if line.text.strip()]
        if any(piece.width > _MAX_PHRASE_SHARE * text.width for piece in pieces):
            break
        if sorted("".join(block.text.replace("- ", "-").split())) == sorted(
            "".join("".join(piece.text for piece in pieces).split())
        ):
            found[index] = pieces
        level = (
            sorted((piece for each in found.values() for piece in each), key=lambda piece: piece.y1)
            if not in_rows
            else []
        )
        in_rows = in_rows or any(one.level_with(other) for one, other in pairwise(level))
    if not in_rows:
        return tuple(blocks)
    return tuple(
        block.but(phrases=tuple(map(_cell, found[index]))) if index in found else block
        for index, block in enumerate(blocks)
    )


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
