"""What an office file, a book or a web page says of itself."""

from contextlib import suppress
from typing import IO, Any

import lxml.html
import olefile
from lxml import etree

from ....contract.page.about import About
from ....contract.receipt.stop import Stopped
from ....contract.request import media
from ..markup import decoding, epub
from ..properties import about_of
from .package import Package
from .stops import Unreadable

_HEAD_BYTES = 1 << 18


def about(file: IO[bytes], media_type: str, encoding: str | None) -> About:
    """Damaged properties are no loss to the text, so they count as none."""
    if media_type not in (media.ZIP, media.HTML, media.OLE):
        return About()  # An archive's stream may be reading the file.
    file.seek(0)
    with suppress(Unreadable, Stopped, etree.LxmlError, ValueError, LookupError):
        if media_type == media.ZIP:
            return _of_package(Package(file))
        if media_type == media.HTML:
            head = file.read(_HEAD_BYTES)
            return _of_page(decoding.decode_page(head[: head.rfind(b">") + 1] if file.read(1) else head, encoding))
        return _of_compound(file)
    return About()


def _of_package(package: Package) -> About:
    if epub.CONTAINER in package:
        parts = [each.get("full-path", "") for each in package.xml(epub.CONTAINER).iterfind(".//{*}rootfile")]
    else:
        parts = (
            ["meta.xml"] if "mimetype" in package else [*package.related("", "core-properties"), "docProps/core.xml"]
        )
    root = package.xml(parts[0])

    def first(*names: str) -> str | None:
        return next(filter(None, (root.findtext(f".//{{*}}{name}") for name in names)), None)

    # OpenDocument's `date` is that of the last change, and a book's that of its making.
    made, changed = (("date",), ()) if epub.CONTAINER in package else ((), ("date",))
    return about_of(
        first("title"),
        first("initial-creator", "creator"),
        first("created", "creation-date", *made),
        first("modified", *changed),
        first("language"),
    )


def _of_page(text: str) -> About:
    root = lxml.html.document_fromstring(text.encode(errors="ignore"), lxml.html.HTMLParser(encoding="utf-8"))
    named = {each.get("name", "").lower(): each.get("content") for each in root.iterfind("head/meta")}
    return about_of(
        root.findtext("head/title"), named.get("author"), named.get("created"), named.get("changed"), root.get("lang")
    )


def _of_compound(file: IO[bytes]) -> About:
    """`Compound` has already refused a file whose tables would make olefile loop."""
    try:
        summary: dict[int, Any] = olefile.OleFileIO(file).getproperties("\x05SummaryInformation", True)
    except MemoryError:
        raise
    except Exception:
        return About()
    page = own & 0xFFFF if isinstance(own := summary.get(1), int) else 1252

    def text(key: int) -> str | None:
        value = summary.get(key)
        return value.decode("utf-8" if page == 65001 else f"cp{page}", "replace") if isinstance(value, bytes) else value

    created, modified = (f"{summary[key]}Z" if key in summary else None for key in (12, 13))
    return about_of(text(2), text(4), created, modified)
