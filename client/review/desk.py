"""The pages of a review, kept ready, and what an answer about one does to the store."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from ...contract.errors import UnabridgedError
from ...contract.page import settling
from ...contract.page.records import PageRecord
from ...contract.page.settling import Review
from ...render.settling.answering import Decision, revised
from ...render.settling.items import ReviewItem, items_of
from ...render.settling.mends import mended
from ...render.structure.pages import render_pages
from ...store import pictures
from ...store.reviews import Reviews, ReviewState
from ..client import Client
from ..intake.unlocking import source_file
from ..result import stored_result
from .outputs import RUN_AGAIN, ReviewedFile, ReviewOutputs

_PAGES_AHEAD = 2
_PAGES_KEPT = 8
_PICTURE_PIXELS = 3000


@dataclass
class OpenPage:
    read: PageRecord
    """By the engines of its file's receipt."""
    state: ReviewState
    items: list[ReviewItem]
    drawing: asyncio.Task[bytes | None] | None = None
    picture: bytes | None = None

    @property
    def version(self) -> str:
        """It changes with each answer, and with a new reading."""
        return f"{settling.record_id(self.state.record)}.{self.state.revision}"

    @property
    def settled(self) -> bool:
        return not settling.open_doubts(self.state.record, self.state.review)


class Desk:
    def __init__(self, client: Client, output: str, by: str, password: str | None = None) -> None:
        self._store, self.by, self._password = client.store, by, password
        self.outputs = ReviewOutputs(client, output, password)
        self.queue = [(file, number) for file in self.outputs.files for number in file.pages]
        self.settled = [number not in file.receipt.pages.doubtful for file, number in self.queue]
        self._open: dict[int, asyncio.Task[OpenPage]] = {}
        self._turn = asyncio.Lock()
        self._ahead: asyncio.Task[None] | None = None

    async def page(self, place: int, *, drawn: bool = False) -> OpenPage:
        """With its answers as the store has them now. Once it is `drawn`, the next pages are made ready."""
        page = await self._ready(place)
        if drawn:
            await self.picture(place)
            ahead = [at for at in range(place + 1, len(self.queue)) if not self.settled[at]]
            self._ahead = asyncio.create_task(self._prepare(ahead[:_PAGES_AHEAD]))
        async with self._turn:
            await self._refresh(place, page)
        return page

    async def picture(self, place: int) -> bytes | None:
        page = await self._ready(place)
        page.drawing = page.drawing or asyncio.create_task(asyncio.to_thread(self._drawn, *self.queue[place]))
        page.picture = await asyncio.shield(page.drawing)
        return page.picture

    async def markdown(self, place: int) -> str:
        """What an edit of the whole page starts from."""
        (file, number), (record, review, *_) = self.queue[place], (await self._ready(place)).state
        if review and review.markdown is not None:
            return review.markdown
        if review is None and not file.behind:
            # Only the whole document shows the levels of its headings, and what its margins are.
            pages = await asyncio.to_thread(lambda: stored_result(self._store, file.receipt).pages)
            if found := next((page for page in pages if page.number == number), None):
                return found.markdown
        return next(render_pages(lambda: [mended(record, review.answers if review else ())])).markdown

    async def answer(self, place: int, decision: Decision) -> OpenPage:
        """It is in the store when this returns. The outputs follow."""
        (file, number), page = self.queue[place], await self._ready(place)
        await self.outputs.check(file)
        async with self._turn:
            saved = decision.version == page.version
            if saved:
                blank = Review(page=number, action="accepted", by=self.by, at=datetime.now(UTC), whole=False)
                review = revised(page.state.review or blank, page.items, decision).but(by=blank.by, at=blank.at)
                saved = await asyncio.to_thread(lambda: self._reviews(file).revise(page.state, review))
            await self._refresh(place, page)
        self.outputs.write_soon(file)
        if not saved:
            other = page.state.review
            why = f"{other.by} had {other.action} this page already" if other else "this page has changed since"
            raise UnabridgedError(f"Your answer was not saved: {why}. Load it again.")
        return page

    def _reviews(self, file: ReviewedFile) -> Reviews:
        if (request := self._store.request(file.receipt.ids.job or "")) is None:
            raise UnabridgedError(f"This document has left the store: it was forgotten or pruned. {RUN_AGAIN}")
        return Reviews(self._store, request)

    async def _refresh(self, place: int, page: OpenPage) -> None:
        state = await asyncio.to_thread(lambda: self._reviews(self.queue[place][0]).state(page.read))
        if state.record != page.state.record:
            page.items = await asyncio.to_thread(items_of, state.record)
        page.state = state
        self.settled[place] = page.settled

    def _ready(self, place: int) -> asyncio.Future[OpenPage]:
        task = self._open.pop(place, None)
        if task is None or (task.done() and task.exception()):
            task = asyncio.create_task(self._opened(*self.queue[place]))
        self._open = dict([*self._open.items(), (place, task)][-_PAGES_KEPT:])
        return asyncio.shield(task)

    async def _prepare(self, places: list[int]) -> None:
        for place in places:
            # What is wrong with a page is told when it is asked for.
            with suppress(UnabridgedError, OSError):
                await self.picture(place)

    async def _opened(self, file: ReviewedFile, number: int) -> OpenPage:
        def checkpoint() -> PageRecord | None:
            return self._reviews(file).record(number, file.receipt.engines.get("fingerprint", ""))

        if (read := await asyncio.to_thread(checkpoint)) is None:
            await self.outputs.check(file)
            file.receipt = (await self.outputs.converted(file.receipt, refresh=file.receipt.complete)).receipt
            self.outputs.write_soon(file)
        if (read := read or await asyncio.to_thread(checkpoint)) is None:
            raise UnabridgedError(f"This page is no longer in the store. {RUN_AGAIN}")
        state = await asyncio.to_thread(lambda: self._reviews(file).state(read))
        items = await asyncio.to_thread(items_of, state.record)
        return OpenPage(read, state, items)

    def _drawn(self, file: ReviewedFile, number: int) -> bytes | None:
        ids = file.receipt.ids
        if file.receipt.pages.unit != "page":
            return None
        with source_file(self._store, ids, self._password) as source:
            return source and pictures.page_pictures(source, ids.source or "", {number: []}, _PICTURE_PIXELS).get(
                number
            )
