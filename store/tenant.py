"""One tenant's part of the store. Its layout is known only here."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import ValidationError

from ..contract.errors import NewerRelease
from ..contract.job.estimate import Costs
from ..contract.model import Frozen
from ..contract.receipt.cache import Quarantine, QuarantineTarget
from ..contract.receipt.receipt import NewerProfile, Receipt
from ..contract.request import identity
from ..contract.request.request import Request
from . import pins
from .batches import StoredBatch
from .blobs import Blob, Blobs
from .cache import Cache
from .checkpoints import Checkpoints
from .content import ContentStore
from .links import LinkStore
from .pins import Pin
from .resumptions import Resumptions
from .settlements import Settlements
from .webhooks import Webhooks

_Record = TypeVar("_Record", bound=Frozen)
_LATEST = "latest"
_RECEIPT = ".receipt.json"

StoreArea = Literal["sources", "pages", "results", "cache", "jobs"]

_BY_DIGEST = r"[0-9a-f]{2}/([0-9a-f]{64})"
_SHAPES: dict[StoreArea, str] = {
    "sources": _BY_DIGEST,
    "pages": rf"{_BY_DIGEST}/[0-9a-f-]+/[\w.-]+",
    "results": _BY_DIGEST,
    "cache": rf"{_BY_DIGEST}/\d+",
    "jobs": r"((?:job|batch)-[0-9a-f]{24})/[\w.-]+\.json",
}
"""The keys under each area that can be pruned. The group is the digest, cache key or job that a blob belongs to."""


class _NewerRequest(Request):
    profile: NewerProfile = NewerProfile()  # pyright: ignore[reportIncompatibleVariableOverride]


class _Pause(Frozen):
    format: int = 1
    until: datetime


class _QuarantineNote(Quarantine):
    format: int = 1
    suspicion: QuarantineTarget


class Store:
    def __init__(self, blobs: Blobs, tenant: str) -> None:
        self.blobs, self.tenant = blobs, tenant
        self.sources = ContentStore(blobs, f"{tenant}/sources")
        self.results = ContentStore(blobs, f"{tenant}/results")
        self.quarantined = ContentStore(blobs, f"{tenant}/quarantine/results")
        self.cache = Cache(blobs, f"{tenant}/cache")
        self.links = LinkStore(blobs, f"{tenant}/links")
        self.webhooks = Webhooks(blobs, f"{tenant}/webhooks")
        self.resumptions = Resumptions(blobs, f"{tenant}/resumptions", secret=f"{tenant}/keys/resumptions")

    def prunable(self) -> Iterator[tuple[StoreArea, str, Blob]]:
        """Each blob with its area and owner. The store may be a folder with other things in it, which are left out."""
        for area, shape in _SHAPES.items():
            ours = re.compile(rf"[^/]+/{area}/{shape}")
            for blob in self.blobs.walk(f"{self.tenant}/{area}"):
                if match := ours.fullmatch(blob.key):
                    yield area, match[1], blob

    def never_pruned(self) -> set[str]:
        """The digests of the sources that have settlements, and of the results that are quarantined."""
        settled = {blob.key.split("/")[-2] for blob in self.blobs.walk(f"{self.tenant}/settlements")}
        return settled | {blob.key.split("/")[-1] for blob in self.blobs.walk(f"{self.tenant}/quarantine/results")}

    def checkpoints(self, request: Request, fingerprint: str, epoch: str) -> Checkpoints:
        settings = f"{fingerprint}-{identity.checkpoint_key(request, fingerprint)}"
        prefix = f"{self.pages_of(request.source.digest)}/{settings}"
        return Checkpoints(self.blobs, prefix, epoch=epoch, refresh=request.caller.refresh)

    def checkpoint_packs(self, source: str | None = None) -> Iterator[tuple[str, str, str]]:
        """Each pack's key, source and engine fingerprint."""
        for blob in self.blobs.walk(self.pages_of(source) if source else f"{self.tenant}/pages"):
            *_, digest, settings, _ = blob.key.split("/")
            yield blob.key, digest, settings.partition("-")[0]

    def pages_of(self, source: str) -> str:
        return f"{self.tenant}/pages/{source[:2]}/{source}"

    def records_of(self, job: str) -> str:
        return f"{self.tenant}/jobs/{job}"

    def batch(self, batch: str) -> StoredBatch:
        return StoredBatch(self.blobs, self.records_of(batch))

    def settlements(self, source: str) -> Settlements:
        return Settlements(self.blobs, f"{self.tenant}/settlements/{source[:2]}/{source}")

    def note_quarantine(self, suspicion: QuarantineTarget, mark: Quarantine) -> None:
        note = _QuarantineNote(suspicion=suspicion, reason=mark.reason, at=mark.at)
        self._save(f"quarantine/notes/{mark.at:%Y%m%dT%H%M%S.%f}.json", note)

    def jobs(self) -> list[str]:
        return self.blobs.names(f"{self.tenant}/jobs")

    def request(self, job: str) -> Request | None:
        key = f"jobs/{job}/request.json"
        return self._load(key, Request) or self._load(key, _NewerRequest)

    def sources_of(self, work: Iterable[str]) -> set[str]:
        """The digests that these jobs and batches need."""
        found: set[str] = set()
        for each in work:
            if identity.is_batch_id(each):
                found |= self.batch(each).sources()
            elif identity.is_job_id(each) and (request := self.request(each)):
                found |= {request.source.digest, *self.batch(identity.members_id(request)).sources()}
        return found

    def pin_of(self, request: Request) -> Pin:
        return Pin(self.tenant, request.source.digest, identity.job_id(request), request.caller.operation)

    def release(self, held: Sequence[Pin]) -> None:
        """Take out pins of one source, which goes with its last. They go after it, so a crash leaves it findable."""
        source = held[0].source
        if pins.is_pinned(self.blobs, self.tenant, source, but_for=held):
            pins.unpin(self.blobs, held)
            # The others may have been taken out meanwhile, by those who saw ours.
            if pins.is_pinned(self.blobs, self.tenant, source):
                return
        self.sources.erase(source)
        pins.unpin(self.blobs, held)

    def save_request(self, request: Request) -> None:
        self._save(f"jobs/{identity.job_id(request)}/request.json", request)

    def receipt(self, job: str, run: str | None = None) -> Receipt | None:
        return self._load(f"jobs/{job}/{run or _LATEST}{_RECEIPT}", Receipt)

    def receipts(self, job: str) -> Iterator[Receipt]:
        """Of all its runs."""
        runs = (
            name.removesuffix(_RECEIPT) for name in self.blobs.names(self.records_of(job)) if name.endswith(_RECEIPT)
        )
        return filter(None, (self.receipt(job, run) for run in runs))

    def save_receipt(self, receipt: Receipt) -> None:
        for name in (receipt.ids.run, _LATEST):
            self._save(f"jobs/{receipt.ids.job}/{name}{_RECEIPT}", receipt)

    def costs(self, fingerprint: str) -> Costs:
        with suppress(NewerRelease):
            return self._load(f"costs/{fingerprint}.json", Costs) or Costs()
        return Costs()

    def save_costs(self, fingerprint: str, costs: Costs) -> None:
        self._save(f"costs/{fingerprint}.json", costs)

    def paused_until(self, origin: str) -> datetime | None:
        pause = self._load(_pause_key(origin), _Pause)
        return pause.until if pause else None

    def pause(self, origin: str, until: datetime) -> None:
        self._save(_pause_key(origin), _Pause(until=until))

    def _load(self, key: str, kind: type[_Record]) -> _Record | None:
        try:
            return kind.model_validate_json(self.blobs.get(f"{self.tenant}/{key}"))
        except (FileNotFoundError, ValidationError):
            return None

    def _save(self, key: str, record: Frozen) -> None:
        self.blobs.put(f"{self.tenant}/{key}", record.model_dump_json().encode())


def is_receipt(blob: Blob) -> bool:
    return blob.key.endswith(_RECEIPT)


def _pause_key(origin: str) -> str:
    return f"origins/{hashlib.sha256(origin.encode()).hexdigest()}.json"
