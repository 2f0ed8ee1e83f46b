"""The local stack's folder, and the record of the stack that runs in it."""

import hashlib
import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from pydantic import ValidationError

from ...contract.errors import NewerRelease
from ...contract.model import Frozen
from ...contract.models import VISION_URL_VARIABLE

PACKAGE = Path(__file__).parents[2]

_LEAST_FREE_BYTES = 4 * 1024**2
_CODE = "activities caches contract convert network render store telemetry text worker workflows"


class StackRecord(Frozen):
    """It outlives the stack, so that the next one can take the same ports."""

    format: int = 1
    pid: int
    port: int
    ui_port: int
    build: str
    store: str
    models: str | None = None
    """The folder of the second OCR engine, if the stack has one."""
    vision: str | None = None
    """A digest of its vision model's settings, if it has any."""
    ready: bool = False
    error: str | None = None

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def ui(self) -> str:
        return f"http://127.0.0.1:{self.ui_port}"


@dataclass(frozen=True)
class Home:
    path: Path
    store: str

    @classmethod
    def from_environment(cls, store: str | os.PathLike[str] | None = None) -> "Home":
        path = _absolute(os.environ.get("UNABRIDGED_HOME") or platformdirs.user_data_dir("unabridged"))
        chosen = os.fspath(store or os.environ.get("UNABRIDGED_STORE") or path / "store")
        return cls(path, chosen if "://" in chosen else str(_absolute(chosen)))

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.chmod(0o700)

    def lack_of_room(self) -> str | None:
        """Temporal says nothing of a full disk: its calls fail or hang."""
        with suppress(OSError):
            if shutil.disk_usage(self.path).free < _LEAST_FREE_BYTES:
                return f"The disk that holds {self.path} is full. Free some space, and run the command again."
        return None

    @property
    def database(self) -> Path:
        return self.path / "temporal.db"

    @property
    def record_file(self) -> Path:
        return self.path / "stack.json"

    @property
    def log(self) -> Path:
        return self.path / "stack.log"

    @property
    def pin(self) -> Path:
        """While it exists, the stack does not exit for being idle."""
        return self.path / "pinned"

    @property
    def stopped(self) -> Path:
        """While it exists, the stack is down on purpose, and a waiting caller does not start it again."""
        return self.path / "stopped"

    @property
    def worker_started(self) -> Path:
        return self.path / "worker-started"

    @property
    def partial_texts(self) -> Path:
        """Where a command with no output folder leaves incomplete text."""
        return self.path / "partial"

    @property
    def batches(self) -> Path:
        """A folder for each batch that writes outputs, with its feeder's ledger and log."""
        return self.path / "batches"

    def spool(self, digest: str, output: str) -> Path:
        """Where stdin's bytes wait for the feeder that writes to this output."""
        return (
            self.batches / f"batch-stdin-{digest[:16]}-{hashlib.sha256(os.fsencode(output)).hexdigest()[:8]}" / "stdin"
        )

    def spools(self, digest: str) -> list[Path]:
        return [*self.batches.glob(f"batch-stdin-{digest[:16]}*")]

    def drop_spools(self, sources: Iterable[str]) -> None:
        for folder in (Path(source).parent for source in sources):
            if folder.parent == self.batches:
                shutil.rmtree(folder, ignore_errors=True)

    @property
    def last_use(self) -> Path:
        return self.path / "last-use"

    def running_lock(self) -> FileLock:
        """Held by the supervisor for life. A second server on one database would corrupt it."""
        return FileLock(self.path / "running.lock")

    def changing_lock(self) -> FileLock:
        """Held by whoever is starting or stopping the stack."""
        return FileLock(self.path / "changing.lock")

    def is_running(self) -> bool:
        try:
            with self.running_lock().acquire(blocking=False):
                return False
        except Timeout:
            return True

    def record(self) -> StackRecord | None:
        try:
            return StackRecord.model_validate_json(self.record_file.read_bytes())
        except (FileNotFoundError, ValidationError, NewerRelease):
            return None

    def save(self, record: StackRecord) -> None:
        draft = self.path / f"stack.json.{os.getpid()}"
        draft.write_text(record.model_dump_json())
        draft.replace(self.record_file)


def _absolute(path: str) -> Path:
    return Path(path).expanduser().resolve()


def vision_id() -> str | None:
    settings = sorted(each for each in os.environ.items() if each[0].startswith("UNABRIDGED_VISION_"))
    return hashlib.sha256(ascii(settings).encode()).hexdigest()[:8] if os.environ.get(VISION_URL_VARIABLE) else None


def build_id() -> str:
    """Changes when this package is upgraded, edited or moved to another environment, and when another is installed."""
    installed = sorted(path.name for path in Path(sysconfig.get_path("purelib")).glob("*.dist-info"))
    digest = hashlib.sha256(" ".join([sys.prefix, *installed]).encode())
    for path in sorted(path for folder in _CODE.split() for path in (PACKAGE / folder).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
