"""The `fast` profile's sheet for a plain page, straight from the glyphs that were painted.

MuPDF's text extraction would run the page a second time, and its many spans are much of layout's and rendering's work.
Here each line has one style, and only its superscripts and links stand apart.
"""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pymupdf
from pymupdf import mupdf

from ....contract.page.blocks import Box
from ...layout import glyph_order
from ...layout.geometry import Turn
from ...layout.page_text import LazyWords, Line, PageText, Span, Word
from . import annotations
from .paint_log import Face
from .plain_paint_log import Places, PlainPaintLog
from .text_layer import ASCENT, style_of, without_overprints

# In ems. The first three are MuPDF's own, so that both profiles cut a page into the same words and lines.
_SPACE, _APART, _PARAGRAPH, _KERN, _OVERPRINT = 0.15, 0.8, 1.5, 0.3, 0.1
_FIRST_UNSPACED_SIGN = 0x20D0
"""From here on, MuPDF takes no gap after a character for a space."""
_LEAST_MAIN = 0.4
_BOLD, _ITALIC, _MONO = 1, 2, 4
_NOT_PLAIN = re.compile(
    "[^ -~\xa1-\u02af\u0370-\u0482\u048a-\u052f\u2010-\u2027\u2030-\u205e\u20a0-\u20cf\u2100-\u2bff\ufb00-\ufb04]"
)
"""Anything but Latin, Greek, Cyrillic, punctuation and signs: other scripts combine, or space their words otherwise."""
_LIGATURES = str.maketrans({"\ufb00": "ff", "\ufb01": "fi", "\ufb02": "fl", "\ufb03": "ffi", "\ufb04": "ffl"})
_WORD = re.compile(r"\S+")


def plain_text_layer_of(page: pymupdf.Page, paint: PlainPaintLog) -> PageText | None:
    """None for a page that is not plain."""
    if (places := paint.places()) is None:
        return None
    setting = _SetText(paint, places)
    if setting.uneven or _NOT_PLAIN.search(setting.text) or glyph_order.are_needed(setting.text):
        return None
    lines, size = without_overprints(setting.lines()), paint.box[2:]
    annotations.add_strikes(lines, paint.rules)
    if any(span.struck for line in lines for span in line.spans):
        # The rules here are only the bounds of paths, which may be broken or clipped.
        return None
    annotations.add_links(page, lines, Turn(0, *size))
    return PageText(*size, lines, paint.rules)


