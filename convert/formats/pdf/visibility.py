"""Which glyphs a viewer does not show. Geometry names the few that may be hidden, and their pixels decide."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from ...page.geometry import area
from .figure_areas import Figure
from .paint_log import PaintLog, inside
from .repaint import Canvas, Glyphs, Mask

_ALIKE_COLOUR_SHARE = 0.06
"""Text whose colour is this near to that behind it is looked at."""
_BACKGROUND_PAGE_SHARE = 0.5
"""A larger picture is the page's background, and dark text on it is looked at only where a thumbnail is as dark."""
_SCAN_GLYPHS = 400
"""More invisible glyphs than this on the pictures of a page that paints fewer are an OCR layer, without a look."""
_ZOOM, _MOST_PIXELS = 2.0, 4_000_000
_THUMBNAIL_PIXELS = 100
_VISIBLE_LEVELS, _INK_LEVEL, _WRITING_LEVELS = 8, 160, 24
"""Of 255: the least change that the eye sees, the lightest pixel of a glyph, and the least contrast of writing."""
_SHOWN_INK_SHARE, _SHOWN_CLIPPED_INK_SHARE = 0.4, 0.75
"""A glyph shows if this much of its ink does. One that is cut off at its middle needs more."""
_PAD_POINTS = 4
_CORE_WIDTH_SHARE, _HALF_HEIGHT_EMS = 0.8, 0.45
_HIDDEN_RUN_SHARE = 0.9
_TINY_POINTS = 1.1
"""Programs hide their own markers in type of one point or less, which shows as a speck or a hairline."""
_ILLEGIBLE_POINTS, _ORDINARY_POINTS, _LABEL_REACH_POINTS = 2, 6, 12
"""Nobody reads type under the first size on a page that is mostly over the second, unless it labels a drawing."""
_MOST_FILLS = 5_000
"""Of a map's or a chart's many shapes, only this many of the largest are held against the text."""


@dataclass(frozen=True, slots=True)
class Unseen:
    glyphs: Mask
    clipped: Mask
    """The glyphs outside their clip or the page, of which a part may still show."""


def find_unseen(page: pymupdf.Page, paint: PaintLog, figures: Sequence[Figure]) -> Unseen:
    """Leaves out an OCR layer, invisible text over drawn words, and fields, whose whole values are read elsewhere."""
    off_page = ~inside(paint.centres, paint.box)
    clipped = _clipped(paint) | off_page
    covered, doubtful, on_picture = _painted_over(paint)
    doubtful |= _like_the_background(page, paint, on_picture & ~(doubtful | covered | clipped))
    unseen = off_page.copy()
    if paint.hidden.any():
        unseen |= _over_nothing(page, paint, figures, paint.hidden & ~off_page)
    # The likely ones are looked at apart, since a glyph that was typed over one of them would pass for it.
    for candidates in (likely := covered | clipped, doubtful & ~likely):
        if candidates.any() and len(glyphs := np.flatnonzero(candidates & ~(paint.hidden | off_page | paint.blank))):
            least = np.where(clipped[glyphs], _SHOWN_CLIPPED_INK_SHARE, _SHOWN_INK_SHARE)
            unseen[glyphs] = _change_nothing(page, paint, glyphs, least)
    tiny = _too_small(page, paint, figures)
    if not (unseen.any() or tiny.any()):
        return Unseen(unseen, clipped)
    # Letters that fade into a picture here and there still make a word.
    unseen &= ~on_picture | likely | paint.hidden | (_share_of_run(paint, unseen) >= _HIDDEN_RUN_SHARE)
    unseen |= tiny
    unseen[paint.first_of_fields :] = False
    return Unseen(unseen, clipped)


def _share_of_run(paint: PaintLog, chosen: Mask) -> NDArray[np.float64]:
    """For each glyph, the share of its run's inked glyphs that are chosen."""
    inked = ~paint.blank
    return (np.bincount(paint.run, chosen & inked) / np.maximum(np.bincount(paint.run, inked), 1))[paint.run]


