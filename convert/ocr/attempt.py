"""One reading of a picture, at one turn, scale and language, held against the picture's ink."""

import copy
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...contract.page.blocks import Box
from ..page.geometry import holds_centre
from ..page.pixels import Pixels
from . import hocr, preprocess, prose, tesseract
from .hocr import SeenLine, SeenPage, SeenWord, confidence_of, letters_in
from .ink import Chosen, Ink
from .preprocess import WHITE

CREDIBLE = 0.6
"""The confidence below which a line, or a word in a poor line, counts as not read."""
SURE = 0.8
A_LINE = 25
"""A count of letters that shows real text, since Tesseract seldom makes so many in a row out of a picture."""
_MARGIN_PIXELS = 24
_MIN_SKEW_DEGREES = 0.3
_ART_CLUTTER_SHARE = 0.3
_WORD_ASPECT = 2
_NEUTRAL_CONFIDENCE = 0.5
WORD_CHARACTERS, _LONG_LINE_CONFIDENCE, _SHORT_WORD_CHARACTERS = 4, 0.4, 3
_IN_PROSE_CONFIDENCE, _LONE_CONFIDENCE = 0.3, 0.7
_PROSE_LINE_CHARACTERS = A_LINE - 5
_PROSE_LINES = 3


@dataclass(frozen=True, slots=True)
class Setting:
    lang: str
    zoom: float
    letter: float
    """The height of a letter after the zoom."""
    skew: float = 0.0
    turn: int = 0
    segmentation: int = tesseract.AUTOMATIC
    needs: tuple[float, float] | None = None
    """The least zooms of the source that its print needs, along the lines and across: `TypeMeasure.needs`."""

    @property
    def levelling(self) -> float:
        """The degrees by which the picture is turned to make its lines level."""
        return self.skew if abs(self.skew) >= _MIN_SKEW_DEGREES else 0.0


