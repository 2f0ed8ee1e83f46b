"""Lines that only their glyphs' positions can put right: right-to-left text, loose accents, and split numbers."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import inf

from ...contract.page.blocks import Box
from .geometry import union
from .page_text import Line, Span, Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ACCENTS = dict(
    zip("´`¨ˆ˜ˇ˘˚˙¸¯˝", "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0307\u0327\u0304\u030b", strict=True)
)
_NOT_IN_ORDER = re.compile(f"{RIGHT_TO_LEFT.pattern[:-1]}´¨ˆ˜ˇ˘˚˙¸¯˝]")
_GRAVE = re.compile(r"`(?<=\w`)[aeiou]")
_SPLIT_NUMBER = re.compile(r"\. (?<=\d\. )\d+ *$", re.MULTILINE)
_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[LDSTN]*[LD])?|T*D+(?:SD+)*T*")
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T"}
_BRACKETS = ("()", "[]", "{}")
_MIN_LETTER_SHARE = 0.4
_LETTER = re.compile(r"[^\W\d_]")
_CLOSED_AT_LEFT = re.compile(r"\.(?!\.|NET)|[,;:!?،؛؟]")
"""What ends a sentence or a clause, at the left end of a line."""
_NEIGHBOURS, _INDENT_EMS = 3, 2.5
"""So many lines on each side speak for a line's paragraph, if they start within an indent of where it does."""
_FLUSH_POINTS = 0.5
"""Edges that are meant to meet differ by no more."""
_CELL_GAP_EMS = 2
"""Wider than the spaces of any justified line."""
_LEVEL_LINE_HEIGHTS, _MAX_GAP_LINE_HEIGHTS = 0.4, 0.8
_PRINTED_SPACE_EMS, _IMPLIED_SPACE_EMS = 0.05, 0.17
_ZERO_WIDTH_POINTS, _MAX_POINT_EMS = 0.01, 0.36


@dataclass(slots=True)
class Glyph:
    text: str
    box: Box
    style: Span


def is_right_to_left(text: str) -> bool:
    """Whether the text reads right to left. Under half is enough, as Arabic and Hebrew often hold Latin words."""
    return not text.isascii() and _leaning(text) > 0


def _leaning(text: str) -> float:
    """By how many letters the text reads right to left, or under 0 the other way."""
    return len(RIGHT_TO_LEFT.findall(text)) - _MIN_LETTER_SHARE * sum(map(str.isalpha, text))


def are_needed(text: str) -> bool:
    return bool(_NOT_IN_ORDER.search(text) or _GRAVE.search(text) or _SPLIT_NUMBER.search(text))


