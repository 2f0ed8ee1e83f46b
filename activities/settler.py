"""Lays reviews and a vision model's answers over a job's records, as it is assembled."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from ..contract.page import settling
from ..contract.page.ranges import PageSet
from ..contract.page.records import PageRecord, PageState, PageStatus
from ..contract.page.result import Page
from ..contract.page.settling import Review, VisionAnswer
from ..contract.receipt.receipt import Receipt
from ..contract.request import identity
from ..contract.request.profile import Reading
from ..contract.request.request import Request
from ..store.blobs import Corrupt
from ..store.tenant import Store


class Settler:
    """It looks a page up once, so that both passes over the records see the same text."""

    def __init__(self, store: Store, request: Request) -> None:
        self._store, self._request = store, request
        self._settlements = store.settlements(request.source.digest)
        self._reviewed = self._settlements.reviewed()
        self._settled: dict[int, PageRecord] = {}
        self.used: dict[int, Review | VisionAnswer] = {}

    @property
    def statuses(self) -> list[PageStatus]:
        return [
            PageStatus(**{name: getattr(self._settled[number], name) for name in PageStatus.model_fields})
            for number in self.used
        ]

    def settled(self, record: PageRecord) -> PageRecord:
        doubtful, number = record.state is PageState.DOUBTFUL, record.number
        if record.clock_shaped or not (doubtful or number in self._reviewed):
            return record
        if number not in self._settled and (found := self._review(record) or (doubtful and self._answer(record))):
            self.used[number], self._settled[number] = found
        return self._settled.get(number, record)

    def _review(self, record: PageRecord) -> tuple[Review, PageRecord] | None:
        """That of this very text, or else the latest of what an earlier conversion made of the page."""
        page, own = record.number, settling.text_id(record)
        reviews = {
            each: found for each in self._reviewed.get(page, ()) if (found := self._settlements.review(page, each))
        }
        for text_id in sorted(reviews, key=lambda each: (each == own, reviews[each].at), reverse=True):
            review = reviews[text_id]
            if not (self._is_of_this_reading(review) or (text_id == own and record.state is PageState.DOUBTFUL)):
                continue
            shown = record if text_id == own or review.markdown is not None else self._accepted(record, review, text_id)
            if shown:
                if review.markdown is None:
                    self._settlements.keep_accepted_text(shown, text_id)
                return review, settling.reviewed(shown, review)
        return None

    def _answer(self, record: PageRecord) -> tuple[VisionAnswer, PageRecord] | None:
        model = self._request.profile.vision
        answer = self._settlements.answer(record.number, model) if model else None
        return answer and (answer, settling.answered(record, answer))

    def _is_of_this_reading(self, review: Review) -> bool:
        """Other options ask for other text. A review that does not name its own is known by this job's receipts."""
        reading = self._request.profile.reading
        if review.reading:
            return review.reading == identity.reading_id(reading)
        return any(self._receipts_with(review)) or (reading == Reading() and "[hidden: " not in (review.markdown or ""))

    def _accepted(self, record: PageRecord, review: Review, text_id: str) -> PageRecord | None:
        """A release that did not keep it has left it in the checkpoints, or at least in a result."""
        if kept := self._settlements.accepted_text(record.number, text_id):
            return kept
        for fingerprint in {each for *_, each in self._store.checkpoint_packs(self._request.source.digest)}:
            unrefreshed = self._request.but(caller=self._request.caller.but(refresh=False))
            checkpoints = self._store.checkpoints(unrefreshed, fingerprint, epoch="")
            for earlier in checkpoints.records(checkpoints.select(PageSet.of([record.number]))):
                if settling.text_id(earlier) == text_id:
                    return earlier
        for receipt in self._receipts_with(review):
            with suppress(FileNotFoundError, Corrupt):
                for page in map(
                    Page.model_validate_json, self._store.results.read(receipt.ids.result or "").splitlines()[1:]
                ):
                    if page.number == record.number:
                        return settling.with_text(record, page.markdown)
        return None

    def _receipts_with(self, review: Review) -> Iterator[Receipt]:
        return (
            receipt
            for receipt in self._receipts
            if any((line.page, line.at) == (review.page, review.at) for line in receipt.reviews)
        )

    @cached_property
    def _receipts(self) -> list[Receipt]:
        return [*self._store.receipts(identity.job_id(self._request))]
