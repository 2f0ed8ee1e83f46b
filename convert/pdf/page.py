"""The route of one page, and its state."""

from collections.abc import Sequence
from dataclasses import replace

import pymupdf
from rapidfuzz import fuzz

from ...contract.blocks import Box
from ...contract.limits import MAX_PICTURE_PIXELS
from ...contract.profile import Fallback, Reading
from ...contract.records import PageRecord, PageState
from ..layout.geometry import Turn, holds_centre
from ..layout.sheet import Line, Sheet
from ..layout.textlayer import read_sheet
from ..ocr import scan
from ..ocr.pictures import too_many_pixels
from ..ocr.recognise import A_PARAGRAPH, Recognition, recognise
from ..reconcile import Laid, fallen_back, lay_out, letters, settled
from . import figures, hidden
from .figures import DRAWING_ZOOM, Figure
from .marks import Marks, area
from .raster import Raster, largest_zoom
from .suspicion import Glyphs, is_unmapped
from .verify import verify
from .witness import Witness

_LITTLE_TEXT = 200
"""In characters: a stamp or a caption, beside which even a logo may be the page's content."""
_MOST_OF_THE_PAGE = 0.6
_SMALLEST_DRAWN_PAGE = 1500
"""In pixels along the long side."""


def marks_of(page: pymupdf.Page) -> Marks:
    marks = Marks(page)
    if any(picture.pixels > MAX_PICTURE_PIXELS for picture in marks.pictures):
        raise too_many_pixels(page.number + 1)
    return marks


