"""Word documents (.docx): their parts, each of which is read as a story."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO

from lxml import etree

from ....contract.page.blocks import Block
from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..legacy import rtf
from ..mail import message, parsing
from ..markup import decoding, html
from ..office import cost, stops
from ..office.content import PART_LOST, Content, Item, Noted, paragraphs, pictures_among
from ..office.letterhead import PageEdge, add_page_edges
from ..office.package import Element, Package, attribute, local
from ..office.runs import as_footnote, tidy
from . import graphics
from .word_numbering import WordNumbering
from .word_runs import Shared
from .word_story import Story
from .word_styles import WordStyles, has_backdrop, is_on

_CITED = {
    ".//{*}footnoteReference": "footnotes",
    ".//{*}endnoteReference": "endnotes",
    ".//{*}commentReference": "comments",
    ".//{*}headerReference": "header",
    ".//{*}footerReference": "footer",
}
"""The kind of part that each element needs."""
_MAX_IMPORT_DEPTH = 3


class WordDocument:
    media_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    unit: Unit = "file"
    total = 1

    def __init__(self, package: Package, main: str, encoding: str | None, depth: int = 0) -> None:
        self._package, self._main, self._encoding, self._depth = package, main, encoding, depth

    def work(self, number: int) -> float:
        return cost.DOCUMENT + cost.of_part(self._package, self._main, cost.WORD)

    def members(self) -> list[Enclosure]:
        return graphics.embedded(self._package)

    def read(self, number: int) -> Content:
        package, main, content = self._package, self._main, Content()
        body, notes = graphics.load(package, main), self._related(content, "footnotes", "endnotes")
        edges = self._related(content, "header", "footer")
        styles = WordStyles(next(iter(self._related(content, "styles").values()), None))
        numbering = WordNumbering(next(iter(self._related(content, "numbering").values()), None), styles)
        shared = Shared(content, styles, on_white=not any(map(has_backdrop, (body, *edges.values()))))
        if any(not package.related(main, kind) for name, kind in _CITED.items() if body.find(name) is not None):
            content.damage = PART_LOST
        first_page, headers = _first_page_parts(package, main, body), package.related(main, "header")
        watermarks = [art.get("string", "") for root in edges.values() for art in root.iter("{*}textpath")]
        texts = sum(_prepare(root, content) for root in (body, *notes.values(), *edges.values()))
        stories = {
            name: Story(package, name, shared, numbering, partial(self._imported, content=content))
            for name in (main, *notes, *edges)
        }
        content.items += stories[main].read(body)
        content.items += (item for name in notes for item in _notes(notes[name], stories[name], shared))
        shown: list[PageEdge] = []
        unsaved, in_use = content.seen[Noted.FIELD], self._edges_in_use(body)
        for name, root in edges.items():
            for art in root.iter("{*}textpath"):
                art.attrib.clear()
            items = stories[name].read(root)
            blocks = [_as_text(item) for item in items if isinstance(item, Block)]
            pictures = pictures_among(items) * (name in in_use)
            shown.append(PageEdge(blocks, name in headers, name in first_page, first_page.get(name, False), pictures))
        # A header's field, such as the date, is of the day on which it is printed.
        content.seen[Noted.FIELD] = unsaved
        add_page_edges(content, shown)
        # The second witness: every piece of text in the file has been met.
        content.items += [content.unread(Noted.PART)] if shared.texts < texts else []
        content.items += graphics.comments(package, main, content, shared.commented)
        content.add_margins(watermarks)
        return content

    def _edges_in_use(self, body: Element) -> set[str]:
        """Word keeps the headers and footers of first and even pages when they are switched off."""
        settings = self._related(Content(), "settings").values()
        used = {
            "first": any(map(is_on, body.iter("{*}titlePg"))),
            "even": any(is_on(root.find("{*}evenAndOddHeaders")) for root in settings),
        }
        references = body.iter("{*}headerReference", "{*}footerReference")
        return {
            self._package.target(self._main, each) for each in references if used.get(attribute(each, "type"), True)
        }

    def _related(self, content: Content, *kinds: str) -> dict[str, Element]:
        """The parts of these kinds that can be read."""
        found: dict[str, Element] = {}
        for name in self._package.related(self._main, *kinds):
            with content.part():
                found[name] = self._package.xml(name) if "numbering" in kinds else graphics.load(self._package, name)
        return found

    def _imported(self, part: str, content: Content) -> list[Item]:
        """A file that Word merges into the document when it opens it."""
        data = self._package.read(part)
        if data.startswith(b"PK"):
            inner = self._imported_document(io.BytesIO(data))
        elif data.startswith(rb"{\rtf"):
            inner = rtf.read(data)
        elif part.lower().endswith((".mht", ".mhtml")):
            inner = message.Mail(parsing.parsed(data), "", self._encoding).read(1)
        elif part.lower().endswith(".txt"):
            inner = Content([*paragraphs(decoding.decode(data, self._encoding).splitlines())])
        else:
            inner = html.read(decoding.decode_page(data, self._encoding))
        return content.absorb(inner.without_members())

    def _imported_document(self, file: IO[bytes]) -> Content:
        if self._depth == _MAX_IMPORT_DEPTH:
            raise stops.too_large(f"nests documents more than {_MAX_IMPORT_DEPTH} deep")
        package = Package(file)
        main = next(iter(package.related("", "officeDocument")), "word/document.xml")
        return WordDocument(package, main, self._encoding, self._depth + 1).read(1)


def _prepare(root: Element, content: Content) -> int:
    """Accept its tracked changes, and mark what is not known. Gives how many pieces of text it then has."""
    _accept_deletions(root, content)
    etree.strip_elements(root, "{*}del", "{*}moveFrom", with_tail=False)
    for stranger in graphics.strangers(root):
        line = next(stranger.iterancestors("{*}p"), None)
        marked = etree.SubElement(etree.SubElement(root, "p") if line is None else line, "r")
        etree.SubElement(marked, "t").text = f" {content.mark(Noted.PART)}"
    return sum(1 for _ in root.iter("{*}t"))


def _notes(root: Element, story: Story, shared: Shared) -> Iterator[Item]:
    for note in root:
        items = story.read(note)
        if attribute(note, "type", "normal") == "normal":
            yield from as_footnote(shared.label(local(note), attribute(note, "id")), items, shared.labels.values())


def _as_text(block: Block) -> Block:
    """A page's header is no heading of the document, and its styles say nothing."""
    runs = tidy(run.but(bold=False, italic=False) for run in block.runs)
    return block.but(kind="paragraph", level=None, runs=runs) if block.kind in ("heading", "paragraph") else block


