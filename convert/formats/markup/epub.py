"""EPUB books: the HTML of the spine, in order."""

from collections.abc import Callable
from functools import partial

from ....contract.page.blocks import Block
from ....contract.page.records import Unit
from ..office import cost, stops
from ..office.content import Content, EmbeddedPicture
from ..office.package import Package, resolve
from . import decoding, html

CONTAINER = "META-INF/container.xml"

_ENCRYPTION = "META-INF/encryption.xml"


class Book:
    media_type = "application/epub+zip"
    unit: Unit = "file"
    total = 1

    def __init__(self, package: Package, encoding: str | None) -> None:
        self._package, self._encoding = package, encoding
        entry = package.xml(CONTAINER).find(".//{*}rootfile")
        base = "" if entry is None else entry.get("full-path", "")
        root = package.xml(base)
        manifest = {item.get("id"): item for item in root.iter("{*}item")}
        parts = {key: resolve(base, item.get("href", "")) for key, item in manifest.items()}
        self._pictures = [
            parts[key] for key, item in manifest.items() if item.get("media-type", "").startswith("image/")
        ]
        self._chapters = list(dict.fromkeys(parts.get(entry.get("idref"), "?") for entry in root.iter("{*}itemref")))
        if not self._chapters:
            raise stops.malformed()
        # Free books encrypt their fonts, so only an encrypted chapter shows that rights are managed.
        ciphers = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else ()
        if any(resolve("", cipher.get("URI", "")) in self._chapters for cipher in ciphers):
            raise stops.sealed()

    def work(self, number: int) -> float:
        markup = sum(map(self._package.size, self._chapters))
        return markup * cost.HTML + cost.of_members(self._package, self._pictures)

    def read(self, number: int) -> Content:
        content = Content()
        for name in self._chapters:
            with content.part():
                data = self._package.read(name)
                if name in self._pictures and not name.lower().endswith(".svg"):
                    content.items.append(EmbeddedPicture(partial(self._package.read, name)))
                    continue
                chapter = html.read(
                    decoding.decode_page(data, self._encoding), html.PageFiles(partial(self._file, name))
                )
                items = content.absorb(chapter)
                content.items += [item for item in items if not isinstance(item, Block) or item.kind != "margin"]
        return content

    def _file(self, chapter: str, link: str) -> Callable[[], bytes] | None:
        name = resolve(chapter, link)
        return partial(self._package.read, name) if name in self._package else None
