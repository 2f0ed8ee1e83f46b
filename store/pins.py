"""Who still needs a source that must not outlast its use. A pin is an empty blob, named for one caller of one job."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .blobs import Blobs

_PREFIX = ".pins/1"
"""Outside the tenants' folders, so that one listing finds all that were left behind."""


class Pin(NamedTuple):
    tenant: str
    source: str
    job: str
    operation: str

    @property
    def key(self) -> str:
        return f"{_PREFIX}/{self.tenant}/{self.source}/{self.job}.{self.operation}"


def pin(blobs: Blobs, new: Pin) -> None:
    blobs.put(new.key, b"")


def unpin(blobs: Blobs, old: Iterable[Pin]) -> None:
    for each in old:
        blobs.delete(each.key)


def is_pinned(blobs: Blobs, tenant: str, source: str, *, but_for: Iterable[Pin] = ()) -> bool:
    return bool({blob.key for blob in blobs.walk(f"{_PREFIX}/{tenant}/{source}")} - {each.key for each in but_for})


def all_pins(blobs: Blobs) -> Iterator[tuple[Pin, float]]:
    """Each with the time at which it was made."""
    for blob in blobs.walk(_PREFIX):
        *_, tenant, source, name = blob.key.split("/")
        job, _, operation = name.partition(".")
        yield Pin(tenant, source, job, operation), blob.modified
