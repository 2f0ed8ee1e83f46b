"""The readers that answer Tesseract's first reading of a picture: with the second engine, or with Tesseract again."""

from weakref import WeakKeyDictionary

from ..interfaces import Candidate, Context, Reader, SourcePage
from ..ocr import paddle
from ..ocr.attempt import Attempt
from ..ocr.proposal import UNCHECKED, OcrEvidence, TesseractReader
from ..ocr.recognise import Recognition
from ..ocr.second_opinion import second_opinion

_remembered: WeakKeyDictionary[Attempt, dict[bool, Recognition]] = WeakKeyDictionary()
"""By a figure's first reading, which for a letterhead is the same on every page."""


class PaddleReader(Reader):
    def versions(self) -> dict[str, str]:
        return {"pp-ocr": engine.version} if (engine := paddle.installed()) else {}

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not ((engine := paddle.installed()) and (evidence := _unchecked(earlier))):
            return None
        return _answer(evidence, engine)


class RereadingReader(TesseractReader):
    """Without the second engine, a number must read alike in differently prepared cuttings."""

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        return _answer(evidence, None) if (evidence := _unchecked(earlier)) else None


def _unchecked(candidate: Candidate | None) -> OcrEvidence | None:
    evidence = candidate.evidence if candidate and candidate.doubts(UNCHECKED) else None
    return evidence if isinstance(evidence, OcrEvidence) else None


def _answer(evidence: OcrEvidence, engine: paddle.Paddle | None) -> Candidate:
    first, key = evidence.recognition, engine is not None
    known = _remembered.setdefault(first.attempt, {}) if first.attempt and first.figure else {}
    if key not in known:
        known[key] = second_opinion(first, engine)
    return evidence.propose(known[key])
