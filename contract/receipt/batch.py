"""What became of many documents: a batch's receipt, and the members' lines in a container's."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from ..model import Frozen, Open
from .verdict import COMPLETE, ExitCode, Verdict

_GRAVEST_FIRST = (Verdict.PARTIAL_RESUMABLE, Verdict.FAILED, Verdict.DEADLINE_DEGRADED, Verdict.UNKNOWN)


class Tally(Frozen):
    """How many documents have each verdict."""

    verdicts: dict[str, int] = {}

    @classmethod
    def of(cls, verdicts: Iterable[str | None]) -> "Tally":
        return cls(verdicts=Counter(str(verdict or Verdict.UNKNOWN) for verdict in verdicts))

    @property
    def done(self) -> int:
        return sum(self.verdicts.values())

    @property
    def whole(self) -> int:
        """How many are complete."""
        return sum(self.verdicts.get(verdict, 0) for verdict in COMPLETE)

    def counting(self, other: "Tally") -> dict[str, int]:
        return dict(Counter(self.verdicts) + Counter(other.verdicts))


class MemberLines(Tally):
    batch: str | None = None
    total: int = 0
    """The members that are documents."""
    skipped: int = 0
    """The other files in it."""

    def over(self, own: Verdict) -> Verdict:
        """The verdict of a container whose own text has this one."""
        found = {own, *(Verdict.FAILED if each == Verdict.REJECTED_LIMIT else each for each in self.verdicts)}
        if own is Verdict.REJECTED_LIMIT:
            return own
        if self.batch is None or self.done < self.total:
            return Verdict.PARTIAL_RESUMABLE
        if found <= set(COMPLETE):
            return COMPLETE[Verdict.COMPLETE_WITH_DECLARED_FALLBACK in found]
        return next((verdict for verdict in _GRAVEST_FIRST if verdict in found), Verdict.UNKNOWN)


class BatchReceipt(Tally):
    """Its field names are public. A container counts as one document, with the verdict that its members give it."""

    schema_version: int = 1
    batch: str
    state: Open[Literal["running", "finished", "unknown"]] = "running"
    total: int = 0
    unchanged: int = 0
    """The documents that are done because an earlier run's output still stands."""
    open: int = 0
    cancelled: bool = False
    problem: str | None = None
    """Why it ended early, or why its state is unknown."""
    submitted: datetime | None = None
    finished: datetime | None = None

    @property
    def complete(self) -> bool:
        return self.state == "finished" and self.whole == self.total and not self.problem

    def once_closed(self) -> "BatchReceipt":
        """For a batch whose workflow is not open."""
        terminated = "It was terminated. Its finished documents are kept."
        return self if self.state == "finished" else self.but(state="finished", problem=terminated)

    @property
    def exit_code(self) -> ExitCode:
        if self.state == "finished":
            return ExitCode.COMPLETE if self.complete else ExitCode.FAILED
        return ExitCode.RUNNING if self.state == "running" else ExitCode.INCOMPLETE
