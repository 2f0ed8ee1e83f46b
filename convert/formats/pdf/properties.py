"""What a PDF's information dictionary says of it, or else its XMP."""

import re
from contextlib import suppress

import pymupdf
from lxml import etree

from ....contract.page.about import About
from ..properties import about_of
from .opening import entry, root_of

_DATE = re.compile(r"(?:D:)?(\d{8})(\d{4}(?:\d\d)?)?(?:(Z)|([-+]\d\d)'?(\d\d)?)?")
_MOST_XMP_CHARACTERS = 1_000_000


def about(pdf: pymupdf.Document) -> About:
    info, xmp = pdf.metadata or {}, _xmp(pdf.get_xml_metadata())
    return about_of(
        info.get("title") or xmp.get("title"),
        info.get("author") or xmp.get("creator"),
        _iso(info.get("creationDate") or "") or xmp.get("CreateDate"),
        _iso(info.get("modDate") or "") or xmp.get("ModifyDate"),
        entry(root_of(pdf), "Lang").pdf_to_text_string(),
    )


def _iso(date: str) -> str | None:
    if not (match := _DATE.match(date)):
        return None
    day, time, utc, hours, minutes = match.groups("")
    return f"{day}T{time}{utc}{hours}{minutes}" if time else day


def _xmp(packet: str) -> dict[str, str]:
    found: dict[str, str] = {}
    with suppress(etree.LxmlError, ValueError):
        root = etree.fromstring(packet[:_MOST_XMP_CHARACTERS].encode(), etree.XMLParser(resolve_entities=False))
        for name in ("title", "creator", "CreateDate", "ModifyDate"):
            if (element := root.find(f".//{{*}}{name}")) is not None:
                texts = [text for each in element.itertext() if (text := str(each).strip())]
                found[name] = ", ".join(texts if name == "creator" else texts[:1])
    return found
