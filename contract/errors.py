"""The errors that the SDK raises. What a document does wrong is never one of them: that is a receipt."""


class UnabridgedError(Exception):
    """The message says what happened and what to do."""


class StackError(UnabridgedError):
    """Temporal, the store or the local stack cannot be set up or reached."""


class JobNotFound(UnabridgedError):
    """Neither Temporal nor the store knows the job."""


class NewerRelease(UnabridgedError):
    """A record cannot be used, because a newer release wrote it. The argument names the record."""

    def __str__(self) -> str:
        return f"A newer release of unabridged wrote this: {self.args[0]}. Upgrade unabridged to use it."


class UsageError(UnabridgedError):
    """The command or the call is wrong as it was written."""


class StillOpen(UnabridgedError):
    """A document cannot be forgotten yet. The argument is the id of the job or the batch that would put it back."""

    def __str__(self) -> str:
        (work,) = self.args
        return f"Nothing was removed, since {work} is open. Wait for it, or end it: unabridged cancel {work}"


class SourceGone(UnabridgedError):
    """An output needs the source itself, which is locked or has left the store."""
