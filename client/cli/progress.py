"""The progress bar. Off a terminal there is none, and a batch's count goes out in a line now and then."""

import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn
from rich.table import Column

from ...contract.receipt.batch import BatchReceipt
from ...contract.receipt.receipt import Receipt
from .summary import duration
from .terminal import printable, say

_LOGGED_SECONDS = 10
_STAGES = {"lookup": "starting", "inspect": "inspecting", "admit": "starting", "assemble": "assembling"}


class Bar:
    def __init__(self, name: str) -> None:
        console = Console(stderr=True)
        self._progress = Progress(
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
        self._task = self._progress.add_task(printable(name), total=None, note="")
        self._told: str | None = None
        self._said = time.monotonic()

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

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
