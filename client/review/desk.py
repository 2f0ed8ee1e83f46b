"""An output folder's doubtful pages, and what a decision on one does to the store, the outputs and the manifest."""

import asyncio
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath

from ...contract.errors import UnabridgedError
from ...contract.page.records import PageState
from ...contract.page.result import Page
from ...contract.page.settling import Review
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...contract.request import identity
from ...render.output.formats import Form
from ..client import Client
from ..intake.unlocking import source_file
from ..outputs.destination import Destination
from ..outputs.manifest import Manifest
from ..outputs.naming import stem_of
from ..outputs.opening import open_place
from ..outputs.record import record_at
from ..result import Result, stored_result

_PARTIAL = re.compile(r"(.+?)\.(?:md|chunks\.jsonl|json)\.partial", re.DOTALL)
_FEW_MEMBERS = 50
"""A larger container is put together again only after the last of its doubtful pages."""
_RUN_AGAIN = "Run `unabridged extract` on it again."
_OUT_OF_DATE = "This page is out of date: its file has changed or gone since. Run `unabridged review` again."
_LOCKED = "This file is locked. Run `unabridged review` again with --ask-password."


@dataclass(eq=False)
class ReviewedFile:
    receipt: Receipt
    places: list[tuple[str, Destination]] = field(default_factory=list)
    """Identical files share a job, and so a review."""
    settled: set[int] = field(default_factory=set)


