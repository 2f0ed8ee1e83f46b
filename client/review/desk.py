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
from ..batch.destination import Destination, open_destination
from ..batch.manifest import rows_in
from ..client import Client
from ..result import Result, stored_result

_PARTIAL = re.compile(r"(.+?)\.(?:md|chunks\.jsonl|json)\.partial", re.DOTALL)
_FEW_MEMBERS = 50
"""A larger container is put together again only after the last of its doubtful pages."""
_RUN_AGAIN = "Run `unabridged extract` on it again."


@dataclass(eq=False)
class ReviewedFile:
    receipt: Receipt
    places: list[tuple[str, Destination]] = field(default_factory=list)
    """Identical files share a job, and so a review."""
    settled: set[int] = field(default_factory=set)


class Desk:
    def __init__(self, client: Client, output: str, by: str) -> None:
        self._client, self._output, self.by = client, output, by
        self._turn = asyncio.Lock()
        self._held: Result | None = None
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
            (file, number), page = self.queue[place], await self.page(place)
            if page.text_id != text_id:
                raise UnabridgedError("This page was settled, or has been read anew. Load it again.")
            corrected = markdown if markdown is not None and markdown.strip() != page.markdown.strip() else None
            action = "accepted" if corrected is None else "corrected"
            review = Review(page=number, action=action, by=self.by, at=datetime.now(UTC), markdown=corrected)
            with file.places[0][1].held(f"review-{id(self)}"):
                settlements = self._client.store.settlements(identity.digest_in(file.receipt.ids.source or ""))
                await asyncio.to_thread(settlements.add_review, review, text_id)
                file.receipt = await self._write_again(file.receipt, file.places)
                if number in file.receipt.pages.doubtful:
                    raise UnabridgedError("Newer engines have read this page differently. Load it again.")
                file.settled.add(number)
                await self._follow_up(file)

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
                        await self._write_again(receipt, [(top, destination)])
                    break

    async def _write_again(self, receipt: Receipt, places: list[tuple[str, Destination]]) -> Receipt:
        result = await self._converted(receipt)

        def write() -> None:
            for name, destination in places:
                destination.amend([*destination.write_all(name, result)])

        await asyncio.to_thread(write)
        return result.receipt

    async def _converted(self, receipt: Receipt) -> Result:
        """From its checkpoints, so no page is read again."""
        result = await (await self._client.resume(receipt.ids.job or "")).result()
        if not result.pages or result.receipt.stop:
            raise UnabridgedError(" ".join([*account.faults(result.receipt)[:1], _RUN_AGAIN]))
        return result

    async def _result(self, file: ReviewedFile) -> Result:
        if self._held is None or self._held.receipt.ids.result != file.receipt.ids.result:
            result = await asyncio.to_thread(stored_result, self._client.store, file.receipt)
            if not result.pages or any(page.state is PageState.DOUBTFUL and not page.text_id for page in result.pages):
                # It was pruned, or is from a release that had no reviews.
                result = await self._converted(file.receipt)
                file.receipt = result.receipt
            self._held = result
        return self._held

    def _doubtful(self) -> list[ReviewedFile]:
        plain = open_destination(self._output, None, Form())
        paths: dict[str | None, list[str]] = defaultdict(list)
        for row in rows_in(plain.manifest_lines()):
            if row.reason:
                paths[row.job].append(row.path)
        files: dict[str | None, ReviewedFile] = {}
        for stem in (found[1] for path in plain.partial_texts() if (found := _PARTIAL.fullmatch(path))):
            receipt = plain.receipt(stem)
            if receipt and receipt.output and receipt.pages.doubtful:
                file = files.setdefault(receipt.ids.job, ReviewedFile(receipt))
                form = Form.labelled(receipt.output.form)
                own = open_destination(self._output, receipt.pages.asked, form)
                # A stem has the range in it, and a long name is shortened. The manifest has the file's own name.
                named = (path for path in paths[receipt.ids.job] if path == stem or own.receipt(path) == receipt)
                name = next(named, None)
                file.places.append((name, own) if name else (stem, open_destination(self._output, None, form)))
        return [*files.values()]
