"""OpenDocument texts and presentations (.odt, .odp), and what all OpenDocument files share."""

import re
from base64 import b64decode
from copy import deepcopy
from functools import cache, cached_property, partial
from itertools import islice, takewhile

import anydoc
from lxml import etree

from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..office import cost, marks, objects, witness
from ..office.anydoc_blocks import Builder, parse
from ..office.content import (
    PART_LOST,
    QUOTED_CHARACTERS,
    Content,
    EmbeddedPicture,
    Item,
    Noted,
    comment,
    descriptions,
    paragraphs,
    pictures_among,
)
from ..office.grid import Grid
from ..office.letterhead import PageEdge, add_page_edges
from ..office.package import Element, Package, attribute, local, pack, resolve, whole_number
from . import open_numbering, open_objects, open_shapes
from .open_styles import OpenStyles

MEDIA_TYPE = "application/vnd.oasis.opendocument."
CONTENT, STYLES, MANIFEST = "content.xml", "styles.xml", "META-INF/manifest.xml"

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_SHAPES = tuple(_DRAW + name for name in ("custom-shape", "rect", "ellipse", "polygon", "path", "line", "connector"))
_INDEXES = tuple(_TEXT + name for name in ("table-index", "object-index", "user-index", "numbered-paragraph"))
_MARGINS = ("page-number", "date-time", "footer", "header")
_OF_A_DECK = ("presentation", "page", "settings", "header-decl", "footer-decl", "date-time-decl")
_SLIDE_END = "\ufdd4"


def passages(root: Element) -> list[str]:
    return witness.passages(root, witness.OPEN_DOCUMENT)


def take_comments(root: Element, about: str | None = None) -> list[Item]:
    """Remove the annotations under an element, and give them as comments."""
    notes = list(root.iter("{*}annotation"))
    items = [
        block
        for note in notes
        for block in comment(passages(note), about or note.findtext("{*}creator"), "" if about else _marked_by(note))
    ]
    if notes:
        etree.strip_elements(root, "{*}annotation", with_tail=False)
    return [*items]


def _marked_by(note: Element) -> str:
    """The words up to its end, or to that of its paragraph."""
    words = [note.tail or ""]
    for each in islice(note.itersiblings(), QUOTED_CHARACTERS):
        if local(each) == "annotation-end":
            break
        words += [*([] if local(each) == "annotation" else map(str, each.itertext())), each.tail or ""]
    return "".join(run.text for run in marks.runs_of("".join(words)) if not run.hidden and attribute(note, "name"))


def framed(package: Package, frame: Element, content: Content) -> list[Item] | None:
    """The picture, chart or object in a frame. None for a text box, a table or a formula, which anydoc reads."""
    shown = next((child for child in frame if child.tag.startswith(_DRAW) or local(child) == "table"), None)  # pyright: ignore
    if shown is None or local(shown) in ("text-box", "table") or shown.find("{*}math") is not None:
        return None
    name = resolve("", link := attribute(shown, "href"))
    items: list[Item] = [*descriptions(frame.findtext(f"{{*}}{tag}", "") for tag in ("title", "desc"))]
    items += paragraphs(passages(frame) if frame.find(".//{*}chart") is None else [])
    if local(shown) == "image":
        if ":" in link or link.startswith(("..", "/")):
            content.seen[Noted.OUTSIDE] += 1
        else:
            items.append(EmbeddedPicture(partial(package.read, name) if link else partial(_decoded, shown)))
        return items
    if f"{name}/{CONTENT}" in package:
        with content.part():
            root = package.xml(f"{name}/{CONTENT}")
            if local(root) == "math":
                shown.append(root)
                return None
            if (chart := root.find("{*}body/{*}chart")) is not None:
                return items + _chart(chart)
            if open_objects.kind_in(package, name):
                content.seen[Noted.ATTACHED] += 1
                return items
    elif (chart := shown.find(".//{*}body/{*}chart")) is not None:
        return items + _chart(chart)
    elif local(shown) in ("plugin", "floating-frame"):
        content.seen[Noted.MEDIA if local(shown) == "plugin" else Noted.OUTSIDE] += 1
        return items
    elif name in package:
        return [*items, *objects.shown(package.read(name), content, has_face=False)]
    return [*items, content.unread(Noted.OBJECT)]


def _decoded(picture: Element) -> bytes:
    try:
        return b64decode(picture.findtext("{*}binary-data", ""))
    except ValueError:
        return b""


def packed(flat: Element, media_type: str) -> bytes:
    """A document that was saved as one XML file, as the package that it otherwise is."""
    prefix = str(flat.tag).removesuffix("document")
    styles = flat.makeelement(f"{prefix}document-styles")
    styles.extend(map(deepcopy, (each for each in flat if local(each) != "body")))
    etree.strip_elements(flat, *(prefix + name for name in ("meta", "settings", "scripts", "styles", "master-styles")))
    flat.tag = f"{prefix}document-content"
    return pack({"mimetype": media_type, CONTENT: flat, STYLES: styles})


