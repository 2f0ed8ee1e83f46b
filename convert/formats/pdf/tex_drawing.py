"""What TeX draws in place of writing it, and writes in place of drawing it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace

from ....contract.page.blocks import Box
from ...page.geometry import union
from ...page.page_text import Line, Word
from ...page.tokens import sliced, tokens

_LINE_FONT = re.compile(r"l(?:circle|ine)w?10|xy(?:dash|[a-z]tip|cm|line|circ|qc|bsql)", re.I)
_UNDERSCORE_POINTS, _UNDERSCORE_EMS, _THICKEST_POINTS = (1.5, 12), (0.25, 0.65), 1.2
_BASELINE_EMS, _TOUCH_EMS, _MOST_UNDERSCORES = 0.06, 0.15, 1_000


def without_strokes(lines: list[Line]) -> tuple[list[Line], list[Box]]:
    """The lines without the glyphs that LaTeX makes slanted lines, arrows and circles of, and those glyphs' boxes."""
    fonts = {font for font in {span.font for line in lines for span in line.spans} if _LINE_FONT.match(font)}
    if not fonts:
        return lines, []
    kept: list[Line] = []
    for line in lines:
        spans = [span for span in line.spans if span.font not in fonts]
        if len(spans) == len(line.spans):
            kept.append(line)
        elif any(span.text.strip() for span in spans):
            left, _, right, _ = union(span.box for span in spans)
            kept.append(replace(line, spans=spans, words=(), box=(left, line.box[1], right, line.box[3])))
    return kept, [span.box for line in lines for span in line.spans if span.font in fonts]


def with_underscores(lines: list[Line], rules: list[Box]) -> list[Box]:
    """Writes `_` for each short rule on a baseline that touches a word, and gives the other rules."""
    low, high = _UNDERSCORE_POINTS
    short = [rule for rule in rules if low < rule[2] - rule[0] < high and rule[3] - rule[1] < _THICKEST_POINTS]
    if not short or len(short) > _MOST_UNDERSCORES:
        return rules
    short.sort(key=_level)
    levels, used = [*map(_level, short)], set[Box]()
    for line in lines:
        main = line.spans[0]
        if main.baseline is not None and line.upright:
            reach = _BASELINE_EMS * main.size
            near = short[bisect_left(levels, main.baseline - reach) : bisect_right(levels, main.baseline + reach)]
            used.update(rule for rule in sorted(near) if rule not in used and _write(line, rule, main.size))
    return [rule for rule in rules if rule not in used]


def _level(rule: Box) -> float:
    return (rule[1] + rule[3]) / 2


def _write(line: Line, rule: Box, size: float) -> bool:
    left, _, right, _ = rule
    touch = _TOUCH_EMS * size
    if not (_UNDERSCORE_EMS[0] < (right - left) / size < _UNDERSCORE_EMS[1]):
        return False
    if right < line.box[0] - touch or left > line.box[2] + touch:
        return False
    words = tokens(line)
    before = next((word for word in words if abs(left - word.x1) < touch), None)
    after = next((word for word in words if abs(word.x0 - right) < touch), None)
    if not (word := before or after) or any(each.x0 < (left + right) / 2 < each.x1 for each in words):
        return False
    start, end = before.end if before else word.start, after.start if after else word.end
    model = sliced(line.spans, word.start, word.end)[-1 if before else 0]
    sign = replace(model, text="_", box=(left, model.box[1], right, model.box[3]), formula=None)
    line.spans = [*sliced(line.spans, 0, start), sign, *sliced(line.spans, end, len(line.text))]
    _, top, _, bottom = line.box = union((line.box, (left, line.box[1], right, line.box[3])))
    joined = (before.x0 if before else left, after.x1 if after else right)
    extents = sorted([joined, *((each.x0, each.x1) for each in words if each not in (before, after))])
    line.words = [Word(text, (x0, top, x1, bottom)) for text, (x0, x1) in zip(line.text.split(), extents, strict=False)]
    return True
