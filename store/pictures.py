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
from .blobs import Corrupt
from .content import ContentStore

WantedPicture = tuple[str, int, Box | None, str | None, Sequence[Box]]
"""As `convert.cuttings.Wanted`."""

_START_SECONDS, _SECONDS_A_PICTURE = 120, 5


def draw(sources: ContentStore, source_id: str, wanted: Sequence[WantedPicture], folder: Path) -> list[Path] | None:
    """In a process of its own, so that a hostile file cannot take the caller down. None if the source has gone."""
    digest, _, media_type = source_id.removeprefix("sha256:").partition(";")
    try:
        source = sources.path(digest)
    except (OSError, Corrupt):
        return None
    command = (sys.executable, "-P", "-m", f"{__name__.partition('.')[0]}.convert.cuttings", source, media_type, folder)
    with contextlib.suppress(subprocess.TimeoutExpired):
        seconds = _START_SECONDS + _SECONDS_A_PICTURE * len(wanted)
        subprocess.run(command, input=json.dumps(wanted).encode(), capture_output=True, timeout=seconds, check=False)
    return sorted(folder.glob("*.png"))


def page_pictures(sources: ContentStore, source_id: str, marks: dict[int, list[Box]]) -> dict[int, bytes]:
    """Each of these pages that can be drawn, with a frame around each of its marks."""
    with tempfile.TemporaryDirectory(prefix="unabridged-") as folder:
        wanted = [(str(number), number, None, None, own) for number, own in marks.items()]
        drawn = draw(sources, source_id, wanted, Path(folder)) if wanted else None
        return {int(path.stem): path.read_bytes() for path in drawn or ()}


def marks_on(pages: Iterable[Page]) -> dict[int, list[Box]]:
    return {
        page.number: [each.region for each in page.findings if each.region and each.weight is not Weight.NOTE]
        for page in pages
    }
