"""One page of a PDF: what it paints, its text layer, and its picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pymupdf
from pymupdf import mupdf

from ....contract.limits import MAX_PICTURE_PIXELS
from ....contract.page.blocks import Block, Box
from ....contract.page.findings import ATTACHED, Finding, Weight
from ...interfaces import PagePicture, SourcePage
from ...page.geometry import Turn
from ...page.page_text import Line, PageText
from ..archive import listing
from ..picture.frames import too_many_pixels
from . import attachments, damage
from .annotations import annotations_of, undrawn_appearances
from .comments import comments_of
from .covered_words import uncovered
from .figure_areas import DRAWING_ZOOM, find_figures, zoom_for
from .glyph_check import GlyphExaminer, GlyphSuspicion
from .hidden_text import blocks_of, findings_of, take_embedded, worth_telling
from .losses import Losses
from .paint_log import PaintLog
from .raster import Raster, largest_zoom
from .second_parser import SecondParser
from .shown_text import read_as_shown
from .tex_drawing import without_strokes

_SHORTEST_DRAWN_PAGE_PIXELS = 1500
_ICONS = (mupdf.PDF_ANNOT_FILE_ATTACHMENT, mupdf.PDF_ANNOT_TEXT, mupdf.PDF_ANNOT_SOUND)
"""A viewer draws an icon of its own for each. It is no part of the page, and takes back none of the words under it."""


class PaintedPage(SourcePage):
    """All that inspection needs. It decodes no picture, so one that is too large is refused before it costs much."""

    def __init__(self, page: pymupdf.Page) -> None:
        super().__init__((page.number or 0) + 1)
        self.page = page
        for annotation in annotations_of(page):
            if mupdf.pdf_annot_type(annotation) in _ICONS:
                mupdf.pdf_set_annot_hidden_for_editing(annotation, 1)
        self.paint = PaintLog(page)
        self.box: Box = self.paint.box
        if any(picture.pixels > MAX_PICTURE_PIXELS for picture in self.paint.pictures):
            raise too_many_pixels(self.number)
        self.figures = find_figures(self.paint, self.box)

    def picture(self) -> PagePicture:
        """A bare scan is drawn at its own resolution, and anything else finely enough for small type."""
        zoom = zoom_for(self.figures) if self.figures else 0
        if not self.paint.pictures or not self.paint.hidden.all() or not zoom:
            zoom = max(zoom, DRAWING_ZOOM, _SHORTEST_DRAWN_PAGE_PIXELS / max(self.box))
        allowed = min(zoom, largest_zoom(self.box))
        return PagePicture(Raster(self.page).draw(self.box, allowed), self.box[2:], capped=allowed < zoom)


@dataclass(frozen=True, slots=True)
class TextLayer:
    shown: PageText
    embedded: list[Line]
    """The hidden lines that an earlier OCR left over a scan."""
    overlooked: list[Line] | None
    """The lines that only the second parser found. None if it could not read the page."""
    glyphs: GlyphSuspicion
    hidden: list[Line]
    """The lines that a viewer does not show."""


class PdfPage(PaintedPage):
    def __init__(
        self,
        page: pymupdf.Page,
        outline: Sequence[tuple[int, str]],
        examiner: GlyphExaminer,
        second: SecondParser,
        losses: Losses,
    ) -> None:
        super().__init__(page)
        self.outline, self._examiner, self._second = outline, examiner, second
        self._losses = losses
        self.warnings = ""
        """What MuPDF warned of while the page was read."""
        self.damaged = False

    @cached_property
    def layer(self) -> TextLayer:
        paint = self.paint
        glyphs = self._examiner.examine(paint)
        paint.correct(glyphs.code)
        text, unseen = read_as_shown(self.page, paint, self.figures)
        to_text = Turn(text.turn, *self.box[2:])
        text.outline, text.figures = self.outline, [to_text(figure.box) for figure in self.figures]
        overlooked = self._second.overlooked(self.page, replace(text, lines=text.lines + unseen))
        text.lines, text.art = without_strokes(text.lines)
        embedded = take_embedded(text, paint, glyphs.inkless, self.figures)
        return TextLayer(text, embedded, overlooked, glyphs, worth_telling(unseen, text))

    @cached_property
    def embedded_as_shown(self) -> list[Line]:
        """What may be quoted of an earlier OCR's layer. It costs a drawing of the page."""
        layer = self.layer
        return uncovered(self.page, layer.shown, layer.embedded) if layer.embedded else []

    def hidden_blocks(self) -> tuple[Block, ...]:
        return blocks_of(self.layer.hidden)

    def closing_blocks(self) -> tuple[Block, ...]:
        """Its comments, and the list of a portfolio's files: that one's own page is only a cover."""
        pdf = self.page.parent
        members = attachments.of_document(pdf) if self.number == 1 and pdf and attachments.is_portfolio(pdf) else []
        comments = comments_of(self.page, self.layer.shown, lambda: self.embedded_as_shown)
        return (*comments, *(listing.with_introduction(members) if members else ()))

    def findings(self) -> Iterator[Finding]:
        yield from findings_of(self.layer.hidden, self.layer.shown)
        if self.number == 1 and self.page.parent and (count := len(attachments.of_document(self.page.parent))):
            yield Finding(kind=ATTACHED, reason=f"the text of the {count} file(s) attached to it is given apart")
        for annotation in annotations_of(self.page):
            if mupdf.pdf_annot_type(annotation) == mupdf.PDF_ANNOT_FILE_ATTACHMENT:
                box = mupdf.pdf_bound_annot(annotation)
                reason = "the text of an attached file is given apart"
                yield Finding(kind=ATTACHED, reason=reason, region=(box.x0, box.y0, box.x1, box.y1))
        for box in undrawn_appearances(self.page):
            reason = "an annotation shows text that could not be read"
            yield Finding(kind="annotation", reason=reason, weight=Weight.MATERIAL, region=box)
        self.warnings = damage.take_warnings()
        if (
            loss := damage.lost_parts(self.page)
            or damage.reported(self.page, self.warnings)
            or self._losses.of(self.page)
        ):
            self.damaged = True
            yield Finding(kind="damage", reason=loss, weight=Weight.DAMAGE)
