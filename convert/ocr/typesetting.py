"""Makes measured lines as regular as the print was: level rows, even spaces, and a few sizes and weights of type."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pymupdf

from ...contract.page.blocks import Box
from ..page.geometry import union
from .hocr import DESCENT_EMS, SeenLine, SeenWord

_FACES, _TYPEWRITER = ("helv", "tiro", "cour"), "cour"
_TYPED_EMS, _BEARING_EMS = 0.6, 0.02
_WIDTH_SHARE, _TELLING_CHARACTERS, _FEWEST_WORDS = 0.7, 3, 6
"""How far a line's size goes by its width, which ink gives more exactly than its height."""
_SAME_SIZE_RATIO, _SAME_BASELINE_EMS = 1.11, 0.3
_PLAIN_PERCENTILE, _BOLD_RATIO = 30, 1.29
_PARTED_EMS, _WIDEST_SPACE_EMS, _SLIM_EMS, _PLAIN_SPACE_EMS, _TYPED_SPACE_RATIO = 0.7, 0.43, 0.08, 0.28, 1.5


def regular(lines: list[SeenLine], rules: list[Box], slope: float) -> tuple[list[SeenLine], list[Box]]:
    """The words' weights come out as multiples of the page's plain weight."""

    def moved(box: Box) -> Box:
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        return box[0] + slope * y, box[1] - slope * x, box[2] + slope * y, box[3] - slope * x

    upright, turned = ([line for line in lines if line.upright == kind] for kind in (True, False))
    if not upright:
        return lines, []
    face, sizes = _face_and_sizes(upright)
    feet = [float(np.mean([moved(word.box)[3] for word in line.words])) - DESCENT_EMS * line.size for line in upright]
    weights = [w.weight / size for a, size in zip(upright, sizes, strict=True) for w in a.words for _ in w.text]
    plain = float(np.percentile([weight for weight in weights if weight > 0] or [1], _PLAIN_PERCENTILE))
    placed = []
    for line, size, foot in zip(upright, sizes, _rows(feet, sizes), strict=True):
        words = [
            replace(word, box=_room(word.text, moved(word.box), foot, size, face), weight=word.weight / size / plain)
            for word in line.words
        ]
        placed.append(replace(line, words=words, box=union(word.box for word in words), size=size))
    spaced = (_evenly_spaced(line, face) for line in _joined(placed, face))
    return [*spaced, *turned], [_flat(moved(rule)) for rule in rules]


def is_bold(words: list[SeenWord]) -> bool:
    """For words that `regular` has set."""
    return bool(sum((word.weight - _BOLD_RATIO) * len(word.text) for word in words) > 0)


@cache
def _advance(face: str, character: str) -> float:
    return pymupdf.get_text_length(character, face, 1)


def _size_by_width(words: list[SeenWord], face: str) -> float:
    inked = sum(sum(_advance(face, each) for each in word.text) - 4 * _BEARING_EMS for word in words)
    return sum(word.box[2] - word.box[0] for word in words) / inked


def _face_and_sizes(lines: list[SeenLine]) -> tuple[str, list[float]]:
    """The standard face whose widths the page's are most like, and each line's size."""
    telling = [[w for w in line.words if len(w.text) >= _TELLING_CHARACTERS and w.text.isascii()] for line in lines]
    words = [(word, line.size) for line, own in zip(lines, telling, strict=True) for word in own]
    logs = np.log([line.size for line in lines])
    if len(words) < _FEWEST_WORDS:
        return _FACES[0], _usual_sizes(logs, lines)
    ratios = {face: np.log([max(_size_by_width([word], face), 1) / size for word, size in words]) for face in _FACES}
    face = min(_FACES, key=lambda each: float(np.ptp(np.percentile(ratios[each], (20, 80)))))
    usual = float(np.median(ratios[face]))
    for index, own in enumerate(telling):
        if own:
            logs[index] += _WIDTH_SHARE * (np.log(max(_size_by_width(own, face), 1)) - usual - logs[index])
    # A typewriter's capitals are low for its size. A till's narrow face is as large as it is tall.
    return face, _usual_sizes(logs + (max(usual, 0) if face == _TYPEWRITER else 0), lines)


