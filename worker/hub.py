"""Takes pinned files from Hugging Face's cache or its hub, as a process of its own.

The library reads its settings only as it loads, logs URLs that may hold a password, and has no limit on its time.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..caches.folder import can_write
from ..contract.errors import StackError

OFFLINE_VARIABLE = "HF_HUB_OFFLINE"


class HubFile(NamedTuple):
    repository: str
    commit: str
    path: str
    sha256: str


def is_offline() -> bool:
    return os.environ.get(OFFLINE_VARIABLE, "").upper() in ("1", "ON", "YES", "TRUE")


def is_copy(path: str | Path, file: HubFile) -> bool:
    try:
        with Path(path).open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest() == file.sha256
    except OSError:
        return False


def fetch(wanted: Sequence[tuple[HubFile, Path]], seconds: float) -> str | None:
    """Put each file at its path, once it is whole and right. Gives the reason if one is left out."""
    # Xet is for large files, and needs other hosts and a cache of its own.
    environment = {"HF_HUB_DISABLE_XET": "1", **os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"}
    command = [sys.executable, "-P", "-m", __name__, json.dumps([(file, str(path)) for file, path in wanted])]
    try:
        ended = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return f"it took over {seconds:g} s"
    if ended.returncode == 0:
        return None
    return ended.stdout.decode(errors="replace").strip() or f"exit {ended.returncode}"


def _take(file: HubFile, target: Path) -> None:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as drafts:
        found = try_to_load_from_cache(file.repository, file.path, revision=file.commit)
        if not (isinstance(found, str) and is_copy(found, file)):
            cache = None if can_write(Path(constants.HF_HUB_CACHE)) else drafts
            # Forced, it replaces a spoiled copy, and does not wait minutes for a hub that cannot be reached.
            found = hf_hub_download(
                file.repository, file.path, revision=file.commit, cache_dir=cache, force_download=True, token=_token()
            )
        if not is_copy(draft := shutil.copyfile(found, Path(drafts, "draft")), file):
            raise StackError(f"the hub's {file.repository}/{file.path} is not the file that this release pins")
        draft.replace(target)


def _token() -> bool | None:
    """None lets the library find the user's. It would fail for a home that cannot be read, and the files need none."""
    from huggingface_hub import get_token

    try:
        get_token()
    except OSError:
        return False
    return None


def _reason(error: BaseException) -> str:
    """Never a library's message."""
    if isinstance(error, StackError):
        return str(error)
    if (response := getattr(error, "response", None)) is not None:
        return f"the hub answered {response.status_code}"
    if isinstance(error, ValueError) and error.__cause__:
        return _reason(error.__cause__)
    return getattr(error, "strerror", None) or f"the hub gave no whole answer: {type(error).__name__}"


def main(wanted: str) -> int:
    try:
        for file, path in json.loads(wanted):
            _take(HubFile(*file), Path(path))
    except Exception as error:  # A wrong proxy or certificate setting raises errors of many kinds.
        print(_reason(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
