"""Several callers, one job: what attaching changes, and what each caller is told."""

from ..receipt.receipt import Receipt, ServerState
from ..receipt.stop import StopReason
from ..receipt.verdict import Verdict
from ..request import identity
from ..request.request import Caller
from .state import JobState, Start

_CLOCK_SHAPED = (Verdict.PARTIAL_RESUMABLE, Verdict.DEADLINE_DEGRADED, Verdict.REJECTED_LIMIT)
_LOCKED = (StopReason.ENCRYPTED, StopReason.COPY_RESTRICTED)
_OF_THE_BYTES = (
    StopReason.EMPTY,
    StopReason.MALFORMED,
    StopReason.TOO_LARGE,
    *_LOCKED,
)
_OF_THE_STORE = (StopReason.STORAGE_FULL, StopReason.NOT_FOUND)
_CLOSING = ("assemble", "publish")


def attach(job: JobState, caller: Caller) -> JobState:
    first = job.request.caller
    if caller.operation == first.operation or caller in job.others:
        return job
    if job.cancelled or job.stage in _CLOSING:
        return job.but(others=(*job.others, caller), late=(*job.late, caller.operation))
    allowance = job.allowance.raised_by(caller.budgets)
    differs = caller.refresh or (caller.budgets, caller.room) != (first.budgets, first.room)
    return job.but(
        allowance=allowance,
        starved=job.starved and allowance.queue_seconds == job.allowance.queue_seconds,
        degrading=job.degrading and allowance == job.allowance,
        others=(*job.others, caller) if differs or job.request.source.locked else job.others,
    )


def unserved(job: JobState, verdict: Verdict) -> tuple[Caller, ...]:
    """The callers who get a run of their own: this one's end was not their doing, or they asked for a refresh."""

    def needs_a_run(caller: Caller) -> bool:
        if job.holds_members and caller.room != job.request.caller.room and not job.cancelled:
            return True
        if caller.operation in job.late:
            return caller.refresh or job.cancelled or verdict in _CLOCK_SHAPED
        return not job.cancelled and (caller.refresh or verdict is Verdict.REJECTED_LIMIT)

    return tuple(filter(needs_a_run, job.others))


def next_start(job: JobState, callers: tuple[Caller, ...]) -> Start:
    """A run that starts now serves every refresh that was waiting."""
    first = callers[0].but(refresh=any(caller.refresh for caller in callers))
    return Start(request=job.request.but(caller=first), attached=tuple(c.but(refresh=False) for c in callers[1:]))


def addressed(receipt: Receipt, operation: str) -> Receipt:
    """The job's own receipt as one caller gets it. Only the caller who started the run caused its work."""
    if operation == receipt.ids.operation:
        return receipt
    adoption = "cache" if receipt.cache.lookup == "hit" else "attached"
    return receipt.but(
        ids=receipt.ids.but(operation=operation),
        continuation=receipt.continuation.but(adoption=adoption, new_compute=False),
    )


def unknown(last: Receipt, problem: str, server_state: ServerState = "unknown") -> Receipt:
    """The last thing known of a job whose state cannot be learned. It never says that processing continues."""
    continuation = last.continuation.but(
        state="unknown", server_state=server_state, retry_after_seconds=None, problem=problem
    )
    return last.but(verdict=Verdict.UNKNOWN, continuation=continuation)


def going_on(last: Receipt, server_state: ServerState) -> Receipt:
    """The last thing known of an open job whose workers are too busy to say more."""
    continuation = last.continuation.but(state="processing_continues", server_state=server_state, problem=None)
    return last.but(verdict=None, continuation=continuation)


def terminated(last: Receipt) -> Receipt:
    return unknown(last, "The job's run was terminated or failed. Its finished pages are kept.", "closed")


def supersedes(receipt: Receipt, earlier: Receipt) -> bool:
    """Whether an outcome replaces earlier output. One that says nothing about the document does not."""
    if receipt.stop and receipt.stop.reason in _LOCKED and _may_have_unlocked(earlier, receipt):
        return False
    if receipt.ids.job is None:
        return receipt.stop is not None and receipt.stop.reason in _OF_THE_BYTES
    if receipt.ids.job != earlier.ids.job:
        return True
    if receipt.continuation.state != "finished" or (receipt.stop and receipt.stop.reason in _OF_THE_STORE):
        return False
    return receipt.verdict not in _CLOCK_SHAPED or (receipt.stop is None and not earlier.complete)


def _may_have_unlocked(earlier: Receipt, locked: Receipt) -> bool:
    """A run that lacks the password learns nothing new. A receipt without `files` did not say what it unlocked."""
    if earlier.ids.locked is None:
        return earlier.files is None
    return locked.ids.source is None or identity.digest_in(locked.ids.source) == earlier.ids.locked


def is_same_version(receipt: Receipt, earlier: Receipt) -> bool:
    """Whether files that were cut from the earlier one, in other formats, may stay beside this one."""
    same_text = (receipt.ids.source, receipt.ids.result) == (earlier.ids.source, earlier.ids.result)
    return same_text and receipt.verdict == earlier.verdict
