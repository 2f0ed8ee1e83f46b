"""What we ask of PP-OCR, the second engine: where a picture has lines of text, and what one line says."""

import errno
import hashlib
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from numpy.typing import NDArray

from ...contract import models
from ...contract.receipt.stop import Stopped, StopReason
from ...text.wording import UNSPACED_SCRIPT
from ..page.pixels import Pixels

LINE_PIXELS = 48
_STEP_PIXELS = 8
"""The recogniser gives one choice of character for each so many columns."""
_MEANS, _DEVIATIONS = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32).reshape(2, 1, 3, 1, 1)
_STRIDE_PIXELS, _TILE_PIXELS, _OVERLAP_PIXELS = 32, 1024, 64
"""The detector takes about 300 bytes for each pixel, so a large picture goes through it in tiles."""
_WIDEST_LINE_PIXELS = 4800
_NEGLIGIBLE, _SURE, _FEWEST_IDEOGRAPHS, _RARE_ODDS, _IDEOGRAPH_ODDS = 1e-4, 0.9, 2, 0.2, 0.01
_PLAIN_FORMS = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_PLAIN_FORMS |= str.maketrans({"℃": "°C", "℉": "°F", "μ": "µ", "￥": "¥", "￡": "£"})
_OTHER_ALPHABET = (
    f"The second OCR engine's alphabet is not its recogniser's. Put the {models.ALPHABET} that came with that model "
    f"in the folder that {models.FOLDER_VARIABLE} names, and restart the worker."
)


@dataclass(frozen=True, slots=True)
class Character:
    text: str
    x: float
    """About where its middle is, in the pixels of the line's picture."""
    confidence: float


class Paddle:
    """Each model loads when it is first needed. A line is always read alone, so no batch can shape its text."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._digests = {name: _digest_of(folder / name) for name in models.FILES}
        self.version = hashlib.sha256(b"".join(self._digests.values())).hexdigest()[:12]

    def text_map(self, grey: Pixels) -> NDArray[np.float32]:
        """For each pixel, how likely it is to lie in the core of a line of text."""
        height, width = grey.shape
        padded = cv2.copyMakeBorder(grey, 0, -height % _STRIDE_PIXELS, 0, -width % _STRIDE_PIXELS, cv2.BORDER_REPLICATE)
        likely = np.zeros(padded.shape, np.float32)
        for rows, own_rows in _tiles(len(padded)):
            for columns, own_columns in _tiles(padded.shape[1]):
                tile = (padded[rows, columns] / np.float32(255) - _MEANS) / _DEVIATIONS
                likely[rows, columns][own_rows, own_columns] = _run(self._detector, tile)[0, 0, own_rows, own_columns]
        return likely[:height, :width]

    def read(self, line: Pixels) -> list[Character]:
        width = min(max(round(line.shape[1] * LINE_PIXELS / len(line)), 2 * _STEP_PIXELS), _WIDEST_LINE_PIXELS)
        how = cv2.INTER_AREA if len(line) > 2 * LINE_PIXELS else cv2.INTER_LINEAR
        scaled = cv2.resize(line, (width, LINE_PIXELS), interpolation=how) / np.float32(127.5) - 1
        # In training, every line was followed by a stretch of mid-grey.
        scaled = np.pad(scaled, ((0, 0), (0, -width % _STEP_PIXELS + 2 * _STEP_PIXELS)))
        choices = _run(self._recogniser, np.repeat(scaled[None, None], 3, axis=1))[0]
        if choices.shape[1] != len(self._alphabet):
            raise Stopped(StopReason.UNSUPPORTED, _OTHER_ALPHABET)
        step = _STEP_PIXELS * line.shape[1] / width
        seen = np.flatnonzero(choices.max(axis=0) > _NEGLIGIBLE)
        return _decoded(choices[:, seen], [self._alphabet[index] for index in seen.tolist()], step)

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset(self._alphabet)

    @cached_property
    def _alphabet(self) -> list[str]:
        settings = yaml.load(self._checked(models.ALPHABET).read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return ["", *settings["PostProcess"]["character_dict"], " "]

    @cached_property
    def _detector(self) -> Any:
        return _session(self._checked(models.DETECTOR))

    @cached_property
    def _recogniser(self) -> Any:
        return _session(self._checked(models.RECOGNISER))

    def _checked(self, name: str) -> Path:
        if _digest_of(self.folder / name) != self._digests[name]:
            raise OSError(errno.ESTALE, "A model has changed since the fingerprint was taken")
        return self.folder / name


def _digest_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _decoded(choices: NDArray[np.float32], signs: list[str], step: float) -> list[Character]:
    """`choices` has a row for each step along the line, with the likelihood of each of `signs`. The blank is ""."""
    ideographs = [bool(UNSPACED_SCRIPT.match(sign)) for sign in signs]
    if np.count_nonzero(choices[:, ideographs].max(axis=1, initial=0) > _SURE) < _FEWEST_IDEOGRAPHS:
        # Among 18,000 signs, many look like a worn Latin letter, and some are one.
        plain = [sign.translate(_PLAIN_FORMS) for sign in signs]
        signs = list(dict.fromkeys(plain))
        columns, odds = {sign: at for at, sign in enumerate(signs)}, np.zeros((len(plain), len(signs)), np.float32)
        odds[np.arange(len(plain)), [columns[own] for own in plain]] = [*map(_odds, plain)]
        choices = choices @ odds
        choices /= choices.sum(axis=1, keepdims=True)
    best = choices.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1)).tolist()
    characters = []
    for start, end in zip(starts, [*starts[1:], len(best)], strict=True):
        if sign := signs[best[start]]:
            # A character may fall between two steps, and have half its likelihood in each.
            beside = [at for at in (start - 1, end) if 0 <= at < len(best) and not signs[best[at]]]
            own = choices[start:end, best[start]].max() + choices[beside, best[start]].sum()
            characters.append(Character(sign, (start + end) / 2 * step, min(float(own), 1)))
    return characters


def _odds(sign: str) -> float:
    if sign < "\u0180" or "\u2010" <= sign < "\u20d0":
        return 1
    return _IDEOGRAPH_ODDS if sign > "\u2e80" else _RARE_ODDS


@cache
def installed() -> Paddle | None:
    folder = os.environ.get(models.FOLDER_VARIABLE)
    if not folder or not all(Path(folder, name).is_file() for name in models.FILES):
        return None
    return Paddle(Path(folder))


def _session(model: Path) -> Any:
    """From its path, since a session keeps the bytes that it is given."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # With these, it would keep for good the memory that each shape of picture took.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _run(session: Any, batch: Pixels) -> NDArray[np.float32]:
    return session.run(None, {session.get_inputs()[0].name: batch})[0]


def _tiles(length: int) -> list[tuple[slice, slice]]:
    """Even stretches of a side, each with an overlap, and the part of each that is its own."""
    strides = length // _STRIDE_PIXELS
    count = -(-length // _TILE_PIXELS)
    cuts = [strides * index // count * _STRIDE_PIXELS for index in range(count + 1)]
    starts = [max(cut - _OVERLAP_PIXELS, 0) for cut in cuts]
    return [
        (slice(starts[i], cuts[i + 1] + _OVERLAP_PIXELS), slice(cuts[i] - starts[i], cuts[i + 1] - starts[i]))
        for i in range(count)
    ]
