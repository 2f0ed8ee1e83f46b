"""What a reading lacks: words that no second reading confirmed, and writing that was seen and not read."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import groupby, islice

from ...contract.page.blocks import Box
from ...contract.page.findings import UNREADABLE
from ..page.geometry import holds_centre, union
from .agreement import echoes, is_in_doubt
from .attempt import Attempt
from .confirm import GUESS_CONFIDENCE, Claim
from .hocr import SeenLine, SeenWord
from .likeness import has_number
from .second_pass import place
from .strokes import blotted, struck_out

# `_LETTERS` are lengths in heights of a letter.
_ORNAMENT_CONFIDENCE = 0.75
_SPECK_CHARACTERS, _PROSE_WORDS = 3, 7
_PROSE_REACH_LETTERS, _LABEL_REACH_LETTERS, _MAX_LINE_LETTERS, _MIN_WIDTH_LETTERS = 2, 4.5, 5, 1.5
_PRINT_LETTERS, _MAX_WRITING_LETTERS = (0.7, 2.2), 3.5
_LEVEL_COMPONENTS, _LONE_COMPONENTS = 2, 5
_RUN_LETTERS, _STRETCH_LETTERS, _VALUE_REACH_LETTERS = 7, 1.8, 20
_SIGNATURE = re.compile(r"\W*(by|sign(ed|ature)|unterschrift|firma|assinatura|handtekening|podpis)\W*", re.IGNORECASE)
_STUBS = set("1Il|[]!")
"""What the engines make of a short rule down the page."""
_ECHOED_SHARE = 0.3
_MOST_MARKS, _DESCENT_LETTERS, _NOTED_LETTERS = 300, 0.35, 5


@dataclass(frozen=True, slots=True)
class Dispute:
    box: Box
    readings: tuple[str, ...]
    """The first is in the text."""
    material: bool


@dataclass(frozen=True, slots=True)
class Gaps:
    unconfirmed: tuple[Dispute, ...] = ()
    unread: tuple[Box, ...] = ()
    aside: tuple[Box, ...] = ()
    """Writing that was not read, and takes nothing from the text: a logo, a signature, a figure's labels."""
    struck: tuple[Box, ...] = ()


def mark_unclaimed(attempt: Attempt) -> None:
    """Puts `UNREADABLE` among the attempt's words for the ink that looks like text, and that no word covers."""
    sound, letter = _sound(attempt, ()), attempt.ink.letter
    outside = ((box, pieces) for box, pieces in attempt.unclaimed() if not _in_art(box, attempt))
    on_a_form = any(word.text in "☐☒" for line in sound for word in line.words)
    writing = (box for box, pieces in outside if _is_writing(box, pieces, sound, attempt, on_a_form=on_a_form))
    for left, top, right, bottom in list(islice(writing, _MOST_MARKS)):
        place(attempt.lines, letter, [SeenWord(UNREADABLE, (left, top, right, bottom + _DESCENT_LETTERS * letter), 0)])


def weigh_gaps(attempt: Attempt, claims: list[Claim], *, figure: bool) -> Gaps:
    """Puts `UNREADABLE` for the numbers that are mere guesses, and takes out the guesses at what was no text."""
    unconfirmed: list[Dispute] = []
    unread: list[Box] = []
    aside: list[Box] = []
    sound = _sound(attempt, {claim.word for claim in claims})
    guessed = {claim.word for claim in claims if _is_a_guess(claim)}
    for claim in claims:
        word, guess = claim.word, claim.word in guessed
        if (guess or len(word.text) <= _SPECK_CHARACTERS) and _is_no_text(claim, sound, attempt):
            word.text = ""
            aside.append(word.box)
        elif not (has_number(word.text) or word.text == UNREADABLE):
            if guess and not figure and _is_a_run(claim, guessed, attempt.ink.letter):
                hides = not _in_art(word.box, attempt) and _is_a_value(claim, sound, attempt.ink.letter)
                word.text = UNREADABLE * hides
                (unread if hides else aside).append(word.box)
            elif claim.is_a_value and not (figure or _in_art(word.box, attempt)):
                unconfirmed.append(_dispute(claim))
        elif (
            figure or claim.line.overlay or (_in_art(word.box, attempt) and not _is_in_a_row(word.box, sound, attempt))
        ):
            word.text = UNREADABLE
            aside.append(word.box)
        elif guess:
            word.text = UNREADABLE
            unread.append(word.box)
        else:
            unconfirmed.append(_dispute(claim))
    for word in () if figure else blotted(attempt):
        word.text = UNREADABLE
        unread.append(word.box)
    for line in attempt.lines:
        kept = (word for word in line.words if word.text)
        runs = groupby(kept, lambda word: word.text == UNREADABLE)
        line.words = [word for lost, run in runs for word in (_as_one([*run]) if lost else run)]
    attempt.revise([line for line in attempt.lines if line.words])
    aside += [] if figure else [box for box, _ in attempt.unclaimed()]
    wide = (box for box in aside if box[2] - box[0] > _NOTED_LETTERS * attempt.ink.letter)
    return Gaps(tuple(unconfirmed), tuple(unread), tuple(wide), () if figure else tuple(struck_out(attempt)))


def _dispute(claim: Claim) -> Dispute:
    text, surest = claim.word.text, sorted(claim.readings, key=lambda each: -each.confidence)
    readings = dict.fromkeys([text, *(each.text for each in surest if each.text)])
    return Dispute(claim.word.box, tuple(readings), is_in_doubt(text, claim.readings))


