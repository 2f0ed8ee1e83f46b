"""Lays reviews and a vision model's answers over a job's records, as it is assembled."""

from ..contract.page import settling
from ..contract.page.records import PageRecord, PageState, PageStatus
from ..contract.page.settling import Review, ReviewLine, VisionAnswer
from ..contract.request import identity
from ..contract.request.request import Request
from ..render.settling.mends import mended, refitted
from ..store.reviews import Reviews
from ..store.settlements import revisions_in
from ..store.tenant import Store


class Settler:
    """It looks a page up once, so that both passes over the records see the same text."""

    def __init__(self, store: Store, request: Request) -> None:
        self._model, self._settlements = request.profile.vision, store.settlements(request.source.digest)
        self._reviews = Reviews(store, request)
        self._settled: dict[int, PageRecord] = {}
        self._used: dict[int, Review | VisionAnswer] = {}
        self.revisions = revisions_in(self._reviews.pages)

    @property
    def statuses(self) -> list[PageStatus]:
        return [
            PageStatus(**{name: getattr(record, name) for name in PageStatus.model_fields})
            for record in self._settled.values()
        ]

    @property
    def lines(self) -> tuple[ReviewLine, ...]:
        """Of the pages that a person has settled. One with a doubt left has none."""
        reviews = (each for each in self._used.values() if isinstance(each, Review))
        return tuple(
            ReviewLine(**each.model_dump()) for each in reviews if self._settled[each.page].state is PageState.FALLBACK
        )

    @property
    def digest(self) -> str | None:
        """Of all that was laid over the records."""
        said = [each.wording if isinstance(each, Review) else each.markdown for each in self._used.values()]
        return identity.digest_of(said)[:16] if said else None

    def settled(self, record: PageRecord) -> PageRecord:
        doubtful, number = record.state is PageState.DOUBTFUL, record.number
        if record.clock_shaped or not (doubtful or number in self._reviews.pages):
            return record
        if number not in self._settled and (found := self._review(record) or (doubtful and self._answer(record))):
            self._used[number], self._settled[number] = found
        return self._settled.get(number, record)

    def _review(self, record: PageRecord) -> tuple[Review, PageRecord] | None:
        read, review, *_ = self._reviews.state(record)
        if review is None:
            return None
        new = mended(read, review.answers) if review.markdown is None else refitted(read, review.markdown)
        return review, settling.reviewed(new, review)

    def _answer(self, record: PageRecord) -> tuple[VisionAnswer, PageRecord] | None:
        if not (answer := self._settlements.answer(record.number, self._model) if self._model else None):
            return None
        new = settling.answered(record, answer)
        return answer, settling.answered(
            refitted(record, answer.markdown), answer
        ) if new.route != record.route else new
