"""From sources to the files that they stand for, each with the name that its outputs take."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import Literal
from urllib.parse import unquote, urlsplit

from ...contract.errors import UnabridgedError, UsageError
from ...contract.receipt.stop import Stopped
from ...contract.request import identity, textless
from ...contract.request.media import HEAD_BYTES, document_suffixes
from ..intake.intake import is_url
from ..outputs.folder_place import FolderPlace, state_of
from ..outputs.manifest import FILE_NAME
from ..outputs.naming import HIDDEN, RECEIPT, stem_and_ending
from ..outputs.opening import open_place
from ..outputs.record import OutputRecord, record_at

_LONGEST_URL_NAME = 120
_OF_OUR_HOME = {"temporal.db", "stack.log", "store"}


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
    root: str = ""
    """The source that was named."""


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


def absolute(sources: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(each if is_url(each) else os.path.abspath(each) for each in sources)]  # noqa: PTH100 - keeps links


def is_folder(source: str) -> bool:
    """Or a prefix in a bucket."""
    if not source.startswith("s3://"):
        return source not in ("", "-") and not is_url(source) and os.path.isdir(source)  # noqa: PTH112 - never raises
    from ..intake import objects

    return objects.is_prefix(source)


def is_absent(source: str) -> bool:
    """One that cannot be looked for is not."""
    if source.startswith("s3://"):
        from ..intake import objects

        return objects.is_absent(source)
    return not is_url(source) and has_gone(source)


def has_gone(path: str) -> bool:
    try:
        Path(path).stat()
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def prefix_of(source: str, *, several: bool) -> str:
    """What the names of a folder's files start with."""
    own = source.removesuffix("/").rpartition("/")[2] if is_url(source) else Path(os.path.realpath(source)).name
    return f"{own}/" if several else ""


def root_of(source: str, *, several: bool) -> str:
    """For a row of the manifest."""
    return identity.digest_of(source.removesuffix("/"), several)[:12]


def items_of(sources: Sequence[str], output: str | None = None, plugins: Sequence[str] = ()) -> Iterator[SourceItem]:
    """With several sources, each folder goes under its own name. No more than one directory is held at a time."""
    suffixes, several = document_suffixes(plugins), len(sources) > 1
    for source in sources:
        if not is_folder(source):
            yield replace(named_item(source), root=source)
            continue
        walk = _objects if is_url(source) else _files
        for item in walk(source, prefix_of(source, several=several), output):
            skipped = item.kind == "document" and _holds_no_text(item, suffixes)
            yield replace(item, root=source, kind="skipped" if skipped else item.kind)


def _holds_no_text(item: SourceItem, suffixes: frozenset[str]) -> bool:
    """One that cannot be looked at gets a receipt that says why. In a bucket, a sound is taken at its name."""
    suffix = PurePosixPath(item.source).suffix.lower()
    if textless.is_litter(item.name) or suffix in suffixes:
        return textless.is_litter(item.name)
    if is_url(item.source):
        from ..intake import objects

        head = b"" if not item.size or textless.is_named_as_textless(suffix) else objects.head_of(item.source)
        return head is not None and textless.holds_no_text(head, suffix)
    with suppress(OSError), Path(item.source).open("rb") as file:
        return textless.holds_no_text(file.read(HEAD_BYTES), suffix)
    return textless.is_named_as_textless(suffix)


def _file(path: Path, name: str) -> SourceItem:
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return SourceItem(str(path), name, str(path), size=status.st_size, state=state_of(status))
    return SourceItem(str(path), name, str(path))


def _files(source: str, below: str, output: str | None) -> Iterator[SourceItem]:
    top, own_output = Path(source).absolute(), Path(output).resolve() if output and not is_url(output) else None
    waiting = [(top, below)]
    while waiting:
        folder, below = waiting.pop()
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in found}
        except OSError:
            yield SourceItem(str(folder), below.rstrip("/") or ".", str(folder), "denied")
            continue
        if entries.keys() >= _OF_OUR_HOME:
            continue
        has_outputs = (
            any(name.endswith(RECEIPT) or name.startswith(HIDDEN) for name in entries) or folder.resolve() == own_output
        )
        record_of = lru_cache(1)(partial(record_at, FolderPlace(str(folder))))
        for name in sorted(entries):
            path = folder / name
            if has_outputs and _is_ours(name, record_of):
                continue
            if entries[name]:
                waiting += [(path, f"{below}{name}/")] * (path.resolve() != own_output)
            else:
                yield _entry(path, below + name)


def _entry(path: Path, name: str) -> SourceItem:
    """A pipe, which would block, and a link to a folder are skipped. A dangling link does get a receipt."""
    item = _file(path, name)
    is_other = item.state is None and os.path.exists(path)  # noqa: PTH110 - never raises
    return replace(item, kind="skipped") if is_other else item


def _is_ours(name: str, record_of: Callable[[str], OutputRecord]) -> bool:
    if name == FILE_NAME or name.startswith(HIDDEN):
        return True
    if (found := stem_and_ending(name)) is None:
        return False
    record, ending = record_of(found[0]), found[1]
    # A release whose receipts name no files wrote no PDF.
    unnamed = record.receipt and record.receipt.files is None and record.receipt.output and ".pdf" not in ending
    if unnamed or (record.receipt and ending == RECEIPT):
        return True
    return any(ending in (each, each.partition("/")[0]) for each in record.claims)


def _objects(source: str, below: str, output: str | None) -> Iterator[SourceItem]:
    from ..intake import objects

    prefix = source.removesuffix("/")
    try:
        receipts = {key for key, _ in objects.under(source) if key.endswith(RECEIPT)}
        record_of = lru_cache(1)(partial(record_at, open_place(source)))
        for key, blob in objects.under(source):
            url, found = f"{prefix}/{key}", stem_and_ending(key)
            ours = found and found[0] + RECEIPT in receipts and _is_ours(key, record_of)
            if not (ours or (output and _is_in_output(prefix, key, output))):
                yield SourceItem(url, _as_path(below + key), url, size=blob.size, state=f"{blob.size}:{blob.tag}")
    except Stopped as stopped:
        raise UnabridgedError(stopped.stop.message) from None


def _is_in_output(prefix: str, key: str, output: str) -> bool:
    """Where the output is the source's own prefix, only our files at its top count."""
    own = f"{output.removesuffix('/')}/"
    inside = own.startswith(prefix) and f"{prefix}/{key}".startswith(own)
    return inside and (own != f"{prefix}/" or key == FILE_NAME or key.startswith(HIDDEN))


def _as_path(key: str) -> str:
    """A key may hold `..` or an empty part, and must not lead out of the output folder."""
    return "/".join(part.replace(".", "%2E") or "%2F" if part in ("", ".", "..") else part for part in key.split("/"))