def _sound(attempt: Attempt, doubted: Container[SeenWord]) -> list[SeenLine]:
    lines = (
        line
        for line in attempt.lines
        if line.upright and (len(line.words) >= _PROSE_WORDS or not _in_art(line.box, attempt))
    )
    return [line for line in lines if any(word not in doubted for word in line.words)]


def _in_art(box: Box, attempt: Attempt) -> bool:
    return any(holds_centre(area, box) for area in attempt.art)


def _is_in_a_row(box: Box, sound: list[SeenLine], attempt: Attempt) -> bool:
    """Whether text stands level with the box that it could belong to. Prose takes nothing from beyond its ends."""
    reach = _PROSE_REACH_LETTERS * attempt.ink.letter
    return any(
        line.is_level_with(box)
        and (len(line.words) < _PROSE_WORDS or (line.box[0] - reach < box[2] and box[0] < line.box[2] + reach))
        for line in sound
    )


def _is_a_guess(claim: Claim) -> bool:
    """A word in worn type is unsure too, but its other readings are like it."""
    lead, *others = claim.readings
    echoed = bool(lead.text) and echoes(lead.text, others) > _ECHOED_SHARE * sum(bool(each.text) for each in others)
    return lead.confidence < GUESS_CONFIDENCE and (has_number(claim.word.text) or not echoed)


def _as_one(words: list[SeenWord]) -> list[SeenWord]:
    return [SeenWord(UNREADABLE, union(word.box for word in words), 0)]


def _is_a_run(claim: Claim, guessed: set[SeenWord], letter: float) -> bool:
    """Whether more is guessed than one worn word: its neighbour too, or a stretch too long for its few letters."""
    box, near = claim.word.box, claim.line.words[max(claim.index - 1, 0) : claim.index + 2]
    stretch = max(box[2] - box[0], box[3] - box[1]) / letter
    return sum(word in guessed for word in near) > 1 or stretch > max(
        _RUN_LETTERS, _STRETCH_LETTERS * len(claim.word.text)
    )


def _is_a_value(claim: Claim, sound: list[SeenLine], letter: float) -> bool:
    """Whether unread writing goes on from a label or a sentence. What stands by itself is a signature or a logo."""
    box = claim.word.box
    row = (word for line in sound if line is claim.line or line.is_level_with(box) for word in line.words)
    before = [word for word in row if -letter < box[0] - word.box[2] < _VALUE_REACH_LETTERS * letter]
    return (claim.line in sound or bool(before)) and not any(_SIGNATURE.fullmatch(word.text) for word in before)


def _is_no_text(claim: Claim, sound: list[SeenLine], attempt: Attempt) -> bool:
    """Whether a guess was made at a speck, an ornament, a flourish or a part of a picture."""
    box, letter = claim.word.box, attempt.ink.letter
    readings = [each for each in claim.readings[1:] if each.text]
    if claim.readings[0].confidence < GUESS_CONFIDENCE and any(
        each.confidence > _ORNAMENT_CONFIDENCE and not any(map(str.isalnum, each.text)) for each in readings
    ):
        return True
    illegible = all(each.confidence < GUESS_CONFIDENCE for each in claim.readings)
    if illegible and _in_art(box, attempt):
        return True
    if _is_a_stub(claim, attempt.rules):
        return True
    if claim.line in sound:
        return False
    if box[3] - box[1] > _MAX_LINE_LETTERS * letter:
        return True
    reach = _LABEL_REACH_LETTERS * letter
    labelled = any(
        len(line.words) < _PROSE_WORDS
        and line.box[0] < box[2]
        and box[0] < line.box[2]
        and 0 < box[3] - line.box[3] < reach
        for line in sound
    )
    apart = not (labelled or _is_in_a_row(box, sound, attempt))
    return apart and (len(claim.word.text) <= _SPECK_CHARACTERS or _in_art(box, attempt))


def _is_a_stub(claim: Claim, rules: list[Box]) -> bool:
    """Whether it is a piece of a rule down the page: it lies on one, or hangs from a rule across, as no figure does."""
    left, top, right, bottom = claim.word.box
    figure = any(each.text.isdigit() for each in claim.readings if each.by_tesseract)
    near = (rule for rule in rules if rule[0] <= right and left <= rule[2])
    meets = any(min(rule[1::2]) <= (top + bottom) / 2 and top <= max(rule[1::2]) for rule in near)
    return claim.word.text in _STUBS and not figure and meets


def _is_writing(box: Box, components: int, sound: list[SeenLine], attempt: Attempt, *, on_a_form: bool) -> bool:
    """Whether ink that no reader claimed may be a part of the text: a value in a row, or a line of print."""
    width, height = (box[2] - box[0]) / attempt.ink.letter, (box[3] - box[1]) / attempt.ink.letter
    # A lone mark is a blot, except among tick boxes.
    if (
        height < _PRINT_LETTERS[0]
        or width < (_PRINT_LETTERS[0] if on_a_form else _MIN_WIDTH_LETTERS)
        or not attempt.ink.is_clean(box)
    ):
        return False
    if _is_in_a_row(box, sound, attempt):
        return height < (_MAX_WRITING_LETTERS if components >= _LEVEL_COMPONENTS else _PRINT_LETTERS[1] * on_a_form)
    return height < _PRINT_LETTERS[1] and components >= _LONE_COMPONENTS
