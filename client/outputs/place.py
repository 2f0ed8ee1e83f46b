"""The files under a folder or a prefix, by their paths from there. It knows nothing of whose they are."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

from ...contract.errors import UnabridgedError

NO_FILE = "a link or a folder"
"""The digest of what is neither absent nor a plain file."""


class Occupied(UnabridgedError):
    def __init__(self, location: str) -> None:
        super().__init__(
            f"Another command is writing to {location}. Wait for it, or end it: `unabridged jobs` lists it."
        )


class OutputPlace(ABC):
    def __init__(self, location: str) -> None:
        self.location = location

    @abstractmethod
    def check(self) -> None:
        """Raises `UsageError` if it cannot be written."""

    @abstractmethod
    def held(self, holder: str) -> AbstractContextManager[None]:
        """For one writer of the manifest at a time. Raises `Occupied`."""

    @abstractmethod
    def turn(self, log: str) -> AbstractContextManager[None]:
        """For one writer of a document at a time. The log stays only if it has lines and the work failed."""

    @abstractmethod
    def append(self, log: str, line: bytes) -> None: ...

    @abstractmethod
    def state(self, path: str) -> str | None:
        """It changes whenever the file does. None if there is none."""

    @abstractmethod
    def modified(self, path: str) -> float: ...

    @abstractmethod
    def digest(self, path: str) -> str | None: ...

    @abstractmethod
    def opened(self, path: str) -> AbstractContextManager[BinaryIO]:
        """An absent file is an empty one."""

    @abstractmethod
    def put(self, path: str, chunks: Iterable[bytes], draft: str) -> None:
        """Whole or not at all."""

    @abstractmethod
    def delete(self, path: str) -> None: ...

    @abstractmethod
    def starting_with(self, start: str) -> list[str]:
        """The paths in the same folder."""

    @abstractmethod
    def walk(self, folder: str = "") -> Iterator[str]: ...

    def tidy(self, folder: str) -> None:  # noqa: B027
        """Remove the folder, and those around it, if they are empty."""

    def is_file(self, path: str) -> bool:
        """Whether a file keeps a folder from having this path."""
        return False

    def surveyed(self) -> AbstractContextManager[None]:
        """For a block that asks for the states of very many files, which may then be as they were at its start."""
        return nullcontext()

    def read(self, path: str) -> bytes:
        with self.opened(path) as file:
            return file.read()

    def shown(self, path: str) -> str:
        return f"{self.location.removesuffix('/')}/{path}"
