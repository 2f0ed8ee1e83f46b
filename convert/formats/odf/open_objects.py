"""What an OpenDocument file holds beside its paragraphs: embedded documents, controls, and what is not known."""

import re
from functools import partial
from typing import Any

from lxml import etree

from ...interfaces import Enclosure
from ..office import objects
from ..office.content import Content, Item, Noted
from ..office.package import Element, Package, attribute, local, pack, whole_number

_SUFFIXES = {"text": "odt", "spreadsheet": "ods", "presentation": "odp"}
_OBJECT = re.compile(r"Object[^/]*")
_LOOSE_TEXTS: Any = etree.XPath(
    ".//text()[not(ancestor::*[local-name() = 'p' or local-name() = 'h'])][normalize-space()]"
)
_HOLD_TEXT = (
    "title",
    "desc",
    "creator",
    "date",
    "date-string",
    "creator-initials",
    "binary-data",
    "index-title-template",
)
_OWN_VOCABULARIES = ("{*}math", "{*}index-source", "{*}table-of-content-source", "{*}object", "{*}number", "{*}forms")


def kind_in(package: Package, folder: str) -> str | None:
    """Which kind of document an object's folder holds."""
    body = package.xml(f"{folder}/content.xml").find("{*}body/*")
    return None if body is None or local(body) not in _SUFFIXES else local(body)


def members(package: Package) -> list[Enclosure]:
    files = [(name, partial(package.read, name)) for name in package if _OBJECT.fullmatch(name)]
    for folder in (name.removesuffix("/content.xml") for name in package if name.endswith("/content.xml")):
        if "/" not in folder and (kind := kind_in(package, folder)):
            files.append((f"{folder}.{_SUFFIXES[kind]}", partial(_packed, package, folder, kind)))
    return objects.members(files)


def _packed(package: Package, folder: str, kind: str) -> bytes:
    parts = {name.removeprefix(f"{folder}/"): package.read(name) for name in package if name.startswith(f"{folder}/")}
    return pack({"mimetype": f"application/vnd.oasis.opendocument.{kind}", **parts})


def unknown_parts(parent: Element, content: Content) -> list[Item]:
    """A mark for each element outside any paragraph that has text of its own."""
    owners = (text.getparent().getparent() if text.is_tail else text.getparent() for text in _LOOSE_TEXTS(parent))
    strangers = (each for each in owners if local(each) not in _HOLD_TEXT and not local(each).startswith("index-entry"))
    return [
        content.unread(Noted.PART) for each in strangers if next(each.iterancestors(*_OWN_VOCABULARIES), None) is None
    ]


def spell_out_controls(root: Element) -> None:
    """Put what each shows in its place."""
    for mark in root.iter("{*}fieldmark", "{*}fieldmark-start"):
        said = [(attribute(each, "name"), attribute(each, "value")) for each in mark]
        entries = [value for name, value in said if name == "Dropdown_ListEntry"]
        chosen = whole_number(dict(said).get("Dropdown_Selected"), 0)
        box = "☒" if ("Checkbox_Checked", "true") in said else "☐"
        shown = box if attribute(mark, "type").endswith("CHECKBOX") else "".join(entries[chosen : chosen + 1])
        mark.tail = shown * (local(mark) == "fieldmark") + (mark.tail or "")
    controls = {attribute(each, "id"): each for form in root.iter("{*}form") for each in form}
    for shape in root.iter("{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}control"):
        if (control := controls.get(attribute(shape, "control"))) is not None:
            prefix = str(shape.tag).removesuffix("control")
            shape.tag = f"{prefix}frame"
            box = etree.SubElement(shape, f"{prefix}text-box")
            etree.SubElement(box, "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p").text = _shown(control)


def _shown(control: Element) -> str:
    label = attribute(control, "label")
    if local(control) in ("checkbox", "radio"):
        ticked = attribute(control, "current-state") == "checked" or attribute(control, "current-selected") == "true"
        return f"{'☒' if ticked else '☐'} {label}"
    chosen = (attribute(each, "label") for each in control if attribute(each, "current-selected") == "true")
    return label or attribute(control, "current-value") or ", ".join(chosen)
