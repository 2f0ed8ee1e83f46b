"""The one error that carries a receipt."""

from ..errors import UnabridgedError
from .receipt import Receipt


class IncompleteResult(UnabridgedError):
    """Complete text was asked of a result that has none."""

    def __init__(self, message: str, receipt: Receipt) -> None:
        super().__init__(message, receipt)
        self.receipt = receipt

    def __str__(self) -> str:
        return str(self.args[0])
