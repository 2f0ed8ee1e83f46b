"""Our own routes."""

import asyncio
import contextlib
from datetime import UTC, datetime
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from ...contract.job.webhook import Webhook
from ...contract.receipt.receipt import Receipt
from ..explaining import explanation_page
from ..forgetting import Forgotten
from ..job import Job
from . import schemas
from .bodies import checked, is_upload, json_body, upload
from .failures import failure_of, retry_delay, temporal_is_lost
from .schemas import BudgetBody, UploadBody, UrlBody
from .service import SUBMITTING, client_of, outcome, service_of, while_connected
from .webhooks import webhook_in

router = APIRouter(prefix="/v1/jobs", tags=["jobs"], responses=schemas.ERRORS)

_ADMISSION_SECONDS = 10.0
_ADMISSION_POLL_SECONDS = 0.1
_SUBMITTED: dict[int | str, dict[str, Any]] = {
    200: {"model": Receipt, "description": "The job is complete"},
    202: {"model": Receipt, "description": "The job is open"},
}
_UPLOAD_OR_URL = schemas.body(json=UrlBody, form=schemas.form_of(UploadBody))


@router.post("", responses=_SUBMITTED, openapi_extra=_UPLOAD_OR_URL)
async def submit(request: Request) -> Response:
    """Start a job for an upload or a URL, or attach to the one that is running.

    The other routes' `job_id` is `ids.job` in the answer.
    """
    client = client_of(request)
    with service_of(request).place(client):
        if is_upload(request):
            async with upload(request) as sent:
                # A form sends the fields that were left blank.
                body = checked(UploadBody, {name: value for name, value in sent.fields.items() if value})
                webhook = await webhook_in(body, client)
                job = await client.submit(sent.file, resume=SUBMITTING, **body.options())
        else:
            body = await json_body(request, UrlBody)
            webhook = await webhook_in(body, client)
            job = await while_connected(request, client.submit(body.url, resume=SUBMITTING, **body.options()))
        return await _submitted(request, job, body, webhook)


@router.get("/{job_id}", response_model=Receipt)
async def status(request: Request, job_id: str) -> Response:
    """The job's receipt now, whatever its verdict."""
    return _told(request, await service_of(request).receipt(client_of(request), job_id))


@router.delete("/{job_id}")
async def forget(request: Request, job_id: str) -> Forgotten:
    """Remove the job's document from your store: its source, its text, its other jobs and its members."""
    client = client_of(request)
    with service_of(request).place(client):
        request.scope["job"] = (await client.job(job_id)).id
        return await client.forget(job_id)


@router.post("/{job_id}/resume", responses=_SUBMITTED, openapi_extra=schemas.body(json=BudgetBody))
async def resume(request: Request, job_id: str) -> Response:
    """Submit the job again from its stored source. Only what it lacks is converted."""
    client = client_of(request)
    with service_of(request).place(client):
        body = await json_body(request, BudgetBody)
        webhook = await webhook_in(body, client)
        return await _submitted(
            request, await client.resume(job_id, resume=SUBMITTING, **body.options()), body, webhook
        )


@router.post("/{job_id}/cancel", response_model=Receipt)
async def cancel(request: Request, job_id: str) -> Response:
    """End the job for all its callers. Its finished pages are kept."""
    return _told(request, await (await client_of(request).job(job_id)).cancel())


@router.get("/{job_id}/explain", response_class=HTMLResponse)
async def explain(request: Request, job_id: str, format: Literal["html", "json"] = "html") -> Response:
    """What changed the text and what to do about it. The page shows the text of the pages at fault."""
    job = await client_of(request).job(job_id)
    explanation = await job.explain()
    if temporal_is_lost(explanation.receipt):
        raise failure_of(explanation.receipt, datetime.now(UTC))
    if format == "json":
        return Response(explanation.model_dump_json(), media_type="application/json")
    found = await outcome(request, job, 0) if explanation.receipt.continuation.state == "finished" else None
    return HTMLResponse(await asyncio.to_thread(lambda: "".join(explanation_page(explanation, found))))


async def _submitted(request: Request, job: Job, body: BudgetBody, webhook: Webhook | None) -> Response:
    if webhook:
        await job.notify(webhook)
    if body.if_busy == "reject" and not body.wait:
        await _admitted_or_refused(job)
    receipt, now = (await outcome(request, job, body.wait)).receipt, datetime.now(UTC)
    headers = {"Location": f"{router.prefix}/{job.id}"}
    if receipt.complete:
        return _json(receipt, 200, headers)
    if receipt.continuation.server_state in ("closed", "unknown"):
        raise failure_of(receipt, now)
    return _json(receipt, 202, headers | {"Retry-After": str(retry_delay(receipt, now))})


async def _admitted_or_refused(job: Job) -> None:
    """A caller who would rather be refused than queued wants to hear it in this answer."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_ADMISSION_SECONDS):
            while (now := await job.receipt()).verdict is None and now.continuation.stage != "convert":
                await asyncio.sleep(_ADMISSION_POLL_SECONDS)


def _told(request: Request, receipt: Receipt) -> Response:
    request.scope["job"] = receipt.ids.job
    if temporal_is_lost(receipt):
        raise failure_of(receipt, datetime.now(UTC))
    return _json(receipt)


def _json(receipt: Receipt, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(receipt.model_dump_json(), status, headers, "application/json")
