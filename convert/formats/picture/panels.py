"""Light words on a dark band, as in a table's head or a flyer's title, made dark on white like the words around."""

import cv2
import numpy as np

from ...ocr.preprocess import FAINTEST_INK, WHITE, memory_errors, square
from ...page.pixels import Pixels

_LIGHTEST_PANEL_GREY = 170
_LEAST_SIDE_PIXELS = 12
_FEWEST_LETTERS = 3
"""A bold B is an oblong with two holes."""
_OBLONG_SHARE, _GROUND_SHARE = 0.9, 0.6
_EVEN_GREYS = 16
_RULES_ACROSS = 400
"""A rule is thinner than the picture's longer side divided by this."""


@memory_errors()
def without_panels(grey: Pixels) -> Pixels:
    """A panel is an oblong of one dark tone with letters cut out of it. A light box within it stays as it is."""
    # Without the rules, which would join a table's head to its grid.
    rule = square(max(3, max(grey.shape) / _RULES_ACROSS))
    dark = cv2.morphologyEx((grey < _LIGHTEST_PANEL_GREY).view(np.uint8), cv2.MORPH_OPEN, rule)
    outlines, family = cv2.findContours(dark, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return grey
    parents, plain = family[0, :, 3], grey.copy()
    for at in np.unique(parents[parents >= 0]).tolist():
        if not _is_oblong(outlines[at]):
            continue
        left, top, width, height = cv2.boundingRect(outlines[at])
        own, inside = np.s_[top : top + height, left : left + width], np.zeros((height, width), np.uint8)
        cv2.drawContours(inside, [outlines[at]], -1, (1,), cv2.FILLED, offset=(-left, -top))
        tone = min(float(np.median(grey[own])), _LIGHTEST_PANEL_GREY)
        contrast = cv2.absdiff(grey[own], np.full_like(inside, tone))
        within = cv2.erode(inside, square(2 * len(rule)), borderValue=(0,))
        letters = (
            cv2.connectedComponents(cv2.bitwise_and(within, (grey[own] > (tone + WHITE) / 2).view(np.uint8)))[0] - 1
        )
        if letters >= _FEWEST_LETTERS and np.mean(contrast < _EVEN_GREYS) > _GROUND_SHARE:
            for hole in (outlines[each] for each in np.flatnonzero(parents == at).tolist()):
                x, y, across, down = cv2.boundingRect(hole)
                if _is_oblong(hole) and np.median(grey[y : y + down, x : x + across]) > FAINTEST_INK:
                    cv2.drawContours(inside, [hole], -1, (0,), cv2.FILLED, offset=(-left, -top))
            np.copyto(plain[own], WHITE - cv2.convertScaleAbs(contrast, alpha=WHITE / (WHITE - tone)), where=inside > 0)
    return plain


def _is_oblong(outline: Pixels) -> bool:
    """And too broad to be a letter's stem."""
    width, height = cv2.boundingRect(outline)[2:]
    is_broad = min(width, height) >= _LEAST_SIDE_PIXELS and 2 * width > height
    return is_broad and cv2.contourArea(outline) > _OBLONG_SHARE * (width - 1) * (height - 1)
