"""From sources to the files that they stand for, each with the name that its outputs take."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal
from urllib.parse import unquote, urlsplit

from ...contract.errors import UnabridgedError, UsageError
from ...contract.receipt.stop import Stopped
from ...contract.request.media import document_suffixes
from ...contract.request.members import is_litter
from ..intake.intake import is_url
from .manifest import FILE_NAME
from .outputs import receipt_at

_LONGEST_URL_NAME = 120
_OUTPUT = re.compile(
    r"(.+?)(?:\.md|\.chunks\.jsonl|\.receipt\.json|\.json|\.tables|\.figures)(?:\.partial)?", re.DOTALL
)
_RECEIPT = ".receipt.json"


@dataclass(frozen=True)
class SourceItem:
    source: str
    name: str
    """Its path below the output folder."""
    label: str
    """Where it came from, with no query or credential."""
    kind: Literal["document", "skipped", "denied"] = "document"
    size: int = 0
    state: str | None = None
    """It changes whenever the bytes do. None where only the bytes can tell."""


def named_item(source: str) -> SourceItem:
    if not is_url(source):
        return _file(Path(source).absolute(), Path(source).name or "document")
    if source.startswith("s3://"):
        return SourceItem(source, source.rpartition("/")[2].lstrip(".") or "document", source)
    try:
        url = urlsplit(source)
    except ValueError:
        raise UsageError("that URL is not valid") from None
    name = PurePosixPath(unquote(url.path).replace("\0", "")).name.lstrip(".")[-_LONGEST_URL_NAME:]
    return SourceItem(source, name or "document", f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}")


def is_folder(source: str) -> bool:
    """Or a prefix in a bucket."""
    if not source.startswith("s3://"):
        return source not in ("", "-") and not is_url(source) and os.path.isdir(source)  # noqa: PTH112 - never raises
    from ..intake import objects

    return objects.is_prefix(source)


def items_of(sources: Sequence[str], output: str | None = None, plugins: Sequence[str] = ()) -> Iterator[SourceItem]:
    """With several sources, each folder goes under its own name. No more than one directory is held at a time."""
    suffixes, several = document_suffixes(plugins), len(sources) > 1
    for source in sources:
        if not is_folder(source):
            yield named_item(source)
            continue
        walk = _objects if is_url(source) else _files
        for item in walk(source, several, output):
            wanted = PurePosixPath(item.source).suffix.lower() in suffixes and not is_litter(item.name)
            yield item if wanted or item.kind == "denied" else SourceItem(item.source, item.name, item.label, "skipped")


def state_of(status: os.stat_result) -> str:
    """No program can set the time of the last change back, as it can that of the last modification."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def _file(path: Path, name: str) -> SourceItem:
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return SourceItem(str(path), name, str(path), size=status.st_size, state=state_of(status))
    return SourceItem(str(path), name, str(path))


def _files(source: str, several: bool, output: str | None) -> Iterator[SourceItem]:
    top, own_output = Path(source).absolute(), Path(output).resolve() if output and not is_url(output) else None
    waiting = [(top, f"{top.resolve().name}/" if several else "")]
    while waiting:
        folder, below = waiting.pop()
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in found}
        except OSError:
            yield SourceItem(str(folder), below.rstrip("/") or ".", str(folder), "denied")
            continue
        has_outputs = any(name.endswith(_RECEIPT) for name in entries) or folder.resolve() == own_output
        for name in sorted(entries):
            path = folder / name
            if has_outputs and _is_ours(path):
                continue
            if entries[name]:
                waiting += [(path, f"{below}{name}/")] * (path.resolve() != own_output)
            # Not a pipe, which would block, or a link to a folder. A dangling link does get a receipt.
            elif (item := _file(path, below + name)).state or not os.path.exists(path):  # noqa: PTH110 - never raises
                yield item
            else:
                yield SourceItem(item.source, item.name, item.label, "skipped")


def _is_ours(path: Path) -> bool:
    """Text is ours if a receipt beside it says that we wrote some."""
    if path.name == FILE_NAME or path.name.startswith(".unabridged-"):
        return True
    found = _OUTPUT.fullmatch(path.name)
    receipt = found and receipt_at(path.with_name(found[1] + _RECEIPT))
    return bool(receipt and (receipt.output or path.name.endswith(_RECEIPT)))


def _objects(source: str, several: bool, output: str | None) -> Iterator[SourceItem]:
    from ..intake import objects

    prefix, own = source.removesuffix("/"), f"{(output or '').removesuffix('/')}/"
    try:
        receipts = {key for key, _ in objects.under(source) if key.endswith(_RECEIPT)}
        for key, blob in objects.under(source):
            url, found = f"{prefix}/{key}", _OUTPUT.fullmatch(re.sub(r"(\.tables|\.figures)/[^/]+$", r"\1", key))
            inside = (
                output
                and url.startswith(own)
                and (own != f"{prefix}/" or key == FILE_NAME or key.startswith(".unabridged-"))
            )
            if not (inside and own.startswith(prefix)) and not (found and found[1] + _RECEIPT in receipts):
                # A key may hold `..` or an empty part, and must not lead out of the output folder.
                parts = [*[prefix.rpartition("/")[2]] * several, *key.split("/")]
                name = "/".join(
                    part.replace(".", "%2E") or "%2F" if part in ("", ".", "..") else part for part in parts
                )
                yield SourceItem(url, name, url, size=blob.size, state=f"{blob.size}:{blob.modified}")
    except Stopped as stopped:
        raise UnabridgedError(stopped.stop.message) from None
