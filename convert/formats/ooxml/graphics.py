"""What Word, Excel and PowerPoint packages hang on their text: pictures, charts, diagrams, objects and comments."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from lxml import etree

from ....contract.page.blocks import Block
from ...interfaces import Enclosure
from ..office import objects
from ..office.content import (
    BULLET,
    PART_LOST,
    Content,
    EmbeddedPicture,
    Item,
    Noted,
    comment,
    descriptions,
    paragraphs,
    plain,
)
from ..office.grid import Grid
from ..office.number_formats import CUSTOM_FORMAT, shown
from ..office.package import Element, Package, Relation, attribute, local, owner_of, references, whole_number
from ..office.witness import passages

_MARKUP_CHOICE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_NOT_SHOWN = ("svgBlip", "imgLayer", "hlinkClick", "hlinkHover", "hyperlink")
_EMBEDDED = ("oleObject", "package")
_DECORATION = (
    "diagramLayout",
    "diagramQuickStyle",
    "diagramColors",
    "diagramDrawing",
    "hdphoto",
    "hyperlink",
    "slide",
    "tags",
)
_MEDIA = ("video", "audio", "media")

_LOOSE_TEXTS: Any = etree.XPath(".//text()[not(local-name(..) = 't')][normalize-space()]")
_HOLD_TEXT = frozenset(
    re.split(r"\s+", """instrText delText delInstrText fldData binData tableStyleId attrName text formula formula1
    formula2 oddHeader oddFooter evenHeader evenFooter firstHeader firstFooter""")
)  # fmt: skip
_SETTINGS = ("ordprocessingDrawing", "spreadsheetDrawing", "urn:schemas-microsoft-com:office:")
"""The vocabularies whose own text is positions and switches."""
_WORDS = re.compile("[a-z]{3} [a-z]{3}")


def load(package: Package, part: str) -> Element:
    """A part with one branch left of each choice: the first that holds anything, so no text comes twice."""
    root = package.xml(part)
    for choice in reversed(list(root.iter(f"{_MARKUP_CHOICE}AlternateContent"))):
        choice[:] = [branch for branch in choice if _holds_content(branch)][:1]
    etree.strip_tags(root, f"{_MARKUP_CHOICE}*")
    return root


def _holds_content(branch: Element) -> bool:
    return any(
        local(element) in ("t", "textpath", "sym", "symEx") or any(references(element)) for element in branch.iter()
    )


def attachments(package: Package, part: str, shape: Element, content: Content) -> list[Item]:
    """All that a shape shows, but for the paragraphs written in it."""
    items: list[Item] = []
    relations = package.relations(part)
    described = next(shape.iter("{*}docPr", "{*}cNvPr"), None)
    items += descriptions([attribute(described, "descr")])
    items += paragraphs(art.get("string", "") for art in shape.iter("{*}textpath"))
    elements = (element for element in shape.iter() if local(element) not in _NOT_SHOWN)
    links = [relations.get(name) for name in dict.fromkeys(name for each in elements for name in references(each))]
    # PowerPoint 2007 keeps the faces of its objects in a part of their own.
    has_face = any(link and link.kind == "image" for link in links) or bool(package.related(part, "vmlDrawing"))
    for link in links:
        if link is None:
            content.damage = PART_LOST
        elif link.kind in _MEDIA:
            content.seen[Noted.MEDIA] += 1
        elif link.external:
            content.seen[Noted.OUTSIDE] += link.kind not in _DECORATION
        elif link.kind not in _DECORATION:
            with content.part():
                items += _shown_by(package, link, content, has_face=has_face)
    return items


def _shown_by(package: Package, link: Relation, content: Content, *, has_face: bool) -> Sequence[Item]:
    if link.kind == "image":
        return [EmbeddedPicture(partial(package.read, link.target))]
    if link.kind in _EMBEDDED:
        return objects.shown(package.read(link.target), content, has_face=has_face)
    if link.kind in ("chart", "chartEx"):
        return _chart(package, link.target)
    if link.kind == "diagramData":
        return [plain("list_item", text, level=0).but(marker=BULLET) for text in passages(package.xml(link.target))]
    return [content.unread(Noted.OBJECT)]


def embedded(package: Package) -> list[Enclosure]:
    """The documents in a package's objects. A chart's workbook is none: the chart has its values."""
    owners = (owner for name in package if (owner := owner_of(name)) and "/charts/" not in f"/{owner}")
    names = dict.fromkeys(name for owner in owners for name in package.related(owner, *_EMBEDDED) if name in package)
    return objects.members((name.rpartition("/")[2], partial(package.read, name)) for name in names)


def unknown_parts(root: Element, content: Content) -> list[Block]:
    """A mark for each element that has text of its own, and is not known to hold it."""
    return [content.unread(Noted.PART) for _ in strangers(root)]


def strangers(root: Element) -> list[Element]:
    found = (text.getparent().getparent() if text.is_tail else text.getparent() for text in _LOOSE_TEXTS(root))
    return [each for each in found if each is not None and not _is_known_to_hold_text(each)]


def _is_known_to_hold_text(element: Element) -> bool:
    is_setting = any(name in str(element.tag) for name in _SETTINGS) and not _WORDS.search(element.text or "")
    return is_setting or local(element) in _HOLD_TEXT or next(element.iterancestors("{*}extLst"), None) is not None


def comments(package: Package, part: str, content: Content, marked: Mapping[str, str] = {}) -> list[Block]:
    """The comments on a document or a slide. `marked` has the words that each is about, by its id."""
    blocks: list[Block] = []
    for name in package.related(part, "comments"):
        with content.part():
            for entry in load(package, name).iter("{*}comment", "{*}cm"):
                texts = passages(entry) or [entry.findtext("{*}text", "")]
                blocks += comment(texts, attribute(entry, "author"), marked.get(attribute(entry, "id"), ""))
    return blocks


def _chart(package: Package, part: str) -> list[Block]:
    """A chart's titles and labels, and a table of the values that it was last drawn with."""
    root = load(package, part)
    texts = [value.text or "" for value in root.iterfind(".//{*}title/{*}tx//{*}v")] + passages(root)
    for name in package.related(part, "chartUserShapes"):
        texts += passages(load(package, name))
    blocks = paragraphs(dict.fromkeys(texts))
    grid, column, shared = Grid(), 0, None
    for series in root.iter("{*}ser", "{*}data"):
        labels = _columns(series, "cat", "xVal", "strDim")
        if labels != shared:
            blocks += grid.table()
            grid, column, shared = Grid(), 0, labels
        else:
            labels = []
        grid.put(0, column + len(labels), " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v")))
        for points in labels + _columns(series, "val", "yVal", "bubbleSize", "numDim"):
            for index, text in points.items():
                grid.put(index + 1, column, text)
            column += 1
    return blocks + grid.table()


def _columns(series: Element, *names: str) -> list[dict[int, str]]:
    sources = [source for source in series if local(source) in names]
    levels = [level for source in sources for level in reversed(list(source.iter("{*}lvl")) or [source])]
    return [_points(level) for level in levels]


def _points(level: Element) -> dict[int, str]:
    points = {whole_number(point.get("idx"), 0): "".join(point.itertext()) for point in level.iter("{*}pt")}
    if (code := level.findtext(".//{*}formatCode")) is None:
        return points
    values = [(CUSTOM_FORMAT, value) for value in points.values()]
    from_1904 = attribute(level.getroottree().find("{*}date1904"), "val", "0") in ("1", "true")
    return dict(zip(points, shown(values, {CUSTOM_FORMAT: code}, from_1904=from_1904), strict=True))
