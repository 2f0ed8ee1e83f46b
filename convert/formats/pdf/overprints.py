"""Glyphs that are printed on other text: the same again, as a bold face or a shadow, or a watermark or a stamp."""

from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from .annotations import annotations_of
from .paint_log import PaintLog, inside
from .repaint import Glyphs, Mask

_TWIN_EMS, _TWIN_ADVANCES = 0.12, 0.45
"""A glyph is struck again if its copy is nearer than both of these."""
_TWIN_SIZE_SHARE, _SAME_PLACE_POINTS = 0.05, 0.5
_SKEW, _CODE_STRIDE_POINTS = 7.3, 1e6
"""Glyphs are sorted by their character and by a slanted measure of their place, which brings copies together."""

_LARGE_RATIO, _HUGE_RATIO = 1.5, 2.5
_SLANT_DEGREES = 3
_PALE_CONTRAST = 0.45
"""Of 1, against white paper."""
_FEWEST_LETTERS, _FEWEST_CROSSED, _CROSSED_SHARE = 3, 2, 0.25
_LETTER_EMS = (-0.3, 0.4)
"""How far a capital reaches under and over the centre that the paint log gives it."""
_SOUND_ADVANCE_EMS = (0.2, 1.5)
"""Outside this, a font's size is in units of its own."""
_MOST_STYLES, _MOST_OVERLAY_GLYPHS = 30, 2_000
_STAMPS = (mupdf.PDF_ANNOT_STAMP, mupdf.PDF_ANNOT_WATERMARK)


