"""A page with a text layer and figures too: the text of the figures joins that of the layer, and none comes twice."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from ...contract.page.blocks import Block, Box
from ...contract.page.records import PageRecord
from ...contract.request.profile import Fallback
from ..evidence.letter_count import lay_out, noted, settled
from ..formats.pdf import figures
from ..formats.pdf.figures import Figure
from ..formats.pdf.page import PdfPage
from ..formats.pdf.paint_log import area
from ..formats.pdf.raster import Raster, largest_zoom
from ..layout.geometry import Turn, holds_centre, union
from ..layout.page_text import Line, PageText
from . import embedded_ocr
from .ocr import proposal
from .ocr.doubt import A_PARAGRAPH
from .ocr.preprocess import Pixels
from .ocr.recognise import Recognition, recognise

STAMP = 400
"""In characters. A picture that fills a page with no more text than this is a scan, and is judged as one."""
MOST_OF_THE_PAGE = 0.6
_SAME_WORDS = 70
_MOST_REMEMBERED, _REMEMBERED_PIXELS = 16, 12_000_000

_remembered: dict[tuple[object, ...], Recognition] = {}


def with_figures(scene: PdfPage, record: PageRecord, page_text: PageText, embedded: list[Line]) -> PageRecord:
    if not scene.figures:
        return record
    known = sum(len(line.text) for line in page_text.lines)
    to_page = Turn(-page_text.turn % 360, page_text.width, page_text.height)
    chosen = figures.worth_a_look(scene.figures, scene.box, known)
    raster = Raster(scene.page, [to_page(line.box) for line in page_text.lines]) if chosen else None
    pictured = sum(area(each.box) for each in chosen if each.pictured)
    fills_page = known < STAMP and pictured > MOST_OF_THE_PAGE * area(scene.box)
    stamped = fills_page and all(
        figures.in_margin(line.box, page_text.width, page_text.height) for line in page_text.lines
    )
    if raster and not (embedded or stamped):
        chosen = [each for each in chosen if figures.shows_writing(raster, each)]
    if any(each.pictured and each not in chosen for each in scene.figures):
        record = noted(record, proposal.UNREAD_PICTURE)
    if not raster or not chosen:
        return record

    frame = figures.frame_of(chosen, scene.box)
    zoom = figures.zoom_for(chosen)
    allowed = min(zoom, largest_zoom(frame))
    recognition = _recognised(figures.alone(raster, chosen, frame, allowed), scene, allowed < zoom, not fills_page)
    if fills_page and not (embedded or stamped) and recognition.unread < min(known / 2, A_PARAGRAPH):
        # The background of a slide.
        recognition = replace(recognition, doubt=None)
    record = proposal.judged(record, recognition, scene.reading, pictured=any(each.pictured for each in chosen))
    if attempt := recognition.attempt:
        seen = proposal.to_page_text(attempt, frame, scene.box[2:])
        if seen.turn == page_text.turn:
            seen.lines = [line for line in seen.lines if not _repeats(line, page_text)]
        if seen.lines:
            laid = lay_out(seen, quick=scene.quick)
            laid = replace(laid, blocks=_merged(record.blocks, laid.blocks, page_text, seen, chosen, scene.box))
            record = record.but(route="text+ocr", confidence=round(attempt.confidence, 3))
            record = settled(record, laid, Fallback.QUICK_OCR if scene.quick else None)
    return embedded_ocr.or_embedded(scene, record, recognition, page_text, embedded)


def _recognised(grey: Pixels, scene: PdfPage, capped: bool, figure: bool) -> Recognition:
    """A letterhead comes on every page. The key is all that OCR is given, so remembering cannot change a page."""
    lang, quick = scene.reading.lang, scene.quick
    if grey.size > _REMEMBERED_PIXELS or not figure:
        return recognise(grey, lang, capped=capped, quick=quick, figure=figure)
    key = (hashlib.sha256(grey.tobytes()).digest(), grey.shape, lang, capped, quick, figure)
    if key not in _remembered:
        held = sum(each.attempt.ink.grey.size for each in _remembered.values() if each.attempt)
        if len(_remembered) >= _MOST_REMEMBERED or held > _REMEMBERED_PIXELS:
            _remembered.clear()
        _remembered[key] = recognise(grey, lang, capped=capped, quick=quick, figure=figure)
    return _remembered[key]


def _repeats(line: Line, page_text: PageText) -> bool:
    """A text layer may be painted over a picture of the same words."""
    left, top, right, bottom = line.box
    middle = (top + bottom) / 2
    over = [
        each
        for each in page_text.lines
        if each.box[1] < middle < each.box[3] and each.box[0] < right and left < each.box[2]
    ]
    theirs = " ".join(each.text for each in over).casefold()
    return len(theirs) >= 0.7 * len(line.text) and fuzz.partial_ratio(line.text.casefold(), theirs) >= _SAME_WORDS


def _merged(
    text: Sequence[Block], read: Sequence[Block], page_text: PageText, seen: PageText, chosen: list[Figure], page: Box
) -> tuple[Block, ...]:
    to_page_text = Turn(page_text.turn, *page[2:])
    areas = [to_page_text(each.box) for each in chosen]
    if seen.turn != page_text.turn:
        return _interleaved(text, [block.but(box=union(areas)) for block in read], ())
    if all(area(each) <= MOST_OF_THE_PAGE * area(page) for each in areas):
        return _interleaved(text, read, areas)
    if sum(len(block.text) for block in read) > sum(len(block.text) for block in text):
        return _interleaved(read, text, ())
    return _interleaved(text, read, ())


def _interleaved(main: Sequence[Block], others: Sequence[Block], areas: Sequence[Box]) -> tuple[Block, ...]:
    """Each of the others follows the nearest block above it in its column. Those of one area stay together."""
    after: dict[int, list[Block]] = {}
    for block in others:
        box = block.box or (0, 0, 0, 0)
        left, top, right, _ = next((each for each in areas if holds_centre(each, box)), box)
        above = [
            (other.box[0] < right and left < other.box[2], other.box[1], index)
            for index, other in enumerate(main)
            if other.box and other.box[1] + other.box[3] <= 2 * top + 2
        ]
        after.setdefault(max(above)[2] if above else -1, []).append(block)
    return (*after.get(-1, ()), *(each for index, block in enumerate(main) for each in (block, *after.get(index, ()))))
