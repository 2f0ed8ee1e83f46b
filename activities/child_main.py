"""The template, which loads an engine, and the children forked from it, which carry out one order at a time."""

import ctypes
import gc
import os
import pkgutil
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ..contract.job.admission import check_shape
from ..contract.job.state import requested_pages
from ..contract.job.tasks import Convert, Inspect
from ..contract.page.records import PageStatus
from ..contract.receipt.stop import Stopped, storage_stop
from ..contract.request.profile import Reading
from ..contract.request.request import Request
from ..convert.interfaces import Unavailable
from ..store.blobs import StoreUnavailable, is_full
from ..store.location import open_blobs
from ..store.tenant import Store
from ..telemetry.logs import place_of
from .assembly import assemble
from .forking import fork_on_request
from .unpacking import unpack
from .wire import Message, Order, frame, read_order

if TYPE_CHECKING:
    from ..convert.engine import Engine
    from ..convert.pipeline import Pipeline

_OPEN_DOCUMENTS = 3
_NICENESS = 5
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""More than a page makes, so that most are freed before the collector ever sees them."""
_WORTH_TRIMMING_SECONDS = 0.3

_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", None)
"""It hands back the free pages inside glibc's heap, of which OCR leaves about 50 MB."""
_blobs = cache(open_blobs)


class _Converter:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._documents: dict[tuple[str, str, Reading], Pipeline] = {}

    def carry_out(self, order: Order) -> Iterator[bytes]:
        if order.assemble:
            store = Store(_blobs(order.store), order.assemble.request.tenant)
            yield frame(Message(kind="result", result=assemble(store, order.assemble)))
        elif order.inspect and order.source:
            yield from self._inspect(order.inspect, order.source)
        elif order.convert and order.source:
            yield from self._convert(order.convert, order.source)
        elif order.unpack and order.source:
            request = order.unpack.request
            members = self._open(request, order.source).members()
            yield frame(
                Message(
                    kind="result", unpacked=unpack(Store(_blobs(order.store), request.tenant), order.unpack, members)
                )
            )
        yield frame(Message(kind="done"))

    def _inspect(self, task: Inspect, source: str) -> Iterator[bytes]:
        document = self._open(task.request, source)
        yield frame(Message(kind="shape", shape=document.shape))
        requested = requested_pages(task.request, document.shape)
        if check_shape(document.shape, requested) is None:
            yield frame(Message(kind="survey", survey=document.survey((requested - task.surveyed).take(task.count))))

    def _convert(self, task: Convert, source: str) -> Iterator[bytes]:
        document = self._open(task.request, source)
        for number in task.batch.pages:
            start = time.monotonic()
            try:
                record = document.read(number, quick=task.batch.quick).but(seconds=round(time.monotonic() - start, 4))
            except Unavailable:
                yield frame(Message(kind="page", unavailable=number))
                continue
            status = PageStatus(**{name: getattr(record, name) for name in PageStatus.model_fields})
            yield frame(Message(kind="page", page=status), record.model_dump_json(exclude_defaults=True).encode())

    def _open(self, request: Request, source: str) -> "Pipeline":
        """The latest documents stay open, since opening a long one costs as much as many of its pages."""
        key = (source, request.source.media_type, request.profile.reading)
        document = self._documents.pop(key, None) or self._engine.open(Path(source), *key[1:])
        self._documents[key] = document
        if len(self._documents) > _OPEN_DOCUMENTS:
            self._documents.pop(next(iter(self._documents))).close()
        return document


def _blame(error: Exception) -> Message:
    if isinstance(error, Stopped):
        return Message(kind="stopped", stop=error.stop)
    if isinstance(error, OSError) and is_full(error):
        return Message(kind="stopped", stop=storage_stop(full=True))
    if isinstance(error, StoreUnavailable):
        return Message(kind="store")
    kind = "memory" if isinstance(error, MemoryError) else "machine" if isinstance(error, OSError) else "crash"
    return Message(kind=kind, error=place_of(error))


def main(engine_name: str) -> None:
    requests, nowhere = socket.socket(fileno=os.dup(0)), os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    engine: Engine = pkgutil.resolve_name(engine_name)()
    ready = frame(Message(kind="ready", inventory=engine.inventory()))
    engine.warm_up()
    # The engines print, and what they print may quote the document: it must not reach a log.
    os.dup2(nowhere, 2)
    # The libraries' objects live as long as we do. The collector need not walk them, which would copy their pages.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if forked := fork_on_request(requests):
        tempfile.tempdir = os.environ["TMPDIR"] = forked.scratch
        # Status and cancel go first when every core converts.
        os.nice(_NICENESS)
        # All children have the template's command line, so an open file tells which lane this one is in.
        with Path(forked.scratch, forked.role).open("w"):
            _serve(engine, os.fdopen(forked.channel, "rb"), os.fdopen(os.dup(forked.channel), "wb"), ready)


def _serve(engine: "Engine", orders: BinaryIO, replies: BinaryIO, ready: bytes) -> None:
    def send(data: bytes) -> None:
        replies.write(data)
        replies.flush()

    send(ready)
    converter = _Converter(engine)
    while order := read_order(orders):
        start = time.monotonic()
        try:
            for reply in converter.carry_out(order):
                send(reply)
        except Exception as error:
            send(frame(_blame(error)))
        if _trim_heap and time.monotonic() - start > _WORTH_TRIMMING_SECONDS:
            _trim_heap(0)


if __name__ == "__main__":
    main(sys.argv[1])