def find_repeats(paint: PaintLog, among: Mask) -> Mask:
    """The second and later strikes of words whose every glyph is struck more than once."""
    repeats = np.zeros_like(among)
    glyphs = np.flatnonzero(among & ~paint.blank)
    x, y, ems = paint.centres[:, 0][glyphs], paint.centres[:, 1][glyphs], _ems(paint)[paint.run[glyphs]]
    slack = ems * np.minimum(_TWIN_EMS, _TWIN_ADVANCES * np.abs(paint.advance[glyphs]) + 0.01)
    order = np.argsort(paint.glyph[glyphs] * _CODE_STRIDE_POINTS + x + _SKEW * y)
    near = np.abs(np.diff(x[order])) + np.abs(np.diff(y[order])) < 2 * slack[order[1:]]
    if not (near & (np.diff(paint.glyph[glyphs[order]]) == 0)).any():
        return repeats
    twinned = np.zeros_like(among)
    cell = 2 * float(slack.max())
    seen: dict[tuple[int, float, float], list[tuple[int, float, float, float]]] = defaultdict(list)
    columns = (glyphs, paint.code[glyphs], x, y, ems, slack)
    for index, code, left, top, em, reach in zip(*(column.tolist() for column in columns), strict=True):
        cells = product(*({(at - reach) // cell, (at + reach) // cell} for at in (left, top)))
        for first, its_left, its_top, its_em in (each for at in cells for each in seen.get((code, *at), ())):
            if max(abs(left - its_left), abs(top - its_top)) < reach and abs(em - its_em) < _TWIN_SIZE_SHARE * em:
                repeats[index] = twinned[index] = twinned[first] = True
                break
        else:
            seen[code, left // cell, top // cell].append((index, left, top, em))
    # Two different words that are printed on each other may share a letter, and both need it.
    gaps = np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0)) > ems
    words = np.cumsum(gaps | (np.diff(glyphs, prepend=0) > 1) | (np.diff(paint.run[glyphs], prepend=0) > 0))
    later = repeats[glyphs]
    repeats[glyphs] = later & (np.bincount(words, ~twinned[glyphs]) == 0)[words]
    return repeats


def find_invisible_copies(paint: PaintLog, painted: Mask) -> Mask:
    """The invisible runs that repeat the painted run next to them, as a browser adds for a shadow or a gradient."""
    copies = np.zeros_like(painted)
    if not paint.hidden.any() or not painted.any():
        return copies
    starts = np.searchsorted(paint.run, np.arange(paint.runs + 1)).tolist()
    for pair in pairwise(map(slice, starts, starts[1:])):
        for copy, shown in (pair, pair[::-1]):
            if (
                paint.hidden[copy.start]
                and painted[shown.start]
                and np.array_equal(paint.code[copy], paint.code[shown])
            ):
                copies[copy] |= np.abs(paint.centres[copy] - paint.centres[shown]).max() < _SAME_PLACE_POINTS
    return copies


def find_overlays(page: pymupdf.Page, paint: PaintLog, among: Mask) -> Mask:
    """The glyphs of watermarks and stamps: words in a style of their own that stand across or amid the page's text."""
    overlays, inked = np.zeros_like(among), among & ~paint.blank
    counts, ems = np.bincount(paint.run, inked), _ems(paint)
    angles = np.degrees(np.arctan2(paint.axes[:, 0, 1], paint.axes[:, 0, 0]))
    slanted = np.abs((angles + 45) % 90 - 45) > _SLANT_DEGREES
    pale = np.array([run.alpha * (1 - sum(run.colour) / 3) < _PALE_CONTRAST for run in paint.glyph_runs])
    pale &= np.array([min(run.colour) < 1 or run.alpha < 1 for run in paint.glyph_runs])
    if not (weights := counts * ~(slanted | pale)).any():
        return overlays
    order = np.argsort(ems)
    body = ems[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]]
    stamped = _stamped(page, paint)
    unlike = ((ems >= _LARGE_RATIO * body) | slanted | pale | stamped) & (counts > 0)
    styles: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for number in np.flatnonzero(unlike).tolist():
        run = paint.glyph_runs[number]
        styles[run.face, f"{ems[number]:.0f} {angles[number]:.0f}", run.colour, run.alpha, stamped[number]].append(
            number
        )
    for runs in sorted(styles.values(), key=lambda runs: -ems[runs[0]])[:_MOST_STYLES]:
        own = np.zeros_like(unlike)
        own[runs] = True
        glyphs, first = np.flatnonzero(own[paint.run] & inked), runs[0]
        letters = [chr(code) for code in paint.code[glyphs[:_MOST_OVERLAY_GLYPHS]].tolist() if _is_letter(code)]
        advance = float(paint.advance[glyphs].mean())
        if len(letters) < _FEWEST_LETTERS or not _SOUND_ADVANCE_EMS[0] < advance < _SOUND_ADVANCE_EMS[1]:
            continue
        large, huge = ems[first] >= _LARGE_RATIO * body, ems[first] >= _HUGE_RATIO * body
        crossed, beside = _text_at(paint, glyphs[:_MOST_OVERLAY_GLYPHS], inked & ~unlike[paint.run])
        overlays[glyphs] = (
            crossed >= max(_FEWEST_CROSSED, 0 if large and pale[first] else _CROSSED_SHARE * len(glyphs))
            or (slanted[first] and (huge or (large and beside)))
            or (pale[first] and huge and beside)
            or (stamped[first] and (large or "".join(letters).isupper()))
        )
    return overlays


def _ems(paint: PaintLog) -> NDArray[np.float64]:
    return np.hypot(paint.axes[:, 1, 0], paint.axes[:, 1, 1])


def _is_letter(code: int) -> bool:
    return 0 < code <= 0x10FFFF and chr(code).isalpha()


def _stamped(page: pymupdf.Page, paint: PaintLog) -> NDArray[np.bool_]:
    """For each run, whether a stamp or a watermark annotation paints it."""
    stamped = np.zeros(paint.runs, bool)
    glyphs = np.arange(paint.first_of_annotations, paint.first_of_fields)
    if len(glyphs):
        for annotation in annotations_of(page):
            if mupdf.pdf_annot_type(annotation) in _STAMPS:
                box = mupdf.pdf_bound_annot(annotation)
                stamped[paint.run[glyphs[inside(paint.centres[glyphs], (box.x0, box.y0, box.x1, box.y1))]]] = True
    return stamped


def _text_at(paint: PaintLog, glyphs: Glyphs, ordinary: Mask) -> tuple[int, bool]:
    """How many ordinary letters and digits these glyphs of one style cross, and whether they stand amid such text."""
    axes, centres = paint.axes[paint.run[glyphs[0]]], paint.centres[glyphs]
    if not abs(np.linalg.det(axes)) > 0:
        return 0, False
    reach = np.abs(axes).sum(axis=0) * _LETTER_EMS[1]
    top, bottom = centres[:, 1].min(), centres[:, 1].max()
    heights = paint.centres[:, 1]
    near = np.flatnonzero(ordinary & (heights > top - reach[1]) & (heights < bottom + reach[1]))
    if not len(near):
        return 0, False
    amid = bool((ordinary & (heights < top - reach[1])).any() and (ordinary & (heights > bottom + reach[1])).any())
    to_ems = np.linalg.inv(axes)
    theirs = paint.centres[near] @ to_ems
    order = np.argsort(theirs[:, 1])
    near, (along, up) = near[order], theirs[order].T
    crossed = np.zeros(len(near), bool)
    for (x, y), advance in zip((centres @ to_ems).tolist(), paint.advance[glyphs].tolist(), strict=True):
        band = slice(*np.searchsorted(up, (y + _LETTER_EMS[0], y + _LETTER_EMS[1])))
        crossed[band] |= np.abs(along[band] - x) < advance / 2
    return sum(0 < code <= 0x10FFFF and chr(code).isalnum() for code in paint.code[near[crossed]].tolist()), amid
