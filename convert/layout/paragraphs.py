"""Where one paragraph of a column ends and the next begins."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...text.markers import BULLETS, LEADER, MARKER
from ...text.wording import SENTENCE_END, UNSPACED_SCRIPT
from ..page.glyph_order import is_right_to_left
from ..page.pieces import Piece

_USUAL_PITCH_EMS = 1.2
"""The usual distance between baselines, in ems."""
_MAX_PITCH_EMS = 2.6
_LONG_LINE_EMS = 13
_BULLET = re.compile(f"[{BULLETS}☐☒☑✗✘]")
_TAB_EMS = 2.0
_INDEX_LINE = re.compile(r", \d{1,4},?$")
_SENTENCE_END = re.compile(rf"{SENTENCE_END}\d{{0,2}}$")
"""A footnote mark may follow it."""
_PAGE_DIGITS = "0123456789ivx"
_CONTENTS_LINE = re.compile(rf"(?:{LEADER.pattern})\s*\S+(?:, \S+)*$")
_MIN_PITCH_EMS = 1.0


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
    return min(max(pitches[len(pitches) // 2], _MIN_PITCH_EMS), _MAX_PITCH_EMS) if pitches else _USUAL_PITCH_EMS


_LAST_LINES, _FULL_LINE_ROOM_EMS = 6, 2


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
        operator = (line.spans[0].mono and line.text[0] in "*-") or line.spans[0].formula
        result.append(Paragraph([line], code, None if code or operator else MARKER.match(line.text)))
    _unmark_notes(result)
    _mark_full(result, column, backwards=backwards)
    return result


def _unmark_notes(result: list[Paragraph]) -> None:
    signs = Counter(paragraph.marker[0][0] for paragraph in result if paragraph.marker)
    for paragraph in result:
        # A single line that opens with such a sign is a note, and the sign is its label, not a bullet.
        if paragraph.marker and paragraph.marker[0][0] in "*–" and signs[paragraph.marker[0][0]] == 1:
            paragraph.marker = None


def _mark_full(result: list[Paragraph], column: list[Piece], *, backwards: bool) -> None:
    end = 0
    for paragraph in result:
        end += len(paragraph.lines)
        last = paragraph.lines[-1]
        if len(column) > 1 and (end == len(column) or (last.text[-1] != "." and _is_long(last))):
            room = _room(last, column[max(end - _LAST_LINES, 0) : end], backwards=backwards)
            paragraph.full = room < _FULL_LINE_ROOM_EMS * last.size and end > 1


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
    """The line above ends no sentence, and this one starts in lower case."""


_UNSPACED_WORD_EMS, _WORD_WIDTH_RATIO, _FLUSH_EMS = 2, 1.25, 0.02
_NEARBY_LINES, _SENTENCE_END_CHARACTERS = 4, 8


def _seam(column: list[Piece], index: int, *, backwards: bool) -> _Seam:
    last, line = column[index - 1], column[index]
    size = max(last.size, line.size)
    text = line.text
    word = (
        _UNSPACED_WORD_EMS * size
        if UNSPACED_SCRIPT.match(text)
        else line.width * (len(text.split(None, 1)[0]) + 1) / len(text)
    )
    flush = abs(last.x1 - line.x1) < _FLUSH_EMS * size and _is_long(last) and not (backwards or line.main.mono)
    room = (
        0.0
        if flush
        else _room(last, column[max(index - _NEARBY_LINES, 0) : index + _NEARBY_LINES], backwards=backwards)
    )
    unfinished = not _SENTENCE_END.search(last.text[-_SENTENCE_END_CHARACTERS:])
    return _Seam(
        step=(line.y1 - last.y1) / size,
        next_step=(column[index + 1].y1 - line.y1) / size if index + 1 < len(column) else 0.0,
        indent=(last.x1 - line.x1 if backwards else line.x0 - last.x0) / size,
        room=room / size,
        short=room > _WORD_WIDTH_RATIO * word + size,
        unfinished=unfinished,
        runs_on=unfinished and text[0].islower(),
    )


def _is_code(line: Piece) -> bool:
    if not line.spans[0].mono:
        return False
    # Comments and placeholders in a listing are often set in another face.
    other = "".join([span.text for span in line.spans if not span.mono]).strip()
    return not other or ("#" in line.text and line.text.index("#") <= line.text.find(other[0]))


_JUSTIFIED_LINE_PARTS = 5


def _is_tabbed(line: Piece) -> bool:
    """Whether a tab parts the line, as between a label and its value. Justified prose has many wide gaps, or none."""
    return 1 < len(line.parts) < _JUSTIFIED_LINE_PARTS and any(
        a.gap_to(b) > _TAB_EMS * line.size for a, b in pairwise(line.parts)
    )


def _is_long(line: Piece) -> bool:
    return line.x1 - line.x0 > _LONG_LINE_EMS * line.size


_MIN_MONO_SIZE_RATIO, _MAX_MONO_SIZE_RATIO = 0.78, 1.28
_SIZE_SLACK_SHARE, _OCR_SIZE_SLACK_SHARE = 0.07, 0.28


def _same_size(above: Piece, below: Piece) -> bool:
    if above.main.mono != below.main.mono:
        return _MIN_MONO_SIZE_RATIO < above.size / below.size < _MAX_MONO_SIZE_RATIO
    slack = _SIZE_SLACK_SHARE if above.main.font else _OCR_SIZE_SLACK_SHARE
    return abs(above.size - below.size) < slack * max(above.size, below.size)


_MIN_ALIKE_SIZE_RATIO, _MAX_ALIKE_SIZE_RATIO = 0.8, 1.25


def _room(line: Piece, near: list[Piece], *, backwards: bool) -> float:
    """The space left at the line's end, against nearby lines of its size: other sizes may be set to another width."""
    low, high = _MIN_ALIKE_SIZE_RATIO * line.size, _MAX_ALIKE_SIZE_RATIO * line.size
    alike = [other for other in near if low <= other.size <= high and (other.edge == line.edge or not other.edge)]
    return line.x0 - min([other.x0 for other in alike]) if backwards else max([other.x1 for other in alike]) - line.x1


