"""A page beside its text, with its doubts marked in both. `review` and `explain` show the same.

It is a tree and not markup, so that a document's words can only ever be text.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from ...contract.page.blocks import LINE_END_HYPHEN, Block, Box, Run
from ...contract.page.settling import BODY, MARKER, Answer, TextSpan
from ..structure.places import shown_box
from .items import ReviewItem, empty_cells
from .locating import MOST_CELLS, Slot, slots_of
from .readback import blocks_in

STYLE = """
.sheet { display: block; width: 100%; background: #fff; }
.enlarged { display: block; width: 100%; height: 11rem; background: #fff; outline: 1px solid #c9ced4; }
rect, text { vector-effect: non-scaling-stroke; } rect { fill: none; stroke-width: 2; pointer-events: all; }
rect.doubt { stroke: #e6145a; } rect.answered { stroke: #148246; } rect.current { stroke: #1e5ac8; stroke-width: 3; }
.region { stroke: #148246; stroke-width: 1; } .region.table { stroke: #1e5ac8; } .region.layout { stroke: #c86e00; }
text { font-family: sans-serif; text-anchor: end; fill: #57606a; }
.text p, .text h4, .text pre, .text td { unicode-bidi: plaintext; white-space: pre-wrap; }
.text p, .text h4, .text pre, .text table { margin: 0 0 .6rem; }
.text pre { white-space: pre; overflow-x: auto; font-size: 13px; } .text table { border-collapse: collapse; }
.text td { border: 1px solid #c9ced4; padding: .1rem .4rem; overflow-wrap: normal; }
.text .doubt { background: #ffd0de; } .text .answered { background: #c9efd8; }
"""
_STYLES = {"bold": "b", "italic": "i", "raised": "sup", "lowered": "sub", "struck": "s"}
_TAGS = {"heading": "h4", "code": "pre", "layout": "pre"}
_FRAME_SHARE = 0.005
_SURROUNDINGS_SHARE = 0.3
_LABEL_SHARE = 0.022
"""These three are of the page's width."""
_ENLARGED_ASPECT = 3.5


class ViewNode(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: "Sequence[ViewNode | str]" = ()


class Backdrop(NamedTuple):
    """A page's picture. Its size is in the units of the page's regions."""

    address: str
    width: float
    height: float
    turn: int = 0

    @property
    def size(self) -> tuple[float, float]:
        """Upright."""
        return (self.height, self.width) if self.turn % 180 else (self.width, self.height)

    @property
    def matrix(self) -> tuple[float, ...]:
        width, height = self.width, self.height
        turned = {90: (0, -1, height, 1, 0, 0), 180: (-1, 0, width, 0, -1, height), 270: (0, 1, 0, -1, 0, width)}
        return *turned.get(self.turn, (1, 0, 0, 0, 1, 0)), 0, 0, 1

    def frame(self, box: Box) -> dict[str, str]:
        """The attributes of a rectangle around a region, which leaves its ink free."""
        (left, top, right, bottom), pad = shown_box(box, self.matrix) or box, _FRAME_SHARE * self.size[0]
        sides = {"x": left - pad, "y": top - pad, "width": right - left + 2 * pad, "height": bottom - top + 2 * pad}
        return {name: f"{side:.1f}" for name, side in sides.items()}

    def around(self, box: Box) -> str:
        """The view box of a region in its surroundings."""
        left, top, right, bottom = shown_box(box, self.matrix) or box
        width = max(_SURROUNDINGS_SHARE * self.size[0], 1.5 * (right - left))
        height = max(width / _ENLARGED_ASPECT, bottom - top + min(2 * (bottom - top), width / 2))
        return f"{(left + right - width) / 2:.1f} {(top + bottom - height) / 2:.1f} {width:.1f} {height:.1f}"


def markup(node: ViewNode | str) -> str:
    if isinstance(node, str):
        return escape(node)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attributes.items())
    return f"<{node.tag}{attributes}>{''.join(map(markup, node.children))}</{node.tag}>"


def _marking(at: int, item: ReviewItem, answers: Mapping[int, Answer]) -> dict[str, str]:
    return {"data-item": str(at), "class": "answered" if at in answers else "doubt" if item.doubts else "word"}


def sheet_view(
    name: str,
    backdrop: Backdrop,
    items: Sequence[ReviewItem],
    answers: Mapping[int, Answer],
    regions: Iterable[tuple[Box, str]] = (),
) -> ViewNode:
    """The page upright. An enlargement shows a part of it again, by its `name`."""
    (a, c, e, b, d, f, *_), (width, height) = backdrop.matrix, backdrop.size
    size = {"width": str(backdrop.width), "height": str(backdrop.height)}
    drawn = [ViewNode("image", {"href": backdrop.address, **size, "transform": f"matrix({a} {b} {c} {d} {e} {f})"})]
    # The largest first, so that each can be clicked.
    marked = [(at, item.box) for at, item in enumerate(items) if item.box and (item.doubts or at in answers)]
    for at, box in sorted(marked, key=lambda each: each[1][0] - each[1][2]):
        drawn.append(ViewNode("rect", backdrop.frame(box) | _marking(at, items[at], answers)))
    named: list[ViewNode] = []
    for box, form in regions:
        frame = backdrop.frame(box)
        corner = {"x": f"{float(frame['x']) + float(frame['width']):.1f}", "y": frame["y"]}
        named.append(ViewNode("rect", frame | {"class": f"region {form.partition(':')[0]}"}))
        named.append(ViewNode("text", corner | {"font-size": f"{_LABEL_SHARE * width:.1f}"}, [form]))
    whole = [ViewNode("g", {"id": name}, drawn), *named]
    return ViewNode("svg", {"class": "sheet", "viewBox": f"0 0 {width} {height}"}, whole)


def enlarged_view(name: str, backdrop: Backdrop, box: Box) -> ViewNode:
    shown = [ViewNode("use", {"href": f"#{name}"}), ViewNode("rect", backdrop.frame(box) | {"class": "current"})]
    return ViewNode("svg", {"class": "enlarged", "viewBox": backdrop.around(box)}, shown)


def text_view(blocks: Sequence[Block], items: Sequence[ReviewItem], answers: Mapping[int, Answer]) -> ViewNode:
    marks: dict[Slot, dict[TextSpan, ViewNode]] = defaultdict(dict)
    for at, item in enumerate(items):
        if item.span:
            text = answers[at].text if at in answers else None
            said = [] if text is None else [text or ViewNode("del", {}, [item.text])]
            marks[item.span.slot][item.span] = ViewNode("span", _marking(at, item, answers), said)
    nodes: list[ViewNode] = []
    for index, block in enumerate(blocks):
        if block.verbatim:
            nodes.append(text_view([*blocks_in(block.text)], (), {}))
            continue
        texts = {slot[1:]: [*_marked(runs, marks[slot])] for slot, runs in slots_of(index, block).items()}
        if block.cells:
            nodes += _table(block, texts | {at: [*marks[index, *at].values()] for at in empty_cells(block)})
        elif texts:
            marker = [*texts[MARKER], " "] if MARKER in texts else []
            nodes.append(ViewNode(_TAGS.get(block.kind, "p"), {}, [*marker, *texts.get(BODY, ())]))
    return ViewNode("div", {"class": "text"}, nodes or ["(no text)"])


def _table(block: Block, texts: Mapping[tuple[int, int], Sequence[ViewNode | str]]) -> Iterator[ViewNode]:
    rows: dict[int, list[ViewNode]] = {row: [] for row, _ in sorted(texts) if row >= 0}
    cells = {(cell.row, cell.column): cell for cell in block.cells[:MOST_CELLS]}
    for row, column in sorted(place for place in texts if place[0] >= 0):
        sizes: dict[str, str] = {}
        if (cell := cells.get((row, column))) and cell.rows * cell.columns > 1:
            sizes = {"rowspan": str(sum(row + down in rows for down in range(cell.rows))), "colspan": str(cell.columns)}
        rows[row].append(ViewNode("td", sizes, texts[row, column]))
    yield ViewNode("table", {}, [ViewNode("tr", {}, row) for row in rows.values()])
    if block.more_rows or len(block.cells) > MOST_CELLS:
        yield ViewNode("p", {}, ["(The rest of this table is not shown.)"])


def _marked(runs: Sequence[Run], marks: dict[TextSpan, ViewNode]) -> Iterator[ViewNode | str]:
    at = 0
    for span, mark in sorted(marks.items()):
        yield from _styled(runs, at, span.start)
        yield mark._replace(children=mark.children or [*_styled(runs, span.start, span.end)])
        at = span.end
    yield from _styled(runs, at, sum(len(run.text) for run in runs))


def _styled(runs: Sequence[Run], start: int, end: int) -> Iterator[ViewNode | str]:
    for run in runs:
        node: ViewNode | str = run.text[max(start, 0) : max(end, 0)].replace(LINE_END_HYPHEN, "-")
        for tag in (tag for style, tag in _STYLES.items() if node and getattr(run, style)):
            node = ViewNode(tag, {}, [node])
        yield from [node] if node else ()
        start, end = start - len(run.text), end - len(run.text)
