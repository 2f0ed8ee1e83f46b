"""The files of an output folder that a review is about, and their outputs, which follow its answers."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from ...contract.errors import UnabridgedError
from ...contract.page.ranges import PageSet
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict
from ...contract.request import identity
from ...render.output.formats import Form
from ..client import Client
from ..intake.unlocking import source_file
from ..outputs.destination import Destination
from ..outputs.manifest import FILE_NAME, Manifest
from ..outputs.naming import RECEIPT, stem_of
from ..outputs.opening import open_place
from ..outputs.place import Occupied
from ..outputs.record import record_at
from ..result import Result

RUN_AGAIN = "Run `unabridged extract` on it again."

_FEW_MEMBERS = 50
"""A larger container is put together again only after the last of its doubtful pages."""
_GATHERING_SECONDS = 2.0
"""The answers that come within this time are written together."""
_OUT_OF_DATE = "This page is out of date: its file has changed or gone since. Run `unabridged review` again."
_LOCKED = "This file is locked. Run `unabridged review` again with --ask-password."


@dataclass(eq=False)
class ReviewedFile:
    receipt: Receipt
    places: list[tuple[str, Destination]] = field(default_factory=list)
    """Identical files share a job, and so a review."""
    unlocked: bool = False
    behind: bool = False
    """Its outputs lack an answer."""
    problem: str | None = None
    """Why they do."""
    withheld: list[str] = field(default_factory=list)
    """The user's own or edited files, which the latest text could not replace."""

    @property
    def pages(self) -> PageSet:
        return self.receipt.pages.doubtful | PageSet.of(line.page for line in self.receipt.reviews)


