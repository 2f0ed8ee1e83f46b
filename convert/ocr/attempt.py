"""One reading of a picture, at one turn, scale and language, held against the picture's ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...contract.blocks import Box
from ..layout.geometry import union
from . import hocr, paper, tesseract
from .hocr import SeenLine, SeenWord, confidence_of
from .ink import Chosen, Ink
from .paper import WHITE, Pixels
from .strips import read_strips

CREDIBLE = 0.6
"""The confidence below which a line, or a word in a poor line, counts as not read."""
SURE = 0.8
_MARGIN = 24
_LEAST_SKEW = 0.3
_ART_CLUTTER = 0.3
_WORTH_A_SECOND_PASS = 5
"""In blots. A lone page number or a fleck does not pay for starting Tesseract again."""
_A_LINE = 25
_MOST_STRIPS = 600
_STRIP_LETTER = 22


@dataclass(frozen=True, slots=True)
class Setting:
    lang: str
    zoom: float
    letter: float
    """The height of a letter after the zoom."""
    skew: float = 0.0
    turn: int = 0
    segmentation: int = tesseract.AUTOMATIC


class Attempt:
    """Boxes are in the pixels of `ink.grey`, whose top left lies at `origin` in the turned picture."""

    def __init__(self, grey: Pixels, setting: Setting) -> None:
        self.setting, self.source_width = setting, grey.shape[1]
        picture = paper.turned(paper.resized(grey, setting.zoom), setting.turn)
        if abs(setting.skew) >= _LEAST_SKEW:
            picture = paper.levelled(picture, setting.skew)
        self.size = (picture.shape[1], picture.shape[0])
        x, y, width, height = cv2.boundingRect((picture <= paper.FAINTEST_INK).view(np.uint8))
        self.origin = (x - _MARGIN, y - _MARGIN)
        inked = np.pad(picture[y : y + height, x : x + width], _MARGIN, constant_values=WHITE)
        self.ink = ink = Ink(inked, setting.letter)
        seen = hocr.parse(tesseract.hocr(ink.grey, setting.lang, setting.segmentation))
        areas = np.array([*seen.pictures, *ink.masses]).reshape(-1, 4)
        areas = areas[ink.clutter(areas) > _ART_CLUTTER]
        # A scanner's black border also makes one large area, but around all of the text.
        self.art: list[Box] = [area for area in areas.tolist() if not _holds_prose(area, seen.lines)]
        self._writing: Chosen = ink.writing & (ink.owners(self.art) < 0)
        self.lines = self._without_junk(seen.lines)

    @property
    def words(self) -> list[SeenWord]:
        return [word for line in self.lines for word in line.words]

    @property
    def credible(self) -> list[SeenWord]:
        return [word for line in self.lines for word in _credible(line)]

    @property
    def confidence(self) -> float:
        return confidence_of(self.words)

    @property
    def read(self) -> int:
        return sum(len(word.text) for word in self.credible)

    @property
    def merit(self) -> float:
        """For choosing between attempts. Doubted words count against, or the wordiest nonsense would win."""
        return sum((word.confidence - 0.5) * len(word.text) for word in self.words)

    @property
    def unread(self) -> int:
        """About how many characters of writing no credible word accounts for."""
        left = self._writing & (self.ink.owners(word.box for word in self.credible) < 0)
        in_rows = self.ink.owners(box for box, blots in self.ink.rows(left) if blots > 1 or _is_wide(box)) >= 0
        doubted = sum(len(word.text) for word in self.words) - self.read
        return max(round(self.ink.characters[left & in_rows].sum()), doubted)

    def leftover(self) -> Pixels:
        """The picture without the lines that were read well."""
        rest = self.ink.grey.copy()
        for line in self.lines:
            if line.confidence >= SURE:
                left, top, right, bottom = map(int, line.box)
                rest[top:bottom, left:right] = WHITE
        return rest

    def _without_junk(self, lines: list[SeenLine]) -> list[SeenLine]:
        """Tesseract makes words of engravings, specks and dot leaders too."""
        words = [word for line in lines for word in line.words]
        owners = self.ink.owners(word.box for word in words) + 1
        blots = iter(np.bincount(owners, minlength=len(words) + 1)[1:].tolist())
        clean = iter(np.bincount(owners[self._writing], minlength=len(words) + 1)[1:].tolist())
        upright = 2 * sum(line.upright for line in lines) > len(lines)
        for line in lines:
            evidence = [(word, next(blots), next(clean)) for word in line.words]
            letters, confidence = _letters(line.words), line.confidence
            if not (
                any(on_paper for *_, on_paper in evidence)
                or (confidence >= SURE and letters >= 4)
                or (confidence >= 0.4 and letters >= _A_LINE)
            ) or (confidence < CREDIBLE and (letters < 3 or (upright and not line.upright))):
                line.words = []
                continue
            line.words = [
                word
                for word, any_blots, on_paper in evidence
                if word.confidence >= (0 if on_paper else 0.3 if any_blots and letters >= _A_LINE else 0.7)
                or (any_blots and _letters([word]) >= 3)
            ]
        return [line for line in lines if line.words]

    def read_the_rest(self) -> None:
        """Cut out the writing that Tesseract's page layout passed over or garbled, such as table cells, and read it."""
        ink = self.ink
        poor = [line for line in self.lines if line.confidence < CREDIBLE and _letters(line.words) < _A_LINE]
        self.lines = [line for line in self.lines if not any(line is other for other in poor)]
        rows = ink.rows(ink.writing & (ink.owners(word.box for word in self.words) < 0))
        across = [rule for rule in ink.rules if rule[1] == rule[3]]
        table = [union(across)] if len(across) >= 3 else []
        wanted: list[Box] = []
        worth = 0
        for box, blots in sorted(rows, key=lambda row: -row[1])[:_MOST_STRIPS]:
            in_art = _inside_any(box, self.art)
            if box[3] - box[1] >= 0.7 * ink.letter and (blots >= 5 or not in_art):
                wanted.append(box)
                worth += _WORTH_A_SECOND_PASS if _inside_any(box, table) and not in_art else blots - 1
        if wanted and (worth >= _WORTH_A_SECOND_PASS or not self.lines):
            cuttings = [self._cut(box) for box in wanted]
            readings = read_strips([strip for strip, *_ in cuttings], self.setting.lang)
            for box, (_, zoom, x, y), words in zip(wanted, cuttings, readings, strict=True):
                if _is_worth_keeping(words, _inside_any(box, self.art), _inside_any(box, table)):
                    self._place([word.moved(1 / zoom, x, y) for word in words])
        for line in poor:
            if line.upright and _letters(line.words) and (line.confidence >= 0.45 or _inside_any(line.box, table)):
                self._place(line.words)

    def _cut(self, box: Box) -> tuple[Pixels, float, int, int]:
        pad = round(self.ink.letter / 4)
        left, top = max(0, int(box[0]) - 2 * pad), max(0, int(box[1]) - pad)
        zoom = min(1, 2 * _STRIP_LETTER / (box[3] - box[1]))
        return (
            paper.resized(self.ink.grey[top : int(box[3]) + pad, left : int(box[2]) + 2 * pad], zoom),
            zoom,
            left,
            top,
        )

    def _place(self, words: list[SeenWord]) -> None:
        """In the line that it stands on, or else after the nearest line above it. No ink is read twice."""
        box = span_of(words)
        taken = [word.box for line in self.lines if _overlap(line.box, box) for word in line.words]
        if not (words := [word for word in words if sum(_overlap(word.box, other) for other in taken) < 0.3]):
            return
        box = span_of(words)
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        reach = 2 * self.ink.letter
        for line in self.lines:
            left, top, right, bottom = line.box
            if line.upright and top < y < bottom and left - reach < box[2] and box[0] < right + reach:
                backwards = line.words[0].box[0] > line.words[-1].box[0]
                line.words = sorted(line.words + words, key=lambda word: word.box[0], reverse=backwards)
                line.box = span_of(line.words)
                return
        above = [
            (y - line.box[1] + max(0, line.box[0] - x, x - line.box[2]), index)
            for index, line in enumerate(self.lines)
            if line.box[1] < y
        ]
        paragraph = -len(self.lines) - 1
        size = max(box[3] - box[1], 1.9 * self.ink.letter)
        self.lines.insert(min(above)[1] + 1 if above else 0, SeenLine(words, box, size, paragraph))


