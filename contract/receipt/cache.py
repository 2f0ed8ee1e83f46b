"""The cache's gate: what may enter, in which class, and to whom it may be served."""

from datetime import datetime
from typing import Literal

from ..model import Frozen
from ..page.coverage import Coverage
from ..page.ranges import PageSet
from ..page.records import PageClass
from ..page.settling import ReviewLine
from ..page.survey import Shape
from ..request.profile import Profile
from .verdict import Verdict, decide

CacheClass = Literal["canonical", "fallback"]
Refusal = Literal["deadline_degraded", "page_range_unknown", "partial", "quality_unknown"]
LookupOutcome = Literal["hit", "miss", "bypassed", "corrupt", "refused", "quarantined"]


class Gate(Frozen):
    admission: CacheClass | Literal["refused"]
    reason: Refusal | None = None


class Assembled(Frozen):
    """A stored result, and what is in it."""

    digest: str
    coverage: Coverage
    notes: dict[str, PageSet] = {}
    duplicates: int = 0
    ocr_asked: bool = True
    attached: bool = False
    """The source holds other files."""
    reviews: tuple[ReviewLine, ...] = ()
    settled: str | None = None
    """A digest of the reviews and the vision model's answers that are in it."""
    revisions: int = 0
    """How often the source's reviews had been revised when it was made."""


class Quarantine(Frozen):
    reason: str
    at: datetime


class CacheEntry(Frozen):
    format: int = 1
    cache_class: CacheClass
    verdict: Verdict
    artifact: str
    run: str
    """The run that made the artifact."""
    source: str
    fingerprint: str
    engines: dict[str, str]
    shape: Shape
    classification: PageClass | None
    requested: PageSet
    result: Assembled
    quarantine: Quarantine | None = None


class QuarantineTarget(Frozen):
    """What is to be quarantined: one of the three."""

    artifact: str | None = None
    source: str | None = None
    engine: str | None = None
    """A fingerprint, or one engine's version as `name=version`."""

    def covers(self, entry: CacheEntry) -> bool:
        engines = {entry.fingerprint, *(f"{name}={version}" for name, version in entry.engines.items())}
        return self.artifact == entry.artifact or self.source == entry.source or self.engine in engines


def gate(verdict: Verdict, *, pages_counted: bool) -> Gate:
    if not pages_counted:
        return Gate(admission="refused", reason="page_range_unknown")
    match verdict:
        case Verdict.COMPLETE_DECLARED_QUALITY:
            return Gate(admission="canonical")
        case Verdict.COMPLETE_WITH_DECLARED_FALLBACK:
            return Gate(admission="fallback")
        case Verdict.DEADLINE_DEGRADED:
            return Gate(admission="refused", reason="deadline_degraded")
        case Verdict.UNKNOWN:
            return Gate(admission="refused", reason="quality_unknown")
        case _:
            return Gate(admission="refused", reason="partial")


def may_serve(entry: CacheEntry, profile: Profile) -> bool:
    """The entry's pages go through the gate again under this request's profile; its label is not trusted."""
    verdict = decide(entry.requested, entry.result.coverage, profile)
    return entry.quarantine is None and gate(verdict, pages_counted=True).admission == entry.cache_class
