"""Page records, in packs of a few seconds' work.

A pack is zlib-compressed JSON Lines: a header, then one record a line in page order. Its name is
`FIRST.LAST.TIME.EPOCH.DIGEST`. A pack that is not what its name says, or that only a newer release can read, is
ignored, so its pages are converted again.
"""

import hashlib
import re
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from ..contract.errors import NewerRelease
from ..contract.model import Frozen
from ..contract.page.coverage import Coverage
from ..contract.page.ranges import NO_PAGES, PageSet
from ..contract.page.records import PageRecord, PageStatus
from .blobs import Blobs, StoreUnavailable

PACK_FORMAT = 1

_NAME = re.compile(r"(\d+)\.(\d+)\.(\d+)\.([\w-]+)\.([0-9a-f]{32})")


class _Header(Frozen):
    format: int = PACK_FORMAT
    coverage: Coverage


@dataclass(frozen=True)
class _Pack:
    name: str
    first: int
    last: int
    time: int
    epoch: str
    digest: str


@dataclass(frozen=True)
class Selection:
    """One record for each page that has a usable one."""

    coverage: Coverage
    duplicates: int
    packs: tuple[tuple[_Pack, PageSet], ...]


class Checkpoints:
    """One source's records, as one job sees them."""

    def __init__(self, blobs: Blobs, prefix: str, *, epoch: str, refresh: bool) -> None:
        self._blobs, self._prefix, self._epoch, self._refresh = blobs, prefix, epoch, refresh

    def save(self, records: Sequence[tuple[PageStatus, bytes]]) -> Coverage:
        coverage = Coverage.of(status for status, _ in records)
        lines = [line for _, line in sorted(records, key=lambda record: record[0].number)]
        data = zlib.compress(b"\n".join([_Header(coverage=coverage).model_dump_json().encode(), *lines]), 1)
        name = f"{coverage.pages.first}.{coverage.pages.last}.{time.time_ns()}.{self._epoch}.{_digest(data)}"
        self._blobs.put(f"{self._prefix}/{name}", data)
        return coverage

    def select(self, wanted: PageSet) -> Selection:
        """The newest record of each page. One that a clock shaped serves only its own job, as a last resort."""
        sound: list[tuple[_Pack, Coverage]] = []
        shaped: list[tuple[_Pack, Coverage]] = []
        own, twice = NO_PAGES, NO_PAGES
        for pack in self._packs(wanted):
            if not (lines := self._lines(pack)):
                continue
            try:
                coverage = _Header.model_validate_json(lines[0]).coverage.within(wanted)
            except (NewerRelease, ValidationError):
                continue
            sound.append((pack, coverage.within(coverage.pages - coverage.clock_shaped)))
            if pack.epoch == self._epoch:
                shaped.append((pack, coverage.within(coverage.clock_shaped)))
                own, twice = own | coverage.pages, twice | own & coverage.pages
        chosen = Coverage()
        packs: list[tuple[_Pack, PageSet]] = []
        for pack, coverage in [*sound, *shaped]:
            if new := coverage.pages - chosen.pages:
                chosen = chosen.plus(coverage.within(new))
                packs.append((pack, new))
        return Selection(chosen, len(twice), tuple(packs))

    def records(self, selection: Selection) -> Iterator[PageRecord]:
        """In page order, holding only the packs that span the current page."""
        waiting = sorted(selection.packs, key=lambda chosen: -chosen[1].first)
        lines: dict[int, bytes] = {}
        for number in selection.coverage.pages:
            while waiting and waiting[-1][1].first <= number:
                pack, pages = waiting.pop()
                if not (found := self._lines(pack)):
                    raise StoreUnavailable("a checkpoint went away during assembly")
                held = _Header.model_validate_json(found[0]).coverage.pages
                lines |= {page: line for page, line in zip(held, found[1:], strict=True) if page in pages}
            yield PageRecord.model_validate_json(lines.pop(number))

    def _packs(self, wanted: PageSet) -> list[_Pack]:
        matches = filter(None, map(_NAME.fullmatch, self._blobs.names(self._prefix)))
        packs = [_Pack(match[0], int(match[1]), int(match[2]), int(match[3]), match[4], match[5]) for match in matches]
        visible = (pack for pack in packs if pack.epoch == self._epoch or not self._refresh)
        return sorted((p for p in visible if wanted & PageSet.span(p.first, p.last)), key=lambda pack: -pack.time)

    def _lines(self, pack: _Pack) -> list[bytes]:
        try:
            data = self._blobs.get(f"{self._prefix}/{pack.name}")
        except FileNotFoundError:
            return []
        return zlib.decompress(data).split(b"\n") if _digest(data) == pack.digest else []


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
