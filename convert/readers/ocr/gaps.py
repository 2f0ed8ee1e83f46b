"""What a reading lacks: words that no second reading confirmed, and writing that was seen and not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ....contract.page.blocks import Box
from ....contract.page.findings import UNREADABLE
from ...layout.geometry import holds_centre, union
from .attempt import Attempt
from .confirm import Claim
from .hocr import SeenLine, SeenWord

# `_LETTERS` are lengths in heights of a letter.
_GUESS_CONFIDENCE = 0.55
_SPECK_CHARACTERS = 3
_PRINT_LETTERS, _MAX_WRITING_LETTERS = (0.7, 2.2), 3.5
_LEVEL_COMPONENTS, _LONE_COMPONENTS = 2, 5
_CENTS = re.compile(r"\d[.,]\d\d$")
_POINT_LETTERS, _ALIGNED_LETTERS = 1.3, 1


@dataclass(frozen=True, slots=True)
class Gaps:
    unconfirmed: tuple[Box, ...] = ()
    unread: tuple[Box, ...] = ()
    aside: tuple[Box, ...] = ()
    """Writing that was not read, and takes nothing from the text: a logo, a signature, a figure's labels."""


def mark_gaps(attempt: Attempt, claims: list[Claim], *, figure: bool) -> Gaps:
    """Puts `UNREADABLE` into the attempt's lines for what was not read, and takes out what was no text."""
    unconfirmed: list[Box] = []
    unread: list[Box] = []
    aside: list[Box] = []
    unclaimed = [] if figure else attempt.unclaimed()
    doubted = {id(claim.word) for claim in claims}
    sound = [line for line in attempt.lines if line.upright and any(id(w) not in doubted for w in line.words)]
    outside = [line for line in sound if not _in_art(line.box, attempt)]
    for claim in claims:
        word = claim.word
        guess = claim.readings[0].confidence < _GUESS_CONFIDENCE
        if figure or (_in_art(word.box, attempt) and not any(line.is_level_with(word.box) for line in outside)):
            word.text = UNREADABLE if claim.is_number else word.text
            aside.append(word.box)
        elif guess and _is_no_text(claim, sound, attempt.ink.letter):
            word.text = ""
            aside.append(word.box)
        elif claim.is_number:
            word.text = UNREADABLE if guess else word.text
            (unread if guess else unconfirmed).append(word.box)
    for line in attempt.lines:
        line.words = [word for word in line.words if word.text]
    lines = [line for line in attempt.lines if line.words]
    for box, components in unclaimed:
        if _is_writing(box, components, sound, attempt.ink.letter):
            unread.append(box)
            lines.append(SeenLine([SeenWord(UNREADABLE, box, 0)], box, 2 * attempt.ink.letter, -len(lines) - 1))
    attempt.lines = lines
    unconfirmed += [] if figure else _without_points(lines, attempt.ink.letter)
    return Gaps(tuple(unconfirmed), tuple(unread), tuple(aside))


def _in_art(box: Box, attempt: Attempt) -> bool:
    return any(holds_centre(area, box) for area in attempt.art)


def _is_no_text(claim: Claim, sound: list[SeenLine], letter: float) -> bool:
    """Whether a guess was made at a speck, an ornament or a flourish."""
    box = claim.word.box
    if any(each.confidence > 0.8 and each.text and not any(map(str.isalnum, each.text)) for each in claim.readings):
        return True
    apart = not any(line.is_level_with(box) for line in sound)
    large = box[3] - box[1] > 1.4 * _MAX_WRITING_LETTERS * letter
    return (apart and len(claim.word.text) <= _SPECK_CHARACTERS) or (large and claim.line not in sound)


def _is_writing(box: Box, components: int, sound: list[SeenLine], letter: float) -> bool:
    height = (box[3] - box[1]) / letter
    if any(line.is_level_with(box) for line in sound):
        return _PRINT_LETTERS[0] < height < _MAX_WRITING_LETTERS and components >= _LEVEL_COMPONENTS
    return _PRINT_LETTERS[0] < height < _PRINT_LETTERS[1] and components >= _LONE_COMPONENTS


def _without_points(lines: list[SeenLine], letter: float) -> Iterator[Box]:
    """Each "21 20" in a column of amounts. Both engines read it alike where the point has faded."""
    ends = [word.box[2] for line in lines for word in line.words if _CENTS.search(word.text)]
    for line in lines:
        for units, cents in pairwise(line.words):
            split = units.text.lstrip("-").isdecimal() and cents.text.isdecimal() and len(cents.text) == 2
            close = cents.box[0] - units.box[2] < _POINT_LETTERS * letter
            if split and close and sum(abs(end - cents.box[2]) < _ALIGNED_LETTERS * letter for end in ends) > 1:
                yield union((units.box, cents.box))
