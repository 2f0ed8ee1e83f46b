"""Request bodies, each read under a limit: JSON into memory, and an upload onto disk."""

import contextlib
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, BinaryIO, TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.types import Message

from ...contract import media
from ...contract.admission import TOO_MANY_BYTES
from ...contract.failures import Failure
from ...contract.limits import MAX_SOURCE_BYTES
from .errors import bad_request, invalid

_Model = TypeVar("_Model", bound=BaseModel)

_JSON_BYTES = 256 * 1024
_MOST_FIELDS = 20
_TEXT_SUFFIXES = {media.CSV: ".csv", media.HTML: ".html"}


@dataclass(frozen=True)
class Upload:
    file: BinaryIO
    name: str
    fields: dict[str, str]


class _Named:
    """The SDK tells CSV from HTML by a file's name, and a spooled file has none."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.read, self.name = file.read, name


def is_upload(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


def checked(model: type[_Model], given: str | bytes | dict[str, Any]) -> _Model:
    try:
        return model.model_validate(given) if isinstance(given, dict) else model.model_validate_json(given or "{}")
    except ValidationError as error:
        raise invalid(error.errors()) from None


async def json_body(request: Request, model: type[_Model]) -> _Model:
    message = f"A JSON body holds at most {_JSON_BYTES // 1024} KiB. Send a file as multipart/form-data."
    return checked(model, await _limited(request, _JSON_BYTES, message).body())


@contextlib.asynccontextmanager
async def upload(request: Request) -> AsyncGenerator[Upload]:
    limited = _limited(request, MAX_SOURCE_BYTES + _JSON_BYTES, TOO_MANY_BYTES.message)
    wanted = bad_request("Send multipart/form-data with the document as a file in the part `file`.")
    if not is_upload(request):
        raise wanted
    async with limited.form(max_files=1, max_fields=_MOST_FIELDS, max_part_size=_JSON_BYTES) as form:
        if not isinstance(part := form.get("file"), UploadFile):
            raise wanted
        name = part.filename or ""
        suffix = PurePosixPath(name).suffix.lower()
        if suffix not in media.DOCUMENT_SUFFIXES:
            suffix = _TEXT_SUFFIXES.get((part.content_type or "").partition(";")[0].strip().lower(), "")
        file: Any = _Named(part.file, f"upload{suffix}")
        yield Upload(file, name, {key: value for key, value in form.items() if isinstance(value, str)})


def _limited(request: Request, limit: int, message: str) -> Request:
    """A length that is announced is refused before the body is read, and any other as it passes the limit."""
    received = 0

    async def receive() -> Message:
        nonlocal received
        piece = await request.receive()
        received += len(piece.get("body", b""))
        if received > limit:
            raise Failure(413, TOO_MANY_BYTES.reason, message)
        return piece

    if int(request.headers.get("content-length", 0)) > limit:
        raise Failure(413, TOO_MANY_BYTES.reason, message)
    return Request(request.scope, receive)
