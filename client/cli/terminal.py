"""What the commands write. Stdout carries the product, and stderr everything else."""

import json
import logging
import re
import sys
from collections.abc import Iterable
from typing import Any

from ...contract.model import Frozen

_REPEAT_SECONDS = 30
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """A file's name may hold escape sequences, line breaks, or bytes that are no text."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


class OutageNotices(logging.Handler):
    """Every open job reports the same outage, and once is enough."""

    _last: tuple[str, float] = ("", 0.0)

    def emit(self, record: logging.LogRecord) -> None:
        problem = getattr(record, "problem", "")
        if notice := getattr(record, "notice", None):
            say(notice)
        elif problem != self._last[0] or record.created - self._last[1] > _REPEAT_SECONDS:
            self._last = problem, record.created
            say(f"{problem} Waiting for that to change.")


def show(*lines: str) -> None:
    emit(printable(line) + "\n" for line in lines)


def emit(pieces: Iterable[str]) -> None:
    """As UTF-8, whatever the locale. Python's own stdout may be unbuffered, and then says nothing of a short write."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        stdout.writelines(piece.encode() for piece in pieces)


def emit_json(value: Any) -> None:
    emit([json.dumps(value, indent=2), "\n"])


def emit_receipt(receipt: Frozen) -> None:
    emit([receipt.model_dump_json(indent=2), "\n"])
