"""Where the caches are."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("UNABRIDGED_CACHE") or platformdirs.user_cache_dir("unabridged")).expanduser().absolute()
