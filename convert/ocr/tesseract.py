"""What we ask of Tesseract: its data, its version, a picture's words and a picture's orientation."""

import errno
import hashlib
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytesseract
from PIL import Image

from ...contract.receipt.stop import Stopped, StopReason
from ..page.pixels import Pixels
from . import processes

ORIENTATION_DATA = "osd"
LONGEST_SIDE = 32_000
"""The most pixels on a side of a picture, since Tesseract keeps coordinates in 16 bits."""
AUTOMATIC, ONE_VERTICAL_BLOCK, ONE_BLOCK, ONE_LINE = 3, 5, 6, 7
"""Ways of dividing a picture into lines."""
_DPI = 300
"""The resolution that Tesseract is told. Pictures are scaled by their type, to about what it gives."""
_NO_PITCH_SEARCH = ("-c", "textord_all_prop=1")
"""Skips a wasted step: Tesseract cuts typewriting by its pitch, and then joins it again to read the whole line."""
_SAMPLED_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Orientation:
    turn: int
    """Degrees clockwise that bring the picture upright."""
    turn_confidence: float
    script: str
    script_confidence: float


def _ask(option: str) -> list[str]:
    command = [pytesseract.pytesseract.tesseract_cmd, option]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode:
        raise OSError(errno.EIO, f"tesseract {option} ended with status {done.returncode}")
    return done.stdout.splitlines()


@cache
def installed() -> dict[str, Path]:
    """The data file of each installed language. pytesseract's own list leaves out `script/` data and the folder."""
    heading, *codes = _ask("--list-langs")
    folder = Path(heading.partition('"')[2].rpartition('"')[0])
    return {code: folder / f"{code}.traineddata" for code in sorted(codes)}


def versions() -> dict[str, str]:
    """Tesseract's version, and a digest of each data file's size and two ends. The whole would be slow to hash."""
    digest = hashlib.sha256()
    for code, path in installed().items():
        size = path.stat().st_size
        with path.open("rb") as data:
            head = data.read(_SAMPLED_BYTES)
            data.seek(max(0, size - _SAMPLED_BYTES))
            digest.update(f"{code} {size} ".encode() + head + data.read())
    return {"tesseract": _ask("--version")[0].split()[-1], "tessdata": digest.hexdigest()[:12]}


def require(lang: str) -> None:
    if missing := [code for code in lang.split("+") if code not in installed() or code == ORIENTATION_DATA]:
        raise Stopped(
            StopReason.LANGUAGE_MISSING,
            f"Tesseract has no data for the language {', '.join(missing)}. Check the code against "
            "`tesseract --list-langs` (English is eng, German is deu), or install that data where the worker runs.",
        )


def hocr(grey: Pixels, lang: str, segmentation: int = AUTOMATIC) -> str:
    options = ("-l", lang, "--dpi", str(_DPI), "--psm", str(segmentation), *_NO_PITCH_SEARCH)
    return processes.read(pytesseract.pytesseract.tesseract_cmd, options, grey)


def orientation(grey: Pixels) -> Orientation | None:
    """The picture's turn and script. None where there is too little text to tell, or no data to tell it with."""
    if ORIENTATION_DATA not in installed():
        return None
    picture = Image.fromarray(grey)
    picture.format = "TIFF"  # pytesseract would otherwise spend a quarter of the time on writing a PNG.
    config = f"--dpi {_DPI} --psm 0 -c min_characters_to_try=10"
    try:
        output = str(pytesseract.run_and_get_output(picture, "osd", ORIENTATION_DATA, config))
    except pytesseract.TesseractError as error:
        if error.status > 0 and "Too few characters" in error.message:
            return None
        raise OSError(errno.EIO, f"Tesseract ended with status {error.status}") from None
    found = dict(re.findall(r"^(.+): (.+)$", output, re.MULTILINE))
    if "Script confidence" not in found:
        raise OSError(errno.EIO, "Tesseract could not write its output")
    return Orientation(
        int(found["Rotate"]), float(found["Orientation confidence"]), found["Script"], float(found["Script confidence"])
    )
