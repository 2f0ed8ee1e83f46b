"""The files of a receipt that has no `files`. It gave the digest of one text, and at most the names of the others."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import product

from ...contract.receipt.receipt import Receipt
from ...render.output.formats import SUFFIXES, Form
from ...store.tenant import Store
from ..intake.intake import label_of
from ..result import Result, stored_result
from .naming import RECEIPT
from .place import OutputPlace
from .rendering import links_to, tables_of, text_ending

_BESIDE = re.compile(r"\.(?:figures|tables)/[^/]+$")
_EDITED = ""
"""The digest of a file that we wrote and cannot know again. No file has it."""


def files_of(place: OutputPlace, stem: str, name: str, receipt: Receipt, store: Store) -> dict[str, str]:
    """A file is ours if the stored result gives its bytes, or if it is tied to the receipt and no newer than that."""
    if receipt.output is None:
        return {}
    own = {text_ending(receipt, Form.labelled(receipt.output.form)): receipt.output.sha256}
    beside = [found[0] for each in receipt.output.beside if (found := _BESIDE.search(each))]
    others = [each for each in (*SUFFIXES.values(), ".tables/1.csv") if each not in own and place.state(stem + each)]
    if not (beside or others):
        return own
    result = stored_result(store, receipt)
    result.source = label_of(name)
    named = [each for each in others if each in SUFFIXES.values() and _names_artifact(place, stem + each, receipt)]
    files = _tied(place, stem, [*beside, *named])
    if result.pages:
        files |= _made_again(place, stem, result, beside, markdown=".md" in others)
    return files | own


def _tied(place: OutputPlace, stem: str, endings: Iterable[str]) -> dict[str, str]:
    written = place.modified(stem + RECEIPT)
    return {
        ending: digest if place.modified(stem + ending) <= written else _EDITED
        for ending in endings
        if (digest := place.digest(stem + ending))
    }


def _made_again(place: OutputPlace, stem: str, result: Result, beside: list[str], *, markdown: bool) -> dict[str, str]:
    """The tables, and the Markdown if there is one, as the stored result gives them."""
    tables = {ending: _digest(pieces) for ending, pieces in tables_of(result)}
    files = {each: digest for each, digest in tables.items() if each in beside or digest == place.digest(stem + each)}
    if markdown and (found := place.digest(f"{stem}.md") or _EDITED) in _markdowns(result, stem, beside):
        files[".md"] = found
    return files


def _names_artifact(place: OutputPlace, path: str, receipt: Receipt) -> bool:
    """As JSON and chunks do in their first line."""
    with place.opened(path) as file:
        return f'"{receipt.ids.artifact}"'.encode() in file.readline(1 << 20)


def _markdowns(result: Result, stem: str, beside: Iterable[str]) -> Iterator[str]:
    for markers, margins, links in product((False, True), (False, True), ({}, links_to(stem, beside))):
        yield _digest(result.stream(Form(page_markers=markers, keep_margins=margins), partial=True, figures=links))


def _digest(pieces: Iterable[str]) -> str:
    return hashlib.sha256("".join(pieces).encode()).hexdigest()
