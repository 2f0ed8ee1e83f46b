"""From whatever the caller has to a source in the store. Paths, URLs, headers and passwords go no further."""

import asyncio
import contextlib
import io
import os
import re
import shutil
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stopped, StopReason, storage_stop
from ...contract.request import media
from ...contract.request.request import Request, Source
from ...network.addresses import AddressRule
from ...store import pins
from ...store.blobs import is_full
from ...store.content import digest_of
from ...store.links import NAMELESS, places_of
from ...store.tenant import Store
from ..options import Asked
from . import responses
from .unlocking import LOCKABLE, unlock, unlock_again

if TYPE_CHECKING:
    from .fetch import Fetcher

SourceLike = str | os.PathLike[str] | bytes | BinaryIO

_CHUNK_BYTES = 1 << 20


def is_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", source) is not None


def label_of(source: SourceLike) -> str | None:
    """A path as it was given, or a URL without its query and its credentials."""
    if not isinstance(source, str | os.PathLike):
        return None
    text = os.fsdecode(source).encode(errors="replace").decode()
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", text, flags=re.DOTALL) if _is_web_url(text) else text


def _is_web_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"[Hh][Tt][Tt][Pp][Ss]?://", source) is not None


class Intake:
    def __init__(self, store: Store, *, confined: bool = False, rule: AddressRule | None = None) -> None:
        """A `confined` intake serves other people, so it opens no path and no bucket with this process's rights."""
        self._store, self._confined, self.rule = store, confined, rule

    @property
    def confined(self) -> bool:
        return self._confined

    async def take(self, source: SourceLike, asked: Asked) -> Request:
        """Store the source, and give the request for it. Raises `Stopped` for a source that cannot be had."""
        if isinstance(source, list | tuple | set):
            raise TypeError("give one source; `submit_batch` takes many")
        if self._confined and isinstance(source, str | os.PathLike) and not _is_web_url(source):
            raise Stopped.of(responses.NOT_THE_WEB)
        try:
            with self._store.blobs.scratch() as copy:
                if is_url(source):
                    suffix, charset = await self._download(str(source), asked, copy)
                else:
                    suffix, charset = await asyncio.to_thread(_copy, source, copy), None
                named = not _is_web_url(source) and (isinstance(source, str | os.PathLike) or bool(suffix))
                media_type = media_type_of(copy, suffix, named=named)
                if media_type == media.HTML and suffix.lower() in media.MAYBE_HTML:
                    await asyncio.to_thread(_check_export, copy, suffix.lower())
                if charset and media_type in (media.CSV, media.HTML, media.TEXT, media.MARKDOWN):
                    await asyncio.to_thread(self._recode, copy, charset)
                places = places_of(os.fsdecode(source)) if isinstance(source, str | os.PathLike) else [NAMELESS]
                return await asyncio.to_thread(self._unlock_and_keep, copy, suffix, media_type, places, asked)
        except OSError as error:
            raise Stopped.of(storage_stop(full=is_full(error))) from None

    def restore(self, request: Request, password: str | None) -> None:
        """Put back the unlocked copy for a job that is submitted again. Without it, one that needs it says so."""
        store, source = self._store, request.source
        if source.locked:
            pins.pin(store.blobs, store.pin_of(request))
            with store.blobs.scratch() as copy:
                if password and unlock_again(store, source.locked, source.digest, copy, password):
                    store.sources.adopt(copy)

    def _unlock_and_keep(self, copy: Path, suffix: str, media_type: str, places: list[str], asked: Asked) -> Request:
        """In one thread, so that the unlocked copy is removed even if the caller has stopped waiting."""
        if asked.password and media_type in LOCKABLE:
            with self._store.blobs.scratch() as unlocked:
                if unlock(copy, unlocked, asked.password):
                    return self._keep(unlocked, media_type_of(unlocked, suffix), places, asked, copy)
        return self._keep(copy, media_type, places, asked)

    def _keep(
        self, copy: Path, media_type: str, places: list[str], asked: Asked, locked: Path | None = None
    ) -> Request:
        store = self._store
        if not (size := copy.stat().st_size):
            raise Stopped(StopReason.EMPTY, "The file is empty (0 bytes). Get a new copy of it.")
        original = locked and digest_of(locked)

        def request(digest: str) -> Request:
            return asked.request(store.tenant, Source(digest=digest, media_type=media_type, size=size, locked=original))

        def note(digest: str) -> None:
            for place in places:
                store.links.add(place, "version", digest)
            if locked:
                store.sources.adopt(locked, partial(store.links.add, digest, "locked"))
                pins.pin(store.blobs, store.pin_of(request(digest)))

        return request(store.sources.adopt(copy, note))

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from .fetch import Fetcher

        return Fetcher(self._store, self.rule)

    async def _download(self, url: str, asked: Asked, into: Path) -> tuple[str, str | None]:
        if url.startswith("s3://"):
            from . import objects

            return await asyncio.to_thread(objects.download, url, into), None
        if not _is_web_url(url):
            raise Stopped(
                StopReason.UNSUPPORTED, "Only http, https and s3 URLs can be fetched. Download the file first."
            )
        return await self._fetcher.download(url, asked.headers, into)

    def _recode(self, copy: Path, charset: str) -> None:
        """Store a download as UTF-8, since the charset that its server gave would otherwise be lost.

        One that is UTF-8 already stays as it is: many servers call everything Latin-1.
        """
        from w3lib.encoding import read_bom, resolve_encoding

        with copy.open("rb") as file:
            marked, _ = read_bom(file.read(4))
        for encoding in filter(None, (marked or "utf-8", resolve_encoding(charset))):
            with contextlib.suppress(UnicodeError, LookupError), self._store.blobs.scratch() as recoded:
                with (
                    copy.open(encoding=encoding, newline="") as old,
                    recoded.open("w", encoding="utf-8", newline="") as new,
                ):
                    shutil.copyfileobj(old, new)
                recoded.replace(copy)
                return


