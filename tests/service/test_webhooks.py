"""Webhooks, checked by the specification's own library."""

import base64
import json
from datetime import UTC, datetime

import pytest
import standardwebhooks
from service_rig import error_of, served
from support import documents
from support.archive import holding
from support.waiting import eventually

from unabridged import Webhook
from unabridged.contract.job import webhook as contract
from unabridged.network.retry_after import seconds_asked

SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes of a test's key").decode()


def verified(post):
    _, headers, body = post
    return standardwebhooks.Webhook(SECRET).verify(body, dict(headers))


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(contract, "_PAUSES_SECONDS", (0.1, 0.1))


async def test_a_message_is_signed_holds_no_text_and_leaves_no_secret_behind(rig, site):
    document = rig.scripted(1, faults={1: "hang"})
    hook = Webhook(site.serve("/hook?token=TOKEN"), SECRET)
    jobs = [await rig.client.submit(document.data) for _ in range(2)]
    (message,) = {await job.notify(hook) for job in jobs}
    await document.reached(1)
    assert (site.posted, holding("TOKEN", rig.store), holding(SECRET, rig.store)) == ([], [], [])
    document.open_gate()
    handle = rig.temporal.get_workflow_handle(message)

    assert await handle.result() == "delivered"
    (post,) = site.posted
    assert (post[1]["webhook-id"], verified(post)["type"]) == (message, "job.finished")
    assert verified(post)["data"] == {
        "job": jobs[0].id,
        "run": (await jobs[0].receipt()).ids.run,
        "verdict": "complete_declared_quality",
        "scope": "document",
        "reason": None,
        "complete": True,
    }
    kept = [event.SerializeToString() for event in (await handle.fetch_history()).events]
    kept += [rig.store.blobs.get(blob.key) for blob in rig.store.blobs.walk(rig.store.tenant)]
    assert not any(word in each for each in kept for word in (b"TOKEN", SECRET.encode()))


async def test_a_refused_message_is_sent_again_by_another_worker(bare_rig, site):
    url = site.serve("/hook", status=500)
    async with bare_rig.worker(children=1):
        job = await bare_rig.client.submit(documents.pdf(2, damaged=[2]))
        await job.notify(Webhook(url, SECRET))
        await eventually(lambda: site.posted)
    site.serve("/hook", status=204)
    async with bare_rig.worker(children=1):
        await eventually(lambda: len(site.posted) > 1)

    assert len({(headers["webhook-id"], body) for _, headers, body in site.posted}) == 1
    assert (verified(site.posted[-1])["data"]["complete"], verified(site.posted[-1])["data"]["reason"]) == (
        False,
        "damaged_pages",
    )


@pytest.mark.parametrize(("status", "attempts"), [(410, 1), (503, 3), (307, 3)])
async def test_gone_is_final_and_a_redirect_is_a_failure(rig, site, hasty, status, attempts):
    url = site.serve("/hook", status=status, Location=site.serve("/elsewhere"))
    message = await (await rig.client.submit(documents.pdf(1))).notify(Webhook(url, SECRET))

    assert await rig.temporal.get_workflow_handle(message).result() == f"HTTP {status}"
    assert [path for path, *_ in site.posted] == ["/hook"] * attempts
    assert [*rig.store.blobs.walk(f"{rig.store.tenant}/webhooks")] == []


async def test_the_service_and_the_command_tell_of_a_batch(rig, http, site):
    files = [("file", (f"{pages}.pdf", documents.pdf(pages))) for pages in (1, 2)]
    asked = {"webhook": site.serve("/hook"), "webhook_secret": SECRET}
    batch = (await http.post("/v1/batches", files=files, data=asked)).json()["batch"]
    message = verified((await eventually(lambda: site.posted))[0])
    assert (message["type"], message["data"]["batch"], message["data"]["complete"]) == ("batch.finished", batch, True)

    rig.shell.write("in/a.pdf", documents.pdf(1))
    command = "extract", "in", "-o", "out", "--webhook", asked["webhook"]
    assert (await rig.command(*command)).code == 2
    for posts, unchanged in ((2, 0), (3, 1)):
        assert (await rig.command(*command, UNABRIDGED_WEBHOOK_SECRET=SECRET)).code == 0
        await eventually(lambda posts=posts: len(site.posted) == posts)
        assert verified(site.posted[-1])["data"]["unchanged"] == unchanged


async def test_a_private_address_is_refused_at_submission_and_again_at_delivery(rig, site):
    url = site.serve("/hook")
    async with served(rig.client, private_urls=False) as http:
        refused = await http.upload(documents.pdf(1), webhook=url, webhook_secret=SECRET)
        unsigned = await http.upload(documents.pdf(1), webhook=url)
    assert (error_of(refused), error_of(unsigned), rig.store.jobs()) == (
        (403, "private_address"),
        (400, "bad_request"),
        [],
    )

    job = await rig.client.confined(rig.client.tenant).submit(documents.pdf(1))
    message = await job.notify(Webhook(url, SECRET))
    assert (await rig.temporal.get_workflow_handle(message).result(), site.posted) == ("a private address", [])


@pytest.mark.parametrize(
    ("url", "secret"),
    [
        ("ftp://a.example/", SECRET),
        ("http://", SECRET),
        ("http://a.example/\n", SECRET),
        ("http://a.example", "sesame"),
    ],
)
def test_a_wrong_webhook_is_refused_without_being_quoted(url, secret):
    with pytest.raises(ValueError, match="a webhook") as raised:
        Webhook(url, secret)
    assert "example" not in str(raised.value)


def test_a_receiver_may_ask_for_a_longer_pause_within_a_day():
    now, dated = datetime(2026, 3, 2, 9, tzinfo=UTC), "Mon, 02 Mar 2026 10:10:00 +0100"
    asked = [seconds_asked(header, now) for header in ("", "1", "120", "9" * 5000, "soon", dated)]
    assert [contract.pause_after(1, seconds) for seconds in asked] == [5, 5, 120, 86_400, 5, 600]
    assert contract.pause_after(11, None) is None
    headers = Webhook("http://a.example", SECRET).headers("msg_1", b"{}", datetime.now(UTC))
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        verified(("", headers, json.dumps({"changed": True})))
