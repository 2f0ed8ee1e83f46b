"""The formulas on a scan. OCR reads lines of words, so what it makes of a formula is replaced by a mark."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

from ....contract.page.blocks import Box
from ....contract.page.findings import UNREAD_FORMULA, UNREADABLE
from ...page.geometry import union
from ...page.page_text import Line, Word
from .symbols import FUNCTIONS, OTHER_FUNCTIONS

_SIGN = re.compile("[α-ωΓΔΘΛΞΠΣΦΨ∂∇∞∈∉∑∏∫√⊂⊆∪∩]")
_RELATION = re.compile("[=≠≤≥≈≡→⇒∈]")
_VARIABLE = re.compile(r"(?<![^\W\d_])[^\W\d_]{1,2}(?![^\W\d_])")
_WORD = re.compile(
    r"[(\[“\"‘]?([^\W\d_](?:[a-zß-ÿа-я'’-]{2,})|[A-Z]{4,}|[Iia][nstf]|o[fnr]|to|b[ey]|[Ww]e|so|a)[)\].,;:!?”\"]*"
)
_ADDRESS = re.compile(r"://|www\.|[a-z]{3}\.[a-z]{3}|[a-z]{4}=")
_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,3})*[a-z]?\)")
_STATEMENT = re.compile(r"\(?[^\W\d_]{1,2} ?[=<>≤≥≈] ?[-−]?[\d.,]+ ?%?[).,;]*")
"""Such as `p < 0.05`, which OCR reads as well as any number."""
_PROSE_WORDS, _PROSE_LINES, _MOST_LINES, _CHANCE_LETTERS = 7, 2, 400, 4
_ACROSS_EMS, _DOWN_EMS, _STACKED_EMS, _INDENT_EMS, _MOST_DISPLAY_EMS = 2.5, 0.45, 1.6, 1.5, 12


def without_formulas(lines: list[Line], unread: Sequence[Box]) -> tuple[list[Line], list[Box]]:
    """The lines with a mark for each formula, and where those stand. `unread` is ink that no word accounts for."""
    prose = [line for line in lines if line.upright and _words_in(line) >= _PROSE_WORDS]
    if len(prose) < _PROSE_LINES or len(lines) + len(unread) > _MOST_LINES or _is_greek(prose):
        return lines, []
    size = median(line.spans[0].size for line in prose)
    displays = _displays(lines, prose, unread, size)
    marked = _with_marks(lines, displays, prose[0], size)
    boxes, result = [box for box, _ in displays], []
    for line in marked:
        words, own = _in_line(line.words, among_formulas=bool(displays))
        result.append(_with_words(line, words, line.spans[0].size) if own else line)
        boxes += own
    return _in_place(result, len(lines) - sum(len(own[1:]) for _, own in displays)), boxes


def _displays(lines: list[Line], prose: list[Line], unread: Sequence[Box], size: float) -> list[tuple[Box, list[Line]]]:
    apart = [box for box in unread if not any(_touch(box, line.box, 0, 0) for line in prose)]
    numbers = [line.box for line in lines if _NUMBER.fullmatch(line.text)]
    bare = [line for line in lines if line.upright and not line.overlay and _is_bare(line, numbers)]
    return [(box, own) for box, own in _clusters(bare, apart, size) if _is_display(box, own, prose, numbers, size)]


def _with_marks(lines: list[Line], displays: list[tuple[Box, list[Line]]], model: Line, size: float) -> list[Line]:
    """A display's mark takes the place of its first line. One that has no line comes last, set like `model`."""
    marked = {id(line): line for line in lines}
    for box, own in displays:
        for line in own[1:]:
            del marked[id(line)]
        middle = (box[1] + box[3]) / 2
        words = [Word(UNREAD_FORMULA, (box[0], middle - size / 2, box[2], middle + size / 2))]
        words += [word for line in own for word in line.words[-1:] if _NUMBER.fullmatch(word.text)]
        marked[id(own[0]) if own else -len(marked) - 1] = _with_words(own[0] if own else model, words, size)
    return [*marked.values()]


def _in_place(lines: list[Line], first_new: int) -> list[Line]:
    """A formula of which nothing was read goes after the nearest line above it."""
    result = lines[:first_new]
    for new in lines[first_new:]:
        above = [at for at, line in enumerate(result) if line.middle < new.middle and _touch(line.box, new.box, 0, 1e9)]
        result.insert(max(above, key=lambda at: result[at].middle, default=-1) + 1, new)
    return result


