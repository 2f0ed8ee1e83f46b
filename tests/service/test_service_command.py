"""`unabridged serve` as a process of its own."""

import json
import socket
import subprocess
import sys

import psutil
from service_rig import error_of, serve_process
from support import documents
from support.waiting import eventually

KEY = "SECRET-0123456789"


async def test_two_processes_answer_for_each_others_jobs_and_log_no_secret(rig, site):
    document = rig.scripted(2, faults={2: "hang"})
    url = site.serve("/a.pdf?signature=SECRET", document.data)
    (rig.folder / "keys").write_text(f"{rig.client.tenant}:{KEY}\n")
    async with (
        serve_process(rig, "--allow-private-urls", "--keys-file", "keys") as first,
        serve_process(rig, "--allow-private-urls", UNABRIDGED_API_KEYS=f"{rig.client.tenant}:{KEY}") as second,
    ):
        for http in (first, second):
            assert error_of(await http.scrape(url)) == (401, "unauthorized")
            http.headers["Authorization"] = f"Bearer {KEY}"
        job = (await first.scrape(url, timeout=2000)).json()["details"]["jobId"]
        first.process.kill()
        assert error_of(await second.get(f"/v1/jobs/{job}?token=SECRET")) == (400, "bad_request")
        assert (await second.get(f"/v1/jobs/{job}")).json()["verdict"] is None
        document.open_gate()
        data = (await second.scrape(url)).json()["data"]

        assert data["metadata"]["receipt"]["continuation"]["resume_ordinal"] == 1
        assert (await second.get(f"/v1/jobs/{job}/result")).text == data["markdown"]
        assert (len(site.asked), document.reads) == (1, [1, 2])
        await eventually(lambda: "/result" in (rig.folder / "serve.log").read_text())

    log = (rig.folder / "serve.log").read_text()
    assert "SECRET" not in log
    requests = {(line.get("route"), line.get("status"), line.get("job")) for line in map(json.loads, log.splitlines())}
    assert ("/v1/jobs/{job_id}", 200, job) in requests


async def test_the_defaults_are_loopback_and_public_urls_and_nothing_is_parsed_in_the_process(rig, site):
    async with serve_process(rig) as http:
        assert http.base_url.host == "127.0.0.1"
        assert error_of(await http.scrape(site.serve("/a.pdf"))) == (403, "private_address")
        assert (await http.upload(documents.locked("sesame"), password="sesame", wait="60")).status_code == 200
        if psutil.LINUX:
            loaded = " ".join(part.path for part in psutil.Process(http.process.pid).memory_maps())
            assert [name for name in ("pydantic", "mupdf", "pdfium", "lxml", "anydoc") if name in loaded] == [
                "pydantic"
            ]


async def test_a_start_that_cannot_be_safe_or_cannot_listen_says_why(rig):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, code, said in [
            (("--host", "0.0.0.0"), 2, "needs API keys"),
            (("--keys-file", "absent"), 2, "cannot be read"),
            (("--port", str(taken.getsockname()[1])), 1, "Cannot listen"),
        ]:
            ran = await rig.command("serve", *flags)
            assert (ran.code, said in ran.err) == (code, True), ran.err


def test_help_does_not_load_the_web_framework():
    script = "from unabridged.client.cli.main import main; main(['serve', '--help'])"
    ran = subprocess.run([sys.executable, "-P", "-X", "importtime", "-c", script], capture_output=True, text=True)

    assert "--allow-private-urls" in ran.stdout
    assert [name for name in ("argparse", "fastapi", "uvicorn") if name in ran.stderr] == ["argparse"]
