"""Figures and pages as PNG files, drawn from a stored source."""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..contract.page.blocks import Box

WantedPicture = tuple[str, int, Box | None, str | None, Sequence[Box], int]
"""As `convert.cuttings.Wanted`."""

PAGE_PIXELS = 2000

_START_SECONDS = 120
_SECONDS_A_PAGE = 5


def run_apart(program: str, source: Path, source_id: str, target: Path, pages: Sequence[object]) -> None:
    """In a process of its own, so that a hostile file cannot take the caller down. It leaves what it has finished."""
    module, media_type = f"{__name__.partition('.')[0]}.convert.{program}", source_id.partition(";")[2]
    with contextlib.suppress(subprocess.TimeoutExpired):
        seconds = _START_SECONDS + _SECONDS_A_PAGE * len(pages)
        command = (sys.executable, "-P", "-m", module, source, media_type, target)
        subprocess.run(command, input=json.dumps(pages).encode(), capture_output=True, timeout=seconds, check=False)


def draw(source: Path, source_id: str, wanted: Sequence[WantedPicture], folder: Path) -> list[Path]:
    run_apart("cuttings", source, source_id, folder, wanted)
    return sorted(folder.glob("*.png"))


def page_pictures(
    source: Path, source_id: str, marks: dict[int, list[Box]], pixels: int = PAGE_PIXELS
) -> dict[int, bytes]:
    """Each of these pages that can be drawn, `pixels` long at most, with a frame around each of its marks."""
    with tempfile.TemporaryDirectory(prefix="unabridged-") as folder:
        wanted = [(str(number), number, None, None, own, pixels) for number, own in marks.items()]
        return {int(path.stem): path.read_bytes() for path in draw(source, source_id, wanted, Path(folder))}


def size_of(picture: bytes) -> tuple[float, float]:
    """Of the page that `page_pictures` drew, in the units of its regions."""
    from PIL import Image

    with Image.open(io.BytesIO(picture), formats=["PNG"]) as file:
        return float(file.info["width"]), float(file.info["height"])