def _too_small(page: pymupdf.Page, paint: PaintLog, figures: Sequence[Figure]) -> Mask:
    """A shrunken drawing is there to be enlarged, so its labels show, and so does a page that has no larger type."""
    sizes = np.hypot(*paint.axes[:, 1].T)
    if sizes.min() >= _ILLEGIBLE_POINTS:
        return np.zeros(len(paint.run), bool)
    inked = ~paint.blank & ~paint.hidden
    # A Type 3 font's size is in units of its own, and only its glyphs' outlines tell how large they are.
    heights, type_3 = np.ones(len(paint.faces)), np.zeros(len(paint.faces), bool)
    small = inked & (sizes < _ILLEGIBLE_POINTS)[paint.run]
    for face, glyph in set(zip(paint.face[small].tolist(), paint.glyph[small].tolist(), strict=True)):
        if mupdf.ll_fz_font_t3_procs((font := paint.faces[face].font).m_internal):
            outline = mupdf.fz_bound_glyph(font, glyph, mupdf.FzMatrix())
            heights[face], type_3[face] = max(heights[face], outline.y1 - outline.y0), True
    points = sizes[paint.run] * heights[paint.face]
    tiny, illegible = inked & (points < _TINY_POINTS), small & ~type_3[paint.face]
    if (illegible & ~tiny).any() and np.median(points[inked]) >= _ORDINARY_POINTS:
        tiny |= illegible & (_share_of_run(paint, _near_shapes(page, paint)) == 0)
    if not (inked & ~tiny).any():
        return np.zeros_like(tiny)
    for figure in figures:
        tiny[paint.within(figure.box)] &= area(figure.box) >= _BACKGROUND_PAGE_SHARE * area(paint.box)
    return tiny


def _near_shapes(page: pymupdf.Page, paint: PaintLog) -> Mask:
    near, reach = np.zeros(len(paint.run), bool), _LABEL_REACH_POINTS
    shapes = {box for kind, box in page.get_bboxlog() if not kind.endswith("text")}
    for box in sorted(shapes, key=area, reverse=True)[:_MOST_FILLS]:
        if area(box) < _BACKGROUND_PAGE_SHARE * area(paint.box):
            left, top, right, bottom = pymupdf.Rect(box) * page.rotation_matrix
            near[paint.within((left - reach, top - reach, right + reach, bottom + reach))] = True
    return near


def _clipped(paint: PaintLog) -> Mask:
    clips = [run.clip for run in paint.glyph_runs]
    if len(set(clips)) == 1:
        return ~inside(paint.centres, clips[0])
    left, top, right, bottom = np.array(clips)[paint.run].T
    return ~inside(paint.centres, (left, top, right, bottom))


def _painted_over(paint: PaintLog) -> tuple[Mask, Mask, Mask]:
    """The glyphs under solid paint; those under other paint or like what is behind them; and those on a picture."""
    colours = np.array([run.colour for run in paint.glyph_runs])
    alphas = np.array([run.alpha for run in paint.glyph_runs])
    like_paper = (alphas * (1 - colours.min(axis=1)) < _ALIKE_COLOUR_SHARE)[paint.run]
    covered, under, on_picture = np.zeros((3, len(paint.run)), bool)
    alike, fills = like_paper.copy(), paint.fills
    if len(fills) > _MOST_FILLS:
        fills = sorted(sorted(fills, key=lambda fill: -area(fill.box))[:_MOST_FILLS], key=lambda fill: fill.after)
    for fill in fills:
        if not len(glyphs := paint.within(fill.box)):
            continue
        (covered if fill.solid else under)[glyphs[glyphs < fill.after]] = True
        later = glyphs[glyphs >= fill.after]
        on_picture[later] = fill.colour is None
        if fill.colour is None:
            alike[later] |= like_paper[later] | (area(fill.box) < _BACKGROUND_PAGE_SHARE * area(paint.box))
        else:
            runs = paint.run[later]
            same = alphas[runs] * np.abs(colours[runs] - fill.colour).max(axis=1) < _ALIKE_COLOUR_SHARE
            alike[later] = same if fill.solid else same | alike[later]
    return covered, under | alike, on_picture


