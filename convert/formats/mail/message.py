"""One message: its headers and body are its own text, and its attachments are its members."""

import email
import email.errors
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from w3lib.encoding import resolve_encoding

from ....contract.page.about import About
from ....contract.page.blocks import Block, Run
from ....contract.page.records import Unit
from ....contract.request import media
from ...interfaces import Enclosure
from ..legacy import rtf
from ..markup import html, plain_text
from ..markup.decoding import shows_utf8
from ..office import cost, listing, stops
from ..office.content import Content, EmbeddedPicture, Noted, plain
from ..properties import about_of
from .part_text import charset_of, text_of

_SHOWN_HEADERS = ("From", "To", "Cc", "Bcc", "Date")
_BODIES = ("text/html", "text/plain", "text/rtf")
"""The richest first."""
_REPORTS = ("message/delivery-status", "message/disposition-notification")
_CUT = (email.errors.CloseBoundaryNotFoundDefect, email.errors.StartBoundaryNotFoundDefect)
_GARBLED = (email.errors.InvalidBase64LengthDefect,)
_SEALED = ("multipart/encrypted", "pgp-encrypted", "pkcs7-mime")
_INVITATION = "text/calendar"
_RECODED = (media.TEXT, media.CSV, media.MARKDOWN, _INVITATION)
_CHARSET_OF_A_WORD = re.compile(r"(?<==\?)[\w-]+(?=\?[BbQq]\?)")
_TYPES = mimetypes.MimeTypes()
"""Python's own table, without the machine's."""
_SUFFIXES = {media.MAIL: ".eml", media.MARKDOWN: ".md"}


class _Headers(HeaderRegistry):
    def __call__(self, name: str, value: Any) -> Any:
        """Charsets are taken as browsers take them. Mailers name GB2312 for its larger heirs, and so on."""
        if isinstance(value, str):
            value = _CHARSET_OF_A_WORD.sub(lambda named: resolve_encoding(named[0]) or named[0], value)
        return super().__call__(name, value)


def _policy() -> "email.policy.EmailPolicy[Any]":
    """Addresses are taken as plain text, since the parser of their grammar raises on some that mailers write."""
    headers: Any = _Headers()
    headers.registry = {name: kind for name, kind in headers.registry.items() if name.startswith("content-")}
    return email.policy.default.clone(header_factory=headers, refold_source="none")


POLICY = _policy()


def parsed(data: bytes) -> EmailMessage:
    if stops.ZEROED in data and b"binary" not in data.lower():
        raise stops.malformed()
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=POLICY)
    except RecursionError:
        raise stops.too_large("nests its parts past the parser's limit") from None
    if not any(name in message for name in (*_SHOWN_HEADERS, "Subject", "Content-Type")):
        raise stops.unsupported("text without the headers of a mail")
    return message


