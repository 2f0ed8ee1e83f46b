"""Where one paragraph of a column ends and the next begins."""

import re
from dataclasses import dataclass
from itertools import pairwise

from .glyphs import is_right_to_left
from .markers import BULLETS, CJK, LEADER, MARKER, SENTENCE_END
from .pieces import Piece

_SOLID = 1.2
"""The usual distance between baselines, in ems."""
_BULLET = re.compile(f"[{BULLETS}☐☒]")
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
        if len(above.text) > 30 and _same_size(above, below) and (below.text[0].islower() or CJK.match(below.text))
    )
    return min(max(pitches[len(pitches) // 2], 1.0), 2.6) if pitches else _SOLID


def paragraphs(column: list[Piece], pitch: float) -> list[Paragraph]:
    backwards = is_right_to_left(column[0].text + column[len(column) // 2].text + column[-1].text)
    result: list[Paragraph] = []
    for index, line in enumerate(column):
        near = column[max(index - 4, 0) : index + 4]
        current = result[-1] if result else None
        if current and _continues(current, line, near, pitch, backwards=backwards):
            current.lines.append(line)
        else:
            code = _is_code(line)
            result.append(
                Paragraph(
                    [line],
                    code,
                    None if line.spans[0].mono and line.text[0] in "*-" or code else MARKER.match(line.text),
                )
            )
    last = result[-1].lines[-1]
    result[-1].full = len(column) > 1 and _room(last, column[-6:], backwards=backwards) < 2 * last.size
    return result


def _is_code(line: Piece) -> bool:
    if not line.spans[0].mono:
        return False
    # Comments and placeholders in a listing are often set in another face.
    other = "".join([span.text for span in line.spans if not span.mono]).strip()
    return not other or ("#" in line.text and line.text.index("#") <= line.text.find(other[0]))


def _same_size(above: Piece, below: Piece) -> bool:
    if above.main.mono != below.main.mono:
        return 0.78 < above.size / below.size < 1.28
    return abs(above.size - below.size) < (0.07 if above.main.font else 0.28) * max(above.size, below.size)


def _room(line: Piece, near: list[Piece], *, backwards: bool) -> float:
    """The space left at the end of the line."""
    return line.x0 - min(other.x0 for other in near) if backwards else max(other.x1 for other in near) - line.x1


def _continues(paragraph: Paragraph, line: Piece, near: list[Piece], pitch: float, *, backwards: bool) -> bool:
    last = paragraph.lines[-1]
    size = max(last.size, line.size)
    step = (line.y1 - last.y1) / size
    if paragraph.code:
        return (_is_code(line) and step < 2.9) or (
            line.spans[0].mono and step < 1.35 and line.x0 >= paragraph.lines[0].x0 - 1 and len(paragraph.lines) > 1
        )
    if last.line.heading != line.line.heading or not _same_size(last, line):
        return False
    if last.edge != line.edge and (step > max(pitch, _SOLID) + 0.25 or line.text.isdecimal()):
        return False
    unfinished = not SENTENCE_END.search(last.text[-8:])
    runs_on = unfinished and line.text[0].islower()
    usual = (last.y1 - paragraph.lines[-2].y1) / size if len(paragraph.lines) > 1 else max(pitch, _SOLID)
    if step > usual + (0.55 if runs_on else 0.22 if line.main.font else 0.4):
        return False
    word = 2 * size if CJK.match(line.text) else line.width * (len(line.text.split(None, 1)[0]) + 1) / len(line.text)
    room = _room(last, near, backwards=backwards)
    indent = last.x1 - line.x1 if backwards else line.x0 - last.x0
    centred = abs(last.centre - line.centre) < 0.3 * size < abs(indent)
    short = room > 1.25 * word + size
    if _is_code(line):
        return (
            not short
            and unfinished
            and (abs(indent) < size or (len(paragraph.lines) == 1 and bool(paragraph.marker or indent < 0)))
        )
    if _starts_item(line, paragraph, after_break=short or not unfinished) or _CONTENTS_LINE.search(last.text[-60:]):
        return False
    if last.bold != line.bold and (short or (last.bold and len(paragraph.lines) == 1 and not runs_on and room > size)):
        return False
    if centred:
        return unfinished and (last.bold == line.bold) and (runs_on or last.bold or last.width > line.width)
    if last.text[-1] in "-\u00ad" and line.text[0].islower():
        return True
    if short:
        return runs_on and room < 0.35 * (last.width + room) and abs(indent) < 0.5 * size
    if indent > 0.6 * size:
        return len(paragraph.lines) == 1 and (unfinished or bool(paragraph.marker) or room < size) or runs_on
    if indent < -0.6 * size:
        return (len(paragraph.lines) == 1 and not (paragraph.marker and not unfinished and room > size)) or (
            runs_on and not line.spans[0].mono
        )
    return True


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