def _chart(chart: Element) -> list[Item]:
    grid = Grid()
    for row, cells in enumerate(chart.iter("{*}table-row")):
        column = 0
        for cell in cells:
            grid.put(row, column, " ".join(passages(cell)).replace("NaN", ""))
            column += whole_number(attribute(cell, "number-columns-repeated"))
    etree.strip_elements(chart, "{*}table")
    return [*paragraphs(passages(chart)), *grid.table()]


def margin_texts(package: Package, content: Content, master: str | None = None) -> list[str]:
    """The headers, footers and fixed texts of one master page, or of all."""
    with content.part():
        pages = package.xml(STYLES).iter("{*}master-page") if STYLES in package else ()
        parts = [part for page in pages if master in (None, attribute(page, "name")) for part in page]
        shown = (part for part in parts if attribute(part, "display") != "false" and not attribute(part, "class"))
        return [text for part in shown if local(part) != "notes" for text in passages(part)]
    return []


def manifest(package: Package) -> bytes:
    """The manifest's bytes, unparsed, since early versions declare its namespace only in a DTD that the file lacks."""
    return package.read(MANIFEST) if MANIFEST in package else b""


def check_manifest(package: Package, content: Content) -> None:
    listed = re.findall('full-path="([^"&]*)"', manifest(package).decode(errors="replace"))
    if any(name.endswith((CONTENT, STYLES)) and name not in package for name in listed):
        content.damage = PART_LOST


def _prepare(package: Package, body: Element, builder: Builder) -> None:
    """Rewrite a text or a slide into the markup that anydoc reads in full."""
    for part in body.findall("{*}body") or [body]:
        builder.slot(open_objects.unknown_parts(part, builder.content))
    for index in body.iter(*_INDEXES):
        index.tag = _TEXT + "section"
    for frame in reversed(list(body.iter(_DRAW + "frame"))):
        if (items := framed(package, frame, builder.content)) is not None:
            frame.clear(keep_tail=True)
            etree.SubElement(etree.SubElement(frame, _DRAW + "text-box"), _TEXT + "p").text = builder.slot(items)


def style_sheets(package: Package, content: Content) -> list[Element]:
    """The part that holds the named styles and the master pages, if it can be read."""
    with content.part():
        return [package.xml(STYLES)] if STYLES in package else []
    return []


def styles_of(*roots: Element) -> OpenStyles:
    styles = OpenStyles()
    for root in roots:
        styles.add(root)
    return styles


def _masters_in_use(first: str, pages: dict[str, Element], root: Element) -> set[str]:
    named = {first, *(attribute(style, "master-page-name") for style in root.iter("{*}style"))}
    return named | {attribute(page, "next-style-name") for name, page in pages.items() if name in named}


def _pictures_in(package: Package, part: Element) -> list[EmbeddedPicture]:
    frames = part.iter(_DRAW + "frame")
    return pictures_among(item for frame in frames for item in framed(package, frame, Content()) or ())


def _page_edges(package: Package, sheet: Element, root: Element) -> list[PageEdge]:
    """The headers and footers of a text's master pages."""
    pages = {attribute(page, "name"): page for page in sheet.iter("{*}master-page")}
    opening = attribute(next(root.iterfind("{*}body/{*}text/*[@" + _TEXT + "style-name]"), None), "style-name")
    asked = (
        attribute(style, "master-page-name") for style in root.iter("{*}style") if attribute(style, "name") == opening
    )
    first = next(filter(None, asked), "") or next(iter(pages), "")
    in_use = _masters_in_use(first, pages, root)
    edges: list[PageEdge] = []
    for name, page in pages.items():
        parts = {local(part): part for part in page if attribute(part, "display") != "false"}
        for kind, part in parts.items():
            shown = kind.endswith("-first") or (kind in ("header", "footer") and f"{kind}-first" not in parts)
            once = kind.endswith("-first") or attribute(page, "next-style-name", name) != name
            top, pictures = kind.startswith("header"), _pictures_in(package, part) * (name in in_use)
            edges.append(PageEdge(paragraphs(passages(part)), top, shown and name == first, once, pictures))
    return edges


def _parse(
    package: Package, root: Element, sheets: list[Element], kind: anydoc.Format, content: Content
) -> anydoc.Document:
    check_manifest(package, content)
    return parse(pack({CONTENT: root} | dict(zip([STYLES], sheets, strict=False))), kind)


