"""A proposal as the proof sees it: which phrases of the page each block has, and nothing of how it was made."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple

from ...contract.page.blocks import Block, Box, Question
from ...text.markers import has_leader
from ..page.channels import Geometry
from ..page.geometry import area
from ..page.pieces import Piece, baselines
from .letter_count import letters

_SLACK_POINTS = 0.5


class Objection(NamedTuple):
    question: Question
    blocks: tuple[int, ...]


def solid(text: str) -> str:
    """Layout is free with spaces, hyphens and signs."""
    return "".join(filter(str.isalnum, text))


def _distance(box: Box, phrase: Piece) -> float:
    x, y = phrase.centre, phrase.middle
    return max(box[0] - x, 0, x - box[2]) + max(box[1] - y, 0, y - box[3])


class Proposal:
    def __init__(
        self, blocks: Sequence[Block], phrases: Sequence[Piece], near: Geometry, settled: Sequence[Block] = ()
    ) -> None:
        self.blocks, self.all_phrases, self.near = blocks, phrases, near
        self.settled = {at for at, block in enumerate(blocks) if any(block is each for each in settled)}
        """The tables of which their proposer finds no other reading likely."""
        self.owner: dict[Piece, int] = {}
        self.phrases: list[list[Piece]] = [[] for _ in blocks]
        self.strays: list[Objection] = []
        """For each phrase that no one block has."""
        self._solid: dict[int, str] = {}
        self._led: dict[int, bool] = {}
        self._rows: dict[int, list[list[Piece]]] = {}
        boxes = [(at, *block.box) for at, block in enumerate(blocks) if block.box]
        for phrase in phrases:
            y, start, end = phrase.middle, phrase.x0 + _SLACK_POINTS, phrase.x1 - _SLACK_POINTS
            over = [at for at, x0, y0, x1, y1 in boxes if y0 <= y <= y1 and x0 <= end and start <= x1]
            if (owner := over[0] if len(over) == 1 else self._owner_among(over, phrase)) is not None:
                self.owner[phrase] = owner
                self.phrases[owner].append(phrase)

    def of(self, blocks: Sequence[Block], settled: Sequence[Block] = ()) -> "Proposal":
        """Another for the same phrases."""
        return Proposal(blocks, self.all_phrases, self.near, settled)

    def _owner_among(self, over: list[int], phrase: Piece) -> int | None:
        """The smallest that has its words. A superscript or a drop capital may stand just outside its block."""
        words = solid(phrase.text)
        if not over:
            nearest = nsmallest(3, range(len(self.blocks)), key=lambda at: _distance(self.box(at), phrase))
            return next((at for at in nearest if words in solid(self.blocks[at].text)), None)
        having = [at for at in over if self._has(at, words, phrase)] or [at for at in over if self.blocks[at].cells]
        if not having:
            self.strays.append(Objection("explained", tuple(over)))
        return min(having or over, key=lambda at: area(self.box(at)))

    def _has(self, at: int, words: str, phrase: Piece) -> bool:
        if cells := self.blocks[at].cells:
            return any(
                cell.box
                and cell.box[1] <= phrase.middle <= cell.box[3]
                and cell.box[0] < phrase.x1
                and phrase.x0 < cell.box[2]
                for cell in cells
            )
        if at not in self._solid:
            self._solid[at] = solid(self.blocks[at].text)
        return words in self._solid[at]

    def box(self, at: int) -> Box:
        return self.blocks[at].box or (0, 0, 0, 0)

    def is_exact(self, blocks: Iterable[int]) -> bool:
        """Whether these blocks have just the letters of their phrases, so that other blocks may take their place."""
        own = [*blocks]
        given = letters([each.text for at in own for each in self.phrases[at]])
        return given == letters([self.blocks[at].text for at in own])

    def rows(self, at: int) -> list[list[Piece]]:
        """A block's lines of print."""
        if at not in self._rows:
            self._rows[at] = baselines(each for each in self.phrases[at] if each.line.upright)
        return self._rows[at]

    def has_leaders(self, at: int) -> bool:
        if at not in self._led:
            self._led[at] = any(has_leader(each.text) for each in self.phrases[at])
        return self._led[at]

    def claims(self, at: int) -> bool:
        """Whether the block says more than its words: a listing keeps its places, and a figure's labels have none."""
        block = self.blocks[at]
        return not (block.kind in ("code", "formula", "layout") or block.in_figure or block.edge == "side")

    def follows(self, first: int, second: int) -> bool:
        """Whether a reader meets nothing of the body between the two."""
        return first < second and all(
            block.edge or block.in_figure or block.kind == "footnote" for block in self.blocks[first + 1 : second]
        )
