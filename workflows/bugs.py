"""Which errors end a run, and which leave its task to be tried again."""

from collections.abc import Generator
from contextlib import contextmanager

from temporalio.exceptions import ApplicationError

from ..contract.errors import NewerRelease


@contextmanager
def bugs_fail_the_run() -> Generator[None]:
    """Retrying a bug for ever would block the job's id, whereas a new run starts from the checkpoints.

    A history that does not replay and a payload that does not decode are met outside the workflow's code, so they
    fail only the task, and a newer worker can take it. The worker's `workflow_failure_exception_types` cannot tell
    the two kinds apart: with `Exception` in it, both fail the run.
    """
    try:
        yield
    except NewerRelease:
        raise
    except Exception as error:
        failure = ApplicationError("the workflow failed", type=type(error).__name__, non_retryable=True)
        raise failure.with_traceback(error.__traceback__) from None
