"""A judged page gets its figures, and the way from its boxes to the page as a viewer shows it."""

import cv2
import numpy as np

from ..contract.page.blocks import Box
from ..contract.page.records import PageRecord
from .layout.figure_frames import figures_of, labelled
from .page.geometry import rounded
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


def _scaled(box: Box, scale: tuple[float, float]) -> Box:
    return box[0] * scale[0], box[1] * scale[1], box[2] * scale[0], box[3] * scale[1]
