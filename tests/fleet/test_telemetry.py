import asyncio
import json

import pymupdf
from support import documents, web
from support.collector import attributes, collector

MARKERS = {name: f"zq{name}zq" for name in ("text", "path", "signature", "header", "password")}


def _marked(data, **saving):
    with pymupdf.open(stream=data) as document:
        document[0].insert_text((72, 400), f"The word is {MARKERS['text']} today.")
        return document.tobytes(**saving)


async def test_telemetry_follows_a_job_from_client_to_batch_and_holds_no_content(bare_rig):
    folder = bare_rig.folder / MARKERS["path"]
    folder.mkdir()
    (folder / "sound.pdf").write_bytes(_marked(documents.pdf(2)))
    (folder / "damaged.pdf").write_bytes(_marked(documents.pdf(3, damaged=[2])))
    (folder / "malformed.pdf").write_bytes(f"%PDF-1.7 {MARKERS['text']}".encode())
    (folder / "hurried.pdf").write_bytes(_marked(documents.pdf(4)))
    locked = _marked(
        documents.pdf(1), encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=MARKERS["password"], owner_pw="o"
    )

    with collector() as seen, web.site() as site:
        signed = [site.serve(f"/{code}.pdf?sig={MARKERS['signature']}", locked, code) for code in (200, 403)]
        settings = seen.environment | {"UNABRIDGED_PASSWORD": MARKERS["password"]}
        async with bare_rig.worker_process(**seen.environment) as worker:
            hurry = ("--degrade-on-deadline", "--processing-budget", "0.001")
            await bare_rig.command("extract", str(folder / "hurried.pdf"), *hurry, **settings)
            header = ("--header", f"Authorization: {MARKERS['header']}")
            ran = await bare_rig.command("extract", str(folder), *signed, *header, "-o", "out", "--json", **settings)
            worker.terminate()
            await asyncio.to_thread(worker.wait)

    receipts = [json.loads(line) for line in ran.out.splitlines()]
    assert sorted(receipt["verdict"] for receipt in receipts) == ["complete_declared_quality"] * 3 + ["failed"] * 3
    assert MARKERS["text"] in (bare_rig.folder / "out/200.pdf.md").read_text()

    job = json.loads((bare_rig.folder / "out/200.pdf.receipt.json").read_text())["ids"]["job"]
    spans = {span.name: span for span in seen.spans if attributes(span).get("unabridged.job") == job}
    assert spans.keys() == {
        f"unabridged.{name}" for name in ("submit", "look_up", "inspect", "convert", "assemble", "publish")
    }
    assert spans["unabridged.convert"].parent_span_id == spans["unabridged.submit"].span_id
    assert attributes(spans["unabridged.convert"])["unabridged.pages"] == "1"
    assert {name.removeprefix("unabridged.") for name in seen.metrics} == {
        *("queue.age", "lease.use", "page.duration", "estimate.error", "pages", "fallbacks", "verdicts"),
        *("cache.decisions", "event_loop.lag", "worker.cpu.time", "worker.memory"),
    }
    pages = {attributes(point)["state"]: point.as_int for point in seen.metrics["unabridged.pages"].sum.data_points}
    assert pages == {"accepted": 9, "damaged": 1, "fallback": 4}

    log = (bare_rig.folder / "worker.log").read_bytes()
    assert sum(json.loads(line)["event"] == "job.finished" for line in log.splitlines()) == 6
    runs = {run.id async for run in bare_rig.temporal.list_workflows()}
    events = [event for each in runs for history in await bare_rig.histories(each) for event in history.events]
    history = b"".join(event.SerializeToString() for event in events)
    for recorded in (b"".join(seen.bodies["/v1/traces"]), b"".join(seen.bodies["/v1/metrics"]), log, history):
        assert len(recorded) > 500
        assert [name for name, marker in MARKERS.items() if marker.encode() in recorded] == []
