"""The files that an agent may read, and the paths by which it knows them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...contract.errors import UsageError
from ..batch.listing import items_of


class Shelf:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = folders

    def find(self, path: str) -> tuple[Path, str]:
        """A folder or a file, and the rest of the path if that leads into the file.

        A file outside gets the same answer whether or not it exists.
        """
        # Followed on the disk, `/etc/x/../../` and the way back in would tell whether x exists.
        asked = Path(os.path.normpath(self.folders[0] / path))
        for start in (asked, *asked.parents):
            if (real := self._real(start)) and (real.is_file() or (start == asked and real.is_dir())):
                return real, "/".join(asked.relative_to(start).parts)
        raise UsageError(f"There is no such file in the allowed folders: {', '.join(map(str, self.folders))}")

    def files(self, folders: Sequence[Path]) -> list[Path]:
        """Those that a batch would convert, each once."""
        items = (item for folder in folders for item in items_of([str(folder)]))
        found = (self._real(Path(item.source)) for item in items if item.kind == "document" and item.state)
        return sorted({file for file in found if file})

    def name(self, file: Path) -> str:
        """One that is no UTF-8 could not be sent."""
        shown = file.relative_to(self.folders[0]) if file.is_relative_to(self.folders[0]) else file
        return str(shown).encode(errors="replace").decode()

    def _real(self, path: Path) -> Path | None:
        with suppress(OSError, ValueError, RecursionError):
            # Unless it is strict, this gives up at a loop of links, and leaves those after it unfollowed.
            real = Path(os.path.realpath(path, strict=True))
            return real if any(real.is_relative_to(folder) for folder in self.folders) else None
        return None
