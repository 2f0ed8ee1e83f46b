"""Which of a manifest's unlisted files are this command's to call removed, and when `--delete` must refuse."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from ..intake.intake import is_url
from ..outputs.manifest import ManifestRow
from .listing import SourceItem, has_gone, prefix_of, root_of

Fate = Literal["gone", "unread", "denied", "another's"]
"""`unread` is still at its path, which a listing no longer reaches. `denied` is in a folder that cannot be listed."""

_CONFIRM = "If that is meant, confirm it with --force-delete."


class Departures:
    def __init__(self, sources: Sequence[str], output: str) -> None:
        self._output, self._sources = output, sources
        self._prefixes = {source: prefix_of(source, several=len(sources) > 1) for source in sources}
        self._by_root = {root_of(source, several=len(sources) > 1): source for source in sources}
        self._denied: list[SourceItem] = []
        self._staying, self._leaving = Counter[str](), Counter[str]()
        self._without_origin = Counter[bool]()
        self._with_files: set[str] = set()

    def listed(self, item: SourceItem, before: ManifestRow | None) -> None:
        if item.state or item.source != item.root:
            self._with_files.add(item.root)
        if item.kind == "denied":
            self._denied.append(item)
        elif item.kind == "document" and before:
            self._staying[item.root] += 1
            self._without_origin[True] += before.origin is None

    def unlisted(self, row: ManifestRow) -> None:
        self._without_origin[False] += row.origin is None and row.reason != "skipped"

    def leaving(self, source: str) -> None:
        """One more of its files has outputs that would be removed."""
        self._leaving[source] += 1

    def fate_of(self, row: ManifestRow) -> tuple[Fate, str]:
        """With the source that it was of."""
        if (source := self._source_of(row)) is None:
            return "another's", ""
        if any(
            each.root == source and f"{row.path}/".startswith(f"{each.name}/".removeprefix("./"))
            for each in self._denied
        ):
            return "denied", source
        below = row.path.removeprefix(self._prefixes[source])
        return "unread" if not is_url(source) and os.path.lexists(f"{source}/{below}") else "gone", source

    def refusal(self, absent: Sequence[str], *, deleting: bool) -> str | None:
        """An empty source is refused even without `--delete`, since an index would drop all its documents."""
        if absent:
            return (
                f"Nothing was done, since {absent[0]} is not there, and --delete would remove its outputs. {_CONFIRM}"
            )
        for source, gone in self._leaving.items():
            if gone > (left := self._staying[source]) and (deleting or source not in self._with_files):
                what = f"{gone:,} of its {gone + left:,} files" if left else "all its files"
                return (
                    f"Nothing was done, since {source} has lost {what}, as a share that is not mounted does. {_CONFIRM}"
                )
        return None

    def _source_of(self, row: ManifestRow) -> str | None:
        """A file that this command would have given another name is not its own, unless that file has gone."""
        if row.root in self._by_root:
            return self._by_root[row.root]
        if row.origin is None:
            # The first release did not say, and listed one run's files. They are this command's if most are still here.
            ours = self._without_origin[True] > self._without_origin[False]
            return next((each for each in self._sources if ours and row.path.startswith(self._prefixes[each])), None)
        origin = row.origin if is_url(row.origin) else os.path.normpath(f"{self._output}/{row.origin}")
        for source in self._sources:
            top = source.rstrip("/")
            same_name = row.path == self._prefixes[source] + origin.removeprefix(f"{top}/")
            if f"{origin}/".startswith(f"{top}/") and (same_name or (not is_url(origin) and has_gone(origin))):
                return source
        return None
