"""How a job reads in Temporal's UI. No label holds a name or any of the document's text."""

from ..page.records import PageClass, PageState
from ..receipt.account import name_pages
from ..receipt.batch import BatchReceipt
from ..request.request import Request
from .state import JobState
from .tasks import PageBatch

_FAULTS = (PageState.DAMAGED, PageState.DOUBTFUL, PageState.MISSING)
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


def of_progress(job: JobState, verdict: str | None) -> str:
    coverage, state = job.coverage, "finished" if job.finished else job.stage
    done = f": {len(coverage.read)} of {len(job.requested)} read" if job.requested else ""
    unit = job.shape.unit if job.shape else "page"
    faults = "".join(f"; {each}: {name_pages(pages, unit)}" for each in _FAULTS if (pages := coverage.having(each)))
    ending = [f"stopped: {job.stop.reason}"] if job.stop else [f"verdict: {verdict}"] if verdict else []
    return "\n\n".join([f"**{of_job(job)}**", f"{'cancelled, ' * job.cancelled}{state}{done}{faults}", *ending])


def of_many(batch: BatchReceipt) -> str:
    state = f"{'cancelled, ' * batch.cancelled}{batch.state}"
    verdicts = "".join(f"\n- {count:,} {verdict}" for verdict, count in sorted(batch.verdicts.items()))
    # A document that was cancelled has ended too, and is not done.
    count, word = (batch.whole, "complete") if batch.cancelled else (batch.done, "done")
    return f"**{state}: {count:,} of {batch.total:,} documents {word}, {batch.open} open**\n{verdicts}"


def of_batch(job: JobState, batch: PageBatch) -> str:
    pages = name_pages(batch.pages, job.shape.unit if job.shape else "page")
    return f"{pages} by {'quick ' if batch.quick else ''}{_ROUTES[batch.page_class]}{', alone' if batch.fresh else ''}"
