"""Text on its way to being a cell."""

from dataclasses import dataclass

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


def phrases_in(entries: list[Entry]) -> list[Piece]:
    return [phrase for entry in entries for phrase in entry.phrases]
