"""What becomes of lines that a page does not show: a note, marked blocks, or the layer of an earlier OCR."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

from ....contract.page.blocks import Block, Run
from ....contract.page.findings import Finding
from ...page.geometry import Turn, holds_centre
from ...page.page_text import Line, PageText
from .annotations import ByHeight
from .figure_areas import Figure
from .paint_log import PaintLog

_MOST_REGIONS = 20
_CHANCE_CHARACTERS = 3
"""So few may be part of any word, and are a copy only of a whole one."""
_REASON = "text that a viewer does not show is not in the body; --keep-hidden gives it, marked"


def worth_telling(unseen: list[Line], shown: PageText) -> list[Line]:
    """The unseen lines that say something, and that are not a copy of what is shown in their place."""
    if not unseen:
        return []
    index = ByHeight(shown.lines)

    def is_copy(line: Line) -> bool:
        level = (each for each in index.level_with(line.box) if each.box[0] < line.box[2] and line.box[0] < each.box[2])
        there = " ".join(each.text for each in sorted(level, key=lambda each: each.box[0])).split()
        text = "".join(line.text.split())
        return text in ("".join(there) if len(text) > _CHANCE_CHARACTERS else there)

    return [line for line in unseen if any(map(str.isalnum, line.text)) and not is_copy(line)]


def findings_of(hidden: list[Line], shown: PageText) -> Iterator[Finding]:
    """A note for each passage. The region of one that is off the page is the nearest part of the page's edge."""
    passages = _passages(hidden)
    width, height = Turn(shown.turn, shown.width, shown.height).size
    for lines in passages if len(passages) <= _MOST_REGIONS else [hidden]:
        region = np.clip(shown.region_of(line.box for line in lines), 0, (width, height) * 2)
        yield Finding(kind="hidden_text", reason=_REASON, region=tuple(region.round(1).tolist()))


def blocks_of(hidden: list[Line]) -> tuple[Block, ...]:
    """A paragraph for each passage. They have no box, so none is taken for a heading or a margin, or joined."""
    texts = (" ".join(word for line in lines for word in line.text.split()) for lines in _passages(hidden))
    return tuple(Block(kind="paragraph", runs=(Run(text=text, hidden=True),)) for text in texts)


def _passages(lines: list[Line]) -> list[list[Line]]:
    return [list(group) for _, group in groupby(lines, key=lambda line: line.group)]


def take_embedded(
    page_text: PageText, paint: PaintLog, inkless: NDArray[np.bool_], figures: Sequence[Figure]
) -> list[Line]:
    """Removes the hidden or traced lines that lie on a figure, and gives them. Copies of shown text are dropped."""
    if not paint.hidden.any() and not figures:
        return []
    spaces = paint.blank
    unseen = (paint.hidden | inkless | paint.traced) & ~spaces
    if not unseen.any():
        return []
    shown = ~unseen & ~spaces
    names = [mupdf.fz_font_name(face.font) for face in paint.faces]
    shown_fonts = {names[face].rpartition("+")[2] for face in np.unique(paint.face[shown]).tolist()}
    to_page = Turn(-page_text.turn % 360, page_text.width, page_text.height)
    kept: list[Line] = []
    hidden: list[Line] = []
    for line in page_text.lines:
        glyphs = paint.within(box := to_page(line.box))
        half = len("".join(line.text.split())) / 2
        overlaid = shown[glyphs].sum() > half
        font = line.spans[0].font
        if unseen[glyphs].sum() <= half or (overlaid and any(name.startswith(font) for name in shown_fonts)):
            kept.append(line)
        elif not overlaid:
            (hidden if any(holds_centre(figure.box, box) for figure in figures) else kept).append(line)
    page_text.lines = kept
    return hidden