_MAX_CODE_STEP_EMS, _MAX_MIXED_CODE_STEP_EMS, _OUTDENT_POINTS = 2.9, 1.35, 1


def _listing_goes_on(paragraph: Paragraph, line: Piece, seam: _Seam) -> bool:
    if _is_code(line):
        return seam.step < _MAX_CODE_STEP_EMS
    return (
        line.spans[0].mono
        and seam.step < _MAX_MIXED_CODE_STEP_EMS
        and len(paragraph.lines) > 1
        and line.x0 >= paragraph.lines[0].x0 - _OUTDENT_POINTS
    )


_STACKED_STEP_EMS, _SPARE_ROOM_EMS = 0.8, 1
_INDENT_EMS, _SLIGHT_INDENT_EMS, _CODE_INDENT_EMS, _OFF_CENTRE_EMS = 0.6, 0.3, 1, 0.3
_WRAP_RAGGED_EMS, _WRAP_INDENT_EMS, _WRAP_ROOM_SHARE = 3, 0.5, 0.5
_CONTENTS_END_CHARACTERS, _INDEX_END_CHARACTERS = 60, 9


def _goes_on(paragraph: Paragraph, line: Piece, seam: _Seam, pitch: float) -> bool:
    last = paragraph.lines[-1]
    if last.line.heading != line.line.heading:
        return False
    if seam.step < _STACKED_STEP_EMS:
        # The stacked parts of a formula go together. The parts of a running header do not.
        return not (last.edge or line.edge or _BULLET.match(line.text))
    if not _is_spaced_alike(paragraph, line, seam, pitch):
        return False
    if _is_code(line):
        return _is_wrapped_code(paragraph, seam)
    if _starts_item(line, paragraph, after_break=seam.short or not seam.unfinished):
        return False
    if (told := _goes_on_by_text(last, line, seam)) is not None:
        return told
    return not _changes_style(paragraph, line, seam) and _goes_on_by_shape(paragraph, line, seam)


def _is_wrapped_code(paragraph: Paragraph, seam: _Seam) -> bool:
    is_first = len(paragraph.lines) == 1
    hangs = abs(seam.indent) < _CODE_INDENT_EMS or (is_first and (seam.indent < 0 or paragraph.marker is not None))
    return seam.unfinished and not seam.short and hangs


def _goes_on_by_text(last: Piece, line: Piece, seam: _Seam) -> bool | None:
    """What a broken word, or a line of contents or of an index, says. None if there is no such sign."""
    if last.text[-1] in "-\u00ad" and line.text[0].islower():
        return True
    if last.text[-1] in _PAGE_DIGITS and _CONTENTS_LINE.search(last.text[-_CONTENTS_END_CHARACTERS:]):
        return False
    if all(_INDEX_LINE.search(each.text[-_INDEX_END_CHARACTERS:]) for each in (last, line)):
        return seam.indent > _SLIGHT_INDENT_EMS or line.text[0].isdecimal()
    return None


def _changes_style(paragraph: Paragraph, line: Piece, seam: _Seam) -> bool:
    """Whether tab stops or a change of weight set the line apart."""
    last = paragraph.lines[-1]
    if _is_tabbed(line) and (_is_tabbed(last) or seam.indent < -_INDENT_EMS):
        return True
    heads = len(paragraph.lines) == 1 and not seam.runs_on and seam.room > _SPARE_ROOM_EMS
    return last.bold != line.bold and (seam.short or (last.bold and heads))


