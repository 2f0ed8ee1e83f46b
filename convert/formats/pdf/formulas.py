"""A page's formulas, built from its glyphs before MuPDF cuts them into lines. Each is then painted as one glyph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pymupdf
from pymupdf import mupdf

from ....contract.page.blocks import Box
from ...layout.formulas.find import FoundFormula, find
from ...layout.formulas.node import AXIS_EMS, Node, Variable
from ...layout.formulas.symbols import Role
from ...page.geometry import Turn, merged, union
from ...page.page_text import Line, Span, Word
from .math_fonts import Typeface, Use, is_styled_letter, meaning_of, typeface_of
from .paint_log import PaintLog
from .repaint import FIRST_STAND_IN, STAND_IN_END, Glyphs, StandIn

_CONTEXT_GLYPHS = 40
_MOST_GLYPHS = 5_000
"""In one stretch. A longer one is taken in parts, so that time grows no faster than the page."""
_OF_PROSE = [*map(ord, "•∙†‡§¶{}\\©®°™\ufffd\x81")]
"""Prose takes these from fonts for mathematics too."""
_FROM_TEXT_FONTS, _DIGITS = [*map(ord, "=+")], [*map(ord, "0123456789")]
_FIRST_LETTERLIKE, _LETTERS_OF_A_PRODUCT, _GLYPHS_FOR_A_SIGN = 0x2102, 2, 20
_LEVEL_SHARE, _MIN_SIZE_POINTS, _BAR_REACH_POINTS = 0.02, 2, 6
_TURNS = {0: (1, 0), 90: (0, -1), 180: (-1, 0), 270: (0, 1)}
_STAND_IN = re.compile(f"([{chr(FIRST_STAND_IN)}-\U000ffffd]){STAND_IN_END}")


class PageFormulas:
    """`shown` are the glyphs that make the page's text, in the order of painting."""

    def __init__(self, paint: PaintLog, shown: Glyphs) -> None:
        self._paint = paint
        self._faces = [_typeface(face.font) for face in paint.faces]
        self.found: list[FoundFormula] = []
        self.stand_ins: list[StandIn] = []
        seeds = self._seeds(shown)
        typeset = any(face.use is Use.MATH for face in self._faces)
        self._italic_is_prose = self._has_letters_of_its_own(shown[seeds])
        if not len(seeds := np.union1d(seeds, self._seeds_in_text_fonts(shown)) if typeset else seeds):
            return
        along = paint.axes[paint.run[shown], 0]
        level = {turn: along @ way > (1 - _LEVEL_SHARE) * np.hypot(*along.T) for turn, way in _TURNS.items()}
        self._turn = Turn(max(level, key=lambda turn: level[turn].sum()), *paint.box[2:])
        self._ink: dict[tuple[int, int], tuple[Box, str]] = {}
        for start, end in merged((seed - _CONTEXT_GLYPHS, seed + _CONTEXT_GLYPHS) for seed in seeds.tolist()):
            for at in range(max(int(start), 0), int(end), _MOST_GLYPHS):
                window = slice(at, min(at + _MOST_GLYPHS, int(end)))
                self._build(shown[window][level[self._turn.degrees][window]], typeset=typeset)

    def _seeds(self, shown: Glyphs) -> Glyphs:
        """The places among the shown glyphs of those that only a formula would hold."""
        code = self._paint.items["code"][shown]
        chosen = np.array([face.use in (Use.MATH, Use.SYMBOLS) for face in self._faces])[self._paint.face[shown]]
        if styled := [each for each in np.unique(code[code >= _FIRST_LETTERLIKE]) if is_styled_letter(chr(each))]:
            chosen |= np.isin(code, styled)
        if not chosen.any():
            return shown[:0]
        in_leader = (code == ord(".")) & ~np.isin(np.roll(code, 1), _DIGITS)
        return np.flatnonzero(chosen & ~np.isin(code, _OF_PROSE) & ~in_leader & ~self._paint.blank[shown])

    def _seeds_in_text_fonts(self, shown: Glyphs) -> Glyphs:
        """The signs that TeX takes from the text's own fonts, and italic letters too short for a word."""
        paint = self._paint
        prose = np.array([face.use is Use.TEXT for face in self._faces])[paint.face[shown]]
        chosen = prose & np.isin(paint.items["code"][shown], _FROM_TEXT_FONTS)
        if not self._italic_is_prose:
            italic = np.array([face.style == "mathit" for face in self._faces])[paint.face[shown]]
            chosen |= prose & italic & (np.bincount(paint.run)[paint.run[shown]] <= _LETTERS_OF_A_PRODUCT)
        return np.flatnonzero(chosen)

    def _has_letters_of_its_own(self, seeds: Glyphs) -> bool:
        """Whether the page's variables come from a font for mathematics, and so not from the italic of its text."""
        pairs = set(zip(self._paint.face[seeds].tolist(), self._paint.items["code"][seeds].tolist(), strict=True))
        meanings = (meaning_of(chr(code), "", self._faces[face]) for face, code in pairs)
        return any(each.variable and not each.style and each.sign.isascii() for each in meanings)

    def _build(self, glyphs: Glyphs, *, typeset: bool) -> None:
        if not (nodes := list(self._nodes(glyphs))):
            return
        left, top, right, bottom = union(node.box for node in nodes)
        reach = _BAR_REACH_POINTS
        bars = [
            bar
            for bar in map(self._turn, self._paint.bars)
            if bar[2] - bar[0] > bar[3] - bar[1]
            and left - reach < bar[0] < bar[2] < right + reach
            and top - reach < bar[1] < bottom + reach
        ]
        back = Turn(-self._turn.degrees % 360, *self._turn.size)
        for found in find(nodes, [*dict.fromkeys(bars)], typeset=typeset):
            own = glyphs[(glyphs >= found.first) & (glyphs <= found.last)]
            if self._shares_actual_text(own):
                continue
            x0, _, x1, _ = found.formula.box
            start = back((x0, found.baseline, x0, found.baseline))[:2]
            self.stand_ins.append(StandIn(own, start, x1 - x0, found.size))
            self.found.append(found)

    def _shares_actual_text(self, own: Glyphs) -> bool:
        """Whether the file gives one text for some of these glyphs and for others too."""
        paint = self._paint
        for inner, outer in ((own[0], own[0] - 1), (own[-1], own[-1] + 1)):
            if 0 <= outer < len(paint.run) and not paint.blank[outer]:
                actual = paint.glyph_runs[paint.run[inner]].actual
                if actual and actual == paint.glyph_runs[paint.run[outer]].actual:
                    return True
        return False

    def _nodes(self, glyphs: Glyphs) -> Iterator[Node]:
        paint = self._paint
        sizes = np.hypot(*paint.axes[paint.run[glyphs]].transpose(2, 0, 1))
        columns = glyphs, paint.face[glyphs], paint.items[glyphs], paint.origins(glyphs), sizes, paint.blank[glyphs]
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        for at, (index, face, (_, _, advance, glyph, code, _), (x, y), (wide, size), blank) in enumerate(rows):
            if blank or size < _MIN_SIZE_POINTS:
                continue
            text, last = chr(code), index
            while at + 1 < len(rows) and (later := rows[(at := at + 1)])[2][3] < 0:
                text, last = text + chr(later[2][4]), later[0]
            (left, bottom, right, top), name = self._ink_of(face, glyph)
            x, y, _, _ = self._turn((x, y, x, y))
            sign, role, style, variable, in_math_font = meaning_of(text, name, self._faces[face])
            if style == "mathit" and self._italic_is_prose:
                variable = Variable.NO
            place = x, x + advance * wide, y - top * size, y - bottom * size, y - AXIS_EMS * size, round(size, 2)
            node = Node(sign, role, *place, index, last, (x + left * wide, x + right * wide), style)
            node.variable, node.in_math_font = variable, in_math_font
            if role is Role.LARGE or (role in (Role.OPEN, Role.CLOSE, Role.BAR) and (node.is_tall or top < AXIS_EMS)):
                # TeX's large signs hang from their baselines.
                node.axis = node.middle
            yield node

    def _ink_of(self, face: int, glyph: int) -> tuple[Box, str]:
        """The glyph's box in ems, with y upwards, and its name."""
        if (face, glyph) not in self._ink:
            font = self._paint.faces[face].font
            box = mupdf.fz_bound_glyph(font, glyph, mupdf.FzMatrix())
            name = mupdf.fz_get_glyph_name2(font, glyph) if self._faces[face].use is Use.MATH else ""
            self._ink[face, glyph] = (box.x0, box.y0, box.x1, box.y1), name
        return self._ink[face, glyph]

    def without_bars(self, rules: Sequence[Box]) -> list[Box]:
        """The rules, but those that are part of a formula."""
        boxes = [each.formula.box for each in self.found]
        return [
            rule
            for rule in rules
            if not any(x0 - 1 < rule[0] and rule[2] < x1 + 1 and y0 - 1 < rule[1] < y1 + 1 for x0, y0, x1, y1 in boxes)
        ]

    def put_into(self, lines: Sequence[Line]) -> None:
        """Gives the lines each formula in the place of the glyph that stood in for it."""
        for line in lines if self.found else ():
            if STAND_IN_END in line.text:
                line.words = [Word(_STAND_IN.sub(self._printed, word.text), word.box) for word in line.words]
                line.spans = [part for span in line.spans for part in self._parts(span)]

    def _printed(self, stand_in: re.Match[str]) -> str:
        return self.found[ord(stand_in[1]) - FIRST_STAND_IN].formula.printed

    def _parts(self, span: Span) -> Iterator[Span]:
        if STAND_IN_END not in span.text:
            yield span
            return
        plain = replace(span, bold=False, italic=False, mono=False, raised=False, lowered=False)
        for is_space, characters in groupby(span.text, str.isspace):
            text = "".join(characters)
            if is_space or not (match := _STAND_IN.fullmatch(text)):
                yield replace(plain, text=_STAND_IN.sub(self._printed, text))
            else:
                formula = self.found[ord(match[1]) - FIRST_STAND_IN].formula
                yield replace(plain, text=formula.printed, box=formula.box, formula=formula)


def glyphs_to_search(paint: PaintLog) -> int:
    """About how many are in formulas or beside them."""
    fonts = [index for index, face in enumerate(paint.faces) if _typeface(face.font).use is Use.MATH]
    return min(len(paint.glyph), _GLYPHS_FOR_A_SIGN * int(np.isin(paint.face, fonts).sum()))


def _typeface(font: mupdf.FzFont) -> Typeface:
    flags = (
        pymupdf.TEXT_FONT_BOLD * bool(mupdf.fz_font_is_bold(font))
        | pymupdf.TEXT_FONT_ITALIC * bool(mupdf.fz_font_is_italic(font))
        | pymupdf.TEXT_FONT_MONOSPACED * bool(mupdf.fz_font_is_monospaced(font))
    )
    return typeface_of(mupdf.fz_font_name(font), flags)
