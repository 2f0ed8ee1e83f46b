"""Built-up fractions in running text and in cells: a numerator, a bar and a denominator become `3/8`."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from ...contract.page.blocks import Box
from .geometry import union
from .page_text import Line, Span, Word
from .tokens import tokens

_BAR_POINTS = (2, 90)
_MAX_BAR_THICKNESS_POINTS, _REACH_POINTS = 2, 24
_MAX_BARS = 1_000
_NUMERATOR_EMS, _DENOMINATOR_EMS = (0.0, 0.75), (0.55, 1.3)
"""How far each part's baseline is from the bar."""
_OVERHANG_EMS, _OFF_CENTRE_EMS = 0.45, 0.2
_AXIS_EMS = (0.1, 0.5)
"""How far over the baseline of the text around it a bar stands."""
_SMALLER_SHARE, _BESIDE_EMS = 0.9, 0.6
_FIGURES = re.compile(r"\d{1,4}")
_ONE_TERM = re.compile(r"[\d.,]+|\w|\([^()]*\)")


@dataclass(frozen=True, slots=True)
class _Term:
    """A numerator or a denominator: the spans of a line from `start` to `end`."""

    line: Line
    start: int
    end: int

    @property
    def spans(self) -> list[Span]:
        return self.line.spans[self.start : self.end]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans).strip()

    @property
    def main(self) -> Span:
        return max(self.spans, key=lambda span: span.size * bool(span.text.strip()))


def bars_among(rules: list[Box]) -> list[Box]:
    """The rules that are short and level enough to be a fraction's."""
    return [
        rule
        for rule in rules
        if _BAR_POINTS[0] < rule[2] - rule[0] < _BAR_POINTS[1] and rule[3] - rule[1] < _MAX_BAR_THICKNESS_POINTS
    ]


def with_fractions(lines: list[Line], rules: list[Box]) -> tuple[list[Line], list[Box]]:
    """The lines with each fraction written on one baseline, and the rules without the fractions' bars."""
    if not (bars := bars_among(rules)):
        return lines, rules
    by_height = sorted((line for line in lines if line.upright), key=lambda line: line.box[3])
    heights = [line.box[3] for line in by_height]
    used: set[Box] = set()
    for bar in sorted(bars[:_MAX_BARS]):
        near = by_height[bisect_left(heights, bar[1] - _REACH_POINTS) : bisect_right(heights, bar[1] + _REACH_POINTS)]
        across = [line for line in near if line.box[0] < bar[2] and bar[0] < line.box[2]]
        over = _part(across, bar, -1, _NUMERATOR_EMS)
        under = over and _part(across, bar, 1, _DENOMINATOR_EMS)
        if over and under and _fits(bar, over, under) and (host := _host(near, bar, over, under)):
            _join(over, under, bar, host)
            used.add(bar)
    return [line for line in lines if line.spans], [rule for rule in rules if rule not in used]


def _part(lines: list[Line], bar: Box, side: int, ems: tuple[float, float]) -> _Term | None:
    """The only text that stands wholly within the bar's length, close over it (`side` -1) or under it (1)."""
    level, found = (bar[1] + bar[3]) / 2, []
    for line in lines:
        within = [
            index
            for index, span in enumerate(line.spans)
            if span.baseline is not None
            and bar[0] - _OFF_CENTRE_EMS * span.size < span.box[0]
            and span.box[2] < bar[2] + _OVERHANG_EMS * span.size
            and side * (span.baseline - level) > 0
            and span.text.strip()
        ]
        if within:
            part = _Term(line, within[0], within[-1] + 1)
            if ems[0] < side * ((part.main.baseline or 0) - level) / part.main.size < ems[1]:
                found.append(part)
    return found[0] if len(found) == 1 else None


