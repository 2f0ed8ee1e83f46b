"""A judged page gets its figures, its words' places, and the way from its boxes to the page as a viewer shows it."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from ..contract.page.blocks import Block, Box
from ..contract.page.records import PageRecord
from ..contract.page.words import PlacedWord
from ..text.wording import UNSPACED_SCRIPT
from .interfaces import Candidate
from .layout.figure_frames import figures_of, labelled
from .page.geometry import Turn, rounded
from .page.page_text import PageText


def placed(record: PageRecord, text: PageText | None, scale: tuple[float, float]) -> PageRecord:
    """`scale` is the units of the page as shown to a point, across and down."""
    if text is None:
        return record
    changes: dict[str, object] = {}
    if figures := figures_of(record.blocks, text):
        changes = {"figures": figures, "blocks": labelled(record.blocks, figures)}
    if text.turn or text.to_shown or text.unlevelled or scale != (1, 1):
        corners = [(x, y) for x in (0, text.width) for y in (0, text.height)]
        shown = [_scaled(text.region_of([(x, y, x, y)]), scale)[:2] for x, y in corners]
        matrix = cv2.getPerspectiveTransform(np.array(corners, np.float32), np.array(shown, np.float32))
        changes["to_shown"] = tuple(float(f"{each:.7g}") for each in matrix.round(12).flat)
    if scale != (1, 1):
        changes["findings"] = tuple(
            each.but(region=each.region and rounded(_scaled(each.region, scale))) for each in record.findings
        )
    return record.but(**changes) if changes else record


def words_of(candidate: Candidate) -> dict[str, object]:
    """A record's fields for them. A sound digital page has none, since finding its words would slow it."""
    if (text := candidate.text) is None or not (text.scanned or candidate.pictured or candidate.doubts()):
        return {}
    if text.scanned:
        items = [block for block in candidate.blocks or () if block.kind == "list_item"]
        words = (_as_bullet(word, items) for word in _words(text, lambda box: box))
        return {"words": tuple(words), "replaces_layer": True}
    to_text = Turn(text.turn, *Turn(text.turn, text.width, text.height).size)
    seen = (_words(each, lambda box, each=each: to_text(each.region_of([box]))) for each in candidate.pictured)
    own = _words(text, lambda box: box) if candidate.doubts() else ()
    return {"words": tuple(word for each in seen for word in each), "layer_words": tuple(own)}


def _as_bullet(word: PlacedWord, items: list[Block]) -> PlacedWord:
    """OCR reads a bullet as any small sign, and layout has known it by its place."""
    for item in items if len(word.text) == 1 else ():
        opens = item.box and word.is_in(item.box) and abs(word.start - complex(*item.box[:2])) < word.height * 1.5
        if opens and item.marker and len(item.marker) == 1 and not item.text[2:].startswith(word.text):
            return word._replace(text=item.marker)
    return word


def _words(text: PageText, moved: Callable[[Box], Box]) -> Iterator[PlacedWord]:
    for line in text.lines:
        for word in line.words:
            (left, top, right, bottom), level = word.box, PlacedWord.filling(word.text, word.box)
            ends, height = [(left, level.y0), (right, level.y0)], level.height
            if not line.upright and height > right - left:
                # Chinese and Japanese run down the page, and other turned lines mostly up.
                ends = [
                    (level.centre.real, y) for y in (top, bottom)[:: 1 if UNSPACED_SCRIPT.search(word.text) else -1]
                ]
                height = right - left
            start, end = (complex(*moved((x, y, x, y))[:2]) for x, y in ends)
            yield level.moved(start, end, height)


def _scaled(box: Box, scale: tuple[float, float]) -> Box:
    return box[0] * scale[0], box[1] * scale[1], box[2] * scale[0], box[3] * scale[1]
