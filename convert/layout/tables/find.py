"""Finding the tables on a page: first those that rules mark out, then those that only alignment shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ....contract.page.blocks import Box, Cell
from ..geometry import union
from ..pieces import Piece
from .alignment import aligned
from .frames import framed
from .grid import cells_of, entries_of
from .phrases import is_typed_rule
from .plausibility import is_table
from .ruling import Rule, Ruling
from .unclaimed_text import Lines, UnclaimedText

_SAME_RULE_POINTS, _LONG_RULE_SHARE = 3, 0.6


@dataclass(slots=True)
class Table:
    box: Box
    cells: tuple[Cell, ...]
    order: int


def find_tables(
    pieces: list[Piece], rules: list[Box], areas: Sequence[Box] | None = None
) -> tuple[list[Table], list[Piece]]:
    """The tables, and the pieces that are in none of them.

    `areas`, unless None, are the boxes of all the page's tables: each one that has columns is taken on trust.
    """
    unclaimed = UnclaimedText(pieces, Ruling.of(rules))
    if areas is not None:
        given = [_claimed(unclaimed.lines_in(area), unclaimed, known=True) for area in areas]
        return [table for table in given if table], unclaimed.rest()
    tables = [_claimed(lines, unclaimed, gridded=gridded, ruled=True) for lines, gridded in framed(unclaimed)]
    tables += [_claimed(lines, unclaimed) for lines in aligned(unclaimed)]
    return [table for table in tables if table], unclaimed.rest()


def _claimed(
    lines: Lines, unclaimed: UnclaimedText, *, gridded: bool = False, ruled: bool = False, known: bool = False
) -> Table | None:
    words = [word for line in lines for phrase in line for word in phrase.parts or (phrase,)]
    rows = [line for line in lines if not is_typed_rule(line)]
    if len(rows) < (1 if known else 2) or not unclaimed.is_free(words):
        return None
    box = union(word.box for word in words)
    ruling = unclaimed.ruling.within(box)
    typed = [Rule(phrase.middle, phrase.x0, phrase.x1) for line in lines if is_typed_rule(line) for phrase in line]
    ruling.across = sorted(ruling.across + typed)
    entries = entries_of(rows, ruling)
    if not entries or not (known or is_table(entries, gridded=gridded and _is_regular(ruling, box), ruled=ruled)):
        return None
    unclaimed.claim(words)
    return Table(box, cells_of(entries), min(word.order for word in words))


def _is_regular(ruling: Ruling, box: Box) -> bool:
    """Whether most inner vertical rules run most of the height, as in a grid but not in a bar chart."""
    lengths: dict[int, float] = defaultdict(float)
    for post in ruling.down:
        if box[0] < post.at < box[2]:
            lengths[round(post.at / _SAME_RULE_POINTS)] += post.end - post.start
    return 2 * sum(length > _LONG_RULE_SHARE * (box[3] - box[1]) for length in lengths.values()) >= len(lengths)
