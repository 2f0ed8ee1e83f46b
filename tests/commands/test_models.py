import hashlib
import os
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import yaml
from support import documents, web
from support.commands import COMMAND
from support.waiting import having, survey, until

from unabridged.bench import packaged_models
from unabridged.contract.errors import StackError
from unabridged.contract.models import ALPHABET, DETECTOR, FILES, FOLDER_VARIABLE, RECOGNISER
from unabridged.worker import models

PACKAGED = Path(os.environ[FOLDER_VARIABLE]).resolve()
BODIES = {name: name.encode() * 5000 for name in FILES}
COST = "confirmed by Tesseract alone"


def address(name):
    repository, file = name.split("/")
    return f"/PaddlePaddle/{repository}/resolve/{models.PUBLISHED[name].commit}/{file}"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It serves small files, pinned in place of the publisher's, through a redirect as the real hub does."""
    with web.site() as site:
        for name, body in BODIES.items():
            pin = models.PUBLISHED[name]._replace(size_bytes=len(body), sha256=hashlib.sha256(body).hexdigest())
            monkeypatch.setitem(models.PUBLISHED, name, pin)
            site.serve(address(name), status=302, Location=site.serve(f"/files/{name}", body))
        monkeypatch.setenv("HF_ENDPOINT", f"http://user:sesame@127.0.0.1:{site.server_port}/")
        monkeypatch.setenv("UNABRIDGED_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv(FOLDER_VARIABLE)
        yield site


def handed():
    models.hand_to(environment := dict(os.environ))
    return environment.get(FOLDER_VARIABLE)


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in FILES}


def lay_out(folder, names=FILES):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"other weights")
    return str(folder)


def test_many_starts_at_once_download_each_file_once(hub, capsys):
    assert "not here yet" in models.describe()
    assert hub.asked == []
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: handed(), range(4)))

    assert (contents(folder), handed()) == (BODIES, folder)
    assert len(hub.asked) == 2 * len(FILES)
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert f"{folder} (the publisher's bytes)" in models.describe()


def test_a_spoiled_file_in_the_cache_is_fetched_again(hub):
    Path(handed(), DETECTOR).write_bytes(BODIES[DETECTOR][::-1])
    hub.asked.clear()

    assert contents(handed()) == BODIES
    assert [path for path, _ in hub.asked] == [address(DETECTOR), f"/files/{DETECTOR}"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"status": 403}, "answered 403"),
        ({"body": BODIES[RECOGNISER][::-1]}, "not the file that this release pins"),
        ({"body": BODIES[RECOGNISER] * 20, "Content_Length": None}, "not the file that this release pins"),
        ({"body": b"cut", "Content_Length": len(BODIES[RECOGNISER])}, "no whole answer"),
        ({"status": 302, "Location": f"/files/{RECOGNISER}"}, "TooManyRedirects"),
    ],
)
def test_a_failed_download_leaves_no_file_and_is_not_repeated_until_asked(hub, tmp_path, capsys, answer, reason):
    hub.serve(f"/files/{RECOGNISER}", **answer)
    assert handed() is None
    said, (failure,) = capsys.readouterr().err, tmp_path.rglob("failed-*")
    assert (said.count(COST), reason in said, str(failure) in said, "sesame" in said) == (1, True, True, False)
    assert {path.name for path in failure.parent.iterdir()} - {"lock"} == {failure.name, Path(DETECTOR).parent.name}

    hub.serve(f"/files/{RECOGNISER}", BODIES[RECOGNISER])
    hub.asked.clear()
    assert (handed(), hub.asked, reason in models.describe()) == (None, [], True)
    failure.unlink()
    assert contents(handed()) == BODIES


