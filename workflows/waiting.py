"""How a workflow that answers queries waits."""

import asyncio
from collections.abc import Callable

from temporalio import workflow


class RanAhead(Exception):
    """Events reached the workflow outside a workflow task. The query fails, and the worker forgets the run."""


class Waiter:
    """A worker that loads a run for a query is also given the events that await the next workflow task.

    The SDK acts on them at the last task's time, and later sends those commands, which no replay would give.
    """

    def __init__(self, on_cancel: Callable[[], None]) -> None:
        self._on_cancel = on_cancel
        self._length: int = 0
        self._size: int = 0

    async def until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        """Every wait goes through here, so that Temporal's cancel becomes a fact of the work and not an error."""
        while True:
            try:
                return await workflow.wait_condition(lambda: self._is_in_a_task() and condition(), timeout=seconds)
            except TimeoutError:
                return None
            except asyncio.CancelledError:
                self._on_cancel()

    def _is_in_a_task(self) -> bool:
        """The history's length follows every event, and its size only the start of a task."""
        info = workflow.info()
        length, size = info.get_current_history_length(), info.get_current_history_size()
        if length > self._length and size == self._size > 0:
            raise RanAhead
        self._length, self._size = length, size
        return True