class Attempt:
    """Tesseract's lines for one setting, without those that the ink does not bear out.

    Boxes are in the pixels of `ink.grey`, whose top left lies at `origin` in the turned picture of this `size`.
    """

    def __init__(self, grey: Pixels, setting: Setting) -> None:
        self.setting, self.source_width = setting, grey.shape[1]
        self.source = grey
        """The picture before it was whitened, if the caller has that."""
        picture = _upright(grey, setting)
        self.size = (picture.shape[1], picture.shape[0])
        x, y, width, height = cv2.boundingRect((picture <= preprocess.FAINTEST_INK).view(np.uint8))
        self.origin = (x - _MARGIN_PIXELS, y - _MARGIN_PIXELS)
        self.whitened = np.pad(picture[y : y + height, x : x + width], _MARGIN_PIXELS, constant_values=WHITE)
        self.ink = ink = Ink(self.whitened, setting.letter)
        self.clean, self.rules = ink.grey, ink.rules
        self.tilt = 0.0
        """The slope at which its lines still fall to the right, where that was measured."""
        seen = _read(ink, setting)
        areas = np.array([*seen.pictures, *ink.masses]).reshape(-1, 4)
        areas = areas[ink.clutter(areas) > _ART_CLUTTER_SHARE]
        # A scanner's black border also makes one large area, but around all of the text.
        self.art: list[Box] = [area for area in areas.tolist() if not _holds_prose(area, seen.lines)]
        self._writing: Chosen = ink.writing & (ink.owners(self.art) < 0)
        self.lines = self._without_junk(seen.lines)

    def on(self, clean: Pixels) -> "Attempt":
        """An attempt with no lines yet, in the same frame, whose ink is that of a picture that was cleaned further."""
        other = copy.copy(self)
        other.clean, other.ink = clean, Ink(clean, self.ink.letter)
        areas = np.array(self.art).reshape(-1, 4)
        other.art = areas[other.ink.clutter(areas) > _ART_CLUTTER_SHARE].tolist()
        other._writing = other.ink.writing & (other.ink.owners(other.art) < 0)
        other.revise([])
        return other

    def revise(self, lines: list[SeenLine]) -> None:
        self.lines = lines
        for figure in ("confidence", "read", "unread"):
            vars(self).pop(figure, None)

    @cached_property
    def plain(self) -> Pixels:
        """The source in the frame of `ink.grey`, with its shading, its rules and its faint strokes still in it."""
        picture, (x, y) = _upright(self.source, self.setting), self.origin
        padded = np.pad(picture, _MARGIN_PIXELS, mode="edge")[y + _MARGIN_PIXELS :, x + _MARGIN_PIXELS :]
        return np.ascontiguousarray(padded[: len(self.ink.grey), : self.ink.grey.shape[1]])

    @property
    def words(self) -> list[SeenWord]:
        return [word for line in self.lines for word in line.words]

    @cached_property
    def confidence(self) -> float:
        return confidence_of(self.words)

    @cached_property
    def read(self) -> int:
        """How many characters the credible words have."""
        return sum(len(word.text) for word in self._credible())

    @cached_property
    def unread(self) -> int:
        """About how many characters of writing no credible word accounts for."""
        ink = self.ink
        boxes = [box for line in self.lines if line.confidence >= CREDIBLE for box in line.covered]
        left = self._writing & (ink.owners([*boxes, *(word.box for word in self._credible())]) < 0)
        rows = [
            box
            for box, components in ink.rows(left)
            if components > 1 or box[2] - box[0] > _WORD_ASPECT * (box[3] - box[1])
        ]
        rows += ink.sideways_rows(left)
        doubted = sum(len(word.text) for word in self.words) - self.read
        return max(round(ink.characters[left & (ink.owners(rows) >= 0)].sum()), doubted)

    def unclaimed(self) -> list[tuple[Box, int]]:
        """The rows of writing that no word covers, each with its number of components."""
        return self.ink.rows(self._writing & (self.ink.owners(box for line in self.lines for box in line.covered) < 0))

    @property
    def merit(self) -> float:
        """A score for choosing between attempts. Doubted words count against, or the wordiest nonsense would win."""
        return sum((word.confidence - _NEUTRAL_CONFIDENCE) * len(word.text) for word in self.words)

    def leftover(self) -> Pixels:
        """The picture without the lines that were read well."""
        rest = self.ink.grey.copy()
        for line in self.lines:
            if line.confidence >= SURE:
                left, top, right, bottom = map(int, line.box)
                rest[top:bottom, left:right] = WHITE
        return rest

    def _credible(self) -> list[SeenWord]:
        """The words that are sure or stand in a credible line, since Tesseract doubts every name and number."""
        lines = ((line.words, line.confidence >= CREDIBLE) for line in self.lines)
        return [word for words, credible in lines for word in words if credible or word.confidence >= SURE]

    def _without_junk(self, lines: list[SeenLine]) -> list[SeenLine]:
        """The lines without the words that Tesseract made of engravings, specks and dot leaders."""
        words = [word for line in lines for word in line.words]
        owners = self.ink.owners(word.box for word in words) + 1
        components = iter(np.bincount(owners, minlength=len(words) + 1)[1:].tolist())
        writing = iter(np.bincount(owners[self._writing], minlength=len(words) + 1)[1:].tolist())
        upright = 2 * sum(line.upright for line in lines) > len(lines)
        for line in lines:
            evidence = [(word, next(components), next(writing)) for word in line.words]
            letters, confidence = letters_in(line.words), line.confidence
            written = any(on_paper for *_, on_paper in evidence)
            long_line = confidence >= _LONG_LINE_CONFIDENCE and letters >= A_LINE
            convincing = (confidence >= SURE and letters >= WORD_CHARACTERS) or long_line
            stray = confidence < CREDIBLE and (letters < _SHORT_WORD_CHARACTERS or (upright and not line.upright))
            line.words = [
                word
                for word, held, on_paper in evidence
                if (written or convincing) and not stray and _is_a_word(word, held, on_paper, letters >= A_LINE)
            ]
        return [line for line in lines if line.words]


def _upright(grey: Pixels, setting: Setting) -> Pixels:
    picture = preprocess.turned(preprocess.resized(grey, setting.zoom), setting.turn)
    return preprocess.levelled(picture, setting.skew) if setting.levelling else picture


def _read(ink: Ink, setting: Setting) -> SeenPage:
    plain = setting.lang == prose.LANGUAGE and setting.segmentation == tesseract.AUTOMATIC
    seen = prose.read_as_prose(ink, setting.needs, setting.zoom) if plain and setting.needs else None
    return seen or hocr.parse(tesseract.hocr(ink.grey, setting.lang, setting.segmentation))


def _is_a_word(word: SeenWord, components: int, on_paper: int, in_prose: bool) -> bool:
    if on_paper or (components and letters_in([word]) >= _SHORT_WORD_CHARACTERS):
        return True
    return word.confidence >= (_IN_PROSE_CONFIDENCE if components and in_prose else _LONE_CONFIDENCE)


def _holds_prose(area: Box, lines: list[SeenLine]) -> bool:
    inside = sum(letters_in(line.words) >= _PROSE_LINE_CHARACTERS and holds_centre(area, line.box) for line in lines)
    return inside >= _PROSE_LINES
