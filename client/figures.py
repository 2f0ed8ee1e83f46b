"""A result's figures as picture files, cut from the stored source."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..contract.errors import UnabridgedError
from ..contract.page.result import Page
from ..store.blobs import Corrupt
from ..store.content import ContentStore

NAME = re.compile(r"\d+-\d+")
_START_SECONDS, _SECONDS_A_FIGURE = 120, 5


def write_figures(pages: Iterable[Page], source_id: str, sources: ContentStore | None, folder: Path) -> dict[str, Path]:
    """In a process of its own, so that a hostile file cannot take the caller's program down."""
    wanted = [
        (part.figure, page.number, next(iter(part.boxes), None), part.picture)
        for page in pages
        for part in (*page.parts, *(part for _, part in page.wordless))
        if part.figure and NAME.fullmatch(part.figure)
    ]
    if not wanted:
        return {}
    digest, _, media_type = source_id.removeprefix("sha256:").partition(";")
    try:
        source = sources and sources.path(digest)
    except (OSError, Corrupt):
        source = None
    if source is None:
        raise UnabridgedError("The figures cannot be drawn, since the source is no longer stored. Submit it again.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unabridged-", dir=folder) as drafts:
        command = (
            sys.executable,
            "-P",
            "-m",
            f"{__name__.partition('.')[0]}.convert.cuttings",
            source,
            media_type,
            drafts,
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            seconds = _START_SECONDS + _SECONDS_A_FIGURE * len(wanted)
            subprocess.run(
                command, input=json.dumps(wanted).encode(), capture_output=True, timeout=seconds, check=False
            )
        return {draft.stem: draft.replace(folder / draft.name) for draft in sorted(Path(drafts).glob("*.png"))}
