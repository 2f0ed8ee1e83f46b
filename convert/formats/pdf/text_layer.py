"""A PDF page's text layer as a `PageText`."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

import pymupdf

from ....contract.page.blocks import Box
from ...page import glyph_order
from ...page.fractions import bars_among, with_fractions
from ...page.geometry import Turn, union
from ...page.page_text import LazyWords, Line, PageText, Span, Word
from ...page.phrases import Walls
from ...page.pieces import is_subscript
from . import annotations, drawings
from .drawn_marks import with_drawn_marks
from .font_styles import style_of
from .formulas import PageFormulas
from .ruby import with_ruby
from .strikes import BarePage, add_loose_strikes, add_strikes
from .tex_drawing import with_underscores
from .vertical_text import with_columns

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_COLLECT_VECTORS
_TEXT, _VECTOR = 0, 3
ASCENT = 0.8
_TURNS = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}
"""By the direction in which text runs, the turn that sets it upright. Vertical Japanese runs down."""

_Found = dict[str, Any]
_MAX_TILT_RADIANS = 0.15
_MIN_SIZE_POINTS, _MAX_LINE_EMS, _FULL_SIZE_SHARE = 2, 8, 0.9
_RAISED_EMS, _STEP_EMS = 0.2, 0.25


def read_text_layer(
    page: pymupdf.Page,
    *,
    sound_heights: bool = False,
    body: pymupdf.TextPage | None = None,
    overlays: pymupdf.TextPage | None = None,
    formulas: PageFormulas | None = None,
) -> PageText:
    """The page's lines and rules, turned upright.

    With `sound_heights` the page's fonts declare a likely height, so PyMuPDF need not mend each glyph's box.
    `body` takes the place of the page's own text, and `overlays` holds its watermarks and stamps.
    `formulas` are those that have stand-ins in the body.
    """
    textpage = page.get_textpage(flags=_FLAGS)
    pymupdf.TOOLS.unset_quad_corrections(sound_heights)
    blocks = textpage.extractDICT()["blocks"]
    found = _lines_of(body.extractDICT()["blocks"] if body else blocks)
    shown, rotation = page.rect, page.rotation
    unturned = Turn(rotation, shown.width, shown.height).size
    turn = Turn(_upright_turn(found, rotation), *unturned)
    vectors = [block for block in blocks if block["type"] == _VECTOR]
    rules, slanted = drawings.rules(page, vectors, turn)
    rules = formulas.without_bars(rules) if formulas else rules
    uneven = bool(bars_among(rules)) and any(map(_is_uneven, (line for _, line in found)))
    lines = _lines(body or textpage, found, turn, sound_heights, rules, by_glyph=uneven)
    if formulas:
        formulas.put_into(lines)

    from_shown = Turn((turn.degrees - rotation) % 360, shown.width, shown.height)
    annotations.add_links(page, lines, from_shown)
    annotations.add_bullets(lines, drawings.dots(vectors, turn))
    annotations.add_heading_tags(page, lines, turn)
    lines = annotations.with_form_values(page, lines, turn)
    lines, rules = with_fractions(lines, rules)
    rules = with_underscores(lines, rules)
    lines, rules = with_drawn_marks(page, lines, rules, vectors, turn, overlaid=bool(overlays))
    characters = cache(lambda: _characters(body or textpage, turn))
    add_strikes(bare := BarePage(page, turn), lines, rules, characters)
    add_loose_strikes(bare, lines, rules, slanted)
    lines = with_ruby(lines, characters)
    text = PageText(*turn.size, lines, rules, turn=from_shown.degrees)
    if overlays:
        text.lines += [replace(line, overlay=True) for line in lines_beside(text, overlays, rotation)]
    return text


def _characters(textpage: pymupdf.TextPage, turn: Turn) -> list[Box]:
    spans = (span for _, line in _lines_of(textpage.extractRAWDICT()["blocks"]) for span in line["spans"])
    return [turn(each["bbox"]) for span in spans for each in span["chars"] if not each["c"].isspace()]


def lines_beside(text: PageText, textpage: pymupdf.TextPage, rotation: int) -> list[Line]:
    """More lines of a page that has this rotation, turned as its text is."""
    degrees = (text.turn + rotation) % 360
    turn = Turn(degrees, *Turn(degrees, text.width, text.height).size)
    return _lines(textpage, _lines_of(textpage.extractDICT()["blocks"]), turn, False, text.rules)


def _lines(
    textpage: pymupdf.TextPage,
    found: list[tuple[int, _Found]],
    turn: Turn,
    sound_heights: bool,
    rules: list[Box],
    *,
    by_glyph: bool = False,
) -> list[Line]:
    texts = ["".join([span["text"] for span in line["spans"]]) for _, line in found]
    if by_glyph or glyph_order.are_needed("\n".join(texts)):
        lines = [_with_glyphs(*each, turn) for each in _lines_of(textpage.extractRAWDICT()["blocks"])]
        return [line for line in glyph_order.mend(lines, Walls(rules).between) if line.text.strip()]
    words = _PageWords(textpage, texts, turn, sound_heights).of_line
    return [_line(*found[i], turn, LazyWords(words, i)) for i, text in enumerate(texts) if text.strip()]


def _lines_of(blocks: list[_Found]) -> list[tuple[int, _Found]]:
    return with_columns(
        [(b["number"], line) for b in blocks if b["type"] == _TEXT for line in b["lines"] if line["spans"]]
    )


def _turn_of(line: _Found) -> int | None:
    across, down = line["dir"]
    if across == 1:
        return 0
    return _TURNS.get((round(across), round(down))) if abs(across * down) < _MAX_TILT_RADIANS else None


def _upright_turn(found: list[tuple[int, _Found]], rotation: int) -> int:
    if not rotation and all(line["dir"][0] == 1 for _, line in found):
        return 0
    weights = Counter({rotation: 0})
    for _, line in found:
        if (degrees := _turn_of(line)) is not None:
            weights[degrees] += sum([len(span["text"]) for span in line["spans"]])
    return weights.most_common(1)[0][0]


def _line(group: int, found: _Found, turn: Turn, words: Sequence[Word]) -> Line:
    raw = found["spans"]
    spans = [Span(s["text"], s["bbox"], s["size"] or 1, *style_of(s["font"], s["flags"])) for s in raw]
    box = found["bbox"]
    if turn.degrees:
        box = turn(box)
        for span in spans:
            span.box = turn(span.box)
    upright = _turn_of(found) == turn.degrees
    if not upright or found["wmode"]:
        return Line(box, spans, words, group, upright)
    main = raw[0] if len(raw) == 1 else max(raw, key=lambda span: len(span["text"].strip()) * span["size"] ** 3)
    size, baseline = main["size"], turn(main["origin"] * 2)[1]
    if size < _MIN_SIZE_POINTS or box[3] - box[1] > _MAX_LINE_EMS * size:
        # A Type 3 font's size is in units of its own.
        for span in spans:
            span.size = max(span.box[3] - span.box[1], 1)
        return Line(box, spans, words, group)
    for index, span in enumerate(spans):
        span.baseline = turn(raw[index]["origin"] * 2)[1] if turn.degrees else raw[index]["origin"][1]
        if span.size < _FULL_SIZE_SHARE * size:
            span.raised = span.baseline < baseline - _RAISED_EMS * size
            span.lowered = index > 0 and is_subscript(span, spans[index - 1], size, baseline)
    # Fonts declare wild ascents, so a line's height is taken from its size.
    return Line((box[0], baseline - ASCENT * size, box[2], baseline + (1 - ASCENT) * size), spans, words, group)


def _is_uneven(line: _Found) -> bool:
    """Whether a span is too tall for one baseline. MuPDF leaves a fraction's part in the span of the text beside it."""
    return line["dir"][0] == 1 and any(
        span["bbox"][3] - span["bbox"][1] > (max(span["ascender"] - span["descender"], 1) + _STEP_EMS) * span["size"]
        for span in line["spans"]
    )


