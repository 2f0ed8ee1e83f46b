"""How many of a batch's documents are open, and when it takes more."""

from collections.abc import Collection

from ...contract.job.batch import MOST_OPEN_JOBS, WINDOW_BYTES, BatchStart, Fed, Ticket

_LARGE_JOBS_PER_CHILD = 2


def window_of(batch: BatchStart) -> int:
    return min(batch.jobs_per_child * batch.children, MOST_OPEN_JOBS)


def goes_on(batch: BatchStart) -> bool:
    return batch.cursor < batch.length and not (batch.receipt.cancelled or batch.receipt.problem)


def looks_again(batch: BatchStart) -> bool:
    return batch.looks_again and not (goes_on(batch) or batch.receipt.cancelled or batch.receipt.problem)


def after_looking(batch: BatchStart, fed: Fed) -> BatchStart:
    if (listed := fed.listed) is None:
        return batch.but(looks_again=False)
    receipt = batch.receipt.but(total=listed.total, verdicts=listed.verdicts, unchanged=listed.unchanged)
    return batch.but(receipt=receipt, cursor=0, length=fed.length)


def room_for(batch: BatchStart, running: Collection[Ticket], uncollected: int) -> int:
    """How many to ask for now. It is half the window or nothing, so that one asking serves many documents."""
    window = window_of(batch)
    heavy = sum(ticket.request.source.size for ticket in running) > WINDOW_BYTES
    if not goes_on(batch) or uncollected > window or (heavy and len(running) >= _LARGE_JOBS_PER_CHILD * batch.children):
        return 0
    return window - len(running) if 2 * len(running) <= window else 0


def after_answer(batch: BatchStart, fed: Fed) -> BatchStart:
    receipt = batch.receipt
    return batch.but(
        receipt=receipt.but(verdicts=receipt.counting(fed.tally), problem=receipt.problem or fed.problem),
        cursor=max(batch.cursor, fed.cursor),
        children=max(batch.children, fed.children),
    )
