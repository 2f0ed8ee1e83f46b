"""The parts of a page that can hold text outside its text layer: pictures, and letters drawn as shapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
import pymupdf

from ....contract.page.blocks import Box
from ...ocr import preprocess
from ...page.geometry import area, union
from ..picture.panels import without_panels
from ..picture.writing import A_PASSAGE, Writing, writing_in
from .paint_log import PaintLog
from .raster import Raster, largest_zoom

DRAWING_ZOOM = 300 / 72
_GRID_CELLS = 200
_MIN_FIGURE_POINTS = (4, 12)
"""The short and the long side of a small word."""
_MARGIN_SHARE = 0.13
_LOGO_SHARE = 0.06
"""A picture in a margin is a logo if it covers less of the page than this."""
_PASSAGE_POINTS = (100, 10)
"""The least width and height of a few lines of small print."""
_FEW_CHARACTERS = 200
_PAD_POINTS = 3
_FEWEST_OUTLINES = 3
_MOST_FIGURES = 40
_GLANCE_PIXELS = 2_500_000
_REMEMBERED_PICTURES = 6
_REMEMBERED_PIXELS = 3_000_000
_MIN_PICTURE_PIXELS, _MINOR_AREA_SHARE = 16, 0.1
_LEGIBLE_ROW_POINTS = 3
_LEGIBLE_ROW_PIXELS = 6
"""A row of letters under both heights can be read neither on the page nor by enlarging its picture."""
STAMP_CHARACTERS = 400
"""A picture that fills a page with no more text than this is a scan, and is judged as one."""
SCAN_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Figure:
    box: Box
    zoom: float
    """Pixels for each point at which it shows all its detail."""
    pictured: bool


def find_figures(paint: PaintLog, page: Box) -> list[Figure]:
    """The page's figures. Neighbours make one, since scans come in strips, and outlined text a letter at a time."""
    outlines = paint.outlines if paint.letters_drawn >= _FEWEST_OUTLINES else []
    if traced := paint.centres[paint.traced].tolist():
        em = float(np.abs(paint.axes[paint.run[paint.traced]]).max())
        extent = np.add(union((x, y, x, y) for x, y in traced), (-em, -em, em, em))
        outlines = [*outlines, *[tuple(extent.clip(0, page[2:] * 2).tolist())] * _FEWEST_OUTLINES]
    pictures = [picture for picture in paint.pictures if picture.pixels >= _MIN_PICTURE_PIXELS]
    boxes = [*(picture.box for picture in pictures), *outlines]
    if not boxes:
        return []
    cell = max(page[2], page[3]) / _GRID_CELLS
    cells = (np.array(boxes) / cell).astype(int)
    grid = np.zeros((_GRID_CELLS + 3, _GRID_CELLS + 3), np.uint8)
    for left, top, right, bottom in np.unique(cells, axis=0).tolist():
        grid[top : bottom + 2, left : right + 3] = 1
    members: dict[int, list[int]] = {}
    for index, label in enumerate(cv2.connectedComponents(grid)[1][cells[:, 1], cells[:, 0]].tolist()):
        members.setdefault(label, []).append(index)
    groups = list(members.values()) if len(members) <= _MOST_FIGURES else [list(range(len(boxes)))]
    figures: list[Figure] = []
    for group in groups:
        box = union(boxes[index] for index in group)
        own = [pictures[index] for index in group if index < len(pictures)]
        largest = max((area(picture.box) for picture in own), default=0)
        zooms = [picture.dpi / 72 for picture in own if area(picture.box) >= _MINOR_AREA_SHARE * largest]
        drawn = len(group) - len(own) >= _FEWEST_OUTLINES or not own
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        if short >= _MIN_FIGURE_POINTS[0] and long >= _MIN_FIGURE_POINTS[1]:
            figures.append(Figure(box, max([*zooms, DRAWING_ZOOM] if drawn else zooms), bool(own)))
    return figures


