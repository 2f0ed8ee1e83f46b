"""What the ink of one line tells that the engine does not: its baseline, size and weight, and a few of its signs."""

import re
from statistics import median

import cv2
import numpy as np

from ...contract.page.findings import UNREADABLE
from ...text.wording import UNSPACED_SCRIPT
from ..page.pixels import Pixels
from .paddle import Character
from .preprocess import WHITE, stretched

CAPITAL_EMS, _SMALL_EMS = 0.71, 0.51
_SMALL, _DESCENDING, _MIDDLING, _ONE_SHAPE = "acegmnopqrsuvwxyzµ", "gjpqyQJµ", "ijt", "cosvwxz"
_MICRO_UNIT = re.compile("u[smlLAVFHW]")
_AFTER_A_WORD = re.compile(r"[a-z]{2}\W{0,2}\d+$")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# `_SHARE` is of the height of the line's cutting, and `_CAPITALS` are lengths in heights of a capital.
_CELL_SHARE, _SPECK_SHARE = 0.13, 0.05
_NEIGHBOUR_SHARE = 0.13
"""Ink whose middle is this near the top or the foot of a cutting belongs to the next line."""
_USUAL_BASELINE_SHARE, _USUAL_CAPITAL_SHARE, _LEAST_CAPITAL_SHARE = 0.76, 0.55, 0.25
_BAND_CAPITALS, _TAIL_CAPITALS = (1.15, 0.3), 0.14
_END_CAPITALS = 0.45
_RAISED_CAPITALS, _OVER_CAPITALS, _MIN_RAISED_HEIGHT_CAPITALS = 0.33, 1.1, 0.42
_PLACE_CAPITALS, _ROOM_CAPITALS, _SIGN_CAPITALS = 0.12, 1.2, (0.35, 0.65)
"""How far the engine's place for a character may be off, and the least room, width and height of a lost sign."""
_ROOM_STEPS = 1.6
_BOX_CAPITALS = 0.85
_PIECE_CAPITALS = 0.8
_FIRM_QUANTILE, _PAPER_PERCENTILE = 0.3, 85


