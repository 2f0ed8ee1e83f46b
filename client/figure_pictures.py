"""A result's figures as picture files, cut from the stored source."""

import re
import tempfile
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from ..contract.errors import SourceGone
from ..contract.page.result import Page
from ..contract.receipt.receipt import Ids
from ..store import pictures

NAME = re.compile(r"\d+-\d+")


def write_figures(
    pages: Iterable[Page], ids: Ids, source: Callable[[], AbstractContextManager[Path | None]], folder: Path
) -> dict[str, Path]:
    wanted = [
        (part.figure, page.number, next(iter(part.boxes), None), part.picture, (), pictures.PAGE_PIXELS)
        for page in pages
        for part in (*page.parts, *(part for _, part in page.wordless))
        if part.figure and NAME.fullmatch(part.figure)
    ]
    if not wanted:
        return {}
    folder.mkdir(parents=True, exist_ok=True)
    with source() as file, tempfile.TemporaryDirectory(prefix=".unabridged-", dir=folder) as drafts:
        if file is None:
            why = (
                "the file is locked. Give its password"
                if ids.locked
                else "the source is no longer stored. Submit it again"
            )
            raise SourceGone(f"The figures cannot be drawn, since {why}.")
        drawn = pictures.draw(file, ids.source or "", wanted, Path(drafts))
        return {draft.stem: draft.replace(folder / draft.name) for draft in drawn}