def _like_the_background(page: pymupdf.Page, paint: PaintLog, chosen: Mask) -> Mask:
    alike = np.zeros_like(chosen)
    if chosen.any() and paint.pictures and len(glyphs := np.flatnonzero(chosen & ~paint.hidden & ~paint.blank)):
        zoom = _THUMBNAIL_PIXELS / max(paint.box)
        thumbnail = Canvas(page, paint, [0, 0, _THUMBNAIL_PIXELS + 1, _THUMBNAIL_PIXELS + 1], zoom).without(~alike)
        x, y = (paint.centres[glyphs] * zoom).astype(np.intp).T
        colours = np.array([run.colour for run in paint.glyph_runs])[paint.run[glyphs]]
        alike[glyphs] = np.abs(thumbnail[y, x] / 255 - colours).max(axis=1) < _ALIKE_COLOUR_SHARE
    return alike


def _over_nothing(page: pymupdf.Page, paint: PaintLog, figures: Sequence[Figure], invisible: Mask) -> Mask:
    """The invisible glyphs but for the runs that stand on a picture or on shapes, and on something drawn there."""
    drawn = np.zeros_like(invisible)
    for left, top, right, bottom in (*(figure.box for figure in figures), *paint.outlines[:_MOST_FILLS]):
        drawn[paint.within((left - _PAD_POINTS, top - _PAD_POINTS, right + _PAD_POINTS, bottom + _PAD_POINTS))] = True
    on_figure = invisible & (2 * _share_of_run(paint, drawn) >= 1)
    glyphs = np.flatnonzero(on_figure & ~paint.blank)
    if len(glyphs) and not np.count_nonzero(~invisible) < _SCAN_GLYPHS < len(glyphs):
        canvas, boxes = _canvas(page, paint, glyphs, _PAD_POINTS / 2)
        pixels = canvas.without(np.ones_like(invisible))
        parts = (pixels[top:bottom, left:right] for left, top, right, bottom in boxes.tolist())
        drawn[glyphs] = [part.size and np.ptp(part, axis=(0, 1)).max() >= _WRITING_LEVELS for part in parts]
        on_figure &= _share_of_run(paint, drawn & on_figure) > 0
    return invisible & ~on_figure


def _change_nothing(page: pymupdf.Page, paint: PaintLog, glyphs: Glyphs, least: NDArray[np.float64]) -> Mask:
    """For each glyph, whether under the `least` share of its ink changes when the page is drawn without them all."""
    canvas, boxes = _canvas(page, paint, glyphs)
    dropped = np.zeros(len(paint.run), bool)
    whole = canvas.without(dropped)
    dropped[glyphs] = True
    red, green, blue = cv2.split(cv2.absdiff(whole, canvas.without(dropped)))
    ink = canvas.only(glyphs) <= _INK_LEVEL
    changed = np.maximum(np.maximum(red, green), blue) >= _VISIBLE_LEVELS
    inked, shown = _sums(ink, boxes), _sums(ink & changed, boxes)
    # A thin stroke may darken no pixel enough to count as ink. It goes as most of its run does.
    hidden = shown < least * inked
    runs = paint.run[glyphs]
    return np.where(inked > 0, hidden, (2 * np.bincount(runs, hidden) > np.bincount(runs, inked > 0))[runs])


def _canvas(page: pymupdf.Page, paint: PaintLog, glyphs: Glyphs, pad: float = 0) -> tuple[Canvas, NDArray[np.intp]]:
    """A canvas that holds these glyphs, and the box of each in its pixels."""
    along, up = np.abs(paint.axes[paint.run[glyphs]]).transpose(1, 0, 2)
    reach = along * np.abs(paint.advance[glyphs, None]) * _CORE_WIDTH_SHARE / 2 + up * _HALF_HEIGHT_EMS + pad
    centres = paint.centres[glyphs]
    boxes = np.nan_to_num(np.hstack((centres - reach, centres + reach))).clip(0, paint.box[2:] * 2)
    size = boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0) + 1
    zoom = min(_ZOOM, float(_MOST_PIXELS / size.prod()) ** 0.5)
    boxes = np.rint(boxes * zoom).astype(np.intp)
    corner = boxes[:, :2].min(axis=0)
    pixels = [*corner.tolist(), *(boxes[:, 2:].max(axis=0) + 1).tolist()]
    return Canvas(page, paint, pixels, zoom), boxes - np.tile(corner, 2)


def _sums(pixels: NDArray[np.bool_], boxes: NDArray[np.intp]) -> NDArray[np.int32]:
    table = np.asarray(cv2.integral(pixels.view(np.uint8)), np.int32)
    left, top, right, bottom = boxes.T
    return table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
