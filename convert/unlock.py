"""Decrypt a source: `python -m unabridged.convert.unlock IN OUT`, with the password as UTF-8 on stdin.

The client runs this as a process of its own, so the password reaches neither a command line, a history nor the store.
It prints one line of JSON: `{"unlocked": true}` once OUT is written, `{"unlocked": false}` where IN is to be submitted
as it is, or `{"stop": ...}`.
"""

import io
import json
import sys
from pathlib import Path
from typing import Any

import msoffcrypto
import pymupdf
from msoffcrypto.exceptions import DecryptionError, InvalidKeyError
from pymupdf.mupdf import FzErrorBase

from ..contract.receipt.stop import Stopped, StopReason
from ..contract.request import media
from .formats.legacy.compound import Compound
from .formats.legacy.locks import opened_without_password

_OWNER = 4
"""The bit that `authenticate` sets for the owner's password."""
_TAIL_BYTES = 1 << 16

_WRONG_PASSWORD = "The password does not open this file. Check it, and give it again with --ask-password."
_NOT_THE_OWNER = (
    "The PDF forbids copying its text, and the password is not its owner's. "
    "Give the owner's password with --ask-password, or ask the author for a copy that allows copying."
)
_UNKNOWN_CIPHER = (
    "The file is encrypted in a way that cannot be undone here. "
    "Open it in the program that made it, and save a copy without a password."
)
_DAMAGED = (
    "The encrypted file is cut short or damaged, and an unlocked copy would hide what it has lost. Get a fresh copy."
)


def unlock(source: Path, target: Path, password: str) -> bool:
    """Write the decrypted copy, if `source` needs one."""
    with source.open("rb") as stream:
        media_type = media.sniff(stream.read(media.HEAD_BYTES))
    if media_type == media.PDF:
        return _unlock_pdf(source, target, password)
    return media_type == media.OLE and _unlock_office(source, target, password)


def _unlock_pdf(source: Path, target: Path, password: str) -> bool:
    pymupdf.TOOLS.mupdf_warnings(reset=True)
    try:
        document = pymupdf.open(source, filetype="pdf")
    except pymupdf.FileDataError:
        return False
    with document:
        locked = bool(document.needs_pass)
        if not locked and document.permissions & pymupdf.PDF_PERM_COPY:
            return False
        access = document.authenticate(password)
        if locked and not access:
            raise Stopped(StopReason.ENCRYPTED, _WRONG_PASSWORD)
        if not access & _OWNER and not (access and document.permissions & pymupdf.PDF_PERM_COPY):
            raise Stopped(StopReason.COPY_RESTRICTED, _NOT_THE_OWNER)
        # Streams are copied without being decoded, so a damaged one stays damaged. A rebuilt table of objects, or an
        # object that could not be copied, would leave no trace in the copy.
        try:
            document.save(target, encryption=pymupdf.PDF_ENCRYPT_NONE, no_new_id=True)
            whole = not document.is_repaired and not pymupdf.TOOLS.mupdf_warnings()
        except (ValueError, RuntimeError, FzErrorBase):
            whole = False
    if not whole or _ends_in_cut_update(source):
        target.unlink(missing_ok=True)
        raise Stopped(StopReason.MALFORMED, _DAMAGED)
    return True


def _ends_in_cut_update(source: Path) -> bool:
    """MuPDF then opens the revision before, without a word."""
    with source.open("rb") as stream:
        stream.seek(max(0, source.stat().st_size - _TAIL_BYTES))
        return b" obj" in stream.read().rpartition(b"%%EOF")[2]


def _unlock_office(source: Path, target: Path, password: str) -> bool:
    stream, plain = io.BytesIO(source.read_bytes()), io.BytesIO()
    # The library has no one error for a file that it cannot parse.
    try:
        Compound(stream)
        file: Any = msoffcrypto.OfficeFile(stream)
        if not file.is_encrypted():
            return False
    except DecryptionError:
        raise Stopped(StopReason.ENCRYPTED, _UNKNOWN_CIPHER) from None
    except Exception:
        return False
    if opened_without_password(io.BytesIO(stream.getvalue())) is not None:
        return False
    modern = file.format == "ooxml"
    if not password:
        raise Stopped(StopReason.ENCRYPTED, _WRONG_PASSWORD)
    try:
        file.load_key(password=password, **({"verify_password": True} if modern else {}))
    except InvalidKeyError:
        raise Stopped(StopReason.ENCRYPTED, _WRONG_PASSWORD) from None
    except Exception:
        raise Stopped(StopReason.ENCRYPTED, _UNKNOWN_CIPHER) from None
    try:
        file.decrypt(plain, **({"verify_integrity": True} if modern else {}))
    except (MemoryError, OSError):
        raise
    except Exception:
        raise Stopped(StopReason.MALFORMED, _DAMAGED) from None
    target.write_bytes(plain.getbuffer())
    return True


def main(source: str, target: str) -> None:
    # MuPDF's messages go to stdout, where the answer must stand alone.
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        answer = {"unlocked": unlock(Path(source), Path(target), sys.stdin.buffer.read().decode())}
    except Stopped as stopped:
        answer = {"stop": stopped.stop.model_dump(mode="json")}
    print(json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