class PageReader:
    def __init__(self, page: pymupdf.Page, reading: Reading, outline: Sequence[tuple[int, str]], quick: bool) -> None:
        self._page, self._reading, self._outline, self._quick = page, reading, outline, quick
        self._box: Box = tuple(page.rect)
        self._marks = marks_of(page)
        self._figures = figures.find_figures(self._marks, self._box)
        self._notes: list[str] = []

    def read(self, glyphs: Glyphs, witness: Witness) -> PageRecord:
        record = self._read(glyphs, witness)
        return record.but(notes=tuple(dict.fromkeys((*record.notes, *self._notes))))

    def _read(self, glyphs: Glyphs, witness: Witness) -> PageRecord:
        marks = self._marks
        sheet = read_sheet(self._page)
        if self._reading.name == "ocr" or marks.pictures or marks.shapes or len(marks.glyph) or sheet.lines:
            suspicion = glyphs.examine(marks)
        else:
            return self._from_text(sheet, witness.overlooked(self._page, sheet))
        overlooked = witness.overlooked(self._page, sheet)
        embedded = hidden.take_hidden(sheet, marks, suspicion.inkless, self._figures)
        if self._reading.name == "ocr" or not (sheet.lines or overlooked):
            return self._or_embedded(*self._from_picture(self._reading.lang), sheet, embedded)
        doubt = None
        if suspicion.suspect.any():
            finding = verify(self._page, sheet, marks, suspicion.suspect, self._reading.lang)
            if finding.wrong:
                record, _ = self._from_picture(finding.lang)
                if record.state is not PageState.DOUBTFUL and record.blocks:
                    self._notes.append("its text layer does not match what the page shows, and was not used")
                    return record
            elif finding.mended:
                self._notes.append(f"{finding.mended} line(s) with a wrong text layer were read from the picture")
            doubt = finding.doubt
            if finding.unconfirmed:
                self._notes.append(f"{finding.unconfirmed} character(s) do not look like the text given for them")
        record = self._with_figures(self._from_text(sheet, overlooked), sheet, embedded)
        return record.but(state=PageState.DOUBTFUL, reason=doubt) if doubt else record

    def _from_text(self, sheet: Sheet, overlooked: list[Line] | None) -> PageRecord:
        if overlooked is None:
            self._notes.append("the second parser could not read it")
        elif overlooked:
            self._notes.append(f"{len(overlooked)} piece(s) of its text were found only by the second parser")
            sheet.lines += overlooked
        number, state = self._page.number + 1, PageState.ACCEPTED if sheet.lines else PageState.BLANK
        record = PageRecord(number=number, state=state, route="text", width=sheet.width, height=sheet.height)
        if not sheet.lines:
            return record
        text = "".join([line.text for line in sheet.lines])
        if not text.isascii() and (unmapped := sum(text.count(sign) for sign in set(text) if is_unmapped(sign))):
            self._notes.append(f"{unmapped} symbol(s) have no text in the file")
        laid = lay_out(sheet, self._outline, quick=self._quick)
        return settled(record, laid, Fallback.QUICK_TEXT if self._quick else None)

    def _from_picture(self, lang: str) -> tuple[PageRecord, Recognition]:
        """The whole page, with whatever text it shows."""
        marks = self._marks
        zoom = figures.zoom_for(self._figures) if self._figures else 0
        if not any(figure.pictured for figure in self._figures) or (~marks.hidden).any() or not zoom:
            zoom = max(zoom, DRAWING_ZOOM, _SMALLEST_DRAWN_PAGE / max(self._box))
        allowed = min(zoom, largest_zoom(self._box))
        grey = Raster(self._page).draw(self._box, allowed)
        recognition = recognise(grey, lang, capped=allowed < zoom, quick=self._quick)
        if recognition.attempt is None and not marks.pictures:
            # A page filled with a dark colour is no failed scan.
            recognition.doubt = None
        return self._record_of(recognition), recognition

    def _record_of(self, recognition: Recognition) -> PageRecord:
        number, size = self._page.number + 1, self._box[2:]
        return scan.to_record(number, recognition, size, self._reading, outline=self._outline, quick=self._quick)

    def _or_embedded(self, record: PageRecord, ours: Recognition, sheet: Sheet, embedded: list[Line]) -> PageRecord:
        """Where our OCR fails, the scan's own text layer is the better text, and good enough if ours bears it out."""
        theirs, read = letters(line.text for line in embedded).total(), ours.attempt.read if ours.attempt else 0
        if record.state is not PageState.DOUBTFUL and theirs - read > max(A_PARAGRAPH, read):
            record = record.but(
                state=PageState.DOUBTFUL, reason="OCR found far less text than its own text layer holds"
            )
        if record.state is not PageState.DOUBTFUL or not embedded:
            return record
        plausible = hidden.is_plausible(embedded, ours.attempt) and not self._quick
        if not plausible and ours.attempt and read > 2 * ours.unread and 2 * read > theirs:
            return record
        whole = replace(sheet, lines=[*embedded, *sheet.lines], scanned=True)
        record = record.but(blocks=lay_out(whole, self._outline).blocks, route="text", notes=())
        record = record.but(width=sheet.width, height=sheet.height)
        if not plausible:
            return record
        reason = "OCR was doubtful, so the scan's own text layer is given"
        return fallen_back(record.but(state=PageState.ACCEPTED), Fallback.EMBEDDED_OCR, reason)

    def _with_figures(self, record: PageRecord, sheet: Sheet, embedded: list[Line]) -> PageRecord:
        """Adds the text of pictures and outlines to that of the text layer."""
        known = sum(len(line.text) for line in sheet.lines) if self._figures else 0
        chosen = [each for each in self._figures if known < _LITTLE_TEXT or not figures.is_logo(each, self._box)]
        to_page = Turn(-sheet.turn % 360, sheet.width, sheet.height)
        raster = Raster(self._page, [to_page(line.box) for line in sheet.lines]) if chosen else None
        if raster:
            chosen = [each for each in chosen if embedded or figures.shows_writing(raster, each)]
        if sum(each.pictured for each in chosen) < sum(each.pictured for each in self._figures):
            self._notes.append(scan.UNREAD_PICTURE)
        if not raster or not chosen:
            return record
        zoom = figures.zoom_for(chosen)
        allowed = min(zoom, largest_zoom(self._box))
        grey = figures.alone_on_page(raster, chosen, self._box, allowed)
        whole_page = known < _LITTLE_TEXT * 2 and sum(area(each.box) for each in chosen) > _MOST_OF_THE_PAGE * area(
            self._box
        )
        recognition = recognise(
            grey, self._reading.lang, capped=allowed < zoom, quick=self._quick, figure=not whole_page
        )
        if not embedded and whole_page and recognition.unread < known / 2 and recognition.unread:
            recognition.doubt = None
        self._drop_repeats(recognition, sheet, allowed)
        seen = self._record_of(recognition)
        return self._or_embedded(self._merged(record, seen, recognition, sheet, chosen), recognition, sheet, embedded)

    def _drop_repeats(self, recognition: Recognition, sheet: Sheet, zoom: float) -> None:
        """A text layer may be painted over a picture of the same words."""
        attempt = recognition.attempt
        if attempt is None or attempt.setting.turn != sheet.turn:
            return
        scale = 1 / (zoom * attempt.setting.zoom)
        x, y = ((sheet.width - attempt.picture.shape[1] * scale) / 2, (sheet.height - len(attempt.picture) * scale) / 2)
        for seen in attempt.lines:
            boxes = [
                word.moved(scale, x + attempt.origin[0] * scale, y + attempt.origin[1] * scale).box
                for word in seen.words
            ]
            near = [line for line in sheet.lines if line.box[1] < boxes[0][3] and boxes[0][1] < line.box[3]]
            under = [any(holds_centre(line.box, box) for line in near) for box in boxes]
            theirs = " ".join(line.text for line in near).casefold()
            ours = " ".join(word.text for word, covered in zip(seen.words, under, strict=True) if covered).casefold()
            if fuzz.partial_ratio(ours, theirs) >= 70:
                seen.words = [word for word, covered in zip(seen.words, under, strict=True) if not covered]
        attempt.lines = [line for line in attempt.lines if line.words]

    def _merged(
        self, text: PageRecord, seen: PageRecord, recognition: Recognition, sheet: Sheet, chosen: list[Figure]
    ) -> PageRecord:
        state = seen if seen.state in (PageState.DOUBTFUL, PageState.FALLBACK) else text
        drawn = not any(each.pictured for each in chosen)
        record = state.but(notes=tuple(note for note in seen.notes if not (drawn and note == scan.UNREAD_PICTURE)))
        record = record.but(route="text", width=text.width, height=text.height, confidence=None)
        if recognition.attempt is None or not seen.blocks:
            return settled(record, Laid(text.blocks))
        record = record.but(route="text+ocr", confidence=seen.confidence)
        to_sheet = Turn(sheet.turn, *self._box[2:])
        areas = [to_sheet(each.box) for each in chosen]
        if any(area(each) > _MOST_OF_THE_PAGE * area(self._box) for each in areas):
            areas = []
        if recognition.attempt.setting.turn != sheet.turn:
            place = areas[0] if areas else (0, sheet.height / 2, sheet.width, sheet.height / 2)
            seen = seen.but(blocks=tuple(block.but(box=place) for block in seen.blocks))
        elif not areas and recognition.attempt.read > sum(len(block.text) for block in text.blocks):
            return record.but(blocks=figures.interleave(seen.blocks, text.blocks, ()))
        return record.but(blocks=figures.interleave(text.blocks, seen.blocks, areas))
