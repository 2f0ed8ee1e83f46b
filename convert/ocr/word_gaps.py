"""Parts the characters that PP-OCR read into words. The engine leaves out some spaces, and the ink has them all."""

import re
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from .paddle import Character

_AROUND_A_POINT = re.compile(r"\d\.\|\d\d(?![\d.,/:-])|\d\|[.,]\d\d(?!\d)")
_IN_PROSE = re.compile(r"[\w,.;][^\W\d]|[a-z]\d")
# `_CAPITALS` are lengths in heights of a capital.
_MIN_SPACE_CAPITALS, _USUAL_SPACE_CAPITALS, _LOST_SPACE_CAPITALS, _POINT_ROOM_CAPITALS = 0.3, 0.55, 0.95, 1.5
_SPACE_SHARE, _JOIN_RATIO, _FEWEST_JOINS = 0.8, 2.2, 5


def words_of(
    characters: list[Character], marks: NDArray[np.int32], walls: list[float], capital: float
) -> list[tuple[list[Character], float, float]]:
    """The characters of each word, and where its ink starts and ends. `walls` are where rules cross the line."""
    inked = [(index, each) for index, each in enumerate(characters) if not each.text.isspace()]
    reach = np.maximum.accumulate(marks[:, 2]).tolist()
    gaps = [(end, start) for end, start in zip(reach, marks[1:, 0].tolist(), strict=False) if start > end]
    first, last = inked[0][1].x - capital / 3, inked[-1][1].x + capital / 3
    own = marks[(marks[:, 2] > first - capital / 2) & (marks[:, 0] < last + capital / 2)]
    first, last = (float(own[0, 0]), float(own[:, 2].max())) if len(own) else (first, last)
    seams = [_seam(before.x, after.x, gaps, capital) for (_, before), (_, after) in pairwise(inked)]
    spaced = [index > place + 1 for (place, _), (index, _) in pairwise(inked)]
    for index, (seam, following) in enumerate(pairwise(seams[:])):
        if seam == following:
            # A narrow letter's place is too rough to tell on which side of it the gap lies.
            nearer = abs(sum(seam) / 2 - inked[index][1].x) < abs(sum(seam) / 2 - inked[index + 2][1].x)
            other = index + (spaced[index] if spaced[index] != spaced[index + 1] else nearer)
            seams[other] = _seam(inked[other][1].x, inked[other + 1][1].x, [], capital)
    space = _least_space([start - end for end, start in seams], spaced, capital)
    words, starts, ends = [[inked[0][1]]], [first], []
    for ((place, before), (index, after)), (end, start), said in zip(pairwise(inked), seams, spaced, strict=True):
        walled = any(before.x < wall < after.x for wall in walls)
        in_prose = _IN_PROSE.fullmatch(before.text[-1] + after.text[0])
        wide = start - end > (space if in_prose else _LOST_SPACE_CAPITALS * capital)
        one = start - end < _POINT_ROOM_CAPITALS * capital and _is_one_number(characters, place, index)
        if (walled or ((said or wide) and not one)) and end > starts[-1]:
            words.append([])
            starts.append(start)
            ends.append(end)
        words[-1].append(after)
    return list(zip(words, starts, [*ends, max(last, starts[-1] + 1)], strict=True))


def _seam(before: float, after: float, gaps: list[tuple[int, int]], capital: float) -> tuple[float, float]:
    """The widest stretch of paper between two characters."""
    between = (gap for gap in gaps if before - capital / 8 < sum(gap) / 2 < after + capital / 8)
    return max(between, key=lambda gap: gap[1] - gap[0], default=((before + after) / 2 - 1, (before + after) / 2 + 1))


def _least_space(widths: list[float], spaced: list[bool], capital: float) -> float:
    """A gap between letters is a space if it is about as wide as the line's others, and far wider than its joins."""
    spaces, joins = ([width for width, said in zip(widths, spaced, strict=True) if said == kind] for kind in (1, 0))
    if len(joins) < _FEWEST_JOINS:
        return _LOST_SPACE_CAPITALS * capital
    space = median(spaces) if spaces else _USUAL_SPACE_CAPITALS * capital
    least = max(_SPACE_SHARE * space, _JOIN_RATIO * median(joins), _MIN_SPACE_CAPITALS * capital)
    return min(least, _LOST_SPACE_CAPITALS * capital)


def _is_one_number(characters: list[Character], before: int, after: int) -> bool:
    """Whether the gap between these two is only the room that a narrow decimal point leaves beside it."""
    left, right = ("".join(each.text for each in own) for own in (characters[: before + 1], characters[after:]))
    return bool(_AROUND_A_POINT.search(f"{left[-2:]}|{right[:4]}"))
