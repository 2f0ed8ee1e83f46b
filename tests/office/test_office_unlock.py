import io
import json
import subprocess
import sys

import openpyxl
import pymupdf
import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from office_files import saved, texts

from unabridged.contract.receipt.stop import Stop, Stopped
from unabridged.convert.unlock import unlock

NO_COPYING = pymupdf.PDF_PERM_PRINT


def pdf(**protection):
    with pymupdf.open() as document:
        for number in range(3):
            document.new_page().insert_text((72, 72), f"Sealed page {number}")
        return document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256 if protection else 1, deflate=True, **protection)


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Sealed"])
    return saved(book)


def encrypted(data, password):
    OOXMLFile(io.BytesIO(data)).encrypt(password, locked := io.BytesIO())
    return locked.getvalue()


@pytest.fixture
def attempt(tmp_path):
    """Gives the unlocked bytes, False, or the reason for the stop."""

    def attempt(data, password):
        source, target = tmp_path / "in", tmp_path / "out"
        source.write_bytes(data)
        target.unlink(missing_ok=True)
        try:
            outcome = unlock(source, target, password)
        except Stopped as stopped:
            outcome = stopped.stop.reason
        assert target.exists() == (outcome is True)
        return target.read_bytes() if outcome is True else outcome

    return attempt


def test_either_password_of_a_pdf_gives_the_same_readable_bytes(attempt):
    data = pdf(user_pw="user", owner_pw="owner")
    plain = attempt(data, "user")
    assert attempt(data, "owner") == plain == attempt(data, "user")
    with pymupdf.open(stream=plain) as document:
        assert (document.needs_pass, document[2].get_text()) == (False, "Sealed page 2\n")
    assert attempt(data, "wrong") == attempt(data, "") == "encrypted"


@pytest.mark.parametrize("user", ["", "user"])
def test_only_the_owner_lifts_a_ban_on_copying(attempt, user):
    data = pdf(user_pw=user, owner_pw="owner", permissions=NO_COPYING)
    assert attempt(data, user) == "copy_restricted"
    assert attempt(data, "wrong") == ("encrypted" if user else "copy_restricted")
    assert attempt(data, "owner").startswith(b"%PDF")


@pytest.mark.parametrize("make", [pdf, lambda: pdf(owner_pw="owner"), workbook, lambda: b"%PDF-junk", lambda: b""])
def test_a_file_that_needs_no_unlocking_is_left_alone(attempt, make):
    assert attempt(make(), "anything") is False


def test_a_damaged_pdf_is_not_laundered(attempt):
    data = pdf(user_pw="user", owner_pw="owner")
    assert attempt(data[: data.rindex(b"startxref")], "user") == "malformed"
    assert attempt(data + b"20 0 obj\n<</Type/Page", "user") == "malformed"
    assert attempt(data.replace(b"\n6 0 obj", b"\n6 0 xxx"), "user") == "malformed"


def test_an_office_file_stops_until_it_is_unlocked(attempt, files):
    data = encrypted(plain := workbook(), "pässword")
    stop = files.stop(data)
    assert (stop.reason, "--ask-password" in stop.message) == ("encrypted", True)
    assert attempt(data, "pässword") == plain
    assert attempt(data, "wrong") == attempt(data, "") == "encrypted"


def test_a_damaged_office_file_is_not_laundered(attempt):
    data = bytearray(encrypted(workbook(), "right"))
    data[-2000] ^= 1
    assert attempt(bytes(data), "right") == "malformed"


def test_a_workbook_that_excel_opens_without_asking_needs_no_password(attempt, files):
    data = encrypted(workbook(), "VelvetSweatshop")
    assert (texts(files.record(data)), attempt(data, "anything")) == (["Sealed"], False)


def test_the_command_takes_the_password_on_stdin_and_loads_no_engine(tmp_path):
    (tmp_path / "in").write_bytes(pdf(user_pw="pässword ", owner_pw="owner"))

    def run(password):
        command = [sys.executable, "-X", "importtime", "-m", "unabridged.convert.unlock", "in", "out"]
        done = subprocess.run(command, input=password.encode(), capture_output=True, check=True, cwd=tmp_path)
        assert b"unabridged.contract.receipt.stop" in done.stderr
        assert b"convert.engine" not in done.stderr
        return json.loads(done.stdout)

    assert Stop.model_validate(run("pässword")["stop"]).reason == "encrypted"
    assert run("pässword ") == {"unlocked": True}
