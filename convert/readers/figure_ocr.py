"""A page with a text layer and figures too: the text of the figures joins that of the layer, and none comes twice."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from ...contract.page.blocks import Block, Box
from ...contract.page.findings import Finding, Weight
from ..formats.pdf import figure_areas
from ..formats.pdf.figure_areas import SCAN_SHARE, STAMP_CHARACTERS, Figure
from ..formats.pdf.page import PdfPage
from ..formats.pdf.raster import Raster, largest_zoom
from ..formats.picture.writing import A_PASSAGE, A_SENTENCE, Writing
from ..interfaces import Candidate, Context, SourcePage
from ..ocr.placement import placing, to_page_text
from ..ocr.proposal import FIGURE, MARKED, UNREAD_PICTURE, UNREAD_WRITING, OcrEvidence, TesseractReader, findings_of
from ..ocr.recognise import Recognition, recognise
from ..page.geometry import Turn, area, holds_centre, rounded, union
from ..page.page_text import Line, PageText, Span, Word
from ..page.pixels import Pixels
from .layer_numbers import disputed_numbers
from .picture_labels import labels_of, unread_words

_MINIATURE = "a picture has writing that is too small for anyone to read"
_OUTLINED_TITLE_POINTS = 80
_TALLER = 1.3
_SAME_WORDS_PERCENT, _SAME_LENGTH_SHARE = 70, 0.7
_MOST_REMEMBERED, _REMEMBERED_PIXELS = 16, 12_000_000

_remembered: dict[tuple[object, ...], Recognition] = {}


@dataclass(frozen=True, slots=True)
class FigureEvidence(OcrEvidence):
    seen: PageText
    """What was read in the figures. The candidate's own text is the layer's."""


class FigureOcrReader(TesseractReader):
    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not (isinstance(page, PdfPage) and earlier and (text := earlier.text) and earlier.doubts(FIGURE)):
            return None
        doubted = {finding.region for finding in earlier.doubts(FIGURE)}
        chosen = [figure for figure in page.figures if figure.box in doubted]
        known = sum(len(line.text) for line in text.lines)
        raster = Raster(page.page, [text.region_of([line.box]) for line in text.lines])
        pictured = sum(area(each.box) for each in chosen if each.pictured)
        fills_page = known < STAMP_CHARACTERS and pictured > SCAN_SHARE * area(page.box)
        stamped = fills_page and all(figure_areas.in_margin(line.box, text.width, text.height) for line in text.lines)
        is_scan = bool(page.layer.embedded) or stamped
        candidate, prose = earlier.answered(FIGURE), []
        if not is_scan:
            candidate, texts = _with_labels(page, context, candidate, text, raster, chosen, fills_page)
            chosen, prose = [*texts], [each.box for each, writing in texts.items() if writing.is_prose]
        if not chosen:
            return candidate

        frame, zoom = figure_areas.frame_of(chosen, page.box), figure_areas.zoom_for(chosen)
        allowed = min(zoom, largest_zoom(frame))
        grey = figure_areas.alone(raster, chosen, frame, allowed, is_scan=is_scan)
        recognition = _recognised(grey, context, allowed < zoom, not fills_page)
        text = candidate.text or text
        joiner = _FigureText(page, context, candidate, text, chosen, prose, frame, fills_page, is_scan)
        return joiner.propose(recognition)


def _with_labels(
    page: PdfPage,
    context: Context,
    layer: Candidate,
    text: PageText,
    raster: Raster,
    figures: list[Figure],
    fills_page: bool,
) -> tuple[Candidate, dict[Figure, Writing]]:
    """The candidate with the labels of the figures that are no text, and the figures that are."""
    texts: dict[Figure, Writing] = {}
    blocks: list[Block] = []
    lines = list(text.lines)
    for figure in figures:
        writing = figure_areas.writing_of(raster, figure, page.box)
        if writing is None:
            layer = layer.plus([Finding(kind=FIGURE, reason=UNREAD_PICTURE, region=figure.box)] * figure.pictured)
            continue
        may_be_a_scan = fills_page and writing.characters >= min(sum(len(each.text) for each in lines) / 2, A_PASSAGE)
        if not may_be_a_scan and (legible := figure_areas.legible_part(writing, figure)) is not writing:
            layer, writing = layer.plus([Finding(kind=UNREAD_WRITING, reason=_MINIATURE, region=figure.box)]), legible
        frame = figure_areas.frame_of([figure], page.box)
        labels = None if may_be_a_scan else labels_of(writing, frame, page.box[2:], context.reading, text.turn)
        if labels is None:
            texts[figure] = writing
            continue
        layer = layer.plus(labels.findings).plus(disputed_numbers(text, labels.text))
        own = [line for line in labels.text.lines if not _repeats(line, text)]
        layer = layer.but(pictured=(*layer.pictured, replace(labels.text, lines=own)))
        if labels.is_text and all(line.box[1] < own[0].middle < line.box[3] for line in own):
            own = [line for line in own if not _put_in_its_row(line, lines)]
        blocks += replace(labels, text=replace(labels.text, lines=own)).blocks()
    if len(lines) > len(text.lines):
        layer = context.lay_out(page, layer.but(route="text+ocr", text=replace(text, lines=lines), blocks=None))
    if blocks:
        layer = layer.but(route="text+ocr", blocks=_interleaved(layer.blocks or (), blocks, ()))
    return layer, texts


def _put_in_its_row(line: Line, lines: list[Line]) -> bool:
    """A pictured word or amount among text of its own size is a part of that text. Gives whether it was put there."""
    left, top, right, bottom = line.box
    level = [
        (max(each.box[0] - right, left - each.box[2]), at)
        for at, each in enumerate(lines)
        if each.upright
        and each.box[1] < line.middle < each.box[3]
        and bottom - top < _TALLER * (each.box[3] - each.box[1])
    ]
    if not level:
        return False
    at = min(level)[1]
    nearest = lines[at]
    box = (left, nearest.box[1], right, nearest.box[3])
    span = Span(line.text, box, nearest.spans[0].size, nearest.spans[0].font, baseline=nearest.spans[0].baseline)
    words = [Word(word.text, (word.box[0], box[1], word.box[2], box[3])) for word in line.words]
    lines.insert(at + (nearest.box[0] < left), Line(box, [span], words, nearest.group))
    return True


@dataclass(frozen=True, slots=True)
class _FigureText:
    """Joins a reading of the figures to the candidate from the text layer."""

    page: PdfPage
    context: Context
    layer: Candidate
    text: PageText
    chosen: list[Figure]
    prose: list[Box]
    """Those of them that are mostly prose."""
    frame: Box
    fills_page: bool
    is_scan: bool

    def propose(self, recognition: Recognition) -> Candidate:
        page, text, chosen = self.page, self.text, self.chosen
        known, first = sum(len(line.text) for line in text.lines), recognition
        if self.fills_page and not self.is_scan and recognition.unread < min(known / 2, A_PASSAGE):
            # The background of a slide.
            recognition = replace(recognition, doubt=None)
        attempt, size = recognition.attempt, page.box[2:]
        seen = to_page_text(attempt, self.frame, size) if attempt else PageText(*size, [])

        def locate(box: Box) -> Box:
            return seen.region_of([placing(attempt, self.frame, size)[0](box)]) if attempt else box

        pictured = any(each.pictured for each in chosen)
        found = findings_of(recognition, self.context.reading.lang, self.frame, locate, pictured=pictured)
        candidate = self.layer.but(evidence=FigureEvidence(first, self.propose, seen)).plus(found)
        candidate = candidate.plus(disputed_numbers(text, seen))
        if seen.turn == text.turn:
            seen = replace(seen, lines=[line for line in seen.lines if not _repeats(line, text)])
        if not (attempt and seen.lines):
            return candidate
        is_trusted = not (self.is_scan or self.fills_page or recognition.doubt)
        if is_trusted and sum(len(line.text) for line in seen.lines) < min(recognition.unread, A_SENTENCE):
            # Scraps, and `found` has the note that its writing was not read.
            return candidate
        laid = self.context.lay_out(page, Candidate("ocr", seen))
        read, findings = laid.blocks or (), laid.findings
        if is_trusted and not candidate.doubts(MARKED):
            candidate = candidate.plus(self._withheld(seen, read))
        if not (self.is_scan or self.fills_page):
            # As on a digital page, what stands in a figure is not held to the columns and order of a text.
            findings = tuple(each for each in findings if each.weight is not Weight.MATERIAL)
            areas = [Turn(seen.turn, *size)(each.box) for each in chosen if _is_illustration(each, page.box)]
            read = [
                block.but(in_figure=any(holds_centre(each, block.box) for each in areas)) if block.box else block
                for block in read
            ]
        if seen.unlevelled or seen.turn != text.turn:
            to_text = Turn(text.turn, *size)
            read = [
                each.but(boxes=(rounded(to_text(seen.region_of([each.box]))),)) if each.box else each for each in read
            ]
        blocks = _merged(self.layer.blocks or (), read, text, seen, chosen, page.box)
        candidate = candidate.but(pictured=(*candidate.pictured, seen))
        return candidate.but(route="text+ocr", blocks=blocks, confidence=round(attempt.confidence, 3)).plus(findings)

    def _withheld(self, seen: PageText, blocks: Sequence[Block]) -> list[Finding]:
        """The unread words, but for loose ones among prose, such as the labels of a pictured page's chart."""
        loose = [seen.region_of([block.box]) for block in blocks if block.box and block.kind == "layout"]
        labels = [box for box in loose if any(holds_centre(figure, box) for figure in self.prose)]
        doubts = unread_words(seen)
        return [each for each in doubts if not any(each.region and holds_centre(box, each.region) for box in labels)]


