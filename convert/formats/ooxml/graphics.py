"""What Word, Excel and PowerPoint packages hang on their text: pictures, charts, diagrams, objects and comments."""

from functools import partial

from lxml import etree

from ....contract.page.blocks import Block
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
from ..office.package import Element, Package, attribute, local, references, whole_number
from ..office.witness import passages

_MARKUP_CHOICE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_NOT_SHOWN = ("svgBlip", "imgLayer", "hlinkClick", "hlinkHover", "hyperlink")
_OBJECTS = ("oleObject", "package", "control", "customXml", "subDocument", "model3d")


def load(package: Package, part: str) -> Element:
    """A part with one branch left of each choice: the first that holds anything, so no text comes twice."""
    root = package.xml(part)
    for choice in reversed(list(root.iter(f"{_MARKUP_CHOICE}AlternateContent"))):
        choice[:] = [branch for branch in choice if _holds_content(branch)][:1]
    etree.strip_tags(root, f"{_MARKUP_CHOICE}*")
    return root


def _holds_content(branch: Element) -> bool:
    return any(local(element) in ("t", "textpath") or any(references(element)) for element in branch.iter())


def attachments(package: Package, part: str, shape: Element, content: Content) -> list[Item]:
    """All that a shape shows, but for the paragraphs written in it."""
    items: list[Item] = []
    relations = package.relations(part)
    described = next(shape.iter("{*}docPr", "{*}cNvPr"), None)
    items += descriptions([attribute(described, "descr")])
    items += paragraphs(art.get("string", "") for art in shape.iter("{*}textpath"))
    elements = (element for element in shape.iter() if local(element) not in _NOT_SHOWN)
    for name in dict.fromkeys(name for element in elements for name in references(element)):
        link = relations.get(name)
        if link is None:
            content.damage = PART_LOST
        elif link.kind in _OBJECTS:
            content.seen[Noted.OBJECT] += 1
        elif link.kind in ("video", "audio"):
            content.seen[Noted.MEDIA] += 1
        elif link.external:
            content.seen[Noted.OUTSIDE] += link.kind == "image"
        elif link.kind == "image":
            items.append(EmbeddedPicture(partial(package.read, link.target)))
        else:
            with content.part():
                if link.kind in ("chart", "chartEx"):
                    items += _chart(package, link.target)
                elif link.kind == "diagramData":
                    points = passages(package.xml(link.target))
                    items += [plain("list_item", text, level=0).but(marker=BULLET) for text in points]
    return items


def comments(package: Package, part: str, content: Content) -> list[Block]:
    """The comments on a document or a slide."""
    blocks: list[Block] = []
    for name in package.related(part, "comments"):
        with content.part():
            for entry in load(package, name).iter("{*}comment", "{*}cm"):
                blocks += comment(passages(entry) or [entry.findtext("{*}text", "")], attribute(entry, "author"))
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