def span_of(words: list[SeenWord]) -> Box:
    return union([word.box for word in words])


def _is_worth_keeping(words: list[SeenWord], in_art: bool, in_table: bool) -> bool:
    """Any fleck reads as a letter or two, so the shorter a cutting's text, the surer it must be."""
    letters, confidence = _letters(words), confidence_of(words)
    if in_art:
        return letters >= 4 and confidence >= CREDIBLE + 0.1
    if in_table or any(word.text.isdigit() for word in words):
        return letters > 0 and confidence >= CREDIBLE
    return confidence >= (CREDIBLE if letters >= 4 else SURE if letters >= 2 else 0.92) and letters > 0


def _credible(line: SeenLine) -> list[SeenWord]:
    """Tesseract doubts every name and number, so a word is judged with its line."""
    return line.words if line.confidence >= CREDIBLE else [word for word in line.words if word.confidence >= SURE]


def _letters(words: list[SeenWord]) -> int:
    return sum(character.isalnum() for word in words for character in word.text)


def _overlap(one: Box, other: Box) -> float:
    """The share of the smaller box that the other covers."""
    width, height = min(one[2], other[2]) - max(one[0], other[0]), min(one[3], other[3]) - max(one[1], other[1])
    smaller = min((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other))
    return max(width, 0) * max(height, 0) / max(smaller, 1)


def _is_wide(box: Box) -> bool:
    return box[2] - box[0] > 2 * (box[3] - box[1])


def _inside_any(box: Box, areas: list[Box]) -> bool:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return any(left < x < right and top < y < bottom for left, top, right, bottom in areas)


def _holds_prose(area: Box, lines: list[SeenLine]) -> bool:
    return sum(_letters(line.words) >= 20 and _inside_any(line.box, [area]) for line in lines) >= 3
