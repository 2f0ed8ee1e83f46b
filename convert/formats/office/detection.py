"""Which reader a file needs. Its content decides, since a zip or an OLE file can hold any of several formats."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import IO

from ....contract import limits
from ....contract.page.records import Unit
from ....contract.receipt.stop import Stopped, StopReason
from ....contract.request import media
from ...interfaces import Enclosure
from ..archive import streams, zips
from ..archive.listing import MemberListing
from ..legacy import early_word, legacy_slides, legacy_word, legacy_workbook, rtf
from ..legacy.compound import Compound
from ..legacy.locks import opened_without_password
from ..mail import mailbox, message, parsing
from ..markup import decoding, delimited, endings, epub, html, plain_text, xml
from ..odf import opendocument
from ..odf.open_sheets import Spreadsheet
from ..ooxml.binary_workbook import BinaryWorkbook
from ..ooxml.slides import Slides
from ..ooxml.word import WordDocument
from ..ooxml.workbook import Workbook
from . import cost, stops
from .content import Content, EmbeddedPicture, OfficeFile
from .package import Package, attribute, local, parsed

MEDIA_TYPES = (
    *(media.ZIP, media.OLE, media.RTF, media.HTML, media.CSV, media.TEXT, media.MARKDOWN, media.XML, media.EARLY_EXCEL),
    *(media.MAIL, media.MBOX, media.TNEF, media.PST),
    *(media.TAR, media.GZIP, media.BZIP2, media.XZ, media.SEVEN_ZIP, media.RAR),
)

_OUTLOOK = "__properties_version1.0"
_OFFICE_2003 = ("urn:schemas-microsoft-com:office:", "schemas.microsoft.com/office/")
_USUAL_MAIN_PARTS = ("word/document.xml", "xl/workbook.xml", "ppt/presentation.xml")
_OF_A_PACKAGE = re.compile(r"\[Content_Types\]\.xml$|_rels/|docProps/|mimetype$|META-INF/manifest\.xml$|Index/.*\.iwa$")
_OPEN_DOCUMENTS: dict[str, Callable[[Package], OfficeFile]] = {
    "text": opendocument.Text,
    "spreadsheet": Spreadsheet,
    "presentation": opendocument.Presentation,
}


@dataclass
class _Flat:
    """A format that is one run of text."""

    media_type: str
    file: IO[bytes]
    weigh: Callable[[bytes], float]
    parse: Callable[[bytes], Content]
    enclosed: Callable[[bytes], list[Enclosure]] = lambda _: []
    unit: Unit = "file"
    total: int = 1

    def __post_init__(self) -> None:
        _check_size(self.file)

    def work(self, number: int) -> float:
        self.file.seek(0)
        return self.weigh(self.file.read())

    def read(self, number: int) -> Content:
        self.file.seek(0)
        return self.parse(self.file.read())

    def members(self) -> list[Enclosure]:
        return self.enclosed(_whole(self.file))


def _check_size(file: IO[bytes]) -> None:
    if file.seek(0, io.SEEK_END) > limits.MAX_PART_BYTES:
        raise stops.too_many_bytes("holds", limits.MAX_PART_BYTES)
    file.seek(0)


def open_reader(file: IO[bytes], media_type: str, encoding: str | None) -> OfficeFile:
    match media_type:
        case media.CSV:
            return _Flat(media_type, file, cost.of_csv, lambda data: _rows(decoding.decode(data, encoding)))
        case media.HTML:
            return _Flat(media_type, file, cost.of_html, lambda data: _page(decoding.decode_page(data, encoding)))
        case media.RTF:
            return _Flat(media_type, file, cost.of_rtf, rtf.read, rtf.members)
        case media.TEXT | media.MARKDOWN:
            read = plain_text.read if media_type == media.TEXT else plain_text.read_markdown
            return _Flat(media_type, file, cost.of_text, lambda data: read(decoding.decode(data, encoding)))
        case media.XML:
            return _of_xml(file, encoding)
        case media.EARLY_EXCEL:
            return legacy_workbook.EarlyWorkbook(_whole(file), encoding)
        case media.MAIL | media.MBOX | media.TNEF | media.PST:
            return _mail(file, media_type, encoding)
        case media.TAR | media.GZIP | media.BZIP2 | media.XZ | media.SEVEN_ZIP | media.RAR:
            return _other_archive(file, media_type, encoding)
        case media.ZIP:
            return _packaged(Package(file), encoding)
    try:
        return _compound(Compound(file), encoding)
    except Stopped as stopped:
        if stopped.stop.reason is not StopReason.ENCRYPTED or (plain := opened_without_password(file)) is None:
            raise
    if plain.startswith(b"PK"):
        return _packaged(Package(io.BytesIO(plain)), encoding)
    return _compound(Compound(io.BytesIO(plain)), encoding)


def _whole(file: IO[bytes]) -> bytes:
    _check_size(file)
    return file.read()


def _mail(file: IO[bytes], media_type: str, encoding: str | None) -> OfficeFile:
    """The libraries of the rarer formats are loaded only for those."""
    if media_type == media.MAIL:
        return message.Mail(parsing.parsed(_whole(file)), media_type, encoding)
    if media_type == media.MBOX:
        return MemberListing(media_type, mailbox.messages(file))
    if media_type == media.TNEF:
        from ..mail import winmail

        return message.Mail(winmail.message_of(_whole(file), encoding), media_type, encoding)
    try:
        from ..mail import pst
    except ImportError:
        raise Stopped(
            StopReason.UNSUPPORTED, "A PST or OST file needs the extra `pst`. Install it where the worker runs."
        ) from None
    return MemberListing(media_type, pst.messages(file, encoding))


def _other_archive(file: IO[bytes], media_type: str, encoding: str | None) -> OfficeFile:
    if media_type == media.RAR:
        raise Stopped(StopReason.UNSUPPORTED, "A RAR archive is not opened. Unpack it, and convert the folder.")
    if media_type != media.SEVEN_ZIP:
        return streams.listing(file, media_type, encoding)
    from ..archive import seven_zip

    return seven_zip.listing(file)


def _of_xml(file: IO[bytes], encoding: str | None) -> OfficeFile:
    data = _whole(file)
    if not re.match(rb"<\?xml[^>]*encoding|\xff\xfe|\xfe\xff", data):
        data = decoding.decode(data, encoding).encode()
    root = parsed(data, huge=True)
    if local(root) == "svg":
        return _Flat("image/svg+xml", file, cost.of_html, lambda _: Content([EmbeddedPicture(lambda: data)]))
    if local(root) == "document" and (kind := attribute(root, "mimetype")).startswith(opendocument.MEDIA_TYPE):
        return _packaged(Package(io.BytesIO(opendocument.packed(root, kind))), encoding)
    if any(name in str(root.tag) for name in _OFFICE_2003):
        raise stops.unsupported("an XML document or workbook of Office 2003")
    return xml.XmlFile(root, len(data))


def _rows(text: str) -> Content:
    content = delimited.read(text)
    return replace(content, doubt=content.doubt or endings.of_rows(text))


def _page(text: str) -> Content:
    content = html.read(text)
    return replace(content, doubt=content.doubt or endings.of_page(text))


def _packaged(package: Package, encoding: str | None) -> OfficeFile:
    if epub.CONTAINER in package:
        return epub.Book(package, encoding)
    if b"encryption-data" in opendocument.manifest(package):
        raise stops.sealed()
    if "mimetype" in package and (name := package.read("mimetype").decode("latin-1")).startswith(
        opendocument.MEDIA_TYPE
    ):
        if reader := _OPEN_DOCUMENTS.get(name.strip().removeprefix(opendocument.MEDIA_TYPE).partition("-")[0]):
            return reader(package)
        raise stops.unsupported("an OpenDocument drawing, formula or database")
    mains = package.related("", "officeDocument") or [name for name in _USUAL_MAIN_PARTS if name in package]
    if not mains:
        return _archive(package, encoding)
    if mains[0].endswith(".bin"):
        return BinaryWorkbook(package, mains[0])
    match package.root_name(mains[0]):
        case "document":
            return WordDocument(package, mains[0], encoding)
        case "workbook":
            return Workbook(package, mains[0])
        case "presentation":
            return Slides(package, mains[0])
    raise stops.unsupported("an Office package other than a document, a workbook or a presentation")


def _archive(package: Package, encoding: str | None) -> OfficeFile:
    """A package that has lost its main part must not pass for an archive of its pictures."""
    if any(_OF_A_PACKAGE.match(name) for name in package):
        raise stops.unsupported("a package that is damaged, or from a program other than Office and LibreOffice")
    return zips.listing(package, encoding)


def _compound(file: Compound, encoding: str | None) -> OfficeFile:
    if "EncryptedPackage" in file or "\tDRMContent" in file:
        raise stops.encrypted() if "EncryptionInfo" in file else stops.sealed()
    if legacy_word.STREAM in file:
        return early_word.EarlyWord(file, encoding) if early_word.is_early(file) else legacy_word.LegacyWord(file)
    if legacy_slides.STREAM in file:
        return legacy_slides.LegacySlides(file)
    if any(name in file for name in legacy_workbook.STREAMS):
        return legacy_workbook.LegacyWorkbook(file, encoding)
    if _OUTLOOK in file:
        from ..mail import msg

        return message.Mail(msg.message_of(file, encoding), msg.MEDIA_TYPE, encoding)
    if file.is_irregular:
        raise stops.Unreadable
    raise stops.unsupported("an OLE file other than a Word, Excel, PowerPoint or Outlook one")
