"""What OCR recognised, as a proposal: its findings, and what a later reader needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from ...contract.page.blocks import Box
from ...contract.page.findings import MOST_FINDINGS, Finding, Weight
from ...contract.request.profile import Fallback
from ..interfaces import Candidate, Reader
from ..page.geometry import rounded, union
from . import tesseract
from .doubt import A_FEW
from .likeness import has_number
from .recognise import Recognition

FIGURE, UNREAD_WRITING, UNCHECKED, UNCONFIRMED = "figure", "unread_writing", "unchecked", "unconfirmed"
MARKED = "unreadable"
"""Kinds of finding."""
UNREAD_PICTURE = "a picture or drawing was not read as text"
_NOTED_CHARACTERS = 5

_tesseract_versions = cache(tesseract.versions)


class TesseractReader(Reader):
    def versions(self) -> dict[str, str]:
        return _tesseract_versions()


@dataclass(frozen=True, slots=True)
class OcrEvidence:
    recognition: Recognition
    propose: Callable[[Recognition], Candidate]
    """Makes the page's candidate anew from a later reading of the same picture."""


def findings_of(
    recognition: Recognition, lang: str, region: Box | None, locate: Callable[[Box], Box], *, pictured: bool = True
) -> Iterator[Finding]:
    """What stands against this reading of a region. `locate` gives the place on the page of a box in the attempt."""
    attempt, gaps = recognition.attempt, recognition.gaps
    if pictured and (attempt is None or attempt.art or not attempt.lines):
        yield Finding(kind=FIGURE, reason=UNREAD_PICTURE, region=region)
    if attempt and attempt.lines and attempt.setting.lang != lang:
        yield Finding(
            kind="language", reason=f"it was read with the language data {attempt.setting.lang}", region=region
        )
    if recognition.doubt:
        yield Finding(kind=UNREAD_WRITING, reason=recognition.doubt, weight=Weight.MATERIAL, region=region)
    if attempt and gaps is None:
        yield Finding(kind=UNCHECKED, reason="OCR has read it only once", weight=Weight.MATERIAL, region=region)
    for kind, reason, boxes in (
        (MARKED, "OCR could not read some of its writing, which is marked [unreadable]", gaps and gaps.unread),
        ("struck", "a word seems to be struck out, and is in the text", gaps and gaps.struck),
    ):
        for box in (boxes or ())[:MOST_FINDINGS]:
            yield Finding(kind=kind, reason=reason, weight=Weight.MATERIAL, region=rounded(locate(box)))
    for each in sorted(gaps.unconfirmed if gaps else (), key=lambda each: not each.material)[:MOST_FINDINGS]:
        kind, what = (UNCONFIRMED, "number") if has_number(each.readings[0]) else ("unconfirmed_word", "word")
        reason, where = f"OCR's readings of a {what} do not agree", rounded(locate(each.box))
        weight = Weight.MATERIAL if each.material else Weight.NOTE
        yield Finding(kind=kind, reason=reason, weight=weight, region=where, readings=each.readings)
    if recognition.doubt:
        return
    if recognition.unread >= (_NOTED_CHARACTERS if attempt and attempt.lines else A_FEW):
        reason = f"about {recognition.unread} characters of writing could not be read with confidence"
        yield Finding(kind=UNREAD_WRITING, reason=reason, region=region)
    elif gaps and gaps.aside:
        reason = "writing that stands apart from the text, such as a signature or a logo, was not read"
        yield Finding(kind=UNREAD_WRITING, reason=reason, region=rounded(locate(union(gaps.aside))))
    if recognition.reduced:
        reason = "its type needs more pixels than OCR is allowed"
        yield Finding(kind="resolution", reason=reason, region=region, fallback=Fallback.REDUCED_RESOLUTION)
