import socket
from pathlib import Path

import pytest
from support import documents, web
from support.rig import HISTORY_EVENTS
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer

from unabridged.worker.failures import DATA_CONVERTER
from unabridged.worker.serve import WORKFLOW_RUNNER
from unabridged.workflows.batch import BatchWorkflow
from unabridged.workflows.document import DocumentWorkflow
from unabridged.workflows.webhook import WebhookWorkflow

SAVED = sorted((Path(__file__).parent.parent / "saved").glob("*/histories/*.json"))


async def replay(history):
    workflows = [DocumentWorkflow, BatchWorkflow, WebhookWorkflow]
    replayer = Replayer(workflows=workflows, data_converter=DATA_CONVERTER, workflow_runner=WORKFLOW_RUNNER)
    return (await replayer.replay_workflow(history, raise_on_replay_failure=False)).replay_failure


@pytest.mark.parametrize("path", SAVED or [None], ids=lambda path: path and f"{path.parts[-3]}-{path.stem}")
async def test_saved_histories_replay(path):
    assert await replay(WorkflowHistory.from_json("saved", path.read_text())) is None


async def test_twenty_thousand_pages_complete_in_runs_of_bounded_history(bare_rig):
    async with bare_rig.worker(batch_pages=250, inspection_pages=250):
        result = await bare_rig.client.extract(documents.long_pdf(20_000))

    assert (result.receipt.pages.accepted, result.receipt.pages.duplicates) == (20_000, 0)
    assert result.receipt.continuation.new_compute
    assert result.markdown.split("\n\n") == [*map(documents.marker, range(1, 20_000)), documents.marker(20_000) + "\n"]
    histories = await bare_rig.histories(result.receipt.ids.job)
    assert len(histories) > 2
    for history in histories:
        assert len(history.events) < HISTORY_EVENTS + 100
        assert await replay(history) is None


async def test_history_holds_no_text_path_url_header_password_or_host(rig):
    path = rig.folder / "CONFIDENTIAL.pdf"
    path.write_bytes(rig.scripted(2, faults={2: "raise"}).data)
    with web.site() as site:
        url = site.serve("/a.pdf?signature=CONFIDENTIAL", documents.locked("CONFIDENTIAL"))
        fetched = await rig.client.extract(url, headers={"Authorization": "CONFIDENTIAL"}, password="CONFIDENTIAL")
    crashed = await rig.client.extract(path)

    assert (fetched.complete, crashed.complete) == (True, False)
    for result in (fetched, crashed):
        (history,) = await rig.histories(result.receipt.ids.job)
        recorded = b"".join(event.SerializeToString() for event in history.events)
        assert result.receipt.ids.operation.encode() in recorded
        for secret in ("CONFIDENTIAL", "opening of leaf", str(rig.folder), str(rig.root), f"@{socket.gethostname()}"):
            assert secret.encode() not in recorded
