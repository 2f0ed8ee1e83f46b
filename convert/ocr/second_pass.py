"""Cut out and read the writing that Tesseract's page layout passed over or garbled, such as lone table cells."""

from ...contract.page.blocks import Box
from ..page.geometry import area, holds_centre, union
from . import preprocess
from .attempt import A_LINE, CREDIBLE, SURE, WORD_CHARACTERS, Attempt
from .hocr import SeenLine, SeenWord, confidence_of, letters_in
from .ink import Ink
from .prose import TABLE_RULES
from .strips import read_strips

_PASS_WORTH = 5
"""The score that pays for a pass: three letters in a row, two pairs or five lone ones, but no page number."""
_MOST_STRIPS = 600
_MAX_STRIP_PIXELS = 44
_FAIR_CONFIDENCE = 0.7
_CERTAIN_CONFIDENCE = 0.92
_MOST_SIDEWAYS_STRIPS = _MOST_STRIPS // 4
_MIN_HEIGHT_LETTERS = 0.7
_TELLING_WORD_CHARACTERS, _POOR_CONFIDENCE = 5, 0.3
_MAX_OVERLAP_SHARE, _JOIN_LETTERS, _LINE_SIZE_LETTERS = 0.3, 2, 1.9


def read_the_rest(attempt: Attempt) -> None:
    ink = attempt.ink
    across = [rule for rule in ink.rules if rule[1] == rule[3]]
    table = [union(across)] if len(across) >= TABLE_RULES else []
    poor = [line for line in attempt.lines if _is_poor(line, ink)]
    lines = [line for line in attempt.lines if not _is_poor(line, ink)]

    skipped = ink.writing & (ink.owners(box for line in lines for box in line.covered) < 0)
    sideways = [box for box in ink.sideways_rows(skipped) if ink.is_clean(box)][:_MOST_SIDEWAYS_STRIPS]
    wanted: list[Box] = []
    worth = _PASS_WORTH * len(sideways)
    for box, components in sorted(ink.rows(skipped), key=lambda row: -row[1])[:_MOST_STRIPS]:
        in_art = _in_any(box, attempt.art)
        high_enough = box[3] - box[1] >= _MIN_HEIGHT_LETTERS * ink.letter
        if high_enough and (components >= _PASS_WORTH or (ink.is_clean(box) and not in_art)):
            wanted.append(box)
            worth += _PASS_WORTH if _in_any(box, table) and not in_art else 2 * components - 1
    if worth >= _PASS_WORTH or (wanted and not lines):
        cuttings = [_cut(box, ink) for box in wanted]
        both_ways = [preprocess.turned(_cut(box, ink)[0], turn) for box in sideways for turn in (90, 270)]
        readings = read_strips([*both_ways, *(strip for strip, *_ in cuttings)], attempt.setting.lang)
        for index, box in enumerate(sideways):
            words = max(readings[2 * index : 2 * index + 2], key=confidence_of)
            if letters_in(words) >= WORD_CHARACTERS and confidence_of(words) >= SURE:
                text = " ".join(word.text for word in words)
                place(lines, ink.letter, [SeenWord(text, box, confidence_of(words))], upright=False)
        for box, (_, zoom, x, y), words in zip(wanted, cuttings, readings[len(both_ways) :], strict=True):
            if _is_worth_keeping(words, _in_any(box, attempt.art) or not ink.is_clean(box), _in_any(box, table)):
                place(lines, ink.letter, [word.moved(1 / zoom, x, y) for word in words])
    for line in poor:
        if line.upright and letters_in(line.words) and ink.is_clean(line.box):
            place(lines, ink.letter, line.words)
    attempt.revise(lines)


def _is_poor(line: SeenLine, ink: Ink) -> bool:
    confidence, short = line.confidence, letters_in(line.words) < A_LINE
    if confidence >= _FAIR_CONFIDENCE or any(
        word.confidence >= SURE and letters_in([word]) >= _TELLING_WORD_CHARACTERS for word in line.words
    ):
        return False
    return short and confidence < CREDIBLE if ink.is_clean(line.box) else short or confidence < _POOR_CONFIDENCE


def _in_any(box: Box, areas: list[Box]) -> bool:
    return any(holds_centre(each, box) for each in areas)


def _cut(box: Box, ink: Ink) -> tuple[preprocess.Pixels, float, int, int]:
    pad = round(ink.letter / 4)
    left, top = max(0, int(box[0]) - 2 * pad), max(0, int(box[1]) - pad)
    zoom = min(1, _MAX_STRIP_PIXELS / min(box[3] - box[1], max(box[2] - box[0], 2 * ink.letter)))
    return preprocess.resized(ink.grey[top : int(box[3]) + pad, left : int(box[2]) + 2 * pad], zoom), zoom, left, top


def _is_worth_keeping(words: list[SeenWord], cluttered: bool, in_table: bool) -> bool:
    """Whether a cutting's words are text. Any fleck reads as a letter or two, so shorter text must be surer."""
    letters, confidence = letters_in(words), confidence_of(words)
    if cluttered:
        return letters >= WORD_CHARACTERS and confidence >= _FAIR_CONFIDENCE
    if in_table or letters >= WORD_CHARACTERS or any(word.text.isdigit() for word in words):
        return letters > 0 and confidence >= CREDIBLE
    return letters > 0 and confidence >= (SURE if letters > 1 else _CERTAIN_CONFIDENCE)


def place(lines: list[SeenLine], letter: float, words: list[SeenWord], *, upright: bool = True) -> None:
    """Puts the words in the line that they stand on, or else after the nearest above, unless their ink is read."""
    box = union(word.box for word in words)
    taken = [each for line in lines if _overlap(line.box, box) for each in line.covered]
    if not (
        words := [word for word in words if sum(_overlap(word.box, other) for other in taken) < _MAX_OVERLAP_SHARE]
    ):
        return
    box = union(word.box for word in words)
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    for line in lines:
        left, top, right, bottom = line.box
        reach = _JOIN_LETTERS * letter
        if upright and line.upright and top < y < bottom and left - reach < box[2] and box[0] < right + reach:
            backwards = line.words[0].box[0] > line.words[-1].box[0]
            line.words = sorted(line.words + words, key=lambda word: word.box[0], reverse=backwards)
            line.box = union((line.box, box))
            return
    above = [
        (y - line.box[1] + max(0, line.box[0] - x, x - line.box[2]), index)
        for index, line in enumerate(lines)
        if line.box[1] < y
    ]
    size = max(box[3] - box[1] if upright else box[2] - box[0], _LINE_SIZE_LETTERS * letter)
    line = SeenLine(words, box, size, -len(lines) - 1, upright)
    lines.insert(min(above)[1] + 1 if above else 0, line)


def _overlap(one: Box, other: Box) -> float:
    """The share of the smaller box that the other covers."""
    width, height = min(one[2], other[2]) - max(one[0], other[0]), min(one[3], other[3]) - max(one[1], other[1])
    smaller = min(area(one), area(other))
    return max(width, 0) * max(height, 0) / max(smaller, 1)
