"""Word documents (.docx). Each part is first rewritten into the markup that anydoc reads in full."""

import email
import email.policy
import io
import re
from typing import IO

from lxml import etree

from ....contract.page.records import Unit
from ..legacy import rtf
from ..markup import decoding, html
from ..office import cost, stops, witness
from ..office.anydoc_blocks import Builder, parse, raised
from ..office.content import PART_LOST, Content, Item, Noted, paragraphs
from ..office.package import Element, Package, attribute, local, pack, relations_of, relationship, whole_number
from . import graphics, symbols

_OFF = ("0", "false", "off")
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
        stories = {main: self._story(main, builder)}
        parts: dict[str, bytes | str | Element] = {"_rels/.rels": relationship("officeDocument", main)}
        for name in package.related(main, "footnotes", "endnotes"):
            with content.part():
                stories[name] = self._story(name, builder)
        if any(
            not package.related(main, kind) for name, kind in _CITED.items() if stories[main].find(name) is not None
        ):
            content.damage = PART_LOST
        for name in package.related(main, "styles", "numbering"):
            with content.part():
                parts[name] = package.xml(name)
        parts |= {name: package.read(name) for name in map(relations_of, stories) if name in package}
        expected = [passage for story in stories.values() for passage in witness.passages(story)]
        letterhead = _first_page_parts(package, main, stories[main])
        data = pack(parts | stories)
        del stories, parts
        builder.add(parse(data, "docx"))
        witness.recover(builder, expected)
        content.items += graphics.comments(package, main, content)
        margins: list[str] = []
        headers = package.related(main, "header")
        for name in package.related(main, "header", "footer"):
            with content.part():
                root = graphics.load(package, name)
                _spell_out(root, content)
                if name not in letterhead:
                    margins += witness.passages(root)
                elif name in headers:
                    content.items[:0] = paragraphs(witness.passages(root))
                else:
                    content.items += paragraphs(witness.passages(root))
                margins += [art.get("string", "") for art in root.iter("{*}textpath")]
                content.seen[Noted.PICTURE] += len(package.related(name, "image"))
        content.add_margins(margins)
        return content

    def _story(self, part: str, builder: Builder) -> Element:
        root = graphics.load(self._package, part)
        content = builder.content
        _spell_out(root, content)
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
        return root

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


def _first_page_parts(package: Package, main: str, root: Element) -> set[str]:
    """The header and footer that only the first page shows. They are printed once, so they are content."""
    section = root.find(".//{*}sectPr")
    if section is None or not any(map(_is_on, section.iterfind("{*}titlePg"))):
        return set()
    references = section.iterchildren("{*}headerReference", "{*}footerReference")
    return {package.target(main, each) for each in references if attribute(each, "type") == "first"}


def _spell_out(root: Element, content: Content) -> None:
    """Turn into text the characters that Word stores as elements or as formatting."""
    for deletion in list(root.iter("{*}del")):
        content.seen[Noted.DELETION] += len(deletion) > 0 and local(deletion[0]) == "r"
    content.seen[Noted.HIDDEN] += sum(map(_is_on, root.iterfind(".//{*}r/{*}rPr/{*}vanish")))
    for fonts in root.iter("{*}rFonts"):
        if (table := symbols.FONTS.get(attribute(fonts, "ascii"))) is not None:
            for piece in fonts.iterfind("../../{*}t"):
                piece.text = (piece.text or "").translate(table)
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
    for alignment in root.iter("{*}vertAlign"):
        if attribute(alignment, "val") == "superscript":
            for piece in alignment.iterfind("../../{*}t"):
                piece.text = raised(piece.text or "")


def _form_value(field: Element) -> str:
    if (box := field.find(".//{*}checkBox")) is not None:
        states = [*box.iter("{*}checked"), *box.iter("{*}default")]
        return "☒" if states and _is_on(states[0]) else "☐"
    chosen = whole_number(attribute(field.find(".//{*}ddList/{*}result"), "val"), 0)
    return "".join(attribute(entry, "val") for entry in field.findall(".//{*}listEntry")[chosen : chosen + 1])


def _is_on(switch: Element) -> bool:
    return attribute(switch, "val") not in _OFF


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
