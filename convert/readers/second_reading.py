"""The readers that answer Tesseract's first reading of a picture: with the second engine, or with Tesseract again."""

from weakref import WeakKeyDictionary

from ..interfaces import Candidate, Context, Reader, SourcePage
from .ocr import paddle
from .ocr.attempt import Attempt
from .ocr.proposal import UNCHECKED, OcrEvidence, TesseractReader
from .ocr.recognise import Recognition
from .ocr.second_opinion import second_opinion

_remembered: WeakKeyDictionary[Attempt, dict[bool, Recognition]] = WeakKeyDictionary()
"""By the first reading, which for a letterhead is the same on every page."""


class PaddleReader(Reader):
    def versions(self) -> dict[str, str]:
        return {"pp-ocr": engine.version} if (engine := paddle.installed()) else {}

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        return _answer(earlier, engine) if (engine := paddle.installed()) else None


class RereadingReader(TesseractReader):
    """Without the second engine, a number must read alike in differently prepared cuttings."""

    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        return _answer(earlier, None)


def _answer(earlier: Candidate | None, engine: paddle.Paddle | None) -> Candidate | None:
    if not (earlier and earlier.doubts(UNCHECKED) and isinstance(evidence := earlier.evidence, OcrEvidence)):
        return None
    first = evidence.recognition
    assert first.attempt
    known = _remembered.setdefault(first.attempt, {})
    if bool(engine) not in known:
        known[bool(engine)] = second_opinion(first, engine)
    return evidence.propose(known[bool(engine)])
