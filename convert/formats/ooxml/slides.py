"""PowerPoint presentations (.pptx). anydoc is handed one slide at a time, so a damaged one costs only itself."""

from contextlib import suppress
from copy import deepcopy
from functools import partial

from lxml import etree

from ....contract.page.blocks import Block
from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..office import cost, stops, witness
from ..office.anydoc_blocks import Builder, parse
from ..office.content import Content, EmbeddedPicture, Noted, paragraphs
from ..office.package import (
    RELATIONSHIPS,
    Element,
    Package,
    attribute,
    local,
    pack,
    relations_of,
    relationship,
    whole_number,
)
from . import graphics, slide_colours, slide_shapes

_PRESENTATION = "http://schemas.openxmlformats.org/presentationml/2006/main"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


class Slides:
    media_type = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
    unit: Unit = "slide"

    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        root = package.xml(main)
        self._slides = [package.target(main, entry) for entry in root.iterfind("{*}sldIdLst/{*}sldId")]
        self.total = len(self._slides)
        width, height = (whole_number(attribute(root.find("{*}sldSz"), side), 0) for side in ("cx", "cy"))
        self._size = (width, height) if width and height else None
        self._deck = etree.fromstring(
            f'<presentation xmlns="{_PRESENTATION}" xmlns:r="{RELATIONSHIPS}">'
            '<sldIdLst><sldId r:id="only"/></sldIdLst></presentation>'
        )
        self._deck.extend(map(deepcopy, root.iterfind("{*}defaultTextStyle")))

    def work(self, number: int) -> float:
        return cost.SLIDE + cost.of_part(self._package, self._slides[number - 1], cost.SLIDES)

    def members(self) -> list[Enclosure]:
        return graphics.embedded(self._package)

    def read(self, number: int) -> Content:
        package, slide, content = self._package, self._slides[number - 1], Content()
        builder, margins = Builder(content), []
        templates: dict[str, Element] = {}
        with content.part():
            for layout in package.related(slide, "slideLayout"):
                templates = {name: package.xml(name) for name in (layout, *package.related(layout, "slideMaster"))}
        pages = {slide: self._page(slide, builder, margins, templates)}
        content.seen[Noted.HIDDEN] += pages[slide].get("show") in ("0", "false")
        for name in package.related(slide, "notesSlide"):
            with content.part():
                pages[name] = self._page(name, builder, [], None)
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

    def _page(self, part: str, builder: Builder, margins: list[str], templates: dict[str, Element] | None) -> Element:
        """A slide with its layout and master, or a page of notes."""
        root = graphics.load(self._package, part)
        slide_shapes.spell_out(root)
        builder.slot([*graphics.unknown_parts(root, builder.content)])
        if templates is not None:
            if slide_colours.may_have_white_text(root):
                # The theme holds no text, so its loss is no damage.
                with suppress(stops.Unreadable):
                    for theme in (name for page in templates for name in self._package.related(page, "theme")):
                        slide_shapes.hide_white(root, [*templates.values()], self._package.xml(theme))
            slide_shapes.arrange(root, [*templates.values()], self._size)
        for background in root.iterfind("{*}cSld/{*}bg"):
            builder.slot(graphics.attachments(self._package, part, background, builder.content))
        for shape in list(root.iter("{*}sp", "{*}pic", "{*}graphicFrame", "{*}contentPart", "{*}control")):
            written = local(shape) == "sp" or shape.find(".//{*}tbl") is not None
            margin = attribute(shape.find(".//{*}ph"), "type") in slide_shapes.MARGINS
            if margin:
                margins += witness.passages(shape)
            elif items := [
                *paragraphs([] if written else witness.passages(shape)),
                *graphics.attachments(self._package, part, shape, builder.content),
            ]:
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
