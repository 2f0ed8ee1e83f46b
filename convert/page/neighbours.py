"""Which phrases of a page belong together, by their places alone: along a row, and down a wrapped text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...contract.page.blocks import Box
from ...text.markers import BULLETS, MARKER, has_leader, is_bullet, is_value
from ...text.wording import CONNECTIVES, UNSPACED_SCRIPT
from .geometry import Interval, merged
from .phrases import Walls
from .pieces import Piece

_OPEN_END = re.compile(rf"(?:[^\W\d_][-,\u00ad]|[ ](?:an?|is|are|that|which|&|{CONNECTIVES}))$")
_BULLET = re.compile(f"[{BULLETS}]")
_RULE_JOINT_POINTS = 2

Pair = tuple[Piece, Piece]


class Reach:
    """Distances are in ems."""

    line_pitch = 1.75
    """Up to which the next line may go on with this one. A line of prose may be spaced half as wide again."""
    below = 3.0
    """How far a neighbour above or beneath is looked for."""
    level = 0.35
    answer = 0.7
    """A figure that is typed into a form misses its label's baseline by as much."""
    far_answer = 8.0
    """Past this, what stands under a label is likelier its answer than what stands beside it."""
    tab = 2.0
    """A gap that no justified line is stretched to."""
    exactly_level = 0.12
    line_words = 5
    """A line with fewer is not taken to have been broken for want of room."""
    prose_words = 8


@dataclass(eq=False, slots=True)
class Passage:
    """A line, or all the lines of a text that is wrapped."""

    lines: list[Piece]
    listed: bool
    flows: bool
    """It is prose or an item of a list, which needs nothing beside it."""

    def is_level_with(self, other: "Passage", slack: float) -> bool:
        """As the cells of a row are: at their tops, or if one is short, also at their feet or about their middles."""
        if _miss(self.lines[0], other.lines[0]) < slack:
            return True
        if self.flows and other.flows:
            return False
        short, long = sorted((self.lines, other.lines), key=len)
        if is_value(short[0].text) and len(long) <= 3:
            return any(_miss(short[0], line) < slack for line in long) or len(long) == 2
        middles = [(lines[0].y0 + lines[-1].y1) / 2 for lines in (short, long)]
        return _miss(short[-1], long[-1]) < slack or abs(middles[0] - middles[1]) < slack * short[0].size


