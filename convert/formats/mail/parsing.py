"""Bytes to a MIME message, and its headers to text, as mailers really write them."""

import base64
import binascii
import email
import email.errors
import email.policy
import quopri
import re
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage, MIMEPart
from functools import lru_cache
from itertools import groupby
from typing import Any

from w3lib.encoding import read_bom

from ....contract.receipt.stop import Stopped, StopReason
from ....contract.request import media
from ..markup import decoding
from ..office import stops

SHOWN_HEADERS = ("From", "To", "Cc", "Bcc", "Date")

_WORD = re.compile(rb"=\?([\w-]+)(?:\*[\w-]+)?\?([BbQq])\?([^?]*)\?=(?:\s+(?==\?[\w*-]+\?[BbQq]\?))?")
_CHARSET_OF_A_WORD = re.compile(r"(?<==\?)[\w-]+(?=\?[BbQq]\?)")
_REMEMBERED_HEADERS = 64
_LONGEST_PARSED_CHARACTERS = 8192
"""The library's parser of a header takes time and memory by the square of its length."""


class _Headers(HeaderRegistry):
    def __init__(self) -> None:
        """The library parses a header anew each time that it is asked for, which is most of what a mail costs."""
        super().__init__()
        self._parsed = lru_cache(_REMEMBERED_HEADERS)(self._parse)

    def __call__(self, name: str, value: Any) -> Any:
        return (
            self._parsed(name, value[:_LONGEST_PARSED_CHARACTERS])
            if isinstance(value, str)
            else super().__call__(name, value)
        )

    def _parse(self, name: str, value: str) -> Any:
        value = _CHARSET_OF_A_WORD.sub(lambda own: decoding.codec_of(own[0]) or own[0], value)
        try:
            return super().__call__(name, value)
        except (
            IndexError,
            RecursionError,
        ):  # It fails so on a parameter that is cut short, and on brackets in brackets.
            return super().__call__(name, re.split(r"[(]|;[^;=]*$", value)[0])


def _policy() -> "email.policy.EmailPolicy[Any]":
    """Addresses are taken as plain text, since the parser of their grammar raises on some that mailers write."""
    headers: Any = _Headers()
    headers.registry = {name: kind for name, kind in headers.registry.items() if name.startswith("content-")}
    return email.policy.default.clone(header_factory=headers, refold_source="none")


POLICY = _policy()


def parsed(data: bytes) -> EmailMessage:
    if stops.ZEROED in data and b"binary" not in data.lower():
        raise stops.malformed()
    if counted := media.COUNTED_MAIL.match(data):
        data = data[counted.end() :][: int(counted[0])]
    if read_bom(data)[0] not in (None, "utf-8"):
        data = re.sub(
            r"""(?i)(charset=["']?)(?:utf-?16|unicode\b)[\w-]*""", r"\1utf-8", decoding.decode(data, None)
        ).encode()
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=POLICY)
    except RecursionError:
        raise _too_deep() from None
    if not any(name in message for name in (*SHOWN_HEADERS, "Subject", "Content-Type")):
        raise Stopped(
            StopReason.UNSUPPORTED, "The file has none of the headers of a mail. Name it .txt to read it as text."
        )
    return message


def _too_deep() -> Stopped:
    return stops.too_large("nests its parts past the parser's limit")


def header_of(part: MIMEPart, name: str, charset: str | None = None) -> str:
    """All its values on one line. Raw bytes are UTF-8 or else in `charset`, and U+FFFD stands for what is neither."""
    values = (str(value) for key, value in part.raw_items() if key.lower() == name.lower())
    raw = ", ".join(values).encode(errors="surrogateescape")
    first, *rest = _WORD.split(raw)
    pieces: list[tuple[str | None, bytes]] = [(None, first)]
    for label, way, word, after in zip(rest[::4], rest[1::4], rest[2::4], rest[3::4], strict=True):
        pieces += [(decoding.codec_of(label.decode()), _unpacked(word, way)), (None, after)]
    # A character may be cut between two words.
    runs = groupby((piece for piece in pieces if piece[1]), lambda piece: piece[0])
    return " ".join("".join(_text(b"".join(data for _, data in own), charset, label) for label, own in runs).split())


def _unpacked(word: bytes, way: bytes) -> bytes:
    try:
        return base64.b64decode(word + b"==") if way in b"Bb" else quopri.decodestring(word, header=True)
    except binascii.Error:
        return word


def _text(data: bytes, asked: str | None, declared: str | None) -> str:
    try:
        return decoding.decode(data, asked, declared)
    except Stopped:
        return data.decode(declared or "utf-8", "replace")


def bytes_of(part: MIMEPart) -> bytes:
    if not part.is_multipart():
        return part.get_payload(decode=True) or b""  # pyright: ignore[reportReturnType]
    inner: Any = part.get_payload()
    try:
        data = b"".join(each.as_bytes() for each in inner)
    except RecursionError:
        raise _too_deep() from None
    # The standard allows an attached message no encoding, so the library undoes none.
    way = str(part["Content-Transfer-Encoding"]).strip().lower()
    return (
        _unpacked(data, b"B") if way == "base64" else quopri.decodestring(data) if way == "quoted-printable" else data
    )


def is_garbled(part: MIMEPart) -> bool:
    return any(isinstance(defect, email.errors.InvalidBase64LengthDefect) for defect in part.defects)