def _fits(bar: Box, over: _Term, under: _Term) -> bool:
    """Whether the parts are of one size and centred on a bar of their own length, unlike cells at a table's rule."""
    size, boxes = over.main.size, [union(span.box for span in part.spans) for part in (over, under)]
    return (
        min(size, under.main.size) > _SMALLER_SHARE * max(size, under.main.size)
        and min(box[0] for box in boxes) - bar[0] < _OVERHANG_EMS * size
        and all(abs(box[0] + box[2] - bar[0] - bar[2]) / 2 < _OFF_CENTRE_EMS * size for box in boxes)
    )


def _host(lines: list[Line], bar: Box, over: _Term, under: _Term) -> Span | None:
    """The nearest text on whose line the fraction stands. An underlined amount over its total has none."""
    level = [
        (max(span.box[0] - bar[2], bar[0] - span.box[2]) / span.size, span)
        for line in lines
        for span in line.spans
        if span.baseline is not None
        and _AXIS_EMS[0] < (span.baseline - (bar[1] + bar[3]) / 2) / span.size < _AXIS_EMS[1]
        and span.size >= _SMALLER_SHARE * over.main.size
        and span.text.strip()
    ]
    if not level:
        return None
    gap, host = min(level, key=lambda each: each[0])
    signs = (over.main.size < _SMALLER_SHARE * host.size, gap < _BESIDE_EMS, _FIGURES.fullmatch(over.text + under.text))
    return host if sum(map(bool, signs)) >= 2 else None


def _join(over: _Term, under: _Term, bar: Box, host: Span) -> None:
    """Puts the fraction and the rest of both lines in the numerator's line, and leaves any other empty."""
    taken = {id(span) for span in (*over.spans, *under.spans)}
    spans = over.line.spans if over.line is under.line else over.line.spans + under.line.spans
    rest = [span for span in spans if id(span) not in taken]
    rest = [_on_line_of(host, span) for span in sorted(rest, key=lambda span: span.box[0])]
    before, after = [span for span in rest if span.box[0] < bar[0]], [span for span in rest if span.box[0] >= bar[0]]
    baseline = host.baseline or 0
    box = (bar[0], baseline - 0.8 * host.size, bar[2], baseline + 0.2 * host.size)
    plain = replace(host, box=box, raised=False, lowered=False, link=None, bold=over.main.bold, italic=False)
    # Without its spaces, two and three eighths would read as twenty-three eighths.
    opened = bool(before) and before[-1].text[-1:] in " ([-−"
    closed = bool(after) and not after[0].text[:1].isalnum()
    lead, trail = ([] if tight else [replace(plain, text=" ")] for tight in (opened, closed))
    fraction = [*_term(over, plain), replace(plain, text="/"), *_term(under, plain)]
    line = over.line
    under.line.spans, line.spans = [], [*before, *lead, *fraction, *trail, *after]
    left, _, right, _ = union(span.box for span in line.spans)
    line.box, line.words = (left, box[1], right, box[3]), ()
    line.words = [Word(token.text, (token.x0, box[1], token.x1, box[3])) for token in tokens(line)]


def _on_line_of(host: Span, span: Span) -> Span:
    """The span, no longer raised or lowered if it only seemed so beside a part of the fraction."""
    level = span.baseline is not None and abs(span.baseline - (host.baseline or 0)) < _AXIS_EMS[0] * host.size
    return replace(span, raised=False, lowered=False) if level else span


def _term(part: _Term, plain: Span) -> list[Span]:
    """The part in the style of its line, with its own exponents, and in brackets if it is more than one term."""
    main = part.main
    spans = []
    for span in part.spans:
        drop = (span.baseline or 0) - (main.baseline or 0) if span.size < _SMALLER_SHARE * main.size else 0
        spans.append(replace(plain, text=span.text.strip(), italic=span.italic, raised=drop < 0, lowered=drop > 0))
    spans = [span for span in spans if span.text]
    if _ONE_TERM.fullmatch("".join(span.text for span in spans if not (span.raised or span.lowered))):
        return spans
    return [replace(plain, text="("), *spans, replace(plain, text=")")]