def words_in(text: str) -> int:
    return text.count(" ") + 1 + (0 if text.isascii() else len(UNSPACED_SCRIPT.findall(text)) // 2)


class Neighbours:
    def __init__(self, phrases: Sequence[Piece], rules: Sequence[Box], walls: Walls) -> None:
        self._phrases = sorted((each for each in phrases if each.line.upright), key=lambda each: each.y0 + each.y1)
        self._middles = [each.middle for each in self._phrases]
        level: dict[int, list[Interval]] = defaultdict(list)
        for x0, y0, x1, y1 in rules:
            if x1 - x0 >= y1 - y0:
                level[round((y0 + y1) / 2)].append((x0, x1))
        self._floors = sorted((y, *stretch) for y, own in level.items() for stretch in merged(own, _RULE_JOINT_POINTS))
        self.walls = walls
        self._next: dict[tuple[Piece, int], Piece | None] = {}
        self._passages: dict[Piece, Passage] = {}
        self.right: dict[Piece, Piece] = {}
        self.left: dict[Piece, Piece] = {}
        self._find_level()

    def _find_level(self) -> None:
        from_the_top = sorted(self._phrases, key=lambda each: each.y0)
        for at, one in enumerate(from_the_top):
            for other in (from_the_top[later] for later in range(at + 1, len(from_the_top))):
                if other.y0 >= one.y1:
                    break
                if 2 * (min(one.y1, other.y1) - other.y0) > min(one.y1 - one.y0, other.y1 - other.y0):
                    a, b = (one, other) if one.x0 + one.x1 < other.x0 + other.x1 else (other, one)
                    if a not in self.right or b.x0 < self.right[a].x0:
                        self.right[a] = b
                    if b not in self.left or a.x1 > self.left[b].x1:
                        self.left[b] = a

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each two phrases that stand level with nothing between them, the left one first."""
        return [*dict.fromkeys([*self.right.items(), *((a, b) for b, a in self.left.items())])]

    def between(self, top: float, bottom: float) -> list[Piece]:
        return self._phrases[bisect_left(self._middles, top) : bisect_right(self._middles, bottom)]

    def outward(self, piece: Piece, step: int, ems: float) -> list[Piece]:
        """The phrases of the lines beneath it, or with a step of -1 above it, the nearest first."""
        if step > 0:
            return self.between(piece.y1 - (piece.y1 - piece.y0) / 10, piece.y1 + ems * piece.size)
        return self.between(piece.y0 - ems * piece.size, piece.y0 + (piece.y1 - piece.y0) / 10)[::-1]

    def next(self, piece: Piece, step: int) -> Piece | None:
        """The phrase straight beneath it, or above it. Of several on one line, the first."""
        if (piece, step) not in self._next:
            found = None
            for other in self.outward(piece, step, Reach.below):
                if found and not found.level_with(other):
                    break
                if piece.overlaps(other) and (found is None or other.x0 < found.x0):
                    found = other
            self._next[piece, step] = found
        return self._next[piece, step]

    def floors(self, top: float, bottom: float, left: float, right: float) -> list[float]:
        """The level rules in that band that reach from `left` to `right`."""
        return [y for y, start, end in self._band(top, bottom) if start <= left and right <= end]

    def floors_under(self, left: float, right: float) -> list[tuple[int, float, float]]:
        """The height, start and end of each level rule that reaches from `left` to `right`, from the top."""
        return [rule for rule in self._floors if rule[1] <= left and right <= rule[2]]

    def floors_within(self, top: float, bottom: float) -> list[Interval]:
        return [rule[1:] for rule in self._band(top, bottom)]

    def _band(self, top: float, bottom: float) -> list[tuple[int, float, float]]:
        return self._floors[bisect_left(self._floors, (top,)) : bisect_left(self._floors, (bottom,))]

    def underlines(self, piece: Piece) -> list[Interval]:
        """The stretch of each rule just beneath it."""
        near = self._band(piece.middle, piece.y1 + piece.size)
        level = (rule[1:] for rule in near if rule[0] < near[0][0] + 1)
        return [(start, end) for start, end in merged(level, 1) if start < piece.centre < end]

    def is_walled_off(self, left: Piece, right: Piece, slack: float = 0) -> bool:
        return bool(self.walls.between(left.x1 - slack, right.x0 + slack, left.middle))

    def is_ruled_off(self, upper: Piece, lower: Piece) -> bool:
        """An underline ends with its words, and parts nothing."""
        left, right = min(upper.x0, lower.x0), max(upper.x1, lower.x1)
        return bool(self.floors(upper.middle, lower.middle, left + 1, right + upper.size / 4))

    def wraps_to(self, line: Piece) -> Piece | None:
        after = self.next(line, 1)
        return after if after and self.next(after, -1) is line and self._goes_on(line, after) else None

    def _goes_on(self, line: Piece, after: Piece) -> bool:
        words, size = words_in(line.text), line.size
        long = words >= Reach.line_words
        if (
            abs(after.size - size) > size / 8
            or after.middle - line.middle > Reach.line_pitch * size * (1.5 if words > Reach.prose_words else 1)
            or is_value(line.text)
            or has_leader(line.text)
            or (line.bold and not after.main.bold and not long)
            or MARKER.match(after.text)
            or self.is_ruled_off(line, after)
        ):
            return False
        if _OPEN_END.search(line.text) or (after.text[0].islower() and (words > 1 or " " in after.text)):
            return True
        if line.main.bold != after.main.bold or line.text[-1] == ":":
            return False
        in_turn = 0 <= after.order - line.order <= 1
        wordy = long if not in_turn else words > 2 and (long or line.text.rpartition(" ")[2].islower())
        first_word = after.width * (len(after.text.partition(" ")[0]) + 1) / len(after.text)
        beside = (self.right.get(line), self.right.get(after))
        return wordy and line.x1 + first_word > after.x1 and not all(each and is_value(each.text) for each in beside)

    def passage(self, piece: Piece) -> Passage:
        if piece not in self._passages:
            first = piece
            while (above := self.next(first, -1)) and self.wraps_to(above) is first:
                first = above
            lines = [first]
            while after := self.wraps_to(lines[-1]):
                lines.append(after)
            self._passages |= dict.fromkeys(lines, self._passage_of(lines))
        return self._passages[piece]

    def _passage_of(self, lines: list[Piece]) -> Passage:
        first, before = lines[0], self.left.get(lines[0])
        gap, marker = (before.gap_to(first) / first.size, before.text) if before else (Reach.below, "")
        bulleted = bool(_BULLET.match(first.text)) or (gap < Reach.below and is_bullet(marker))
        numbered = bool(MARKER.match(first.text)) or (gap < Reach.tab and len(marker) < 3)
        flows = bulleted or sum([words_in(line.text) for line in lines]) >= Reach.prose_words
        return Passage(lines, " " in first.text and (bulleted or numbered), flows and not has_leader(lines[-1].text))


def _miss(one: Piece, other: Piece) -> float:
    """By how many ems they are not level: at their feet, or in their middles."""
    return min(abs(one.y1 - other.y1), abs(one.middle - other.middle)) / max(one.size, other.size, 1)
