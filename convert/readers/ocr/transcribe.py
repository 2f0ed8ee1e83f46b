"""One line as PP-OCR reads it, with its words' places, its baseline and its size taken from the ink."""

import re
from itertools import pairwise
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from ....contract.page.blocks import Box
from ....contract.page.wording import UNSPACED_SCRIPT
from ...layout.geometry import union
from .hocr import DESCENT_EMS, SeenLine, SeenWord
from .paddle import Character, Paddle
from .preprocess import WHITE, Pixels, stretched
from .spotting import Spot

CAPITAL_EMS, _SMALL_EMS, _ASCENT_EMS = 0.71, 0.51, 1 - DESCENT_EMS
_SMALL, _DESCENDING = "acegmnopqrsuvwxyzµ", "gjpqyQJµ"
# `_SHARE` is of the height of the line's cutting.
_CELL_SHARE, _SPECK_SHARE = 0.13, 0.05
_USUAL_BASELINE_SHARE, _USUAL_CAPITAL_SHARE, _LEAST_CAPITAL_SHARE = 0.76, 0.55, 0.25
_AROUND_A_POINT = re.compile(r"\d\.\|\d\d(?![\d.,/:-])|\d\|[.,]\d\d(?!\d)")
_IN_PROSE = re.compile(r"[\w,.;][^\W\d]|[a-z]\d")
_MICRO_UNIT, _TAIL_CAPITALS = re.compile("u[smlLAVFHW]"), 0.14
_ONE_SHAPE, _KNOWN_HEIGHTS = "cosvwxz", ("ABDEFGHKLMNRTYbdhkl", "aemnr")
_LETTER_SHARE, _OVER_SMALL_RATIOS, _UNDER_TALL_RATIOS = 0.45, (1.06, 1.25), (0.83, 0.95)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# `_CAPITALS` are lengths in heights of a capital.
_LOST_SPACE_CAPITALS, _RAISED_CAPITALS, _MIN_RAISED_HEIGHT_CAPITALS = 0.95, 0.33, 0.42
_OVER_CAPITALS, _POINT_ROOM_CAPITALS, _MIN_SPACE_CAPITALS = 1.1, 1.5, 0.3
_SPACE_SHARE, _JOIN_RATIO, _FEWEST_JOINS, _USUAL_SPACE_CAPITALS = 0.8, 2.2, 5, 0.55
_NEIGHBOUR_SHARE = 0.13
"""Ink whose middle is this near the top or the foot of a cutting belongs to the next line."""
_UPRIGHT_DEGREES = 12


def characters_in(engine: Paddle, cutting: Pixels) -> list[Character]:
    return engine.read(stretched(cutting))


def transcribe(engine: Paddle, grey: Pixels, spot: Spot, posts: list[Box]) -> SeenLine | None:
    """`posts` are the rules down the page, which part words whatever the engine says."""
    cutting = spot.cut(grey)
    characters = characters_in(engine, cutting)
    if not "".join(each.text for each in characters).strip():
        return None
    if abs(spot.degrees) > _UPRIGHT_DEGREES:
        return _turned(engine, grey, spot, characters)
    ink, marks = _own_ink(cutting)
    baseline, capital = _baseline(ink, characters)
    left, top = spot.matrix()[:, 2].tolist()
    walls = [post[0] - left for post in posts if post[1] < spot.y < post[3]]
    size, slope = capital / CAPITAL_EMS, np.tan(np.radians(spot.degrees))
    words = []
    for own, start, end in _words(characters, marks, walls, capital):
        foot = top + baseline + slope * (start + end) / 2
        box = left + start, foot - _ASCENT_EMS * size, left + end, foot + (1 - _ASCENT_EMS) * size
        inside = marks[(marks[:, 0] >= start) & (marks[:, 2] <= end)]
        area = np.s_[max(int(baseline - 1.15 * capital), 0) : int(baseline + 0.3 * capital), max(int(start) - 2, 0) : int(end) + 2]
        confidence, weight = min(each.confidence for each in own), _stroke(cutting[area], ink[area])
        words.append(SeenWord(_with_micro(_spelt(own, inside, baseline, capital), ink[area], capital), box, confidence, weight))
    return SeenLine(words, union(word.box for word in words), size, 0, measured=True)


def words_in(engine: Paddle, cutting: Pixels) -> list[SeenWord]:
    height, width = cutting.shape
    line = transcribe(engine, cutting, Spot.around(0, 0, width, height), [])
    return line.words if line else []


def _turned(engine: Paddle, grey: Pixels, spot: Spot, characters: list[Character]) -> SeenLine:
    other = characters_in(engine, np.ascontiguousarray(spot.cut(grey)[::-1, ::-1]))
    best = max(characters, other or characters, key=lambda each: sum(character.confidence - 0.5 for character in each))
    degrees = spot.degrees + 180 * (best is other)
    slanted = abs(degrees % 180 - 90) > _UPRIGHT_DEGREES
    corners = spot.matrix() @ [[0, spot.length, 0, spot.length], [0, 0, spot.height, spot.height], [1, 1, 1, 1]]
    box = (*corners.min(axis=1).tolist(), *corners.max(axis=1).tolist())
    word = SeenWord("".join(each.text for each in best).strip(), box, min(each.confidence for each in best))
    return SeenLine([word], box, _ASCENT_EMS * spot.height, 0, upright=False, degrees=degrees, overlay=slanted)


