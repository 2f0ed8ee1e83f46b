"""Wait for one job in the foreground, and hand over its result."""

import asyncio
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ...render.output.formats import Form
from ...render.output.markdown import member_heading
from ...worker.local.home import Home
from ..batch.destination import Destination, FolderDestination, Written
from ..batch.outputs import has_text
from ..continuation import Resume
from ..intake.intake import label_of
from ..job import Job, OnProgress
from ..result import Result
from . import summary
from .progress import Bar
from .terminal import emit, emit_receipt, say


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

    async def result_of(self, job: Job, on_progress: OnProgress) -> Result:
        result = await job.result(caller_budget=self.left, resume=Resume(attempts=0), on_progress=on_progress)
        result.receipt = result.receipt.but(budgets=result.receipt.budgets.but(caller_seconds=self._seconds))
        return result


async def wait_for(job: Job, name: str, deadline: Deadline) -> Result:
    try:
        with Bar(name) as bar:
            return await deadline.result_of(job, bar.show_pages)
    except asyncio.CancelledError:
        say(f"{name}: the job goes on.", *(f"  {line}" for line in summary.how_to_return(job.id)))
        raise


def deliver(
    result: Result, names: Sequence[str], destination: Destination | None, form: Form, arguments: Namespace
) -> list[Written]:
    receipt, place = result.receipt, destination
    if not destination and has_text(result) and not (result.complete or arguments.partial):
        place, names = FolderDestination(str(_keeping_place(receipt.ids.job)), receipt.pages.asked, form), names[:1]
    written = [each for name in names for each in place.write_all(name, result)] if place else []
    own = [each for each in written if each.name in names]
    if arguments.json:
        emit_receipt(own[-1].receipt or receipt if destination and own else receipt)
    elif has_text(result) and (not destination if result.complete else arguments.partial):
        result.source = label_of(names[0])
        _print(result, form)
    say(*summary.of_receipt(names[0], receipt), *summary.of_members([each for each in written if each not in own]))
    for each in own:
        if each.text:
            say(f"  {'Written to' if result.complete else 'The incomplete text is in'} {each.text}")
        elif destination and (standing := destination.receipt(each.name)) and standing.output:
            say(f"  The text of {each.name} that was in {destination.location} before is left as it is.")
    return written


def _print(result: Result, form: Form) -> None:
    """A container's members follow it. In Markdown each is under its name, and in JSON it is the next value."""
    for each in result.walk():
        if each is not result and form.format == "markdown":
            emit([member_heading(each.source or "")])
        emit(each.stream(form, partial=True))


def _keeping_place(job: str | None) -> Path:
    home = Home.from_environment()
    home.create()
    return home.partial_texts / str(job)
