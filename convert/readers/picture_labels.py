"""The words in a picture that is no page of text, such as a chart, a map or a logo: those that two readers agree on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np
from rapidfuzz.distance import Levenshtein

from ...contract.page.blocks import Block, Box, Run
from ...contract.page.findings import UNREADABLE, Finding, Weight
from ...contract.request.plan import plan_of
from ...contract.request.profile import Reading
from ..formats.pdf.glyph_naming import CURRENCY_SIGNS
from ..formats.picture.writing import A_PASSAGE, A_SENTENCE, Writing
from ..layout.preserved import preserved
from ..ocr import hocr, paddle, preprocess, tesseract
from ..ocr.hocr import SeenLine, SeenWord, join, letters_in
from ..ocr.proposal import FIGURE, MARKED, UNREAD_PICTURE, UNREAD_WRITING
from ..ocr.strips import read_strips
from ..page.channels import Geometry
from ..page.geometry import Turn, area, holds_centre, rounded, union
from ..page.page_text import Line, PageText, Span, Word
from ..page.phrases import Walls, phrases_of
from ..page.pieces import baselines
from ..page.pixels import Pixels

WITHHELD = "OCR could not read some of its writing, which is marked [unreadable]"
_SCATTERED_TEXT = 11
"""Tesseract's way of finding lines that assumes no columns."""
_LETTER_PIXELS, _STRIP_PIXELS, _MOST_PIXELS = 20, 44, 4_000_000
_LONGEST_SIDE = tesseract.LONGEST_SIDE // 2
_WORTH_A_SECOND_READING, _SURE_ALONE = 0.5, 0.85
_PAD_LINES = 0.3
_WORD_LETTERS = 3
_PLAIN = str.maketrans("−–—‘’“”", "---''\"\"")
_VALUE = re.compile(rf"[\d{CURRENCY_SIGNS}]")
_SIGN = re.compile(rf"[-.,%/()<>+{CURRENCY_SIGNS}]")
_AMOUNT = re.compile(rf"[{CURRENCY_SIGNS}] ?\d|\d[.,]\d\d")
_LOGO_CHARACTERS = 12
_LOGO_SQUARE_POINTS = 30_000

_remembered: WeakKeyDictionary[Writing, dict[tuple[int, Reading], list[SeenLine]]] = WeakKeyDictionary()
"""The confirmed lines of a picture that comes again, as a logo does on every slide."""


@dataclass(frozen=True, slots=True)
class Labels:
    text: PageText
    is_text: bool
    """They are all that the picture shows, as on a short notice."""
    findings: tuple[Finding, ...]

    def blocks(self) -> tuple[Block, ...]:
        """Numbers mean what they stand beside, so they keep their positions. No structure is claimed for any label."""
        if not (lines := self.text.lines):
            return ()
        phrases = phrases_of(self.text, walls := Walls([]))
        if len(baselines(phrases)) > 1 and sum(bool(_VALUE.search(line.text)) for line in lines) > 1:
            return (preserved(phrases, Geometry(phrases, [], walls), "explained").but(in_figure=True),)
        kind, between = ("paragraph", "\n") if self.is_text else ("figure", "; ")
        runs, box = (Run(text=between.join(line.text for line in lines)),), rounded(union(line.box for line in lines))
        return (Block(kind=kind, runs=runs, box=box, lines=len(lines), in_figure=True),)


@preprocess.memory_errors()
def labels_of(
    writing: Writing, frame: Box, page: tuple[float, float], reading: Reading, turn: int = 0
) -> Labels | None:
    """None for a picture that is to be read as a page. `frame` is its place on a page whose text has this `turn`."""
    if writing.is_text:
        return None
    is_logo = writing.characters < A_SENTENCE and area(frame) < _LOGO_SQUARE_POINTS
    height, width = writing.grey.shape
    upright, scale = Turn(turn, *page), (frame[2] - frame[0]) / width
    to_picture = Turn(-turn % 360, *Turn(turn, width, height).size)

    def shown(box: Box) -> Box:
        return (
            frame[0] + box[0] * scale,
            frame[1] + box[1] * scale,
            frame[0] + box[2] * scale,
            frame[1] + box[3] * scale,
        )

    is_emblem = is_logo and not writing.stands_alone and writing.characters < _LOGO_CHARACTERS
    if (turn, reading) not in (known := _remembered.setdefault(writing, {})) and not is_emblem:
        known[turn, reading] = _confirmed(writing, turn, reading)
    lines = [] if is_emblem else known[turn, reading]
    sure = [to_picture(word.box) for line in lines for word in line.words if word.text != UNREADABLE]
    read = sum(len(word.text) for line in lines for word in line.words if word.text != UNREADABLE)
    missed = [row for row in writing.rows if not any(_overlap(row.box, box) for box in sure)]
    is_text = bool(lines) and writing.is_explained_by([to_picture(line.box) for line in lines])
    unread = sum(row.characters for row in missed)
    if (is_text and read >= A_SENTENCE) or unread >= max(2 * A_PASSAGE, read):
        return None
    if not is_text and (is_logo or read < min(unread, A_SENTENCE)):
        lines = [line for line in lines if _AMOUNT.search(join(line.words))]

    text = PageText(*upright.size, [], scanned=True, turn=turn)
    for line in lines:
        words = [Word(word.text, upright(shown(to_picture(word.box)))) for word in line.words]
        box = union(word.box for word in words)
        words = [Word(word.text, (word.box[0], box[1], word.box[2], box[3])) for word in words]
        text.lines.append(Line(box, [Span(join(line.words), box, line.size * scale)], words, len(text.lines)))
    lost = [shown(row.box) for row in missed if is_text or (lines and row.characters >= _WORD_LETTERS)]
    return Labels(text, is_text, tuple(_findings(text, is_text, frame, lost)))


