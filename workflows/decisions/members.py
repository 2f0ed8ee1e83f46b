"""A container's members: how they are unpacked, and the batch that they make."""

from ...contract.job.batch import BatchStart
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


def unpacking_task(job: JobState, failures: int) -> Unpacking:
    lease = job.ready.pacing.lease(job.request.source.size / _UNPACKED_BYTES_A_SECOND) * LEASE_GROWTH**failures
    return Unpacking(**task_fields(job, lease), batch=identity.members_id(job.request))


def batch_of(job: JobState, batch: str, unpacked: Unpacked) -> BatchStart:
    return BatchStart(
        tenant=job.request.tenant,
        receipt=BatchReceipt(batch=batch, total=unpacked.documents),
        length=unpacked.documents + unpacked.skipped,
        jobs_per_child=1 if job.request.caller.nesting else _JOBS_PER_CHILD,
        children=job.children,
    )
