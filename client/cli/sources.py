"""From the SOURCE arguments to a list of documents, each with the name that its outputs take."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from ...contract.errors import UnabridgedError
from ...contract.receipt.stop import Stopped
from ...contract.request.media import DOCUMENT_SUFFIXES
from ...store.content import digest_of
from ..intake.intake import SourceLike, is_url
from .arguments import UsageError

_LONGEST_URL_NAME = 120


@dataclass(frozen=True)
class SourceItem:
    source: SourceLike
    name: str
    """Its path below the output folder."""
    label: str
    """Where it came from, with no query or credential."""
    found: bool = False
    """It was found in a folder, and not named."""


@dataclass
class Listing:
    suffixes: frozenset[str]
    """Of the files in a folder that are taken for documents."""
    items: list[SourceItem] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    has_folder: bool = False


def named_item(source: str) -> SourceItem:
    if source == "-":
        if sys.stdin.isatty():
            raise UsageError("- reads a document from stdin, and nothing is piped in")
        return SourceItem(sys.stdin.buffer, "stdin", "stdin")
    if not is_url(source):
        return SourceItem(source, Path(source).name or "document", str(Path(source).absolute()))
    if source.startswith("s3://"):
        return SourceItem(source, source.rpartition("/")[2].lstrip(".") or "document", source)
    try:
        url = urlsplit(source)
    except ValueError:
        raise UsageError("that URL is not valid") from None
    name = PurePosixPath(unquote(url.path).replace("\0", "")).name.lstrip(".")[-_LONGEST_URL_NAME:]
    return SourceItem(source, name or "document", f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}")


def list_sources(sources: list[str], output: Path | None, plugins: Sequence[str]) -> Listing:
    """A plugin's name counts as a suffix, since the client never loads a plugin and so cannot ask it."""
    suffixes = DOCUMENT_SUFFIXES | {f".{name.lower()}" for name in plugins}
    listing, sources = Listing(suffixes), list(dict.fromkeys(sources))
    for source in sources:
        if source not in ("", "-") and not is_url(source) and os.path.isdir(source):  # noqa: PTH112 - never raises
            listing.has_folder = True
            _walk(Path(source), Path(Path(source).resolve().name if len(sources) > 1 else ""), output, listing)
        elif source.startswith("s3://") and (keys := _keys_under(source)) is not None:
            listing.has_folder = True
            _add_objects(source.removesuffix("/"), keys, listing, named=len(sources) > 1)
        else:
            listing.items.append(named_item(source))
    if output and (twice := [name for name, n in Counter(item.name for item in listing.items).items() if n > 1]):
        raise UsageError(f"two sources would both be written as {twice[0]}; convert them to different folders")
    return listing


def digest_named(source: str) -> str:
    """A source's digest, from the id in a receipt, from the digest itself, or from the file."""
    if match := re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})(?:;.*)?", source):
        return match[1]
    if not Path(source).is_file():
        raise UsageError("--source is a file, its whole SHA-256, or the source id from a receipt")
    return digest_of(Path(source))


def _keys_under(url: str) -> list[str] | None:
    from ..intake import objects

    try:
        return objects.keys_under(url)
    except Stopped as stopped:
        raise UnabridgedError(stopped.stop.message) from None


def _add_objects(prefix: str, keys: list[str], listing: Listing, *, named: bool) -> None:
    for key in keys:
        # A key may hold `..` or an empty part, and must not lead out of the output folder.
        parts = [*[prefix.rpartition("/")[2]] * named, *key.split("/")]
        name = "/".join(part.replace(".", "%2E") or "%2F" if part in ("", ".", "..") else part for part in parts)
        if PurePosixPath(key).suffix.lower() in listing.suffixes:
            listing.items.append(SourceItem(f"{prefix}/{key}", name, f"{prefix}/{key}", found=True))
        else:
            listing.skipped.append(name)


def _walk(folder: Path, below: Path, output: Path | None, listing: Listing) -> None:
    own_output = output.resolve() if output else None

    def unreadable(error: OSError) -> None:
        listing.unreadable.append(str(below / Path(error.filename).relative_to(folder)))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        here = Path(parent)
        links = [name for name in folders if (here / name).is_symlink()]
        folders[:] = sorted(name for name in folders if name not in links and (here / name).resolve() != own_output)
        for file in sorted([*files, *links]):
            path, name = here / file, str(below / here.relative_to(folder) / file)
            # Not a pipe, which would block. A dangling link does get a receipt.
            readable = os.path.isfile(path) or not os.path.exists(path)  # noqa: PTH110, PTH113 - they never raise
            if path.suffix.lower() in listing.suffixes and readable:
                listing.items.append(SourceItem(path, name, str(path.absolute()), found=True))
            else:
                listing.skipped.append(name)
