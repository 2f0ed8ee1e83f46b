"""Which frames of an animation are worth reading."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from ....contract.page.findings import Finding, Weight
from ...ocr.preprocess import square
from ...page.pixels import Pixels

MOST_STILLS = 20
_CHANGE_GREYS = 32
"""A smaller change is the noise of dithering or compression."""
_KIND = "animation"
FRAMES_UNREAD = Finding(
    kind=_KIND,
    reason="the animation has more frames than are read, so save those that matter as pictures",
    weight=Weight.MATERIAL,
)


@dataclass(frozen=True, slots=True)
class Stills:
    frames: tuple[int, ...]
    findings: tuple[Finding, ...] = ()
    """What was left out. It is said of the last page."""


def stills_of(frames: Iterable[Pixels], count: int) -> Stills:
    """The frames that show something of their own. `frames` may stop short of the animation's `count`.

    A frame is left out if another has all that it has: it is a repeat, or a line that is still being typed.
    """
    kept: dict[int, tuple[Pixels, Pixels]] = {}
    seen = 0
    for index, grey in enumerate(frames):
        grey = cv2.blur(grey, (2, 2))
        frame = grey, cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square(3)) > _CHANGE_GREYS
        if not any(_is_within(frame, other) for other in reversed(kept.values())):
            kept = {number: other for number, other in kept.items() if not _is_within(other, frame)}
            if len(kept) == MOST_STILLS:
                break
            kept[index] = frame
        seen += 1
    if seen < count:
        return Stills(tuple(kept), (FRAMES_UNREAD,))
    note = Finding(
        kind=_KIND, reason=f"frames that add nothing to the animation's others, left out: {count - len(kept)}"
    )
    return Stills(tuple(kept), (note,) if len(kept) < count else ())


def _is_within(frame: tuple[Pixels, Pixels], other: tuple[Pixels, Pixels]) -> bool:
    """Whether the other frame is the same wherever this one has an outline. Each is its greys and its outlines."""
    (grey, outlines), (other_grey, _) = frame, other
    return grey.shape == other_grey.shape and not np.any(outlines & (cv2.absdiff(grey, other_grey) > _CHANGE_GREYS))
