"""A container with no text of its own but the names of the files in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....contract import limits
from ....contract.page.blocks import Block, Run
from ....contract.page.records import Unit
from ....contract.receipt.stop import Stopped, StopReason
from ....contract.request.textless import is_litter
from ...interfaces import Enclosure
from ..office import stops
from ..office.content import BULLET, Content, Noted

CHUNK_BYTES = 1 << 16
_NAME_SECONDS = 2e-5


def too_many() -> Stopped:
    return stops.too_large(f"holds more than the limit of {limits.MAX_MEMBERS:,} files")


@dataclass
class MemberListing:
    media_type: str
    enclosures: Sequence[Enclosure]
    doubt: str | None = None
    unit: Unit = "file"
    total: int = 1

    def __post_init__(self) -> None:
        if len(self.enclosures) > limits.MAX_MEMBERS:
            raise too_many()
        if not self.enclosures:
            raise Stopped(StopReason.EMPTY, "The archive holds no file. Check that it is the right one.")

    def work(self, number: int) -> float:
        return _NAME_SECONDS * len(self.enclosures)

    def read(self, number: int) -> Content:
        return Content(
            [*with_introduction(self.enclosures)], Counter({Noted.ATTACHED: len(self.enclosures)}), doubt=self.doubt
        )

    def members(self) -> Sequence[Enclosure]:
        return self.enclosures


def with_introduction(members: Sequence[Enclosure]) -> Iterator[Block]:
    yield Block(kind="paragraph", runs=(Run(text="It holds these files:"),))
    yield from items(members)


def items(members: Sequence[Enclosure]) -> Iterator[Block]:
    for name in (member.name for member in members if not is_litter(member.name)):
        yield Block(kind="list_item", marker=BULLET, level=0, runs=(Run(text=name.encode(errors="replace").decode()),))
