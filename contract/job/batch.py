"""A batch's state, and what it exchanges with whoever holds its list. Documents go by their places in that list."""

from ..model import Frozen
from ..receipt.batch import BatchReceipt, Tally
from ..receipt.receipt import Receipt
from ..request.request import Request, Tenant

JOBS_PER_CHILD = 12
MOST_OPEN_JOBS = 200
WINDOW_BYTES = 256 * 1024**2
"""Of the sources in one feeding. So the store holds a few times this of a batch, or a few files that are larger."""


class ListEntry(Frozen):
    """It has a name, so it is stored and never sent through Temporal. With neither field, it is no document."""

    name: str
    request: Request | None = None
    stopped: Receipt | None = None


class Ticket(Frozen):
    index: int
    request: Request
    run: str | None = None
    """The run that the batch started for it."""


class EndedJob(Frozen):
    index: int
    receipt: Receipt


class BatchStart(Frozen):
    """The workflow's input, and all of its state."""

    format: int = 1
    tenant: Tenant
    receipt: BatchReceipt
    length: int
    """Of the list."""
    feeder: str | None = None
    """The task queue of the process that holds the list and writes the outputs. None is a list in the store."""
    looks_again: bool = False
    """At the end of the list, the feeder is asked whether a later command wants the sources listed anew."""
    jobs_per_child: int = JOBS_PER_CHILD
    children: int = 1
    cursor: int = 0
    open: tuple[Ticket, ...] = ()


class Feed(Frozen):
    tenant: str
    batch: str
    cursor: int
    room: int


class Fed(Frozen):
    cursor: int
    tickets: tuple[Ticket, ...] = ()
    tally: Tally = Tally()
    """Of the documents that were stopped before they had a job."""
    children: int = 1
    problem: str | None = None
    """Why nothing more should be started."""
    listed: BatchReceipt | None = None
    """The counts so far of a new list, which takes the place of one that has ended."""
    length: int = 0


class Collect(Frozen):
    tenant: str
    batch: str
    ended: tuple[EndedJob, ...]


class Attend(Frozen):
    """Wait for a job as one of its callers."""

    request: Request
    run: str | None = None
    """The run to wait for. With None, attach to the one that is open."""


class BatchNotice(Frozen):
    tenant: str
    receipt: BatchReceipt
