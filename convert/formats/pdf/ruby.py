"""Furigana: the small kana over a word, which give its reading. They follow it in brackets, as a Word file's do."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from ....contract.page.blocks import Box
from ....text.wording import UNSPACED_SCRIPT
from ...page.geometry import holds_centre, union
from ...page.page_text import Line
from .annotations import ByHeight

_READING = re.compile(r"\s*[ぁ-ヿㄅ-ㄯ][ぁ-ヿㄅ-ㄯˊˇˋ˙\s]*")
"""Kana or bopomofo."""
_SIZE_SHARE, _GAP_EMS = 0.65, 0.7
"""Of the text that it stands over. Ruby is set at half its size, as close above it as the font allows."""
_SPREAD = re.compile(rf"(?<={UNSPACED_SCRIPT.pattern}) (?={UNSPACED_SCRIPT.pattern})")
"""A word is spread out under a longer reading, and MuPDF takes that for a space."""


def with_ruby(lines: list[Line], characters: Callable[[], Sequence[Box]]) -> list[Line]:
    """`characters` gives the boxes of all but spaces, and is slow."""
    readings = [line for line in lines if line.upright and _READING.fullmatch(line.text)]
    if not readings:
        return lines
    index = ByHeight(lines)
    glosses: dict[int, list[tuple[Box, str]]] = defaultdict(list)
    words: dict[int, list[tuple[int, Box]]] = {}
    taken = set[int]()
    for reading in readings:
        bases = _beneath(reading, index)
        for base in bases:
            if id(base) not in words:
                own = _placed(base, characters())
                words[id(base)] = [(at, box) for at, box in own if _takes_reading(base.text[at])]
        kana = _placed(reading, characters()) if bases else []
        under = [(box, id(base)) for base in bases for _, box in words[id(base)]]
        if any(_covers(sign, box) for _, sign in kana for box, _ in under):
            taken.add(id(reading))
            for at, sign in kana:
                glosses[min(under, key=lambda each: _distance(sign, each[0]))[1]].append((sign, reading.text[at]))
    for line in lines:
        if id(line) in glosses:
            _gloss(line, words[id(line)], sorted(glosses[id(line)]))
    return [line for line in lines if id(line) not in taken]


def _beneath(reading: Line, index: ByHeight) -> list[Line]:
    left, top, right, bottom = reading.box
    size = reading.spans[0].size
    return [
        line
        for line in index.level_with((left, bottom, right, bottom + 3 * (bottom - top) / _SIZE_SHARE))
        if size < _SIZE_SHARE * (own := max(span.size for span in line.spans))
        and abs(line.box[1] - bottom) < _GAP_EMS * own
        and line.box[0] < right
        and left < line.box[2]
    ]


def _takes_reading(character: str) -> bool:
    return character.isalnum() and not _READING.match(character)


def _placed(line: Line, characters: Sequence[Box]) -> list[tuple[int, Box]]:
    """Each character's place in the line's text, and its box. None at all if other print runs through the line."""
    boxes = sorted(box for box in characters if holds_centre(line.box, box))
    places = [at for at, each in enumerate(line.text) if not each.isspace()]
    return list(zip(places, boxes, strict=True)) if len(places) == len(boxes) else []


def _distance(one: Box, other: Box) -> float:
    return abs(one[0] + one[2] - other[0] - other[2]) / 2


def _covers(sign: Box, character: Box) -> bool:
    """Whether the kana reaches the character's middle half. A long reading hangs over its neighbours' edges."""
    return _distance(sign, character) < (sign[2] - sign[0]) / 2 + (character[2] - character[0]) / 4


def _gloss(line: Line, characters: list[tuple[int, Box]], kana: list[tuple[Box, str]]) -> None:
    """Puts each reading after the last of the neighbouring characters that it stands over."""
    covered = [(at, box) for at, box in characters if any(_covers(sign, box) for sign, _ in kana)] or characters
    ends: dict[int, int] = {}
    for at, _ in reversed(covered):
        ends[at] = ends.get(at + 1, at + 1)
    readings: dict[int, str] = defaultdict(str)
    for sign, text in kana:
        readings[ends[min(covered, key=lambda each: _distance(sign, each[1]))[0]]] += text
    spread = {
        match.start() for match in _SPREAD.finditer(line.text) if match.start() in ends.values() or match.end() in ends
    }
    written = (
        "" if at in spread else each + (f"({readings[at + 1]})" if at + 1 in readings else "")
        for at, each in enumerate(line.text)
    )
    line.spans = [replace(span, text=text) for span in line.spans if (text := "".join(islice(written, len(span.text))))]
    left, _, right, _ = union([line.box, *(sign for sign, _ in kana)])
    line.box = left, line.box[1], right, line.box[3]
