"""A PDF page's own text, with a doubt for each part of the page where that may not be all, or not be right."""

from dataclasses import replace

import numpy as np

from ...contract.page.findings import FORMULA, Finding, Weight
from ..formats.pdf import figure_areas
from ..formats.pdf.page import PdfPage
from ..interfaces import Candidate, Context, Reader, SourcePage
from ..ocr.proposal import FIGURE, UNREAD_PICTURE
from ..page.geometry import holds_centre
from .unmapped_symbols import with_placeholders

SUSPECT_GLYPHS = "suspect_glyphs"
"""The kind of doubt that it leaves to the OCR of single lines."""
_UNBUILT = "a formula could not be built, so its characters are given in order"


class BlankPageReader(Reader):
    """A page that paints nothing needs no reading, in any profile."""

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not isinstance(page, PdfPage) or page.paint.pictures or page.paint.shapes or len(page.paint.glyph):
            return None
        layer = page.layer
        return None if layer.shown.lines or layer.overlooked else Candidate("text", layer.shown, (), blank=True)


class TextLayerReader(Reader):
    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not isinstance(page, PdfPage) or not (page.layer.shown.lines or page.layer.overlooked):
            return None
        suspects = page.paint.centres[page.layer.glyphs.suspect] if page.layer.glyphs.suspect.any() else None
        if suspects is None:
            return layer_candidate(page)
        reason = "some of its characters do not look like the text given for them"
        region = tuple(np.concatenate((suspects.min(axis=0), suspects.max(axis=0))).tolist())
        return layer_candidate(page).plus(
            [Finding(kind=SUSPECT_GLYPHS, reason=reason, weight=Weight.MATERIAL, region=region)]
        )


def layer_candidate(page: PdfPage) -> Candidate:
    """The lines that either parser found, and a finding for each figure."""
    text, overlooked = page.layer.shown, page.layer.overlooked
    findings: list[Finding] = []
    if overlooked is None:
        findings.append(Finding(kind="second_parser", reason="the second parser could not read it"))
    elif overlooked:
        reason = f"{len(overlooked)} piece(s) of its text were found only by the second parser"
        findings.append(
            Finding(kind="second_parser", reason=reason, region=text.region_of(line.box for line in overlooked))
        )
        text = replace(text, lines=text.lines + overlooked)
    findings += [
        Finding(kind=FORMULA, reason=_UNBUILT, region=text.region_of([span.formula.box]))
        for line in text.lines
        for span in line.spans
        if span.formula and not span.formula.latex
    ]
    chosen = (
        figure_areas.worth_a_look(page.figures, page.box, sum(len(line.text) for line in text.lines))
        if page.figures
        else []
    )
    unseen = [text.region_of([line.box]) for line in (*page.layer.hidden, *page.layer.embedded)]
    for figure in page.figures:
        # What looks like a logo may be a patch over the text.
        is_wanted = figure in chosen or any(holds_centre(figure.box, box) for box in unseen)
        is_wanted = is_wanted or figure_areas.holds_a_passage(page.page, figure, page.box)
        weight = Weight.MATERIAL if is_wanted else Weight.NOTE
        findings.append(Finding(kind=FIGURE, reason=UNREAD_PICTURE, weight=weight, region=figure.box))
    return Candidate("text", replace(text, lines=with_placeholders(text.lines)), findings=tuple(findings))