def _first_page_parts(package: Package, main: str, root: Element) -> dict[str, bool]:
    """The header and footer that the first page shows, and whether it alone does."""
    if (section := root.find(".//{*}sectPr")) is None:
        return {}
    once = is_on(section.find("{*}titlePg"))
    references = section.iterchildren("{*}headerReference", "{*}footerReference")
    shown = "first" if once else "default"
    return {package.target(main, each): once for each in references if attribute(each, "type", "default") == shown}


def _accept_deletions(root: Element, content: Content) -> None:
    """Drop deleted rows, and join each paragraph whose end is deleted or moved away to the next."""
    content.seen[Noted.DELETION] += sum(len(each) > 0 and local(each[0]) == "r" for each in root.iter("{*}del"))
    for row in root.findall(".//{*}trPr/{*}del/../.."):
        _remove(row)
    for paragraph in reversed(list(root.iter("{*}p"))):
        if all(
            paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{change}") is None for change in ("del", "moveFrom")
        ) and not _is_an_initial(paragraph):
            continue
        following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
        kept = [child for child in paragraph if local(child) not in ("pPr", "del", "moveFrom")]
        if following is not None and local(following) == "p":
            properties = [child for child in islice(following, 1) if local(child) == "pPr"]
            for child in reversed(properties + kept):
                following.insert(0, child)
            _remove(paragraph)
        elif all(each.find(".//{*}r") is None and local(each) != "r" for each in kept):
            _remove(paragraph)


def _is_an_initial(paragraph: Element) -> bool:
    """A drop capital is stored as a paragraph of its own."""
    return attribute(paragraph.find("{*}pPr/{*}framePr"), "dropCap", "none") != "none"


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
