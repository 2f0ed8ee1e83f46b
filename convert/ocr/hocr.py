"""Tesseract's hOCR output as plain records, in pixels."""

import re
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...contract.page.blocks import Box
from ..page.geometry import union

_LONG_WORD_CHARACTERS = 10
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uff9f]+")
_HANGUL = re.compile("[\uac00-\ud7af]+")
_LINE_CLASSES = ("ocr_line", "ocr_header", "ocr_caption", "ocr_textfloat")
_SPACE_LETTERS = 0.25
DESCENT_EMS = 0.2


@dataclass(slots=True, eq=False)
class SeenWord:
    text: str
    box: Box
    confidence: float
    weight: float = 0.0
    """How thick its strokes are, in pixels. 0 where that was not measured."""

    def moved(self, zoom: float, x: float, y: float) -> "SeenWord":
        left, top, right, bottom = (side * zoom for side in self.box)
        return SeenWord(self.text, (left + x, top + y, right + x, bottom + y), self.confidence)


@dataclass(slots=True, eq=False)
class SeenLine:
    words: list[SeenWord]
    box: Box
    size: float
    """The height from the top of the ascenders to the foot of the descenders."""
    paragraph: int
    upright: bool = True
    measured: bool = False
    """Its boxes and its size are those of its type, measured from the baseline, and not those of its ink."""
    degrees: float = 0.0
    """For a line that is not upright, the direction in which it runs, clockwise from the right, where that is known."""
    overlay: bool = False
    """It is a stamp or a watermark."""

    @property
    def confidence(self) -> float:
        return confidence_of(self.words)

    @property
    def baseline(self) -> float:
        return self.box[3] - DESCENT_EMS * self.size

    def with_words(self, words: list[SeenWord]) -> "SeenLine":
        """The line as long as these words. Their boxes may reach into the lines above and below, and its does not."""
        left, top, right, bottom = union(word.box for word in words)
        box = (left, self.box[1], right, self.box[3]) if self.upright else (left, top, right, bottom)
        return replace(self, words=words, box=box)

    def is_level_with(self, box: Box) -> bool:
        return self.box[1] < (box[1] + box[3]) / 2 < self.box[3]

    @property
    def covered(self) -> list[Box]:
        """The boxes of its words, or its own box in scripts with few spaces, where the word boxes are far off."""
        if self.overlay:
            return []
        loose = _UNSPACED.search(text := "".join([word.text for word in self.words])) or _HANGUL.search(text)
        return [self.box] if loose else [word.box for word in self.words]


@dataclass(slots=True)
class SeenPage:
    lines: list[SeenLine] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    """The areas that Tesseract took for pictures and did not read."""


def confidence_of(words: list[SeenWord]) -> float:
    return sum(word.confidence * len(word.text) for word in words) / max(1, sum(len(word.text) for word in words))


def join(words: list[SeenWord]) -> str:
    """The words as text, with no spaces added in scripts that have few, where Tesseract makes a word of each sign."""
    parts = [word.text for word in words[:1]]
    for before, word in pairwise(words):
        meeting = before.text[-1] + word.text[0]
        close = word.box[0] - before.box[2] < _SPACE_LETTERS * (word.box[3] - word.box[1])
        parts += (
            [word.text] if _UNSPACED.fullmatch(meeting) or (close and _HANGUL.fullmatch(meeting)) else [" ", word.text]
        )
    return "".join(parts)


def letters_in(words: list[SeenWord]) -> int:
    return sum(character.isalnum() for word in words for character in word.text)


def _box(title: str, across: float, down: float) -> Box:
    left, top, right, bottom = map(float, _property(title, "bbox").split())
    return left * across, top * down, right * across, bottom * down


def _property(title: str, name: str) -> str:
    return title.partition(name)[2].partition(";")[0]


def _word(element: ElementTree.Element, across: float, down: float) -> SeenWord:
    title, text = element.get("title", ""), "".join(element.itertext()).strip()
    # A word's confidence is that of its worst letter, which is unfair to an address or a serial number.
    confidence = (float(_property(title, "x_wconf")) / 100) ** min(1, _LONG_WORD_CHARACTERS / max(len(text), 1))
    return SeenWord(text, _box(title, across, down), confidence)


def _words(line: ElementTree.Element, across: float, down: float) -> list[SeenWord]:
    return [word for element in line if (word := _word(element, across, down)).text]


def parse(hocr: str, across: float = 1, down: float = 1) -> SeenPage:
    """The lines and pictures of a page of hOCR, with lengths multiplied by `across` and `down`."""
    seen = SeenPage()
    paragraph = 0
    for element in ElementTree.fromstring(hocr).iter():
        kind, title = element.get("class"), element.get("title", "")
        paragraph += kind == "ocr_par"
        if kind == "ocr_photo":
            seen.pictures.append(_box(title, across, down))
        elif kind in _LINE_CLASSES and (words := _words(element, across, down)):
            upright = "baseline" in title and "textangle" not in title
            size = float(_property(title, "x_size")) * down
            seen.lines.append(SeenLine(words, _box(title, across, down), size, paragraph, upright))
    return seen
