"""What changed a job's text, in the order in which it happened, and what to do about each thing."""

from datetime import datetime
from typing import Literal

from ..model import Frozen, Open
from ..page.ranges import NO_PAGES, PageSet
from ..page.records import PageState
from . import account
from .receipt import Receipt
from .verdict import Verdict

ObservedCause = Literal[
    "none", "caller", "unknown", "admission", "boundary", "queue", "processing", "cancel", "machine", "content", "range"
]

_DO_NOT_PUBLISH = "Do not publish this text."


class Observation(Frozen):
    cause: Open[ObservedCause]
    pages: PageSet = NO_PAGES
    what: str
    action: str


class TaskTimes(Frozen):
    """One task of a job, as its history records it."""

    label: str
    scheduled: datetime
    claimed: datetime | None = None
    ended: datetime | None = None
    ending: str | None = None


class Explanation(Frozen):
    format: int = 1
    findings: tuple[Observation, ...]
    """The first is the first clock or verdict that changed the text."""
    receipt: Receipt
    tasks: tuple[TaskTimes, ...] = ()
    """Empty once Temporal has forgotten the job."""


def findings(receipt: Receipt) -> tuple[Observation, ...]:
    if whole := _of_the_whole(receipt):
        return (whole,)
    action = "It can be published" + (", if what its notes name does not matter." if receipt.pages.notes else ".")
    nothing = Observation(cause="none", what="No clock and no fallback changed the text.", action=action)
    return tuple(_of_the_text(receipt)) or (nothing,)


def _of_the_whole(receipt: Receipt) -> Observation | None:
    """For a job that has no text to speak of."""
    job = receipt.ids.job
    if receipt.continuation.state == "processing_continues":
        waited = receipt.timeout is not None and receipt.timeout.source == "caller"
        what = "The job goes on, and no clock has cut it short." + " Only the caller's wait has ended." * waited
        action = f"Do not submit a copy. Attach: unabridged resume {job}"
        return Observation(cause="caller" if waited else "none", what=what, action=action)
    if receipt.continuation.state == "unknown":
        closed = receipt.continuation.server_state == "closed"
        step = "Convert it again: unabridged resume" if closed else "Check the server and workers: unabridged status"
        action = f"{_DO_NOT_PUBLISH} {step} {job}"
        return Observation(cause="unknown", what=receipt.continuation.problem or "", action=action)
    if receipt.stop:
        refused = receipt.verdict is Verdict.REJECTED_LIMIT
        what = f"It was {'refused' if refused else 'stopped'} ({receipt.stop.reason}), and has no text."
        return Observation(cause="admission" if refused else "boundary", what=what, action=receipt.stop.message)
    if account.reason(receipt) == "newer_release":
        action = f"{_DO_NOT_PUBLISH} {account.UPGRADE}"
        return Observation(cause="unknown", what=account.FROM_A_NEWER_RELEASE, action=action)
    return None


def _of_the_text(receipt: Receipt) -> list[Observation]:
    # A page was read before the job gave up on any other, and pages go out in order.
    found = sorted(
        _of_pages(receipt), key=lambda finding: (bool(finding.pages & receipt.pages.missing), finding.pages.first)
    )
    if not receipt.complete and not receipt.pages.missing and receipt.verdict is Verdict.PARTIAL_RESUMABLE:
        found.append(_unfinished(receipt, NO_PAGES, account.faults(receipt)[-1]))
    if receipt.members and receipt.members.whole < receipt.members.total:
        action = f"{_DO_NOT_PUBLISH} The receipts of the documents in it say why."
        found.append(Observation(cause="content", what=account.faults(receipt)[-1], action=action))
    if receipt.scope == "range":
        what = f"The caller asked for {account.name_pages(receipt.pages.requested, receipt.pages.unit)} only."
        found.append(Observation(cause="range", what=what, action="Publish it as a range, never as the document."))
    return found


def _of_pages(receipt: Receipt) -> list[Observation]:
    hurried = NO_PAGES
    for fallback in receipt.fallbacks:
        hurried |= fallback.pages if fallback.cause == "deadline" else NO_PAGES
    found: list[Observation] = []
    for fault in receipt.pages.faults:
        what = account.fault_line(fault.pages, receipt.pages.unit, fault.state, fault.reason)
        if fault.state is PageState.MISSING:
            found.append(_unfinished(receipt, fault.pages, what))
        elif fault.pages & hurried:
            what += (
                f" The processing budget of {receipt.budgets.processing_seconds:g} s did not cover the declared route."
            )
            action = f"It was not cached. Convert those pages properly: unabridged resume {receipt.ids.job}"
            found.append(Observation(cause="processing", pages=fault.pages, what=what, action=action))
        elif fault.pages & PageSet.of(review.page for review in receipt.reviews):
            found.append(
                Observation(cause="content", pages=fault.pages, what=what, action="The receipt says who, and when.")
            )
        else:
            found.append(
                Observation(cause="content", pages=fault.pages, what=what, action=_for_content(receipt, fault.state))
            )
    return found


def _for_content(receipt: Receipt, state: PageState) -> str:
    if state is PageState.DAMAGED:
        return f"{_DO_NOT_PUBLISH} No budget will help; get a sound copy of the file."
    if state is PageState.DOUBTFUL:
        return f"{_DO_NOT_PUBLISH} No budget will help; act on the reason, or settle it with `unabridged review`."
    if receipt.cache.admission == "fallback":
        quarantine = f"unabridged cache quarantine --artifact {receipt.ids.artifact} --reason fallback"
        return f"It is not canonical. If that route will not do, use --max-fallback 0 and: {quarantine}"
    return "It was not cached. If that route will do, allow it with --max-fallback."


def _unfinished(receipt: Receipt, pages: PageSet, what: str) -> Observation:
    resume, times = f"unabridged resume {receipt.ids.job}", receipt.times
    clocks = f" It queued for {times.queue_seconds:.1f} s and was processed for {times.processing_seconds:.1f} s."
    cause: ObservedCause = (
        receipt.timeout.source if receipt.timeout else "cancel" if receipt.continuation.cancelled else "machine"
    )
    actions: dict[ObservedCause, str] = {
        "queue": "This is capacity, and a larger processing budget will not help. Add workers or raise --queue-budget",
        "processing": "Queue time took none of the budget. Raise --processing-budget, or leave it at its default",
        "cancel": "If the text is still wanted, resume it",
        "machine": "Check the workers' memory cap and logs, and the store",
    }
    action = actions.get(cause, "Resume it")
    return Observation(cause=cause, pages=pages, what=what + clocks, action=f"{action}: {resume}")
