"""The errors that the SDK raises. What a document does wrong is never one of them: that is a receipt."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .receipt.receipt import Receipt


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


class IncompleteResult(UnabridgedError):
    """Complete text was asked of a result that has none."""

    def __init__(self, message: str, receipt: "Receipt") -> None:
        super().__init__(message, receipt)
        self.receipt = receipt

    def __str__(self) -> str:
        return str(self.args[0])


class UsageError(UnabridgedError):
    """The command or the call is wrong as it was written."""