def media_type_of(path: Path, suffix: str, *, named: bool = False) -> str:
    with path.open("rb") as file:
        return media.sniff(file.read(media.HEAD_BYTES), suffix, named=named)


def _check_export(path: Path, suffix: str) -> None:
    with path.open("rb") as file:
        if responses.is_no_export(file.read(responses.PAGE_BYTES), suffix):
            raise Stopped.of(responses.SAVED_WEB_PAGE)


def _copy(source: SourceLike, into: Path) -> str:
    """The copy is what gets hashed, so a file that changes meanwhile cannot be stored under another's digest."""
    if isinstance(source, str | os.PathLike):
        with _open(Path(source)) as file:
            if os.fstat(file.fileno()).st_size > MAX_SOURCE_BYTES:
                raise Stopped.of(TOO_MANY_BYTES)
            return _copy(file, into)
    stream = io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    with into.open("wb") as copy:
        while chunk := _read(stream):
            if copy.tell() + len(chunk) > MAX_SOURCE_BYTES:
                raise Stopped.of(TOO_MANY_BYTES)
            copy.write(chunk)
    return Path(str(getattr(stream, "name", ""))).suffix


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except PermissionError:
        raise Stopped(StopReason.DENIED, "You may not read the file. Check its permissions.") from None
    except IsADirectoryError:
        raise Stopped(StopReason.UNSUPPORTED, "That is a folder. Name a file, or use `submit_batch`.") from None
    except (OSError, ValueError):
        raise Stopped(StopReason.NOT_FOUND, "There is no such file. Check the path.") from None


def _read(stream: BinaryIO) -> bytes:
    try:
        return stream.read(_CHUNK_BYTES)
    except OSError:
        raise Stopped(StopReason.UNREACHABLE, "The file could not be read to its end. Check its disk.") from None