def mend(lines: list[tuple[Line, list[Glyph]]], has_wall: Callable[[float, float, float], object]) -> list[Line]:
    """The lines in reading order. Where a line changes direction, MuPDF breaks it or runs on into the next cell.

    `has_wall` tells whether an upright rule stands between a left and a right edge, at a height.
    """
    mixed = any(RIGHT_TO_LEFT.search(line.text) for line, _ in lines)
    rows: list[tuple[Line, list[Glyph]]] = []
    for line, glyphs in lines:
        if mixed and rows and _adjoins(rows[-1][0], line):
            rows[-1][0].box = union((rows[-1][0].box, line.box))
            rows[-1][1].extend(glyphs)
        else:
            rows.append((line, glyphs))
    parts: list[tuple[Line, list[Glyph] | None]] = []
    for line, glyphs in rows:
        if mixed and line.upright and _may_read_backwards(glyphs):
            parts += _cells(line, _visual(glyphs), has_wall)
        elif _text(glyphs).strip():
            parts.append((_rebuilt(line, _accented(_closed_up(glyphs))) if line.upright else line, None))
    places = [(line.box, _leaning(line.text)) for line, _ in parts] if mixed else []
    mended = []
    for at, (line, shown) in enumerate(parts):
        if shown:
            neighbours = places[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
            line = _rebuilt(line, _logical(shown, whole=_reads_backwards(line.box, line.text, neighbours)))
        mended.append(line)
    return mended


def _text(glyphs: list[Glyph]) -> str:
    return "".join([glyph.text for glyph in glyphs])


def _may_read_backwards(glyphs: list[Glyph]) -> bool:
    """The last line of such a paragraph may have Latin words alone, with its full stop at their left."""
    leftmost = min((each for each in glyphs if not each.text.isspace()), key=lambda each: each.box[0], default=None)
    return bool(RIGHT_TO_LEFT.search(_text(glyphs)) or (leftmost and _CLOSED_AT_LEFT.match(leftmost.text)))


def _cells(
    line: Line, shown: list[Glyph], has_wall: Callable[[float, float, float], object]
) -> list[tuple[Line, list[Glyph]]]:
    """The line's parts between rules and wide gaps, in the order of reading. Each has a direction of its own."""
    groups: list[list[Glyph]] = []
    before = None
    for glyph in shown:
        if glyph.text != " ":
            left, right = before.box[2] if before else -inf, glyph.box[0]
            wide = right - left > _CELL_GAP_EMS * glyph.style.size
            if wide or has_wall(left - _FLUSH_POINTS, right + _FLUSH_POINTS, line.middle):
                groups.append([])
            before = glyph
        groups[-1].append(glyph)
    cells = []
    for group in groups:
        own = group[:-1] if group[-1].text == " " else group
        x0, _, x1, _ = union(glyph.box for glyph in own)
        cells.append((_rebuilt(replace(line, box=(x0, line.box[1], x1, line.box[3])), own), own))
    return cells[::-1] if is_right_to_left(_text(shown)) else cells


def _reads_backwards(box: Box, shown: str, neighbours: list[tuple[Box, float]]) -> bool:
    """A line has its paragraph's direction, which shows in its ends, the ragged side, or most of the letters."""
    left, top, right, bottom = box
    height, letters = bottom - top, _LETTER.findall(shown)
    if RIGHT_TO_LEFT.search(shown) and (
        _CLOSED_AT_LEFT.match(shown) or all(map(RIGHT_TO_LEFT.match, letters[:1] + letters[-1:]))
    ):
        return True
    if not RIGHT_TO_LEFT.search(shown) and not _CLOSED_AT_LEFT.match(shown):
        return False
    ragged = lettered = 0.0
    for other, leaning in neighbours:
        start, end = (abs(other[2] - right), abs(other[0] - left))[:: 1 if leaning > 0 else -1]
        if (distance := abs(other[1] - top) / height) < 2 * _NEIGHBOURS and start < _INDENT_EMS * height:
            lettered += leaning
            ragged += leaning / (1 + distance) ** 2 if start < _FLUSH_POINTS < end else 0
    return (ragged or lettered) > 0


def _adjoins(line: Line, other: Line) -> bool:
    height = line.box[3] - line.box[1]
    gap = max(line.box[0], other.box[0]) - min(line.box[2], other.box[2])
    level = abs(line.box[3] - other.box[3]) < _LEVEL_LINE_HEIGHTS * height
    mixed = RIGHT_TO_LEFT.search(line.text + other.text) or _CLOSED_AT_LEFT.fullmatch(other.text)
    return bool(line.upright and other.upright and level and -height < gap < _MAX_GAP_LINE_HEIGHTS * height and mixed)


def _closed_up(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs without the space that MuPDF puts after a point of no width, as one given by ActualText may be."""
    false = {
        index + 1
        for index, (point, space) in enumerate(pairwise(glyphs))
        if point.text == "."
        and space.text == " "
        and point.box[2] - point.box[0] < _ZERO_WIDTH_POINTS
        and space.box[2] - point.box[0] < _MAX_POINT_EMS * point.style.size
    }
    return [glyph for index, glyph in enumerate(glyphs) if index not in false] if false else glyphs


def _accented(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs with each loose accent put on its letter. TeX prints the two separately, one over the other."""
    result: list[Glyph] = []
    for glyph in glyphs:
        if result:
            accent, letter = (result[-1], glyph) if result[-1].text in _ACCENTS else (glyph, result[-1])
            over = letter.box[0] < (accent.box[0] + accent.box[2]) / 2 < letter.box[2]
            if accent.text in _ACCENTS and letter.text not in _ACCENTS and letter.text.isalpha() and over:
                text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS[accent.text])
                result[-1] = replace(letter, text=text)
                continue
        result.append(glyph)
    return result


def _visual(glyphs: list[Glyph]) -> list[Glyph]:
    """From the left, with a space wherever the page shows one."""
    shown: list[Glyph] = []
    spaced = False
    for glyph in sorted(_clusters(glyphs), key=lambda glyph: glyph.box[0] + glyph.box[2]):
        if glyph.text.isspace():
            spaced = True
            continue
        # A space at a change of direction is often printed on the wrong side, over a letter. So the gap decides.
        if (
            shown
            and glyph.box[0] - shown[-1].box[2]
            > (_PRINTED_SPACE_EMS if spaced else _IMPLIED_SPACE_EMS) * glyph.style.size
        ):
            shown.append(replace(glyph, text=" "))
        elif shown and RIGHT_TO_LEFT.match(shown[-1].text) and glyph.text.isascii() and glyph.text.isalpha():
            # Arabic and Hebrew put prefixes on a Latin word, but no endings.
            shown.append(replace(glyph, text=" "))
        shown.append(glyph)
        spaced = False
    return shown


def _logical(glyphs: list[Glyph], *, whole: bool) -> list[Glyph]:
    """From the order on the page to the order of reading: the bidirectional algorithm, backwards."""
    shown = [*glyphs]
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(glyph.text[0]), "N") for glyph in shown)
    for stretch in re.finditer(".+" if whole else "R(?:[^L]*R)?", kinds):
        start, end = stretch.span()
        for run in _LEFT_TO_RIGHT_RUN.finditer(kinds, start, end):
            shown[run.start() : run.end()] = reversed(shown[run.start() : run.end()])
        shown[start:end] = reversed(shown[start:end])
    for opening, closing in _BRACKETS:
        # Some writers record a bracket's shape and some its meaning. Only the meaning opens before it closes.
        pair = [glyph for glyph in shown if glyph.text in (opening, closing)]
        if pair and pair[0].text == closing and pair[-1].text == opening:
            for glyph in pair:
                glyph.text = opening if glyph.text == closing else closing
    return shown


