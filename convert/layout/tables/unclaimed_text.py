"""The text of a page that no table has claimed yet, cut into words only where a table is suspected."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ....contract.page.blocks import Box
from ...page.pieces import Piece, baselines, joined
from .phrases import phrase_lines, words_of
from .prose import prose_of
from .ruling import Ruling

Lines = list[list[Piece]]
_LOW_EMS = 1.1


def words_in(lines: Lines) -> set[Piece]:
    return {word for line in lines for phrase in line for word in phrase.parts or (phrase,)}


class UnclaimedText:
    def __init__(self, pieces: list[Piece], ruling: Ruling) -> None:
        self.ruling = ruling
        self._pieces = pieces
        self._by_height = sorted(pieces, key=lambda piece: piece.middle)
        self._heights = [piece.middle for piece in self._by_height]
        self._words: dict[Piece, list[Piece]] = {}
        self._claimed: set[Piece] = set()

    @cached_property
    def prose(self) -> set[Piece]:
        return prose_of(self._pieces)

    @cached_property
    def rows(self) -> Lines:
        """The pieces that keep to a line of print, claimed or not, by that line."""
        return baselines(
            [p for p in self._by_height if p.edge != "side" and (p.line.upright or p.y1 - p.y0 < _LOW_EMS * p.size)]
        )

    def pieces_in(self, box: Box) -> list[Piece]:
        level = self._by_height[bisect_left(self._heights, box[1]) : bisect_right(self._heights, box[3])]
        return [piece for piece in level if piece.x0 < box[2] and piece.x1 > box[0]]

    def words(self, piece: Piece) -> list[Piece]:
        if piece not in self._words:
            self._words[piece] = words_of(piece)
        return [word for word in self._words[piece] if word not in self._claimed]

    def lines_in(self, box: Box) -> Lines:
        pieces = self.pieces_in(box)
        whole = {piece for piece in pieces if box[0] <= piece.centre <= box[2] and piece.main.font}
        words = (w for piece in pieces for w in self.words(piece) if piece in whole or box[0] <= w.centre <= box[2])
        return phrase_lines(words, self.ruling)

    def lines_of(self, rows: Iterable[list[Piece]], head: Sequence[Piece] = ()) -> Iterator[list[Piece]]:
        """The rows as phrases, without any running text but what stands under the head."""
        for row in rows:
            kept = [p for p in row if p not in self.prose or (head and p.x0 < head[-1].x1 and p.x1 > head[0].x0)]
            yield from phrase_lines((word for piece in kept for word in self.words(piece)), self.ruling)

    def is_free(self, words: set[Piece]) -> bool:
        return self._claimed.isdisjoint(words)

    def claim(self, words: set[Piece]) -> None:
        self._claimed |= words

    def release(self, words: set[Piece]) -> None:
        self._claimed -= words

    def rest(self) -> list[Piece]:
        if not self._claimed:
            return self._pieces
        rest = []
        for piece in self._pieces:
            if piece not in self._words or len(free := self.words(piece)) == len(self._words[piece]):
                rest.append(piece)
            elif free:
                rest.append(joined(free))
        return rest
