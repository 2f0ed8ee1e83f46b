"""A page's figures: where they stand, which captions they have, and which blocks are their labels."""

from collections.abc import Iterator, Sequence

from ...contract.page.blocks import Block, Box, FigureFrame
from ..page.geometry import area, holds_centre, is_in_any, rounded, union
from ..page.page_text import PageText
from .figure_text import captions_of, drawing_above, is_prose, prose_boxes, sentences_of

_LEAST_POINTS, _CAPTION_REACH_EMS, _MOST_FIGURES = 36, 4, 40
_LABEL_CHARACTERS, _AXIS_REACH_EMS = 30, 1.8
_MARGIN_SHARE, _BACKGROUND_SHARE = 0.13, 0.4


def figures_of(blocks: Sequence[Block], text: PageText) -> tuple[FigureFrame, ...]:
    """A picture with no caption is no figure if it is a logo or a background, or holds the page's own paragraphs."""
    placed = [(block, block.box) for block in blocks if block.box]
    captions, shapes = captions_of(blocks), [*text.figures, *text.art]
    if not (shapes or captions):
        return ()
    body = prose_boxes(block for block in blocks if not block.in_figure) + [box for _, box in captions]
    figures: list[FigureFrame] = []
    for block, caption in captions[:_MOST_FIGURES]:
        above = drawing_above(caption, body, [*text.rules, *shapes], sentences_of(blocks))
        reach = _CAPTION_REACH_EMS * max(block.size, 1)
        own = [above] if above and _is_large(above) else _beside(caption, shapes, reach)
        if own and not is_in_any(union(own), (each.box for each in figures)):
            frame = _with_labels(_with_axes(union(own), caption, placed), placed)
            figures.append(FigureFrame(box=frame, caption=caption))
    figures += _without_captions(shapes, figures, placed, text)
    return tuple(figures[:_MOST_FIGURES])


def _beside(caption: Box, shapes: list[Box], reach: float) -> list[Box]:
    """The large shapes near it. Those beneath count only if there are no others."""
    near = [box for box in shapes if _is_large(box) and _is_near(box, caption, reach)]
    return [box for box in near if box[1] <= caption[1]] or near


def _without_captions(
    shapes: list[Box], captioned: list[FigureFrame], placed: list[tuple[Block, Box]], text: PageText
) -> Iterator[FigureFrame]:
    for shape in filter(_is_large, shapes):
        if any(holds_centre(each.box, shape) for each in captioned) or _is_in_margin(shape, text):
            continue
        held = [block for block, box in placed if holds_centre(shape, box)]
        share = area(shape) / (text.width * text.height)
        if not (any(is_prose(block) or block.cells for block in held) or (held and share > _BACKGROUND_SHARE)):
            yield FigureFrame(box=_with_labels(shape, placed))


def labelled(blocks: Sequence[Block], figures: Sequence[FigureFrame]) -> tuple[Block, ...]:
    """The blocks, with the short ones marked that stand in a figure with a caption."""
    frames = [each for each in figures if each.caption]
    return tuple(
        block.but(in_figure=True)
        if block.box
        and _is_short(block)
        and any(f.caption != block.box and holds_centre(f.box, block.box) for f in frames)
        else block
        for block in blocks
    )


def _is_short(block: Block) -> bool:
    short = len(block.text) <= _LABEL_CHARACTERS * max(block.lines, 1) and block.text[-1:] not in ".:,"
    return short and block.kind in ("paragraph", "list_item") and block.edge in (None, "side")


def _with_axes(frame: Box, caption: Box, placed: list[tuple[Block, Box]]) -> Box:
    """With the numbers beside it, and then the titles beside those."""
    for _ in range(2):
        beside = [
            box
            for block, box in placed
            if box != caption
            and frame[1] - block.size < box[1]
            and box[3] < frame[3] + block.size
            and max(box[0], frame[0]) - min(box[2], frame[2]) < _AXIS_REACH_EMS * block.size
            and _is_short(block)
        ]
        frame = union([frame, *beside])
    return frame


def _with_labels(frame: Box, placed: list[tuple[Block, Box]]) -> Box:
    labels = (box for block, box in placed if block.in_figure and _is_near(frame, box, 2 * block.size))
    return rounded(union([frame, *labels]))


def _is_large(box: Box) -> bool:
    return min(box[2] - box[0], box[3] - box[1]) >= _LEAST_POINTS


def _is_near(one: Box, other: Box, reach: float) -> bool:
    """Whether one stands over the other, no further from it than this."""
    return one[0] < other[2] and other[0] < one[2] and max(one[1], other[1]) - min(one[3], other[3]) < reach


def _is_in_margin(box: Box, text: PageText) -> bool:
    return box[3] < _MARGIN_SHARE * text.height or box[1] > (1 - _MARGIN_SHARE) * text.height
