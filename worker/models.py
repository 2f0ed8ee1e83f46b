"""The second OCR engine's files: from the folder that the user names, or else fetched once from their publisher."""

import contextlib
import hashlib
import os
import sys
import time
from collections.abc import MutableMapping
from pathlib import Path

from filelock import FileLock

from ..caches.folder import CACHE_VARIABLE, cache_folder, can_write
from ..contract.models import ALPHABET, DETECTOR, FILES, FOLDER_VARIABLE, RECOGNISER
from . import hub, programs
from .hub import HubFile

_OF_DETECTOR = ("PaddlePaddle/PP-OCRv6_small_det_onnx", "28fe5895c24fd108c19eb3e8479f4ab385fbfc62")
_OF_RECOGNISER = ("PaddlePaddle/PP-OCRv6_small_rec_onnx", "b8f84f0b80c529de40b4fbb3544b84fa7233a513")
PUBLISHED = {
    DETECTOR: HubFile(
        *_OF_DETECTOR, "inference.onnx", "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e"
    ),
    RECOGNISER: HubFile(
        *_OF_RECOGNISER, "inference.onnx", "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634"
    ),
    ALPHABET: HubFile(
        *_OF_RECOGNISER, "inference.yml", "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1"
    ),
}

OFF = "none"
"""The value of the folder's variable that asks for no second engine."""

_COST = (
    "numbers on scans and photos are confirmed by Tesseract alone, so more pages are doubtful, "
    "and receipts and photos read worse"
)
_DOWNLOAD_SECONDS = 300.0
"""For all the files together. Those that arrived in time are kept for the next try."""
_FAILURE_REMEMBERED_HOURS = 6


def hand_to(environment: MutableMapping[str, str]) -> None:
    """Name a whole folder in the children's `environment`, or none. It may download, and it never raises.

    With no folder named, a child that starts later runs without the engine as the others do, whatever has arrived.
    """
    if not is_named() and _wanted():
        _fetch()
    if folder := usable_folder():
        environment[FOLDER_VARIABLE] = folder
        return
    if os.environ.get(FOLDER_VARIABLE) != OFF:
        advice = f"{FOLDER_VARIABLE}={OFF} runs without it and without this note."
        print(f"Note: {describe()}. {advice}", file=sys.stderr)
    environment.pop(FOLDER_VARIABLE, None)


def is_named() -> bool:
    """Whether the user has chosen a folder, or chosen to have none."""
    return bool(os.environ.get(FOLDER_VARIABLE))


def usable_folder() -> str | None:
    """The folder that children would be given now, if it is whole."""
    return None if os.environ.get(FOLDER_VARIABLE) == OFF or _lacking() else str(_folder())


def describe() -> str:
    """Where the files are and whose they are, or else why they are missing and what that costs."""
    if folder := usable_folder():
        whose = "the publisher's" if all(map(_is_published, FILES)) else "not the publisher's"
        return f"PP-OCRv6 small in {folder} ({whose} bytes)"
    return f"the second OCR engine, PP-OCRv6 small, is {_why_absent()}. Without it, {_COST}"


def _why_absent() -> str:
    if os.environ.get(FOLDER_VARIABLE) == OFF:
        return f"turned off by {FOLDER_VARIABLE}={OFF}"
    if is_named():
        return f"missing: {FOLDER_VARIABLE} names {_folder()}, which has no readable {', '.join(_lacking())}"
    instead = f"name a folder that holds its files in {FOLDER_VARIABLE}"
    if not programs.install_allowed():
        return f"missing: {programs.NO_INSTALL} forbids downloading it. Unset that, or {instead}"
    if failure := _recent_failure():
        return (
            f"missing: its download failed ({failure}), and is not tried again for {_FAILURE_REMEMBERED_HOURS} hours. "
            f"Delete {_failure_file()} to try at the next start, or {instead}"
        )
    if not can_write(_cache()):
        return f"missing: {_cache()} cannot be written. Set {CACHE_VARIABLE} to another folder, or {instead}"
    if hub.is_offline():
        return f"missing: {hub.OFFLINE_VARIABLE} allows only Hugging Face's own cache. Unset that, or {instead}"
    return "not here yet; the next start downloads it from its publisher"


def _cache() -> Path:
    """Named for the pins, so that a release with other ones leaves these files to the workers that use them."""
    return cache_folder() / "models" / f"pp-ocr-{_short_digest(*(file.sha256 for file in PUBLISHED.values()))}"


def _folder() -> Path:
    # Unlike Path's, these two raise for no unknown user and no loop of links.
    named = os.environ.get(FOLDER_VARIABLE)
    return Path(os.path.realpath(os.path.expanduser(named))) if named else _cache()  # noqa: PTH111


def _lacking() -> list[str]:
    """A named folder's files are taken as they are. The cache's must be the publisher's."""
    return [name for name in FILES if not (_is_readable if is_named() else _is_published)(name)]


def _is_readable(name: str) -> bool:
    path = _folder() / name
    return os.access(path, os.R_OK) and path.is_file() and path.stat().st_size > 0


def _is_published(name: str) -> bool:
    return hub.is_copy(_folder() / name, PUBLISHED[name])


def _short_digest(*texts: str) -> str:
    return hashlib.sha256(os.fsencode(" ".join(texts))).hexdigest()[:8]


def _failure_file() -> Path:
    """One for each choice of the hub's settings, so that another hub or token is tried at once."""
    settings = sorted(f"{name}={value}" for name, value in os.environ.items() if name.startswith("HF_"))
    return _cache() / f"failed-{_short_digest(*settings)}"


def _recent_failure() -> str | None:
    with contextlib.suppress(OSError):
        if abs(time.time() - _failure_file().stat().st_mtime) < _FAILURE_REMEMBERED_HOURS * 3600:
            return _failure_file().read_text(errors="replace") or "no space was left"
    return None


def _wanted() -> bool:
    return programs.install_allowed() and not _recent_failure() and bool(_lacking())


def _fetch() -> None:
    """Download what the cache lacks, or leave the reason in it."""
    with contextlib.suppress(OSError):
        _cache().mkdir(parents=True, exist_ok=True)
        with FileLock(_cache() / "lock", timeout=2 * _DOWNLOAD_SECONDS):
            # Whoever held the lock before us has fetched them, or has waited for the hub in vain.
            if not _wanted():
                return
            wanted = [(PUBLISHED[name], _cache() / name) for name in _lacking()]
            if hub.is_offline():
                hub.fetch(wanted, _DOWNLOAD_SECONDS)
                return
            print(f"Downloading the second OCR engine into {_cache()}. This happens once.", file=sys.stderr)
            if failure := hub.fetch(wanted, _DOWNLOAD_SECONDS):
                _failure_file().write_text(failure)
