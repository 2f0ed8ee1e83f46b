"""From whatever the caller has to a source in the store. Paths, URLs, headers and passwords go no further."""

import asyncio
import contextlib
import io
import json
import os
import re
import shutil
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stop, Stopped, StopReason, storage_stop
from ...contract.request import media
from ...contract.request.request import Request, Source
from ...network.addresses import AddressRule
from ...store.blobs import is_full
from ...store.tenant import Store
from ..options import Asked
from . import responses

if TYPE_CHECKING:
    from .fetch import Fetcher

SourceLike = str | os.PathLike[str] | bytes | BinaryIO

_CHUNK_BYTES = 1 << 20
_UNLOCK_SECONDS = 600
_LOCKABLE = (media.PDF, media.OLE)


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
                media_type = media_type_of(copy, suffix)
                if media_type == media.HTML and suffix.lower() in media.MAYBE_HTML:
                    await asyncio.to_thread(_check_export, copy, suffix.lower())
                if asked.password and media_type in _LOCKABLE:
                    await self._unlock(copy, asked.password)
                    media_type = media_type_of(copy, suffix)
                if charset and media_type in (media.CSV, media.HTML, media.TEXT, media.MARKDOWN):
                    await asyncio.to_thread(self._recode, copy, charset)
                if not (size := copy.stat().st_size):
                    raise Stopped(StopReason.EMPTY, "The file is empty (0 bytes). Get a new copy of it.")
                digest = await asyncio.to_thread(self._store.sources.adopt, copy)
        except OSError as error:
            raise Stopped.of(storage_stop(full=is_full(error))) from None
        return asked.request(self._store.tenant, Source(digest=digest, media_type=media_type, size=size))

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

    async def _unlock(self, copy: Path, password: str) -> None:
        """In a process of its own, so that a hostile file cannot take the caller's program down."""
        module = f"{__name__.partition('.')[0]}.convert.unlock"
        with self._store.blobs.scratch() as unlocked:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", module, copy, unlocked),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
            )
            try:
                async with asyncio.timeout(_UNLOCK_SECONDS):
                    output, _ = await process.communicate(password.encode(errors="surrogateescape"))
            except TimeoutError:
                output = b""
            finally:
                if process.returncode is None:
                    process.kill()
                    await process.wait()
            if process.returncode or not output:
                raise Stopped(StopReason.MALFORMED, "The file could not be unlocked. Get a new copy of it.")
            answer = json.loads(output.splitlines()[-1])
            if "stop" in answer:
                raise Stopped.of(Stop.model_validate(answer["stop"]))
            if answer["unlocked"]:
                unlocked.replace(copy)


def media_type_of(path: Path, suffix: str) -> str:
    with path.open("rb") as file:
        return media.sniff(file.read(media.HEAD_BYTES), suffix)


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
