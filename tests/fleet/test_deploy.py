"""The files in deploy/, held against the real worker and service, and those two's probes."""

import asyncio
import contextlib
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families
from support import documents
from support.commands import COMMAND
from support.waiting import PATIENCE, eventually
from temporalio.client import Client as Temporal

from unabridged.client.cli.arguments import parser
from unabridged.contract import names
from unabridged.worker import probes

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
KEY = "k" * 16
MARKER = "zqmarkzq"


def loaded(name):
    return next(yaml.safe_load_all((DEPLOY / name).read_text()))


def in_compose(role):
    """Its arguments, the names of its variables, and the port and path of each probe."""
    service = loaded("compose.yaml")["services"][role]
    probed = urlsplit(service["healthcheck"]["test"][-1])
    return service["command"], set(service["environment"]), {(probed.port, probed.path)}


def in_kubernetes(role):
    (container,) = loaded(f"kubernetes/{role}.yaml")["spec"]["template"]["spec"]["containers"]
    (settings,) = loaded("kubernetes/kustomization.yaml")["configMapGenerator"]
    variables = {each.partition("=")[0] for each in settings["literals"]}
    variables |= {each["name"] for each in container.get("env", ())} | {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    probed = [probe["httpGet"] for name, probe in container.items() if name.endswith("Probe")]
    return container["args"], variables, {(ports[each["port"]], each["path"]) for each in probed}


@pytest.mark.parametrize("role", ["worker", "service"])
def test_compose_and_kubernetes_run_the_same_command_and_probe_the_port_that_it_opens(role):
    (arguments, variables, probed), (*same, also_probed) = in_compose(role), in_kubernetes(role)
    parsed = parser().parse_args(arguments)
    scraped = loaded("compose/prometheus.yaml")["scrape_configs"]

    assert [arguments, variables] == same
    assert (parsed.host, probed | also_probed) == ("0.0.0.0", {(parsed.port, "/healthz"), (parsed.port, "/readyz")})
    assert [str(parsed.port) in json.dumps(job) for job in scraped if job["job_name"].endswith(role)] == [True]


def test_the_server_gets_the_local_stacks_settings():
    settings = {name: values[0]["value"] for name, values in loaded("compose/dynamic-config.yaml").items()}

    assert settings["matching.enableFairness"]
    assert settings.items() <= loaded("../temporal-dev.yaml")["dynamic_config"].items()


async def test_the_script_makes_the_namespace_with_our_search_attributes_and_may_run_again(server):
    environment = os.environ | {"TEMPORAL_ADDRESS": server.address, "TEMPORAL_NAMESPACE": "deployed"}
    for _ in range(2):
        await asyncio.to_thread(subprocess.run, [DEPLOY / "namespace.sh"], env=environment, timeout=60, check=True)

    temporal = await Temporal.connect(server.address, namespace="deployed")
    assert (await temporal.count_workflows(" AND ".join(f"{name} = ''" for name in names.SEARCH_ATTRIBUTES))).count == 0


@contextlib.asynccontextmanager
async def deployed(role, rig, values):
    """With the deployment's arguments and only its variables, on loopback."""
    arguments, variables, _ = in_compose(role)
    environment = {name: value for name, value in os.environ.items() if name not in values}
    environment |= {name: values[name] for name in variables}
    environment |= {"UNABRIDGED_HOME": str(rig.folder / "home"), "UNABRIDGED_CHILDREN": "1"}
    command = [*COMMAND, *arguments, "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, env=environment, cwd=rig.folder, stdout=subprocess.PIPE) as process:
        try:
            url = (await asyncio.to_thread(process.stdout.readline)).decode().split()[-1]
            async with httpx.AsyncClient(base_url=url, timeout=PATIENCE, trust_env=False) as http:
                http.process = process
                yield http
        finally:
            process.kill()


async def is_ready(http):
    return (await http.get("/readyz")).status_code == 200


def queries():
    dashboard = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())
    yield from (rule["expr"] for group in loaded("monitoring/alerts.yaml")["groups"] for rule in group["rules"])
    yield from (target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", ()))
    yield from (variable["query"] for variable in dashboard["templating"]["list"] if variable["type"] == "query")


def unknown_to(scraped, query):
    """The metrics that the query names, and the labels by which it filters or groups them, that no sample has."""
    samples = [sample for text in scraped for each in text_string_to_metric_families(text) for sample in each.samples]
    grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))
    selectors = re.findall(r"(unabridged_\w+)(\{.*?\})?", query)
    assert selectors, query
    return [
        (metric, label)
        for metric, filters in selectors
        for label in ["__name__", *grouped, *re.findall(r'(\w+)(?:=|!=|=~|!~)"', filters)]
        if not any(each.name == metric and label in ("__name__", "instance", *each.labels) for each in samples)
    ]


async def test_a_deployed_fleet_is_ready_only_with_a_worker_and_gives_what_is_graphed(server, minio, tmp_path):
    rig = await server.rig(tmp_path, f"s3://{minio.new_bucket()}")
    values = rig.environment | minio.environment | {"UNABRIDGED_API_KEYS": f"{rig.store.tenant}:{KEY}"}

    async def upload(data, **fields):
        form = {"files": {"file": (f"{MARKER}.pdf", data)}, "data": {"wait": "100", **fields}}
        return (await service.post("/v1/jobs", headers={"Authorization": f"Bearer {KEY}"}, **form)).status_code

    async with deployed("service", rig, values) as service, deployed("worker", rig, values) as worker:
        assert [(await worker.get(path)).text for path in ("/healthz", "/readyz")] == ["ok\n", "starting\n"]
        await eventually(lambda: is_ready(worker))
        await eventually(lambda: is_ready(service))
        assert await upload(documents.pdf(2, title=MARKER)) == 200
        assert await upload(documents.pdf(4), degrade_on_deadline="true", processing_budget="0.001") == 422
        await service.request(MARKER.upper(), f"/v1/{MARKER}")
        await service.get(f"/v1/jobs/{MARKER}", headers={"Authorization": f"Bearer {KEY}"})
        scraped = [(await each.get("/metrics")).text for each in (worker, service)]

        worker.process.send_signal(signal.SIGUSR1)
        await eventually(lambda: is_draining(worker))
        assert (await worker.get("/healthz")).status_code == 200
        assert await asyncio.to_thread(worker.process.wait, PATIENCE) == 0
        assert await rig.pollers(names.CONTROL_QUEUE), "Temporal still lists the worker"
        unready, doctor = await asyncio.gather(service.get("/readyz"), rig.command("doctor", "--json"))

    assert {query: unknown for query in queries() if (unknown := unknown_to(scraped, query))} == {}
    assert [MARKER in text.lower() for text in scraped] == [False, False]
    assert [rig.store.tenant in text for text in scraped] == [True, False]
    assert (unready.status_code, unready.json()["code"]) == (503, "no_worker")
    assert (doctor.code, [check["check"] for check in doctor.json if not check["ok"]]) == (1, ["workers"])


async def is_draining(worker):
    answer = await worker.get("/readyz")
    return (answer.status_code, answer.text) == (503, "draining\n")


async def test_a_worker_whose_event_loop_is_stuck_is_not_alive(monkeypatch):
    monkeypatch.setattr(probes, "_ANSWER_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as listener, probes.answering(listener, lambda: asyncio.sleep(0)):
        # This call blocks the loop that the probe asks.
        answer = httpx.get(f"http://127.0.0.1:{listener.getsockname()[1]}/healthz", trust_env=False)

    assert (answer.status_code, answer.text) == (503, "stalled\n")
