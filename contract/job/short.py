"""A short job in one claim: its inspection goes on to convert and assemble it."""

from ..page.coverage import Coverage
from ..page.ranges import PageSet
from .admission import check_shape
from .state import requested_pages
from .tasks import Assemble, Convert, Inspect, Outcome, PageBatch

SHORT_JOB_BYTES = 1024**2
SHORT_JOB_PAGES = PageSet.span(1, 64)
SHORT_JOB_LEASES = 3
"""One for each of its three steps."""
_SHORT_JOB_SECONDS = 0.25


def conversion_after(task: Inspect, found: Outcome) -> Convert | None:
    """None unless one batch would be the whole of the job: a single page, or too little to share among children."""
    setup, shape, survey = task.finishing, found.shape, found.survey
    if not (setup and shape and survey and len(survey.classes) == 1):
        return None
    pages, (page_class,) = requested_pages(task.request, shape), survey.classes
    if pages != survey.pages or pages - SHORT_JOB_PAGES or check_shape(shape, pages):
        return None
    if len(pages) > (setup.pacing.batch_pages or len(pages)):
        return None
    seconds = len(pages) * setup.costs.page_seconds(survey, page_class)
    if seconds > (setup.pacing.batch_seconds if len(pages) == 1 else _SHORT_JOB_SECONDS):
        return None
    common = {name: getattr(task, name) for name in ("request", "fingerprint", "epoch", "lease_seconds")}
    return Convert(
        **common,
        batch=PageBatch(pages=pages, page_class=page_class, lease_seconds=task.lease_seconds),
        checkpoint_seconds=setup.pacing.checkpoint_seconds,
        assembly=Assemble(**common, shape=shape, requested=pages, gaps=Coverage()),
    )
