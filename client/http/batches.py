"""The routes for batches, and for the members of a container."""

import asyncio
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from ...contract.receipt import account
from ...contract.receipt.batch import BatchReceipt
from ...contract.request import identity
from ...store.tenant import Store
from . import schemas
from .bodies import checked, is_upload, json_body, uploads
from .failures import LEAST_DELAY_SECONDS, Failure
from .schemas import MOST_IN_A_BATCH, BatchBody, UploadBody
from .service import client_of, service_of, while_connected
from .webhooks import webhook_in

router = APIRouter(prefix="/v1", tags=["batches"], responses=schemas.ERRORS)

_Cursor = Annotated[int, Query(ge=0, description="The `next` of the answer before.")]
_PageSize = Annotated[int, Query(ge=1, le=1000, description="How many to give at most.")]


class ListedDocument(BaseModel):
    name: str
    job: str | None = None
    verdict: str | None = None
    reason: str | None = None


class DocumentList(BaseModel):
    documents: list[ListedDocument]
    next: int | None


@router.post(
    "/batches",
    response_model=BatchReceipt,
    status_code=202,
    openapi_extra=schemas.body(json=BatchBody, form=schemas.form_of(UploadBody), many=True),
)
async def submit(request: Request) -> Response:
    """Start a batch for uploads or URLs, or attach to the one that is running. Its id is `batch` in the answer."""
    client = client_of(request)
    with service_of(request).place(client):
        if is_upload(request):
            async with uploads(request, MOST_IN_A_BATCH) as sent:
                body = checked(UploadBody, {name: value for name, value in sent[0].fields.items() if value})
                webhook = await webhook_in(body, client)
                batch = await client.submit_batch([each.file for each in sent], **body.options())
        else:
            body = await json_body(request, BatchBody)
            webhook = await webhook_in(body, client)
            batch = await while_connected(request, client.submit_batch(body.urls, **body.options()))
        if webhook:
            await batch.notify(webhook)
        receipt = await while_connected(request, batch.wait(caller_budget=body.wait))
    headers = {"Location": f"{router.prefix}/batches/{batch.id}"}
    if receipt.state == "finished":
        return _json(receipt, 200, headers)
    return _json(receipt, 202, headers | {"Retry-After": str(LEAST_DELAY_SECONDS)})


@router.get("/batches/{batch_id}", response_model=BatchReceipt)
async def status(request: Request, batch_id: str) -> Response:
    """The batch's receipt now."""
    return _told(await (await client_of(request).batch(batch_id)).receipt())


@router.post("/batches/{batch_id}/cancel", response_model=BatchReceipt)
async def cancel(request: Request, batch_id: str) -> Response:
    """Start no more documents, and cancel those that the batch started."""
    return _told(await (await client_of(request).batch(batch_id)).cancel())


@router.get("/batches/{batch_id}/documents")
async def documents(request: Request, batch_id: str, start: _Cursor = 0, limit: _PageSize = 100) -> DocumentList:
    """Each document's name, job and verdict so far. Its text is at its job's `/result`."""
    batch = await client_of(request).batch(batch_id)
    return await asyncio.to_thread(_listed, client_of(request).store, batch.id, start, limit)


@router.get("/jobs/{job_id}/members", tags=["jobs"])
async def members(request: Request, job_id: str, start: _Cursor = 0, limit: _PageSize = 100) -> DocumentList:
    """The files directly inside a zip, a mail or a PDF, once its job has ended."""
    lines = (await service_of(request).receipt(client_of(request), job_id)).members
    if not (lines and lines.batch):
        return DocumentList(documents=[], next=None)
    return await asyncio.to_thread(_listed, client_of(request).store, lines.batch, start, limit)


def _listed(store: Store, batch: str, start: int, limit: int) -> DocumentList:
    stored, found = store.batch(batch), list[ListedDocument]()
    try:
        entries = [*islice(stored.entries(start), limit + 1)]
    except FileNotFoundError:
        raise Failure(410, "result_lost", "Its list is not in the store.") from None
    for index, entry in entries[:limit]:
        receipt = entry.stopped or (entry.request and stored.outcome(index))
        reason = account.reason(receipt) if receipt else "not_finished" if entry.request else "skipped"
        job = entry.request and identity.job_id(entry.request)
        found.append(ListedDocument(name=entry.name, job=job, verdict=receipt and receipt.verdict, reason=reason))
    return DocumentList(documents=found, next=start + limit if entries[limit:] else None)


def _told(receipt: BatchReceipt) -> Response:
    if receipt.state == "unknown":
        raise Failure(503, "temporal_unavailable", receipt.problem or "")
    return _json(receipt)


def _json(receipt: BatchReceipt, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(receipt.model_dump_json(), status, headers, "application/json")
