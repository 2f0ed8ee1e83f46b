"""The progress bar. Off a terminal there is none, and a batch's count goes out in a line now and then."""

import time
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from ...contract.receipt.batch import BatchReceipt
from ...contract.receipt.receipt import Receipt
from .summary import duration
from .terminal import printable, say

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_LOGGED_SECONDS = 10
_STAGES = {"lookup": "starting", "inspect": "inspecting", "admit": "starting", "assemble": "assembling"}


class Bar:
    """It appears with the first news, so that a short job does not pay for loading it."""

    def __init__(self, name: str) -> None:
        self._name, self._shown = name, ExitStack()
        self._told: str | None = None
        self._said = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._shown.close()

    @cached_property
    def _progress(self) -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn
        from rich.table import Column

        console = Console(stderr=True)
        progress = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=36)),
            BarColumn(bar_width=24),
            MofNCompleteColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_terminal,
            speed_estimate_period=120,
        )
        progress.add_task(printable(self._name), total=None, note="")
        return progress if progress.disable else self._shown.enter_context(progress)

    @property
    def _task(self) -> "TaskID":
        return self._progress.task_ids[0]

    def show_pages(self, receipt: Receipt) -> None:
        self.warn(receipt)
        continuation, left = receipt.continuation, receipt.estimate.remaining_wall_seconds
        note = _STAGES.get(continuation.stage or "") or f"{receipt.pages.unit}s, about {duration(left or 0)} left"
        if continuation.server_state == "scheduled" or continuation.state == "unknown":
            note = "waiting"
        total = len(receipt.pages.requested) or None
        self._progress.update(self._task, total=total, completed=receipt.pages.done, note=note)

    def show_files(self, batch: BatchReceipt, waiting: str | None) -> None:
        self._progress.update(self._task, total=batch.total, completed=batch.done)
        left = self._progress.tasks[0].time_remaining
        note = f"files, about {duration(left)} left" if left else "files"
        self._progress.update(self._task, note=note)
        if waiting and waiting != self._told:
            say(f"{waiting} Waiting for that to change.")
        self._told = waiting
        if self._progress.disable and time.monotonic() - self._said > _LOGGED_SECONDS:
            self._said = time.monotonic()
            say(f"{batch.done:,} of {batch.total:,} {note}")

    def warn(self, receipt: Receipt) -> None:
        news, start = None, receipt.times.scheduled_for
        if receipt.continuation.server_state == "scheduled" and start:
            news = f"The workers are busy. The job is scheduled to start by {start.astimezone():%X}."
        if news and news != self._told:
            say(news)
            self._told = news
