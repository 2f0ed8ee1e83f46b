"""The jobs behind an agent's files, each for the file as it is now."""

import asyncio
from pathlib import Path

from ...contract.errors import UsageError
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.page.ranges import PageSet
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.stop import StopReason
from ...contract.request import identity
from ...contract.request.request import Source
from ...store.content import digest_of
from ...store.tenant import Store
from ..client import Client
from ..continuation import Resume
from ..intake.intake import media_type_of
from ..job import Job, OnProgress
from ..options import read_options
from ..outputs.folder_place import state_of
from ..result import Result


class Conversions:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._client: Client | None = None
        self._langs: dict[Path, str | None] = {}
        self._wholes: dict[Path, tuple[str, str | None]] = {}
        """Each file's state, and the id that the job for all of it had or would have had then."""
        self._jobs: dict[tuple[object, ...], Job] = {}
        """Incomplete text is not cached, and must not be converted again for each part."""
        self._latest: Result | None = None

    def is_hashed(self, file: Path) -> bool:
        return file in self._wholes and self._wholes[file][0] == state_of(file.stat())

    def stored(self, file: Path) -> Receipt | None:
        """That of the whole file, if its text is in the store. It converts nothing."""
        if not self.is_hashed(file):
            status, job = file.stat(), None
            if status.st_size <= MAX_SOURCE_BYTES:
                media_type = media_type_of(file, file.suffix, named=True)
                source = Source(digest=digest_of(file), media_type=media_type, size=status.st_size)
                job = identity.job_id(read_options({"lang": self._langs.get(file)}).request(self.store.tenant, source))
            self._wholes[file] = state_of(status), job
        receipt = self.store.receipt(job) if (job := self._wholes[file][1]) else None
        return receipt if receipt and receipt.ids.result and self.store.results.has(receipt.ids.result) else None

    async def result(
        self, file: Path, member: str, pages: PageSet | None, lang: str | None, wait: float, on_progress: OnProgress
    ) -> Result:
        """While a container is converted, its result stands for its member's."""
        if lang and lang != self._langs.get(file):
            self._langs[file] = read_options({"lang": lang}).profile.lang
            self._wholes.pop(file, None)
        if member or (pages and (whole := await asyncio.to_thread(self.stored, file)) and not whole.pages.missing):
            pages = None
        job, key = await self._job(file, pages)
        result = await job.result(caller_budget=wait, resume=Resume(attempts=0), on_progress=on_progress)
        result = self._parsed_once(result)
        found = await asyncio.to_thread(_member, result, member) if member and result.pages else result
        ended = result.receipt.continuation.state != "processing_continues"
        if ended and (not found.pages or found.receipt.pages.missing):
            self._jobs.pop(key, None)
        if result.receipt.stop and result.receipt.stop.reason == StopReason.LANGUAGE_MISSING:
            self._langs.pop(file, None)
            self._wholes.pop(file, None)
        return found

    def _parsed_once(self, result: Result) -> Result:
        """An agent asks for part after part of one document, and the latest result has its pages parsed."""
        if self._latest and _is_same(self._latest.receipt, result.receipt):
            return self._latest
        self._latest = result
        return result

    async def _job(self, file: Path, pages: PageSet | None) -> tuple[Job, tuple[object, ...]]:
        self._client = self._client or await Client.connect()
        key = file, (state := state_of(file.stat())), (lang := self._langs.get(file)), pages
        job = self._jobs.get(key)
        # A job that has been forgotten has no request.
        if not (job and job.id and await asyncio.to_thread(self.store.request, job.id)):
            job = self._jobs[key] = await self._client.submit(file, pages=pages, lang=lang)
        if pages is None:
            self._wholes[file] = state, job.id
        return job, key


def _is_same(one: Receipt, other: Receipt) -> bool:
    """A result that has been pruned or quarantined since is no longer finished."""
    return one.ids == other.ids and one.continuation.state == other.continuation.state == "finished"


def _member(container: Result, path: str) -> Result:
    for member in container.members():
        if path == member.name:
            return member
        if path.startswith(f"{member.name}/"):
            return _member(member, path.removeprefix(f"{member.name}/"))
    raise UsageError("That file holds no such document. list_files with its path names those that it does.")