def _stroke(cutting: Pixels, ink: Pixels) -> float:
    """The strokes' width, as their darkness over their length. Blur spreads the darkness, and does not add to it."""
    outline = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    if not outline:
        return 0.0
    near = cv2.dilate(ink, np.ones((5, 5), np.uint8)) > 0
    return 2 * float((np.percentile(cutting, 85) - cutting[near]).sum()) / WHITE / outline


def _own_ink(cutting: Pixels) -> tuple[Pixels, NDArray[np.int32]]:
    """The line's ink without specks or its neighbours', and each piece's left, top, right and bottom, from the left."""
    ink = cv2.threshold(stretched(cutting), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    left, top, width, height, area = stats.T
    own = abs(top + height / 2 - len(ink) / 2) < (0.5 - _NEIGHBOUR_SHARE) * len(ink)
    own &= area > (_SPECK_SHARE * len(ink)) ** 2
    own[0] = False
    marks = np.column_stack((left, top, left + width, top + height))[own]
    return own[labels].view(np.uint8), marks[np.argsort(marks[:, 0], kind="stable")]


def _baseline(ink: Pixels, characters: list[Character]) -> tuple[float, float]:
    """How far down the cutting the letters stand, and a capital's height: from the ink of those that show each."""
    height, tops, feet = len(ink), list[int](), list[int]()
    small: list[int] = []
    for each in characters:
        cell = ink[:, max(round(each.x - _CELL_SHARE * height), 0) : round(each.x + _CELL_SHARE * height) + 1]
        if each.text.isalnum() and not UNSPACED_SCRIPT.match(each.text) and len(rows := np.flatnonzero(cell.any(axis=1))):
            feet += [] if each.text in _DESCENDING else [rows[-1] + 1]
            (small if each.text in _SMALL else tops).extend([] if each.text in "ijt" else [rows[0]])
    if not (tops or small):
        return _USUAL_BASELINE_SHARE * height, _USUAL_CAPITAL_SHARE * height
    # A neighbour's tail or ascender may reach into a letter's place.
    baseline = float(np.quantile(feet, 0.4)) if feet else _USUAL_BASELINE_SHARE * height
    capital = baseline - np.quantile(tops, 0.4) if tops else (baseline - median(small)) * CAPITAL_EMS / _SMALL_EMS
    return baseline, max(float(capital), _LEAST_CAPITAL_SHARE * height)


def _words(
    characters: list[Character], marks: NDArray[np.int32], walls: list[float], capital: float
) -> list[tuple[list[Character], float, float]]:
    """The characters of each word, and where its ink starts and ends. The engine leaves out some wide spaces."""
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


def _with_micro(text: str, ink: Pixels, capital: float) -> str:
    """A unit's µ, which the engine reads as u, has a tail that the letter after it lacks."""
    if not _MICRO_UNIT.fullmatch(text) or ink.shape[1] < 3:
        return text
    left, _, right = (np.flatnonzero(part.any(axis=1)).max(initial=0) for part in np.array_split(ink, 3, axis=1))
    return "µ" + text[1:] if left - right > _TAIL_CAPITALS * capital else text


def _in_its_case(text: str, marks: NDArray[np.int32], baseline: float) -> str:
    """Some capitals differ from their small letters in size alone. They are held against the word's other letters."""
    rises = baseline - marks[marks[:, 3] - marks[:, 1] > _LETTER_SHARE * (marks[:, 3] - marks[:, 1]).max(initial=0), 1]
    if not text.isalpha() or len(rises) != len(text):
        return text
    tall, small = ([rise for each, rise in zip(text, rises, strict=True) if each in own] for own in _KNOWN_HEIGHTS)
    if not (tall or small):
        return text
    known, (lower, upper) = (median(small), _OVER_SMALL_RATIOS) if small else (median(tall), _UNDER_TALL_RATIOS)
    return "".join(
        each if each.lower() not in _ONE_SHAPE or lower < rise / known < upper else each.upper() if rise / known >= upper else each.lower()
        for each, rise in zip(text, rises, strict=True)
    )


def _spelt(characters: list[Character], marks: NDArray[np.int32], baseline: float, capital: float) -> str:
    """The word, with the digits raised that end it above the line: the engine reads 10⁶ as 106."""
    text = "".join(each.text for each in characters).replace("°°", "°")
    text = text.strip("|") or text
    text = _in_its_case(text, marks, baseline)
    stem = text.rstrip(".,;:)")
    letters = marks[marks[:, 3] - marks[:, 1] > _MIN_RAISED_HEIGHT_CAPITALS * capital]
    letters = letters[: len(letters) - text[len(stem) :].count(")")]
    # A digit whose foot has faded also ends above the line, but it starts no higher than the others.
    high = (letters[:, 3] < baseline - _RAISED_CAPITALS * capital) & (letters[:, 1] < baseline - _OVER_CAPITALS * capital)
    count = min(int(np.argmin(np.append(high[::-1], False))), len(stem) - len(stem.rstrip("0123456789")))
    cut = len(stem) - count
    return text[:cut] + text[cut:].translate(_RAISED) if count else text
