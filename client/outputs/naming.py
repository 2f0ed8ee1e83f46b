"""What a document's files are called: a stem from its name and its range, and an ending for each file."""

import hashlib
import os
import posixpath
import re

from ...contract.page.ranges import PageSet

RECEIPT = ".receipt.json"
HIDDEN = ".unabridged-"
"""Every file whose name starts so is ours, and is there only while something is being written."""
PENDING = ".pending"

_LONGEST_RANGE = 40
_NAME_BYTES = 255
# File systems allow that many, and the longest ending takes 21.
_LONGEST_NAME = 234
_KEPT = _LONGEST_NAME - len("~12345678")
_ENDING = (
    r"(?:\.md|\.json|\.chunks\.jsonl|\.tables/\d+\.csv|\.search(?:able)?\.pdf)(?:\.partial)?|\.figures/\d+-\d+\.png"
)
_OUTPUT = re.compile(rf"(.+?)(\.receipt\.json|\.tables|\.figures|{_ENDING})", re.DOTALL)


def stem_of(name: str, pages: PageSet | None) -> str:
    folder, own = posixpath.split(name + _range_tag(pages))
    if len(encoded := os.fsencode(own)) > _LONGEST_NAME:
        own = f"{_cut(encoded)}~{hashlib.sha256(encoded).hexdigest()[:8]}"
    return posixpath.join(folder, own)


def searchable_ending(stem: str, *, complete: bool) -> str:
    """After the very longest names, the whole of it has no room."""
    ending = ".searchable.pdf" + ".partial" * (not complete)
    fits = len(os.fsencode(posixpath.basename(stem) + ending)) <= _NAME_BYTES
    return ending if fits else ending.replace("searchable", "search")


def start_of_ranges(name: str) -> str:
    """What the stems of all its ranges start with, shortened or not."""
    folder, own = posixpath.split(f"{name}.p")
    return posixpath.join(folder, own if len(encoded := os.fsencode(own)) <= _KEPT else _cut(encoded))


def may_be_a_range(stem: str) -> bool:
    return re.search(r"(?:\.p\d[\w,-]*|~[0-9a-f]{8})$", stem) is not None


def _cut(name: bytes) -> str:
    return name[:_KEPT].decode(errors="ignore")


def is_ending(text: str) -> bool:
    """A receipt is a file that anyone may have written, and must not lead us to any other."""
    return re.fullmatch(_ENDING, text) is not None


def stem_and_ending(path: str) -> tuple[str, str] | None:
    """If an output, or the folder of some, could have this path."""
    found = _OUTPUT.fullmatch(path)
    return (found[1], found[2]) if found else None


def pending_of(stem: str) -> str:
    return _hidden(stem) + PENDING


def draft_of(stem: str) -> str:
    """Always the same, so that the next write clears what a crash has left."""
    return f"{_hidden(stem)}.tmp"


def _hidden(stem: str) -> str:
    folder, slash, own = stem.rpartition("/")
    return f"{folder}{slash}{HIDDEN}{own}"


def _range_tag(pages: PageSet | None) -> str:
    if pages is None:
        return ""
    if len(text := str(pages)) > _LONGEST_RANGE:
        text = f"{pages.first}-etc-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return f".p{text}"
