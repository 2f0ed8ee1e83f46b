import os
import shutil
from pathlib import Path

import pytest
from support import documents

from unabridged.worker import programs

OLD_TESSERACT = """case $1 in
--version) printf 'tesseract 4.1.1\\n leptonica-1.82.0\\n' ;;
--list-langs) printf 'List of available languages (2):\\neng\\nosd\\n' ;;
*) exit 1 ;;
esac"""


@pytest.fixture
def put_on_path(monkeypatch, tmp_path):
    def put(name, script):
        (path := tmp_path / "bin" / name).parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")
        return path

    monkeypatch.setenv("UNABRIDGED_CACHE", str(tmp_path / "cache"))
    return put


@pytest.mark.parametrize(
    ("name", "script", "serves"),
    [
        ("tesseract", OLD_TESSERACT, False),
        ("tesseract", "echo tesseract 3.04.01 >&2", False),
        ("tesseract", "echo tesseract 5.0.0-alpha-20210401", False),
        ("tesseract", "echo 'error while loading shared libraries' >&2; exit 127", False),
        ("tesseract", "echo tesseract 5.1.0", True),
        ("tesseract", "echo tesseract v10.0.0.20300101", True),
        ("tesseract", "echo tesseract 4c3b1f2", True),
        ("temporal", "echo 'temporal version 1.1.1 (Server 1.25.1, UI 2.31.2)'", False),
        ("temporal", "echo 'temporal version 0.0.0-DEV (Server 1.31.0, UI 2.49.1)'", True),
    ],
)
def test_a_program_that_cannot_serve_is_passed_by_ours(put_on_path, monkeypatch, tmp_path, name, script, serves):
    theirs = put_on_path(name, script)

    async def fetch(_package, prefix):
        (prefix / "bin").mkdir(parents=True)
        (prefix / "bin" / name).touch(mode=0o755)

    monkeypatch.setattr(programs, "_fetch", fetch)
    found = Path(shutil.which(name, path=programs.search_path({name: programs.PACKAGES[name]})))

    assert (found == theirs, found.is_relative_to(tmp_path / "cache")) == (serves, not serves)


def test_a_scan_is_read_with_an_old_tesseract_on_path_and_doctor_says_how(put_on_path, cold_shell):
    real = shutil.which("tesseract")
    old = put_on_path("tesseract", OLD_TESSERACT)
    said = f"{old} is too old (tesseract 4.1.1, and 5.0.1 or later is needed)"
    for command in ("doctor", "up"):
        forbidden = cold_shell(command, UNABRIDGED_NO_INSTALL="1")
        assert (forbidden.code, said in forbidden.out + forbidden.err) == (1, True)
    assert f"{said}; the first conversion installs ours" in cold_shell("doctor").out

    cold_shell.write("cache/programs/tesseract-5.5/installed", b"")
    ours = cold_shell.write("cache/programs/tesseract-5.5/bin/tesseract", f'#!/bin/sh\nexec "{real}" "$@"'.encode())
    (cold_shell.folder / ours).chmod(0o755)
    doctor = cold_shell("doctor")
    assert (doctor.code, f"ours is used, since {said}" in doctor.out) == (0, True)
    ran = cold_shell("extract", cold_shell.write("a.pdf", documents.scan(1)))
    assert (ran.code, documents.marker(1) in ran.out) == (0, True)
