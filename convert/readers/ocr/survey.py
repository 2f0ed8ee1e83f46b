"""A whole picture as PP-OCR reads it, in the frame and at the scale that Tesseract's attempt found."""

import copy

import numpy as np

from ....contract.page.blocks import Box
from ....contract.page.wording import UNSPACED_SCRIPT
from ...layout.geometry import union
from . import loose_ink
from .attempt import Attempt
from .faint_rules import find_rules
from .hocr import SeenLine, SeenWord
from .paddle import Paddle
from .preprocess import WHITE, Pixels
from .rules import lift_panels
from .spotting import Spot, spot_lines
from .transcribe import transcribe

_MOST_LINES = 3000
_LOOSE_CONFIDENCE, _LOOSE_PAD_LETTERS, _LOOSE_HEIGHT_LETTERS = 0.8, 0.45, (0.8, 2.6)
_SIGN_REACH_LETTERS = 1.5


def surveyed(first: Attempt, engine: Paddle) -> Attempt:
    attempt, letter = copy.copy(first), first.ink.letter
    attempt.rules, ruled = find_rules(first.plain, letter)
    attempt.clean = clean = first.whitened.copy()
    lift_panels(clean, letter)
    clean[ruled > 0] = WHITE
    pieces = loose_ink.pieces_of(np.where(ruled > 0, np.uint8(WHITE), first.ink.grey), letter)
    signs = [(box, "—") for box in loose_ink.lone_dashes(pieces, letter)]
    if not UNSPACED_SCRIPT.search("".join(word.text for word in first.words)):
        signs += loose_ink.tick_boxes(clean, pieces, letter)
    for (left, top, right, bottom), _ in signs:
        clean[max(int(top) - 2, 0) : int(bottom) + 2, max(int(left) - 2, 0) : int(right) + 2] = WHITE

    spots = spot_lines(engine, clean, letter)[:_MOST_LINES]
    taken = [*spots, *(Spot.around(*box) for box, _ in signs)]
    loose = loose_ink.outside(taken, pieces, clean.shape)
    posts = [rule for rule in attempt.rules if rule[3] - rule[1] > rule[2] - rule[0]]
    lines = [line for spot in spots if (line := transcribe(engine, clean, loose_ink.grown(spot, loose, letter), posts))]
    attempt.revise(lines)
    lines += _passed_over(attempt, engine, clean, posts)
    attempt.revise(lines + [line for sign in signs if (line := _beside_text(*sign, lines))])
    return attempt


def _passed_over(attempt: Attempt, engine: Paddle, clean: Pixels, posts: list[Box]) -> list[SeenLine]:
    """The writing that the detector missed, as it does a figure that stands alone."""
    ink, pad = attempt.ink, _LOOSE_PAD_LETTERS * attempt.ink.letter
    left = ink.writing & (ink.owners(word.box for word in attempt.words) < 0)
    lines = []
    for box, _ in ink.rows(left)[:_MOST_LINES]:
        if _LOOSE_HEIGHT_LETTERS[0] < (box[3] - box[1]) / ink.letter < _LOOSE_HEIGHT_LETTERS[1]:
            line = transcribe(engine, clean, Spot.around(box[0] - pad, box[1] - pad, box[2] + pad, box[3] + pad), posts)
            if line and line.confidence >= _LOOSE_CONFIDENCE and any(map(str.isalnum, line.words[0].text)):
                lines.append(line)
    return lines


def _beside_text(box: Box, sign: str, lines: list[SeenLine]) -> SeenLine | None:
    """A tick box or a dash, set on the nearest line that is level with it. Without one it is an ornament."""
    middle = (box[1] + box[3]) / 2
    level = [line for line in lines if line.upright and line.box[1] < middle < line.box[3]]
    if not level:
        return None
    nearest = min(level, key=lambda line: max(line.box[0] - box[2], box[0] - line.box[2]))
    word = SeenWord(sign, (box[0], nearest.box[1], box[2], nearest.box[3]), 1)
    return SeenLine([word], word.box, nearest.size, 0, measured=True)
