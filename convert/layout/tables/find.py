"""Finding the tables on a page: those that rules mark out, those under a head, and those that only alignment shows."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....contract.page.blocks import Box, Cell
from ...page.geometry import holds_centre, union
from ...page.pieces import Piece
from .alignment import aligned
from .combs import without_combs
from .frames import framed
from .grid import cells_of, entries_of
from .header_rows import headed
from .phrases import is_typed_rule
from .plausibility import Sign, is_table
from .ruling import Rule, Ruling
from .torn_tables import whole_area
from .turned import feet_of
from .unclaimed_text import Lines, UnclaimedText, words_in


@dataclass(slots=True, eq=False)
class Table:
    box: Box
    cells: tuple[Cell, ...]
    order: int
    words: set[Piece]


def find_tables(pieces: list[Piece], rules: list[Box], *, scanned: bool = False) -> tuple[list[Table], list[Piece]]:
    """The tables, and the pieces that are in none of them."""
    pieces, ruling = without_combs(pieces, Ruling.of(rules))
    feet = feet_of(pieces)
    unclaimed = UnclaimedText([feet.get(piece, piece) for piece in pieces] if feet else pieces, ruling)
    tables = _mended(_found(unclaimed), unclaimed) if scanned else _found(unclaimed)
    turned = {foot: piece for piece, foot in feet.items()}
    return tables, [turned.get(piece, piece) for piece in unclaimed.rest()] if feet else unclaimed.rest()


def _found(unclaimed: UnclaimedText) -> list[Table]:
    frames = _in_frames(unclaimed)
    tables = [table for table, gridded in frames if gridded]
    open_frames = [table for table, gridded in frames if not gridded]
    for table in open_frames:
        unclaimed.release(table.words)
    stronger = _all_claimed(headed(unclaimed), unclaimed, "head")
    standing = [frame for frame in open_frames if all(table.words.isdisjoint(frame.words) for table in stronger)]
    for table in standing:
        unclaimed.claim(table.words)
    tables += stronger + standing
    tables += [table for table, _ in _in_frames(unclaimed)] if len(standing) < len(open_frames) else []
    return tables + _all_claimed(filter(None, aligned(unclaimed)), unclaimed, "alignment")


def _all_claimed(candidates: Iterator[Lines], unclaimed: UnclaimedText, sign: Sign) -> list[Table]:
    """Each table is claimed before the next candidate is looked for."""
    return [table for lines in candidates if (table := _claimed(lines, unclaimed, sign))]


def _mended(tables: list[Table], unclaimed: UnclaimedText) -> list[Table]:
    """The tables, each found anew in a larger area if it was torn. It takes the place of all that lie in that area."""
    for table in sorted(tables, key=lambda table: -len(table.cells)):
        if table not in tables or (area := whole_area(table.box, table.cells, unclaimed.rows)) == table.box:
            continue
        met = [other for other in tables if any(holds_centre(area, word.box) for word in other.words)]
        words = {word for other in met for word in other.words}
        if all(holds_centre(area, word.box) for word in words):
            unclaimed.release(words)
            if whole := _claimed(unclaimed.lines_in(area), unclaimed, "given"):
                tables = [*(other for other in tables if other not in met), whole]
            unclaimed.claim(words)
    return tables


def _in_frames(unclaimed: UnclaimedText) -> list[tuple[Table, bool]]:
    """Each table that rules mark out, and whether rules run down between its columns."""
    return [
        (table, gridded)
        for lines, gridded in framed(unclaimed)
        if (table := _claimed(lines, unclaimed, "grid" if gridded else "rules"))
    ]


def _claimed(lines: Lines, unclaimed: UnclaimedText, sign: Sign) -> Table | None:
    words = words_in(lines)
    rows = [line for line in lines if not is_typed_rule(line)]
    if len(rows) < (1 if sign == "given" else 2) or not unclaimed.is_free(words):
        return None
    box = union(word.box for word in words)
    ruling = unclaimed.ruling.within(box)
    typed = [Rule(phrase.middle, phrase.x0, phrase.x1) for line in lines if is_typed_rule(line) for phrase in line]
    ruling.across = sorted(ruling.across + typed)
    entries = entries_of(rows, ruling)
    if not entries or not is_table(entries, sign):
        return None
    unclaimed.claim(words)
    return Table(box, cells_of(entries), min(word.order for word in words), words)