def unread_words(text: PageText) -> list[Finding]:
    """In a picture that is text, a word that is withheld is a doubt, as it is on a scan."""
    boxes = (text.region_of([word.box]) for line in text.lines for word in line.words if word.text == UNREADABLE)
    return [Finding(kind=MARKED, reason=WITHHELD, weight=Weight.MATERIAL, region=rounded(box)) for box in boxes]


def _findings(text: PageText, is_text: bool, frame: Box, lost: Sequence[Box]) -> Iterator[Finding]:
    marks = unread_words(text)
    yield from marks if is_text else [Finding(kind=FIGURE, reason=UNREAD_PICTURE, region=frame)]
    if lost := [*lost, *(each.region for each in marks if each.region and not is_text)]:
        reason = "some of the writing in a picture could not be read with confidence"
        yield Finding(kind=UNREAD_WRITING, reason=reason, region=rounded(union(lost)))


def _confirmed(writing: Writing, turn: int, reading: Reading) -> list[SeenLine]:
    """Tesseract's lines, in the pixels of the turned picture, with only what a second reading bears out."""
    if not _has_a_word(lines := _first_reading(writing, turn, reading.lang)):
        return []
    plan, grey = plan_of(reading), preprocess.turned(writing.grey, turn)
    engine = paddle.installed() if plan and "pp_ocr" in plan.ocr_readers else None
    others = {
        line: "".join(each.text for each in engine.read(_cutting(grey, line.box)))
        for line in lines
        if engine and all(each in engine.letters for each in join(line.words) if each.isalpha())
    }
    # One engine that agrees with itself must be sure as well.
    alone = [line for line in lines if line not in others and line.confidence >= _SURE_ALONE]
    cuttings = (_cutting(grey, line.box) for line in alone)
    strips = [
        preprocess.resized(each, min(_STRIP_PIXELS / len(each), _LONGEST_SIDE / each.shape[1])) for each in cuttings
    ]
    others |= zip(alone, map(join, read_strips(strips, reading.lang)), strict=True)
    kept = [line.with_words(words) for line in lines if (words := _agreed(line.words, others.get(line, "")))]
    return [*filter(_says_something, kept)] if _has_a_word(kept) else []


def _first_reading(writing: Writing, turn: int, lang: str) -> list[SeenLine]:
    tesseract.require(lang)
    view, margin = preprocess.turned(writing.view, turn), _LETTER_PIXELS
    zoom = min(
        _LETTER_PIXELS / writing.letter, max(1, (_MOST_PIXELS / view.size) ** 0.5), _LONGEST_SIDE / max(view.shape)
    )
    padded = np.pad(preprocess.resized(view, zoom), margin, mode="edge")
    lines = []
    for line in hocr.parse(tesseract.hocr(padded, lang, _SCATTERED_TEXT)).lines:
        if line.upright and _says_something(line) and max(w.confidence for w in line.words) >= _WORTH_A_SECOND_READING:
            words = [word.moved(1 / zoom, -margin / zoom, -margin / zoom) for word in line.words]
            lines.append(replace(line, words=words, box=union(word.box for word in words), size=line.size / zoom))
    return lines


def _has_a_word(lines: list[SeenLine]) -> bool:
    """Any ring is an O to both engines, so a sign or two count only among other labels."""
    return any(letters_in(line.words) >= _WORD_LETTERS for line in lines)


def _says_something(line: SeenLine) -> bool:
    return letters_in(line.words) > 1 or bool(_VALUE.search(join(line.words)))


def _cutting(grey: Pixels, box: Box) -> Pixels:
    pad = _PAD_LINES * (box[3] - box[1])
    top, left = (int(min(max(box[at] - pad, 0), grey.shape[1 - at] - 1)) for at in (1, 0))
    return preprocess.stretched(grey[top : max(int(box[3] + pad), top) + 1, left : max(int(box[2] + pad), left) + 1])


def _agreed(words: list[SeenWord], other: str) -> list[SeenWord]:
    """The words, with a mark for each run that the other reading has otherwise. Empty if that is half of them."""
    ours, theirs = ("".join(text.split()).translate(_PLAIN) for text in ("".join(w.text for w in words), other))
    owners = [word for word in words for _ in "".join(word.text.split())]
    disputed: set[SeenWord] = set()
    for edit in Levenshtein.editops(ours, theirs):
        if edit.tag != "insert":
            disputed.add(owners[edit.src_pos])
        elif theirs[edit.dest_pos].isalnum() or _SIGN.match(theirs[edit.dest_pos]):
            beside = owners[max(edit.src_pos - 1, 0) : edit.src_pos + 1]
            disputed.update(word for word in beside if theirs[edit.dest_pos].isalnum() or _VALUE.search(word.text))
    # A legend's key or an emblem beside a label reads as a letter or two.
    ends = {word for word in (words[0], words[-1]) if len(word.text) < _WORD_LETTERS and not _VALUE.search(word.text)}
    words = [word for word in words if word not in disputed & ends]
    if 2 * letters_in([word for word in words if word not in disputed]) <= letters_in(words):
        return []
    runs = [[*run] for _, run in groupby(words, lambda word: word in disputed or word)]
    return [SeenWord(UNREADABLE, union(word.box for word in run), 0) if run[0] in disputed else run[0] for run in runs]


def _overlap(one: Box, other: Box) -> bool:
    return holds_centre(one, other) or holds_centre(other, one)
