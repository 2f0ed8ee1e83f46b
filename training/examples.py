"""A drawing as a text layer or OCR would give it, with what the model should say of it."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unabridged.contract.page.blocks import Box
from unabridged.convert.layout.learned.features import Inputs, features_of
from unabridged.convert.layout.learned.snippets import snippets_of
from unabridged.convert.page.page_text import Line, PageText, Span, Word
from unabridged.convert.page.phrases import WIDE_GAP_EMS, Walls, phrases_of

from .pages.drawing import Drawing, Print, Slot

_POINTS = 10
"""To the em."""


class Example(NamedTuple):
    features: Inputs
    slots: NDArray[np.int32]
    """For each snippet: its group, first row, first column, rows, columns, whether a head, whether in a table."""


def example_of(drawing: Drawing, rng: Random, most: int) -> Example | None:
    """With more than `most` snippets, it is cut short."""
    text, slots = _Reading(rng).of(drawing)
    walls = Walls(text.rules)
    snippets = snippets_of(phrases_of(text, walls), walls)
    if len(snippets) > most:
        tops = sorted(each.phrase.y0 for each in snippets)
        return example_of(drawing.cut_at(tops[int(most * rng.uniform(0.4, 0.9))] / _POINTS - 0.5), rng, most)
    if len(snippets) < 2:
        return None
    own = [slots[each.phrase.y0, each.words[0].x0] for each in snippets]
    groups = {group: at for at, group in enumerate(dict.fromkeys(slot.group for slot in own))}
    rows = [(groups[slot.group], *slot[1:], slot.group.is_table) for slot in own]
    return Example(features_of(snippets, text.rules), np.array(rows, np.int32))


class _Reading:
    """What one file's maker, or one scan, does to a page."""

    def __init__(self, rng: Random) -> None:
        self._rng, scanned = rng, rng.random() < 0.18
        self._jitter = rng.uniform(0.02, 0.09) if scanned else 0
        self._tilt = rng.gauss(0, 0.002) * scanned
        self._bold = rng.random() > (0.5 if scanned else 0.1)
        self._styles = not scanned
        self._lost_rules = rng.choice([0, 0.05, 0.3, 1]) if scanned else rng.choice([*[0] * 20, 0.05, 1])
        self._lost_words = 0.01 * scanned
        self._reach = rng.choice([WIDE_GAP_EMS, WIDE_GAP_EMS, 0.5, 0])
        """Neighbours nearer than this come as one line."""
        self._breaks = rng.choice([0, 0, 0, 0.03, 0.3])
        self._slots: dict[tuple[float, float], Slot] = {}

    def of(self, drawing: Drawing) -> tuple[PageText, dict[tuple[float, float], Slot]]:
        """And the slot of each word, by its line's top and its own start."""
        lines = [self._line(run) for run in self._runs(drawing.prints)]
        rules = [self._rule(rule) for rule in drawing.rules if self._rng.random() >= self._lost_rules]
        return PageText(0, 0, lines, rules), self._slots

    def _runs(self, prints: list[Print]) -> Iterator[list[Print]]:
        run: list[Print] = []
        for each in sorted(prints, key=lambda each: (round(each.top, 1), each.start)):
            if self._rng.random() < self._lost_words:
                continue
            level = run and abs(each.top - run[-1].top) < 0.1 and each.upright and run[-1].upright
            if run and not (level and 0 < each.start - run[-1].end < self._reach * each.type.size):
                yield run
                run = []
            at = self._rng.randrange(len(each.words)) if self._rng.random() < self._breaks else 0
            if at:
                yield [*run, each._replace(words=each.words[:at])]
                run, each = [], each._replace(words=each.words[at:])
            run.append(each)
        yield from [run] * bool(run)

    def _shaken(self, ems: float) -> float:
        return _POINTS * (ems + self._rng.gauss(0, self._jitter) if self._jitter else ems)

    def _line(self, run: list[Print]) -> Line:
        first = run[0]
        top, size = self._shaken(first.top + self._tilt * first.start), max(self._shaken(first.type.size), 2)
        bottom = top + (size if first.upright else _POINTS * min(first.type.width(first.words[0][0]), 5))
        spans, words = [], []
        for each in run:
            own = [Word(text, (self._shaken(x0), top, self._shaken(x1), bottom)) for text, x0, x1 in each.words]
            own = own if first.upright else [Word(part, own[0].box) for part in own[0].text.split()]
            self._slots |= {(top, word.box[0]): each.slot for word in own}
            text, type_ = " ".join([word.text for word in own]) + " " * (each is not run[-1]), each.type
            styles = type_.bold and self._bold, type_.italic and self._styles, type_.mono and self._styles
            spans.append(Span(text, (own[0].box[0], top, own[-1].box[2], bottom), size, "font", *styles))
            words += own
        return Line((words[0].box[0], top, words[-1].box[2], bottom), spans, words, upright=first.upright)

    def _rule(self, rule: Box) -> Box:
        x0, y0, x1, y1 = rule
        drop = self._tilt * (x0 + x1) / 2 * (x1 - x0 > 20)
        return _POINTS * x0, _POINTS * (y0 + drop), _POINTS * x1, _POINTS * (y1 + drop)
