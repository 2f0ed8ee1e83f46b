"""Jobs as plain values, for the tests of decisions."""

from datetime import UTC, datetime

from unabridged.contract.job.estimate import Costs
from unabridged.contract.job.pacing import Pacing
from unabridged.contract.job.state import JobState
from unabridged.contract.job.tasks import Setup
from unabridged.contract.page.ranges import PageSet
from unabridged.contract.page.records import PageClass
from unabridged.contract.page.survey import Shape, Survey
from unabridged.contract.request.budgets import Budgets
from unabridged.contract.request.profile import Profile
from unabridged.contract.request.request import Caller, Request, Source

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def request(**changes):
    source = Source(digest="a" * 64, media_type="application/pdf", size=1000)
    return Request(source=source, caller=Caller(operation="first")).but(**changes)


def job(pages=10, *, page_seconds=1.0, profile=None, children=2, **budgets):
    """A job of scanned pages that has been inspected and estimated."""
    asked = request(profile=profile or Profile(), caller=Caller(operation="first", budgets=Budgets(**budgets)))
    return JobState.new(asked, "run", NOW).but(
        setup=Setup(engines={}, fingerprint="engines", pacing=Pacing(), costs=Costs()),
        lookup="miss",
        stage="convert",
        shape=Shape(media_type="application/pdf", total=pages),
        survey=Survey(
            classes={PageClass.SCANNED: PageSet.span(1, pages)}, work={PageClass.SCANNED: pages * page_seconds}
        ),
        estimate=pages * page_seconds,
        children=children,
    )