class Desk:
    def __init__(self, client: Client, output: str, by: str, password: str | None = None) -> None:
        self._client, self._place, self.by, self._password = client, open_place(output), by, password
        self._turn = asyncio.Lock()
        self._held: Result | None = None
        self.withheld: list[str] = []
        """The user's own or edited files, which the latest answer's text could not replace."""
        self.queue = [(file, number) for file in self._doubtful() for number in file.receipt.pages.doubtful]

    async def page(self, place: int) -> Page:
        file, number = self.queue[place]
        return next(page for page in (await self._result(file)).pages if page.number == number)

    async def picture(self, place: int) -> bytes | None:
        file, number = self.queue[place]
        return (await asyncio.to_thread((await self._result(file)).page_pictures, [number])).get(number)

    async def settle(self, place: int, text_id: str, markdown: str | None) -> None:
        """Accept the text that was shown, or put `markdown` in its place."""
        async with self._turn:
            self.withheld = []
            (file, number), page = self.queue[place], await self.page(place)
            if page.text_id != text_id:
                raise UnabridgedError("This page was settled, or has been read anew. Load it again.")
            if file.receipt.ids.locked and not await asyncio.to_thread(self._can_unlock, file.receipt):
                raise UnabridgedError(_LOCKED)
            corrected = markdown if markdown is not None and markdown.strip() != page.markdown.strip() else None
            review = Review(
                page=number,
                action="accepted" if corrected is None else "corrected",
                by=self.by,
                at=datetime.now(UTC),
                markdown=corrected,
                reading=identity.reading_id(file.receipt.profile.reading),
            )
            with self._place.held(f"review-{id(self)}"):
                if not (places := await asyncio.to_thread(self._still_showing, file)):
                    raise UnabridgedError(_OUT_OF_DATE)
                standing = await asyncio.to_thread(self._save, file.receipt, review, text_id)
                file.places, file.receipt = places, await self._write_again(file.receipt, places)
                if number in file.receipt.pages.doubtful:
                    raise UnabridgedError("Newer engines have read this page differently. Load it again.")
                file.settled.add(number)
                await self._follow_up(file)
            line = next((each for each in file.receipt.reviews if each.page == number), None)
            if line and (line.at != standing.at or standing.markdown != corrected):
                raise UnabridgedError(f"Your answer was not saved: {line.by} had {line.action} this page already.")

    def _can_unlock(self, receipt: Receipt) -> bool:
        with source_file(self._client.store, receipt.ids, self._password) as source:
            return source is not None

    def _still_showing(self, file: ReviewedFile) -> list[tuple[str, Destination]]:
        """The places whose outputs are of the version that was on the screen, and whose sources have not gone."""
        gone = {row.path for row in Manifest(self._place).rows() if row.change == "removed"}
        standing = ((name, destination, destination.receipt(name)) for name, destination in file.places)
        return [
            (name, own)
            for name, own, found in standing
            if found and found.ids.job == file.receipt.ids.job and name not in gone
        ]

    def _save(self, receipt: Receipt, review: Review, text_id: str) -> Review:
        """Gives the review that this text has now, which is an earlier one if it had any."""
        store = self._client.store
        if store.request(receipt.ids.job or "") is None:
            raise UnabridgedError(f"This document has left the store. {_RUN_AGAIN}")
        settlements = store.settlements(identity.digest_in(receipt.ids.source or ""))
        return review if settlements.add_review(review, text_id) else settlements.review(review.page, text_id) or review

    async def _follow_up(self, file: ReviewedFile) -> None:
        """A container is complete only if its members are."""
        for name, destination in file.places if file.receipt.complete else ():
            for folder in reversed(PurePosixPath(name).parents[:-1]):
                tops = ((top, destination.receipt(top)) for top in (str(folder), str(folder).removesuffix(".members")))
                if found := next(((top, receipt) for top, receipt in tops if receipt and receipt.members), None):
                    top, receipt = found
                    waiting = (each for each, number in self.queue if number not in each.settled)
                    others = any(each.places[0][0].startswith(f"{folder}/") for each in waiting)
                    if not others or (receipt.members and receipt.members.total <= _FEW_MEMBERS):
                        await self._write_again(receipt, [(top, self._as_written(receipt))])
                    break

    async def _write_again(self, receipt: Receipt, places: list[tuple[str, Destination]]) -> Receipt:
        result = await self._converted(receipt)

        def write() -> list[str]:
            written = [each for name, destination in places for each in destination.write_all(name, result)]
            Manifest(self._place).amend(written)
            return [path for each in written for path in each.withheld]

        self.withheld += await asyncio.to_thread(write)
        return result.receipt

    async def _converted(self, receipt: Receipt) -> Result:
        """From its checkpoints, so no page is read again."""
        result = await (await self._client.resume(receipt.ids.job or "", password=self._password)).result()
        if not result.pages or result.receipt.stop:
            raise UnabridgedError(" ".join([*account.faults(result.receipt)[:1], _RUN_AGAIN]))
        return result

    async def _result(self, file: ReviewedFile) -> Result:
        if self._held is None or self._held.receipt.ids.result != file.receipt.ids.result:
            result = await asyncio.to_thread(stored_result, self._client.store, file.receipt, self._password)
            if not result.pages or any(page.state is PageState.DOUBTFUL and not page.text_id for page in result.pages):
                # It was pruned, or is from a release that had no reviews.
                result = await self._converted(file.receipt)
                file.receipt = result.receipt
            self._held = result
        return self._held

    def _as_written(self, receipt: Receipt, *, ranged: bool = True) -> Destination:
        form = Form.labelled(receipt.output.form) if receipt.output else Form()
        return Destination(self._place, self._client.store, receipt.pages.asked if ranged else None, form)

    def _doubtful(self) -> list[ReviewedFile]:
        paths: dict[str | None, list[str]] = defaultdict(list)
        gone: set[str] = set()
        for row in Manifest(self._place).rows():
            if row.reason:
                paths[row.job].append(row.path)
            if row.change == "removed":
                gone.add(row.path)
        files: dict[str | None, ReviewedFile] = {}
        for stem in sorted({found[1] for path in self._place.walk() if (found := _PARTIAL.fullmatch(path))}):
            receipt = record_at(self._place, stem).receipt
            if receipt and receipt.output and receipt.pages.doubtful:
                # A stem has the range in it, and a long name is shortened. The manifest has the file's own name.
                name = next(
                    (path for path in paths[receipt.ids.job] if stem_of(path, receipt.pages.asked) == stem), None
                )
                if name not in gone:
                    place = name or stem, self._as_written(receipt, ranged=name is not None)
                    files.setdefault(receipt.ids.job, ReviewedFile(receipt)).places.append(place)
        return [*files.values()]