class Text:
    media_type = MEDIA_TYPE + "text"
    unit: Unit = "file"
    total = 1

    def __init__(self, package: Package) -> None:
        self._package = package

    def work(self, number: int) -> float:
        return open_document_work(self._package)

    def members(self) -> list[Enclosure]:
        return open_objects.members(self._package)

    def read(self, number: int) -> Content:
        root, builder = self._package.xml(CONTENT), Builder(content := Content())
        content.seen[Noted.DELETION] += len(root.findall(".//{*}changed-region/{*}deletion"))
        etree.strip_elements(root, _TEXT + "tracked-changes")
        open_objects.spell_out_controls(root)
        sheets = style_sheets(self._package, content)
        styles = styles_of(*sheets, root)
        shapes = (shape for part in (root, *sheets) for shape in part.iter(_DRAW + "*"))
        styles.on_white &= all(attribute(shape, "anchor-type", "as-char") == "as-char" for shape in shapes)
        comments: list[Item] = []
        for body in root.iterfind("{*}body"):
            styles.spell_out(body, {})
            comments += take_comments(body)
            open_numbering.label(body, [*sheets, root], styles)
        _prepare(self._package, root, builder)
        for shape in list(root.iter(*_SHAPES)):
            box = shape.makeelement(_DRAW + "text-box")
            box[:] = [child for child in shape if str(child.tag).startswith(_TEXT)]
            shape.tag, shape[:] = _DRAW + "frame", [box]
        for floating in root.findall(f"{{*}}body/{{*}}text/{_DRAW}*"):
            floating.addprevious(paragraph := floating.makeelement(_TEXT + "p"))
            paragraph.append(floating)
        builder.add(_parse(self._package, root, sheets, "odt", content))
        witness.recover(builder, passages(root))
        for sheet in sheets:
            own = styles_of(sheet)
            own.on_white = styles.on_white
            for masters in sheet.iterfind("{*}master-styles"):
                own.spell_out(masters, {})
            add_page_edges(content, _page_edges(self._package, sheet, root))
        content.items += comments
        return content


class Presentation:
    media_type = MEDIA_TYPE + "presentation"
    unit: Unit = "slide"

    def __init__(self, package: Package) -> None:
        self._package = package
        self.total = sum(1 for _ in package.stream(CONTENT, "page"))

    def work(self, number: int) -> float:
        return self._work / self.total

    def members(self) -> list[Enclosure]:
        return open_objects.members(self._package)

    def read(self, number: int) -> Content:
        return self._slides[number - 1]

    @cached_property
    def _work(self) -> float:
        return open_document_work(self._package)

    @cached_property
    def _slides(self) -> list[Content]:
        """All the slides. They share one part, so anydoc reads them at once, with a marker slide after each."""
        root = self._package.xml(CONTENT)
        open_objects.spell_out_controls(root)
        sheets = style_sheets(self._package, shared := Content())
        styles, pages = styles_of(*sheets, root), list(root.iter("{*}page"))
        builders, tails = [Builder(Content()) for _ in pages], []
        for page, builder in zip(pages, builders, strict=True):
            frames = [frame for frame in page.iter(_DRAW + "frame") if attribute(frame, "class") in _MARGINS]
            texts = [text for frame in frames if attribute(frame, "class") != "page-number" for text in passages(frame)]
            tails.append((take_comments(page), texts))
            for frame in frames:
                frame.clear()
            look = styles.of("drawing-page", attribute(page, "style-name"))
            builder.content.seen[Noted.HIDDEN] += look.get("visibility") == "hidden"
            styles.spell_out(page, {})
            open_shapes.arrange(page, styles)
            _prepare(self._package, page, builder)
            page.addnext(marker := page.makeelement(_DRAW + "page"))
            etree.SubElement(etree.SubElement(marker, _DRAW + "rect"), _TEXT + "p").text = _SLIDE_END
        for page, builder in zip(pages[-1:], builders[-1:], strict=True):
            rest = (each for owner in page.iterancestors("{*}presentation", "{*}body") for each in owner)
            for each in (each for each in rest if local(each) not in _OF_A_DECK):
                builder.slot([*open_objects.unknown_parts(each, builder.content), *paragraphs(passages(each))])
        document = _parse(self._package, root, sheets, "odp", shared)
        blocks = iter(document.blocks)
        fixed = cache(partial(margin_texts, self._package, shared))
        for page, builder, (comments, margins) in zip(pages, builders, tails, strict=True):
            builder.add(
                document, takewhile(lambda block: not block.content or block.content[0].text != _SLIDE_END, blocks)
            )
            witness.recover(builder, passages(page))
            builder.content.items += comments
            builder.content.add_margins(margins + fixed(attribute(page, "master-page-name")))
            builder.content.damage = builder.content.damage or shared.damage
        return [builder.content for builder in builders]


def open_document_work(package: Package) -> float:
    markup = sum(package.size(name) for name in package if name.endswith((CONTENT, STYLES)))
    return markup * cost.OPEN_DOCUMENT + cost.of_members(package, (name for name in package if "Pictures/" in name))
