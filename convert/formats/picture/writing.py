"""How much of a picture is writing, from its ink and before any OCR."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ....contract.page.blocks import Box
from ...ocr import preprocess
from ...ocr.ink import Ink
from ...ocr.measure import measure
from ...ocr.preprocess import WHITE
from ...page.pixels import Pixels
from .panels import without_panels

A_SENTENCE = 36
A_PASSAGE = 150
"""Both are counts of characters."""
_WORD_COMPONENTS = 3
_TEXT_SHARE = 0.8
_LETTER_PIXELS = 14
"""The height to which letters are scaled."""
_MOST_PIXELS = 4_000_000
_GUESSED_LINES = 100
_VISIBLE_GREYS = 24
_RULE_LETTERS = 3
_DARK_SHARE = 0.7
_ASKEW_DEGREES = 1.5


@dataclass(frozen=True, slots=True)
class LetterRow:
    box: Box
    characters: float

    @property
    def height(self) -> float:
        """Across its line, whichever way that runs."""
        return min(self.box[2] - self.box[0], self.box[3] - self.box[1])


@dataclass(frozen=True, eq=False)
class Writing:
    """The rows of letters in a picture. Boxes and `letter`, a letter's height, are in the pixels of `grey`."""

    grey: Pixels
    view: Pixels
    """The picture with its letters dark on white."""
    letter: float
    rows: Sequence[LetterRow]
    askew: bool
    """Many letters stand in lines at one slant, as on a sheet that was scanned or photographed."""

    @property
    def characters(self) -> float:
        return sum(row.characters for row in self.rows)

    @cached_property
    def stands_alone(self) -> bool:
        return self.is_explained_by([row.box for row in self.rows])

    @property
    def is_prose(self) -> bool:
        long = sum(row.characters for row in self.rows if row.characters >= A_SENTENCE)
        return long >= max(A_PASSAGE, self.characters / 2)

    @property
    def is_text(self) -> bool:
        """It is a sheet of paper, or mostly prose, or too much for a logo with little else in the picture."""
        return self.askew or self.is_prose or (self.characters >= A_SENTENCE and self.stands_alone)

    def only(self, rows: Sequence[LetterRow]) -> "Writing":
        """With nothing in its view but these of its rows."""
        view = np.full_like(self.view, WHITE)
        for row in rows:
            left, top, right, bottom = np.add(row.box, np.array((-1, -1, 1, 1)) * row.height / 2).clip(0).astype(int)
            view[top:bottom, left:right] = self.view[top:bottom, left:right]
        return replace(self, view=view, rows=rows, askew=False)

    def is_explained_by(self, lines: Sequence[Box]) -> bool:
        """Whether these lines take most of the room that the picture's marks do. Rules and shading take none."""
        zoom = min(1, _LETTER_PIXELS / self.letter)
        grey, letter = preprocess.resized(self.grey, zoom), self.letter * zoom
        marked = (cv2.absdiff(grey, np.full_like(grey, np.median(grey[::3, ::3]))) > _VISIBLE_GREYS).view(np.uint8)
        written = np.zeros_like(marked)
        for left, top, right, bottom in (np.array(lines).reshape(-1, 4) * zoom).clip(0).astype(int).tolist():
            own = np.s_[max(top - int(letter / 3), 0) : bottom + int(letter / 2), max(left - 2, 0) : right + 3]
            written[own] = 1
            band = np.s_[max(2 * top - bottom, 0) : 2 * bottom - top + 1]
            marked[band] &= cv2.absdiff(grey[band], np.full_like(grey[band], _ground(grey[own]))) > _VISIBLE_GREYS
        marked &= 1 - written
        thin = marked - cv2.morphologyEx(marked, cv2.MORPH_OPEN, preprocess.square(letter / 2))
        length = int(_RULE_LETTERS * letter) | 1
        for shape in ((1, length), (length, 1)):
            straight = cv2.morphologyEx(marked | written, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
            thin &= 1 - cv2.dilate(cv2.subtract(straight, written), preprocess.square(3))
        drawn = thin | cv2.morphologyEx(marked, cv2.MORPH_OPEN, preprocess.square(letter / 2))
        # A curve takes as much room as a line of text of its length.
        drawn = cv2.dilate(drawn, preprocess.square(letter)) > written
        return bool(written.sum() > _TEXT_SHARE * (written.sum() + drawn.sum()))


@preprocess.memory_errors()
def writing_in(grey: Pixels) -> Writing | None:
    """None for a picture with nothing like a word."""
    found = [each for view in _views(grey) if (each := _writing(grey, view))]
    return max(found, key=lambda each: (each.askew, each.characters), default=None)


def _views(grey: Pixels) -> Iterator[Pixels]:
    """With dark letters as ink, and on a dark picture with light ones too."""
    yield preprocess.whiten(without_panels(grey))
    if np.mean(grey[::4, ::4] < preprocess.FAINTEST_INK) > _DARK_SHARE:
        yield cv2.convertScaleAbs(np.minimum(grey, 240), alpha=-5, beta=1200)


def _writing(grey: Pixels, view: Pixels) -> Writing | None:
    found = measure(view)
    letter = found.height or max(_LETTER_PIXELS, max(view.shape) / _GUESSED_LINES)
    zoom = min(_LETTER_PIXELS / letter, max(1, (_MOST_PIXELS / view.size) ** 0.5))
    pad = _LETTER_PIXELS
    small = np.pad(preprocess.resized(view, zoom), pad, constant_values=WHITE)
    ink = Ink(np.ascontiguousarray(small.T) if found.sideways else small, letter * zoom)
    chains = ink.rows(ink.writing)
    owners = ink.owners(box for box, _ in chains)
    lengths = np.bincount(owners + 1, ink.characters, len(chains) + 1)[1:].tolist()
    boxes = (np.array([box for box, _ in chains]).reshape(-1, 4) - pad) / zoom
    boxes = [tuple(box) for box in (boxes[:, (1, 0, 3, 2)] if found.sideways else boxes).tolist()]
    askew = found.letters >= A_SENTENCE and abs(found.skew) >= _ASKEW_DEGREES
    writing = Writing(grey, view, letter, [*map(LetterRow, boxes, lengths)], askew)
    has_a_word = any(components >= _WORD_COMPONENTS and ink.is_clean(box) for box, components in chains)
    # Letters that touch or repeat themselves give no measure. They count if there are many, or there is nothing else.
    if askew or (has_a_word and (found.height or writing.characters >= A_PASSAGE or writing.stands_alone)):
        return writing
    return None


def _ground(part: Pixels) -> float:
    return float(np.median(np.concatenate((part[0], part[-1])))) if part.size else WHITE
