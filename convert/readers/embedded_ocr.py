"""The layer that an earlier OCR left over a scan, as a check on our own OCR and as its stand-in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...contract.page.findings import Finding, Weight
from ...contract.request.profile import Fallback
from ..formats.pdf.page import PdfPage
from ..interfaces import Candidate, Check, Context, Reader, SourcePage
from ..ocr.attempt import SURE, Attempt
from ..ocr.doubt import A_PARAGRAPH
from ..ocr.proposal import MARKED, UNCONFIRMED, UNREAD_WRITING, OcrEvidence
from ..page.geometry import holds_centre
from ..page.page_text import Line
from .figure_ocr import FigureEvidence
from .layer_numbers import disputed_numbers

_WORD = re.compile(r"[^\W\d_]{3,}")
_FEWEST_WORDS = 10
_LEAST_SURE_SHARE, _LEAST_SEEN_SHARE, _LEAST_LENGTH_SHARE = 0.9, 0.4, 0.85


class EmbeddedLayerCheck(Check):
    """The layer cannot be trusted for its words, but it tells how many there are."""

    def examine(self, page: SourcePage, candidate: Candidate) -> Iterator[Finding]:
        if not (isinstance(page, PdfPage) and isinstance(candidate.evidence, OcrEvidence)):
            return
        ours = candidate.evidence.recognition
        embedded, read = page.layer.embedded, ours.attempt.read if ours.attempt else 0
        if _letters_in(embedded) - read >= max(A_PARAGRAPH, read):
            reason = "OCR found far less text than the scan's own text layer holds"
            region = page.layer.shown.region_of(line.box for line in embedded)
            yield Finding(kind=UNREAD_WRITING, reason=reason, weight=Weight.MATERIAL, region=region)


class EmbeddedOcrReader(Reader):
    """Where our OCR fails, the scan's own text layer is the better text, and good enough if ours bears it out."""

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not (isinstance(page, PdfPage) and earlier and isinstance(earlier.evidence, OcrEvidence)):
            return None
        ours = earlier.evidence.recognition
        if not earlier.doubts(UNREAD_WRITING) or not (embedded := page.embedded_as_shown):
            return None
        # A layer's words stand only roughly in their places, so just which of them a box covers is not sure.
        whole = embedded == page.layer.embedded
        plausible, read = whole and _is_plausible(embedded, ours.attempt), ours.attempt.read if ours.attempt else 0
        if not plausible and read > 2 * ours.unread and 2 * read > _letters_in(embedded):
            return None
        shown = earlier.text if earlier.text and not earlier.text.scanned else page.layer.shown
        text = replace(shown, lines=[*embedded, *shown.lines], scanned=True)
        candidate = Candidate("text", text, findings=earlier.findings, confidence=earlier.confidence)
        if not plausible or context.quick:
            return candidate
        reason = "OCR was doubtful, so the scan's own text layer is given"
        seen = earlier.evidence.seen if isinstance(earlier.evidence, FigureEvidence) else earlier.text
        numbers = disputed_numbers(replace(page.layer.shown, lines=embedded), seen, everywhere=True)
        # Our own doubt of such a number has readings that are no longer in the text.
        twice = [each for each in candidate.doubts(UNCONFIRMED) if any(_is_at(each, other) for other in numbers)]
        candidate = candidate.but(findings=tuple(each for each in candidate.findings if each not in twice))
        stand_in = Finding(kind="embedded", reason=reason, fallback=Fallback.EMBEDDED_OCR)
        return candidate.answered(UNREAD_WRITING).answered(MARKED).plus([stand_in, *numbers])


def _is_at(one: Finding, other: Finding) -> bool:
    return bool(one.region and other.region and holds_centre(other.region, one.region))


def _letters_in(lines: Sequence[Line]) -> int:
    return sum(map(len, _words(line.text for line in lines).elements()))


def _is_plausible(hidden: Sequence[Line], ours: Attempt | None) -> bool:
    """It holds nearly all the words of which our OCR is sure, and our OCR bears out a good part of it."""
    if ours is None:
        return False
    theirs = _words(line.text for line in hidden)
    sure = _words(word.text for word in ours.words if word.confidence >= SURE)
    seen = _words(word.text for word in ours.words)
    return (
        sure.total() >= _FEWEST_WORDS
        and (theirs & sure).total() >= _LEAST_SURE_SHARE * sure.total()
        and (theirs & seen).total() >= _LEAST_SEEN_SHARE * theirs.total()
        and theirs.total() >= _LEAST_LENGTH_SHARE * seen.total()
    )


def _words(texts: Iterable[str]) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(texts).casefold()))
