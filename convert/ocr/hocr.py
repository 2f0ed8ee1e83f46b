"""Tesseract's hOCR output as plain records, in pixels."""

import re
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field
from itertools import pairwise

from ...contract.blocks import Box

_LONG_WORD = 10
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uff9f]+")
_HANGUL = re.compile("[\uac00-\ud7af]+")
_LINE_CLASSES = ("ocr_line", "ocr_header", "ocr_caption", "ocr_textfloat")


@dataclass(slots=True)
class SeenWord:
    text: str
    box: Box
    confidence: float

    def moved(self, zoom: float, x: float, y: float) -> "SeenWord":
        left, top, right, bottom = (side * zoom for side in self.box)
        return SeenWord(self.text, (left + x, top + y, right + x, bottom + y), self.confidence)


@dataclass(slots=True)
class SeenLine:
    words: list[SeenWord]
    box: Box
    size: float
    """From the top of the ascenders to the foot of the descenders."""
    paragraph: int
    upright: bool = True

    @property
    def confidence(self) -> float:
        return confidence_of(self.words)

    @property
    def covered(self) -> list[Box]:
        """The ink that it accounts for. Tesseract's word boxes are far off in scripts with few spaces."""
        loose = _UNSPACED.search(text := "".join([word.text for word in self.words])) or _HANGUL.search(text)
        return [self.box] if loose else [word.box for word in self.words]


@dataclass(slots=True)
class Seen:
    lines: list[SeenLine] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    """The areas that Tesseract took for pictures and did not read."""


def confidence_of(words: list[SeenWord]) -> float:
    return sum(word.confidence * len(word.text) for word in words) / max(1, sum(len(word.text) for word in words))


def join(words: list[SeenWord]) -> str:
    """Tesseract makes a word of every sign or two in the scripts that have few spaces or none."""
    parts = [word.text for word in words[:1]]
    for before, word in pairwise(words):
        meeting = before.text[-1] + word.text[0]
        close = word.box[0] - before.box[2] < 0.25 * (word.box[3] - word.box[1])
        parts += (
            [word.text] if _UNSPACED.fullmatch(meeting) or (close and _HANGUL.fullmatch(meeting)) else [" ", word.text]
        )
    return "".join(parts)


def letters_in(words: list[SeenWord]) -> int:
    return sum(character.isalnum() for word in words for character in word.text)


def _properties(element: ElementTree.Element) -> dict[str, list[float]]:
    parts = (part.split() for part in element.get("title", "").split(";"))
    return {name: [float(value) for value in values] for name, *values in parts}


def _box(properties: dict[str, list[float]]) -> Box:
    left, top, right, bottom = properties["bbox"]
    return left, top, right, bottom


def _word(element: ElementTree.Element) -> SeenWord:
    properties = _properties(element)
    text = "".join(element.itertext()).strip()
    # A word's confidence is that of its worst letter, which is unfair to an address or a serial number.
    return SeenWord(text, _box(properties), (properties["x_wconf"][0] / 100) ** min(1, _LONG_WORD / max(len(text), 1)))


def parse(hocr: str) -> Seen:
    seen = Seen()
    paragraph = 0
    for element in ElementTree.fromstring(hocr).iter():
        kind = element.get("class")
        paragraph += kind == "ocr_par"
        if kind == "ocr_photo":
            seen.pictures.append(_box(_properties(element)))
        elif kind in _LINE_CLASSES and (words := [word for word in map(_word, element) if word.text]):
            properties = _properties(element)
            upright = "baseline" in properties and "textangle" not in properties
            seen.lines.append(SeenLine(words, _box(properties), properties["x_size"][0], paragraph, upright))
    return seen
