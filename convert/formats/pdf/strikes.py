"""Text that a rule runs through: whole words, or single characters of one, as when a digit is amended."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....contract.page.blocks import Box
from ...page.geometry import holds_centre
from ...page.page_text import Line
from ...page.tokens import sliced, tokens
from .annotations import ByHeight

_LEAST_POINTS = 2.0
_MOST_STRIKES = 5_000
_REACH_POINTS = 4
_THROUGH = (0.35, 0.68)
"""Of a line's height, from its top."""
_FULL_SIZE_SHARE = 0.9
_CHARACTER_SLACK_EMS = 0.2


def add_strikes(lines: list[Line], rules: list[Box], characters: Callable[[], Sequence[Box]]) -> None:
    """A StrikeOut annotation draws such a rule too. `characters` gives the boxes of all but spaces, and is slow."""
    across = [rule for rule in rules if rule[2] - rule[0] > max(_LEAST_POINTS, rule[3] - rule[1])][:_MOST_STRIKES]
    if not across:
        return
    index = ByHeight(lines)
    for x0, y0, x1, y1 in across:
        y = (y0 + y1) / 2
        for line in index.level_with((x0, y - _REACH_POINTS, x1, y + _REACH_POINTS)):
            left, top, right, bottom = line.box
            height = bottom - top
            through = _THROUGH[0] * height < y - top < _THROUGH[1] * height
            if through and left - height < x0 < right and left < x1 < right + height:
                size = max(span.size for span in line.spans)
                if found := _characters(line, x0, x1, size, characters) or _words(line, x0, x1, size):
                    _strike(line, *found, size)


def _words(line: Line, x0: float, x1: float, size: float) -> tuple[int, int] | None:
    inside = [token for token in tokens(line) if x0 <= (token.x0 + token.x1) / 2 <= x1]
    ends_with_them = inside and abs(inside[0].x0 - x0) <= size and abs(inside[-1].x1 - x1) <= size
    return (inside[0].start, inside[-1].end) if ends_with_them and x1 - x0 > 2 * _LEAST_POINTS else None


def _characters(
    line: Line, x0: float, x1: float, size: float, characters: Callable[[], Sequence[Box]]
) -> tuple[int, int] | None:
    """If the rule starts or ends inside a word, and at the edges of characters."""
    slack = _CHARACTER_SLACK_EMS * size
    if not any(token.x0 + slack < x < token.x1 - slack for token in tokens(line) for x in (x0, x1)):
        return None
    boxes = sorted(box for box in characters() if holds_centre(line.box, box))
    places = [at for at, each in enumerate(line.text) if not each.isspace()]
    inside = [at for at, box in enumerate(boxes) if x0 <= (box[0] + box[2]) / 2 <= x1]
    if len(boxes) != len(places) or not inside:
        return None
    at_edges = abs(boxes[inside[0]][0] - x0) < slack and abs(boxes[inside[-1]][2] - x1) < slack
    return (places[inside[0]], places[inside[-1]] + 1) if at_edges else None


def _strike(line: Line, start: int, end: int, size: float) -> None:
    crossed = sliced(line.spans, start, end)
    # A fraction's bar stands at the same height, between figures that are smaller or off the line.
    levels = [span.baseline for span in crossed if span.baseline and span.size > _FULL_SIZE_SHARE * size] or [0]
    on_line = crossed[0].size > _FULL_SIZE_SHARE * size and max(levels) - min(levels) < size / 2
    if on_line and any(map(str.isalnum, line.text[start:end])):
        struck = [replace(span, struck=True) for span in crossed]
        line.spans = [*sliced(line.spans, 0, start), *struck, *sliced(line.spans, end, len(line.text))]
