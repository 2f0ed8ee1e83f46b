"""Black bars that stand for words, so that a sentence shows where something was taken out of it."""

from ....contract.page.blocks import Box
from ....contract.page.findings import REDACTED
from ...page.geometry import Turn, holds_centre
from ...page.page_text import Line
from ...page.tokens import tokens
from .annotations import ByHeight
from .insertions import Insertion, height_of, inserted, tokens_within
from .paint_log import PaintLog
from .painted import Fill
from .repaint import Mask

_MAX_LIGHTNESS = 0.2
_BAR_HEIGHT_POINTS, _BAR_HEIGHT_EMS, _MIN_ASPECT = (5, 40), (0.7, 1.9), 1.4
_WORD_GAP_EMS = 0.8
_MOST_BARS = 300
"""With more, the page is a chart or a code."""


def with_redactions(
    lines: list[Line], rules: list[Box], paint: PaintLog, hidden: Mask, turn: Turn
) -> tuple[list[Line], list[Box]]:
    """Marks each bar in a row of text that hides glyphs, or has a word at each end, as no bar of a chart has."""
    dark = (fill for fill in paint.fills if fill.solid and fill.colour and max(fill.colour) < _MAX_LIGHTNESS)
    bars = [fill for fill in dark if _is_bar(turn(fill.box))]
    if not 0 < len(bars) <= _MOST_BARS:
        return lines, rules
    index, found = ByHeight(lines), list[Insertion]()
    for bar in bars:
        box = turn(bar.box)
        row = sorted(index.level_with(box), key=lambda line: line.box[0])
        if not _is_a_gap_in(row, box) or any(holds_centre(each.box, box) for each in found):
            continue
        if hidden[paint.within(bar.box)].any() or (_is_between_words(box, row) and not _is_a_frame(bar, paint)):
            found.append(Insertion(REDACTED, box, row))
    return inserted(lines, rules, found)


def _is_bar(box: Box) -> bool:
    height = box[3] - box[1]
    return _BAR_HEIGHT_POINTS[0] < height < _BAR_HEIGHT_POINTS[1] and box[2] - box[0] > _MIN_ASPECT * height


def _is_a_gap_in(row: list[Line], box: Box) -> bool:
    """Whether the bar is about as high as the text beside it, and nothing is written on it."""
    least, most = ((box[3] - box[1]) / ems for ems in reversed(_BAR_HEIGHT_EMS))
    return any(least < height_of(line) < most for line in row) and not any(tokens_within(line, box) for line in row)


def _is_between_words(box: Box, row: list[Line]) -> bool:
    gap = _WORD_GAP_EMS * height_of(row[0])
    words = [token for line in row for token in tokens(line) if not any(map(str.isdigit, token.text))]
    return any(abs(box[0] - word.x1) < gap for word in words) and any(abs(word.x0 - box[2]) < gap for word in words)


def _is_a_frame(bar: Fill, paint: PaintLog) -> bool:
    """Whether other paint covers its middle, as in a field that is drawn as a light shape on a dark one."""
    later = paint.fills[paint.fills.index(bar) :]
    return any(fill.colour != bar.colour and holds_centre(fill.box, bar.box) for fill in later)
