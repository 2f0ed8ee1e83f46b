"""What came from what: a path's versions, a container's members, and what each source has led to.

A link is an empty blob whose name says all, so that one listing gives the whole graph. A path or a URL is known by
its digest alone.
"""

import hashlib
import os
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast, get_args

from .blobs import Blobs

LinkKind = Literal["version", "member", "locked", "result", "list"]
"""From a place to a source; and from a source to a member, its locked original, a result, or its members' list."""

NAMELESS = "nameless"
"""The place of bytes that came with no path or URL."""

_FORMAT = 1


class Link(NamedTuple):
    holder: str
    kind: LinkKind
    target: str
    at: float = 0.0


def place_named(name: str) -> str:
    """For a URL or a path. LinkStore among a path's folders are followed, so that each file has one place."""
    if "://" not in name:
        folder, own = os.path.split(os.path.abspath(name))  # noqa: PTH100 - the file itself may be a link
        name = f"{os.path.realpath(folder)}/{own}"
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:32]


def places_of(name: str) -> list[str]:
    """A file that is reached by a link is known by its own path too."""
    return [*dict.fromkeys(map(place_named, (name, name if "://" in name else os.path.realpath(name))))]


class LinkStore:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self._prefix = blobs, f"{prefix}/{_FORMAT}"

    def add(self, holder: str, kind: LinkKind, target: str) -> None:
        """Before the target is stored, so that nothing is ever there that cannot be found."""
        self._blobs.put(self.key(Link(holder, kind, target)), b"")

    def all(self) -> Iterator[Link]:
        for blob in self._blobs.walk(self._prefix):
            parts = blob.key.rpartition("/")[2].split(".")
            if len(parts) == len(Link._fields) - 1 and parts[1] in get_args(LinkKind):
                yield Link(parts[0], cast(LinkKind, parts[1]), parts[2], blob.modified)

    def key(self, link: Link) -> str:
        return f"{self._prefix}/{link.target[-2:]}/{link.holder}.{link.kind}.{link.target}"
