"""The real programs and models, and a test environment that the developer's own settings cannot reach."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.minio import Minio
from support.rig import Server

from unabridged.bench import packaged_models
from unabridged.contract.errors import StackError
from unabridged.contract.models import FOLDER_VARIABLE
from unabridged.worker import programs

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


def pytest_configure():
    os.environ["PATH"] = programs.search_path(programs.PACKAGES | {"minio": "minio-server 2025.*"})
    try:
        models = packaged_models.cached()
    except StackError as error:
        raise pytest.UsageError(f"The tests need the second OCR engine's weights. {error}") from None
    for name in [name for name in os.environ if name.startswith(("UNABRIDGED_", "TEMPORAL_", "AWS_", "OTEL_", "HF_"))]:
        del os.environ[name]
    os.environ[FOLDER_VARIABLE] = str(models)
    # This is no URL, so a test that names no folder and no hub of its own still reaches nobody.
    os.environ["HF_ENDPOINT"] = "no-hub"
    for name in ("TEMPORAL_CONFIG_FILE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        os.environ[name] = os.devnull
    os.environ["NO_PROXY"] = "127.0.0.1"
    os.environ["OMP_THREAD_LIMIT"] = "1"
    # The tests start hundreds of processes, each of which would compile the package anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # So that child processes can load the faulty engine.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))


_CONVERTING = {"bench", "contract", "damage", "evidence", "golden", "layout", "office", "photos", "render", "search"}
_WITHOUT_LEASES = {"test_models.py", "test_programs.py", "test_ways_in.py", "test_agent.py"}
_SYNCING = {"test_changes.py", "test_departures.py", "test_forget.py", "test_own_files.py", "test_sync_machine.py"}
_SYNCING |= {"test_saved_archives.py", "test_stale_reviews.py"}
_SYNCING |= {"test_containers.py", "test_review.py", "test_vision.py", "test_watch.py"}
_NICENESS = {"serving": 0, "syncing": 5, "computing": 19}


def _group_of(item):
    serverless = item.path.parent.name in _CONVERTING and "server" not in item.fixturenames
    if serverless or item.path.name in _WITHOUT_LEASES:
        return "computing"
    return "syncing" if item.path.name in _SYNCING else "serving"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that depend on leases and timing run one at a time. The others take the time that these leave."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group_of(item)))


def pytest_runtest_setup(item):
    if (niceness := _NICENESS[_group_of(item)]) and "PYTEST_XDIST_WORKER" in os.environ:
        os.setpriority(os.PRIO_PROCESS, 0, max(niceness, os.getpriority(os.PRIO_PROCESS, 0)))


@pytest.fixture(scope="session")
async def server(tmp_path_factory):
    async with Server.running(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
async def shared_worker(server, tmp_path_factory):
    rig = await server.rig(tmp_path_factory.mktemp("shared"))
    async with rig.worker():
        yield rig


@pytest.fixture
async def rig(shared_worker, tmp_path):
    """A tenant of its own, and so an empty store, on a worker that stays warm between tests."""
    own = await shared_worker.for_new_tenant(tmp_path)
    yield own
    await own.end_open_jobs()


@pytest.fixture
async def bare_rig(server, tmp_path):
    """A namespace of its own with no worker, for a test that starts the one it needs."""
    own = await server.rig(tmp_path)
    yield own
    await own.end_open_jobs()


@pytest.fixture(scope="session")
def minio_server(tmp_path_factory):
    with Minio.running(tmp_path_factory.mktemp("minio")) as running:
        yield running


@pytest.fixture
def minio(minio_server, monkeypatch, tmp_path):
    for name, value in (minio_server.environment | {"UNABRIDGED_CACHE": str(tmp_path / "cache")}).items():
        monkeypatch.setenv(name, value)
    return minio_server