def worth_a_look(figures: Sequence[Figure], page: Box, characters: int) -> list[Figure]:
    """All but the logos in the margins of a page that has this many characters of its own."""
    return [figure for figure in figures if characters < _FEW_CHARACTERS or not _is_logo(figure, page)]


def in_margin(box: Box, width: float, height: float) -> bool:
    across, down = _MARGIN_SHARE * width, _MARGIN_SHARE * height
    return box[3] < down or box[1] > height - down or box[2] < across or box[0] > width - across


def _is_logo(figure: Figure, page: Box) -> bool:
    return figure.pictured and area(figure.box) < _LOGO_SHARE * area(page) and in_margin(figure.box, page[2], page[3])


def holds_a_passage(page: pymupdf.Page, figure: Figure, box: Box) -> bool:
    """Small print is pasted into a page's margin as a picture too, just where a logo would stand."""
    left, top, right, bottom = figure.box
    if right - left < _PASSAGE_POINTS[0] or bottom - top < _PASSAGE_POINTS[1]:
        return False
    writing = writing_of(Raster(page, [box]), figure, box)
    return writing is not None and writing.is_prose


def writing_of(raster: Raster, figure: Figure, page: Box) -> Writing | None:
    grey = raster.draw(frame_of([figure], page), zoom_to_look(figure))
    return _remembered_writing(grey.tobytes(), grey.shape) if grey.size <= _REMEMBERED_PIXELS else writing_in(grey)


@lru_cache(maxsize=_REMEMBERED_PICTURES)
def _remembered_writing(pixels: bytes, shape: tuple[int, ...]) -> Writing | None:
    """A logo comes on every page, and the survey has looked at a short file's pictures just before they are read."""
    return writing_in(np.frombuffer(pixels, np.uint8).reshape(shape))


def legible_part(writing: Writing, figure: Figure) -> Writing:
    """Of a miniature, such as the thumbnail of a page, the rows that are large enough to read. Else all of it."""
    least = zoom_to_look(figure) * min(_LEGIBLE_ROW_POINTS, _LEGIBLE_ROW_PIXELS / figure.zoom)
    large = [row for row in writing.rows if row.height >= least]
    small = writing.characters - sum(row.characters for row in large)
    return writing.only(large) if small >= max(A_PASSAGE, writing.characters / 2) else writing


def zoom_to_look(figure: Figure) -> float:
    enough = max(DRAWING_ZOOM, (_GLANCE_PIXELS / area(figure.box)) ** 0.5)
    return min(figure.zoom, enough, largest_zoom(figure.box))


def zoom_for(figures: Sequence[Figure]) -> float:
    """One zoom for all the figures: that of the finest one that is not much smaller than the rest."""
    largest = max(area(figure.box) for figure in figures)
    return max(f.zoom if area(f.box) >= _MINOR_AREA_SHARE * largest else min(f.zoom, DRAWING_ZOOM) for f in figures)


def frame_of(figures: Sequence[Figure], page: Box) -> Box:
    left, top, right, bottom = union(figure.box for figure in figures)
    pad = 0 if all(figure.pictured for figure in figures) else _PAD_POINTS
    return max(left - pad, 0), max(top - pad, 0), min(right + pad, page[2]), min(bottom + pad, page[3])


def alone(
    raster: Raster, figures: Sequence[Figure], frame: Box, zoom: float, *, is_scan: bool = False
) -> preprocess.Pixels:
    """The figures in their places in the frame, each on white paper, and nothing else."""

    def draw(box: Box) -> preprocess.Pixels:
        return raster.draw(box, zoom) if is_scan else without_panels(raster.draw(box, zoom))

    if len(figures) == 1:
        return draw(frame)
    left, top, right, bottom = (round(side * zoom) for side in frame)
    canvas = np.full((bottom - top + 1, right - left + 1), preprocess.WHITE, np.uint8)
    for figure in figures:
        box = frame_of([figure], frame)
        drawn = preprocess.whiten(draw(box))
        x, y = round(box[0] * zoom) - left, round(box[1] * zoom) - top
        canvas[y : y + len(drawn), x : x + drawn.shape[1]] = drawn
    return canvas
