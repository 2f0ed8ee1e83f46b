"""How long a lease a job's inspection gets, and whether it may do the whole job."""

from collections.abc import Sequence

from ...contract.job.short import SHORT_JOB_BYTES
from ...contract.job.state import JobState
from ...contract.job.tasks import Ending, Outcome
from ...contract.request.budgets import Budgets
from .batches import LEASE_GROWTH, LEAST_LEASE_SECONDS, MAX_LOSSES

_OPENED_BYTES_A_SECOND = 20e6


def may_finish(job: JobState) -> bool:
    """Whether a job's first task may go on to convert it. Only a caller with the default budgets needs no admission."""
    request = job.request
    plain = request.caller.budgets == Budgets() and not (request.profile.degrade_on_deadline or job.others)
    return plain and request.source.size <= SHORT_JOB_BYTES and not (job.coverage.pages or job.timeline.queued)


def inspection_lease(job: JobState, failures: Sequence[Outcome]) -> float | None:
    """None when the file has outrun so many leases that the processing budget is gone."""
    outrun = sum(failure.ending is Ending.LEASE for failure in failures)
    lease = job.ready.pacing.lease(job.request.source.size / _OPENED_BYTES_A_SECOND) * LEASE_GROWTH**outrun
    if not failures:
        return lease
    lease = min(lease, job.processing_budget - job.spent)
    return lease if lease >= LEAST_LEASE_SECONDS and len(failures) < MAX_LOSSES else None
