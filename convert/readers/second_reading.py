"""The readers that answer Tesseract's first reading of a picture: with the second engine, or with Tesseract again."""

from weakref import WeakKeyDictionary

from ..interfaces import Candidate, Context, Reader, SourcePage
from ..ocr import paddle
from ..ocr.attempt import Attempt
from ..ocr.lead import Lead
from ..ocr.proposal import UNCHECKED, OcrEvidence, TesseractReader
from ..ocr.recognise import Recognition
from ..ocr.second_opinion import second_opinion
from ..proof.reading_order import ORDER

_remembered: WeakKeyDictionary[Attempt, dict[tuple[bool, Lead], Recognition]] = WeakKeyDictionary()
"""By a figure's first reading, which for a letterhead is the same on every page."""


class PaddleReader(Reader):
    def versions(self) -> dict[str, str]:
        return {"pp-ocr": engine.version} if (engine := paddle.installed()) else {}

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not ((engine := paddle.installed()) and (evidence := _unchecked(earlier))):
            return None
        best = context.lay_out(page, _answer(evidence, engine, Lead.EITHER))
        # Each engine finds its own way through columns that flow round pictures.
        for lead in (Lead.TESSERACT, Lead.PADDLE) if best.doubts(ORDER) else ():
            if not (other := context.lay_out(page, _answer(evidence, engine, lead))).doubts():
                return other
        return best


class RereadingReader(TesseractReader):
    """Without the second engine, a number must read alike in differently prepared cuttings."""

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        return _answer(evidence, None, Lead.TESSERACT) if (evidence := _unchecked(earlier)) else None


def _unchecked(candidate: Candidate | None) -> OcrEvidence | None:
    evidence = candidate.evidence if candidate and candidate.doubts(UNCHECKED) else None
    return evidence if isinstance(evidence, OcrEvidence) else None


def _answer(evidence: OcrEvidence, engine: paddle.Paddle | None, lead: Lead) -> Candidate:
    first, key = evidence.recognition, (engine is not None, lead)
    known = _remembered.setdefault(first.attempt, {}) if first.attempt and first.figure else {}
    if key not in known:
        known[key] = second_opinion(first, engine, lead)
    return evidence.propose(known[key])
