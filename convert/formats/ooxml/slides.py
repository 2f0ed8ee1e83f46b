"""PowerPoint presentations (.pptx). anydoc is handed one slide at a time, so a damaged one costs only itself."""

from copy import deepcopy
from functools import partial

from lxml import etree

from ....contract.page.blocks import Block
from ....contract.page.records import Unit
from ..office import cost, witness
from ..office.anydoc_blocks import Builder, parse, raised
from ..office.content import Content, EmbeddedPicture, Noted
from ..office.package import RELATIONSHIPS, Element, Package, attribute, local, pack, relations_of, relationship
from . import graphics, symbols

_PRESENTATION = "http://schemas.openxmlformats.org/presentationml/2006/main"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_MARGINS = ("sldNum", "dt", "ftr", "hdr")


class Slides:
    media_type = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
    unit: Unit = "slide"

    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        root = package.xml(main)
        self._slides = [package.target(main, entry) for entry in root.iterfind("{*}sldIdLst/{*}sldId")]
        self.total = len(self._slides)
        self._deck = etree.fromstring(
            f'<presentation xmlns="{_PRESENTATION}" xmlns:r="{RELATIONSHIPS}">'
            '<sldIdLst><sldId r:id="only"/></sldIdLst></presentation>'
        )
        self._deck.extend(map(deepcopy, root.iterfind("{*}defaultTextStyle")))

    def work(self, number: int) -> float:
        return cost.SLIDE + cost.of_part(self._package, self._slides[number - 1], cost.SLIDES)

    def read(self, number: int) -> Content:
        package, slide, content = self._package, self._slides[number - 1], Content()
        builder, margins = Builder(content), []
        pages = {slide: self._page(slide, builder, margins)}
        content.seen[Noted.HIDDEN] += pages[slide].get("show") in ("0", "false")
        for name in package.related(slide, "notesSlide"):
            with content.part():
                pages[name] = self._page(name, builder, [])
        templates: dict[str, Element] = {}
        with content.part():
            for layout in package.related(slide, "slideLayout"):
                templates = {name: package.xml(name) for name in (layout, *package.related(layout, "slideMaster"))}
        for template in templates.values():
            fixed = (shape for shape in template.iter("{*}sp") if shape.find(".//{*}ph") is None)
            margins += [passage for shape in fixed for passage in witness.passages(shape)]
        parts = {
            "ppt/presentation.xml": self._deck,
            "ppt/_rels/presentation.xml.rels": relationship("slide", slide),
            **{name: package.read(name) for name in map(relations_of, pages | templates) if name in package},
        }
        builder.add(parse(pack({**parts, **templates, **pages}), "pptx"))
        witness.recover(builder, [passage for page in pages.values() for passage in witness.passages(page)])
        title_first(content)
        for name in package.related(slide, "vmlDrawing"):
            with content.part():
                # PowerPoint 2007 keeps the faces of embedded objects here.
                content.items += [
                    EmbeddedPicture(partial(package.read, face)) for face in package.related(name, "image")
                ]
        content.items += graphics.comments(package, slide, content)
        content.add_margins(margins)
        return content

    def _page(self, part: str, builder: Builder, margins: list[str]) -> Element:
        root = graphics.load(self._package, part)
        for style in root.iterfind(".//{*}r/{*}rPr"):
            for piece in style.iterfind("../{*}t"):
                if table := symbols.FONTS.get(attribute(style.find("{*}latin"), "typeface")):
                    piece.text = (piece.text or "").translate(table)
                if style.get("baseline", "0")[:1] not in "-0":
                    piece.text = raised(piece.text or "")
        for background in root.iterfind("{*}cSld/{*}bg"):
            builder.slot(graphics.attachments(self._package, part, background, builder.content))
        for shape in list(root.iter("{*}sp", "{*}pic", "{*}graphicFrame", "{*}contentPart", "{*}control")):
            written = local(shape) == "sp" or shape.find(".//{*}tbl") is not None
            margin = attribute(shape.find(".//{*}ph"), "type") in _MARGINS
            if margin:
                margins += witness.passages(shape)
            elif items := graphics.attachments(self._package, part, shape, builder.content):
                shape.addnext(_text_box(builder.slot(items)))
            if margin or not written:
                shape.clear()
        return root


def title_first(content: Content) -> None:
    """Moves a slide's title to the front, since shapes are stored from back to front and not in reading order."""
    content.items.sort(key=lambda item: not (isinstance(item, Block) and item.kind == "heading"))


def _text_box(text: str) -> Element:
    return etree.fromstring(
        f'<sp xmlns="{_PRESENTATION}"><txBody><p xmlns="{_DRAWING}"><r><t>{text}</t></r></p></txBody></sp>'
    )