def test_a_silent_hub_is_waited_for_once_and_another_hub_is_tried_at_once(hub, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as patch:
        patch.setattr(models, "_SILENCE_SECONDS", 0.2)
        patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert (handed(), handed(), "ReadTimeout" in models.describe()) == (None, None, True)
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()

    assert contents(handed()) == BODIES


def test_a_slow_download_is_given_up_and_tried_again_hours_later(hub, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(models, "_DOWNLOAD_SECONDS", 0)
        assert (handed(), "took over" in models.describe()) == (None, True)
    os.utime(next(tmp_path.rglob("failed-*")), (time.time() - 7 * 3600,) * 2)

    assert contents(handed()) == BODIES


def test_a_cache_that_cannot_be_written_stops_nothing(hub, tmp_path, capsys):
    (tmp_path / "cache").touch()

    assert (handed(), hub.asked, "cannot be written" in capsys.readouterr().err) == (None, [], True)


def test_downloading_can_be_forbidden(hub, monkeypatch, tmp_path, capsys):
    with monkeypatch.context() as patch:
        patch.setenv("UNABRIDGED_NO_INSTALL", "1")
        assert (handed(), hub.asked, (tmp_path / "cache").exists()) == (None, [], False)
        assert "UNABRIDGED_NO_INSTALL forbids" in capsys.readouterr().err
    folder = handed()
    monkeypatch.setenv("UNABRIDGED_NO_INSTALL", "1")

    assert contents(folder) == contents(handed())


def test_a_named_folder_is_used_as_it_is_and_only_when_whole(hub, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(FOLDER_VARIABLE, "mine")
    lay_out(tmp_path / "mine", [DETECTOR, RECOGNISER])
    assert handed() is None
    said = capsys.readouterr().err
    assert (ALPHABET in said, DETECTOR in said, COST in said) == (True, False, True)

    assert lay_out(tmp_path / "mine") == handed()
    assert (hub.asked, capsys.readouterr().err, "not the publisher's" in models.describe()) == ([], "", True)


def test_the_engine_can_be_turned_off_without_a_note(hub, monkeypatch, capsys):
    monkeypatch.setenv(FOLDER_VARIABLE, "none")

    assert (handed(), hub.asked, capsys.readouterr().err, COST in models.describe()) == (None, [], "", True)


def models_line(doctor):
    return next(line for line in doctor.out.splitlines() if line.split()[1] == "models")


def test_a_stack_starts_without_the_engine_says_so_once_and_keeps_its_models_until_down(cold_shell, hub):
    (cold_shell.folder / "weights").symlink_to(folder := str(PACKAGED))
    hub.serve(address(DETECTOR), status=403)
    doctor = cold_shell("doctor")
    assert (doctor.code, COST in models_line(doctor), hub.asked) == (0, True, [])

    name = cold_shell.write("a.pdf", documents.pdf(1))
    first, second = cold_shell("extract", name), cold_shell("extract", name)
    assert (first.code, first.err.count(COST), second.code, COST in second.err) == (0, 1, 0, False)
    assert {child.environ().get(FOLDER_VARIABLE) for child in cold_shell.converters()} == {None}

    named = {FOLDER_VARIABLE: "weights"}
    refused = cold_shell("extract", name, **named)
    assert (refused.code, "running without the second OCR engine" in refused.err) == (1, True)
    assert "until `unabridged down`" in models_line(cold_shell("doctor", **named))

    cold_shell("down")
    assert cold_shell("up", **named).err == ""
    assert {child.environ()[FOLDER_VARIABLE] for child in cold_shell.converters()} == {folder}
    assert [cold_shell("up", **{FOLDER_VARIABLE: value}).code for value in (folder, "", "none")] == [0, 0, 1]
    assert len(hub.asked) == 1


async def test_a_fleets_worker_downloads_them_for_its_children(bare_rig, hub):
    repin = f"from unabridged.worker.models import PUBLISHED, PublishedFile; PUBLISHED.update({models.PUBLISHED})\n"
    async with bare_rig.worker_process(program=[*COMMAND[:-1], repin + COMMAND[-1]]) as worker:
        children = until(lambda: having(psutil.Process(worker.pid).children(), "child_main"), "a child")
        assert contents(children[0].environ()[FOLDER_VARIABLE]) == BODIES


async def test_a_worker_ends_rather_than_mix_children_with_different_models(bare_rig):
    folder = shutil.copytree(PACKAGED, bare_rig.folder / "weights")
    async with bare_rig.worker_process(**{FOLDER_VARIABLE: str(folder)}) as worker:
        assert "pp-ocr" in (await bare_rig.client.extract(documents.pdf(1))).receipt.engines
        (folder / ALPHABET).unlink()
        survey(having(psutil.Process(worker.pid).children(), "child_main"), "kill")
        until(lambda: worker.poll() is not None, "the worker's end")

    assert (worker.returncode, "Start it again" in (bare_rig.folder / "worker.log").read_text()) == (1, True)


def test_the_packaged_copy_fills_a_folder_and_replaces_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(packaged_models, "cached", lambda: PACKAGED)
    for _again in range(2):
        packaged_models.fill(tmp_path / "new")
    assert contents(tmp_path / "new") == contents(PACKAGED)
    alphabet = yaml.load((PACKAGED / ALPHABET).read_bytes(), yaml.CSafeLoader)["PostProcess"]["character_dict"]
    assert (len(alphabet), {len(character) for character in alphabet}) == (18_708, {1})

    lay_out(tmp_path / "own", [RECOGNISER])
    with pytest.raises(StackError, match="holds other bytes"):
        packaged_models.fill(tmp_path / "own")
    assert not (tmp_path / "own" / DETECTOR).exists()
