"""Which of a source's reviews stands for a page of a job, and the record that it is about."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ..contract.page import settling
from ..contract.page.ranges import PageSet
from ..contract.page.records import PageRecord, PageState
from ..contract.page.result import Page
from ..contract.page.settling import Review
from ..contract.receipt.receipt import Receipt
from ..contract.request import identity
from ..contract.request.profile import Reading
from ..contract.request.request import Request
from .blobs import Corrupt
from .tenant import Store


class ReviewState(NamedTuple):
    record: PageRecord
    """As it was read. An earlier conversion's, if the review is about that."""
    review: Review | None
    text_id: str
    revision: int
    """The next answer is stored under the text's id and the next revision, or not at all."""


class Reviews:
    """As they are when it is made."""

    def __init__(self, store: Store, request: Request) -> None:
        self._store, self._request = store, request
        self._settlements = store.settlements(request.source.digest)
        self.pages = self._settlements.reviewed()

    def record(self, number: int, fingerprint: str) -> PageRecord | None:
        """What these engines have read, if its checkpoint is still there."""
        unrefreshed = self._request.but(caller=self._request.caller.but(refresh=False))
        checkpoints = self._store.checkpoints(unrefreshed, fingerprint, epoch="")
        return next(checkpoints.records(checkpoints.select(PageSet.of([number]))), None)

    def state(self, record: PageRecord) -> ReviewState:
        """The review of this very text, or else the latest of what an earlier conversion made of the page."""
        page, own, latest = record.number, settling.text_id(record), self.pages.get(record.number, {})
        found = {each: self._settlements.review(page, each, revision) for each, revision in latest.items()}
        reviews = {each: review for each, review in found.items() if review and (review.whole or review.answers)}
        for text_id in sorted(reviews, key=lambda each: (each == own, reviews[each].at), reverse=True):
            review = reviews[text_id]
            if not (self._is_of_this_reading(review) or (text_id == own and record.state is PageState.DOUBTFUL)):
                continue
            if review.basis:
                read = self._settlements.accepted_text(page, review.basis)
            elif review.markdown is not None:
                read = record
            elif read := record if text_id == own else self._accepted(record, review, text_id):
                self._settlements.keep_accepted_text(read, text_id)
            if read:
                return ReviewState(read, review, text_id, latest[text_id])
        return ReviewState(record, None, own, latest.get(own, 0))

    def revise(self, state: ReviewState, review: Review) -> bool:
        """False if somebody else has revised it first."""
        basis = settling.record_id(state.record) if review.answers else None
        if basis or (review.whole and review.markdown is None):
            self._settlements.keep_accepted_text(state.record, basis or state.text_id)
        reading = review.reading or identity.reading_id(self._request.profile.reading)
        return self._settlements.add_review(review.but(basis=basis, reading=reading), state.text_id, state.revision + 1)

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
            if (earlier := self.record(record.number, fingerprint)) and settling.text_id(earlier) == text_id:
                return earlier
        for receipt in self._receipts_with(review):
            with suppress(FileNotFoundError, Corrupt):
                lines = self._store.results.read(receipt.ids.result or "").splitlines()[1:]
                for page in map(Page.model_validate_json, lines):
                    if page.number == record.number:
                        return settling.with_text(record.but(words=(), layer_words=()), page.markdown)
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
