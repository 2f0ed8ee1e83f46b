"""What every kind of source offers once it is open."""

from typing import Protocol

from ..contract.page.ranges import PageSet
from ..contract.page.records import PageRecord
from ..contract.page.survey import Shape, Survey


class Document(Protocol):
    """Opening one raises `Stopped` for a source that cannot be converted.

    Any other exception is a crash. `MemoryError` and `OSError` blame the machine and leave the page missing; the
    rest blame the page, which is damaged once it has crashed two fresh children the same way.
    """

    @property
    def shape(self) -> Shape: ...

    def survey(self, pages: PageSet) -> Survey:
        """Class each of these pages, and weigh their work, at a small fraction of the cost of reading them."""
        ...

    def read(self, number: int, *, quick: bool = False) -> PageRecord:
        """Convert one page. `quick` takes the deadline's route, and the record says so."""
        ...

    def close(self) -> None: ...
