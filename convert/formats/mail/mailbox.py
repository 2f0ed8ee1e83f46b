"""An mbox file, whose members are its messages."""

import mmap
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise
from typing import IO

from ....contract import limits
from ...interfaces import Enclosure
from ..office import stops

_SEPARATOR = re.compile(
    rb"^(?:\xef\xbb\xbf)?From(?: (?=\S)(?=.*\d:\d\d).*+\n(?:>From .*\n)*(?=[!-9;-~]+:)"
    rb"|(?: .*|\r)?\n(?:>From .*\n)*(?=(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2}))",
    re.MULTILINE,
)
"""With its time and a header after it, or else with two: not every mailer escapes a line that starts with the word."""
_ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)


def messages(file: IO[bytes]) -> list[Enclosure]:
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        spans = [found.span() for found in islice(_SEPARATOR.finditer(data), limits.MAX_MEMBERS + 1)]  # pyright: ignore
        if not spans or data[: spans[0][0]].strip():
            raise stops.unsupported("text that does not start as a mailbox does")
        spans.append((len(data), len(data)))
    return [
        Enclosure(f"{number:06}.eml", partial(_message, file, start, end))
        for number, ((_, start), (end, _)) in enumerate(pairwise(spans), 1)
    ]


def _message(file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    file.seek(start)
    while file.tell() < end:
        yield _ESCAPED.sub(
            b"", file.read(max(min(end - file.tell(), 1 << 20) - 1, 0)) + file.readline(end - file.tell())
        )
