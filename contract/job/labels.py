"""How a job reads in Temporal's UI. No label holds a name or any of the document's text."""

from ..page.records import PageClass
from ..receipt.account import name_pages
from ..request.request import Request
from .state import JobState
from .tasks import Batch

_ROUTES = {PageClass.DIGITAL: "text", PageClass.SCANNED: "ocr", PageClass.MIXED: "text+ocr", PageClass.OFFICE: "office"}


def of_request(request: Request) -> str:
    """The run's fixed summary, which is written before anyone has opened the file."""
    pages = "all pages" if request.pages is None else name_pages(request.pages, "page")
    source = request.source
    return f"{source.media_type}, {source.size / 1e6:.2f} MB, {pages}, {request.profile.name} profile"[:190]


def of_job(job: JobState) -> str:
    classification = (
        job.candidate.classification if job.lookup == "hit" and job.candidate else job.survey.classification
    )
    if job.shape is None or job.requested is None or classification is None:
        return of_request(job.request)
    count = len(job.requested)
    return f"{classification}, {count} {job.shape.unit}{'s' * (count != 1)}, {job.request.profile.name} profile"


def of_progress(job: JobState) -> str:
    done = f": {len(job.coverage.read)} of {len(job.requested)} done" if job.requested else ""
    return f"**{of_job(job)}**\n\n{'finished' if job.finished else job.stage}{done}"


def of_batch(job: JobState, batch: Batch) -> str:
    pages = name_pages(batch.pages, job.shape.unit if job.shape else "page")
    return f"{pages} by {'quick ' if batch.quick else ''}{_ROUTES[batch.page_class]}{', alone' if batch.fresh else ''}"
