"""What Temporal itself shows of a job: its memo, its current details and its search attributes."""

from typing import Any

from temporalio import workflow
from temporalio.common import SearchAttributeKey, SearchAttributeUpdate

from ..contract import names
from ..contract.job import labels, report
from ..contract.job.state import JobState
from ..contract.receipt.receipt import Receipt


def memo_of(job: JobState) -> dict[str, Any]:
    standing = report.standing_of(job)
    return {names.STANDING: standing, "summary": labels.of_job(job), "verdict": standing.verdict or "none yet"}


def show_progress(job: JobState) -> None:
    """It writes no event, so it may be called at every step."""
    workflow.set_current_details(labels.of_progress(job, report.verdict_of(job)))


def show_standing(job: JobState, receipt: Receipt) -> None:
    workflow.upsert_memo(memo_of(job))
    # Upserting an attribute that is not registered would stall the workflow.
    if job.setup and job.setup.searchable:
        values = (receipt.verdict, receipt.classification, receipt.timeout.source if receipt.timeout else None)
        shown = workflow.info().typed_search_attributes
        updates: list[SearchAttributeUpdate[str]] = []
        for name, value in zip(names.SEARCH_ATTRIBUTES, values, strict=True):
            if shown.get(key := SearchAttributeKey.for_keyword(name)) != value:
                updates.append(key.value_set(str(value)) if value else key.value_unset())
        workflow.upsert_search_attributes(updates)  # pyright: ignore[reportUnknownMemberType]
