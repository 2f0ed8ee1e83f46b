"""Sets of page numbers, written as `1-5,9`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from ..limits import MAX_PAGES

LAST_NUMBER = 20 * MAX_PAGES
"""Above the page limit, so that a range of a document that is too long to convert whole can be named."""

_SPAN = re.compile(r"\s*([0-9]{1,9})\s*(?:([-–])\s*([0-9]{1,9})?\s*)?")


@dataclass(frozen=True, slots=True)
class PageSet:
    """Page `n` is bit `n`, so set algebra on the largest document takes microseconds."""

    bits: int = 0

    @classmethod
    def span(cls, first: int, last: int) -> PageSet:
        return cls((1 << last + 1) - (1 << first) if first <= last else 0)

    @classmethod
    def of(cls, numbers: Iterable[int]) -> PageSet:
        bits = 0
        for number in numbers:
            bits |= 1 << number
        return cls(bits)

    @classmethod
    def parse(cls, text: str) -> PageSet:
        """`7-` runs to the end of the document. The empty string is the empty set."""
        pages = cls()
        for part in text.split(",") if text else ():
            match = _SPAN.fullmatch(part)
            first = int(match[1]) if match else 0
            last = int(match[3] or (LAST_NUMBER if match[2] else first)) if match else 0
            if not 1 <= first <= min(last, LAST_NUMBER):
                raise ValueError(f"{part.strip()!r} is not a page range; pages count from 1, as in 1-5,9 or 7-")
            pages |= cls.span(first, min(last, LAST_NUMBER))
        return pages

    def spans(self) -> Iterator[tuple[int, int]]:
        for run in re.finditer("1+", f"{self.bits:b}"[::-1]):
            yield run.start(), run.end() - 1

    @property
    def first(self) -> int:
        return (self.bits & -self.bits).bit_length() - 1

    @property
    def last(self) -> int:
        return self.bits.bit_length() - 1

    def take(self, count: int) -> PageSet:
        """The lowest `count` pages."""
        return self & PageSet.span(1, max(islice(self, count), default=0))

    def __iter__(self) -> Iterator[int]:
        for first, last in self.spans():
            yield from range(first, last + 1)

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __contains__(self, number: int) -> bool:
        return bool(self.bits >> number & 1)

    def __or__(self, other: PageSet) -> PageSet:
        return PageSet(self.bits | other.bits)

    def __and__(self, other: PageSet) -> PageSet:
        return PageSet(self.bits & other.bits)

    def __sub__(self, other: PageSet) -> PageSet:
        return PageSet(self.bits & ~other.bits)

    def __str__(self) -> str:
        return ",".join(str(a) if a == b else f"{a}-{'' if b == LAST_NUMBER else b}" for a, b in self.spans())

    def __repr__(self) -> str:
        return f"PageSet({str(self)!r})"

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, _handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        parsed = core_schema.no_info_after_validator_function(cls.parse, core_schema.str_schema())
        return core_schema.json_or_python_schema(
            json_schema=parsed,
            python_schema=core_schema.union_schema([core_schema.is_instance_schema(cls), parsed]),
            serialization=core_schema.to_string_ser_schema(when_used="always"),
        )


NO_PAGES = PageSet()
