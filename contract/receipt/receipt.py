"""The receipt. Its field names are public: add to them, and never rename or remove one."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import Field

from ..model import Frozen, Open
from ..page.ranges import NO_PAGES, PageSet
from ..page.records import PageClass, PageState, Unit
from ..page.result import Scope
from ..page.settling import ReviewLine
from ..request.budgets import IfBusy
from ..request.identity import KEY_VERSION
from ..request.profile import Cause, Fallback, Profile, ProfileName
from .batch import MemberLines
from .cache import CacheClass, LookupOutcome, Refusal
from .stop import Stop
from .verdict import COMPLETE, ExitCode, Verdict, exit_code

RECEIPT_FORMAT = 1

Stage = Literal["lookup", "inspect", "admit", "convert", "assemble", "publish"]
ServerState = Literal["scheduled", "queued", "running", "closed", "unknown"]


class Ids(Frozen):
    operation: str | None = None
    job: str | None = None
    run: str | None = None
    source: str | None = None
    locked: str | None = None
    """The SHA-256 of the locked file, where the source is its unlocked copy."""
    artifact: str | None = None
    artifact_run: str | None = None
    result: str | None = None


class BudgetLines(Frozen):
    caller_seconds: float | None = None
    queue_seconds: float | None = None
    processing_seconds: float | None = None
    longest_lease_seconds: float | None = None
    fallback_pages: int | None = None
    policy_version: int | None = None


class Objective(Frozen):
    seconds: float | None = None
    met: bool | None = None
    if_busy: Open[IfBusy] | None = None


class Times(Frozen):
    submitted: datetime | None = None
    scheduled_for: datetime | None = None
    queued: datetime | None = None
    claimed: datetime | None = None
    processing_started: datetime | None = None
    finished: datetime | None = None
    queue_seconds: float = 0.0
    processing_seconds: float = 0.0
    conversion_seconds: float = 0.0
    """The part of processing that the estimate is of: the batches, without inspection and assembly."""


class Timeout(Frozen):
    source: Open[Literal["caller", "queue", "processing"]]
    stage: Open[Stage] | None = None


class EstimateLines(Frozen):
    seconds: float | None = None
    remaining_seconds: float | None = None
    remaining_wall_seconds: float | None = None
    children: int | None = None
    version: str | None = None


class Continuation(Frozen):
    state: Open[Literal["finished", "processing_continues", "unknown"]] = "finished"
    server_state: Open[ServerState] = "closed"
    stage: Open[Stage] | None = None
    retry_after_seconds: float | None = None
    resume_ordinal: int = 0
    cumulative_wait_seconds: float = 0.0
    max_resumes: int | None = None
    max_wait_seconds: float | None = None
    min_delay_seconds: float | None = None
    max_delay_seconds: float | None = None
    adoption: Open[Literal["none", "attached", "cache"]] = "none"
    new_compute: bool = False
    cancelled: bool = False
    handed_on: tuple[str, ...] = ()
    """The operations that this run could not serve, and passed to the job's next run."""
    problem: str | None = None
    """Why the state is unknown."""


class Fault(Frozen):
    pages: PageSet
    state: Open[PageState]
    reason: str | None


class PageLines(Frozen):
    unit: Open[Unit] = "page"
    total: int | None = None
    asked: PageSet | None = None
    """The range as it was given, which may run past the last page."""
    requested: PageSet = NO_PAGES
    attempted: int = 0
    done: int = 0
    accepted: int = 0
    reused: int = 0
    duplicates: int = 0
    blank: PageSet = NO_PAGES
    preserved: PageSet = NO_PAGES
    missing: PageSet = NO_PAGES
    doubtful: PageSet = NO_PAGES
    damaged: PageSet = NO_PAGES
    classes: dict[Open[PageClass], PageSet] = {}
    routes: dict[str, PageSet] = {}
    faults: tuple[Fault, ...] = ()
    notes: dict[str, PageSet] = {}


class FallbackLine(Frozen):
    reason: Open[Fallback]
    cause: Open[Cause]
    pages: PageSet
    count: int


class CacheLines(Frozen):
    lookup: Open[LookupOutcome] | None = None
    candidate_verdict: Open[Verdict] | None = None
    admission: Open[CacheClass | Literal["refused"]] | None = None
    reason: Open[Refusal] | None = None
    key: str | None = None
    key_version: int = KEY_VERSION


class Output(Frozen):
    """The file that the command line wrote beside a receipt."""

    form: str
    sha256: str
    beside: tuple[str, ...] = ()
    """The figures, tables and searchable copy that it wrote too, from the receipt's folder."""


class Files(Frozen):
    """The record of which files beside a receipt are ours. Each goes by what its name adds to the document's."""

    ours: dict[str, str] = {}
    """The SHA-256 of what we last wrote there."""
    current: tuple[str, ...] = ()
    """Those that were made from this receipt's text, in whatever format."""
    withheld: tuple[str, ...] = ()
    """Where the user's file stands, and this receipt's text could not be put."""
    origin: str | None = None
    """A digest of the source's path, by which a sync knows the outputs as that source's without a manifest."""
    seal: str | None = None
    """A digest of the receipt's own file."""


class NewerProfile(Profile):
    """A profile that only a newer release has. It can be shown, and never run."""

    name: Open[ProfileName] = "standard"


class Receipt(Frozen):
    schema_version: int = RECEIPT_FORMAT
    verdict: Open[Verdict] | None = None
    scope: Open[Scope] = "document"
    stop: Stop | None = None
    ids: Ids = Ids()
    media_type: str | None = None
    profile: Profile | NewerProfile = Field(default=Profile(), union_mode="left_to_right")
    engines: dict[str, str] = {}
    classification: Open[PageClass] | None = None
    budgets: BudgetLines = BudgetLines()
    objective: Objective = Objective()
    times: Times = Times()
    timeout: Timeout | None = None
    estimate: EstimateLines = EstimateLines()
    continuation: Continuation = Continuation()
    pages: PageLines = PageLines()
    fallbacks: tuple[FallbackLine, ...] = ()
    reviews: tuple[ReviewLine, ...] = ()
    members: MemberLines | None = None
    cache: CacheLines = CacheLines()
    output: Output | None = None
    files: Files | None = None

    @property
    def complete(self) -> bool:
        """Every requested page is there at a declared quality. `scope` says whether that is the whole document."""
        return self.verdict in COMPLETE and self.continuation.state == "finished" and self.scope in get_args(Scope)

    @property
    def exit_code(self) -> ExitCode:
        code = exit_code(self.verdict)
        return ExitCode.INCOMPLETE if code is ExitCode.COMPLETE and not self.complete else code


class Standing(Frozen):
    """A job in brief. It lives in the workflow's memo, which Temporal serves without a worker."""

    tenant: str
    verdict: Open[Verdict] | None = None
    pages_done: int = 0
    pages_total: int | None = None
    remaining_seconds: float = 0.0
    """Admitted work only, so that jobs scheduled for later do not wait for each other."""
