"""Which parts of a message are its body, which are shown within that, and which are attached."""

import mimetypes
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import MIMEPart
from functools import partial
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote, urljoin

from ....contract.request import media
from ..office import stops
from .parsing import bytes_of, header_of

INVITATION = "text/calendar"

_BODIES = ("text/html", "text/plain", "text/rtf")
"""The richest first."""
_REPORTS = ("message/delivery-status", "message/disposition-notification")
_SEALED = ("multipart/encrypted", "pgp-encrypted", "pkcs7-mime")
_FURNITURE = re.compile("text/css|.*(?:java|ecma)script|font/.*|.*font-.*")
_NO_TEXT = re.compile(rb"(?is)<(head|style|script)\b.*?(?:</\1|\Z)[^<>]*>?|<(?!img)[^<>]*>|&nbsp;|&#160;|\s")
_MARKUP = re.compile(rb"(?is)<style\b.*?(?:</style>|\Z)|<[^<>]*>|http\S+")
_STUB_RATIO, _STUB_WORDS = 3, 5
"""A richer alternative with so much less to say only stands in for the other."""
_LOADED = re.compile(rb"""(?i)(?:\b(?:src|background)\s*=|url\()\s*["']?([^"'\s>)]+)""")
_WHOLE_TEXT = re.compile(rb"(?i)(?:</html>\s*|(?:\n.{0,50}|[.!?]\r?)\n)\Z")
_TYPES = mimetypes.MimeTypes()
"""Python's own table, without the machine's."""
_SUFFIXES = {media.MAIL: ".eml", media.MARKDOWN: ".md"}


class MailParts:
    def __init__(self, message: MIMEPart) -> None:
        self.bodies: list[MIMEPart] = []
        self.attached: list[MIMEPart] = []
        self.is_web_page = "To" not in message and any(
            "Content-Location" in each and each.get_content_type() == "text/html" for each in within(message)
        )
        self._sort(message)
        self._named = {name: part for part in self.attached for name in _names(part)}
        pages = (part for part in self.bodies if part.get_content_type() == "text/html")
        loaded = (
            self._part_at(page, link.decode("latin-1")) for page in pages for link in _LOADED.findall(bytes_of(page))
        )
        self.pictures = [*{id(part): part for part in loaded if part is not None and _is_picture(part)}.values()]
        shown = set(map(id, self.pictures))
        self.attached = [part for part in self.attached if id(part) not in shown and not self._is_of_the_page(part)]

    def _is_of_the_page(self, part: MIMEPart) -> bool:
        """A saved page comes with all that its styles and its program may need."""
        kind = part.get_content_type()
        needed = "Content-Location" in part and (_is_picture(part) or kind.endswith(("xml", "officetheme", "x-mso")))
        return _is_furniture(part) or (self.is_web_page and needed)

    def find(self, page: MIMEPart, link: str) -> Callable[[], bytes] | None:
        return None if (part := self._part_at(page, link)) is None else partial(bytes_of, part)

    def _part_at(self, page: MIMEPart, link: str) -> MIMEPart | None:
        names = [link]
        with suppress(ValueError):
            names.append(urljoin(header_of(page, "Content-Location").replace(" ", ""), link))
        return next((self._named[name] for name in map(unquote, names) if name in self._named), None)

    def _sort(self, part: MIMEPart) -> None:
        kind, inner = part.get_content_type(), list(part.iter_parts())
        if part.get_param("smime-type") == "signed-data":
            raise stops.unsupported("a mail whose text is packed inside its signature")
        if kind.endswith(_SEALED):
            raise stops.sealed()
        if kind == "multipart/alternative" and inner:
            best, fullest = min(inner, key=_richness), max(inner, key=_words_in)
            best = fullest if _words_in(fullest) > _STUB_RATIO * (_words_in(best) + _STUB_WORDS) else best
            inner = [best, *(leaf for each in inner if each is not best for leaf in _beside_its_body(each))]
        if kind == "multipart/signed":
            inner = [each for each in inner if not each.get_content_type().endswith("signature")]
        if part.get_content_maintype() == "multipart" and part.is_multipart():
            for each in inner:
                self._sort(each)
        else:
            (self.bodies if _is_body(part) else self.attached).append(part)