def _by_baseline(span: _Found) -> list[_Found]:
    parts: list[list[_Found]] = []
    for char in span["chars"]:
        if parts and abs(char["origin"][1] - parts[-1][0]["origin"][1]) < _STEP_EMS * span["size"]:
            parts[-1].append(char)
        else:
            parts.append([char])
    if len(parts) < 2:
        return [span]
    return [span | {"chars": own, "origin": own[0]["origin"], "bbox": union(c["bbox"] for c in own)} for own in parts]


def _with_glyphs(group: int, found: _Found, turn: Turn) -> tuple[Line, list[glyph_order.Glyph]]:
    if found["dir"][0] == 1 and not found["wmode"]:
        found["spans"] = [part for span in found["spans"] for part in _by_baseline(span)]
    for span in found["spans"]:
        span["text"] = "".join([char["c"] for char in span["chars"]])
    line = _line(group, found, turn, ())
    pairs = zip(line.spans, found["spans"], strict=True)
    return line, [
        glyph_order.Glyph(char["c"], turn(char["bbox"]), span) for span, raw in pairs for char in raw["chars"]
    ]


class _PageWords:
    def __init__(self, textpage: pymupdf.TextPage, texts: list[str], turn: Turn, sound_heights: bool) -> None:
        self._textpage, self._texts, self._turn, self._sound_heights = textpage, texts, turn, sound_heights

    def of_line(self, index: int) -> list[Word]:
        return [Word(word[4], self._turn(word[:4])) for word in self._by_line[index]]

    @cached_property
    def _by_line(self) -> list[list[Any]]:
        pymupdf.TOOLS.unset_quad_corrections(self._sound_heights)
        by_text: dict[str, deque[list[Any]]] = defaultdict(deque)
        for _, group in groupby(self._textpage.extractWORDS(), key=itemgetter(5, 6)):
            words = list(group)
            by_text["".join(map(itemgetter(4), words))].append(words)
        matches = (by_text["".join(text.split())] for text in self._texts)
        return [match.popleft() if match else [] for match in matches]
