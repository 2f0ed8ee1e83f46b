"""What one decision of a person makes of a page's review."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...contract.errors import UnabridgedError
from ...contract.limits import MAX_UNIT_CHARACTERS
from ...contract.page.settling import Answer, Review
from .. import escape
from .items import ReviewItem


@dataclass(frozen=True)
class Decision:
    version: str
    """Of the page that was on the screen."""
    item: int | None = None
    """None is the whole page."""
    text: str | None = None
    """None keeps what was read."""
    remove: bool = False
    """Nothing is there on the page. An empty text does not say that, since it may be a slip."""
    undo: bool = False


def answers_to(items: Sequence[ReviewItem], review: Review | None) -> dict[int, Answer]:
    """By the items' places."""
    answers = review.answers if review else ()
    return {at: answer for answer in answers for at, item in enumerate(items) if item.is_answered_by(answer)}


def revised(review: Review, items: Sequence[ReviewItem], decision: Decision) -> Review:
    if decision.text is not None and not escape.clean(decision.text).strip():
        raise UnabridgedError("An empty text is not saved.")
    if len(decision.text or "") > MAX_UNIT_CHARACTERS:
        raise UnabridgedError("That text is too long for one page.")
    if decision.item is None:
        review = review.but(whole=not decision.undo, markdown=None if decision.undo else decision.text)
    elif review.markdown is not None:
        raise UnabridgedError("This page was written anew. Edit the whole page, or undo that first.")
    elif not 0 <= decision.item < len(items):
        raise UnabridgedError("The page has no such value. Load it again.")
    else:
        item = items[decision.item]
        others = tuple(each for each in review.answers if not item.is_answered_by(each))
        review = review.but(answers=others if decision.undo else (*others, *_answer(item, decision)))
    return review.but(action="corrected" if review.wording else "accepted")


def _answer(item: ReviewItem, decision: Decision) -> list[Answer]:
    """None for a word that was in no doubt and stays as it was read."""
    text = "" if decision.remove else " ".join(escape.clean(decision.text or item.text).split())
    changed = item.span is not None and text != " ".join(item.text.split())
    answer = Answer(doubts=tuple(item.doubts), span=item.span, text=text if changed else None)
    return [answer] if changed or item.doubts else []
