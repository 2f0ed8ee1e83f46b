"""Placed words and rules, each word with the part that it plays."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from unabridged.contract.page.blocks import Box

_WIDTHS = dict.fromkeys("iljI.,:;'|!", 0.26) | dict.fromkeys("ftr()[]-/*•", 0.34) | dict.fromkeys("mwMW%@—…", 0.87)


@dataclass(eq=False)
class Group:
    """A table, or anything else that is read as one: a paragraph, an address, a stack of labels, a chart."""

    is_table: bool = False


class Slot(NamedTuple):
    """A cell of a group. A group that has no grid is one cell."""

    group: Group
    row: int = 0
    column: int = 0
    rows: int = 1
    columns: int = 1
    head: bool = False


class Type(NamedTuple):
    size: float = 1.0
    bold: bool = False
    italic: bool = False
    mono: bool = False
    stretch: float = 1.0
    word_space: float = 0.27

    @property
    def space(self) -> float:
        return self.size * (0.6 if self.mono else self.word_space) * self.stretch

    def width(self, text: str) -> float:
        if self.mono:
            return len(text) * self.space
        return _width(text) * self.size * self.stretch * (1.06 if self.bold else 1) + text.count(" ") * self.space

    def wrapped(self, text: str, width: float) -> list[str]:
        lines: list[str] = []
        for part in text.split("\n"):
            room = -1.0
            for word in part.split():
                needed = self.width(word)
                if needed + self.space <= room + 1e-6:
                    lines[-1] += f" {word}"
                    room -= needed + self.space
                else:
                    lines.append(word)
                    room = width - needed
        return lines


@lru_cache(1 << 16)
def _width(text: str) -> float:
    return sum(_WIDTHS.get(c, 1 if c > "\u2e80" else 0.69 if c.isupper() else 0.54) for c in text if c != " ")


class Print(NamedTuple):
    """Words on one baseline, each with its start and end."""

    words: list[tuple[str, float, float]]
    top: float
    type: Type
    slot: Slot
    upright: bool = True

    @property
    def start(self) -> float:
        return self.words[0][1]

    @property
    def end(self) -> float:
        return self.words[-1][2]


@dataclass
class Drawing:
    prints: list[Print] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)

    @property
    def height(self) -> float:
        return max([0, *(each.top + each.type.size for each in self.prints), *(rule[3] for rule in self.rules)])

    @property
    def width(self) -> float:
        return max([0, *(each.end for each in self.prints), *(rule[2] for rule in self.rules)])

    def write(
        self, text: str, x: float, top: float, type_: Type, slot: Slot, align: float = 0, fill: float = 0
    ) -> None:
        """`align` is the share of the text that lies left of `x`. With `fill` it is justified to that width."""
        width, words = type_.width(text), []
        space = type_.space + (max(fill - width, 0) / text.count(" ") if " " in text else 0)
        x -= align * width
        for word in text.split():
            words.append((word, x, x := x + type_.width(word)))
            x += space
        self.prints += [Print(words, top, type_, slot)] if words else []

    def flow(self, text: str, box: Box, type_: Type, slot: Slot, pitch: float = 1.2, align: float = 0) -> float:
        """Wraps it to the box, whose foot does not count, and gives where the next line would start."""
        left, top, right, _ = box
        for line in type_.wrapped(text, right - left):
            self.write(line, left + align * (right - left), top, type_, slot, align)
            top += pitch * type_.size
        return top

    def across(self, y: float, start: float, end: float) -> None:
        self.rules.append((start, y, end, y))

    def down(self, x: float, top: float, bottom: float) -> None:
        self.rules.append((x, top, x, bottom))

    def frame(self, left: float, top: float, right: float, bottom: float) -> None:
        self.rules += [(left, y, right, y) for y in (top, bottom)] + [(x, top, x, bottom) for x in (left, right)]

    def put(self, other: "Drawing", x: float, y: float) -> None:
        self.prints += [
            Print([(word, start + x, end + x) for word, start, end in words], top + y, *rest)
            for words, top, *rest in other.prints
        ]
        self.rules += [(x0 + x, y0 + y, x1 + x, y1 + y) for x0, y0, x1, y1 in other.rules]

    def again(self) -> "Drawing":
        """The same, but another thing."""
        groups = {each.slot.group: replace(each.slot.group) for each in self.prints}
        prints = [each._replace(slot=each.slot._replace(group=groups[each.slot.group])) for each in self.prints]
        return replace(self, prints=prints)

    def cut_at(self, foot: float) -> "Drawing":
        rules = [(x0, y0, x1, min(y1, foot + 1.2)) for x0, y0, x1, y1 in self.rules if y0 < foot + 1.2]
        return replace(self, prints=[each for each in self.prints if each.top < foot], rules=rules)
