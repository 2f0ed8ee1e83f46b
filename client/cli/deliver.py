"""Wait for one job in the foreground, and hand over its result."""

import asyncio
import time
import uuid
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import ExitCode
from ...render.output.formats import Form
from ...store.tenant import Store
from ...worker.local.home import Home
from ..batch.listing import absolute
from ..continuation import Resume
from ..intake.intake import label_of
from ..members import one_after_another
from ..outputs.destination import Destination, Written, shows_its_members
from ..outputs.folder_place import FolderPlace
from ..outputs.manifest import FILE_NAME, Manifest, origin_of
from ..outputs.place import Occupied, OutputPlace
from ..outputs.rendering import has_text
from ..result import Result
from . import summary
from .progress import Bar
from .terminal import emit, emit_receipt, say

if TYPE_CHECKING:
    from ..job import Job, OnProgress


class Deadline:
    """`--wait` is the whole command's budget, so the command line never resumes by itself."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds, self._start = seconds, time.monotonic()

    @property
    def left(self) -> float | None:
        return None if self._seconds is None else max(0.0, self._seconds - (time.monotonic() - self._start))

    @property
    def policy(self) -> Resume:
        outage = Resume().outage_seconds
        return Resume(attempts=0, outage_seconds=outage if self.left is None else min(outage, self.left))

    async def result_of(self, job: "Job", on_progress: "OnProgress") -> Result:
        result = await job.result(caller_budget=self.left, resume=Resume(attempts=0), on_progress=on_progress)
        result.receipt = result.receipt.but(budgets=result.receipt.budgets.but(caller_seconds=self._seconds))
        return result


async def wait_for(job: "Job", name: str, deadline: Deadline) -> Result:
    try:
        with Bar(name) as bar:
            return await deadline.result_of(job, bar.show_pages)
    except asyncio.CancelledError:
        say(f"{name}: the job goes on.", *(f"  {line}" for line in summary.how_to_return(job.id)))
        raise


def deliver(
    result: Result,
    names: Sequence[str],
    place: OutputPlace | None,
    store: Store,
    form: Form,
    arguments: Namespace,
    source: str | None = None,
) -> ExitCode:
    """`source` is given if it has been read anew."""
    receipt, target = result.receipt, place
    if not place and has_text(receipt) and not _goes_to_stdout(result, has_place=False, partial=arguments.partial):
        target, names = FolderPlace(str(_keeping_place(receipt.ids.job))), names[:1]
    destination = target and Destination(target, store, receipt.pages.asked, form, overwrite=arguments.overwrite)
    written = [each for name in names for each in destination.write_all(name, result, source)] if destination else []
    if place:
        _amend(place, written, source and origin_of(source, absolute([place.location])[0]))
    if arguments.json:
        emit_receipt(_as_written(receipt, names, written) if place else receipt)
    elif _goes_to_stdout(result, has_place=place is not None, partial=arguments.partial):
        result.source = label_of(names[0])
        emit(one_after_another(result, form))
    _sum_up(result, names, written, destination)
    return ExitCode.FAILED if any(each.withheld for each in written) else receipt.exit_code


def _as_written(receipt: Receipt, names: Sequence[str], written: Sequence[Written]) -> Receipt:
    """The one beside the text, which also names the files."""
    own = [each for each in written if each.name in names]
    return (own[-1].receipt if own else None) or receipt


def _goes_to_stdout(result: Result, *, has_place: bool, partial: bool) -> bool:
    return has_text(result.receipt) and (not has_place if result.complete else partial)


def _sum_up(result: Result, names: Sequence[str], written: Sequence[Written], destination: Destination | None) -> None:
    own = [each for each in written if each.name in names]
    members = [each for each in written if each.name not in names]
    say(*summary.of_receipt(names[0], result.receipt), *summary.of_members(members))
    if destination:
        say(*summary.of_outputs(own, written, destination.place, _former_members(destination, names, result, written)))


def _amend(place: OutputPlace, written: Sequence[Written], origin: str | None) -> None:
    """A batch that is writing there gives the rows itself."""
    if place.state(FILE_NAME):
        with suppress(Occupied), place.held(f"command-{uuid.uuid4().hex}"):
            Manifest(place).amend(written, origin)


def _former_members(
    destination: Destination, names: Sequence[str], result: Result, written: Sequence[Written]
) -> list[str]:
    """Those that an earlier version of the container held, and whose outputs are still there."""
    if not shows_its_members(result.receipt):
        return []
    present = {destination.stem(each.name) for each in written}
    return sorted(member for name in names for member in destination.members_here(name) - present)


def _keeping_place(job: str | None) -> Path:
    home = Home.from_environment()
    home.create()
    return home.partial_texts / str(job)
