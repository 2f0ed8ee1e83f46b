import asyncio
import json
import os
import ssl
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support import containers, documents
from support.rig import LONG_WAY, receipt_where
from support.waiting import eventually

from unabridged import PageSet
from unabridged.contract import names

ROOT = Path(__file__).parents[2]


async def run(rig, *command):
    environment = os.environ | rig.environment
    done = await asyncio.to_thread(
        subprocess.run, command, env=environment, cwd=rig.folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


async def test_two_engine_versions_side_by_side_share_no_page_and_no_cache_entry(bare_rig):
    document, other = bare_rig.scripted(6, faults={2: "hang"}), documents.pdf(2)
    async with bare_rig.worker(children=1, batch_pages=1) as old:
        cached = (await bare_rig.client.extract(other)).receipt
        job = await bare_rig.client.submit(document.data)
        await document.reached(2)
        async with bare_rig.worker(engine="Upgraded") as new:
            await eventually(lambda: bare_rig.pollers(names.conversion_queue(new)))
            document.open_gate()
            receipt = (await job.result()).receipt

    assert (receipt.complete, receipt.engines["fingerprint"]) == (True, old)
    assert len({pid for number in range(1, 7) for pid in document.readers(number)}) == 1
    async with bare_rig.worker(engine="Upgraded"):
        again = (await bare_rig.client.extract(other)).receipt
    assert (again.cache.lookup, again.pages.reused) == ("miss", 0)
    assert again.cache.key != cached.cache.key


async def test_one_tenants_many_jobs_do_not_starve_anothers(bare_rig):
    modest = await bare_rig.for_new_tenant(bare_rig.folder)
    crowd = [bare_rig.scripted(2, delay=0.25) for _ in range(12)]
    own = modest.scripted(2, delay=0.25, faults={2: "hang"})
    async with bare_rig.worker(children=1, batch_pages=1):
        release = await bare_rig.occupy(1)
        jobs = [await bare_rig.client.submit(each.data, **LONG_WAY) for each in crowd]
        jobs.append(await modest.client.submit(own.data, **LONG_WAY))
        for job in jobs:
            await receipt_where(job, lambda receipt: receipt.continuation.stage == "convert")
        await release()
        await own.reached(2)
        ahead = sum(len(each.reads) for each in crowd)
        own.open_gate()

    assert ahead <= 6


async def test_sigterm_drains_a_worker_and_one_added_later_ends_the_job(bare_rig):
    data = documents.scan(8, lines=20)
    async with bare_rig.worker_process(UNABRIDGED_BATCH_PAGES="1") as first:
        job = await bare_rig.client.submit(data)
        await receipt_where(job, lambda receipt: receipt.pages.done)
        first.terminate()
        assert await asyncio.to_thread(first.wait) == 0
    async with bare_rig.worker_process():
        result = await job.result()

    assert documents.marker(8) in result.markdown
    assert result.receipt.pages.duplicates == 0
    assert not {task.ending for task in (await job.explain()).tasks} - {"done", "lost"}
    assert "worker.drained" in (bare_rig.folder / "worker.log").read_text()


async def test_a_workflow_of_ones_own_and_temporals_command_line_as_in_the_examples(rig):
    (rig.folder / "a.pdf").write_bytes(documents.pdf(3))
    printed = await run(rig, sys.executable, ROOT / "examples/parent_workflow.py", rig.address, "a.pdf")
    assert printed == "indexed 3 pages in 3 chunks\n"

    (rig.folder / "a.eml").write_bytes(bytes(containers.mail(attached={"b.pdf": documents.pdf(2)})))
    printed = await run(rig, sys.executable, ROOT / "examples/parent_workflow.py", rig.address, "a.eml")
    own = len((await rig.client.extract(rig.folder / "a.eml")).chunks())
    assert printed == f"indexed 3 pages in {own + 2} chunks\n"

    mistyped = await run(rig, sys.executable, ROOT / "examples/parent_workflow.py", rig.address, "absent.pdf")
    assert mistyped.startswith("not indexed: There is no such file.")

    job = (await rig.client.extract(rig.folder / "a.pdf")).receipt.ids.job
    assert [run.parent_id is not None for run in await rig.runs(job)].count(True) == 1
    (receipt,) = json.loads(await run(rig, ROOT / "examples/query_receipt.sh", job))["queryResult"]
    assert (receipt["verdict"], receipt["cache"]["lookup"]) == ("complete_declared_quality", "hit")


async def test_a_job_is_legible_in_temporal(server, bare_rig):
    await server.register_search_attributes(bare_rig.temporal.namespace)
    async with bare_rig.worker(batch_pages=2):
        job = (await bare_rig.client.extract(documents.pdf(3, scanned=[3]))).receipt.ids.job
        handle = bare_rig.temporal.get_workflow_handle(job)
        metadata = await handle.query("__temporal_workflow_metadata")
        release = await bare_rig.occupy()
        starved = (await bare_rig.client.extract(documents.pdf(1), queue_budget=1)).receipt.ids.job
        await release()

    described = await handle.describe()
    assert (await described.static_summary()).endswith("all pages, standard profile")
    assert (
        metadata.current_details
        == "**mixed, 3 pages, standard profile**\n\nfinished: 3 of 3 read\n\nverdict: complete_declared_quality"
    )
    assert await described.memo_value("verdict") == "complete_declared_quality"
    labels = [task.label for task in (await (await bare_rig.client.job(job)).explain()).tasks]
    assert labels == ["inspect and convert, if short", "pages 1-2 by text", "page 3 by ocr", "assemble"]
    for query, expected in {
        "UnabridgedVerdict = 'complete_declared_quality' AND UnabridgedClass = 'mixed'": job,
        "UnabridgedTimeoutSource = 'queue'": starved,
    }.items():
        assert [run.id for run in await eventually(partial(bare_rig.listed, query))] == [expected]


async def test_a_namespace_that_does_not_exist_is_named(rig):
    (rig.folder / "a.pdf").write_bytes(documents.pdf(1))
    for command in (["worker"], ["extract", "a.pdf"]):
        ran = await rig.command(*command, TEMPORAL_NAMESPACE="mistyped")
        assert (ran.code, "Temporal has no namespace mistyped" in ran.err) == (1, True)


def _self_signed(folder):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=temporal.test")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("temporal.test")]), critical=False)
    pem = serialization.Encoding.PEM
    (folder / "cert.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "cert.pem", folder / "key.pem"


async def test_worker_and_client_reach_a_server_behind_tls_by_the_standard_settings(bare_rig):
    certificate, key = _self_signed(bare_rig.folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols(["h2"])

    async def copy(reader, writer):
        try:
            while data := await reader.read(1 << 16):
                writer.write(data)
        finally:
            writer.transport.abort()

    async def forward(reader, writer):
        back_reader, back_writer = await asyncio.open_connection(*bare_rig.address.split(":"))
        await asyncio.gather(copy(reader, back_writer), copy(back_reader, writer), return_exceptions=True)

    (bare_rig.folder / "a.pdf").write_bytes(documents.pdf(2))
    async with await asyncio.start_server(forward, "127.0.0.1", 0, ssl=context) as front:
        settings = {
            "TEMPORAL_ADDRESS": f"127.0.0.1:{front.sockets[0].getsockname()[1]}",
            "TEMPORAL_TLS_SERVER_CA_CERT_PATH": str(certificate),
            "TEMPORAL_TLS_SERVER_NAME": "temporal.test",
            "TEMPORAL_API_KEY": "not-a-real-key",
        }
        async with bare_rig.worker_process(**settings):
            ran = await bare_rig.command("extract", "a.pdf", "--json", **settings)

    assert (ran.code, PageSet.parse(ran.json["pages"]["requested"])) == (0, PageSet.span(1, 2))


def test_a_short_seeded_chaos_run_ends_with_undisturbed_bytes(tmp_path):
    command = [sys.executable, ROOT / "bench/chaos.py", "--documents", "16", "--faults", "5", "--syncs", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)

    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert report["identical"] == report["documents"] == 16
    assert (report["identical_syncs"], report["short_jobs"] > 0) == (2, True)
    assert report["faults"].keys() == {"kill worker", "drain worker", "kill child", "restart minio", "restart temporal"}
