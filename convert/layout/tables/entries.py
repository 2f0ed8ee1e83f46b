"""Text on its way to being a cell, and a table on its way to the proof."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....contract.page.blocks import Block
from ....text.markers import is_value
from ...page.pieces import Piece


@dataclass(slots=True, eq=False)
class Entry:
    """Its phrases, and the first and last of its columns and rows."""

    phrases: list[Piece]
    left: int
    right: int
    top: int = 0
    bottom: int = 0

    @property
    def is_value(self) -> bool:
        return is_value(self.phrases[0].text)


Row = list[Entry]


def share_a_place(entries: Sequence[Entry]) -> bool:
    places = [(y, x) for e in entries for y in range(e.top, e.bottom + 1) for x in range(e.left, e.right + 1)]
    return len(set(places)) < len(places)


def phrases_in(entries: list[Entry]) -> list[Piece]:
    return [phrase for entry in entries for phrase in entry.phrases]


@dataclass(frozen=True, slots=True)
class FoundTable:
    block: Block
    phrases: frozenset[Piece]
    doubt: float = 0
    """Its finder's strongest belief in another reading of its rows and columns, or that it is no table."""
    doubt_of_extent: float = 0
    """Its finder's strongest belief that the table has more than these phrases, or fewer."""
