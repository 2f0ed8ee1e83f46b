import hashlib
import os
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
import yaml
from support import documents, web
from support.commands import COMMAND
from support.waiting import having, survey, until

from unabridged.bench import packaged_models
from unabridged.contract.errors import StackError
from unabridged.contract.models import ALPHABET, DETECTOR, FILES, FOLDER_VARIABLE, RECOGNISER
from unabridged.contract.receipt.stop import Stopped
from unabridged.convert.ocr.paddle import Paddle
from unabridged.worker import models

PACKAGED = Path(os.environ[FOLDER_VARIABLE]).resolve()
BODIES = {name: name.encode() * 5000 for name in FILES}
COST = "confirmed by Tesseract alone"


def address(name):
    file = models.PUBLISHED[name]
    return f"/{file.repository}/resolve/{file.commit}/{file.path}"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It serves small files, pinned in place of the publisher's, with the headers that the real hub gives."""
    with web.site() as site:
        for name, body in BODIES.items():
            pin = models.PUBLISHED[name]._replace(sha256=hashlib.sha256(body).hexdigest())
            monkeypatch.setitem(models.PUBLISHED, name, pin)
            publish(site, name, body)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{site.server_port}/")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("UNABRIDGED_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv(FOLDER_VARIABLE)
        yield site


def publish(site, name, body):
    file = models.PUBLISHED[name]
    site.serve(address(name), body, ETag=f'"{file.sha256}"', X_Repo_Commit=file.commit)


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


def test_many_starts_at_once_download_each_file_once_with_the_users_token(hub, monkeypatch, capsys):
    monkeypatch.setenv("HF_TOKEN", "sesame")
    assert "not here yet" in models.describe()
    assert hub.asked == []
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: handed(), range(4)))

    assert (contents(folder), handed()) == (BODIES, folder)
    assert [(path, headers["Authorization"]) for path, headers in hub.asked] == [
        (address(name), "Bearer sesame") for name in FILES for _method in ("HEAD", "GET")
    ]
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert f"{folder} (the publisher's bytes)" in models.describe()


def test_offline_only_the_hubs_cache_is_used_and_it_mends_a_spoiled_file(hub, monkeypatch, capsys):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert (handed(), hub.asked, "HF_HUB_OFFLINE" in capsys.readouterr().err) == (None, [], True)
    with monkeypatch.context() as online:
        online.delenv("HF_HUB_OFFLINE")
        Path(handed(), DETECTOR).write_bytes(BODIES[DETECTOR][::-1])
    hub.asked.clear()

    assert (contents(handed()), hub.asked) == (BODIES, [])


def test_the_files_are_looked_for_where_the_last_release_put_them(monkeypatch, tmp_path):
    monkeypatch.setenv("UNABRIDGED_CACHE", str(tmp_path))
    assert models._cache() == tmp_path / "models" / "pp-ocr-fa1ba5f2"


def test_wrong_bytes_leave_no_file_and_are_not_asked_for_again_for_hours(hub, tmp_path, capsys):
    publish(hub, RECOGNISER, BODIES[RECOGNISER][::-1])
    assert handed() is None
    said, (failure,), reason = (
        capsys.readouterr().err,
        tmp_path.rglob("failed-*"),
        "not the file that this release pins",
    )
    assert (said.count(COST), reason in said, str(failure) in said) == (1, True, True)
    left = {path for path in failure.parent.rglob("*") if path.is_file() and path.name != "lock"}
    assert left == {failure, failure.parent / DETECTOR}

    publish(hub, RECOGNISER, BODIES[RECOGNISER])
    hub.asked.clear()
    assert (handed(), hub.asked, reason in models.describe()) == (None, [], True)
    os.utime(failure, (time.time() - 7 * 3600,) * 2)
    assert contents(handed()) == BODIES


def test_a_refusal_shows_no_password_and_other_settings_are_tried_at_once(hub, monkeypatch, tmp_path, capfd):
    hub.serve(address(DETECTOR), status=403)
    with monkeypatch.context() as patch:
        patch.setenv("HF_ENDPOINT", f"http://user:sesame@127.0.0.1:{hub.server_port}")
        assert handed() is None
    said = capfd.readouterr().err
    assert ("answered 403" in said, "sesame" in said) == (True, False)

    publish(hub, DETECTOR, BODIES[DETECTOR])
    (tmp_path / "no folder").touch()
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no folder"))
    assert contents(handed()) == BODIES


def test_a_silent_hub_is_given_up(hub, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(models, "_DOWNLOAD_SECONDS", 1)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert (handed(), "took over 1 s" in models.describe()) == (None, True)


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
    repin = f"from unabridged.worker.models import PUBLISHED, HubFile; PUBLISHED.update({models.PUBLISHED})\n"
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


def test_an_alphabet_that_is_not_the_recognisers_is_refused(tmp_path):
    folder = shutil.copytree(PACKAGED, tmp_path / "weights")
    (folder / ALPHABET).write_text("PostProcess: {character_dict: [a, b]}")

    with pytest.raises(Stopped, match="alphabet is not its recogniser's"):
        Paddle(folder).read(np.full((48, 96), 255, np.uint8))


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
