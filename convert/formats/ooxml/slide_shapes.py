"""Where the shapes of a PowerPoint slide stand, and the slide rewritten in the order in which it is read."""

from collections.abc import Iterator, Sequence

from ....contract.page.blocks import Box
from ....text import symbols
from ..office import marks
from ..office.marks import Look
from ..office.package import Element, attribute, local, references, whole_number
from ..office.slide_order import USUAL_SIZE_POINTS, SlideShape, in_order, title_of
from ..office.witness import passages
from . import slide_colours

MARGINS = ("sldNum", "dt", "ftr", "hdr")
"""The types of placeholder that are furniture."""

_TITLES = ("title", "ctrTitle")
_SHAPES = ("sp", "pic", "graphicFrame", "cxnSp", "contentPart")
_ON = ("1", "true")
_TREE = "{*}cSld/{*}spTree"
_MAX_GROUNDS = 200
"""Shapes that may lie behind white text. It bounds the work for one text box."""


def spell_out(root: Element) -> None:
    """Mark how each run looks, and translate symbol fonts."""
    for style in root.iterfind(".//{*}rPr"):
        baseline = style.get("baseline", "0")[:1]
        look = Look.LOWERED if baseline == "-" else Look.PLAIN if baseline == "0" else Look.RAISED
        look |= Look.STRUCK if style.get("strike", "noStrike") != "noStrike" else Look.PLAIN
        font, inserted = (attribute(style.find(f"{{*}}{name}"), "typeface") for name in ("latin", "sym"))
        for piece in style.itersiblings(str(style.tag).removesuffix("rPr") + "t"):
            text = symbols.spelled(symbols.with_inserted(piece.text or "", inserted), font)
            piece.text = marks.marked(text, look)


def arrange(slide: Element, templates: Sequence[Element], size: tuple[float, float] | None) -> None:
    """Ungroup the shapes and sort them. Mark the title, and the text of shapes that are hidden or off the slide."""
    if (tree := slide.find(_TREE)) is None:
        return
    leaves = list(_leaves(tree, templates))
    animated = {target.get("spid") for target in slide.iterfind("{*}timing//{*}animMotion//{*}spTgt")}
    titles: list[Element] = []
    placed: list[SlideShape] = []
    rest: list[Element] = []
    for index, (shape, box, hidden) in enumerate(leaves):
        texts = passages(shape)
        outside = box and size and _are_apart(box, (0, 0, *size))
        if attribute(shape.find(".//{*}ph"), "type") in MARGINS:
            rest.append(shape)
        elif hidden or (outside and not _moves(shape, animated)):
            for piece in shape.iter("{*}t"):
                piece.text = marks.marked(piece.text or "", Look.HIDDEN)
            rest.append(shape)
        elif texts and attribute(shape.find(".//{*}ph"), "type") in _TITLES:
            titles.append(shape)
        elif box and (texts or any(any(references(element)) for element in shape.iter())):
            styles = shape.findall(".//{*}r/{*}rPr")
            points = max((whole_number(style.get("sz"), 0) / 100 for style in styles), default=0)
            bold = bool(styles) and all(style.get("b") in _ON for style in styles)
            placed.append(SlideShape(index, box, texts, points or USUAL_SIZE_POINTS, bold))
        else:
            rest.append(shape)
    if not titles and (title := title_of(placed)):
        placed.remove(title)
        titles.append(shape := leaves[title.stored][0])
        piece = next(piece for piece in shape.iter("{*}t") if piece.text and piece.text.strip())
        piece.text = f"{marks.TITLE}{piece.text}"
    tree.extend([*titles, *(leaves[shape.stored][0] for shape in in_order(placed)), *rest])


def hide_white(slide: Element, templates: Sequence[Element], theme: Element) -> None:
    """Mark as hidden the white text of bare text boxes on a white slide, where no other shape lies behind them."""
    pages = (slide, *templates)
    boxes = [(shape, box) for tree in slide.iterfind(_TREE) for shape, box, _ in _leaves(tree, templates)]
    fixed = (leaf for page in templates for tree in page.iterfind(_TREE) for leaf in _leaves(tree, ()))
    grounds = [*boxes, *((shape, box) for shape, box, _ in fixed if shape.find(".//{*}ph") is None)]
    grounds = [(shape, box) for shape, box in grounds if not slide_colours.is_bare(shape)]
    whites = slide_colours.white_names(pages, theme)
    if len(grounds) > _MAX_GROUNDS or not slide_colours.has_plain_white_ground(pages, theme, whites):
        return
    for shape, box in boxes:
        if box and slide_colours.is_bare(shape) and all(other and _are_apart(box, other) for _, other in grounds):
            for piece in slide_colours.white_texts(shape, whites):
                piece.text = marks.marked(piece.text or "", Look.HIDDEN)


def _are_apart(one: Box, other: Box) -> bool:
    return one[2] < other[0] or one[3] < other[1] or one[0] > other[2] or one[1] > other[3]


def _moves(shape: Element, animated: set[str | None]) -> bool:
    """Whether it follows a path, alone or with its group, and so may be off the slide only until it moves in."""
    return any(
        attribute(each.find("*/{*}cNvPr"), "id") in animated for each in (shape, *shape.iterancestors("{*}grpSp"))
    )


def _leaves(group: Element, templates: Sequence[Element]) -> Iterator[tuple[Element, Box | None, bool]]:
    """Each shape, its box in the space in which the group itself stands, and whether it is hidden."""
    frame = group.find("{*}grpSpPr/{*}xfrm") if local(group) == "grpSp" else None
    outer, inner = _box(frame), _box(frame, "chOff", "chExt")
    for child in group:
        hidden = attribute(child.find("*/{*}cNvPr"), "hidden") in _ON
        if local(child) == "grpSp":
            found = _leaves(child, templates)
        else:
            found = [(child, _own_box(child) or _inherited(child, templates), False)] if local(child) in _SHAPES else []
        for shape, box, concealed in found:
            yield shape, _mapped(box, inner, outer) if box and inner and outer else box, hidden or concealed


def _mapped(box: Box, inner: Box, outer: Box) -> Box:
    def place(value: float, axis: int) -> float:
        extent = inner[axis + 2] - inner[axis]
        scale = (outer[axis + 2] - outer[axis]) / extent if extent else 1
        return outer[axis] + (value - inner[axis]) * scale

    return place(box[0], 0), place(box[1], 1), place(box[2], 0), place(box[3], 1)


def _own_box(shape: Element) -> Box | None:
    return _box(shape.find("{*}spPr/{*}xfrm")) or _box(shape.find("{*}xfrm"))


def _inherited(shape: Element, templates: Sequence[Element]) -> Box | None:
    """A placeholder stands where the layout's of the same index does, or else the master's of the same type."""
    if (holder := shape.find("*/{*}nvPr/{*}ph")) is None:
        return None
    for template, (key, default) in zip(templates, (("idx", "0"), ("type", "body")), strict=False):
        for model in template.iterfind(".//{*}ph/../../.."):
            if attribute(model.find(".//{*}ph"), key, default) == holder.get(key, default) and (box := _own_box(model)):
                return box
    return None


def _box(frame: Element | None, corner: str = "off", extent: str = "ext") -> Box | None:
    if frame is None:
        return None
    try:
        left, top = (int(attribute(frame.find(f"{{*}}{corner}"), name)) for name in ("x", "y"))
        width, height = (int(attribute(frame.find(f"{{*}}{extent}"), name)) for name in ("cx", "cy"))
        return float(left), float(top), float(left + width), float(top + height)
    except (ValueError, OverflowError):
        return None
