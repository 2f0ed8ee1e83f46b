"""XML of any vocabulary, such as an electronic invoice, as a nested list of its names and values."""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import partial

from lxml import etree

from ....contract.page.blocks import Block, Run
from ....contract.page.records import Unit
from ....contract.request import media
from ...interfaces import Enclosure
from ..office import cost, stops
from ..office.content import BULLET, Content, Noted
from ..office.package import Element, local

_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_MOST_DEPTH = 256
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}"


class XmlFile:
    media_type = media.XML
    unit: Unit = "file"
    total = 1

    def __init__(self, root: Element, size: int) -> None:
        self._root, self._size = root, size
        if root.find("/".join("*" * _MOST_DEPTH)) is not None:
            raise stops.too_large(f"nests its elements deeper than the limit of {_MOST_DEPTH}")

    def work(self, number: int) -> float:
        return self._size * cost.HTML

    def members(self) -> list[Enclosure]:
        return [
            Enclosure(each.get("filename", ""), partial(_decoded, each)) for each in self._root.iter() if _is_file(each)
        ]

    def read(self, number: int) -> Content:
        content = Content()
        for block in _items(self._root, 0):
            content.charge(1)
            content.items.append(block)
        content.seen[Noted.ATTACHED] = len(self.members())
        return content


def _is_file(element: Element) -> bool:
    """As both kinds of European invoice hold their attachments."""
    return local(element).endswith("BinaryObject") and "filename" in element.attrib


def _decoded(element: Element) -> list[bytes]:
    try:
        return [b64decode(element.text or "")]
    except ValueError:
        raise stops.malformed() from None


def _items(element: Element, depth: int) -> Iterator[Block]:
    """An element that only holds one other shares its line."""
    names = [_label(element)]
    while len(element) == 1 and not _own_text(element) and isinstance(element[0].tag, str):
        names.append(_label(element := element[0]))
    is_prose = len(element) and _own_text(element)
    value = "" if _is_file(element) else _inline(element) if is_prose else element.text or ""
    lines = "\n".join(filter(None, (" ".join(line.split()) for line in value.splitlines())))
    yield Block(
        kind="list_item", marker=BULLET, level=depth, runs=(Run(text=" / ".join(names) + f": {lines}" * bool(lines)),)
    )
    for child in () if is_prose else element.iterchildren(etree.Element):
        yield from _items(child, depth + 1)


def _inline(element: Element) -> str:
    """With each element among its words in brackets."""
    inner = ((_label(child), _inline(child).strip(), child.tail or "") for child in element.iterchildren(etree.Element))
    return (element.text or "") + "".join(f" [{label}{f': {own}' * bool(own)}] {tail}" for label, own, tail in inner)


def _own_text(element: Element) -> bool:
    return any((text or "").strip() for text in (element.text, *(child.tail for child in element)))


def _label(element: Element) -> str:
    pairs = (f"{name.rpartition('}')[2]}: {value}" for name, value in element.items() if not name.startswith(_SCHEMA))
    return _WORD_START.sub(" ", local(element)) + (f" ({said})" if (said := ", ".join(pairs)) else "")
