"""The files in a folder or a container: which are documents, what they are called, and how much they may hold."""

import re
from collections.abc import Sequence

from .. import limits
from ..model import Frozen
from .media import DOCUMENT_SUFFIXES

_UNSAFE = re.compile('[\x00-\x1f\x7f<>:"|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_TAKEN_SUFFIXES = DOCUMENT_SUFFIXES | {".json", ".jsonl", ".partial"}
_LONGEST_PART_BYTES, _MOST_PARTS, _LONGEST_SUFFIX = 180, 16, 12


class Nesting(Frozen):
    """Where a member stands, and its share of what the outermost container may unpack to."""

    within: tuple[str, ...] = ()
    """The digests of its containers, from the outermost."""
    size: int = limits.MAX_NESTED_BYTES
    count: int = limits.MAX_NESTED_MEMBERS
    room: str | None = None
    """Its depth and its share. A container's outcome depends on them, so a caller with others gets its own run."""

    def shares(self, container: str, sizes: Sequence[int]) -> list["Nesting"]:
        """For the members that may hold others: half of what is left goes evenly, and half by size."""
        whole, within = sum(sizes) or 1, (*self.within, container)
        parts = ((1 / len(sizes) + size / whole) / 2 for size in sizes)
        shares = ((int(part * self.size), int(part * self.count)) for part in parts)
        return [
            Nesting(within=within, size=size, count=count, room=f"{len(within)}:{size}:{count}")
            for size, count in shares
        ]


class MemberNames:
    """Gives each member a relative path that stays below its container, and that no other member has in any case."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def of(self, given: str) -> str:
        parts = [_plain(part) for part in re.split(r"[/\\]", given) if part.strip(". ")][-_MOST_PARTS:]
        name = first = "/".join([*map(_folder, parts[:-1]), *parts[-1:]]) or "unnamed"
        while name.casefold() in self._counts:
            self._counts[first.casefold()] += 1
            stem, suffix = _at_suffix(first)
            name = f"{stem} ({self._counts[first.casefold()]}){suffix}"
        self._counts[name.casefold()] = 1
        return name


def _folder(name: str) -> str:
    """It must not take the name of another member's output, or of the folder of that one's members."""
    return f"{name}_" if _at_suffix(name)[1].lower() in _TAKEN_SUFFIXES else name


def _plain(part: str) -> str:
    stem, suffix = _at_suffix(_UNSAFE.sub("_", part).strip())
    return stem.encode()[:_LONGEST_PART_BYTES].decode(errors="ignore") + suffix


def _at_suffix(name: str) -> tuple[str, str]:
    match = re.search(rf"\.\w{{1,{_LONGEST_SUFFIX}}}$", name)
    return (name[: match.start()], match[0]) if match else (name, "")
