"""Where outputs go: a folder, or a prefix in a bucket."""

import fcntl
import os
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...contract.errors import UnabridgedError, UsageError
from ...contract.page.ranges import PageSet
from ...contract.receipt.receipt import Receipt
from ...render.output.formats import Form
from ...store.content import digest_of
from ..result import Result
from . import manifest
from .listing import state_of
from .outputs import Outputs, output_folder, receipt_at, write_atomically


class Occupied(UnabridgedError):
    def __init__(self, location: str) -> None:
        super().__init__(
            f"Another command is writing to {location}. Wait for it, or end it: `unabridged jobs` lists it."
        )


class Written(NamedTuple):
    name: str
    receipt: Receipt | None
    """None for a member that is no document."""
    text: str | None = None
    """Where its text was put."""


class Destination(ABC):
    def __init__(self, location: str, pages: PageSet | None, form: Form) -> None:
        self.location, self.pages, self.form = location, pages, form

    @abstractmethod
    def check(self) -> None:
        """Raises `UsageError` if it cannot be written."""

    @abstractmethod
    def held(self, holder: str) -> AbstractContextManager[None]:
        """For one writer of the manifest at a time. Raises `Occupied`."""

    @abstractmethod
    def write(self, name: str, result: Result) -> Written: ...

    @abstractmethod
    def receipt(self, name: str) -> Receipt | None: ...

    @abstractmethod
    def finished(self, name: str) -> Receipt | None:
        """The receipt of complete text that is here in this form, unchanged since it was written."""

    @abstractmethod
    def state(self, name: str) -> list[str | None]:
        """It changes when the document's outputs do. The first is that of its receipt."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """What its receipt says that we wrote, unless someone has changed the text since."""

    @abstractmethod
    def partial_texts(self) -> Iterator[str]:
        """The path of each file of incomplete text, from here."""

    @abstractmethod
    def manifest_lines(self) -> Iterator[bytes]: ...

    @abstractmethod
    def save_manifest(self, lines: Iterable[str]) -> None: ...

    def below(self, name: str) -> str:
        """The folder of a container's members."""
        return name

    def write_all(self, name: str, result: Result) -> Iterator[Written]:
        """A document, after the members that are mirrored under its name."""
        for member in result.members():
            yield from self.write_all(f"{self.below(name)}/{member.name}", member)
        yield from (Written(f"{self.below(name)}/{other}", None) for other in result.skipped)
        yield self.write(name, result)

    def amend(self, written: Sequence[Written]) -> None:
        """Bring up to date the manifest's rows for these, if there is a manifest."""
        receipts = {each.name: each.receipt for each in written if each.receipt}
        if next(self.manifest_lines(), None):
            rows = manifest.amended(manifest.rows_in(self.manifest_lines()), receipts.values(), receipts)
            self.save_manifest(row.line for row in rows)


class FolderDestination(Destination):
    def outputs(self, name: str) -> Outputs:
        return Outputs(Path(self.location), name, self.pages, self.form)

    def check(self) -> None:
        output_folder(self.location)

    @contextmanager
    def held(self, holder: str) -> Generator[None]:
        """The lock is on the folder itself, so it leaves no file there and ends with its process."""
        folder = os.open(self.location, os.O_RDONLY)
        try:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Occupied(self.location) from None
            except OSError:
                pass  # Some network file systems lock no folder.
            yield
        finally:
            os.close(folder)

    def write(self, name: str, result: Result) -> Written:
        receipt, text = self.outputs(name).write(result)
        return Written(name, receipt, text and str(text))

    def receipt(self, name: str) -> Receipt | None:
        return receipt_at(self.outputs(name).receipt)

    def finished(self, name: str) -> Receipt | None:
        return self.outputs(name).finished()

    def state(self, name: str) -> list[str | None]:
        return [_state(path) for path in self.outputs(name).watched]

    def remove(self, name: str) -> None:
        outputs = self.outputs(name)
        if (receipt := receipt_at(outputs.receipt)) is None:
            return
        text, *beside = paths = outputs.described_by(receipt) or [outputs.receipt]
        edited = receipt.output and text.is_file() and digest_of(text) != receipt.output.sha256
        for path in (*(beside if edited else paths), outputs.receipt):
            path.unlink(missing_ok=True)
            with suppress(OSError):
                for folder in path.relative_to(self.location).parents[:-1]:
                    Path(self.location, folder).rmdir()

    def partial_texts(self) -> Iterator[str]:
        return (str(path.relative_to(self.location)) for path in sorted(Path(self.location).rglob("*.partial")))

    def manifest_lines(self) -> Iterator[bytes]:
        with suppress(FileNotFoundError), Path(self.location, manifest.FILE_NAME).open("rb") as file:
            yield from file

    def save_manifest(self, lines: Iterable[str]) -> None:
        write_atomically(Path(self.location, manifest.FILE_NAME), (line + "\n" for line in lines))

    def below(self, name: str) -> str:
        """Where the outputs go beside their sources, the container's own file has that name."""
        return f"{name}.members" if os.path.isfile(Path(self.location, name)) else name  # noqa: PTH113 - never raises


def open_destination(location: str, pages: PageSet | None, form: Form) -> Destination:
    if location.startswith("s3://"):
        from .bucket_destination import BucketDestination

        return BucketDestination(location.removesuffix("/"), pages, form)
    if "://" in location:
        raise UsageError("the output is a folder or s3://bucket/prefix")
    return FolderDestination(location, pages, form)


def _state(path: Path) -> str | None:
    try:
        return state_of(path.stat())
    except OSError:
        return None
