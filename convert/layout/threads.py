"""A sentence that runs from the foot of one column to the top of another, as its words and the file's order agree."""

from collections.abc import Sequence

from ...contract.page.blocks import Block
from ..page.neighbours import Reach, words_in
from ..page.pieces import Piece


def threaded(blocks: Sequence[Block], phrases: Sequence[Sequence[Piece]]) -> list[int]:
    """The blocks' places, with the rest of such a sentence behind its start, and what the file has straight after."""
    ends = {own[-1].order + 1: at for at, own in enumerate(phrases) if own}
    order = [*range(len(blocks))]
    for at, own in enumerate(phrases):
        before = ends.get(own[0].order) if own and own[0].text[0].islower() else None
        if before is None or before >= at - 1 or not _runs_on(phrases[before][-1], own[0]):
            continue
        if blocks[at].kind == "paragraph" and blocks[before].kind in ("paragraph", "list_item"):
            run = _run_from(at, phrases, ends)
            order = [each for each in order if each not in run]
            order[order.index(before) + 1 : order.index(before) + 1] = run
    return order


def _run_from(at: int, phrases: Sequence[Sequence[Piece]], ends: dict[int, int]) -> range:
    end = at + 1
    while end < len(phrases) and phrases[end] and ends.get(phrases[end][0].order) == end - 1:
        end += 1
    return range(at, end)


def _runs_on(last: Piece, first: Piece) -> bool:
    alike = (last.main.font, round(last.size)) == (first.main.font, round(first.size))
    return alike and first.x0 > last.x1 and last.text[-1] not in ".!?:" and words_in(last.text) >= Reach.line_words - 1
