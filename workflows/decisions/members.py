"""A container's members: how they are unpacked, and the batch that they make."""

from ...contract.job.batch import JOBS_PER_CHILD, BatchStart
from ...contract.job.state import JobState
from ...contract.job.tasks import Unpacked, Unpacking
from ...contract.receipt.batch import BatchReceipt
from ...contract.receipt.stop import Stop, StopReason
from ...contract.request import identity
from .batches import LEASE_GROWTH, task_fields

MOST_UNPACKINGS = 4
NOT_UNPACKED = Stop(
    reason=StopReason.MALFORMED,
    message="The files in it could not be taken out. Unpack it with another program, and convert the folder.",
)
_UNPACKED_BYTES_A_SECOND = 2e6
_JOBS_PER_CHILD = 4
"""Fewer than a folder's, since the windows of containers within containers multiply. Further in, it is one."""
_LONG_CONTAINER = 200
"""With so many documents it is worked as a folder is, since a narrow window costs Temporal more for each."""


def unpacking_task(job: JobState, failures: int) -> Unpacking:
    lease = job.ready.pacing.lease(job.request.source.size / _UNPACKED_BYTES_A_SECOND) * LEASE_GROWTH**failures
    return Unpacking(**task_fields(job, lease), batch=identity.members_id(job.request))


def batch_of(job: JobState, batch: str, unpacked: Unpacked) -> BatchStart:
    jobs = JOBS_PER_CHILD if unpacked.documents >= _LONG_CONTAINER else _JOBS_PER_CHILD
    return BatchStart(
        tenant=job.request.tenant,
        receipt=BatchReceipt(batch=batch, total=unpacked.documents),
        length=unpacked.documents + unpacked.skipped,
        jobs_per_child=1 if job.request.caller.nesting else jobs,
        children=job.children,
    )
