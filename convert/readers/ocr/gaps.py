"""What a reading lacks: words that no second reading confirmed, and writing that was seen and not read."""

from collections.abc import Container
from dataclasses import dataclass

from ....contract.page.blocks import Box
from ....contract.page.findings import UNREADABLE
from ...layout.geometry import holds_centre
from .agreement import has_number
from .attempt import Attempt
from .confirm import Claim
from .hocr import SeenLine, SeenWord
from .second_pass import place

# `_LETTERS` are lengths in heights of a letter.
_GUESS_CONFIDENCE = 0.55
_ORNAMENT_CONFIDENCE = 0.8
_SPECK_CHARACTERS, _PROSE_WORDS = 3, 7
_PROSE_REACH_LETTERS, _LABEL_REACH_LETTERS, _MAX_LINE_LETTERS, _MIN_WIDTH_LETTERS = 2, 4.5, 5, 1.5
_PRINT_LETTERS, _MAX_WRITING_LETTERS = (0.7, 2.2), 3.5
_LEVEL_COMPONENTS, _LONE_COMPONENTS = 2, 5
_MOST_MARKS, _DESCENT_LETTERS = 300, 0.35


@dataclass(frozen=True, slots=True)
class Gaps:
    unconfirmed: tuple[Box, ...] = ()
    unread: tuple[Box, ...] = ()
    aside: tuple[Box, ...] = ()
    """Writing that was not read, and takes nothing from the text: a logo, a signature, a figure's labels."""


def mark_unclaimed(attempt: Attempt) -> None:
    """Puts `UNREADABLE` among the attempt's words for the ink that looks like text, and that no word covers."""
    sound, letter = _sound(attempt, ()), attempt.ink.letter
    for (left, top, right, bottom), components in attempt.unclaimed()[:_MOST_MARKS]:
        if not _in_art((left, top, right, bottom), attempt) and _is_writing((left, top, right, bottom), components, sound, attempt):
            place(attempt.lines, letter, [SeenWord(UNREADABLE, (left, top, right, bottom + _DESCENT_LETTERS * letter), 0)])


def weigh_gaps(attempt: Attempt, claims: list[Claim], *, figure: bool) -> Gaps:
    """Puts `UNREADABLE` for the numbers that are mere guesses, and takes out the guesses at what was no text."""
    unconfirmed: list[Box] = []
    unread: list[Box] = []
    aside: list[Box] = []
    sound = _sound(attempt, {claim.word for claim in claims})
    for claim in claims:
        word, guess = claim.word, claim.readings[0].confidence < _GUESS_CONFIDENCE
        if (guess or len(word.text) <= _SPECK_CHARACTERS) and _is_no_text(claim, sound, attempt):
            word.text = ""
            aside.append(word.box)
        elif not (has_number(word.text) or word.text == UNREADABLE):
            continue
        elif figure or (_in_art(word.box, attempt) and not _is_in_a_row(word.box, sound, attempt)):
            word.text = UNREADABLE
            aside.append(word.box)
        else:
            word.text = UNREADABLE if guess else word.text
            (unread if guess else unconfirmed).append(word.box)
    for line in attempt.lines:
        line.words = [word for word in line.words if word.text]
    attempt.revise([line for line in attempt.lines if line.words])
    return Gaps(tuple(unconfirmed), tuple(unread), tuple(aside))


def _sound(attempt: Attempt, doubted: Container[SeenWord]) -> list[SeenLine]:
    lines = (line for line in attempt.lines if line.upright and (len(line.words) >= _PROSE_WORDS or not _in_art(line.box, attempt)))
    return [line for line in lines if any(word not in doubted for word in line.words)]


def _in_art(box: Box, attempt: Attempt) -> bool:
    return any(holds_centre(area, box) for area in attempt.art)


def _is_in_a_row(box: Box, sound: list[SeenLine], attempt: Attempt) -> bool:
    """Whether text stands level with the box that it could belong to. Prose takes nothing from beyond its ends."""
    reach = _PROSE_REACH_LETTERS * attempt.ink.letter
    return any(
        line.is_level_with(box)
        and (len(line.words) < _PROSE_WORDS or line.box[0] - reach < box[2] and box[0] < line.box[2] + reach)
        for line in sound
    )


def _is_no_text(claim: Claim, sound: list[SeenLine], attempt: Attempt) -> bool:
    """Whether a guess was made at a speck, an ornament, a flourish or a part of a picture."""
    box, letter = claim.word.box, attempt.ink.letter
    readings = [each for each in claim.readings[1:] if each.text]
    if claim.readings[0].confidence < _GUESS_CONFIDENCE and any(
        each.confidence > _ORNAMENT_CONFIDENCE and not any(map(str.isalnum, each.text)) for each in readings
    ):
        return True
    if claim.line in sound:
        return False
    if box[3] - box[1] > _MAX_LINE_LETTERS * letter:
        return True
    reach = _LABEL_REACH_LETTERS * letter
    labelled = any(
        len(line.words) < _PROSE_WORDS and line.box[0] < box[2] and box[0] < line.box[2] and 0 < box[3] - line.box[3] < reach
        for line in sound
    )
    apart = not (labelled or _is_in_a_row(box, sound, attempt))
    return apart and (len(claim.word.text) <= _SPECK_CHARACTERS or _in_art(box, attempt))


def _is_writing(box: Box, components: int, sound: list[SeenLine], attempt: Attempt) -> bool:
    """Whether ink that no reader claimed may be a part of the text: a value in a row, or a line of print."""
    width, height = (box[2] - box[0]) / attempt.ink.letter, (box[3] - box[1]) / attempt.ink.letter
    # PP-OCR has tried each lone mark, so that one which is left may be a tick. Tesseract leaves every blot.
    measured = any(line.measured for line in sound)
    if height < _PRINT_LETTERS[0] or width < (_PRINT_LETTERS[0] if measured else _MIN_WIDTH_LETTERS) or not attempt.ink.is_clean(box):
        return False
    if _is_in_a_row(box, sound, attempt):
        return height < (_MAX_WRITING_LETTERS if components >= _LEVEL_COMPONENTS else _PRINT_LETTERS[1] * measured)
    return height < _PRINT_LETTERS[1] and components >= _LONE_COMPONENTS


