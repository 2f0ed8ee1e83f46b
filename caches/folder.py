"""Where the caches are."""

import os
import stat
import tempfile
from pathlib import Path

import platformdirs

CACHE_VARIABLE = "UNABRIDGED_CACHE"


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("unabridged")).expanduser().absolute()


def writable_cache(name: str) -> Path | None:
    """A folder in the cache. Where the user named none and the home is read-only, one among the temporary files."""
    if can_write(folder := cache_folder() / name):
        return folder
    own = None if os.environ.get(CACHE_VARIABLE) else _temporary_cache()
    return own and own / name


def can_write(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _temporary_cache() -> Path | None:
    """Its name is known, so another user may have made it first."""
    try:
        folder = Path(tempfile.gettempdir(), f"unabridged-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    is_private = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
    return folder if is_private else None
