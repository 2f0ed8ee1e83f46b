from support import documents
from support.rig import LONG_WAY

from unabridged.contract import names


async def test_a_job_of_one_batch_is_assembled_in_that_claim_with_the_same_bytes(rig):
    data = documents.pdf(3)
    whole = await rig.client.submit(data, **LONG_WAY)
    result = await whole.result()

    assert [task.label for task in (await whole.explain()).tasks] == ["inspect", "pages 1-3 by text"]
    assert result.receipt.cache.admission == "canonical"

    pieces = (await rig.for_new_tenant(rig.folder)).client
    await pieces.extract(data, pages=[2])
    rest = await pieces.submit(data)

    assert (await rest.result()).receipt.ids.result == result.receipt.ids.result
    assert (await rest.explain()).tasks[-1].label == "assemble"


async def test_a_short_job_that_is_submitted_alone_to_a_fleet_is_one_task(rig):
    receipt = (await rig.client.extract(documents.pdf(1))).receipt
    (history,) = await rig.histories(receipt.ids.job)

    assert (receipt.cache.admission, len(history.events) <= 15) == ("canonical", True)
    assert await rig.scheduled(receipt.ids.job, names.CONVERT) == []
