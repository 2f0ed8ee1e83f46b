"""What a worker and its child say to each other: a JSON message, then a payload that the worker never parses."""

import struct
from asyncio import StreamReader
from typing import BinaryIO, Literal

from ..contract.job.tasks import Assemble, Convert, Inspect, Unpacked, Unpacking
from ..contract.model import Frozen
from ..contract.page.records import PageStatus
from ..contract.page.survey import Shape, Survey
from ..contract.receipt.cache import Assembled
from ..contract.receipt.stop import Stop
from ..contract.request.plan import Inventory

_LENGTHS = struct.Struct("!QQ")


class Order(Frozen):
    """Exactly one of the four tasks."""

    store: str
    source: str | None = None
    inspect: Inspect | None = None
    convert: Convert | None = None
    assemble: Assemble | None = None
    unpack: Unpacking | None = None


class Message(Frozen):
    kind: Literal[
        "ready", "shape", "survey", "page", "result", "done", "stopped", "crash", "memory", "machine", "store"
    ]
    inventory: Inventory | None = None
    shape: Shape | None = None
    survey: Survey | None = None
    page: PageStatus | None = None
    unavailable: int | None = None
    """The number of a page that has no record, since a reader was unavailable."""
    result: Assembled | None = None
    unpacked: Unpacked | None = None
    stop: Stop | None = None
    error: str | None = None


def frame(message: Frozen, payload: bytes = b"") -> bytes:
    head = message.model_dump_json(exclude_none=True).encode()
    return _LENGTHS.pack(len(head), len(payload)) + head + payload


def read_order(pipe: BinaryIO) -> Order | None:
    lengths = pipe.read(_LENGTHS.size)
    return Order.model_validate_json(pipe.read(_LENGTHS.unpack(lengths)[0])) if lengths else None


async def read_message(pipe: StreamReader) -> tuple[Message, bytes]:
    head, payload = _LENGTHS.unpack(await pipe.readexactly(_LENGTHS.size))
    return Message.model_validate_json(await pipe.readexactly(head)), await pipe.readexactly(payload)
