"""A whole picture as PP-OCR reads it, in the frame and at the scale that Tesseract's attempt found."""

import re

import numpy as np

from ...contract.page.blocks import Box
from ...text.wording import UNSPACED_SCRIPT
from ..page.geometry import holds_centre
from ..page.pixels import Pixels
from . import loose_ink
from .attempt import Attempt
from .components import components_of
from .faint_rules import find_rules
from .hocr import SeenLine, SeenWord, letters_in
from .ink import Ink
from .paddle import Paddle
from .preprocess import WHITE, deepened, ink_of
from .rules import lift_leaders, lift_panels
from .spotting import Spot, spot_lines, with_short_ones_joined
from .tick_boxes import frames_in, tick_boxes
from .transcribe import transcribe
from .watermarks import is_a_remnant, lift_watermarks
from .witness import respace

_MOST_LINES = 3000
_SURE_WORD, _WORD = 0.9, re.compile(r"a|[A-Za-z]{3,}\W?")
"""A square that is a part of such a word is a heavy letter."""
_SCRAP_CHARACTERS, _FAINT_SHARE, _SURE_CONFIDENCE = 2, 0.35, 0.97
_TILT_SLOPES = np.linspace(-0.02, 0.02, 81)
_LOOSE_CONFIDENCE, _LOOSE_PAD_LETTERS, _LOOSE_HEIGHT_LETTERS = 0.8, 0.45, (0.8, 2.6)


def surveyed(first: Attempt, engine: Paddle) -> Attempt:
    letter = first.ink.letter
    clean = first.whitened.copy()
    panels = lift_panels(clean, letter)
    rules, ruled = find_rules(clean, first.plain, panels, letter)
    watermarks = lift_watermarks(engine, clean, first.plain, letter)
    clean[ruled > 0] = WHITE
    pieces = loose_ink.pieces_of(deepened(clean, letter), letter)
    signs = [(box, "—") for box in loose_ink.lone_dashes(pieces, letter)]
    if not UNSPACED_SCRIPT.search("".join(word.text for word in first.words)):
        words = [each.box for each in first.words if each.confidence >= _SURE_WORD and _WORD.fullmatch(each.text)]
        boxes = tick_boxes(clean, np.vstack((pieces, frames_in(clean, letter))), letter)
        signs += [(box, sign) for box, sign in boxes if not any(holds_centre(word, box) for word in words)]
        taken = [box for box, _ in signs]
        signs += [
            (box, "•")
            for box in loose_ink.bullets(clean, pieces, letter)
            if not any(holds_centre(each, box) for each in taken)
        ]
    for (left, top, right, bottom), _ in signs:
        clean[max(int(top) - 2, 0) : int(bottom) + 2, max(int(left) - 2, 0) : int(right) + 2] = WHITE

    lift_leaders(clean, ink := ink_of(clean), components_of(ink)[1], letter)
    attempt = first.on(clean)
    attempt.rules = rules
    spots = with_short_ones_joined(spot_lines(engine, clean, letter)[:_MOST_LINES])
    loose = loose_ink.outside([*spots, *(Spot.around(*box) for box, _ in signs)], pieces, clean.shape)
    posts = [rule for rule in rules if rule[3] - rule[1] > rule[2] - rule[0]]
    lines = [line for spot in spots if (line := transcribe(engine, clean, loose_ink.grown(spot, loose, letter), posts))]
    lines = _without_traces([line for line in lines if not is_a_remnant(line, watermarks, letter)], clean)
    attempt.revise(lines)
    respace(lines, first.lines)
    attempt.tilt = _tilt(attempt.ink)
    lines += _passed_over(attempt, engine, posts)
    lines += [line for sign in signs if (line := _beside_text(*sign, lines))]
    attempt.revise(lines + watermarks)
    return attempt


def _without_traces(lines: list[SeenLine], grey: Pixels) -> list[SeenLine]:
    """Without the scraps that the engine made of the paper's grain, of a rule's trace, or of a part of another word."""
    words = [word for line in lines for word in line.words]
    boxes = np.array([word.box for word in words]).reshape(-1, 4)
    cuts = boxes.clip(min=0).astype(int).tolist()
    depths = WHITE - np.array(
        [grey[top:bottom, left : right + 1].min(initial=WHITE) for left, top, right, bottom in cuts], int
    )
    sureness, scraps = np.array([word.confidence for word in words]), set[SeenWord]()
    for word, box, depth in zip(words, boxes, depths, strict=True):
        if word.confidence < _SURE_CONFIDENCE:
            middle = (box[:2] + box[2:]) / 2
            over = ((boxes[:, :2] < middle) & (middle < boxes[:, 2:])).all(axis=1) & (sureness >= _SURE_CONFIDENCE)
            if over.any() or (len(word.text) <= _SCRAP_CHARACTERS and depth < _FAINT_SHARE * np.median(depths)):
                scraps.add(word)
    kept = ((line, [word for word in line.words if word not in scraps]) for line in lines)
    return [line.with_words(own) for line, own in kept if own]


def _tilt(ink: Ink) -> float:
    """The slope that levelling has left: that at which the letters' feet bunch most tightly."""
    left, _, right, feet = ink.boxes[ink.writing].T
    if not len(feet):
        return 0.0

    def bunching(slope: float) -> float:
        depths = feet - slope * (left + right) / 2
        counts = np.convolve(np.bincount((2 * (depths - depths.min())).astype(int)), (1, 2, 3, 3, 2, 1))
        return float(counts @ counts) * (1 - abs(slope))

    return float(max(_TILT_SLOPES, key=bunching))


def _passed_over(attempt: Attempt, engine: Paddle, posts: list[Box]) -> list[SeenLine]:
    """The writing that the detector missed, as it does a figure that stands alone."""
    letter, lines = attempt.ink.letter, list[SeenLine]()
    pad = _LOOSE_PAD_LETTERS * letter
    for (left, top, right, bottom), _ in attempt.unclaimed()[:_MOST_LINES]:
        read = any(holds_centre(line.box, (left, top, right, bottom)) for line in attempt.lines if not line.overlay)
        if not read and _LOOSE_HEIGHT_LETTERS[0] < (bottom - top) / letter < _LOOSE_HEIGHT_LETTERS[1]:
            line = transcribe(
                engine, attempt.clean, Spot.around(left - pad, top - pad, right + pad, bottom + pad), posts
            )
            if line and line.confidence >= _LOOSE_CONFIDENCE and letters_in(line.words):
                lines.append(line)
    return lines


def _beside_text(box: Box, sign: str, lines: list[SeenLine]) -> SeenLine | None:
    """A tick box, a bullet or a dash, set on the nearest line that is level with it. Without one it is an ornament."""
    level = [line for line in lines if line.upright and line.is_level_with(box)]
    if not level:
        return None
    nearest = min(level, key=lambda line: max(line.box[0] - box[2], box[0] - line.box[2]))
    word = SeenWord(sign, (box[0], nearest.box[1], box[2], nearest.box[3]), 1)
    return SeenLine([word], word.box, nearest.size, 0, measured=True)