def _is_illustration(figure: Figure, page: Box) -> bool:
    """Whether the figure is a picture or a drawing, and not the page's own text with its letters drawn as shapes."""
    return figure.pictured or (
        figure.box[3] - figure.box[1] > _OUTLINED_TITLE_POINTS and area(figure.box) < SCAN_SHARE * area(page)
    )


def _recognised(grey: Pixels, context: Context, capped: bool, figure: bool) -> Recognition:
    """A letterhead comes on every page. The key is all that OCR is given, so remembering cannot change a page."""
    lang, quick = context.reading.lang, context.quick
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
    return (
        len(theirs) >= _SAME_LENGTH_SHARE * len(line.text)
        and fuzz.partial_ratio(line.text.casefold(), theirs) >= _SAME_WORDS_PERCENT
    )


def _merged(
    text: Sequence[Block], read: Sequence[Block], page_text: PageText, seen: PageText, chosen: list[Figure], page: Box
) -> tuple[Block, ...]:
    to_page_text = Turn(page_text.turn, *page[2:])
    areas = [to_page_text(each.box) for each in chosen]
    if seen.turn != page_text.turn:
        return _interleaved(text, [block.but(box=union(areas)) for block in read], ())
    if all(area(each) <= SCAN_SHARE * area(page) for each in areas):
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