class Mail:
    unit: Unit = "file"
    total = 1

    def __init__(self, message: EmailMessage, media_type: str, encoding: str | None) -> None:
        self._message, self.media_type, self._encoding = message, media_type, encoding
        self._bodies: list[MIMEPart] = []
        self._attached: list[MIMEPart] = []
        self._sort(message)
        pages = b"".join(_bytes_of(part) for part in self._bodies if part.get_content_type() == "text/html")
        cited = {f"<{unquote(name.decode('latin-1'))}>" for name in re.findall(rb"""cid:([^"'\s>)]+)""", pages)}
        pictures = (part for part in self._attached if part.get_content_maintype() == "image")
        self._inline = {name: part for part in pictures if (name := str(part["Content-ID"]).strip()) in cited}
        self._attached = [part for part in self._attached if part not in self._inline.values()]

    @property
    def about(self) -> About:
        sent = None
        with suppress(ValueError, OverflowError):
            sent = parsedate_to_datetime(self._message["Date"] or "").isoformat()
        return about_of(self._message["Subject"], self._message["From"], sent, None, self._message["Content-Language"])

    def work(self, number: int) -> float:
        pictures = (memoryview(_bytes_of(part)) for part in self._inline.values())
        return sum(cost.of_html(_bytes_of(part)) for part in self._bodies) + cost.of_bitmaps(pictures)

    def read(self, number: int) -> Content:
        content = Content([*self._heading()])
        for body in map(self._body, self._bodies):
            content.items += body.items
            content.seen += body.seen
            content.doubt = content.doubt or body.doubt
        if members := self.members():
            content.items += [plain("heading", "Attachments", level=2), *listing.items(members)]
            content.seen[Noted.ATTACHED] = len(members)
        if any(isinstance(defect, _CUT) for part in _parts(self._message) for defect in part.defects):
            content.damage = "it stops before its last part ends, so it is cut short"
        return content

    def members(self) -> list[Enclosure]:
        return [Enclosure(_name_of(part), partial(_member_contents, part)) for part in self._attached]

    def _sort(self, part: MIMEPart) -> None:
        kind, inner = part.get_content_type(), list(part.iter_parts())
        if part.get_param("smime-type") == "signed-data":
            raise stops.unsupported("a mail whose text is packed inside its signature")
        if kind.endswith(_SEALED):
            raise stops.sealed()
        if kind == "multipart/alternative" and inner:
            bodies = [each for each in inner if _richness(each) < len(_BODIES)]
            inner = [*sorted(bodies, key=_richness)[:1], *(each for each in inner if each not in bodies)]
        if kind == "multipart/signed":
            inner = [each for each in inner if not each.get_content_type().endswith("signature")]
        if part.get_content_maintype() == "multipart" and part.is_multipart():
            for each in inner:
                self._sort(each)
        elif _is_text(kind) and kind != _INVITATION and not (part.is_attachment() or part.get_filename()):
            self._bodies.append(part)
        else:
            self._attached.append(part)

    def _heading(self) -> Iterator[Block]:
        if subject := " ".join(str(self._message["Subject"] or "").split()):
            yield plain("heading", subject, level=1)
        values = ((name, ", ".join(map(str, self._message.get_all(name, ())))) for name in _SHOWN_HEADERS)
        if lines := [f"{name}: {' '.join(value.split())}" for name, value in values if value.strip()]:
            yield Block(kind="paragraph", runs=(Run(text="\n".join(lines)),))

    def _body(self, part: MIMEPart) -> Content:
        data, kind = b"".join(_contents(part)), part.get_content_type()
        if kind == "text/rtf":
            return rtf.read(data)
        text, doubt = text_of(part, data, self._encoding or (None if shows_utf8(data) else self._charset))
        content = html.read(text, self._picture) if kind == "text/html" else plain_text.read(text)
        content.doubt = content.doubt or doubt
        return content

    @cached_property
    def _charset(self) -> str | None:
        """For a body that names none and is not UTF-8, the one that the mail's other texts agree on."""
        declared = (charset_of(part) for part in _parts(self._message) if not part.is_attachment())
        # Any two bytes are a character in UTF-16, so it would make nonsense of plain ASCII.
        named = {name for name in declared if name and not name.startswith(("utf-16", "utf-32"))}
        return named.pop() if len(named) == 1 else None

    def _picture(self, source: str) -> EmbeddedPicture | None:
        part = self._inline.get(f"<{unquote(source.removeprefix('cid:'))}>")
        return None if part is None else EmbeddedPicture(partial(_bytes_of, part))


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """Without those of attached messages, which answer for themselves."""
    yield part
    for each in part.iter_parts() if part.get_content_maintype() == "multipart" else ():
        yield from _parts(each)


def _richness(part: MIMEPart) -> int:
    """The place in `_BODIES` of the best body in it that is not empty."""
    kinds = {each.get_content_type() for each in _parts(part) if not each.is_multipart() and _bytes_of(each).strip()}
    return next((at for at, kind in enumerate(_BODIES) if kind in kinds), len(_BODIES) - (not kinds))


def _is_text(kind: str) -> bool:
    """RFC 2046 has an unknown kind of text read as plain. So is a multipart that names no boundary to part it at."""
    return kind.startswith(("text/", "multipart/")) or kind in _REPORTS


def _name_of(part: MIMEPart) -> str:
    """Where its own suffix is no document's, it gets that of its declared type, by which it is then read."""
    kind = part.get_content_type()
    name = (part.get_filename() or "attachment").replace("\\", "/").rpartition("/")[2]
    own, declared = PurePosixPath(name).suffix.lower(), _SUFFIXES.get(kind) or _TYPES.guess_extension(kind) or ""
    if own in media.DOCUMENT_SUFFIXES and (own == declared or kind != media.MAIL):
        return name
    if declared in media.DOCUMENT_SUFFIXES:
        return name + declared
    return f"{name}.txt" if _is_text(kind) else name if own or declared == ".bin" else name + declared


def _member_contents(part: MIMEPart) -> list[bytes]:
    """A text leaves its declared charset behind with the mail, so it is put into UTF-8."""
    (data,) = _contents(part)
    if part.get_content_type() in _RECODED and (declared := charset_of(part)) and b"\0" not in data:
        with suppress(UnicodeError):
            return [data if shows_utf8(data) else data.decode(declared).encode()]
    return [data]


def _bytes_of(part: MIMEPart) -> bytes:
    payload: Any = part.get_payload(decode=not part.is_multipart())
    return b"".join(each.as_bytes() for each in payload) if part.is_multipart() else payload or b""


def _contents(part: MIMEPart) -> list[bytes]:
    data = _bytes_of(part)
    if any(isinstance(defect, _GARBLED) for defect in part.defects):
        raise stops.malformed()
    return [data]
