"""A message, or a web page saved as one: its headers and body are its text, and its attachments its members."""

from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from functools import cached_property, partial

from ....contract.page.about import About
from ....contract.page.blocks import Block, Run
from ....contract.page.records import Unit
from ....contract.request import media
from ...interfaces import Enclosure
from ..archive import listing
from ..legacy import rtf
from ..markup import html, plain_text
from ..markup.decoding import shows_utf8
from ..office import cost, stops
from ..office.content import Content, Noted, plain
from ..properties import about_of
from . import parts
from .parsing import SHOWN_HEADERS, bytes_of, header_of, is_garbled
from .part_text import NOT_DECLARED, charset_of, text_of

UNREAD_HEADER = "X-Unabridged-Unread"
"""An Outlook item has it if it shows more than its message says."""

_RECODED = (media.TEXT, media.CSV, media.MARKDOWN, parts.INVITATION)


class Mail:
    unit: Unit = "file"
    total = 1

    def __init__(self, message: EmailMessage, media_type: str, encoding: str | None) -> None:
        self._message, self.media_type, self._encoding = message, media_type, encoding
        self._parts = parts.MailParts(message)
        self._is_web_page = self._parts.is_web_page

    @property
    def about(self) -> About:
        sent = None
        with suppress(ValueError, OverflowError):
            sent = parsedate_to_datetime(self._header("Date")).isoformat()
        author = None if self._is_web_page else self._header("From")
        return about_of(self._header("Subject"), author, sent, None, self._header("Content-Language"))

    def work(self, number: int) -> float:
        pictures = (memoryview(bytes_of(part)) for part in self._parts.pictures)
        return sum(cost.of_html(bytes_of(part)) for part in self._parts.bodies) + cost.of_bitmaps(pictures)

    def read(self, number: int) -> Content:
        content = Content([] if self._is_web_page else [*self._heading()])
        if any("\ufffd" in item.text for item in content.items if isinstance(item, Block)):
            content.doubt = NOT_DECLARED
        for part in self._parts.bodies:
            content.items += content.absorb(self._body(part))
        # A list's footer may follow the last part, and so may a whole mail that a mailbox did not part from it.
        for rest in filter(None, ((part.epilogue or "").strip() for part in parts.within(self._message))):
            text, doubt = text_of(MIMEPart(), rest.encode(errors="surrogateescape"), self._charset or self._encoding)
            content.items += plain_text.read(text).items
            content.doubt = content.doubt or doubt
        content.items += [content.unread(Noted.PART)] if UNREAD_HEADER in self._message else []
        if members := self.members():
            content.items += [plain("heading", "Attachments", level=2), *listing.items(members)]
            content.seen[Noted.ATTACHED] = len(members)
        ending = parts.ending_of(self._message)
        content.seen[Noted.UNCLOSED] += ending == "whole"
        if ending == "cut":
            content.damage = "it stops before its last part ends, so it is cut short"
        return content

    def members(self) -> list[Enclosure]:
        charset = self._charset or self._encoding
        return [
            Enclosure(parts.name_of(part, charset), partial(_member_contents, part)) for part in self._parts.attached
        ]

    def _header(self, name: str) -> str:
        return header_of(self._message, name, self._charset or self._encoding)

    def _heading(self) -> Iterator[Block]:
        if subject := self._header("Subject"):
            yield plain("heading", subject, level=1)
        if lines := [f"{name}: {value}" for name in SHOWN_HEADERS if (value := self._header(name))]:
            yield Block(kind="paragraph", runs=(Run(text="\n".join(lines)),))

    def _body(self, part: MIMEPart) -> Content:
        data, kind = _contents(part), part.get_content_type()
        if kind == "text/rtf":
            return rtf.read(data).without_members()
        text, doubt = text_of(part, data, self._charset or self._encoding)
        # Only a saved page's first part is the page. A frame may well be empty.
        files = html.PageFiles(partial(self._parts.find, part), self._is_web_page and len(self._parts.bodies) == 1)
        content = html.read(text, files) if kind == "text/html" else plain_text.read(text)
        content.doubt = content.doubt or doubt
        return content

    @cached_property
    def _charset(self) -> str | None:
        """For a text that names none and is not UTF-8, the one that the mail's other texts agree on."""
        declared = (charset_of(part) for part in parts.within(self._message) if not part.is_attachment())
        # Any two bytes are a character in UTF-16, so it would make nonsense of plain ASCII.
        named = {name for name in declared if name and not name.startswith("utf")}
        return named.pop() if len(named) == 1 else None


def _member_contents(part: MIMEPart) -> list[bytes]:
    """A text leaves its declared charset behind with the mail, so it is put into UTF-8."""
    data = _contents(part)
    if part.get_content_type() in _RECODED and (declared := charset_of(part)) and b"\0" not in data:
        with suppress(UnicodeError):
            return [data if shows_utf8(data) else data.decode(declared).encode()]
    return [data]


def _contents(part: MIMEPart) -> bytes:
    data = bytes_of(part)
    if is_garbled(part):
        raise stops.malformed()
    return data