class ReviewOutputs:
    def __init__(self, client: Client, output: str, password: str | None) -> None:
        self._client, self._place, self._password = client, open_place(output), password
        self._turn = asyncio.Lock()
        self._timers: set[asyncio.Task[None]] = set()
        self._gone: tuple[str | None, set[str]] = None, set()
        """The paths of the sources that have gone, by the manifest in this state."""
        self.files = self._found()

    async def check(self, file: ReviewedFile) -> None:
        """Raises if an answer could not reach its outputs."""
        if file.receipt.ids.locked and not file.unlocked:
            file.unlocked = await asyncio.to_thread(self._can_unlock, file.receipt)
            if not file.unlocked:
                raise UnabridgedError(_LOCKED)
        if not await asyncio.to_thread(self._still_showing, file):
            # Our own write takes the receipt away for a moment.
            async with self._turn:
                if not await asyncio.to_thread(self._still_showing, file):
                    raise UnabridgedError(_OUT_OF_DATE)

    def write_soon(self, file: ReviewedFile) -> None:
        async def wait_and_write() -> None:
            await asyncio.sleep(_GATHERING_SECONDS)
            await self.catch_up()

        file.behind = True
        self._timers.add(timer := asyncio.create_task(wait_and_write()))
        timer.add_done_callback(self._timers.discard)

    async def catch_up(self) -> None:
        async with self._turn:
            for file in (file for file in self.files if file.behind):
                file.behind, file.problem, file.withheld = False, "The review ended first.", []
                try:
                    await self._write(file)
                    file.problem = None
                except (UnabridgedError, OSError) as error:
                    file.behind, file.problem = True, getattr(error, "strerror", None) or str(error)
                    if isinstance(error, Occupied):
                        self.write_soon(file)

    async def converted(self, receipt: Receipt, *, refresh: bool = False) -> Result:
        """From its checkpoints, so no page is read again."""
        resume = partial(self._client.resume, receipt.ids.job or "", password=self._password, refresh=refresh)
        result = await (await resume()).result()
        if result.receipt.continuation.adoption == "attached":
            # A run that was open already may have missed the latest answer.
            result = await (await resume()).result()
        if not result.receipt.ids.result or result.receipt.stop or result.receipt.continuation.state != "finished":
            raise UnabridgedError(" ".join([*account.faults(result.receipt)[:1], RUN_AGAIN]))
        return result

    async def _write(self, file: ReviewedFile) -> None:
        with self._place.held(f"review-{id(self)}"):
            if not (places := await asyncio.to_thread(self._still_showing, file)):
                raise UnabridgedError(_OUT_OF_DATE)
            file.places, file.receipt = places, await self._write_again(file, file.receipt, places)
            for name, destination in places:
                await self._follow_up(file, name, destination)

    async def _follow_up(self, file: ReviewedFile, name: str, destination: Destination) -> None:
        """A container is complete only if its members are."""
        for folder in reversed(PurePosixPath(name).parents[:-1]):
            for top in (str(folder), str(folder).removesuffix(".members")):
                if (receipt := destination.receipt(top)) and receipt.members:
                    waiting = (each.places[0][0] for each in self.files if each.receipt.pages.doubtful)
                    last = not any(each.startswith(f"{folder}/") for each in waiting)
                    if receipt.complete or (file.receipt.complete and (last or receipt.members.total <= _FEW_MEMBERS)):
                        await self._write_again(file, receipt, [(top, self._as_written(receipt))])
                    return

    async def _write_again(
        self, file: ReviewedFile, receipt: Receipt, places: list[tuple[str, Destination]]
    ) -> Receipt:
        result = await self.converted(receipt)

        def write() -> list[str]:
            written = [each for name, destination in places for each in destination.write_all(name, result)]
            Manifest(self._place).amend(written)
            return [path for each in written for path in each.withheld]

        file.withheld += await asyncio.to_thread(write)
        return result.receipt

    def _can_unlock(self, receipt: Receipt) -> bool:
        with source_file(self._client.store, receipt.ids, self._password) as source:
            return source is not None

    def _still_showing(self, file: ReviewedFile) -> list[tuple[str, Destination]]:
        """The places whose outputs are of the version that was on the screen, and whose sources have not gone."""
        if (state := self._place.state(FILE_NAME)) != self._gone[0]:
            self._gone = state, {row.path for row in Manifest(self._place).rows() if row.change == "removed"}
        standing = ((name, destination, destination.receipt(name)) for name, destination in file.places)
        return [
            (name, own)
            for name, own, found in standing
            if found and found.ids.job == file.receipt.ids.job and name not in self._gone[1]
        ]

    def _as_written(self, receipt: Receipt, *, ranged: bool = True) -> Destination:
        form = Form.labelled(receipt.output.form) if receipt.output else Form()
        return Destination(self._place, self._client.store, receipt.pages.asked if ranged else None, form)

    def _found(self) -> list[ReviewedFile]:
        """Those with a page that is in doubt or was reviewed."""
        paths, gone, sound = self._listed()
        files: dict[str | None, ReviewedFile] = {}
        stems = {path.removesuffix(RECEIPT) for path in self._place.walk() if path.endswith(RECEIPT)}
        for stem in sorted(stems - sound):
            receipt = record_at(self._place, stem).receipt
            if not (receipt and receipt.output and (receipt.pages.doubtful or receipt.reviews)):
                continue
            # A stem has the range in it, and a long name is shortened. The manifest has the file's own name.
            name = next((path for path in paths[receipt.ids.job] if stem_of(path, receipt.pages.asked) == stem), None)
            if name not in gone:
                file = files.setdefault(receipt.ids.job, ReviewedFile(receipt))
                file.places.append((name or stem, self._as_written(receipt, ranged=name is not None)))
                settlements = self._client.store.settlements(identity.digest_in(receipt.ids.source or ""))
                file.behind |= settlements.revised_since(receipt.times.finished)
        return [*files.values()]

    def _listed(self) -> tuple[dict[str | None, list[str]], set[str], set[str]]:
        """From the manifest: the paths of each job that may have a doubt, those removed, and the stems with none."""
        paths: dict[str | None, list[str]] = defaultdict(list)
        gone, sound = set[str](), set[str]()
        for row in Manifest(self._place).rows():
            if row.verdict is Verdict.COMPLETE_DECLARED_QUALITY and row.scope == "document":
                sound.add(stem_of(row.path, None))
            else:
                paths[row.job].append(row.path)
            if row.change == "removed":
                gone.add(row.path)
        return paths, gone, sound
