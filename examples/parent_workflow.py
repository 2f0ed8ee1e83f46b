"""A workflow of your own that converts a document as its child.

unabridged up
python examples/parent_workflow.py ADDRESS report.pdf
"""

import asyncio
import os
import sys
import uuid
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client as Temporal
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.exceptions import ActivityError, ApplicationError
from temporalio.worker import Worker

with workflow.unsafe.imports_passed_through():
    from unabridged import Client, IncompleteResult, Receipt, Start, run_document

TIMEOUT = timedelta(minutes=5)


class Documents:
    """Text stays out of history: one activity stores the source, and another reads the result."""

    def __init__(self, client: Client) -> None:
        self._client = client

    @activity.defn
    async def stage(self, path: str) -> Start:
        try:
            return await self._client.stage(path)
        except IncompleteResult as stopped:
            # Trying again will not find a mistyped path, or get past a login.
            raise ApplicationError(str(stopped), non_retryable=True) from None

    @activity.defn
    async def index(self, job_id: str) -> tuple[int, int]:
        """Pages and chunks. A mail's attachments and a zip's files are documents of their own, which `walk` gives."""
        result = await (await self._client.job(job_id)).result()
        counts = [(len(each.pages), len(each.chunks())) for each in result.walk()]
        return sum(pages for pages, _ in counts), sum(chunks for _, chunks in counts)


@workflow.defn
class IndexDocument:
    @workflow.run
    async def run(self, path: str) -> str:
        try:
            start = await workflow.execute_activity_method(Documents.stage, path, start_to_close_timeout=TIMEOUT)
        except ActivityError as error:
            return f"not indexed: {error.cause}"
        receipt: Receipt = await run_document(start)
        if not (receipt.complete and receipt.ids.job):
            return f"not indexed: {receipt.verdict}"
        pages, chunks = await workflow.execute_activity_method(
            Documents.index, receipt.ids.job, start_to_close_timeout=TIMEOUT
        )
        return f"indexed {pages} pages in {chunks} chunks"


async def main(address: str, path: str) -> None:
    namespace = os.environ.get("TEMPORAL_NAMESPACE", "default")
    temporal = await Temporal.connect(address, namespace=namespace, data_converter=pydantic_data_converter)
    documents = Documents(await Client.connect(address))
    activities = [documents.stage, documents.index]
    async with Worker(temporal, task_queue="indexing", workflows=[IndexDocument], activities=activities):
        print(
            await temporal.execute_workflow(IndexDocument.run, path, id=f"index-{uuid.uuid4()}", task_queue="indexing")
        )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
