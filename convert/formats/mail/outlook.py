"""An Outlook message, as the MIME message that it would be sent as."""

import struct
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

import compressed_rtf
from w3lib.encoding import resolve_encoding

from ..legacy.compound import Compound, strictly
from ..office import stops
from .message import POLICY

MEDIA_TYPE = "application/vnd.ms-outlook"
PROPERTIES = "__properties_version1.0"

# The ids of [MS-OXPROPS].
_CLASS, _SUBJECT, _SENT, _DELIVERED = 0x001A, 0x0037, 0x0039, 0x0E06
_SENDER, _SENDER_SMTP, _SENDER_ADDRESS = 0x0C1A, 0x5D01, 0x0C1F
_NAME, _SMTP, _ADDRESS, _RECIPIENT_TYPE = 0x3001, 0x39FE, 0x3003, 0x0C15
_BODY, _RTF, _HTML, _CODE_PAGE, _HTML_CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FFD, 0x3FDE
_DATA, _LONG_FILE_NAME, _FILE_NAME, _CONTENT_ID = 0x3701, 0x3707, 0x3704, 0x3712
_TOP_HEADER_BYTES, _EMBEDDED_HEADER_BYTES, _PART_HEADER_BYTES = 32, 24, 8
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_MAIL_CLASSES = ("ipm.note", "ipm.post", "ipm.schedule", "report.")
_CODE_PAGES = {65001: "utf-8", 20127: "cp1252", 50220: "iso2022_jp", 51932: "euc_jp", 20866: "koi8_r", 54936: "gb18030"}
_CODE_PAGES |= {28590 + part: f"iso8859_{part}" for part in range(1, 16)}
_EPOCH, _MOST_DEPTH = datetime(1601, 1, 1, tzinfo=UTC), 16


class _Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(self, file: Compound, path: str, header: int, encoding: str = "cp1252") -> None:
        self.file, self.path = file, path
        entries = file.stream(path + PROPERTIES)[header:]
        rows = struct.iter_unpack("<2xH4xQ", entries[: len(entries) // 16 * 16])
        self._numbers: dict[int, int] = dict(rows)
        self.encoding = self.encoding_at(_CODE_PAGE) or encoding

    def number(self, *ids: int) -> int:
        return next((self._numbers[each] for each in ids if each in self._numbers), 0)

    def encoding_at(self, id_: int) -> str | None:
        page = self.number(id_) & 0xFFFF
        return resolve_encoding(_CODE_PAGES.get(page, f"cp{page}"))

    def stream(self, id_: int, kind: str = "0102") -> bytes | None:
        name = f"{self.path}__substg1.0_{id_:04X}{kind}"
        return self.file.stream(name) if name in self.file else None

    def text(self, *ids: int) -> str:
        for id_ in ids:
            for kind, encoding in (("001F", "utf-16-le"), ("001E", self.encoding)):
                if data := self.stream(id_, kind):
                    if stops.ZEROED in data.rstrip(b"\0"):
                        raise stops.Unreadable
                    return data.decode(encoding, "replace").rstrip("\0")
        return ""

    def line(self, *ids: int) -> str:
        return " ".join(self.text(*ids).split())

    def parts(self, prefix: str) -> list["_Storage"]:
        names = (name for name in self.file.storages(self.path) if name.startswith(prefix))
        return [_Storage(self.file, f"{self.path}{name}/", _PART_HEADER_BYTES, self.encoding) for name in names]


def message_of(file: Compound) -> EmailMessage:
    top = _Storage(file, "", _TOP_HEADER_BYTES)
    if not top.text(_CLASS, _SUBJECT, _BODY):
        raise stops.Unreadable
    if not (top.text(_CLASS) or "ipm.note").lower().startswith(_MAIL_CLASSES):
        raise stops.unsupported("an Outlook contact, appointment or task")
    with strictly():
        return _message(top)


def _message(stored: _Storage) -> EmailMessage:
    if stored.path.count("/") > 2 * _MOST_DEPTH:
        raise stops.too_large(f"nests its messages deeper than the limit of {_MOST_DEPTH}")
    message = EmailMessage(POLICY)
    message["Subject"] = stored.line(_SUBJECT)
    message["From"] = _address(stored.line(_SENDER), stored.line(_SENDER_SMTP, _SENDER_ADDRESS))
    for each in stored.parts("__recip_"):
        header = _RECIPIENTS.get(each.number(_RECIPIENT_TYPE) & 3, "To")
        message[header] = _address(each.line(_NAME), each.line(_SMTP, _ADDRESS))
    if ticks := stored.number(_SENT, _DELIVERED):
        message["Date"] = format_datetime(_EPOCH + timedelta(microseconds=ticks // 10))
    _set_body(message, stored)
    signed = "smime" in stored.text(_CLASS).lower()
    for each in stored.parts("__attach_"):
        name, inner = each.line(_LONG_FILE_NAME, _FILE_NAME, _NAME), f"{each.path}__substg1.0_{_DATA:04X}000D/"
        if inner + PROPERTIES in each.file:
            embedded = _Storage(each.file, inner, _EMBEDDED_HEADER_BYTES, each.encoding)
            message.add_attachment(_message(embedded), filename=name or None)
        elif signed:
            # The whole of the signed message is in this attachment.
            message.add_attachment(each.stream(_DATA) or b"", "application", "octet-stream", filename="signed.eml")
        else:
            cid = f"<{cid.strip('<>')}>" if (cid := each.line(_CONTENT_ID)) else None
            kind = "image" if cid else "application"
            message.add_attachment(each.stream(_DATA) or b"", kind, "octet-stream", filename=name or None, cid=cid)
    return message


def _address(name: str, address: str) -> str:
    """Inside Exchange an address is a directory's path, which tells a reader nothing."""
    return f"{name} <{address}>" if name and "@" in address and address != name else name or address


def _set_body(message: EmailMessage, stored: _Storage) -> None:
    page, charset = stored.stream(_HTML), stored.encoding_at(_HTML_CODE_PAGE)
    if page:
        message.set_content(page, "text", "html", params={"charset": charset} if charset else {})
    elif text := stored.text(_HTML):
        message.set_content(text, "html")
    elif (text := stored.text(_BODY)).strip() or not (packed := stored.stream(_RTF)):
        message.set_content(text)
    else:
        try:
            message.set_content(compressed_rtf.decompress(packed), "text", "rtf")
        except MemoryError:
            raise
        except Exception:  # The library raises no narrower kind.
            raise stops.Unreadable from None