def _clusters(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs with marks and ligature letters, which have no width, joined to the glyph that they belong to."""
    clusters: list[Glyph] = []
    waiting = ""
    early: list[tuple[Glyph, int]] = []
    for glyph in glyphs:
        narrow = glyph.box[2] - glyph.box[0] < _ZERO_WIDTH_POINTS
        if narrow and glyph.text.isalpha() and RIGHT_TO_LEFT.match(glyph.text):
            # It stands at the right edge of its ligature, whether that comes before it or after.
            if (
                clusters
                and not waiting
                and abs(clusters[-1].box[2] - glyph.box[0]) < _ZERO_WIDTH_POINTS
                and RIGHT_TO_LEFT.match(clusters[-1].text)
            ):
                clusters[-1].text += glyph.text
            else:
                waiting = glyph.text + waiting
        elif unicodedata.combining(glyph.text[0]) and (not clusters or clusters[-1].text.isspace()):
            early.append((glyph, len(clusters)))
        elif clusters and (narrow or unicodedata.combining(glyph.text[0])):
            mark = unicodedata.combining(glyph.text[0])
            clusters[-1].text += glyph.text if mark else waiting[::-1] + glyph.text
            waiting = waiting if mark else ""
        else:
            clusters.append(replace(glyph, text=glyph.text + waiting))
            waiting = ""
    clusters += [replace(glyphs[-1], text=waiting)] * bool(waiting)
    for mark, start in early:
        if letter := _painted_first(clusters[start:]):
            letter.text += mark.text
        else:
            clusters.append(mark)
    return clusters


def _painted_first(glyphs: list[Glyph]) -> Glyph | None:
    """The leftmost letter of the run that these open. MuPDF leaves a mark painted ahead of it in the run before."""
    jumps = (
        at for at, (a, b) in enumerate(pairwise(glyphs), 1) if abs(a.box[0] - b.box[2]) > _CELL_GAP_EMS * a.style.size
    )
    letters = [each for each in glyphs[: next(jumps, None)] if each.text[0].isalpha()]
    return min(letters, key=lambda each: each.box[0], default=None)


def _rebuilt(line: Line, glyphs: list[Glyph]) -> Line:
    def joined(group: list[Glyph]) -> tuple[str, Box]:
        return "".join(glyph.text for glyph in group), union(glyph.box for glyph in group)

    spans = []
    for _, same in groupby(glyphs, key=lambda glyph: id(glyph.style)):
        group = list(same)
        text, box = joined(group)
        spans.append(replace(group[0].style, text=text, box=box))
    words = [
        Word(*joined(list(group))) for space, group in groupby(glyphs, key=lambda g: g.text.isspace()) if not space
    ]
    return replace(line, spans=spans, words=words)
