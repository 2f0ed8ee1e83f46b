"""What floats over an Excel sheet: shapes, charts, pictures, objects and a form's controls."""

from collections.abc import Iterator
from functools import partial

from lxml import etree

from ..office import objects, witness
from ..office.content import Content, EmbeddedPicture, Item, Noted, paragraphs
from ..office.package import Package, whole_number
from . import graphics, slide_shapes

_BOXES = ("Checkbox", "Radio")
_WITH_WORDS = ("Button", "Label", "GBox", "Edit", "Text", "Rect", "Shape")
_MENUS = ("Drop", "List")


def items(package: Package, part: str, content: Content) -> list[Item]:
    found: list[Item] = []
    # Some programs list a drawing for every sheet, and write only those that are used.
    for name in filter(package.__contains__, package.related(part, "drawing")):
        with content.part():
            slide_shapes.spell_out(root := graphics.load(package, name))
            found += graphics.unknown_parts(root, content)
            for anchor in (each for each in root if each.find(".//{*}compatExt") is None):
                found += paragraphs(witness.passages(anchor))
                found += graphics.attachments(package, name, anchor, content)
    if embedded := package.related(part, "oleObject", "package"):
        faces = [face for name in package.related(part, "vmlDrawing") for face in package.related(name, "image")]
        found += [EmbeddedPicture(partial(package.read, face)) for face in faces]
        for name in embedded:
            with content.part():
                found += objects.shown(package.read(name), content, has_face=bool(faces))
    return [*found, *(content.unread(Noted.OBJECT) for _ in package.related(part, "control"))]


def controls(package: Package, part: str, content: Content) -> Iterator[tuple[int, int, str]]:
    """What each shows, with the row and the column over which it starts."""
    for name in filter(package.__contains__, package.related(part, "vmlDrawing")):
        # Excel writes HTML into this XML.
        root = etree.fromstring(package.read(name) or b" ", etree.XMLParser(recover=True))
        for data in () if root is None else root.iter("{*}ClientData"):
            kind, shape = data.get("ObjectType"), data.getparent()
            if shape is None or "visibility:hidden" in shape.get("style", ""):
                continue
            text = " ".join("".join(str(own) for box in shape.iter("{*}textbox") for own in box.itertext()).split())
            if kind in _BOXES:
                text = f"{'☒' if data.findtext('{*}Checked', '0').strip() != '0' else '☐'} {text}"
            elif kind in _MENUS and data.findtext("{*}Sel", "0").strip() != "0":
                text = content.mark(Noted.OBJECT)
            elif kind not in _WITH_WORDS:
                continue
            column, _, row, _, _, _, last, *_ = (
                whole_number(each.strip(), 0) for each in f"{data.findtext('{*}Anchor')},,,,,,".split(",")
            )
            yield (row + max(row, last)) // 2 + 1, column + 1, text
