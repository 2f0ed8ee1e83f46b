"""What a prune removes, and in which order."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum


class HoldingKind(IntEnum):
    """In the order of removal: what costs least to lose goes first."""

    SOURCES = 0
    CHECKPOINTS = 1
    RESULTS = 2
    RECEIPTS = 3


@dataclass(frozen=True)
class Holding:
    """Blobs that go together, in the order given."""

    kind: HoldingKind
    keys: tuple[str, ...]
    size: int
    last_used: float
    sources: frozenset[str]
    """The digests of the sources that it belongs to."""
    settled: bool
    """A job that used it has finished since it was last written."""


# A source is stored before its job opens, and a caller reads a result after its job has closed.
UNSETTLED_SECONDS = 3600.0
COLLECTION_SECONDS = 60.0


def to_remove(
    holdings: Iterable[Holding], busy: set[str], now: float, *, older_than: float | None, max_bytes: int | None
) -> list[Holding]:
    """`busy` holds the sources of open jobs. Nothing of theirs is removed, whatever the size."""
    ordered = sorted(holdings, key=lambda holding: (holding.kind, holding.last_used))
    free = [holding for holding in ordered if not holding.sources & busy and now - holding.last_used >= _grace(holding)]
    chosen = [holding for holding in free if older_than is not None and now - holding.last_used >= older_than]
    left, aged = sum(holding.size for holding in ordered) - sum(holding.size for holding in chosen), set(chosen)
    for holding in free:
        if max_bytes is not None and left > max_bytes and holding not in aged:
            chosen.append(holding)
            left -= holding.size
    return chosen


def _grace(holding: Holding) -> float:
    if not holding.settled:
        return UNSETTLED_SECONDS
    return COLLECTION_SECONDS if holding.kind >= HoldingKind.RESULTS else 0.0
