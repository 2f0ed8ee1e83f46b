from support import documents


async def test_a_job_of_one_batch_is_assembled_in_that_claim_with_the_same_bytes(rig):
    data = documents.pdf(3)
    whole = await rig.client.submit(data)
    result = await whole.result()

    assert [task.label for task in (await whole.explain()).tasks] == ["inspect", "pages 1-3 by text"]
    assert result.receipt.cache.admission == "canonical"

    pieces = (await rig.for_new_tenant(rig.folder)).client
    await pieces.extract(data, pages=[2])
    rest = await pieces.submit(data)

    assert (await rest.result()).receipt.ids.result == result.receipt.ids.result
    assert (await rest.explain()).tasks[-1].label == "assemble"
