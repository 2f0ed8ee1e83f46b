"""What OCR recognised, as placed words and findings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from statistics import median

from ....contract.page.blocks import Box
from ....contract.page.findings import Finding, Weight
from ....contract.request.profile import Fallback
from ...interfaces import Candidate, Reader
from ...layout.geometry import Turn, rounded, union
from ...layout.page_text import Line, PageText, Span, Word
from . import tesseract
from .attempt import Attempt
from .doubt import A_FEW
from .hocr import SeenLine, SeenWord, join
from .recognise import Recognition
from .typesetting import regular

FIGURE, UNREAD_WRITING, UNCHECKED, UNCONFIRMED = "figure", "unread_writing", "unchecked", "unconfirmed"
"""Kinds of finding."""
UNREAD_PICTURE = "a picture or drawing was not read as text"
_NOTED_CHARACTERS, _MOST_FINDINGS = 5, 50
_SAME_SIZE_SHARE = 0.2
_WIDE_GAP_LETTERS = 2.5
"""Justified prose stays under it, and the columns of a table do not."""


_tesseract_versions = cache(tesseract.versions)


class TesseractReader(Reader):
    def versions(self) -> dict[str, str]:
        return _tesseract_versions()


@dataclass(frozen=True, slots=True)
class OcrEvidence:
    recognition: Recognition
    propose: Callable[[Recognition], Candidate]
    """Makes the page's candidate anew from a later reading of the same picture."""


def findings_of(
    recognition: Recognition, lang: str, region: Box | None, locate: Callable[[Box], Box], *, pictured: bool = True
) -> Iterator[Finding]:
    """What stands against this reading of a region. `locate` gives the place on the page of a box in the attempt."""
    attempt, gaps = recognition.attempt, recognition.gaps
    if pictured and (attempt is None or attempt.art or not attempt.lines):
        yield Finding(kind=FIGURE, reason=UNREAD_PICTURE, region=region)
    if attempt and attempt.lines and attempt.setting.lang != lang:
        yield Finding(
            kind="language", reason=f"it was read with the language data {attempt.setting.lang}", region=region
        )
    if recognition.doubt:
        yield Finding(kind=UNREAD_WRITING, reason=recognition.doubt, weight=Weight.MATERIAL, region=region)
    if attempt and gaps is None:
        yield Finding(kind=UNCHECKED, reason="OCR has read it only once", weight=Weight.MATERIAL, region=region)
    for kind, reason, boxes in (
        (UNREAD_WRITING, "OCR could not read some of its writing, which is marked [unreadable]", gaps and gaps.unread),
        (UNCONFIRMED, "OCR's readings of a number or a word do not agree", gaps and gaps.unconfirmed),
    ):
        for box in (boxes or ())[:_MOST_FINDINGS]:
            yield Finding(kind=kind, reason=reason, weight=Weight.MATERIAL, region=rounded(locate(box)))
    if recognition.doubt:
        return
    if recognition.unread >= (_NOTED_CHARACTERS if attempt and attempt.lines else A_FEW):
        reason = f"about {recognition.unread} characters of writing could not be read with confidence"
        yield Finding(kind=UNREAD_WRITING, reason=reason, region=region)
    if recognition.reduced:
        reason = "its type needs more pixels than OCR is allowed"
        yield Finding(kind="resolution", reason=reason, region=region, fallback=Fallback.REDUCED_RESOLUTION)


def placing(attempt: Attempt, frame: Box, page: tuple[float, float]) -> tuple[Callable[[Box], Box], float]:
    """From the attempt's pixels to the page, turned as the picture was, and the points to a pixel.

    `frame` is the part of the page that the picture showed.
    """
    scale = (frame[2] - frame[0]) / attempt.source_width / attempt.setting.zoom
    left, top, right, bottom = Turn(attempt.setting.turn, *page)(frame)
    # Levelling grows a picture about its middle.
    x = attempt.origin[0] + ((left + right) / scale - attempt.size[0]) / 2
    y = attempt.origin[1] + ((top + bottom) / scale - attempt.size[1]) / 2
    return lambda box: ((box[0] + x) * scale, (box[1] + y) * scale, (box[2] + x) * scale, (box[3] + y) * scale), scale


def to_page_text(attempt: Attempt, frame: Box, page: tuple[float, float]) -> PageText:
    turn, (placed, scale) = Turn(attempt.setting.turn, *page), placing(attempt, frame, page)
    measured = any(line.measured for line in attempt.lines)
    seen, rules = regular(attempt.lines, attempt.rules) if measured else (attempt.lines, attempt.rules)
    uprights = [rule for rule in rules if rule[0] == rule[2]]
    sizes: dict[int, list[float]] = {}
    for line in seen:
        sizes.setdefault(line.paragraph, []).append(line.size)
    lines: list[Line] = []
    for line in seen:
        usual = median(sizes[line.paragraph])
        size = usual if abs(line.size - usual) < _SAME_SIZE_SHARE * usual and not measured else line.size
        for words in _pieces(line, uprights, attempt.ink.letter):
            left, top, right, bottom = union(word.box for word in words)
            # Tesseract's word boxes often reach into the lines above and below; its line boxes do not.
            box = placed((left, line.box[1], right, line.box[3]) if line.upright else (left, top, right, bottom))
            cut = [Word(word.text, _within(placed(word.box), box)) for word in words]
            span = Span(join(words), box, size * scale, FONT if measured else "", bold=line.bold)
            lines.append(Line(box, [span], cut, line.paragraph, line.upright, overlay=line.is_slanted))
    return PageText(*turn.size, lines, [placed(rule) for rule in rules], scanned=True, turn=turn.degrees)


import os
FONT = os.environ.get("FONT", "")

def _within(word: Box, line: Box) -> Box:
    top, bottom = max(word[1], line[1]), min(word[3], line[3])
    return (word[0], top, word[2], bottom) if top < bottom else (word[0], line[1], word[2], line[3])


def _pieces(line: SeenLine, uprights: list[Box], letter: float) -> Iterator[list[SeenWord]]:
    """The line, cut at wide gaps and where a rule crosses it."""
    middle = (line.box[1] + line.box[3]) / 2
    crossing = [rule[0] for rule in uprights if rule[1] <= middle <= rule[3]]
    piece = line.words[:1]
    for before, word in pairwise(line.words):
        start, end = min(before.box[2], word.box[2]), max(before.box[0], word.box[0])
        wide = end - start > _WIDE_GAP_LETTERS * max(letter, line.size / 2)
        if line.upright and (wide or any(start - letter / 2 < x < end + letter / 2 for x in crossing)):
            yield piece
            piece = []
        piece.append(word)
    yield piece
