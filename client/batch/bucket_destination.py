"""Outputs as the objects under a prefix. They are written as files first, so they are the same as a folder's."""

import hashlib
import json
import tempfile
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from ...contract.errors import NewerRelease, UsageError
from ...contract.job.callers import supersedes
from ...contract.page.ranges import PageSet
from ...contract.receipt.receipt import Receipt
from ...render.output.formats import Form
from ...store.bucket import Bucket, split_url
from ..result import Result
from .destination import Destination, Occupied, Written
from .manifest import FILE_NAME
from .outputs import Outputs

_LOCK = ".unabridged-lock"
_RENEW_SECONDS, _LAPSE_SECONDS = 20, 180


class BucketDestination(Destination):
    def __init__(self, location: str, pages: PageSet | None, form: Form) -> None:
        super().__init__(location, pages, form)
        name, prefix = split_url(location)
        self._bucket, self._prefix = Bucket(name, patient=True), prefix and f"{prefix}/"

    def check(self) -> None:
        try:
            trial = Bucket(split_url(self.location)[0])
            trial.put(key := f"{self._prefix}.unabridged-trial", b"")
            trial.delete(key)
        except OSError as error:
            raise UsageError(f"the output {self.location} cannot be written: {error.strerror}") from None

    @contextmanager
    def held(self, holder: str) -> Generator[None]:
        """A lease, since no process can hold an object. One that its holder has stopped renewing is taken over."""
        key, mark, released = (
            self._prefix + _LOCK,
            json.dumps({"format": 1, "holder": holder}).encode(),
            threading.Event(),
        )
        while not self._bucket.put(key, mark, only_if_absent=True):
            with suppress(FileNotFoundError):
                if self._get(_LOCK) != mark and time.time() - self._bucket.stat(key).modified < _LAPSE_SECONDS:
                    raise Occupied(self.location)
                self._bucket.delete(key)

        def renew() -> None:
            while not released.wait(_RENEW_SECONDS):
                with suppress(OSError):
                    self._bucket.put(key, mark)

        (renewing := threading.Thread(target=renew, daemon=True)).start()
        try:
            yield
        finally:
            released.set()
            renewing.join()
            with suppress(OSError):
                self._bucket.delete(key)

    def write(self, name: str, result: Result) -> Written:
        outputs, standing = self._outputs(name), self.receipt(name)
        if standing and standing.output and not supersedes(result.receipt, standing):
            return Written(name, result.receipt)
        with tempfile.TemporaryDirectory(prefix="unabridged-") as folder:
            receipt, _ = Outputs(Path(folder), name, self.pages, self.form).write(result)
            paths = outputs.described_by(receipt)
            # The old receipt goes first, so that no receipt ever stands beside text that it does not describe.
            for path in (outputs.receipt, *set(outputs.described_by(standing)) - set(paths)) if standing else ():
                self._delete(path)
            for path in (*paths, outputs.receipt):
                self._bucket.upload(self._key(path), folder / path)
                self._note(path, (folder / path).stat().st_size)
        return Written(name, receipt, f"{self.location}/{paths[0]}" if paths else None)

    def receipt(self, name: str) -> Receipt | None:
        with suppress(FileNotFoundError, ValidationError, NewerRelease):
            return Receipt.model_validate_json(self._get(self._outputs(name).receipt))
        return None

    def finished(self, name: str) -> Receipt | None:
        receipt = self.receipt(name) if self.state(name)[0] else None
        sound = receipt and receipt.complete and receipt.output and receipt.output.form == self.form.label
        return receipt if receipt and sound and self._is_as_written(name, receipt) else None

    def state(self, name: str) -> list[str | None]:
        return [self._sizes.get(self._key(path)) for path in self._outputs(name).watched]

    def remove(self, name: str) -> None:
        if receipt := self.receipt(name):
            paths = self._outputs(name).described_by(receipt)
            for path in (*paths[not self._is_as_written(name, receipt) :], self._outputs(name).receipt):
                self._delete(path)

    def partial_texts(self) -> Iterator[str]:
        return (key.removeprefix(self._prefix) for key in sorted(self._sizes) if key.endswith(".partial"))

    def manifest_lines(self) -> Iterator[bytes]:
        with suppress(FileNotFoundError), tempfile.TemporaryFile() as copy:
            copy.writelines(self._bucket.stream(self._prefix + FILE_NAME))
            copy.seek(0)
            yield from copy

    def save_manifest(self, lines: Iterable[str]) -> None:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
            file.flush()
            self._bucket.upload(self._prefix + FILE_NAME, Path(file.name))

    @cached_property
    def _sizes(self) -> dict[str, str]:
        """From one listing, since asking for each object would cost a second run more than all else."""
        return {blob.key: str(blob.size) for blob in self._bucket.list(self._prefix, recursive=True)}

    def _is_as_written(self, name: str, receipt: Receipt) -> bool:
        with suppress(FileNotFoundError):
            for path in self._outputs(name).described_by(receipt)[:1]:
                return bool(receipt.output) and hashlib.sha256(self._get(path)).hexdigest() == receipt.output.sha256
        return False

    def _outputs(self, name: str) -> Outputs:
        return Outputs(Path(), name, self.pages, self.form)

    def _key(self, path: Path | str) -> str:
        return self._prefix + str(path).encode(errors="backslashreplace").decode()

    def _get(self, path: Path | str) -> bytes:
        return b"".join(self._bucket.stream(self._key(path)))

    def _delete(self, path: Path) -> None:
        self._bucket.delete(self._key(path))
        vars(self).get("_sizes", {}).pop(self._key(path), None)

    def _note(self, path: Path, size: int) -> None:
        vars(self).get("_sizes", {})[self._key(path)] = str(size)
