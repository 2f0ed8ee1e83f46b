"""A result's figures as picture files, cut from the stored source."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..contract.errors import UnabridgedError
from ..contract.page.result import Page
from ..store import pictures
from ..store.content import ContentStore

NAME = re.compile(r"\d+-\d+")


def write_figures(pages: Iterable[Page], source_id: str, sources: ContentStore | None, folder: Path) -> dict[str, Path]:
    wanted = [
        (part.figure, page.number, next(iter(part.boxes), None), part.picture, ())
        for page in pages
        for part in (*page.parts, *(part for _, part in page.wordless))
        if part.figure and NAME.fullmatch(part.figure)
    ]
    if not wanted:
        return {}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unabridged-", dir=folder) as drafts:
        if (drawn := sources and pictures.draw(sources, source_id, wanted, Path(drafts))) is None:
            raise UnabridgedError("The figures cannot be drawn, since the source is no longer stored. Submit it again.")
        return {draft.stem: draft.replace(folder / draft.name) for draft in drawn}
