"""Which blocks are the labels inside a picture or a drawing."""

from collections.abc import Iterable, Sequence

from ...contract.page.blocks import Block, Box
from ...text.wording import FIGURE_CAPTION
from ..page.geometry import Interval, area, holds_centre, merged, union
from ..page.page_text import PageText

_MAX_FIGURE_PAGE_SHARE = 0.4
"""A larger picture is the page's background."""
_MIN_FIGURE_EMS = 6
"""A lower one is a banner behind a heading."""
_PROSE_CHARACTERS, _PROSE_LINE_CHARACTERS, _MAX_CAPTIONS = 100, 35, 12
_TITLE_REACH_EMS, _PANEL_GAP_POINTS, _SPACES = 2, 40, 5
_MAX_LABEL_POINTS = 16
"""Larger type on a picture that has no caption is a title set over it."""


def with_figure_text(blocks: Sequence[Block], page_text: PageText) -> tuple[Block, ...]:
    """The blocks, with those marked that stand in a figure."""
    most = _MAX_FIGURE_PAGE_SHARE * page_text.width * page_text.height
    figures = [box for box in page_text.figures if area(box) < most]
    captions = [box for _, box in captions_of(blocks)]
    if not (figures or captions):
        return tuple(blocks)
    prose = prose_boxes(blocks)
    # A shape with a paragraph on it is a panel, and may have a heading of its own.
    figures = [figure for figure in figures if not any(holds_centre(figure, box) for box in prose)]
    texts, shapes = [*prose, *captions], [*page_text.rules, *page_text.figures]
    drawings = (drawing_above(box, texts, shapes, sentences_of(blocks)) for box in captions[:_MAX_CAPTIONS])
    captioned = [*filter(None, drawings)]
    return tuple(block.but(in_figure=True) if _is_label(block, captioned, figures) else block for block in blocks)


def _is_label(block: Block, captioned: list[Box], figures: list[Box]) -> bool:
    frames = captioned + figures if block.size <= _MAX_LABEL_POINTS else captioned
    return any(_is_within(block, frame) for frame in frames)


def captions_of(blocks: Sequence[Block]) -> list[tuple[Block, Box]]:
    return [(each, each.box) for each in blocks if each.box and each.runs and FIGURE_CAPTION.match(each.runs[0].text)]


def prose_boxes(blocks: Iterable[Block]) -> list[Box]:
    return [block.box for block in blocks if block.box and is_prose(block)]


def is_prose(block: Block) -> bool:
    return block.lines > 0 and len(block.text) > max(_PROSE_CHARACTERS, _PROSE_LINE_CHARACTERS * block.lines)


def drawing_above(caption: Box, text: list[Box], shapes: Sequence[Box], sentences: Sequence[Box]) -> Box | None:
    """The extent of what is drawn between a caption and the text above it, up to any wide gap or sentence."""
    left, top, right, _ = caption
    above = max((box for box in text if box[3] <= top and box[0] < right and left < box[2]), key=_bottom, default=None)
    if above:
        left, right = min(left, above[0]), max(right, above[2])
    ceiling = above[3] if above else 0
    between = [box for box in shapes if ceiling <= box[1] and box[3] <= top and box[0] < right and left < box[2]]
    if not (band := _last_band(between, sentences)):
        return None
    return (*union(box for box in between if band[0] - 1 <= box[1] <= band[1] + 1)[:3], top)


def _last_band(shapes: list[Box], sentences: Sequence[Box]) -> Interval | None:
    if not (bands := merged((box[1], box[3]) for box in shapes if box[1] < box[3] - 1)):
        return None
    start, end = bands.pop()
    while bands and start - bands[-1][1] < _PANEL_GAP_POINTS:
        if any(bands[-1][1] < (box[1] + box[3]) / 2 < start for box in sentences):
            break
        start = bands.pop()[0]
    return start, end


def sentences_of(blocks: Sequence[Block]) -> list[Box]:
    return [each.box for each in blocks if each.box and (text := each.text)[-1:] in ".:" and text.count(" ") >= _SPACES]


def _bottom(box: Box) -> float:
    return box[3]


def _is_within(block: Block, figure: Box) -> bool:
    left, top, right, bottom = figure
    if not block.box or block.kind not in ("paragraph", "list_item") or bottom - top < _MIN_FIGURE_EMS * block.size:
        return False
    # A chart's title stands just above its frame, and neither at its left edge nor with a section's number.
    is_title = block.box[0] > left + block.size and not block.marker and not block.text[:1].isdecimal()
    return holds_centre((left, top - is_title * _TITLE_REACH_EMS * block.size, right, bottom), block.box)
