"""The ways in which a file without fixed pages is refused, each with what to do next."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from ....contract.receipt.stop import Stopped, StopReason

ZEROED = bytes(64)
"""What a failed copy or a bad disk leaves in place of text."""

_MIB = 1024**2


class Unreadable(Exception):
    """A part of the file is missing, cut short or not well formed."""


@contextmanager
def by_a_library(known: Mapping[type[Exception], Callable[[], Stopped]] = {}) -> Iterator[None]:
    """For a parser that raises errors of any kind on a damaged file."""
    try:
        yield
    except Stopped:
        raise
    except Exception as error:
        if type(error) not in known and (isinstance(error, MemoryError) or getattr(error, "errno", None)):
            raise
        raise known.get(type(error), malformed)() from None


def encrypted() -> Stopped:
    return Stopped(
        StopReason.ENCRYPTED,
        "The file is encrypted. Give its password with --ask-password, or in UNABRIDGED_PASSWORD.",
    )


def sealed() -> Stopped:
    return Stopped(
        StopReason.ENCRYPTED,
        "The file is encrypted or rights-managed in a way that cannot be undone here. "
        "Open it in the program that made it, and save a copy without protection.",
    )


def malformed() -> Stopped:
    return Stopped(
        StopReason.MALFORMED,
        "The file is cut short or damaged. Get a fresh copy, or repair it in the program that made it.",
    )


def empty() -> Stopped:
    return Stopped(StopReason.EMPTY, "The file has no slides or sheets. Check that it is the right file.")


def unsupported(kind: str) -> Stopped:
    return Stopped(
        StopReason.UNSUPPORTED,
        f"The file is {kind}, which is not read. Save it as a PDF, or as .docx, .xlsx or .pptx.",
    )


def unknown_encoding() -> Stopped:
    return Stopped(
        StopReason.UNKNOWN_ENCODING,
        "The text is not in the encoding that was declared, asked for or, by default, taken to be UTF-8. "
        "Name the right one with --encoding, such as cp1252 or shift_jis, or save the file as UTF-8.",
    )


def too_large(excess: str) -> Stopped:
    return Stopped(StopReason.TOO_LARGE, f"The file {excess}. Split it, or save it as a PDF.")


def too_many_bytes(what: str, limit: int) -> Stopped:
    return too_large(f"{what} more than the limit of {limit // _MIB:,} MiB")
