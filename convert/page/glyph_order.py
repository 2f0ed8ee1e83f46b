"""Lines that only their glyphs' positions can put right: right-to-left text, loose accents, and split numbers."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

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
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) > _MIN_LETTER_SHARE * sum(map(str.isalpha, text))


def are_needed(text: str) -> bool:
    return bool(_NOT_IN_ORDER.search(text) or _GRAVE.search(text) or _SPLIT_NUMBER.search(text))


def mend(lines: list[tuple[Line, list[Glyph]]]) -> list[Line]:
    """The lines in reading order, and whole again where MuPDF broke them at a change of direction."""
    rows: list[tuple[Line, list[Glyph]]] = []
    for line, glyphs in lines:
        if rows and _adjoins(rows[-1][0], line):
            rows[-1][0].box = union((rows[-1][0].box, line.box))
            rows[-1][1].extend(glyphs)
        else:
            rows.append((line, glyphs))
    mended = []
    for line, glyphs in rows:
        if line.upright:
            mixed = RIGHT_TO_LEFT.search("".join(glyph.text for glyph in glyphs))
            line = _rebuilt(line, _logical(glyphs) if mixed else _accented(_closed_up(glyphs)))
        mended.append(line)
    return mended


def _adjoins(line: Line, other: Line) -> bool:
    height = line.box[3] - line.box[1]
    gap = max(line.box[0], other.box[0]) - min(line.box[2], other.box[2])
    level = abs(line.box[3] - other.box[3]) < _LEVEL_LINE_HEIGHTS * height
    mixed = RIGHT_TO_LEFT.search(line.text + other.text)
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


def _logical(glyphs: list[Glyph]) -> list[Glyph]:
    """From the order on the page to the order of reading: the bidirectional algorithm, backwards."""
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
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(glyph.text[0]), "N") for glyph in shown)
    whole = is_right_to_left("".join(glyph.text for glyph in shown))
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
    for glyph in glyphs:
        narrow = glyph.box[2] - glyph.box[0] < _ZERO_WIDTH_POINTS
        if narrow and glyph.text.isalpha() and RIGHT_TO_LEFT.match(glyph.text):
            waiting = glyph.text + waiting
        elif clusters and (narrow or unicodedata.combining(glyph.text[0])):
            mark = unicodedata.combining(glyph.text[0])
            clusters[-1].text += glyph.text if mark else waiting[::-1] + glyph.text
            waiting = waiting if mark else ""
        else:
            clusters.append(replace(glyph, text=glyph.text + waiting))
            waiting = ""
    return [*clusters, replace(glyphs[-1], text=waiting)] if waiting else clusters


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
