"""Symbols that a text layer shows, and that have no character, or one that is nothing like them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

from ...contract.page.findings import UNREADABLE, Finding, Weight
from ...text.markers import is_value
from ..formats.pdf.glyph_naming import BYTE_CHARACTERS, NO_CHARACTER, is_unmapped
from ..formats.pdf.page import PdfPage
from ..interfaces import Candidate, Check, SourcePage
from ..page.geometry import union
from ..page.mark_shapes import UNREAD_BOX
from ..page.page_text import Line, Word

UNMAPPED = "unmapped"

_MATERIAL = re.compile(r"\d ?\ufffd|\ufffd ?[.,]?\d|[^\W\d]{2}\ufffd|\ufffd[^\W\d]{2}|[^\W\d]\ufffd+[^\W\d]")
"""Beside a number, or in a word."""
_FORMULA_FONT = re.compile(r"math|^(?:cm|lm|tx|px|eu)(?:ex|sy|mi|bsy)|^ms[ab]m|-ex-|^l(?:circle|ine)w?10|^xy", re.I)
_BULLET = re.compile(r"\s*\ufffd(?:\s+(.*))?")
_BULLET_GAP_EMS = 3
_MOST_BULLETS = 300
_BESIDE_POINTS, _LEVEL_POINTS = 14, 1


class UnmappedSymbols(Check):
    def examine(self, page: SourcePage, candidate: Candidate) -> Iterator[Finding]:
        if not isinstance(page, PdfPage) or candidate.text is None or candidate.text.scanned:
            return
        shown, glyphs = page.layer.shown, page.layer.glyphs
        faulty = [line for line in shown.lines if _has_unmapped(line.text)] if _any_in(shown.lines) else []
        if boxes := [word.box for line in faulty for word in line.words if word.text == UNREAD_BOX]:
            reason = f"{len(boxes)} tick box(es) hold a mark that could not be read"
            yield Finding(kind="unread_mark", reason=reason, weight=Weight.MATERIAL, region=shown.region_of(boxes))
        lines = list(map(_folded, faulty))
        material = [line for line in lines if _is_material(line)]
        for own, weight, where in (
            (material, Weight.MATERIAL, " in a word or beside a number"),
            ([line for line in lines if not _is_material(line)], Weight.NOTE, ""),
        ):
            if count := sum(line.text.count(NO_CHARACTER) for line in own):
                reason, region = f"{count} symbol(s){where} have no text in the file", union(each.box for each in own)
                yield Finding(kind=UNMAPPED, reason=reason, weight=weight, region=shown.region_of([region]))
        yield from doubted_signs(page, glyphs.unlike & ~glyphs.suspect)


def doubted_signs(page: PdfPage, unconfirmed: NDArray[np.bool_]) -> Iterator[Finding]:
    """A doubt for those of these glyphs that stand beside a digit, where a wrong character changes the number."""
    paint, code = page.paint, page.layer.glyphs.code
    doubted = []
    for index in np.flatnonzero(unconfirmed).tolist():
        character, font = chr(code[index]), paint.faces[paint.face[index]].font
        # Ornate capitals, and the sign for a space in a listing, are unlike their characters and yet right.
        if character not in BYTE_CHARACTERS or character.isupper() or is_unmapped(character):
            continue
        if character.isspace() and re.search("visible|2423", mupdf.fz_get_glyph_name2(font, int(paint.glyph[index]))):
            continue
        beside = [each for each in (index - 1, index + 1) if 0 <= each < len(code) and chr(code[each]).isdigit()]
        steps = np.abs(paint.centres[beside] - paint.centres[index])
        if ((steps.min(axis=1) < _LEVEL_POINTS) & (steps.max(axis=1) < _BESIDE_POINTS)).any():
            doubted.append(index)
    if doubted:
        reason = f"{len(doubted)} character(s) beside a digit do not look like the text given for them"
        region = union((x, y, x, y) for x, y in paint.centres[doubted].tolist())
        yield Finding(kind="wrong_sign", reason=reason, weight=Weight.MATERIAL, region=region)


def with_placeholders(lines: list[Line]) -> list[Line]:
    """The lines with `[unreadable]` for each run of symbols that have no character, or a bullet for one that is so."""
    if not _any_in(lines):
        return lines
    marked = list(lines)
    faulty = [index for index, line in enumerate(lines) if _has_unmapped(line.text)]
    for index in faulty:
        line = _folded(lines[index])
        opening = _BULLET.fullmatch(line.text)
        if opening and not _in_formula(line):
            rest = opening[1] or (_text_after(line, lines) if len(faulty) < _MOST_BULLETS else "")
            if any(map(str.isalpha, rest)) and not is_value(rest):
                line = _with_bullet(line)
        marked[index] = _changed(line, lambda text: re.sub(f"{NO_CHARACTER}+", UNREADABLE, text))
    return marked


def _any_in(lines: list[Line]) -> bool:
    return _has_unmapped("".join([line.text for line in lines]))


def _has_unmapped(text: str) -> bool:
    return NO_CHARACTER in text or (not text.isprintable() and any(map(is_unmapped, set(text))))


def _changed(line: Line, change: Callable[[str], str]) -> Line:
    spans = [replace(span, text=change(span.text)) for span in line.spans]
    return replace(line, spans=spans, words=[Word(change(word.text), word.box) for word in line.words])


def _folded(line: Line) -> Line:
    line = _changed(line, lambda text: text.replace(UNREAD_BOX, UNREADABLE))
    return _changed(line, lambda text: "".join(NO_CHARACTER if is_unmapped(each) else each for each in text))


def _with_bullet(line: Line) -> Line:
    spans = list(line.spans)
    index = next(index for index, span in enumerate(spans) if NO_CHARACTER in span.text)
    spans[index] = replace(spans[index], text=spans[index].text.replace(NO_CHARACTER, "•", 1))
    words = [Word("•", word.box) if word.text == NO_CHARACTER else word for word in line.words[:1]]
    return replace(line, spans=spans, words=[*words, *line.words[1:]])


def _text_after(line: Line, lines: list[Line]) -> str:
    _, top, right, bottom = line.box
    reach = right + _BULLET_GAP_EMS * line.spans[0].size
    beside = (each for each in lines if right <= each.box[0] < reach and top < (each.box[1] + each.box[3]) / 2 < bottom)
    return next((each.text for each in beside), "")


def _in_formula(line: Line) -> bool:
    return all(_FORMULA_FONT.search(span.font) for span in line.spans if NO_CHARACTER in span.text)


def _is_material(line: Line) -> bool:
    text = line.text
    if (opening := _BULLET.fullmatch(text)) and opening[1] and not is_value(opening[1]):
        text = opening[1]
    return bool(_MATERIAL.search(text)) and not _in_formula(line)
