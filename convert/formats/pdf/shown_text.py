"""A page's text as a viewer shows it. The glyphs are sorted first, since MuPDF joins all of them into its lines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pymupdf

from ...layout.page_text import Line, PageText
from .figures import Figure
from .opening import entry, root_of
from .overprints import find_overlays, find_repeats
from .paint_log import PaintLog
from .repaint import Glyphs, Mask, as_text
from .text_layer import lines_beside, read_text_layer
from .visibility import Unseen, find_unseen

_SAME_PLACE_EMS = 0.45


def read_as_shown(page: pymupdf.Page, paint: PaintLog, figures: Sequence[Figure]) -> tuple[PageText, list[Line]]:
    """The text with each word once and its overlays marked, and the lines that do not show."""
    body = overlays = None
    unshown: list[pymupdf.TextPage] = []
    if len(paint.glyph):
        unseen = find_unseen(page, paint, figures)
        hidden = _with_spaces(paint, unseen.glyphs)
        painted = ~hidden & ~paint.hidden
        repeats = _with_spaces(paint, find_repeats(paint, painted))
        across = _with_spaces(paint, find_overlays(page, paint, painted & ~repeats))
        if (apart := hidden | repeats | across).any():
            order = _typed_in_place(paint, np.flatnonzero(~apart), hidden & ~unseen.clipped)
            body = as_text(page, paint, order, _cuts(paint, order, unseen))
        if across.any():
            overlays = as_text(page, paint, np.flatnonzero(across))
        if hidden.any():
            once = hidden & ~_with_spaces(paint, find_repeats(paint, hidden))
            unshown.append(as_text(page, paint, np.flatnonzero(once)))
    unshown += _in_layers_that_are_off(page, paint)
    text = read_text_layer(page, sound_heights=paint.heights_are_sound, body=body, overlays=overlays)
    lines = enumerate(lines_beside(text, each, page.rotation) for each in unshown)
    return text, [replace(line, group=2 * line.group + source) for source, own in lines for line in own]


def _with_spaces(paint: PaintLog, chosen: Mask) -> Mask:
    """The choice, with each space going as the glyph before it does, or at the start of a run as the one after it."""
    if not chosen.any() or not len(inked := np.flatnonzero(~paint.blank)):
        return chosen
    places = np.arange(len(chosen))
    before = inked[np.maximum(np.searchsorted(inked, places, "right") - 1, 0)]
    after = inked[np.minimum(np.searchsorted(inked, places), len(inked) - 1)]
    return chosen[np.where((paint.run[before] != paint.run) & (paint.run[after] == paint.run), after, before)]


def _typed_in_place(paint: PaintLog, glyphs: Glyphs, covered: Mask) -> Glyphs:
    """The glyphs, with each run that starts on a covered glyph moved to that one's place in the order."""
    if not covered.any() or not len(glyphs):
        return glyphs
    starts = np.flatnonzero(np.diff(paint.run[glyphs], prepend=-1))
    ranks = glyphs.copy()
    for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(glyphs)], strict=True):
        first = glyphs[start]
        (x, y), reach = paint.centres[first], _SAME_PLACE_EMS * np.abs(paint.axes[paint.run[first]]).max()
        under = paint.within((x - reach, y - reach, x + reach, y + reach))
        if len(under := under[covered[under] & (under < first)]):
            ranks[start:end] = under.min()
    return glyphs[np.argsort(ranks, kind="stable")]


def _cuts(paint: PaintLog, glyphs: Glyphs, unseen: Unseen) -> set[int]:
    """The glyphs that follow clipped text. What is left of it ends at its cell's edge, against the next cell's text."""
    lost = np.cumsum(unseen.glyphs & unseen.clipped)[glyphs]
    return set(glyphs[1:][(np.diff(lost) > 0) & (np.diff(glyphs) > 1)].tolist())


def _in_layers_that_are_off(page: pymupdf.Page, paint: PaintLog) -> list[pymupdf.TextPage]:
    if not page.parent or not entry(root_of(page.parent), "OCProperties/OCGs").pdf_array_len():
        return []
    whole = PaintLog(page, all_layers=True)
    if len(whole.glyph) <= paint.first_of_annotations:
        return []
    shown = set(zip(paint.code.tolist(), *paint.centres.round(1).T.tolist(), strict=True))
    places = zip(whole.code.tolist(), *whole.centres.round(1).T.tolist(), strict=True)
    off = np.bincount(whole.run, [place not in shown for place in places]) > 0
    return [as_text(page, whole, np.flatnonzero(off[whole.run]))]