def _is_word(text: str) -> bool:
    if _ADDRESS.search(text):
        return True
    match = _WORD.fullmatch(text)
    return bool(match and text != UNREADABLE and match[1] not in FUNCTIONS and match[1] not in OTHER_FUNCTIONS)


def _words_in(line: Line) -> int:
    return sum(_is_word(word.text) for word in line.words)


def _is_bare(line: Line, numbers: list[Box]) -> bool:
    """Whether next to nothing in it is a word. A formula's letters may happen to spell a short one."""
    letters = sum(len(word.text) for word in line.words if _is_word(word.text))
    if letters <= _CHANCE_LETTERS and any(line.box[2] < box[0] and box[1] < line.middle < box[3] for box in numbers):
        return True
    return 3 * letters <= len(line.text) and not _NUMBER.fullmatch(line.text)


def _is_greek(prose: list[Line]) -> bool:
    text = "".join([line.text for line in prose])
    return 4 * len(_SIGN.findall(text)) > len(text)


def _touch(one: Box, other: Box, across: float, down: float) -> bool:
    return (
        max(one[0], other[0]) - min(one[2], other[2]) < across and max(one[1], other[1]) - min(one[3], other[3]) < down
    )


def _clusters(lines: list[Line], ink: list[Box], size: float) -> Iterator[tuple[Box, list[Line]]]:
    left: list[tuple[Box, list[Line]]] = [*((line.box, [line]) for line in lines), *((box, []) for box in ink)]
    while left:
        box, own = left.pop(0)
        while near := [each for each in left if _touch(box, each[0], _ACROSS_EMS * size, _DOWN_EMS * size)]:
            left = [each for each in left if not any(each is taken for taken in near)]
            box, own = union([box, *(each[0] for each in near)]), own + [line for each in near for line in each[1]]
        yield box, own


def _is_display(box: Box, own: list[Line], prose: list[Line], numbers: list[Box], size: float) -> bool:
    """It is set in from the prose above or below it, and is numbered, or is an equation that OCR cannot follow."""
    column = [line.box for line in prose if line.box[0] + _INDENT_EMS * size < box[0] < line.box[2]]
    if not column or box[3] - box[1] > _MOST_DISPLAY_EMS * size or box[2] - box[0] < size:
        return False
    if any(_touch(box, line.box, 0, -size / 2) for line in prose):
        return False
    text, right = " ".join([line.text for line in own]).replace(UNREADABLE, "?"), max(each[2] for each in column)
    if any(_is_its_number(each, box, right, size) for each in numbers):
        return not re.fullmatch(r"[\d\s.,()$€£%-]+", text)
    return _is_hard_equation(text, stacked=box[3] - box[1] > _STACKED_EMS * size)


def _is_its_number(number: Box, box: Box, right: float, size: float) -> bool:
    return box[1] < (number[1] + number[3]) / 2 < box[3] and box[2] < number[0] and abs(number[2] - right) < size


def _is_hard_equation(text: str, *, stacked: bool) -> bool:
    hard = stacked or "?" in text or _SIGN.search(text)
    return bool(hard and _RELATION.search(text) and _VARIABLE.search(text) and not _STATEMENT.fullmatch(text))


def _in_line(words: Sequence[Word], *, among_formulas: bool) -> tuple[list[Word], list[Box]]:
    result: list[Word] = []
    boxes: list[Box] = []
    for is_word, group in groupby(words, key=lambda word: _is_word(word.text) or word.text == UNREAD_FORMULA):
        own = list(group)
        text = " ".join([word.text for word in own])
        plain = text.replace(UNREADABLE, "?")
        hard = among_formulas or UNREADABLE in text
        if is_word or not (hard and _RELATION.search(plain) and _VARIABLE.search(plain)) or _STATEMENT.fullmatch(text):
            result += own
            continue
        boxes.append(union(word.box for word in own))
        result.append(Word(UNREAD_FORMULA + (text[-1] if text[-1] in ".,;" else ""), boxes[-1]))
    return result, boxes


def _with_words(line: Line, words: list[Word], size: float) -> Line:
    box = union(word.box for word in words)
    span = replace(line.spans[0], text=" ".join([word.text for word in words]), box=box, size=size, bold=False)
    return replace(line, box=box, spans=[span], words=words)