class _SetText:
    """The page's glyphs as one text, with a space at each gap, and cut into lines."""

    def __init__(self, paint: PlainPaintLog, places: Places) -> None:
        # The further letters of a ligature have no glyph, and take the place of its first.
        own = paint.glyph >= 0
        first = np.maximum.accumulate(np.arange(len(own)) * own)
        self._marks, self._left, self._right = paint, places.left[first], places.right[first]
        baseline, size = places.baseline[first], places.size
        gap = (self._left[1:] - self._right[:-1]) / size[1:] * own[1:]
        step = np.abs(baseline[1:] - baseline[:-1]) / size[1:]
        breaks = (step > _APART) | (np.abs(gap) > _APART)
        repeated = (paint.code[1:] == paint.code[:-1]) & own[1:] & (np.diff(self._left) < _OVERPRINT * size[1:])
        overlapping = (~breaks & ((gap < -_KERN) | repeated)).any()

        self._inked = paint.code != ord(" ")
        spaced = (
            ~breaks & (gap > _SPACE) & self._inked[1:] & self._inked[:-1] & (paint.code[:-1] < _FIRST_UNSPACED_SIGN)
        )
        self._offsets = np.concatenate(([0], np.cumsum(spaced + 1)))
        """Where each glyph is in the text."""
        codes = np.full(self._offsets[-1] + 1, ord(" "), np.uint32)
        codes[self._offsets] = paint.code
        self.text = codes.tobytes().decode("utf-32-le", "replace")

        bounds = np.concatenate(([0], np.flatnonzero(breaks) + 1, [len(own)]))
        starts, ends = self._starts, self._ends = bounds[:-1], bounds[1:]
        self._groups = np.cumsum(np.concatenate(([0], step[starts[1:] - 1] > _PARAGRAPH)))
        self._size, self._line_size = size, np.maximum.reduceat(size, starts)
        large = size >= np.repeat(0.9 * self._line_size, ends - starts)
        floor = np.maximum.reduceat(baseline * large, starts)
        self._raised = ~large & (baseline < np.repeat(floor - 0.2 * self._line_size, ends - starts))
        main = self._inked & (size >= np.repeat(0.85 * self._line_size, ends - starts))
        astray = large & (baseline < np.repeat(floor - _OVERPRINT * self._line_size, ends - starts))
        outnumbered = np.add.reduceat(main, starts) < _LEAST_MAIN * np.add.reduceat(self._inked, starts)
        self.uneven = bool(overlapping or astray.any() or outnumbered.any())
        """Glyphs stand on one another, or a line's largest type is not its own, as with a drop cap or a formula."""
        top = floor - ASCENT * self._line_size
        sides = (self._left[starts], top, self._right[ends - 1], top + self._line_size)
        self._boxes: list[Box] = list(zip(*(side.tolist() for side in sides), strict=True))
        self._extents = list(zip(self._offsets[starts].tolist(), (self._offsets[ends - 1] + 1).tolist(), strict=True))

    def lines(self) -> list[Line]:
        starts, fonts = self._starts, [_font(face) for face in self._marks.faces]
        each = np.array([style for _, style in fonts])[self._marks.face]
        # A line has the styles that all its letters share. Code in a bold line need not be bold itself.
        claimed = np.where(self._inked & ~self._raised, each | each // _MONO * _BOLD, _BOLD | _ITALIC | _MONO)
        styles = np.bitwise_and.reduceat(claimed, starts) & np.bitwise_or.reduceat(each, starts)
        any_raised = np.logical_or.reduceat(self._raised, starts)
        columns = (self._marks.face[starts], styles, self._line_size, any_raised, self._groups)
        lines: list[Line] = []
        for index, (face, style, size, is_cut, group) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            text, box, (font, opening) = self.text[slice(*self._extents[index])], self._boxes[index], fonts[face]
            if not text.isspace():
                # A listing's comments are often set in another face.
                mono = bool(style & _MONO or (opening & _MONO and " #" in f" {text}"))
                span = Span(_spelt(text), box, size, font, bool(style & _BOLD), bool(style & _ITALIC), mono)
                lines.append(
                    Line(box, self._cut(span, index) if is_cut else [span], LazyWords(self._words, index), group)
                )
        return lines

    def _cut(self, whole: Span, line: int) -> list[Span]:
        """At its superscripts, which would otherwise read as more digits or letters. Spaces stay on the baseline."""
        start, end = self._starts[line], self._ends[line]
        changes = start + 1 + np.flatnonzero(np.diff(self._raised[start:end]))
        spans, begin = [], self._offsets[start]
        for first, after in pairwise([start, *changes, end]):
            raised = bool(self._raised[first])
            stop = self._offsets[after - 1] + 1 if raised or after == end else self._offsets[after]
            box = (float(self._left[first]), whole.box[1], float(self._right[after - 1]), whole.box[3])
            size = float(self._size[first]) if raised else whole.size
            spans.append(replace(whole, text=_spelt(self.text[begin:stop]), box=box, size=size, raised=raised))
            begin = stop
        return spans

    def _words(self, line: int) -> list[Word]:
        _, top, _, bottom = self._boxes[line]
        found = list(_WORD.finditer(self.text, *self._extents[line]))
        firsts, lasts = np.searchsorted(self._offsets, [(word.start(), word.end() - 1) for word in found]).T
        sides = zip(found, self._left[firsts].tolist(), self._right[lasts].tolist(), strict=True)
        return [Word(_spelt(word[0]), (left, top, right, bottom)) for word, left, right in sides]


def _spelt(text: str) -> str:
    return text if text.isascii() else text.translate(_LIGATURES)


def _font(face: Face) -> tuple[str, int]:
    font = face.font.m_internal
    declared = (
        pymupdf.TEXT_FONT_BOLD * mupdf.ll_fz_font_is_bold(font)
        | pymupdf.TEXT_FONT_ITALIC * mupdf.ll_fz_font_is_italic(font)
        | pymupdf.TEXT_FONT_MONOSPACED * mupdf.ll_fz_font_is_monospaced(font)
    )
    name, bold, italic, mono = style_of(mupdf.ll_fz_font_name(font).rpartition("+")[2], declared)
    return name, _BOLD * bold | _ITALIC * italic | _MONO * mono
