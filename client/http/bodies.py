"""Request bodies, each read under a limit: JSON into memory, and an upload onto disk."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncGenerator, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, BinaryIO, TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.types import Message

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.request import media
from .errors import bad_request, invalid
from .failures import Failure

_Model = TypeVar("_Model", bound=BaseModel)

_JSON_BYTES = 256 * 1024
_MOST_FIELDS = 20
_SILENCE_SECONDS = 60.0
_TEXT_SUFFIXES = {media.CSV: ".csv", media.HTML: ".html", media.TEXT: ".txt", media.MARKDOWN: ".md", media.MAIL: ".eml"}


@dataclass(frozen=True)
class Upload:
    file: BinaryIO
    name: str
    fields: dict[str, str]


class _Named:
    """The SDK tells CSV from HTML by a file's name, and a spooled file has none."""

    def __init__(self, file: BinaryIO, name: str, label: str) -> None:
        self.read, self.name, self.label = file.read, name, label


def is_upload(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


def checked(model: type[_Model], given: str | bytes | dict[str, Any], whole: str = "the body") -> _Model:
    try:
        return model.model_validate(given) if isinstance(given, dict) else model.model_validate_json(given or "{}")
    except ValidationError as error:
        raise invalid(error.errors(), whole) from None


def refuse_repeats(names: Iterable[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise bad_request(f"{twice[0]}: it is given more than once")


async def json_body(request: Request, model: type[_Model]) -> _Model:
    message = f"A JSON body holds at most {_JSON_BYTES // 1024} KiB. Send a file as multipart/form-data."
    return checked(model, await _limited(request, _JSON_BYTES, message).body())


@contextlib.asynccontextmanager
async def upload(request: Request) -> AsyncGenerator[Upload]:
    async with uploads(request, 1) as (one,):
        yield one


@contextlib.asynccontextmanager
async def uploads(request: Request, most: int) -> AsyncGenerator[list[Upload]]:
    """Together they are held to the limit on one source."""
    limited = _limited(request, MAX_SOURCE_BYTES + _JSON_BYTES, TOO_MANY_BYTES.message)
    what = "one document" if most == 1 else f"up to {most} documents, each"
    wanted = bad_request(f"Send multipart/form-data with {what} as a file in the part `file`.")
    if not is_upload(request):
        raise wanted
    async with limited.form(max_files=most + 1, max_fields=_MOST_FIELDS, max_part_size=_JSON_BYTES) as form:
        parts = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
        if not parts or len(parts) > most or len(parts) < len(form.getlist("file")):
            raise wanted
        refuse_repeats(key for key, _ in form.multi_items() if key != "file")
        fields = {key: await _text(key, value) for key, value in form.items() if key != "file"}
        yield [_upload_of(part, fields) for part in parts]


def _upload_of(part: UploadFile, fields: dict[str, str]) -> Upload:
    name = part.filename or ""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in media.DOCUMENT_SUFFIXES:
        suffix = _TEXT_SUFFIXES.get((part.content_type or "").partition(";")[0].strip().lower(), "")
    file: Any = _Named(part.file, f"upload{suffix}", name)
    return Upload(file, name, fields)


async def _text(name: str, value: str | UploadFile) -> str:
    """JavaScript sends a field that was given a content type, such as JSON's, as a file."""
    if isinstance(value, str):
        return value
    if (value.size or 0) > _JSON_BYTES:
        raise bad_request(f"{name}: only the part `file` may hold a document")
    return (await value.read()).decode("utf-8-sig", errors="replace")


def _limited(request: Request, limit: int, message: str) -> Request:
    """A length that is announced is refused before the body is read, and any other as it passes the limit."""
    received = 0

    async def receive() -> Message:
        nonlocal received
        try:
            async with asyncio.timeout(_SILENCE_SECONDS):
                piece = await request.receive()
        except TimeoutError:
            raise Failure(408, "body_stalled", "The request's body stopped arriving. Send it again.") from None
        received += len(piece.get("body", b""))
        if received > limit:
            raise Failure(413, TOO_MANY_BYTES.reason, message)
        return piece

    if int(request.headers.get("content-length", 0)) > limit:
        raise Failure(413, TOO_MANY_BYTES.reason, message)
    return Request(request.scope, receive)
