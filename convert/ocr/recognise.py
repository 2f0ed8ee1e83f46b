"""A grey picture to its best reading, with the judgement of that reading."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from ..page.pixels import Pixels
from . import languages, preprocess, search
from .attempt import Attempt
from .doubt import A_FEW, A_PARAGRAPH, ILLUSTRATION_CHARACTERS, LEAST_CONFIDENCE, doubt_of, doubt_of_wordless, is_empty
from .gaps import Gaps
from .hocr import SeenLine, letters_in
from .measure import TypeMeasure, measure

_SPECKLED_SHARE = 0.01
"""The share of the pixels that a median filter turns from black to white, or back."""
_MAX_LINE_LETTERS, _GUESSED_CONFIDENCE, _SCRAP_CHARACTERS = 3.5, 0.4, 3
_MIN_DESPECKLED_PIXELS, _PATCH_PIXELS, _SPECK_GREYS = 200, 40, 100
_PATCH_PERCENTILE = 25
_THICK_SPECKS_SHARE = 10 * _SPECKLED_SHARE
_MAX_LIGHT_SHARE, _MIN_LIGHT_CHARACTERS = 0.3, 5


@dataclass(frozen=True, slots=True)
class Recognition:
    attempt: Attempt | None
    """None for a picture without ink."""
    doubt: str | None = None
    unread: int = 0
    reduced: bool = False
    """The type needed more pixels than the cap allows."""
    figure: bool = False
    """It stands beside other text, and is no page of its own."""
    language: str | None = None
    """The data that its language needs, where that is not installed."""
    gaps: Gaps | None = None
    """None until it has had a second reading."""


@preprocess.memory_errors()
def recognise(
    grey: Pixels, lang: str, *, capped: bool = False, quick: bool = False, figure: bool = False
) -> Recognition:
    """The best reading, and any doubt of it.

    `capped` says that the source has more detail than this picture of it. A `figure` stands beside other text.
    """
    page = preprocess.whiten(grey)
    if is_empty(page):
        return Recognition(None, None if figure else doubt_of_wordless(grey))
    whitened, page = page, _despeckled(page)
    views = chain(_light_writing(grey), _heavy_strokes(whitened) if page is not whitened else ())
    found = measure(page)
    if quick:
        best = Attempt(page, search.setting_for(page, found, lang, search.QUICK_LETTER))
        return Recognition(best, _doubt(grey, best, figure), best.unread, gaps=Gaps())

    first = search.setting_for(page, found, lang)
    best, script = search.attempt_at(page, first), None
    tolerated = min(max(search.SENTENCE_CHARACTERS, best.read / 2), A_PARAGRAPH)
    if not figure or best.unread > (ILLUSTRATION_CHARACTERS if best.art else tolerated):
        best, script = search.improve(page, found, best, figure=figure)
    for view, its_type in views if best.read + best.unread < A_FEW else ():
        other = search.best_of(view, best, [search.setting_for(view, its_type, lang)])
        page, best = (page, best) if other is best else (view, other)
    best, language = search.in_its_language(page, best)

    doubt = _doubt(grey, best, figure)
    if wanted := (language if not figure or best.read >= A_PARAGRAPH else None) or (doubt and script):
        doubt = f"it seems to be in another language or script than was asked for; {languages.advice(wanted)}"
    unread = best.unread
    if not doubt and (figure or best.confidence < LEAST_CONFIDENCE):
        best.revise([line for line in best.lines if line.confidence >= LEAST_CONFIDENCE])
        unread = max(unread, best.unread)
    elif not doubt and any(_is_hatching(line, best.ink.letter) for line in best.lines):
        best.revise([line for line in best.lines if not _is_hatching(line, best.ink.letter)])
    reduced = (capped or first.zoom < 1) and (found.height or 0) * min(first.zoom, 1) < search.GOOD_LETTERS[0]
    best.source = grey if page is whitened else page
    return Recognition(best, doubt, unread, reduced and bool(best.lines), figure, language)


def _doubt(grey: Pixels, best: Attempt, figure: bool) -> str | None:
    return doubt_of(best, figure=figure) or (doubt_of_wordless(grey) if best.read < A_FEW and not figure else None)


def _is_hatching(line: SeenLine, letter: float) -> bool:
    """Whether a line is a drawing's strokes, read as scraps of words and too tall for the type."""
    tall = line.upright and line.box[3] - line.box[1] > _MAX_LINE_LETTERS * letter
    guessed = line.confidence < _GUESSED_CONFIDENCE
    return tall and guessed and all(letters_in([word]) <= _SCRAP_CHARACTERS for word in line.words)


def _despeckled(page: Pixels) -> Pixels:
    """The page median-filtered, but only if specks lie all over it, since the filter wears down thin strokes."""
    height, width = page.shape
    if min(height, width) < _MIN_DESPECKLED_PIXELS:
        return page
    shares = []
    for y in np.linspace(0, height - _PATCH_PIXELS, 6).astype(int):
        for x in np.linspace(0, width - _PATCH_PIXELS, 6).astype(int):
            patch = page[y : y + _PATCH_PIXELS, x : x + _PATCH_PIXELS]
            shares.append(np.mean(cv2.absdiff(patch, cv2.medianBlur(patch, 3)) > _SPECK_GREYS))
    share = np.percentile(shares, _PATCH_PERCENTILE)
    side = 3 if share < _THICK_SPECKS_SHARE else 5
    return cv2.medianBlur(cv2.medianBlur(page, 3), side) if share > _SPECKLED_SHARE else page


def _heavy_strokes(page: Pixels) -> Iterator[tuple[Pixels, TypeMeasure]]:
    """A view of the heavy strokes alone, for print among specks so thick that a median filter joins them to it."""
    heavy = cv2.morphologyEx(page, cv2.MORPH_CLOSE, preprocess.square(3))
    yield heavy, measure(heavy)


def _light_writing(grey: Pixels) -> Iterator[tuple[Pixels, TypeMeasure]]:
    """A view of the white letters over a photograph, if it has any. Inverting would not make them ink on paper."""
    if np.mean(grey[::4, ::4] > preprocess.FAINTEST_INK) < _MAX_LIGHT_SHARE:
        light = cv2.convertScaleAbs(np.minimum(grey, 240), alpha=-5, beta=1200)
        if (found := measure(light)).letters >= _MIN_LIGHT_CHARACTERS:
            yield light, found
