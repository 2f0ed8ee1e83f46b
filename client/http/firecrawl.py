"""Firecrawl's document routes."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from fastapi import APIRouter, Request, Response

from ...contract.job.callers import addressed
from ...contract.job.state import Start
from ...contract.page.result import Page
from ...contract.receipt.receipt import Receipt
from ...contract.request import media
from ...render.output import notices
from ...render.output.markdown import markdown, member_heading, with_margins
from ..client import Client
from ..connection import UNREACHABLE
from ..continuation import Resume, after_waiting
from ..job import Job
from ..options import Options, read_options
from ..result import Result
from . import firecrawl_options, schemas, unkept
from .bodies import checked, json_body, upload
from .failures import LEAST_DELAY_SECONDS, MOST_DELAY_SECONDS, Failure, firecrawl_failure_of, plain_timeout
from .firecrawl_options import ParseOptions, ScrapeOptions
from .resuming import Scrape
from .service import SUBMITTING, client_of, outcome, service_of, while_connected

router = APIRouter(prefix="/v2", tags=["Firecrawl"], responses=schemas.ERRORS)

_SCRAPE_SECONDS = 120.0
_THEIR_RESUMING = Resume(min_delay_seconds=LEAST_DELAY_SECONDS, max_delay_seconds=MOST_DELAY_SECONDS)


@router.post("/scrape", openapi_extra=schemas.body(json=ScrapeOptions))
async def scrape(request: Request) -> Response:
    """Convert the document at a URL. After a 408 with `processing_continues`, send the same request again."""
    client, start = client_of(request), time.monotonic()
    with service_of(request).place(client):
        options = await json_body(request, ScrapeOptions)
        ours = _translated(options) | Options(headers=options.headers)
        operation = read_options(ours).caller.operation
        budget = options.timeout / 1000 if options.timeout else _SCRAPE_SECONDS
        whole = Scrape(client, options)
        job = await whole.earlier_job()
        async with _keeping_as_asked(request, options, whole) as own:
            if job is None:
                try:
                    async with asyncio.timeout(budget - (time.monotonic() - start)):
                        staged = await while_connected(request, own.stage(options.url, **ours))
                except TimeoutError:
                    raise plain_timeout("The download had not ended, so no job was started.") from None
                job = await own.start(_whole_unless_pdf(staged), resume=SUBMITTING)
            result, receipt = await _waited(request, job, budget, start)
            now = datetime.now(UTC)
            if whole.resumes:
                receipt = addressed(receipt, operation)
                waited = round((now - whole.started).total_seconds(), 3)
                counted = receipt.continuation.but(resume_ordinal=whole.resumes, cumulative_wait_seconds=waited)
                receipt = receipt.but(continuation=counted)
            await whole.note(receipt, now, None if own is client else own.tenant)
            return await _answer(result, receipt, options, options.url, now)


@router.post("/parse", openapi_extra=schemas.body(form={"options": schemas.reference(ParseOptions)}))
async def parse(request: Request) -> Response:
    """Convert an upload. With no `timeout`, this waits for as long as the job provably goes on."""
    with service_of(request).place(client_of(request)):
        async with AsyncExitStack() as stack:
            async with upload(request) as sent:
                options, start = checked(ParseOptions, sent.fields.get("options", ""), "options"), time.monotonic()
                own = await stack.enter_async_context(_keeping_as_asked(request, options))
                staged = await own.stage(sent.file, **_translated(options))
            job = await own.start(_whole_unless_pdf(staged), resume=SUBMITTING)
            result, receipt = await _waited(request, job, options.timeout and options.timeout / 1000, start)
            return await _answer(result, receipt, options, sent.name, datetime.now(UTC))


@router.get("/parse/formats")
async def formats() -> dict[str, Any]:
    """The kinds of file that `parse` reads."""
    return {"success": True, "data": {"formats": firecrawl_options.formats()}}


@asynccontextmanager
async def _keeping_as_asked(
    request: Request, options: ParseOptions, whole: Scrape | None = None
) -> AsyncGenerator[Client]:
    """The client to convert with. What cannot be removed now, the service's upkeep removes later."""
    if options.store_in_cache is not False:
        yield client_of(request)
        return
    own = service_of(request).passing(client_of(request), whole and whole.tenant)
    try:
        yield own
    finally:
        if not (whole and whole.awaited):
            with suppress(*UNREACHABLE, OSError):
                await unkept.discard(own)


def _whole_unless_pdf(staged: Start) -> Start:
    """`maxPages` is the PDF parser's option, and only the stored bytes show what a source is."""
    request = staged.request
    return staged if request.source.media_type == media.PDF else staged.but(request=request.but(pages=None))


def _translated(options: ParseOptions) -> Options:
    if problem := options.unhonoured():
        raise Failure(400, "unsupported_option", problem)
    # These callers give up within minutes, so a job that could only be scheduled for later is refused as overload.
    pdf = options.pdf
    return Options(profile=pdf.profile, pages=pdf.range, refresh=options.max_age == 0, if_busy="reject", password="")


async def _waited(request: Request, job: Job, budget: float | None, start: float) -> tuple[Result, Receipt]:
    result = await outcome(request, job, budget and max(0.0, budget - (time.monotonic() - start)))
    return result, after_waiting(result.receipt, budget, _THEIR_RESUMING, resumes=0, waited=time.monotonic() - start)


async def _answer(result: Result, receipt: Receipt, options: ParseOptions, source: str, now: datetime) -> Response:
    if not receipt.complete:
        raise firecrawl_failure_of(receipt, now)
    return Response(await asyncio.to_thread(_success, result, receipt, options, source), media_type="application/json")


def _success(result: Result, receipt: Receipt, options: ParseOptions, source: str) -> bytes:
    pages = list(with_margins(result.pages) if options.only_main_content is False else result.pages)
    data: dict[str, Any] = {
        "markdown": "".join((_with_their_markers if options.pdf.page_markers else markdown)(pages, receipt)),
        "metadata": firecrawl_options.metadata(receipt, source),
    }
    for member in islice(result.walk(), 1, None):
        data["markdown"] += member_heading(member.source or "") + member.markdown
    if warning := firecrawl_options.warning(receipt):
        data["warning"] = warning
    if options.pdf.by_page:
        data["pages"] = [
            {"pageNumber": page.number, "markdown": page.markdown, "state": page.state, "route": page.route}
            for page in pages
        ]
    return json.dumps({"success": True, "data": data}).encode()


def _with_their_markers(pages: list[Page], receipt: Receipt) -> Iterator[str]:
    """Firecrawl marks only between pages, and with a rule, which its users split on."""
    first, *later = pages
    yield "\n\n".join([*notices.opening(receipt), first.markdown])
    for page in later:
        yield f"\n\n---\n\n<!-- page {page.number} -->\n\n{page.markdown}"
    yield "\n"
