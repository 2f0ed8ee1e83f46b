"""Outputs as the files of a folder."""

import bisect
import fcntl
import io
import os
import stat
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from ...contract.errors import UsageError
from ...store.content import digest_of
from .place import NO_FILE, Occupied, OutputPlace

_ABSENT = (FileNotFoundError, NotADirectoryError)
_LISTINGS_KEPT = 16


def state_of(status: os.stat_result) -> str:
    """No program can set the time of the last change back, as it can that of the last modification."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def write_atomically(path: Path, chunks: Iterable[bytes], draft: Path) -> None:
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class FolderPlace(OutputPlace):
    def __init__(self, location: str) -> None:
        super().__init__(location)
        self._root = Path(location)
        # A folder is listed once for all its documents, or a sync would take time with the square of their number.
        self._names = lru_cache(_LISTINGS_KEPT)(self._list)

    def check(self) -> None:
        try:
            self._root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._root).close()
        except OSError as error:
            problem = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise UsageError(f"the output folder {self._root} cannot be written: {problem}") from None

    @contextmanager
    def held(self, holder: str) -> Generator[None]:
        """The lock is on the folder itself, so it leaves no file there and ends with its process."""
        folder = os.open(self.location, os.O_RDONLY)
        try:
            try:
                _lock(folder, fcntl.LOCK_NB)
            except BlockingIOError:
                raise Occupied(self.location) from None
            yield
        finally:
            os.close(folder)

    @contextmanager
    def turn(self, log: str) -> Generator[None]:
        path, done = self._root / log, False
        with _locked(path) as descriptor:
            try:
                yield
                done = True
            finally:
                if done or not os.fstat(descriptor).st_size:
                    path.unlink(missing_ok=True)

    def append(self, log: str, line: bytes) -> None:
        with (self._root / log).open("ab") as file:
            file.write(line)
            file.flush()
            os.fsync(file.fileno())

    def state(self, path: str) -> str | None:
        try:
            return state_of(os.lstat(f"{self.location}/{path}"))
        except OSError:
            return None

    def modified(self, path: str) -> float:
        return (self._root / path).lstat().st_mtime

    def digest(self, path: str) -> str | None:
        with suppress(*_ABSENT):
            return digest_of(self._root / path) if stat.S_ISREG((self._root / path).lstat().st_mode) else NO_FILE
        return None

    def opened(self, path: str) -> BinaryIO:
        with suppress(*_ABSENT):
            plain = stat.S_ISREG((self._root / path).lstat().st_mode)
            return (self._root / path).open("rb") if plain else io.BytesIO(NO_FILE.encode())
        return io.BytesIO()

    def put(self, path: str, chunks: Iterable[bytes], draft: str) -> None:
        (self._root / path).parent.mkdir(exist_ok=True)
        write_atomically(self._root / path, chunks, self._root / draft)

    def delete(self, path: str) -> None:
        with suppress(*_ABSENT):
            (self._root / path).unlink()

    def tidy(self, folder: str) -> None:
        for each in (PurePosixPath(folder), *PurePosixPath(folder).parents)[:-1]:
            with suppress(OSError):
                (self._root / each).rmdir()

    def starting_with(self, start: str) -> list[str]:
        folder, slash, own = start.rpartition("/")
        names = self._names(folder)
        later = (names[at] for at in range(bisect.bisect_left(names, own), len(names)))
        return [folder + slash + name for name in takewhile(lambda name: name.startswith(own), later)]

    def walk(self, folder: str = "") -> Iterator[str]:
        def unless_absent(error: OSError) -> None:
            if not isinstance(error, _ABSENT):
                raise error

        for parent, folders, files in os.walk(self._root / folder, onerror=unless_absent):
            folders.sort()
            below = f"{Path(parent).relative_to(self._root)}/".removeprefix("./")
            yield from (below + name for name in sorted(files))

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self._root / path)  # noqa: PTH113 - never raises

    def _list(self, folder: str) -> list[str]:
        with suppress(*_ABSENT):
            return sorted(os.listdir(self._root / folder))  # noqa: PTH208 - names alone
        return []


@contextmanager
def _locked(path: Path) -> Generator[int]:
    """Its last holder removes the file, and may tidy its folder away, so the lock counts only if it is still there."""
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        except FileNotFoundError:
            continue
        try:
            _lock(descriptor)
            if path.exists() and os.fstat(descriptor).st_nlink:
                yield descriptor
                return
        finally:
            os.close(descriptor)


def _lock(descriptor: int, flags: int = 0) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
    except BlockingIOError:
        raise
    except OSError:
        pass  # Some network file systems lock nothing.
