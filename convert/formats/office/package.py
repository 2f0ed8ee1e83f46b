"""A zip of XML parts, read strictly and within the limits."""

import io
import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.sax.saxutils import quoteattr

from lxml import etree

from ....contract import limits
from . import stops
from .stops import Unreadable

Element = etree._Element

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

_CHUNK_BYTES = 1 << 16
_ENCRYPTED_FLAG = 1
_BOMBS = (etree.ErrorTypes.ERR_RESOURCE_LIMIT, etree.ErrorTypes.ERR_ENTITY_LOOP)
_TOO_MANY_DIGITS = 10


class Relation(NamedTuple):
    kind: str
    """The last word of the relationship's type, which the strict and transitional schemas share."""
    target: str
    external: bool


class Package:
    def __init__(self, file: IO[bytes]) -> None:
        with _strictly():
            self._zip = zipfile.ZipFile(file)
        members = self.entries = self._zip.infolist()
        if len(members) > limits.MAX_PACKAGE_MEMBERS:
            raise stops.too_large(f"has more than the limit of {limits.MAX_PACKAGE_MEMBERS:,} parts")
        if sum(member.file_size for member in members) > limits.MAX_UNPACKED_BYTES:
            raise stops.too_many_bytes("unpacks to", limits.MAX_UNPACKED_BYTES)
        if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
            raise stops.sealed()
        self._members = {_key(member.filename): member for member in members}
        self._relations: dict[str, dict[str, Relation]] = {}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def __iter__(self) -> Iterator[str]:
        return (member.filename for member in self._members.values())

    def chunks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        try:
            if member.header_offset < 0:
                raise Unreadable
            with _strictly(), self._zip.open(member) as stream:
                yield from iter(partial(stream.read, _CHUNK_BYTES), b"")
        except Unreadable:
            raise stops.malformed() from None

    def size(self, name: str) -> int:
        return self._members[_key(name)].file_size if name in self else 0

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        if name not in self or self._members[_key(name)].header_offset < 0:
            raise Unreadable
        with _strictly(), self._zip.open(self._members[_key(name)]) as stream:
            yield stream

    def read(self, name: str) -> bytes:
        if self.size(name) > limits.MAX_PART_BYTES:
            raise stops.too_many_bytes("has a part that unpacks to", limits.MAX_PART_BYTES)
        with self.open(name) as stream:
            # Without a size, a member that understates its own would be inflated whole before it is cut.
            return stream.read(self.size(name) + 1)

    def xml(self, name: str) -> Element:
        return parsed(self.read(name))

    def root_name(self, name: str) -> str:
        """The local name of a part's root element, from its first bytes."""
        with self.open(name) as stream:
            return local(next(etree.iterparse(stream, events=["start"]))[1])

    def stream(self, name: str, *tags: str, rest: Callable[[Element], None] = lambda _: None) -> Iterator[Element]:
        """The elements with these local names, each dropped once the next is asked for. `rest` is shown all others."""
        parser = etree.XMLPullParser(tag=[f"{{*}}{tag}" for tag in tags], remove_comments=True, remove_pis=True)
        held = 0
        with self.open(name) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                held += chunk.count(b"<")
                _check_tags(held)
                parser.feed(chunk)
                for _, element in parser.read_events():
                    yield element
                    held = 0
                    element.clear(keep_tail=True)
                    while element.getprevious() is not None and (parent := element.getparent()) is not None:
                        if parent[0].tag != element.tag or (parent[0].tail or "").strip():
                            rest(parent[0])
                        del parent[0]
            rest(parser.close())

    def relations(self, part: str) -> dict[str, Relation]:
        """An Office Open XML part's relationships by id. The package's own are those of the part ``""``."""
        if part not in self._relations:
            found = {}
            for entry in self.xml(relations_of(part)) if relations_of(part) in self else ():
                target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
                kind = entry.get("Type", "").rpartition("/")[2]
                found[entry.get("Id", "")] = Relation(kind, target if external else resolve(part, target), external)
            self._relations[part] = found
        return self._relations[part]

    def related(self, part: str, *kinds: str) -> list[str]:
        return [link.target for link in self.relations(part).values() if link.kind in kinds and not link.external]

    def target(self, part: str, element: Element) -> str:
        """The part that an element's `r:id` names, or a name that no part has."""
        link = self.relations(part).get(next(references(element), ""))
        return link.target if link else "?"


def parsed(data: bytes, *, huge: bool = False) -> Element:
    """A `huge` one may have texts of over 10 MB."""
    _check_tags(data.count(b"<"))
    with _strictly():
        return etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True, huge_tree=huge))


def references(element: Element) -> Iterator[str]:
    return (value for name, value in element.items() if "relationships}" in name and value)


def relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def owner_of(name: str) -> str | None:
    """The part whose relationships these are, if they are any."""
    folder, _, file = name.rpartition("_rels/")
    return folder + file.removesuffix(".rels") if file.endswith(".rels") else None


def resolve(base: str, target: str) -> str:
    path = target.partition("#")[0].replace("\\", "/")
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(base), path)).lstrip("/")


def local(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute by its local name."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), default)


def whole_number(text: str | None, default: int = 1) -> int:
    return int(text) if text and text.isdecimal() and len(text) < _TOO_MANY_DIGITS else default


def pack(parts: Mapping[str, bytes | str | Element]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            data = part if isinstance(part, bytes | str) else etree.tostring(part, encoding="utf-8")
            archive.writestr(zipfile.ZipInfo(unquote(name)), data)
    return buffer.getvalue()


def relationship(kind: str, part: str) -> str:
    """A relationships part with one entry, whose id is `only`."""
    return (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="only" Type="{RELATIONSHIPS}/{kind}" Target={quoteattr("/" + part)}/></Relationships>'
    )


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").casefold()


def _check_tags(count: int) -> None:
    if count > limits.MAX_PART_TAGS:
        raise stops.too_large(f"has a part with more than the limit of {limits.MAX_PART_TAGS:,} XML tags")


@contextmanager
def _strictly() -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        if error.code in _BOMBS:
            raise stops.too_large("has XML that nests or expands past the parser's limits") from None
        raise Unreadable from None
    except OSError as error:
        if error.errno:  # That of bzip2 has none.
            raise
        raise Unreadable from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeDecodeError):
        raise Unreadable from None
