import contextlib
import http.client
import json
import os
import sqlite3
import stat

import psutil
import pytest
from support import documents
from support.commands import Shell, finish
from support.waiting import alive, eventually, frozen, having, survey, until
from temporalio.client import Client as Temporal

from unabridged.contract import names
from unabridged.worker import resources

GIB = resources.GIB


def test_concurrent_commands_share_one_private_stack_that_down_ends_whole(cold_shell):
    secrets = {"UNABRIDGED_PASSWORD": "sesame", "UNABRIDGED_API_KEYS": f"red:{'r' * 16}"}
    starting = [cold_shell.start("up", "--json", **secrets) for _ in range(3)]
    first, *others = [finish(process).json for process in starting]
    assert others == [first, first]
    assert stat.S_IMODE(cold_shell.home.stat().st_mode) == 0o700

    with contextlib.closing(http.client.HTTPConnection(first["ui"].removeprefix("http://"))) as ui:
        ui.request("GET", "/api/v1/namespaces/default")
        assert json.load(ui.getresponse())["config"]["workflowExecutionRetentionTtl"] == "86400s"
    stack = cold_shell.stack()
    sockets = [socket for _, sockets in survey(stack, "net_connections") for socket in sockets]
    assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert {secrets.keys().isdisjoint(environment) for _, environment in survey(stack, "environ")} == {True}
    doctor = cold_shell("doctor")
    assert (doctor.code, first["address"] in doctor.out) == (0, True)

    assert "another store" in cold_shell("up", UNABRIDGED_STORE=str(cold_shell.folder / "other")).err

    assert cold_shell("down").code == 0
    until(lambda: not alive(stack))


def test_an_idle_stack_exits_and_one_of_other_code_is_replaced(cold_shell):
    cold_shell("up")
    old, record = cold_shell.stack(), json.loads(cold_shell.read("home/stack.json"))
    cold_shell.write("home/stack.json", json.dumps(record | {"build": "an earlier release"}).encode())
    cold_shell.write("home/temporal-dev.yaml", b"idle_minutes: 0.03")
    assert cold_shell("extract", cold_shell.write("a.pdf", documents.pdf(1))).code == 0
    assert alive(old) == []
    assert json.loads(cold_shell.read("home/stack.json"))["port"] == record["port"]

    new = cold_shell.stack()
    assert psutil.wait_procs(new[:1], timeout=4)[1], "`up` asked for a stack that stays"
    (cold_shell.home / "pinned").unlink()
    until(lambda: not alive(new))


def test_a_stack_outlasts_its_idle_time_while_a_job_is_open_and_through_a_sleep(cold_shell):
    cold_shell.write("home/temporal-dev.yaml", b"idle_minutes: 0.05")
    with frozen(converters := cold_shell.converters()):
        stack = [process for process in cold_shell.stack() if process not in converters]
        cold_shell("extract", cold_shell.write("a.pdf", documents.pdf(1)), "--wait", "1")
        (cold_shell.home / "pinned").unlink()
        with frozen(stack):
            assert psutil.wait_procs(stack[:1], timeout=4)[1], "as on a machine that sleeps"
        assert psutil.wait_procs(stack[:1], timeout=5)[1]
    until(lambda: not alive(stack))
    assert '"level": "error"' not in cold_shell.read("home/stack.log")


async def test_a_database_whose_indexes_the_last_release_dropped_still_lists_and_finds_jobs(cold_shell):
    cold_shell("up")
    cold_shell("down")
    with contextlib.closing(sqlite3.connect(cold_shell.home / "temporal.db")) as database:
        indexes = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE name GLOB 'by_*'")}
        assert "by_keyword_01" in indexes
        dropped = indexes - {"by_status", "by_workflow_id", "by_workflow_type"}
        database.executescript("".join(f"DROP INDEX {name};" for name in dropped))
    receipt = cold_shell("extract", cold_shell.write("a.pdf", documents.pdf(1)), "--json").json
    temporal = await Temporal.connect(f"127.0.0.1:{json.loads(cold_shell.read('home/stack.json'))['port']}")

    async def found():
        query = f"{names.SEARCH_ATTRIBUTES[0]} = 'complete_declared_quality'"
        return [each.id async for each in temporal.list_workflows(query)]

    assert await eventually(found) == [receipt["ids"]["job"]]


@pytest.mark.parametrize(("text", "named"), [(b"prot: 7233", "prot"), (b"port: 99999", "port"), (b"a: [", "YAML")])
def test_a_wrong_setting_is_named(cold_shell, text, named):
    cold_shell.write("home/temporal-dev.yaml", text)
    ran = cold_shell("up")

    assert (ran.code, named in ran.err, "temporal-dev.yaml" in ran.err) == (1, True, True)


def test_installing_can_be_forbidden(cold_shell):
    bare = {"PATH": "/nowhere", "UNABRIDGED_CACHE": str(cold_shell.folder / "cache"), "UNABRIDGED_NO_INSTALL": "1"}
    ran = cold_shell("up", **bare)

    assert (ran.code, "`temporal` is not on PATH" in ran.err) == (1, True)
    assert cold_shell("doctor", **bare).code == 1
    assert not (cold_shell.folder / "cache").exists()


PAGES = 6


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, warm_home):
    shell = Shell(tmp_path_factory.mktemp("undisturbed"), warm_home)
    return shell("extract", shell.write("scan.pdf", documents.scan(PAGES, lines=30))).out