def within(part: MIMEPart) -> Iterator[MIMEPart]:
    """Without those of attached messages, which answer for themselves."""
    yield part
    for each in part.iter_parts() if part.get_content_maintype() == "multipart" else ():
        yield from within(each)


def ending_of(message: MIMEPart) -> Literal["closed", "whole", "cut"]:
    """Some mailers write no closing line. The last part is then whole if it ends as a cut one hardly would."""
    defects = {type(defect) for part in within(message) for defect in part.defects}
    if CloseBoundaryNotFoundDefect not in defects or StartBoundaryNotFoundDefect in defects:
        return "cut" if StartBoundaryNotFoundDefect in defects else "closed"
    *_, last = within(message)
    written = str(last.get_payload()).encode(errors="replace") if not last.is_multipart() else b""
    if str(last["Content-Transfer-Encoding"]).strip().lower() == "base64":
        return "whole" if re.search(rb"=\s*\Z", written[-8:]) and not len(b"".join(written.split())) % 4 else "cut"
    data = bytes_of(last)[-200:]
    is_open_page = last.get_content_type() == "text/html" and b"</html>" not in data.lower()
    return (
        "whole"
        if _is_body(last) and data.strip() and not is_open_page and _WHOLE_TEXT.search(b"\n" * (len(data) < 200) + data)
        else "cut"
    )


def _names(part: MIMEPart) -> list[str]:
    key, place = header_of(part, "Content-ID").strip("<>"), header_of(part, "Content-Location").replace(" ", "")
    return [f"cid:{key}"] * bool(key) + [unquote(place)] * bool(place)


def _is_picture(part: MIMEPart) -> bool:
    return part.get_content_maintype() == "image" or media.sniff(bytes_of(part)[: media.HEAD_BYTES]).startswith(
        "image/"
    )


def _is_furniture(part: MIMEPart) -> bool:
    return not part.is_attachment() and _FURNITURE.fullmatch(part.get_content_type()) is not None


def _is_body(part: MIMEPart) -> bool:
    kind = part.get_content_type()
    return (
        is_text(kind)
        and kind not in (INVITATION, "text/xml")
        and not (part.is_attachment() or part.get_filename() or _is_furniture(part))
    )


def _beside_its_body(alternative: MIMEPart) -> list[MIMEPart]:
    return [each for each in within(alternative) if each.get_content_maintype() != "multipart" and not _is_body(each)]


def _richness(part: MIMEPart) -> int:
    """The place in `_BODIES` of the best body in it that shows anything."""
    bodies = (each for each in within(part) if not each.is_multipart() and _is_body(each))
    kinds = {each.get_content_type() for each in bodies if not _is_empty(each)}
    return next((at for at, kind in enumerate(_BODIES) if kind in kinds), len(_BODIES) + (not kinds))


def _words_in(part: MIMEPart) -> int:
    bodies = (each for each in within(part) if each.get_content_type() in _BODIES[:2] and _is_body(each))
    return sum(len(_MARKUP.sub(b" ", bytes_of(each)).split()) for each in bodies)


def _is_empty(body: MIMEPart) -> bool:
    data = bytes_of(body)
    return not (_NO_TEXT.sub(b"", data) if body.get_content_type() == "text/html" else data.strip())


def is_text(kind: str) -> bool:
    """RFC 2046 has an unknown kind of text read as plain. So is a multipart that names no boundary to part it at."""
    return kind.startswith(("text/", "multipart/")) or kind in _REPORTS


def name_of(part: MIMEPart, charset: str | None) -> str:
    """Where its own suffix is no document's, it gets that of its declared type, by which it is then read."""
    kind, name = part.get_content_type(), part.get_filename() or "attachment"
    if "\ufffd" in name:
        raw = f"{header_of(part, 'Content-Disposition', charset)}; {header_of(part, 'Content-Type', charset)}"
        name = next(iter(re.findall('name="?([^";]+)', raw)), name)
    name = name.replace("\\", "/").rpartition("/")[2]
    own, declared = PurePosixPath(name).suffix.lower(), _SUFFIXES.get(kind) or _TYPES.guess_extension(kind) or ""
    if own in media.DOCUMENT_SUFFIXES and (own == declared or kind != media.MAIL):
        return name
    if declared in media.DOCUMENT_SUFFIXES:
        return name + declared
    return f"{name}.txt" if is_text(kind) else name if own or declared == ".bin" else name + declared
