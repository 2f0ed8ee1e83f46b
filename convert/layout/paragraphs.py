"""Where one paragraph of a column ends and the next begins."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...contract.page.wording import SENTENCE_END, UNSPACED_SCRIPT
from .glyph_order import is_right_to_left
from .markers import BULLETS, LEADER, MARKER
from .pieces import Piece

_SOLID = 1.2
"""The usual distance between baselines, in ems."""
_DOUBLE = 2.6
_LONG_LINE = 13
_BULLET = re.compile(f"[{BULLETS}☐☒]")
_TAB = 2.0
_INDEX_LINE = re.compile(r", \d{1,4},?$")
_SENTENCE_END = re.compile(rf"{SENTENCE_END}\d{{0,2}}$")
"""A footnote mark may follow it."""
_PAGE_DIGITS = "0123456789ivx"
_CONTENTS_LINE = re.compile(rf"(?:{LEADER.pattern})\s*\S+(?:, \S+)*$")


@dataclass(slots=True)
class Paragraph:
    lines: list[Piece]
    code: bool = False
    marker: re.Match[str] | None = None
    full: bool = False


def leading(columns: list[list[Piece]]) -> float:
    """The page's own distance between the baselines of a paragraph, in ems."""
    pitches = sorted(
        (below.y1 - above.y1) / above.size
        for column in columns
        for above, below in pairwise(column)
        if _is_long(above)
        and _same_size(above, below)
        and (below.text[0].islower() or UNSPACED_SCRIPT.match(below.text))
    )
    return min(max(pitches[len(pitches) // 2], 1.0), _DOUBLE) if pitches else _SOLID


def paragraphs(column: list[Piece], pitch: float) -> list[Paragraph]:
    backwards = is_right_to_left(column[0].text + column[len(column) // 2].text + column[-1].text)
    result: list[Paragraph] = []
    for index, line in enumerate(column):
        if result:
            current = result[-1]
            seam = _seam(column, index, backwards=backwards)
            if _listing_goes_on(current, line, seam) if current.code else _goes_on(current, line, seam, pitch):
                current.lines.append(line)
                continue
        code = _is_code(line)
        operator = line.spans[0].mono and line.text[0] in "*-"
        result.append(Paragraph([line], code, None if code or operator else MARKER.match(line.text)))
    signs = Counter(paragraph.marker[0][0] for paragraph in result if paragraph.marker)
    for paragraph in result:
        # Alone, such a sign is the key to a note, and a bullet in its place would lose it.
        if paragraph.marker and paragraph.marker[0][0] in "*–" and signs[paragraph.marker[0][0]] == 1:
            paragraph.marker = None
    last = column[-1]
    result[-1].full = len(column) > 1 and _room(last, column[-6:], backwards=backwards) < 2 * last.size
    return result


class _Seam(NamedTuple):
    """How a line stands to the one above it. Distances are in ems."""

    step: float
    next_step: float
    indent: float
    room: float
    """What is left at the end of the line above."""
    short: bool
    """The line's first word would have fitted there."""
    unfinished: bool
    """The line above ends no sentence."""
    runs_on: bool
    """And this one starts in lower case."""


def _seam(column: list[Piece], index: int, *, backwards: bool) -> _Seam:
    last, line = column[index - 1], column[index]
    size = max(last.size, line.size)
    text = line.text
    word = 2 * size if UNSPACED_SCRIPT.match(text) else line.width * (len(text.split(None, 1)[0]) + 1) / len(text)
    flush = abs(last.x1 - line.x1) < 0.02 * size and _is_long(last) and not (backwards or line.main.mono)
    room = 0.0 if flush else _room(last, column[max(index - 4, 0) : index + 4], backwards=backwards)
    unfinished = not _SENTENCE_END.search(last.text[-8:])
    return _Seam(
        step=(line.y1 - last.y1) / size,
        next_step=(column[index + 1].y1 - line.y1) / size if index + 1 < len(column) else 0.0,
        indent=(last.x1 - line.x1 if backwards else line.x0 - last.x0) / size,
        room=room / size,
        short=room > 1.25 * word + size,
        unfinished=unfinished,
        runs_on=unfinished and text[0].islower(),
    )


def _is_code(line: Piece) -> bool:
    if not line.spans[0].mono:
        return False
    # Comments and placeholders in a listing are often set in another face.
    other = "".join([span.text for span in line.spans if not span.mono]).strip()
    return not other or ("#" in line.text and line.text.index("#") <= line.text.find(other[0]))


def _is_tabbed(line: Piece) -> bool:
    """A term and its meaning, or a label and its value. Justified prose has many wide gaps, or none."""
    return 1 < len(line.parts) < 5 and any(a.gap_to(b) > _TAB * line.size for a, b in pairwise(line.parts))


def _is_long(line: Piece) -> bool:
    return line.x1 - line.x0 > _LONG_LINE * line.size


def _same_size(above: Piece, below: Piece) -> bool:
    if above.main.mono != below.main.mono:
        return 0.78 < above.size / below.size < 1.28
    return abs(above.size - below.size) < (0.07 if above.main.font else 0.28) * max(above.size, below.size)


def _room(line: Piece, near: list[Piece], *, backwards: bool) -> float:
    """The space left at the end of the line. Text of another size may be set to another width."""
    low, high = 0.8 * line.size, 1.25 * line.size
    alike = [other for other in near if low <= other.size <= high and (other.edge == line.edge or not other.edge)]
    return line.x0 - min([other.x0 for other in alike]) if backwards else max([other.x1 for other in alike]) - line.x1


def _listing_goes_on(paragraph: Paragraph, line: Piece, seam: _Seam) -> bool:
    if _is_code(line):
        return seam.step < 2.9
    return line.spans[0].mono and seam.step < 1.35 and len(paragraph.lines) > 1 and line.x0 >= paragraph.lines[0].x0 - 1


def _goes_on(paragraph: Paragraph, line: Piece, seam: _Seam, pitch: float) -> bool:
    last, is_first = paragraph.lines[-1], len(paragraph.lines) == 1
    if last.line.heading != line.line.heading:
        return False
    if seam.step < 0.8:
        # The storeys of a formula go together. The parts of a running header do not.
        return not (last.edge or line.edge or _BULLET.match(line.text))
    if not _is_spaced_alike(paragraph, line, seam, pitch):
        return False
    if _is_code(line):
        hangs = abs(seam.indent) < 1 or (is_first and (seam.indent < 0 or paragraph.marker is not None))
        return seam.unfinished and not seam.short and hangs
    if _starts_item(line, paragraph, after_break=seam.short or not seam.unfinished):
        return False
    if last.text[-1] in "-\u00ad" and line.text[0].islower():
        return True
    if last.text[-1] in _PAGE_DIGITS and _CONTENTS_LINE.search(last.text[-60:]):
        return False
    if _INDEX_LINE.search(last.text[-9:]) and _INDEX_LINE.search(line.text[-9:]):
        return seam.indent > 0.3 or line.text[0].isdecimal()
    if _is_tabbed(line) and (_is_tabbed(last) or seam.indent < -0.6):
        return False
    if last.bold != line.bold and (seam.short or (last.bold and is_first and not seam.runs_on and seam.room > 1)):
        return False
    if abs(last.centre - line.centre) < 0.3 * line.size and abs(seam.indent) > 0.3:
        return seam.unfinished and (seam.runs_on or last.bold or not seam.short or last.width > line.width)
    if seam.short:
        # Text that wraps around a figure is narrower than its column.
        wraps = _is_long(last) and abs(last.x1 - line.x1) < 3 * line.size
        return seam.runs_on and abs(seam.indent) < 0.5 and (wraps or seam.room * line.size < 0.5 * last.width)
    if seam.indent > 0.6:
        return seam.runs_on or (is_first and (seam.unfinished or paragraph.marker is not None or seam.room < 1))
    if seam.indent < -0.6:
        item_ended = paragraph.marker is not None and not seam.unfinished and seam.room > 1
        return (is_first and not item_ended) or (seam.runs_on and not line.spans[0].mono)
    return True


def _is_spaced_alike(paragraph: Paragraph, line: Piece, seam: _Seam, pitch: float) -> bool:
    """The line is of the paragraph's size, and follows at its distance."""
    last = paragraph.lines[-1]
    mid_sentence = seam.unfinished and not seam.short and _is_long(last)
    if not _same_size(last, line) and not (mid_sentence and seam.runs_on and 0.75 < last.size / line.size < 1.33):
        return False
    usual = max(pitch, _SOLID)
    if len(paragraph.lines) > 1:
        usual = max((last.y1 - paragraph.lines[-2].y1) / last.size, 1.0)
    elif mid_sentence and seam.step < _DOUBLE and abs(seam.step - seam.next_step) < 0.1:
        usual = seam.step
    apart = seam.step > usual + 0.25 or abs(seam.indent) > 4 or line.text.isdecimal() or last.text.isupper()
    if last.edge != line.edge and apart:
        return False
    return seam.step <= usual + (0.55 if seam.runs_on else 0.22 if line.main.font else 0.4)


def _starts_item(line: Piece, paragraph: Paragraph, *, after_break: bool) -> bool:
    if _BULLET.match(line.text):
        return True
    first = paragraph.lines[0]
    if line.spans[0].raised and (after_break or first.spans[0].raised):
        return True
    if not MARKER.match(line.text):
        return False
    if paragraph.marker:
        return after_break or line.x0 < first.x0 + 0.8 * line.size
    initial = line.text[0].isupper() and line.text[1] == "." and line.text[0] not in "AI"
    return not initial and (after_break or paragraph.lines[-1].text.endswith(";"))
