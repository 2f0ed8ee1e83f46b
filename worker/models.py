"""The second OCR engine's files: from the folder that the user names, or else fetched once from their publisher."""

import contextlib
import hashlib
import os
import sys
import time
from collections.abc import MutableMapping
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ..caches.folder import cache_folder
from ..contract.errors import StackError
from ..contract.models import ALPHABET, DETECTOR, FILES, FOLDER_VARIABLE, RECOGNISER
from . import programs


class PublishedFile(NamedTuple):
    commit: str
    size_bytes: int
    sha256: str


_DETECTOR_COMMIT = "28fe5895c24fd108c19eb3e8479f4ab385fbfc62"
_RECOGNISER_COMMIT = "b8f84f0b80c529de40b4fbb3544b84fa7233a513"
PUBLISHED = {
    DETECTOR: PublishedFile(
        _DETECTOR_COMMIT, 9_880_512, "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e"
    ),
    RECOGNISER: PublishedFile(
        _RECOGNISER_COMMIT, 21_159_378, "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634"
    ),
    ALPHABET: PublishedFile(
        _RECOGNISER_COMMIT, 150_579, "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1"
    ),
}
"""By each file's name, whose first part is also its repository's."""

OFF = "none"
"""The value of the folder's variable that asks for no second engine."""

_PUBLISHER = "PaddlePaddle"
_COST = (
    "numbers on scans and photos are confirmed by Tesseract alone, so more pages are doubtful, "
    "and receipts and photos read worse"
)
_CONNECT_SECONDS = 4.0
_SILENCE_SECONDS = 10.0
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
    if not _can_write(_cache()):
        return f"missing: {_cache()} cannot be written. Set UNABRIDGED_CACHE to another folder, or {instead}"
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
    with contextlib.suppress(OSError), (_folder() / name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == PUBLISHED[name].sha256
    return False


def _can_write(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _short_digest(*texts: str) -> str:
    return hashlib.sha256(os.fsencode(" ".join(texts))).hexdigest()[:8]


def _hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _failure_file() -> Path:
    """One for each hub, so that another hub is tried at once."""
    return _cache() / f"failed-{_short_digest(_hub())}"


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
        with FileLock(_cache() / "lock", timeout=_DOWNLOAD_SECONDS + _SILENCE_SECONDS):
            # Whoever held the lock before us has fetched them, or has waited for the hub in vain.
            if not _wanted():
                return
            print(f"Downloading the second OCR engine into {_cache()}. This happens once.", file=sys.stderr)
            deadline = time.monotonic() + _DOWNLOAD_SECONDS
            try:
                for name in _lacking():
                    _download(name, deadline)
            except Exception as error:  # A wrong proxy or certificate setting raises errors of many kinds.
                # A library's message may hold the hub's URL, and so a password.
                told = str(error) if isinstance(error, StackError) else getattr(error, "strerror", None)
                _failure_file().write_text(told or f"the hub gave no whole answer: {type(error).__name__}")


def _download(name: str, deadline: float) -> None:
    """The file gets its name only when it is whole and right."""
    import httpx

    published, target, draft = PUBLISHED[name], _cache() / name, _cache() / "draft"
    repository, _, path = name.partition("/")
    url = f"{_hub()}/{_PUBLISHER}/{repository}/resolve/{published.commit}/{path}"
    timeout, digest = httpx.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS), hashlib.sha256()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=timeout) as response, draft.open("wb") as file:
            if response.status_code != httpx.codes.OK:
                raise StackError(f"the hub answered {response.status_code} for {name}")
            for chunk in response.iter_bytes():
                digest.update(chunk)
                file.write(chunk)
                if file.tell() > published.size_bytes:
                    break
                if time.monotonic() > deadline:
                    raise StackError(f"it took over {_DOWNLOAD_SECONDS:g} s")
        if (draft.stat().st_size, digest.hexdigest()) != (published.size_bytes, published.sha256):
            raise StackError(f"the hub's {name} is not the file that this release pins")
        target.parent.mkdir(exist_ok=True)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
