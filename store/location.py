"""From `UNABRIDGED_STORE` to blobs."""

import os
from pathlib import Path

from ..caches.folder import CACHE_VARIABLE, cache_folder, writable_cache
from ..contract.errors import StackError
from .blobs import Blobs
from .folder import FolderBlobs

_DEFAULT_COPIES_MB = 8192


def open_blobs(location: str, *, patient: bool = False) -> Blobs:
    """A `patient` store rides out a minute's outage within one call."""
    if location.startswith("s3://"):
        from .s3 import S3Blobs

        size = (count_setting("UNABRIDGED_SOURCE_CACHE_MB") or _DEFAULT_COPIES_MB) * 1024**2
        if (copies := writable_cache("sources")) is None:
            raise StackError(
                f"A store in a bucket needs a folder on this machine too, and {cache_folder()} cannot be written. "
                f"Set {CACHE_VARIABLE} to one that can."
            )
        return S3Blobs(location, copies, size, patient=patient)
    if "://" in location:
        raise StackError("UNABRIDGED_STORE must be a folder or s3://bucket/prefix.")
    return FolderBlobs(Path(location).expanduser())


def count_setting(name: str) -> int:
    """0 if it is not set."""
    text = os.environ.get(name, "")
    if text and not (text.isdecimal() and int(text)):
        raise StackError(f"{name} must be a whole number above 0.")
    return int(text or 0)
