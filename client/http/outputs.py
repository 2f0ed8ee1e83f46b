"""The routes that give what `extract` prints, and what it writes."""

import asyncio
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, Field

from ...contract.errors import SourceGone
from ...render.output.formats import Form
from ...store.tenant import Store
from ..forms import TextOptions, read_form
from ..members import as_one_value, one_after_another
from ..options import BadOption
from ..outputs.destination import Destination
from ..outputs.folder_place import FolderPlace
from ..result import Result, stored_result
from . import schemas
from .failures import Failure, failure_of
from .schemas import LONGEST_WAIT_SECONDS
from .service import client_of, outcome, service_of

router = APIRouter(prefix="/v1/jobs", tags=["jobs"], responses=schemas.ERRORS)

_BLOCK_SIZE = 64 * 1024
_MEDIA_TYPES = {"markdown": "text/markdown", "json": "application/json", "chunks": "application/x-ndjson"}
_ZIP = "application/zip"
_STEM = "document"


class OutputQuery(Form):
    model_config = ConfigDict(defer_build=False)

    partial: bool = Field(default=False, description="Also give incomplete text, with its notices.")
    wait: float = Field(default=0, ge=0, le=LONGEST_WAIT_SECONDS, description="Seconds to wait for it.")


class ResultQuery(OutputQuery):
    members: bool = Field(default=True, description="False gives only a container's own text.")


@router.get(
    "/{job_id}/result",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
async def result(request: Request, job_id: str, query: Annotated[ResultQuery, Query()]) -> Response:
    """The text, with a container's members. Unless `partial` is set, any verdict but a complete one is an error."""
    form = await _form(request, query)
    if beside := form.model_dump(exclude_defaults=True).keys() - TextOptions.__annotations__.keys():
        raise BadOption(min(beside), "it gives files beside the text, so ask for the job's /files")
    found = await _found(request, job_id, query, members=query.members)
    if query.members and found.receipt.members:
        pieces = (as_one_value if form.format == "json" else one_after_another)(found, form)
    else:
        pieces = found.stream(form, partial=True)
    return StreamingResponse(_in_blocks(pieces), headers=_headers(found), media_type=_MEDIA_TYPES[form.format])


@router.get("/{job_id}/files", response_class=Response, responses={200: {"content": {_ZIP: {}}}})
async def files(
    request: Request,
    job_id: str,
    query: Annotated[OutputQuery, Query()],
    unabridged_password: Annotated[str, Header(description="For a locked file's figures, in UTF-8.")] = "",
) -> Response:
    """A zip of what `extract -o` writes: the text, the receipt, any figures and tables, and a container's members."""
    form, client = await _form(request, query), client_of(request)
    password = unabridged_password.encode("latin-1").decode(errors="surrogateescape")
    found = await _found(request, job_id, query, members=True)
    with service_of(request).place(client):
        try:
            blocks = _zipped(client.store, found, form, password)
            await asyncio.to_thread(next, blocks)
        except SourceGone as error:
            hint = " The header Unabridged-Password takes it." * bool(found.receipt.ids.locked)
            raise Failure(410, "source_gone", f"{error}{hint}") from None
    headers = _headers(found) | {"Content-Disposition": f'attachment; filename="{job_id}.zip"'}
    return StreamingResponse(blocks, headers=headers, media_type=_ZIP)


async def _form(request: Request, query: OutputQuery) -> Form:
    """A caller's own choice of tokenizer would have the service open any path, or download any model."""
    if query.tokenizer is not None and query.tokenizer not in (offered := service_of(request).tokenizers):
        known = f"it offers {', '.join(offered)}" if offered else "its operator names them with `serve --tokenizer`"
        raise BadOption("tokenizer", f"this service does not have that one; {known}")
    return await asyncio.to_thread(read_form, query.model_dump()) if query.tokenizer else read_form(query.model_dump())


async def _found(request: Request, job_id: str, query: OutputQuery, *, members: bool) -> Result:
    found = await outcome(request, await client_of(request).job(job_id), query.wait)
    receipt = found.receipt
    if query.partial and receipt.ids.result is not None and receipt.continuation.state == "finished":
        return found
    # A complete container's member may have been forgotten or pruned since.
    documents = found.walk() if members and receipt.members else [found]
    if lacking := await asyncio.to_thread(next, (each for each in documents if not each.complete), None):
        raise failure_of(lacking.receipt, datetime.now(UTC))
    return found


def _headers(found: Result) -> dict[str, str]:
    return {"Unabridged-Verdict": str(found.receipt.verdict), "Unabridged-Scope": found.receipt.scope}


def _zipped(store: Store, found: Result, form: Form, password: str) -> Iterator[bytes]:
    """The first block is empty, and comes once nothing can fail but the sending."""
    with tempfile.TemporaryFile() as packed:
        with tempfile.TemporaryDirectory(prefix="unabridged-") as folder, zipfile.ZipFile(packed, "w") as archive:
            destination = Destination(FolderPlace(folder), store, found.receipt.pages.asked, form)
            for _ in destination.write_all(_STEM, stored_result(store, found.receipt, password)):
                pass
            for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                archive.write(path, path.relative_to(folder), zipfile.ZIP_DEFLATED)
        packed.seek(0)
        yield b""
        yield from iter(lambda: packed.read(_BLOCK_SIZE), b"")


def _in_blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Each step runs in a thread, off the event loop, and a step for every paragraph would cost more than the text."""
    block: list[str] = []
    size = 0
    for piece in pieces:
        block.append(piece)
        size += len(piece)
        if size >= _BLOCK_SIZE:
            yield "".join(block)
            block, size = [], 0
    yield "".join(block)
