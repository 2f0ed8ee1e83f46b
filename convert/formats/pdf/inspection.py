"""The class of each page, and the work that reading will be, at a small part of that work."""

from collections.abc import Callable
from functools import lru_cache
from statistics import fmean

import pymupdf
from pymupdf import mupdf

from ....contract.page.ranges import PageSet
from ....contract.page.records import PageClass
from ....contract.page.survey import Survey
from ....contract.request.profile import Reading
from ...ocr import cost
from ...page.geometry import area
from . import damage, figure_areas
from .figure_areas import SCAN_SHARE, STAMP_CHARACTERS
from .formulas import glyphs_to_search
from .opening import entry
from .page import PaintedPage
from .raster import Raster

_Painter = Callable[[int], PaintedPage]
"""Gives a page by its number."""

_SAMPLES = {PageClass.DIGITAL: 12, PageClass.MIXED: cost.SAMPLES, PageClass.SCANNED: cost.SAMPLES}
_MOST_RESOURCES = 50
_DEEPEST_FORM = 3
_LARGE_PICTURE = 0.02

# Seconds for each, fitted to the time that reading takes.
_PAGE, _GLYPH, _GLYPH_AMONG_FORMULAS, _RUN, _SHAPE, _ANNOTATION = 0.001, 4.5e-6, 1.8e-5, 7e-5, 1e-4, 0.0004
_FIGURE, _FIGURE_PIXEL = 0.015, 4e-8
_NEW_FONT, _NEW_GLYPH = 0.0015, 2.2e-4


def survey(pdf: pymupdf.Document, pages: PageSet, reading: Reading) -> Survey:
    painted = lru_cache(maxsize=1)(lambda number: PaintedPage(pdf[number - 1]))
    members: dict[PageClass, list[int]] = {}
    for number in pages:
        page_class = PageClass.SCANNED if reading.name == "ocr" else _class_of(pdf, number, painted)
        members.setdefault(page_class, []).append(number)
    classes = {page_class: PageSet.of(numbers) for page_class, numbers in members.items()}
    return Survey(classes=classes, work={name: _work(painted, found, name, reading) for name, found in classes.items()})


def _class_of(pdf: pymupdf.Document, number: int, painted: _Painter) -> PageClass:
    try:
        with damage.parsing():
            found = mupdf.pdf_lookup_page_obj(mupdf.pdf_specifics(pdf.this), number - 1)
            resources = mupdf.pdf_dict_gets_inheritable(found, "Resources")
            if entry(resources, "Font").pdf_dict_len() and not _lists_pictures(resources):
                return PageClass.DIGITAL
            page = painted(number)
    except damage.Unparsable:
        return PageClass.DIGITAL
    shown = int((~page.paint.hidden & ~page.paint.traced).sum())
    found = figure_areas.worth_a_look(page.figures, page.box, shown)
    share = sum(area(figure.box) for figure in found if figure.pictured or not shown) / area(page.box)
    if (share and not shown) or (share > SCAN_SHARE and shown < STAMP_CHARACTERS):
        return PageClass.SCANNED
    return PageClass.MIXED if share > _LARGE_PICTURE else PageClass.DIGITAL


def _lists_pictures(resources: mupdf.PdfObj, depth: int = 0) -> bool:
    objects = entry(resources, "XObject")
    if (count := objects.pdf_dict_len()) > _MOST_RESOURCES or (count and depth > _DEEPEST_FORM):
        return True
    return any(
        entry(member, "Subtype").pdf_to_name() == "Image" or _lists_pictures(entry(member, "Resources"), depth + 1)
        for member in map(objects.pdf_dict_get_val, range(count))
    )


def _work(painted: _Painter, pages: PageSet, page_class: PageClass, reading: Reading) -> float:
    seconds: list[float] = []
    glyphs: dict[str, set[int]] = {}
    for number in cost.sample_of(pages, _SAMPLES[page_class]):
        try:
            with damage.parsing():
                page = painted(number)
                seconds.append(_seconds(page, page_class, reading))
        except damage.Unparsable:
            seconds.append(_PAGE)
            continue
        for index, face in enumerate(page.paint.faces):
            used = page.paint.glyph[page.paint.face == index]
            glyphs.setdefault(mupdf.fz_font_name(face.font), set()).update(used.tolist())
    # Each font is loaded and each glyph examined once, however many pages use it.
    return len(pages) * fmean(seconds) + _NEW_FONT * len(glyphs) + _NEW_GLYPH * sum(map(len, glyphs.values()))


def _seconds(page: PaintedPage, page_class: PageClass, reading: Reading) -> float:
    paint, box = page.paint, page.box
    annotations = entry(mupdf.pdf_page_from_fz_page(page.page.this).obj(), "Annots").pdf_array_len()
    seconds = _PAGE + _GLYPH * len(paint.glyph) + _RUN * paint.runs + _SHAPE * paint.shapes + _ANNOTATION * annotations
    seconds += _GLYPH_AMONG_FORMULAS * glyphs_to_search(paint)
    glance = (cost.GLANCE_PIXELS / area(box)) ** 0.5
    if page_class is PageClass.SCANNED:
        return seconds + cost.seconds_for(Raster(page.page).draw(box, glance), reading)
    if not (found := figure_areas.worth_a_look(page.figures, box, len(paint.glyph))):
        return seconds
    raster = Raster(page.page, [box])
    seconds += sum(_FIGURE + _FIGURE_PIXEL * area(each.box) * figure_areas.zoom_to_look(each) ** 2 for each in found)
    if found := [figure for figure in found if figure_areas.writing_of(raster, figure, box)]:
        drawn = figure_areas.alone(raster, found, figure_areas.frame_of(found, box), glance)
        seconds += cost.seconds_for(drawn, reading, figure=True)
    return seconds
