"""A result's words, laid over its stored source as a searchable PDF."""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from ..contract.errors import SourceGone, UnabridgedError
from ..contract.page.findings import UNREAD_FORMULA, UNREADABLE
from ..contract.page.records import PageState
from ..contract.page.result import Page
from ..contract.page.words import TextOverlay, unpack_words
from ..contract.receipt.receipt import Receipt
from ..contract.request import media
from ..render.settling.readback import record_of
from ..store import pictures


def write_searchable(
    pages: Iterable[Page], receipt: Receipt, source: Callable[[], AbstractContextManager[Path | None]], path: Path
) -> Path | None:
    kind, ids = (receipt.ids.source or "").partition(";")[2], receipt.ids
    overlays = [*map(overlay_of, pages)] if kind == media.PDF or kind.startswith("image/") else []
    if not any(overlay.words or overlay.replaces for overlay in overlays):
        return None
    with source() as file, tempfile.TemporaryDirectory(prefix=".unabridged-", dir=path.parent) as folder:
        if file is None:
            why = "the file is locked. Give its password" if ids.locked else "its source has left the store"
            raise SourceGone(f"The searchable copy cannot be made, since {why}.")
        pictures.run_apart("searchable", file, ids.source or "", draft := Path(folder, "copy"), overlays)
        if not draft.exists():
            raise UnabridgedError("The searchable copy could not be made of this file. Leave out --searchable for it.")
        return draft.replace(path)


def overlay_of(page: Page) -> TextOverlay:
    if page.state in (PageState.MISSING, PageState.DAMAGED) or (page.route == "text" and not page.words):
        return TextOverlay(page.number)
    if not page.words:
        # As from a plugin's reader, or from a release that kept no words' places.
        passages = [(_said(block.text), next(iter(block.places), None)) for block in record_of(page).blocks]
        return TextOverlay(page.number, passages=passages, replaces=True)
    words = [word._replace(text=text) for word in unpack_words(page.words) if (text := _said(word.text))]
    return TextOverlay(page.number, words, replaces=page.replaces_layer)


def _said(text: str) -> str:
    """Our marks are not the page's words."""
    return " ".join(text.replace(UNREADABLE, " ").replace(UNREAD_FORMULA, " ").split())
