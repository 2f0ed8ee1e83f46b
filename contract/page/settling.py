"""What a doubtful page becomes once a person or a vision model has settled it."""

import hashlib
import re
from collections import Counter
from datetime import datetime
from typing import Literal, NamedTuple

from ..model import Frozen, Open
from ..request.profile import Fallback
from .blocks import Block, Run
from .findings import MOST_FINDINGS, UNREADABLE, Finding, Weight
from .records import PageRecord, PageState

VISION = "vision"
"""The route of a page that a vision model read, and the kind of its findings."""
BODY = (-1, 0)
MARKER = (-1, 1)
"""These two stand for a row and a column, in a span that is in no cell."""

_NUMBER = re.compile(r"(?:(?<![\w)])[-(])?\d+(?:[.,:/]\d+)*%?")
_WORD = re.compile(r"[^\W\d_]+")
_MARKUP = re.compile(r"</?[a-z][^<>]*>|^\s*[-*+] ", re.MULTILINE)
_OF_ONE_NUMBER = ("unconfirmed", "unreadable")
_UNLISTED = "it may have more doubts than are marked"
_SHARED_WORDS_SHARE, _LEAST_LENGTH_SHARE = 0.98, 0.5


class ReviewLine(Frozen):
    page: int
    action: Open[Literal["accepted", "corrected"]]
    by: str
    at: datetime


class TextSpan(NamedTuple):
    """Characters in a record. For an empty cell, there are none."""

    block: int
    row: int
    column: int
    start: int
    end: int

    @property
    def slot(self) -> tuple[int, int, int]:
        return self.block, self.row, self.column


class Answer(Frozen):
    doubts: tuple[int, ...] = ()
    """Those that it settles, by their places in `doubts_of` the record."""
    span: TextSpan | None = None
    text: str | None = None
    """What the span really says, if it was misread."""


class Review(ReviewLine):
    """All that people have said of a page. In format 1 that was one answer, about the whole of it."""

    format: int = 2
    whole: bool = True
    """The page was accepted or written anew as a whole, so no doubt is left."""
    answers: tuple[Answer, ...] = ()
    basis: str | None = None
    """The `record_id` of the record that the answers are about."""
    markdown: str | None = None
    """The page's text, if it was corrected."""
    reading: str | None = None
    """A digest of the options under which the page was read. Under the same ones, it holds for every later text."""

    @property
    def wording(self) -> object:
        """All of it that changes the text."""
        return self.markdown or [(each.span, each.text) for each in self.answers if each.text is not None] or None


class VisionAnswer(Frozen):
    format: int = 1
    model: str
    at: datetime
    markdown: str


def text_id(record: PageRecord) -> str:
    """What a review is of. It changes with any character or cell."""
    shown = [(block.text, [(cell.row, cell.column) for cell in block.cells]) for block in record.blocks]
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:24]


def record_id(record: PageRecord) -> str:
    return hashlib.sha256(record.model_dump_json(exclude={"seconds"}, exclude_defaults=True).encode()).hexdigest()[:24]


def doubts_of(record: PageRecord) -> list[Finding]:
    """All that a person must answer to settle it."""
    doubts = [each for each in record.findings if each.weight is not Weight.NOTE]
    unlisted = [_UNLISTED] * (len(doubts) >= MOST_FINDINGS)
    if record.state is PageState.DOUBTFUL and not doubts:
        unlisted.append(record.reason or _UNLISTED)
    return [*doubts, *(Finding(kind="page", reason=reason, weight=Weight.MATERIAL) for reason in unlisted)]


def open_doubts(record: PageRecord, review: Review | None) -> list[Finding]:
    answered = {at for answer in review.answers for at in answer.doubts} if review else set[int]()
    return [] if review and review.whole else [each for at, each in enumerate(doubts_of(record)) if at not in answered]


def reviewed(record: PageRecord, review: Review) -> PageRecord:
    """The state that a review gives to a record that has its corrections. An answered doubt becomes a note."""
    left, doubts = open_doubts(record, review), doubts_of(record)
    said = {doubts[at]: answer.text for answer in review.answers for at in answer.doubts}

    def noted(each: Finding) -> Finding:
        readings = dict.fromkeys(filter(None, (said.get(each), *each.readings))) if each.readings else ()
        return each.but(weight=Weight.NOTE, readings=tuple(readings))

    record = record.but(findings=tuple(each if each in left else noted(each) for each in record.findings))
    if left:
        return record.but(reason=left[0].reason)
    record = record if review.markdown is None else with_text(record, review.markdown)
    return record.but(state=PageState.FALLBACK, fallback=Fallback.REVIEWED, reason=f"a person {review.action} its text")


def answered(record: PageRecord, answer: VisionAnswer) -> PageRecord:
    """The model's text takes the page, unless it goes against what the readers before it were sure of."""
    own = " ".join(block.text for block in record.blocks)
    theirs = _MARKUP.sub(" ", answer.markdown)
    (numbers, words), (their_numbers, their_words) = _contents(own), _contents(theirs)
    doubts = [each for each in record.findings if each.weight is Weight.MATERIAL]
    of_numbers = sum(each.kind in _OF_ONE_NUMBER for each in doubts)
    well_read = bool(doubts) and all(each.region for each in doubts)
    if well_read and (numbers - their_numbers).total() > of_numbers:
        return _noting(
            record, "the vision model's answer was not used, since it differs in a number that was confirmed"
        )
    if well_read and their_words.total() < _LEAST_LENGTH_SHARE * words.total():
        return _noting(record, "the vision model's answer was not used, since it leaves out much of the page")
    shared = (words & their_words).total() >= _SHARED_WORDS_SHARE * max(words.total(), their_words.total(), 1)
    read = with_text(record, answer.markdown).but(route=VISION)
    if shared and numbers == their_numbers and UNREADABLE not in own + theirs:
        return read.but(state=PageState.ACCEPTED, reason=None)
    if UNREADABLE in theirs:
        return _noting(record, "the vision model could not read all of it either")
    reason = "a vision model read it, and no other reader confirms that"
    return read.but(state=PageState.FALLBACK, fallback=Fallback.VISION_UNCONFIRMED, reason=reason)


def _contents(text: str) -> tuple[Counter[str], Counter[str]]:
    plain = text.replace("−", "-").replace(UNREADABLE, " ").casefold()
    return Counter(_NUMBER.findall(plain)), Counter(_WORD.findall(plain))


def with_text(record: PageRecord, markdown: str) -> PageRecord:
    block = Block(kind="paragraph", runs=(Run(text=markdown),), verbatim=True)
    return record.but(blocks=(block,), findings=(), figures=(), notes=(), confidence=None)


def _noting(record: PageRecord, note: str) -> PageRecord:
    return record.but(notes=(*record.notes, note), findings=(*record.findings, Finding(kind=VISION, reason=note)))
