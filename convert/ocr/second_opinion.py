"""What becomes of Tesseract's reading: PP-OCR takes the lead where it reads better, and each confirms the other."""

import copy
from dataclasses import replace

from . import preprocess
from .attempt import Attempt
from .confirm import confirm, is_borne_out
from .doubt import doubt_of
from .gaps import mark_unclaimed, weigh_gaps
from .hocr import SeenLine, letters_in
from .lead import drawings_among_prose, paddle_leads
from .paddle import Paddle
from .recognise import Recognition
from .survey import surveyed

_LEADING_CONFIDENCE, _LEADING_READ_SHARE = 0.75, 0.8
_UNSTEADY_SHARE, _FEW = 0.2, 40


@preprocess.memory_errors()
def second_opinion(first: Recognition, engine: Paddle | None) -> Recognition:
    """The reading with its numbers confirmed, and a mark wherever writing was seen and not read."""
    assert first.attempt
    if engine and paddle_leads(first, first.attempt, engine):
        attempt = surveyed(first.attempt, engine)
        if attempt.confidence >= _LEADING_CONFIDENCE and attempt.read >= _LEADING_READ_SHARE * first.attempt.read:
            lasting = first.doubt and not is_borne_out(attempt)
            doubt, unread = first.doubt if lasting else doubt_of(attempt, figure=first.figure), attempt.unread
            return _checked(replace(first, doubt=doubt, unread=unread), attempt, engine, first.attempt.lines)
    attempt = copy.copy(first.attempt)
    attempt.lines = [replace(line, words=[*map(copy.copy, line.words)]) for line in attempt.lines]
    attempt.art = [*attempt.art, *drawings_among_prose(attempt)]
    return _checked(first, attempt, engine, None)


def _checked(
    first: Recognition, attempt: Attempt, engine: Paddle | None, witness: list[SeenLine] | None
) -> Recognition:
    if not first.figure:
        mark_unclaimed(attempt)
    claims = confirm(attempt, engine, witness, figure=first.figure)
    # PP-OCR makes words of any scribble, but not the same words twice.
    if not first.figure and letters_in([claim.word for claim in claims]) > max(_UNSTEADY_SHARE * attempt.read, _FEW):
        first = replace(first, doubt=first.doubt or "OCR's readings of much of its writing do not agree")
    return replace(first, attempt=attempt, gaps=weigh_gaps(attempt, claims, figure=first.figure))