def _usual_sizes(logs: np.ndarray, lines: list[SeenLine]) -> list[float]:
    """Each size, as the commonest that is near it. A word too short to tell takes one from further off."""
    counts = np.array([sum(len(word.text) for word in line.words) for line in lines])
    sizes, left, reach = np.zeros(len(lines)), np.ones(len(lines), bool), np.log(_SAME_SIZE_RATIO)
    while left.any():
        steps = np.unique(logs[left].round(2))
        peak = max(steps, key=lambda step: counts[left & (abs(logs - step) < reach / 2)].sum())
        own = left & (abs(logs - peak) < reach * np.where(counts > _TELLING_CHARACTERS, 1, 2))
        sizes[own], left = np.exp(peak), left & ~own
    return sizes.tolist()


def _rows(feet: list[float], sizes: list[float]) -> list[float]:
    """Each baseline, as the middle one of its row."""
    rows: list[list[int]] = []
    for index in sorted(range(len(feet)), key=feet.__getitem__):
        if not rows or feet[index] - feet[rows[-1][0]] > _SAME_BASELINE_EMS * sizes[index]:
            rows.append([])
        rows[-1].append(index)
    level = {index: feet[row[len(row) // 2]] for row in rows for index in row}
    return [level[index] for index in range(len(feet))]


def _room(text: str, ink: Box, foot: float, size: float, face: str) -> Box:
    """The room that a word's type takes, which is more than its ink."""
    spare = (len(text) * _TYPED_EMS * size - (ink[2] - ink[0])) / 2
    spare = spare if face == _TYPEWRITER and 0 < spare < _TYPED_EMS * size / 2 else _BEARING_EMS * size
    return ink[0] - spare, foot - (1 - DESCENT_EMS) * size, ink[2] + spare, foot + DESCENT_EMS * size


def _joined(lines: list[SeenLine], face: str) -> list[SeenLine]:
    """The detector may part a line at any space."""
    whole: list[SeenLine] = []
    reach = _TYPED_SPACE_RATIO * _TYPED_EMS if face == _TYPEWRITER else _PARTED_EMS
    for line in sorted(lines, key=lambda line: (round(line.baseline), line.box[0])):
        last = whole[-1] if whole else None
        if last and abs(last.baseline - line.baseline) < 1 and line.box[0] - last.box[2] < reach * last.size:
            words = sorted(last.words + line.words, key=lambda word: word.box[0])
            whole[-1] = max(last, line, key=lambda each: len(each.words)).with_words(words)
        else:
            whole.append(line)
    return whole


def _evenly_spaced(line: SeenLine, face: str) -> SeenLine:
    """With every plain space of one width. The ink of a 1 or a comma stops well short of its place."""
    for before, after in pairwise(line.words):
        widest = (
            _WIDEST_SPACE_EMS + _SLIM_EMS * sum(each in "1,." for each in before.text[-1] + after.text[0])
        ) * line.size
        if face == _TYPEWRITER:
            widest = _TYPED_SPACE_RATIO * max((word.box[2] - word.box[0]) / len(word.text) for word in (before, after))
        if (gap := after.box[0] - before.box[2]) < widest:
            typed = face == _TYPEWRITER and not (before.text[-1] + after.text[0]).isdecimal()
            spare = (gap - (min(gap, _TYPED_EMS * line.size) if typed else _PLAIN_SPACE_EMS * line.size)) / 2
            before.box = *before.box[:2], before.box[2] + spare, before.box[3]
            after.box = after.box[0] - spare, *after.box[1:]
    return line


def _flat(ends: Box) -> Box:
    x, y = (ends[0] + ends[2]) / 2, (ends[1] + ends[3]) / 2
    return (ends[0], y, ends[2], y) if ends[2] - ends[0] > ends[3] - ends[1] else (x, ends[1], x, ends[3])
