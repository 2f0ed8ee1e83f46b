"""Where the shapes of an OpenDocument slide stand, and the slide rewritten in the order in which it is read."""

import re

from lxml import etree

from ....contract.page.blocks import Box
from ..office import marks, witness
from ..office.package import Element, attribute, local
from ..office.slide_order import USUAL_SIZE_POINTS, SlideShape, in_order, title_of
from .open_styles import TEXT, OpenStyles

_LENGTH = re.compile(r"(-?\d{1,9}(?:\.\d+)?)(cm|mm|in|pt|pc|px)")
_UNIT_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72.0, "pt": 1.0, "pc": 12.0, "px": 0.75}


def arrange(page: Element, styles: OpenStyles) -> None:
    """Ungroup the shapes, sort them, and mark the title."""
    etree.strip_tags(page, "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}g")
    shapes = list(page)
    titles: list[Element] = []
    placed: list[SlideShape] = []
    for index, shape in enumerate(shapes):
        texts = witness.passages(shape, witness.OPEN_DOCUMENT)
        if texts and attribute(shape, "class") == "title":
            titles.append(shape)
        elif (texts or (local(shape) == "frame" and len(shape))) and (box := _box(shape)):
            looks = [
                styles.of("text" if local(each) == "span" else "paragraph", attribute(each, "style-name"))
                for each in shape.iter(TEXT + "span", TEXT + "p")
                if each.text
            ]
            size = max((points for look in looks for points in _points(look.get("font-size", ""))), default=0)
            bold = bool(looks) and all(look.get("font-weight") == "bold" for look in looks)
            placed.append(SlideShape(index, box, texts, size or USUAL_SIZE_POINTS, bold))
    if not titles and (title := title_of(placed)):
        placed.remove(title)
        titles.append(shapes[title.stored])
        for paragraph in titles[0].iter(TEXT + "p"):
            paragraph.text = marks.TITLE + (paragraph.text or "")
    first = [*titles, *(shapes[shape.stored] for shape in in_order(placed))]
    page.extend(dict.fromkeys([*first, *shapes]))


def _box(shape: Element) -> Box | None:
    corner = _points(f"{attribute(shape, 'x')} {attribute(shape, 'y')}") or _points(attribute(shape, "transform"))
    size = _points(f"{attribute(shape, 'width')} {attribute(shape, 'height')}")
    if len(corner) != 2 or len(size) != 2:
        return None
    return corner[0], corner[1], corner[0] + size[0], corner[1] + size[1]


def _points(lengths: str) -> list[float]:
    return [float(number) * _UNIT_POINTS[unit] for number, unit in _LENGTH.findall(lengths)]