class LineInk:
    def __init__(self, cutting: Pixels, characters: list[Character]) -> None:
        self._cutting = cutting
        ink = cv2.threshold(stretched(cutting), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
        _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
        left, top, width, height, area = stats.T
        own = abs(top + height / 2 - len(ink) / 2) < (0.5 - _NEIGHBOUR_SHARE) * len(ink)
        own &= area > (_SPECK_SHARE * len(ink)) ** 2
        own[0] = False
        marks = np.column_stack((left, top, left + width, top + height))[own]
        self.marks = marks[np.argsort(marks[:, 0], kind="stable")]
        """The left, top, right and bottom of each piece of the line's own ink, from the left."""
        self._ink: Pixels = own[labels].view(np.uint8)
        self.baseline, self.capital = self._measure(characters)

    def accounted_for(self, characters: list[Character]) -> list[Character]:
        """With `UNREADABLE` for ink of a letter's size that no character stands on.

        It must be beside a figure or an ideograph, or as wide as a tick box. A word short of a letter is read again.
        """
        left, top, right, bottom = self.marks.T
        inked = [each for each in characters if not each.text.isspace()]
        xs, middles = np.array([-np.inf, *(each.x for each in inked), np.inf]), (left + right) / 2
        # An ideograph is of several pieces, side by side.
        wide = any(UNSPACED_SCRIPT.match(each.text) for each in inked)
        reach = len(self._ink) / 2 if wide else _PLACE_CAPITALS * self.capital
        taken = ((left[:, None] - reach < xs) & (xs < right[:, None] + reach)).any(axis=1)
        steps, after = np.diff(xs), np.searchsorted(xs, middles)
        room = max(_ROOM_CAPITALS * self.capital, _ROOM_STEPS * np.median(steps[1:-1]) if len(inked) > 1 else 0)
        telling = np.array([False, *(wide or each.text.isdigit() for each in inked), False])
        large = (right - left > _BOX_CAPITALS * self.capital) & (after > 1)
        lost = ~taken & (steps[after - 1] > room) & (telling[after - 1] | telling[after] | large)
        # A worn m falls into pieces.
        places = [each.x for each in characters]
        letters = np.array([-np.inf, *(each.x if each.text.isalpha() else -np.inf for each in characters)])
        lost &= middles - letters[np.searchsorted(places, middles)] > _PIECE_CAPITALS * self.capital
        lost &= (bottom - top > _SIGN_CAPITALS[1] * self.capital) & (right - left > _SIGN_CAPITALS[0] * self.capital)
        lost &= (left > 0) & (right < self._ink.shape[1])
        return sorted(
            [*characters, *(Character(UNREADABLE, x, 0) for x in middles[lost].tolist())], key=lambda each: each.x
        )

    def stroke(self, start: float, end: float) -> float:
        """The strokes' width, as their darkness over their length. Blur spreads darkness, and does not add to it."""
        band = (self.baseline - _BAND_CAPITALS[0] * self.capital, self.baseline + _BAND_CAPITALS[1] * self.capital)
        area = np.s_[max(int(band[0]), 0) : int(band[1]), max(int(start) - 2, 0) : int(end) + 2]
        grey, ink = self._cutting[area], self._ink[area]
        outline = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
        if not outline:
            return 0.0
        near = cv2.dilate(ink, np.ones((5, 5), np.uint8)) > 0
        return 2 * float((np.percentile(grey, _PAPER_PERCENTILE) - grey[near]).sum()) / WHITE / int(outline)

    def spelt(self, text: str, start: float, end: float) -> str:
        """The word as its ink shows it. The engine reads 10⁶ as 106 and µs as us."""
        text = text.replace("°°", "°").strip("|") or text
        reach = _END_CAPITALS * self.capital
        first, last = self._rows(start, start + reach), self._rows(end - reach, end)
        if not (len(first) and len(last)):
            return text
        if _MICRO_UNIT.fullmatch(text) and first[-1] - last[-1] > _TAIL_CAPITALS * self.capital:
            return "µ" + text[1:]
        return self._with_exponent(text, start, end)

    def _rows(self, start: float, end: float) -> Pixels:
        return np.flatnonzero(self._ink[:, max(round(start), 0) : max(round(end), 0) + 1].any(axis=1))

    def _measure(self, characters: list[Character]) -> tuple[float, float]:
        """How far down the cutting the letters stand, and a capital's height: from the letters that show each."""
        height, tall, small, feet = len(self._ink), list[int](), list[int](), list[int]()
        telling = [
            each for each in characters if each.text.isalnum() and each.text.lower() not in _ONE_SHAPE + _MIDDLING
        ]
        for each in characters:
            rows = self._rows(each.x - _CELL_SHARE * height, each.x + _CELL_SHARE * height)
            if each.text.isalnum() and not UNSPACED_SCRIPT.match(each.text) and len(rows):
                feet += [] if each.text in _DESCENDING else [rows[-1] + 1]
                (small if each.text in _SMALL else tall).extend([rows[0]] if each in telling or not telling else [])
        if not (tall or small):
            return _USUAL_BASELINE_SHARE * height, _USUAL_CAPITAL_SHARE * height
        # A neighbour's tail or ascender may reach into a letter's place.
        baseline = float(np.quantile(feet, _FIRM_QUANTILE)) if feet else _USUAL_BASELINE_SHARE * height
        top = np.quantile(tall, _FIRM_QUANTILE) if tall else None
        capital = (baseline - median(small)) * CAPITAL_EMS / _SMALL_EMS if top is None else baseline - float(top)
        return baseline, max(capital, _LEAST_CAPITAL_SHARE * height)

    def _with_exponent(self, text: str, start: float, end: float) -> str:
        marks, capital, stem = self.marks, self.capital, text.rstrip(".,;:)")
        large = marks[:, 3] - marks[:, 1] > _MIN_RAISED_HEIGHT_CAPITALS * capital
        letters = marks[large & (marks[:, 0] >= start) & (marks[:, 2] <= end)]
        tops, feet = self.baseline - letters[: len(letters) - text[len(stem) :].count(")"), 1::2].T
        # A digit whose foot has faded also ends above the line, but it starts no higher than the others.
        high = (feet > _RAISED_CAPITALS * capital) & (
            tops > _OVER_CAPITALS * capital * (not _AFTER_A_WORD.search(stem))
        )
        count, digits = int(np.argmin(np.append(high[::-1], False))), len(stem) - len(stem.rstrip("0123456789"))
        count = digits if count and _AFTER_A_WORD.search(stem) else min(count, digits)
        cut = len(stem) - count
        return text[:cut] + text[cut:].translate(_RAISED) if count else text
