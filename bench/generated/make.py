"""Makes a folder of documents and the file of their known values."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import pymupdf

from . import truth
from .kinds import BUILT_IN_FACES, FACES, KINDS, build
from .makers import chromium, drawn, libreoffice
from .makers.programs import find
from .model import Document, Face
from .truth import Truth, Value

DOCUMENTS_FOLDER = "documents"


@dataclass(frozen=True)
class Maker:
    write: Callable[[list[tuple[Document, Path]]], None]
    faces: list[Face]
    ticks: list[str]
    turns: int
    """How many documents it makes in each round of the makers."""
    programs: tuple[str, ...] = ()


MAKERS = {
    "chromium": Maker(chromium.write, FACES, ["glyph", "cross", "check", "control"], 2, chromium.PROGRAMS),
    "libreoffice": Maker(libreoffice.write, FACES, ["glyph"], 2, libreoffice.PROGRAMS),
    "drawn_rows": Maker(partial(drawn.write, by_column=False), BUILT_IN_FACES, ["cross", "check"], 1),
    "drawn_columns": Maker(partial(drawn.write, by_column=True), BUILT_IN_FACES, ["cross", "check"], 1),
}


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def absent(path: Path, values: list[Value]) -> list[str]:
    """The known texts that plain extraction does not find on the pages."""
    with pymupdf.open(path) as pdf:
        shown = _squeezed("".join(str(page.get_text()) for page in pdf))
    wanted: list[str] = []
    for value in values:
        wanted += value.label.splitlines()
        if value.type != "tick":
            # A page's footer may come between the words of a sentence.
            wanted += value.text.split() if value.type == "sentence" else value.text.splitlines()
    # LibreOffice writes a minus sign from a fallback font after the digits that it stands before.
    return [text for text in wanted if not all(part in shown for part in _squeezed(text).partition("−"))]


def make(folder: Path, seed: int, count: int, makers: list[str]) -> list[Truth]:
    """Kinds and makers take turns. A document depends on the seed, its number and the makers, not on the count."""
    for name in makers:
        if MAKERS[name].programs:
            find(MAKERS[name].programs)
    (folder / DOCUMENTS_FOLDER).mkdir(parents=True, exist_ok=True)
    kinds, turns = list(KINDS), [name for name in makers for _ in range(MAKERS[name].turns)]
    jobs: dict[str, list[tuple[Document, Path]]] = {}
    truths: list[Truth] = []
    for number in range(count):
        kind, name = kinds[number % len(kinds)], turns[number // len(kinds) % len(turns)]
        built = build(kind, Random(f"{seed}/{number}"), MAKERS[name].faces, MAKERS[name].ticks)
        path = f"{DOCUMENTS_FOLDER}/{number:04}-{kind}-{name}.pdf"
        jobs.setdefault(name, []).append((built.document, folder / path))
        truths.append(Truth(path, kind, name, sorted(built.traits), built.values))
    for name, work in jobs.items():
        MAKERS[name].write(work)
    for known in truths:
        if missing := absent(folder / known.path, known.values):
            raise SystemExit(f"{known.path} was made without {missing[:5]}. Are its fonts installed?")
    truth.save(folder, truths)
    return truths
