"""From `UNABRIDGED_STORE` to blobs."""

import os
from pathlib import Path

from ..caches.folder import cache_folder
from ..contract.errors import StackError
from .blobs import Blobs
from .folder import FolderBlobs

_DEFAULT_COPIES_MB = 8192


def open_blobs(location: str, *, patient: bool = False) -> Blobs:
    """A `patient` store rides out a minute's outage within one call."""
    if location.startswith("s3://"):
        from .s3 import S3Blobs

        size = (count_setting("UNABRIDGED_SOURCE_CACHE_MB") or _DEFAULT_COPIES_MB) * 1024**2
        return S3Blobs(location, cache_folder() / "sources", size, patient=patient)
    if "://" in location:
        raise StackError("UNABRIDGED_STORE must be a folder or s3://bucket/prefix.")
    return FolderBlobs(Path(location).expanduser())


def count_setting(name: str) -> int:
    """0 if it is not set."""
    text = os.environ.get(name, "")
    if text and not (text.isdecimal() and int(text)):
        raise StackError(f"{name} must be a whole number above 0.")
    return int(text or 0)
