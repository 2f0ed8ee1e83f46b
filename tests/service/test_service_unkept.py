"""With `storeInCache: false`, nothing is kept."""

import asyncio
import json
import os

import pytest
from service_rig import served
from support import documents
from support.containers import zip_of
from support.waiting import eventually

from unabridged.client.http import unkept
from unabridged.contract.request.request import account_of, passing_tenants_of


@pytest.fixture(params=["folder", "bucket"])
async def own(request, rig, server, tmp_path):
    if request.param == "folder":
        yield rig
        return
    fleet = await server.rig(tmp_path, f"s3://{request.getfixturevalue('minio').new_bucket()}")
    async with fleet.worker():
        yield fleet


def passing(rig):
    return [name for name in rig.store.blobs.names("") if name.startswith(passing_tenants_of(rig.store.tenant))]


def kept(rig):
    return passing(rig) + [blob.key for blob in rig.store.blobs.walk(rig.store.tenant) if "/keys/" not in blob.key]


async def parse(http, data, **options):
    fields = {"options": json.dumps({"storeInCache": False} | options)}
    return await http.post("/v2/parse", files={"file": ("a", data)}, data=fields)


async def test_nothing_is_left_after_an_answer_a_timeout_or_a_scrape_that_was_resumed(own, site):
    slow, resumed = (own.scripted(1, faults={1: "hang"}) for _ in range(2))
    async with served(own.client) as http:
        answers = await asyncio.gather(*(parse(http, zip_of({"a.txt": "Orlanda owes 100"})) for _ in range(2)))
        assert (["owes" in each.json()["data"]["markdown"] for each in answers], kept(own)) == ([True, True], [])
        assert ((await parse(http, slow.data, timeout=1500)).status_code, kept(own)) == (408, [])

        url = site.serve("/a.pdf", resumed.data)
        assert (await http.scrape(url, storeInCache=False, timeout=1500)).status_code == 408
        resumed.open_gate()
        answer = await http.scrape(url, storeInCache=False)

    assert (documents.marker(1) in answer.json()["data"]["markdown"], len(site.asked), kept(own)) == (True, 1, [])


async def test_what_a_service_that_died_has_left_goes_once_its_job_has_ended(rig):
    slow, left = rig.scripted(1, faults={1: "hang"}), rig.client.confined(passing_tenants_of(rig.store.tenant) + "00")
    job = await left.submit(slow.data)

    async def swept():
        for path in (rig.root / left.tenant).rglob("*"):
            os.utime(path, (0, 0))
        await unkept.sweep(rig.client, ())
        return passing(rig) == []

    await slow.reached(1)
    assert not await swept()
    slow.open_gate()
    await job.result()
    await eventually(swept)
    assert (account_of(left.tenant), account_of("unkept-own")) == (left.tenant[:-3], "unkept-own")
