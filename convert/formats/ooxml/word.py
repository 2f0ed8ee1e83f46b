"""Word documents (.docx). Each part is first rewritten into the markup that anydoc reads in full."""

import email
import email.policy
import io
import re
from itertools import islice
from typing import IO

from lxml import etree

from ....contract.page.records import Unit
from ..legacy import rtf
from ..markup import decoding, html
from ..office import cost, stops, witness
from ..office.anydoc_blocks import Builder, parse
from ..office.content import PART_LOST, Content, Item, Noted, paragraphs
from ..office.letterhead import PageEdge, add_page_edges
from ..office.package import Element, Package, attribute, local, pack, relations_of, relationship, whole_number
from . import graphics, symbols
from .word_numbering import WordNumbering
from .word_styles import WordStyles, has_backdrop, is_on, own_runs

_RUBY = ("rubyBase", "rt")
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

    def read(self, number: int) -> Content:
        package, main, content = self._package, self._main, Content()
        builder = Builder(content)
        parts: dict[str, bytes | str | Element] = {"_rels/.rels": relationship("officeDocument", main)}
        stories = {main: graphics.load(package, main)}
        stories |= self._related(content, "footnotes", "endnotes")
        edges = self._related(content, "header", "footer")
        sheets = self._related(content, "styles")
        styles = WordStyles(next(iter(sheets.values()), None))
        numbering = WordNumbering(next(iter(self._related(content, "numbering").values()), None), styles)
        on_white = not any(map(has_backdrop, (stories[main], *edges.values())))
        first_page = _first_page_parts(package, main, stories[main])
        for root in (*stories.values(), *edges.values()):
            _accept_deletions(root, content)
            _spell_out(root, content)
            styles.spell_out(root, on_white=on_white)
        for name in stories:
            numbering.label(stories[name])
            with content.part():
                self._attach(name, stories[name], builder)
        for name in sheets:
            etree.strip_elements(sheets[name], "{*}numPr")
        if any(
            not package.related(main, kind) for name, kind in _CITED.items() if stories[main].find(name) is not None
        ):
            content.damage = PART_LOST
        parts |= {name: package.read(name) for name in map(relations_of, stories) if name in package}
        expected = [passage for story in stories.values() for passage in witness.passages(story)]
        data = pack(parts | sheets | stories)
        del stories, parts
        builder.add(parse(data, "docx"))
        witness.recover(builder, expected)
        headers = package.related(main, "header")
        add_page_edges(
            content,
            [
                PageEdge(
                    paragraphs(witness.passages(root)), name in headers, name in first_page, first_page.get(name, False)
                )
                for name, root in edges.items()
            ],
        )
        content.items += graphics.comments(package, main, content)
        content.add_margins(art.get("string", "") for root in edges.values() for art in root.iter("{*}textpath"))
        with content.part():
            content.seen[Noted.PICTURE] += sum(len(package.related(name, "image")) for name in edges)
        return content

    def _related(self, content: Content, *kinds: str) -> dict[str, Element]:
        """The parts of these kinds that can be read."""
        found: dict[str, Element] = {}
        for name in self._package.related(self._main, *kinds):
            with content.part():
                found[name] = self._package.xml(name) if "numbering" in kinds else graphics.load(self._package, name)
        return found

    def _attach(self, part: str, root: Element, builder: Builder) -> None:
        """Put slots in the place of a story's shapes and imported files."""
        content = builder.content
        for wrapper in root.findall(".//{*}tbl/{*}sdt") + root.findall(".//{*}tbl/{*}customXml"):
            _replace(wrapper, *[row for row in wrapper.iter("{*}tr") if _table_of(row) is wrapper.getparent()])
        for shape in reversed(list(root.iter("{*}drawing", "{*}pict", "{*}object"))):
            mark = _text(shape, builder.slot(graphics.attachments(self._package, part, shape, content)))
            if shape.find(".//{*}txbxContent") is None:
                shape.addnext(_text(shape, " ".join(witness.passages(shape))))
                _replace(shape, mark)
            else:
                shape.addnext(mark)
        for chunk in list(root.iter("{*}altChunk")):
            with content.part():
                mark = _text(chunk, builder.slot(self._imported(self._package.target(part, chunk), content)))
                _replace(chunk, _wrap("p", _wrap("r", mark)))
        content.seen[Noted.OBJECT] += sum(1 for _ in root.iter("{*}subDoc", "{*}contentPart"))

    def _imported(self, part: str, content: Content) -> list[Item]:
        """A file that Word merges into the document when it opens it."""
        data = self._package.read(part)
        if data.startswith(b"PK"):
            inner = self._imported_document(io.BytesIO(data))
        elif data.startswith(rb"{\rtf"):
            inner = rtf.read(data)
        elif part.lower().endswith((".mht", ".mhtml")):
            page = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
            if page is None or not isinstance(body := page.get_payload(decode=True), bytes):
                raise stops.Unreadable
            inner = html.read(decoding.decode_page(body, page.get_content_charset() or self._encoding))
        elif part.lower().endswith(".txt"):
            inner = Content([*paragraphs(decoding.decode(data, self._encoding).splitlines())])
        else:
            inner = html.read(decoding.decode_page(data, self._encoding))
        content.seen += inner.seen
        content.charge(inner.pieces)
        content.damage, content.doubt = content.damage or inner.damage, content.doubt or inner.doubt
        return inner.items

    def _imported_document(self, file: IO[bytes]) -> Content:
        if self._depth == _MAX_IMPORT_DEPTH:
            raise stops.too_large(f"nests documents more than {_MAX_IMPORT_DEPTH} deep")
        package = Package(file)
        main = next(iter(package.related("", "officeDocument")), "word/document.xml")
        return WordDocument(package, main, self._encoding, self._depth + 1).read(1)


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
        _replace(row)
    for paragraph in reversed(list(root.iter("{*}p"))):
        if all(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{change}") is None for change in ("del", "moveFrom")):
            continue
        following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
        kept = [child for child in paragraph if local(child) not in ("pPr", "del", "moveFrom")]
        if following is not None and local(following) == "p":
            properties = [child for child in islice(following, 1) if local(child) == "pPr"]
            for child in reversed(properties + kept):
                following.insert(0, child)
            _replace(paragraph)
        elif next(own_runs(paragraph), None) is None and paragraph.find(".//{*}oMath") is None:
            _replace(paragraph)


def _spell_out(root: Element, content: Content) -> None:
    """Turn into text the characters that Word stores as elements."""
    for hyphen in list(root.iter("{*}noBreakHyphen")):
        _replace(hyphen, _text(hyphen, "-"))
    for symbol in list(root.iter("{*}sym")):
        code = attribute(symbol, "char")
        table = symbols.FONTS.get(attribute(symbol, "font"), {})
        character = table.get(int(code, 16)) if re.fullmatch("[0-9A-Fa-f]+", code) else None
        content.seen[Noted.SYMBOL] += character is None
        _replace(symbol, _text(symbol, character or "\N{REPLACEMENT CHARACTER}"))
    for ruby in list(root.iter("{*}ruby")):
        base, gloss = ("".join(t.text or "" for t in ruby.iterfind(f"{{*}}{side}//{{*}}t")) for side in _RUBY)
        _replace(ruby, _text(ruby, f"{base}({gloss})"))
    for field in root.findall(".//{*}fldChar/{*}ffData/.."):
        field.addprevious(_text(field, _form_value(field)))


def _form_value(field: Element) -> str:
    if (box := field.find(".//{*}checkBox")) is not None:
        states = [*box.iter("{*}checked"), *box.iter("{*}default")]
        return "☒" if states and is_on(states[0]) else "☐"
    chosen = whole_number(attribute(field.find(".//{*}ddList/{*}result"), "val"), 0)
    return "".join(attribute(entry, "val") for entry in field.findall(".//{*}listEntry")[chosen : chosen + 1])


def _table_of(row: Element) -> Element | None:
    return next(row.iterancestors("{*}tbl"), None)


def _text(beside: Element, words: str) -> Element:
    element = beside.makeelement(etree.QName(etree.QName(beside).namespace, "t").text)
    element.text = words
    return element


def _wrap(name: str, child: Element) -> Element:
    element = child.makeelement(etree.QName(etree.QName(child).namespace, name).text)
    element.append(child)
    return element


def _replace(element: Element, *others: Element) -> None:
    for other in others:
        element.addprevious(other)
    if (parent := element.getparent()) is not None:
        parent.remove(element)
