"""The class of each page, and the work that reading will be, at a small part of that work."""

from statistics import fmean

import pymupdf
from pymupdf import mupdf

from ...contract.blocks import Box
from ...contract.profile import Reading
from ...contract.ranges import PageSet
from ...contract.records import PageClass
from ...contract.survey import Survey
from ..ocr import cost
from . import figures
from .marks import area
from .opening import entry
from .page import marks_of
from .raster import Raster

_SAMPLES = {PageClass.DIGITAL: 12, PageClass.MIXED: 6, PageClass.SCANNED: 5}
_MOST_RESOURCES = 50
_DEEPEST_FORM = 3
_STAMP = 400
"""In glyphs. A scan with more visible text than this is a mixed page."""
_LARGE_PICTURE = 0.02

# Seconds.
_PAGE, _GLYPH, _SHAPE, _NEW_GLYPH, _FIGURE = 0.003, 2.5e-6, 3e-5, 2.5e-4, 0.03


def survey(pdf: pymupdf.Document, pages: PageSet, reading: Reading) -> Survey:
    members: dict[PageClass, list[int]] = {}
    for number in pages:
        members.setdefault(PageClass.SCANNED if reading.name == "ocr" else _class_of(pdf, number), []).append(number)
    classes = {page_class: PageSet.of(numbers) for page_class, numbers in members.items()}
    return Survey(classes=classes, work={name: _work(pdf, found, name) for name, found in classes.items()})


def _class_of(pdf: pymupdf.Document, number: int) -> PageClass:
    try:
        found = mupdf.pdf_lookup_page_obj(mupdf.pdf_specifics(pdf.this), number - 1)
        resources = mupdf.pdf_dict_gets_inheritable(found, "Resources")
        if entry(resources, "Font").pdf_dict_len() and not _lists_pictures(resources):
            return PageClass.DIGITAL
        page = pdf[number - 1]
        marks = marks_of(page)
    except mupdf.FzErrorBase:
        return PageClass.DIGITAL
    box: Box = tuple(page.rect)
    shown = int((~marks.hidden).sum())
    found = [figure for figure in figures.find_figures(marks, box) if figure.pictured or not shown]
    share = sum(area(figure.box) for figure in found if not shown or not figures.is_logo(figure, box)) / area(box)
    if (share and not shown) or (share > 0.6 and shown < _STAMP):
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


def _work(pdf: pymupdf.Document, pages: PageSet, page_class: PageClass) -> float:
    seconds: list[float] = []
    distinct: set[tuple[str, int]] = set()
    for number in cost.sample_of(pages, _SAMPLES[page_class]):
        try:
            seconds.append(_seconds(pdf[number - 1], page_class, distinct))
        except mupdf.FzErrorBase:
            seconds.append(_PAGE)
    return len(pages) * fmean(seconds) + _NEW_GLYPH * len(distinct)


def _seconds(page: pymupdf.Page, page_class: PageClass, distinct: set[tuple[str, int]]) -> float:
    """Adds the page's glyphs to `distinct`: each is examined once, however many pages use it."""
    marks = marks_of(page)
    names = [mupdf.fz_font_name(face.font) for face in marks.faces]
    distinct.update(
        (names[face], glyph) for face, glyph in set(zip(marks.face.tolist(), marks.glyph.tolist(), strict=True))
    )
    seconds = _PAGE + _GLYPH * len(marks.glyph) + _SHAPE * marks.shapes
    box: Box = tuple(page.rect)
    if page_class is PageClass.SCANNED:
        return seconds + cost.seconds_for(Raster(page).draw(box, (cost.GLANCE_PIXELS / area(box)) ** 0.5))
    found = [figure for figure in figures.find_figures(marks, box) if not figures.is_logo(figure, box)]
    if not found:
        return seconds
    raster = Raster(page, [box])
    seconds += _FIGURE * len(found)
    if found := [figure for figure in found if figures.shows_writing(raster, figure)]:
        seconds += cost.seconds_for(figures.alone_on_page(raster, found, box, (cost.GLANCE_PIXELS / area(box)) ** 0.5))
    return seconds
