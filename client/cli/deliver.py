"""Wait for one job in the foreground, and hand over its result."""

import asyncio
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ...contract.page.ranges import PageSet
from ...contract.receipt.verdict import ExitCode
from ...render.output.formats import Form
from ...worker.local.home import Home
from ..continuation import Resume
from ..intake.intake import label_of
from ..job import Job, OnProgress
from ..result import Result
from . import summary
from .outputs import Outputs, has_text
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
    result: Result, names: Sequence[str], folder: Path | None, pages: PageSet | None, form: Form, arguments: Namespace
) -> ExitCode:
    receipt, written, kept = result.receipt, [], []
    if folder:
        for name in names:
            outputs = Outputs(folder, name, pages, form)
            receipt, path = outputs.write(result)
            written += [path] if path else []
            kept += [old for old in (outputs.complete, outputs.partial) if path is None and old.exists()]
    elif has_text(result) and not (result.complete or arguments.partial):
        written += filter(None, Outputs(_keeping_place(receipt.ids.job), names[0], pages, form).write(result)[1:])
    if arguments.json:
        emit_receipt(receipt)
    elif has_text(result) and (not folder if result.complete else arguments.partial):
        result.source = label_of(names[0])
        emit(result.stream(form, partial=True))
    where = "Written to" if result.complete else "The incomplete text is in"
    say(*summary.of_receipt(names[0], receipt), *(f"  {where} {path}" for path in written))
    say(*(f"  {path} was there before, and is left as it is." for path in kept))
    return receipt.exit_code


def _keeping_place(job: str | None) -> Path:
    home = Home.from_environment()
    home.create()
    return home.partial_texts / str(job)
