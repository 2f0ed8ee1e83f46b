"""When a job's pages are joined, in which lane, and under how long a lease."""

from ...contract.job.state import JobState
from ...contract.job.tasks import Assemble, PageBatch
from ...contract.page.coverage import Coverage
from ...contract.page.ranges import PageSet
from ...contract.page.records import PageClass, PageState
from .batches import LEASE_GROWTH, halted, task_fields

_ASSEMBLY_PAGE_SECONDS = 0.002


def assembly_task(job: JobState, failures: int) -> Assemble | None:
    """None when there is nothing to join, or no use in trying.

    Its lease is not bound by the processing budget, or a job that ran out could not deliver the pages it has.
    """
    wanted = job.stage == "assemble" and job.coverage.read and job.result is None
    if not (wanted and job.shape and job.requested) or halted(job.but(cancelled=False)):
        return None
    lease = job.ready.pacing.lease(_assembly_seconds(job, job.coverage.read)) * LEASE_GROWTH**failures
    gaps = job.coverage.within(job.coverage.having(PageState.MISSING, PageState.DAMAGED))
    return Assemble(**task_fields(job, lease), shape=job.shape, requested=job.requested, gaps=gaps)


def assembly_after(job: JobState, batch: PageBatch) -> Assemble | None:
    """For a batch that is the whole of a short job. Its lease fits in the claim's allowance for staging."""
    if batch.pages != job.requested or batch.quick or batch.recheck or job.shape is None:
        return None
    pacing = job.ready.pacing
    lease = min(pacing.lease(_assembly_seconds(job, batch.pages)), pacing.staging_seconds / 2)
    task = Assemble(**task_fields(job, lease), shape=job.shape, requested=batch.pages, gaps=Coverage())
    return None if _is_long(job, batch.pages) else task


def assembly_is_heavy(job: JobState) -> bool:
    """A long assembly takes its turn among the batches, and leaves the inspection lane to small jobs."""
    return _is_long(job, job.coverage.read) and not (job.starved or job.cancelled)


def _is_long(job: JobState, pages: PageSet) -> bool:
    return _assembly_seconds(job, pages) > job.ready.pacing.batch_seconds / 2


def _assembly_seconds(job: JobState, pages: PageSet) -> float:
    return len(pages) * _ASSEMBLY_PAGE_SECONDS + job.survey.work.get(PageClass.OFFICE, 0.0)