@pytest.mark.parametrize("victim", ["child", "local_worker", "start-dev", "supervisor"])
def test_after_kill_9_the_job_ends_with_the_same_bytes_and_no_process_is_left(shell, undisturbed, victim):
    data = documents.scan(PAGES, lines=30, title=victim)
    packs_before = len(list(shell.home.glob("store/*/pages/*/*/*/*")))
    reader, holder = shell.converters()
    with frozen([holder]):
        # With a budget of its own, a job is inspected in the other lane, and so not by the frozen child.
        command = shell.start("extract", shell.write("scan.pdf", data), "-o", "out", "--json", "--queue-budget", "600")
        until(lambda: len(list(shell.home.glob("store/*/pages/*/*/*/*"))) > packs_before, "a checkpoint")
        until(lambda: having(shell.stack(), "tesseract"), "a Tesseract")
        before = shell.stack()
        # The one surely has a batch, and the other has had a Tesseract.
        targets = [holder, reader] if victim == "child" else having(before, victim)[:1]
        doomed = [process for target in targets for process in (target, *target.children(recursive=True))]
        survey(targets, "kill")
    ran = finish(command)

    assert ran.code == 0, ran.err
    assert shell.read("out/scan.pdf.md") == undisturbed
    assert ran.json["pages"]["duplicates"] == 0
    assert ran.json["continuation"]["new_compute"]
    assert alive(doomed) == []
    assert set(alive(before)) <= set(shell.stack())


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/pod/app", {"pod/cpu.max": "100000 100000", "pod/app/cpu.max": "max 100000", "pod/app/memory.max": GIB}),
        (
            "2:cpu,cpuacct:/app\n1:memory:/app",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": 50000,
                "cpu,cpuacct/cpu.cfs_period_us": 100000,
                "cpu,cpuacct/app/cpu.cfs_quota_us": -1,
                "cpu,cpuacct/app/cpu.cfs_period_us": 100000,
                "memory/app/memory.limit_in_bytes": GIB,
            },
        ),
    ],
)
def test_a_containers_limits_count_and_not_the_machines(tmp_path, membership, files):
    for name, text in {"cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))

    assert resources.usable_cores(tmp_path, tmp_path / "cgroup") == 1
    assert resources.usable_memory(tmp_path, tmp_path / "cgroup") == GIB


@pytest.mark.parametrize(("cores", "memory", "children"), [(8, 64 * GIB, 8), (8, 4 * GIB, 3), (8, GIB // 2, 1)])
def test_the_pool_follows_the_scarcer_of_cores_and_memory(cores, memory, children):
    assert resources.pool_size(cores, memory) == children


def test_the_local_store_is_pruned_to_its_bound(cold_shell):
    cold_shell.write("home/temporal-dev.yaml", b"store_gigabytes: 0.0001\nprune_minutes: 0.01")
    name = cold_shell.write("a.pdf", documents.pdf(1) + b"\n" * 200_000)
    foreign = [
        cold_shell.write(f"home/store/{top}/sources/2024/run.csv", b"x" * 200_000) for top in ("default", "thesis")
    ]
    for path in foreign:
        os.utime(cold_shell.folder / path, (0, 0))
    job = cold_shell("extract", name, "--json").json["ids"]["job"]

    until(lambda: not list(cold_shell.home.glob("store/default/sources/??")))
    assert all((cold_shell.folder / path).exists() for path in foreign)
    assert documents.marker(1) in cold_shell("resume", job).out


def test_a_database_on_which_the_server_starts_and_then_fails_is_named(cold_shell):
    cold_shell("up")
    cold_shell("down")
    with contextlib.closing(sqlite3.connect(path := cold_shell.home / "temporal.db")) as database:
        roots = database.execute(
            "SELECT rootpage FROM sqlite_master WHERE tbl_name = 'executions_visibility'"
        ).fetchall()
        (size,) = database.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        for root in (root for (root,) in roots if root):
            file.seek((root - 1) * size)
            file.write(b"\x7f" * size)
    ran = cold_shell("up")

    assert (ran.code, "database is damaged" in ran.err) == (1, True)


def test_a_lost_record_is_written_again_and_a_damaged_database_is_named(cold_shell):
    cold_shell("up")
    stack = cold_shell.stack()
    (cold_shell.home / "stack.json").unlink()
    assert "not running" not in (ran := cold_shell("down")).out + ran.err
    until(lambda: not alive(stack))

    for path in cold_shell.home.glob("temporal.db*"):
        path.write_bytes(b"no database" * 1000)
    up, doctor = cold_shell("up"), cold_shell("doctor")
    assert (up.code, doctor.code) == (1, 1)
    assert "database is damaged" in up.err
    assert "database is damaged" in doctor.out


def test_a_full_disk_under_the_home_is_named_at_once(shell):
    """No test can fill a disk, so the command's processes are told that there is no room."""
    lie = b"import shutil; usage = shutil.disk_usage; shutil.disk_usage = lambda path: usage(path)._replace(free=4096)"
    site = str((shell.folder / shell.write("site/sitecustomize.py", lie)).parent)
    shell("extract", name := shell.write("in/a.txt", b"words"))
    for arguments in ([name], ["in", "-o", "out"]):
        ran = shell("extract", *arguments, PYTHONPATH=site)
        assert (ran.code, f"The disk that holds {shell.home} is full" in ran.err) == (1, True)