def _goes_on_by_shape(paragraph: Paragraph, line: Piece, seam: _Seam) -> bool:
    last = paragraph.lines[-1]
    if abs(last.centre - line.centre) < _OFF_CENTRE_EMS * line.size and abs(seam.indent) > _SLIGHT_INDENT_EMS:
        return seam.unfinished and (seam.runs_on or last.bold or not seam.short or last.width > line.width)
    if seam.short:
        # Text that wraps around a figure is narrower than its column.
        wraps = _is_long(last) and abs(last.x1 - line.x1) < _WRAP_RAGGED_EMS * line.size
        nearly_full = seam.room * line.size < _WRAP_ROOM_SHARE * last.width
        return seam.runs_on and abs(seam.indent) < _WRAP_INDENT_EMS and (wraps or nearly_full)
    return abs(seam.indent) <= _INDENT_EMS or _may_shift(paragraph, line, seam)


def _may_shift(paragraph: Paragraph, line: Piece, seam: _Seam) -> bool:
    """Whether the line goes on though it is set in or out."""
    is_first, is_item = len(paragraph.lines) == 1, paragraph.marker is not None
    if seam.indent > 0:
        return seam.runs_on or (is_first and (seam.unfinished or is_item or seam.room < _SPARE_ROOM_EMS))
    item_ended = is_item and not seam.unfinished and seam.room > _SPARE_ROOM_EMS
    return (is_first and not item_ended) or (seam.runs_on and not line.spans[0].mono)


_MIN_RUN_ON_RATIO, _MAX_RUN_ON_RATIO = 0.75, 1.33
_SAME_STEP_EMS, _EDGE_SLACK_EMS, _EDGE_INDENT_EMS = 0.1, 0.25, 4
_STEP_SLACK_EMS, _OCR_STEP_SLACK_EMS, _RUN_ON_STEP_SLACK_EMS = 0.22, 0.4, 0.55
_FURIGANA_STEP_EMS = 1.0
"""A line that has furigana may stand this much further from the one above."""


def _is_spaced_alike(paragraph: Paragraph, line: Piece, seam: _Seam, pitch: float) -> bool:
    """Whether the line has the paragraph's type size and follows at its line spacing."""
    last = paragraph.lines[-1]
    mid_sentence = seam.unfinished and not seam.short and _is_long(last)
    # A heading ends no sentence either, and its text may begin with a name in lower case.
    runs_on = mid_sentence and seam.runs_on and not last.bold
    if not _same_size(last, line) and not (runs_on and _MIN_RUN_ON_RATIO < last.size / line.size < _MAX_RUN_ON_RATIO):
        return False
    usual = _usual_step(paragraph, line, seam, pitch, mid_sentence=mid_sentence)
    if last.edge != line.edge and _is_edge_apart(last, line, seam, usual):
        return False
    if mid_sentence and UNSPACED_SCRIPT.match(line.text) and last.bold == line.bold:
        return seam.step <= usual + _FURIGANA_STEP_EMS
    slack = _RUN_ON_STEP_SLACK_EMS if seam.runs_on else _STEP_SLACK_EMS if line.main.font else _OCR_STEP_SLACK_EMS
    return seam.step <= usual + slack


def _usual_step(paragraph: Paragraph, line: Piece, seam: _Seam, pitch: float, *, mid_sentence: bool) -> float:
    last = paragraph.lines[-1]
    if len(paragraph.lines) > 1:
        return max((last.y1 - paragraph.lines[-2].y1) / last.size, _MIN_PITCH_EMS)
    steady = seam.step < _MAX_PITCH_EMS and abs(seam.step - seam.next_step) < _SAME_STEP_EMS
    return seam.step if mid_sentence and steady and last.bold == line.bold else max(pitch, _USUAL_PITCH_EMS)


def _is_edge_apart(last: Piece, line: Piece, seam: _Seam, usual: float) -> bool:
    set_off = seam.step > usual + _EDGE_SLACK_EMS or abs(seam.indent) > _EDGE_INDENT_EMS
    return set_off or line.text.isdecimal() or last.text.isupper()


_ITEM_INDENT_EMS = 0.8


def _starts_item(line: Piece, paragraph: Paragraph, *, after_break: bool) -> bool:
    if _BULLET.match(line.text):
        return True
    first = paragraph.lines[0]
    if line.spans[0].raised and (after_break or first.spans[0].raised):
        return True
    if line.spans[0].formula or not MARKER.match(line.text):
        return False
    if paragraph.marker:
        return after_break or line.x0 < first.x0 + _ITEM_INDENT_EMS * line.size
    initial = line.text[0].isupper() and line.text[1] == "." and line.text[0] not in "AI"
    return not initial and (after_break or paragraph.lines[-1].text.endswith(";"))
