"""Figures and pages as PNG files, drawn from a stored source."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..contract.page.blocks import Box
from ..contract.page.findings import Weight
from ..contract.page.result import Page

PageMark = tuple[Box, str]
"""A frame and its name. One without a name is a doubt."""
WantedPicture = tuple[str, int, Box | None, str | None, Sequence[PageMark]]
"""As `convert.cuttings.Wanted`."""

_START_SECONDS, _SECONDS_A_PICTURE = 120, 5


def draw(source: Path, source_id: str, wanted: Sequence[WantedPicture], folder: Path) -> list[Path]:
    """In a process of its own, so that a hostile file cannot take the caller down."""
    module, media_type = f"{__name__.partition('.')[0]}.convert.cuttings", source_id.partition(";")[2]
    with contextlib.suppress(subprocess.TimeoutExpired):
        seconds = _START_SECONDS + _SECONDS_A_PICTURE * len(wanted)
        command = (sys.executable, "-P", "-m", module, source, media_type, folder)
        subprocess.run(command, input=json.dumps(wanted).encode(), capture_output=True, timeout=seconds, check=False)
    return sorted(folder.glob("*.png"))


def page_pictures(source: Path, source_id: str, marks: dict[int, list[PageMark]]) -> dict[int, bytes]:
    """Each of these pages that can be drawn, with a frame around each of its marks."""
    with tempfile.TemporaryDirectory(prefix="unabridged-") as folder:
        wanted = [(str(number), number, None, None, own) for number, own in marks.items()]
        return {int(path.stem): path.read_bytes() for path in draw(source, source_id, wanted, Path(folder))}


def marks_on(pages: Iterable[Page], *, regions: bool = False) -> dict[int, list[PageMark]]:
    return {
        page.number: [
            *((box, part.form) for part in page.parts if regions for box in part.boxes),
            *((each.region, "") for each in page.findings if each.region and each.weight is not Weight.NOTE),
        ]
        for page in pages
    }
