"""A container's members to stored sources, and their list to that of a batch. It runs in a child."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath

from ..contract import limits
from ..contract.job.admission import TOO_MANY_BYTES
from ..contract.job.batch import ListEntry
from ..contract.job.report import stop_receipt
from ..contract.job.tasks import Unpacked, Unpacking
from ..contract.receipt.stop import Stop, Stopped, StopReason
from ..contract.request import identity, media, textless
from ..contract.request.members import MemberNames, Nesting
from ..contract.request.request import Request, Source
from ..convert.interfaces import Enclosure
from ..store.tenant import Store

_EMPTY = Stop(reason=StopReason.EMPTY, message="The file is empty (0 bytes). Get a new copy of it.")
_UNPACK_IT = "Unpack it, and convert the folder."
_TOO_DEEP = f"It is a container inside more than {limits.MAX_NESTING - 1} others, or inside itself. {_UNPACK_IT}"
_TOO_MUCH = f"It holds more files or bytes than the limits leave for it. {_UNPACK_IT}"
_NO_DOCUMENT = "The archive holds no file with any text. Check that it is the right one."


def unpack(store: Store, task: Unpacking, enclosures: Sequence[Enclosure]) -> Unpacked:
    request, nesting = task.request, task.request.caller.nesting or Nesting()
    if len(nesting.within) >= limits.MAX_NESTING:
        raise Stopped(StopReason.TOO_LARGE, _TOO_DEEP)
    if len(enclosures) > min(nesting.count, limits.MAX_MEMBERS):
        raise Stopped(StopReason.TOO_LARGE, _TOO_MUCH)
    unpacker, names = _Unpacker(store, request, min(nesting.size, limits.MAX_UNPACKED_BYTES)), MemberNames()
    found = [(name := names.of(each.name), unpacker.stored(name, each)) for each in enclosures]
    documents = sum(what is not None for _, what in found)
    if not (documents or nesting.within) and request.source.media_type == media.ZIP:
        raise Stopped(StopReason.UNSUPPORTED, _NO_DOCUMENT)
    left = nesting.but(size=nesting.size - unpacker.size, count=nesting.count - len(found))
    store.links.add(request.source.digest, "list", task.batch)
    store.batch(task.batch).save_list(_entries(store, request, found, left))
    return Unpacked(documents=documents, skipped=len(found) - documents)


def _entries(
    store: Store, request: Request, found: Sequence[tuple[str, Source | Stop | None]], left: Nesting
) -> Iterator[ListEntry]:
    """Each member's request is stored as its entry is given. The members share what is `left` of the limits."""
    shares = iter(left.shares(request.source.digest, [what.size for _, what in found if isinstance(what, Source)]))
    for index, (name, what) in enumerate(found):
        operation = f"op-{identity.digest_of(request.caller.operation, index)[:20]}"
        if isinstance(what, Source):
            if what.digest not in (share := next(shares)).within:
                member = request.but(source=what, caller=request.caller.but(operation=operation, nesting=share))
                store.save_request(member)
                yield ListEntry(name=name, request=member)
                continue
            # A file that holds itself would wait for its own job.
            what = Stop(reason=StopReason.TOO_LARGE, message=_TOO_DEEP)
        stopped = what and stop_receipt(what, operation, request.profile, None, datetime.now(UTC))
        yield ListEntry(name=name, stopped=stopped)


class _Unpacker:
    def __init__(self, store: Store, request: Request, most_bytes: int) -> None:
        self._store, self._most_bytes = store, most_bytes
        self._suffixes = media.document_suffixes(request.profile.plugins)
        self._link = partial(store.links.add, request.source.digest, "member")
        self.size = 0

    def stored(self, name: str, enclosure: Enclosure) -> Source | Stop | None:
        """None for a file that is known to hold no text."""
        suffix = PurePosixPath(name).suffix.lower()
        named = suffix in self._suffixes
        if textless.is_litter(name):
            return None
        with self._store.blobs.scratch() as copy, copy.open("w+b") as file:
            try:
                for chunk in enclosure.load():
                    if not (named or file.tell()) and textless.holds_no_text(chunk, suffix):
                        return None
                    self.size += len(chunk)
                    if self.size > self._most_bytes:
                        break
                    file.write(chunk)
            except Stopped as stopped:
                return None if textless.is_named_as_textless(suffix) else stopped.stop
            if self.size > self._most_bytes:
                raise Stopped(StopReason.TOO_LARGE, _TOO_MUCH)
            if not 0 < (size := file.tell()) <= limits.MAX_SOURCE_BYTES:
                return TOO_MANY_BYTES if size else _EMPTY if named and suffix not in media.PLAIN_SUFFIXES else None
            file.seek(0)
            media_type = media.sniff(file.read(media.HEAD_BYTES), suffix, named=True)
            return Source(digest=self._store.sources.adopt(copy, self._link), media_type=media_type, size=size)
