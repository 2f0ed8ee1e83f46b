"""Makes measured lines as regular as the print was: level rows, and a few sizes and weights of type."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....contract.page.blocks import Box
from ...layout.geometry import union
from .hocr import SeenLine, SeenWord

_SAME_SIZE_RATIO, _SAME_BASELINE_EMS, _ASCENT_EMS = 1.11, 0.3, 0.8
_BEARING_EMS, _PITCH_EMS, _MONO_SLACK_CHARACTERS, _MONO_WORDS = 0.02, 0.6, 0.22, 8
_SPACE_EMS, _WIDEST_SPACE_EMS, _PLAIN_SPACE_EMS = 0.7, 0.5, 0.28
_PLAIN_PERCENTILE, _BOLD_RATIO = 30, 1.27


def regular(lines: list[SeenLine], rules: list[Box], slope: float) -> tuple[list[SeenLine], list[Box]]:
    upright = [line for line in lines if line.upright]
    if not upright:
        return lines, []

    def moved(box: Box) -> Box:
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        return box[0] + slope * y, box[1] - slope * x, box[2] + slope * y, box[3] - slope * x

    sizes = _usual_sizes(upright)
    pitch = _pitch(upright, sizes)
    if pitch > _PITCH_EMS:
        # A typewriter's capitals are low for its size.
        sizes, pitch = [size * pitch / _PITCH_EMS for size in sizes], _PITCH_EMS
    weights = [word.weight for line in upright for word in line.words if word.weight for _ in word.text]
    usual = float(np.percentile(weights or [1], _PLAIN_PERCENTILE))
    feet = [float(np.mean([moved(word.box)[3] for word in line.words])) - (1 - _ASCENT_EMS) * line.size for line in upright]
    placed = []
    for line, size, foot in zip(upright, sizes, _rows(feet, sizes), strict=True):
        words = [_set(word, moved(word.box), foot, size, pitch * size) for word in line.words]
        words = [replace(word, weight=word.weight / usual) for word in words]
        placed.append(replace(line, words=words, box=union(word.box for word in words), size=size))
    return [_spaced(line) for line in _joined(placed)] + [line for line in lines if not line.upright], [_flat(moved(rule)) for rule in rules]


def _joined(lines: list[SeenLine]) -> list[SeenLine]:
    """The detector may part a line at any space."""
    whole: list[SeenLine] = []
    for line in sorted(lines, key=lambda line: (round(line.baseline), line.box[0])):
        last = whole[-1] if whole else None
        if last and abs(last.baseline - line.baseline) < 1 and line.box[0] - last.box[2] < _SPACE_EMS * last.size:
            if last.size == line.size or len(line.words) == len(last.words) == 1:
                whole[-1] = replace(last, words=last.words + line.words, box=union((last.box, line.box)))
                continue
        whole.append(line)
    return whole


def _spaced(line: SeenLine) -> SeenLine:
    """With every plain space of one width. The ink of a 1 or a comma stops well short of its place."""
    for before, after in pairwise(line.words):
        if (gap := after.box[0] - before.box[2]) < _WIDEST_SPACE_EMS * line.size:
            spare = (gap - _PLAIN_SPACE_EMS * line.size) / 2
            before.box = *before.box[:2], before.box[2] + spare, before.box[3]
            after.box = after.box[0] - spare, *after.box[1:]
    return line


def _flat(ends: Box) -> Box:
    x, y = (ends[0] + ends[2]) / 2, (ends[1] + ends[3]) / 2
    return (ends[0], y, ends[2], y) if ends[2] - ends[0] > ends[3] - ends[1] else (x, ends[1], x, ends[3])


def _set(word: SeenWord, box: Box, foot: float, size: float, pitch: float) -> SeenWord:
    """The word with the room that its type takes, which is more than its ink."""
    spare = (len(word.text) * pitch - (box[2] - box[0])) / 2
    spare = spare if 0 < spare < pitch / 2 else _BEARING_EMS * size
    return replace(word, box=(box[0] - spare, foot - _ASCENT_EMS * size, box[2] + spare, foot + (1 - _ASCENT_EMS) * size))


def _usual_sizes(lines: list[SeenLine]) -> list[float]:
    """Each line's size, as the commonest that is near it. Ink gives a size only to a pixel or two."""
    logs, weights = np.log([line.size for line in lines]), np.array([sum(len(w.text) for w in a.words) for a in lines])
    sizes, left, reach = np.zeros(len(lines)), np.ones(len(lines), bool), np.log(_SAME_SIZE_RATIO)
    while left.any():
        steps = np.unique(logs[left].round(2))
        peak = max(steps, key=lambda step: weights[left & (abs(logs - step) < reach / 2)].sum())
        own = left & (abs(logs - peak) < reach * np.where(weights < 4, 2, 1))
        sizes[own], left = np.exp(peak), left & ~own
    return sizes.tolist()


def _pitch(lines: list[SeenLine], sizes: list[float]) -> float:
    """The width of every character in ems, if the page is typewritten. Otherwise 0."""
    usual = sorted(sizes)[len(sizes) // 2]
    words = [word for line, size in zip(lines, sizes, strict=True) if size == usual for word in line.words]
    spans = [(w.box[2] - w.box[0], len(w.text) - 0.2) for w in words if len(w.text) > 2 and w.text.isalpha()]
    if len(spans) < _MONO_WORDS:
        return 0.0
    widths, counts = np.array(spans).T
    pitch = float(np.median(widths / counts))
    return pitch / float(usual) if np.percentile(abs(widths / pitch - counts), 75) < _MONO_SLACK_CHARACTERS else 0.0


def is_bold(words: list[SeenWord]) -> bool:
    """For words that `regular` has set."""
    return bool(sum((word.weight - _BOLD_RATIO) * len(word.text) for word in words) > 0)


def _rows(feet: list[float], sizes: list[float]) -> list[float]:
    """Each baseline, as the middle one of its row."""
    rows: list[list[int]] = []
    for index in sorted(range(len(feet)), key=feet.__getitem__):
        if not rows or feet[index] - feet[rows[-1][0]] > _SAME_BASELINE_EMS * sizes[index]:
            rows.append([])
        rows[-1].append(index)
    level = {index: feet[row[len(row) // 2]] for row in rows for index in row}
    return [level[index] for index in range(len(feet))]


