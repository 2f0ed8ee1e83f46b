"""A page's text as a viewer shows it. The glyphs are sorted first, since MuPDF joins all of them into its lines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pymupdf
from numpy.typing import NDArray

from ....contract.page.blocks import Box
from ...page.geometry import Turn, union
from ...page.page_text import Line, PageText, Word
from .figure_areas import Figure
from .formulas import PageFormulas
from .opening import entry, root_of
from .overprints import find_invisible_copies, find_overlays, find_repeats
from .paint_log import PaintLog
from .redactions import with_redactions
from .repaint import Glyphs, Mask, as_text
from .text_layer import lines_beside, read_text_layer
from .visibility import Unseen, find_unseen

_SAME_PLACE_EMS, _BESIDE_EMS, _OVERHANG_EMS, _SPACE_EMS = 0.45, 2, 0.08, 0.21


def read_as_shown(page: pymupdf.Page, paint: PaintLog, figures: Sequence[Figure]) -> tuple[PageText, list[Line]]:
    """The text with each word once and its overlays marked, and the lines that do not show."""
    body = overlays = formulas = None
    unshown: list[pymupdf.TextPage] = []
    edges: list[Box] = []
    hidden = np.zeros(0, bool)
    if len(paint.glyph):
        unseen = find_unseen(page, paint, figures)
        hidden = _with_spaces(paint, unseen.glyphs)
        painted = ~hidden & ~paint.hidden
        repeats = _with_spaces(paint, find_repeats(paint, painted)) | find_invisible_copies(paint, painted)
        across = _with_spaces(paint, find_overlays(page, paint, painted & ~repeats))
        order = np.flatnonzero(~(hidden | repeats | across))
        cuts = _cuts(paint, order, unseen)
        # MuPDF's own text already lacks the ends of lines that run off the side of the page.
        run_off = hidden & (paint.centres[:, 0] > paint.box[2]) & (not page.rotation)
        formulas = PageFormulas(paint, order[~paint.hidden[order]])
        if paint.corrected or cuts or formulas.found or len(order) + np.count_nonzero(run_off) < len(hidden):
            typed = _typed_in_place(paint, order, hidden & ~unseen.clipped & ~paint.blank)
            body = as_text(page, paint, typed, cuts, formulas.stand_ins)
            edges = [_edge_before(paint, glyph) for glyph in sorted(cuts)]
        if across.any():
            overlays = as_text(page, paint, np.flatnonzero(across))
        if hidden.any():
            once = hidden & ~_with_spaces(paint, find_repeats(paint, hidden))
            unshown.append(as_text(page, paint, np.flatnonzero(once)))
    unshown += _in_layers_that_are_off(page, paint)
    text = read_text_layer(page, sound_heights=paint.heights_are_sound, body=body, overlays=overlays, formulas=formulas)
    text.lines = _without(text.lines, _layout_codes(paint))
    to_text = Turn(text.turn, *paint.box[2:])
    text.rules += map(to_text, edges)
    text.lines, text.rules = with_redactions(text.lines, text.rules, paint, hidden, to_text)
    lines = enumerate(lines_beside(text, each, page.rotation) for each in unshown)
    return text, [replace(line, group=2 * line.group + source) for source, own in lines for line in own]


def _layout_codes(paint: PaintLog) -> set[int]:
    """Control codes that stand only as the ActualText of spaces. InDesign marks its indents and breaks so."""
    given = {index: run.actual[1] for index, run in enumerate(paint.glyph_runs) if run.actual}
    controls = {ord(each) for text in given.values() for each in text if each < " " and not each.isspace()}
    if not controls:
        return controls
    inked = np.flatnonzero(~paint.blank)
    over_ink = "".join(given.get(run, "") for run in set(paint.run[inked].tolist()))
    return controls - set(map(ord, over_ink)) - set(paint.code[inked].tolist())


def _without(lines: list[Line], codes: set[int]) -> list[Line]:
    table = dict.fromkeys(codes, " ")
    for line in lines if codes else ():
        if line.text.translate(table) != line.text:
            line.words = [Word(text, word.box) for word in line.words if (text := word.text.translate(table).strip())]
            line.spans = [replace(span, text=span.text.translate(table)) for span in line.spans]
    return [line for line in lines if line.text.strip()] if codes else lines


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
    """The glyphs that stand right against text in another clip, where one of the two is cut off, as in full cells."""
    if len({run.clip for run in paint.glyph_runs}) < 2:
        return set()
    glyphs = glyphs[~paint.blank[glyphs]]
    ends = np.flatnonzero(np.diff(paint.run[glyphs]))
    pairs = glyphs[ends], glyphs[ends + 1]
    clips = np.array([run.clip for run in paint.glyph_runs])

    def is_outside(points: NDArray[np.float64], own: Glyphs) -> Mask:
        clip = clips[paint.run[own]]
        return np.logical_or(*((points < clip[:, :2]) | (points > clip[:, 2:])).T)

    lost = np.cumsum(unseen.glyphs & unseen.clipped)
    cut = lost[pairs[1]] > lost[pairs[0]]
    for own, side in zip(pairs, (1, -1), strict=True):
        reach = paint.axes[paint.run[own], 0] * (paint.advance[own, None] / 2 - _OVERHANG_EMS)
        cut |= is_outside(paint.centres[own] + side * reach, own)
    before, after = (paint.centres[own] for own in pairs)
    along, up = paint.axes[paint.run[pairs[1]]].transpose(1, 0, 2)
    beside, level = (
        np.abs(((after - before) * axis).sum(axis=1)) / ((axis**2).sum(axis=1) + 1e-9) for axis in (along, up)
    )
    apart = is_outside(after, pairs[0]) | is_outside(before, pairs[1])
    # A browser leaves out what it clips. Then only a gap that is narrower than a space tells the cells apart.
    gap = beside - (paint.advance[pairs[0]] + paint.advance[pairs[1]]) / 2
    cut |= (gap > _OVERHANG_EMS) & (gap < _SPACE_EMS) & is_outside(after, pairs[0]) & is_outside(before, pairs[1])
    return set(pairs[1][cut & apart & (beside < _BESIDE_EMS) & (level < _SAME_PLACE_EMS)].tolist())


def _edge_before(paint: PaintLog, glyph: int) -> Box:
    """A short rule before the glyph, which keeps it out of the cell before."""
    along, up = paint.axes[paint.run[glyph]]
    start = paint.centres[glyph] - along * paint.advance[glyph] / 2
    return union((x, y, x, y) for x, y in ((start - up / 2).tolist(), (start + up / 2).tolist()))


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
