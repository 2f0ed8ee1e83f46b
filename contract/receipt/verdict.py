"""The verdict, and the exit code that goes with it."""

from enum import IntEnum, StrEnum

from ..page.coverage import Coverage
from ..page.ranges import NO_PAGES, PageSet
from ..page.records import PageState
from ..request.profile import Fallback, Profile
from .stop import Stop, StopReason


class ExitCode(IntEnum):
    COMPLETE = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    REJECTED = 4
    RUNNING = 5
    INTERRUPTED = 130


class Verdict(StrEnum):
    COMPLETE_DECLARED_QUALITY = "complete_declared_quality"
    COMPLETE_WITH_DECLARED_FALLBACK = "complete_with_declared_fallback"
    PARTIAL_RESUMABLE = "partial_resumable"
    DEADLINE_DEGRADED = "deadline_degraded"
    REJECTED_LIMIT = "rejected_limit"
    FAILED = "failed"
    UNKNOWN = "unknown"


COMPLETE = (Verdict.COMPLETE_DECLARED_QUALITY, Verdict.COMPLETE_WITH_DECLARED_FALLBACK)

_STOP_VERDICTS = {
    StopReason.TOO_LARGE: Verdict.REJECTED_LIMIT,
    StopReason.OVER_BUDGET: Verdict.REJECTED_LIMIT,
    StopReason.OVER_CAPACITY: Verdict.REJECTED_LIMIT,
    StopReason.RATE_LIMITED: Verdict.REJECTED_LIMIT,
    StopReason.PAGE_COUNT_UNKNOWN: Verdict.UNKNOWN,
    StopReason.STORE_UNAVAILABLE: Verdict.PARTIAL_RESUMABLE,
}


def verdict_of_stop(stop: Stop) -> Verdict:
    return _STOP_VERDICTS.get(stop.reason, Verdict.FAILED)


def decide(
    requested: PageSet | None, coverage: Coverage, profile: Profile, *, stop: Stop | None = None, assembled: bool = True
) -> Verdict:
    """The first rule that applies wins. `requested` is None when the job ended before its pages were counted."""
    if stop is not None:
        return verdict_of_stop(stop)
    if requested is None:
        return Verdict.PARTIAL_RESUMABLE
    if not requested:
        return Verdict.UNKNOWN
    pages = coverage.closed(requested)
    if pages.having(PageState.MISSING) or not assembled:
        return Verdict.PARTIAL_RESUMABLE
    if pages.having(PageState.DAMAGED):
        return Verdict.FAILED
    if pages.clock_shaped:
        return Verdict.DEADLINE_DEGRADED
    fallbacks = pages.having(PageState.FALLBACK)
    # A review is outside the quality budget, unless that allows no fallback at all.
    charged = fallbacks - pages.fallbacks.get(Fallback.REVIEWED, NO_PAGES) if profile.max_fallback else fallbacks
    if pages.having(PageState.DOUBTFUL) or len(charged) > profile.fallback_allowance(len(requested)):
        return Verdict.UNKNOWN
    return Verdict.COMPLETE_WITH_DECLARED_FALLBACK if fallbacks else Verdict.COMPLETE_DECLARED_QUALITY


def exit_code(verdict: Verdict | None) -> ExitCode:
    if verdict in COMPLETE:
        return ExitCode.COMPLETE
    codes = {None: ExitCode.RUNNING, Verdict.FAILED: ExitCode.FAILED, Verdict.REJECTED_LIMIT: ExitCode.REJECTED}
    return codes.get(verdict, ExitCode.INCOMPLETE)
