"""What a horizontal bar or brace holds together: fractions, roots, and lines over or under something."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from math import inf

from ....contract.page.blocks import Box
from .node import SMALLER, Node, Variable, around, gap
from .rows import inner, rows_of
from .symbols import COMMANDS, Role

_SLACK_EMS, _PART_REACH_EMS, _LINE_REACH_EMS, _NEXT_REACH_EMS = 0.12, 0.85, 0.35, 0.55
_SPARE_EMS, _OFF_CENTRE_EMS, _HOOK_EMS, _WIDEST_GAP_EMS = 0.45, 0.3, 0.25, 0.9


def with_bars(signs: Sequence[Node], bars: Sequence[Box]) -> tuple[list[Node], list[Box]]:
    """The nodes with all that the bars build, the inner first, and the bars that build nothing."""
    nodes, idle = list(signs), []
    braces = {node.box: node for node in nodes if node.sign in ("⏞", "⏟")}
    for bar in sorted((*bars, *braces), key=lambda box: box[2] - box[0]):
        if brace := braces.get(bar):
            built = _braced(brace, nodes)
        elif any(box[0] < bar[0] < box[2] and box[1] < bar[3] and bar[1] < box[3] for box in braces):
            continue
        else:
            built = _root(bar, nodes) or _fraction(bar, nodes) or _lined(bar, nodes)
        if built:
            node, places = built
            nodes[places.start : places.stop] = [node]
        else:
            idle.append(bar)
    return nodes, idle


_Built = tuple[Node, range] | None


def _side(bar: Box, nodes: list[Node], *, above: bool, reach: float = _PART_REACH_EMS) -> range:
    """The node nearest to the bar on one side, and those painted with it that stand within the bar's ends."""
    left, right, y = bar[0], bar[2], (bar[1] + bar[3]) / 2

    def distance(node: Node) -> float:
        slack = _SLACK_EMS * node.size
        if node.x0 < left - 2 * slack or node.x1 > right + 2 * slack or not left <= node.centre <= right:
            return inf
        clear = y - node.bottom if above else node.top - y
        return clear if clear > -slack / 2 else inf

    near = [(distance(node), at) for at, node in enumerate(nodes) if node.x1 > left and node.x0 < right]
    clear, start = min(near, default=(inf, 0))
    if clear == inf or clear > reach * nodes[start].size:
        return range(0)
    end, depth = start + 1, clear + nodes[start].bottom - nodes[start].top
    while beside := [
        at
        for at in (start - 1, end)
        if 0 <= at < len(nodes) and distance(nodes[at]) < depth + _NEXT_REACH_EMS * nodes[at].size
    ]:
        node = nodes[beside[0]]
        start, end = min(start, beside[0]), max(end, beside[0] + 1)
        depth = max(depth, distance(node) + node.bottom - node.top)
    return range(start, end)


def _spare(bar: Box, part: Sequence[Node]) -> tuple[float, float]:
    """By how many ems the bar is longer than the part, at each end."""
    size = max(node.size for node in part)
    return (min(node.x0 for node in part) - bar[0]) / size, (bar[2] - max(node.x1 for node in part)) / size


def _centred(bar: Box, nodes: list[Node], places: range, *, above: bool) -> range:
    """Without a short line of text that stands over or under the fraction, and was painted next to it."""
    ways = [places[cut:] if above else places[: len(places) - cut] for cut in range(len(places))]
    for way in ways:
        left, right = _spare(bar, nodes[way.start : way.stop])
        if abs(left - right) < _OFF_CENTRE_EMS:
            return way
    return range(0)


def _is_one_term(part: Sequence[Node]) -> bool:
    """Whether it is one line without a wide gap, as the cells at a table's rule are not."""
    rows = rows_of(part, in_script=True)
    return len(rows) == 1 and all(gap(*pair) < _WIDEST_GAP_EMS for pair in pairwise(rows[0]))


def _fraction(bar: Box, nodes: list[Node]) -> _Built:
    over, under = (_centred(bar, nodes, _side(bar, nodes, above=above), above=above) for above in (True, False))
    if not (over and under and (over.stop == under.start or under.stop == over.start)):
        return None
    parts = nodes[over.start : over.stop], nodes[under.start : under.stop]
    if min(max(_spare(bar, part)) for part in parts) > _SPARE_EMS:
        return None
    if not all(map(_is_one_term, parts)):
        return None
    upper, lower = map(inner, parts)
    node = around(upper, [lower], latex=rf"\frac{{{upper.latex}}}{{{lower.latex}}}", stacked=True)
    node.size, node.axis = max(upper.size, lower.size), (bar[1] + bar[3]) / 2
    node.x0, node.x1 = bar[0] - _SLACK_EMS * node.size, bar[2] + _SLACK_EMS * node.size
    return node, range(min(over.start, under.start), max(over.stop, under.stop))


def _root(bar: Box, nodes: list[Node]) -> _Built:
    hooked = (
        at
        for at, sign in enumerate(nodes)
        if sign.sign == "√" and max(abs(sign.x1 - bar[0]), abs(sign.top - bar[1])) < _HOOK_EMS * sign.size
    )
    if (at := next(hooked, None)) is None:
        return None
    sign = nodes[at]

    def is_under(node: Node) -> bool:
        return bar[0] < node.centre < bar[2] and bar[1] < node.middle < sign.bottom + _HOOK_EMS * sign.size

    start = at - len([*takewhile(is_under, reversed(nodes[:at]))])
    end = at + 1 + len([*takewhile(is_under, nodes[at + 1 :])])
    if not (body := [node for node in nodes[start:end] if node is not sign]):
        return None
    index = _index_before(sign, nodes[:start])
    start -= len(index)
    if not index and end < len(nodes) and _is_index(nodes[end], sign) and nodes[end].x1 > sign.x0:
        index, end = [nodes[end]], end + 1
    held, degree = inner(body), f"[{inner(index, tight=True).latex}]" if index else ""
    root = around(held, [sign, *index], latex=rf"\sqrt{degree}{{{held.latex}}}", stacked=True)
    root.x1 = max(root.x1, bar[2])
    return root, range(start, end)


def _is_index(node: Node, sign: Node) -> bool:
    raised = sign.top - sign.size / 2 < node.middle < sign.middle + _SLACK_EMS * sign.size
    return node.size < SMALLER * sign.size and raised and node.x1 < sign.x1 and node.role is not Role.BUILT


def _index_before(sign: Node, nodes: list[Node]) -> list[Node]:
    index: list[Node] = []
    for node in reversed(nodes):
        touches = (
            abs(node.x1 - index[0].x0) < _SLACK_EMS * node.size if index else node.x1 > sign.x0 + _SLACK_EMS * sign.size
        )
        if not (touches and _is_index(node, sign)):
            break
        index.insert(0, node)
    return index


def _lined(bar: Box, nodes: list[Node]) -> _Built:
    """A line as long as a formula that it stands close over or under. Under words, it only stresses them."""
    for above, command in ((False, "overline"), (True, "underline")):
        places = _side(bar, nodes, above=above, reach=_LINE_REACH_EMS)
        part = nodes[places.start : places.stop]
        if not part or max(map(abs, _spare(bar, part))) > _HOOK_EMS or not _is_one_term(part):
            continue
        if max(node.variable for node in part) > (Variable.PERHAPS if above else Variable.NO) or (
            not above and len(part) == 1
        ):
            held = inner(part)
            top, bottom = min(held.top, bar[1]), max(held.bottom, bar[3])
            return held.but(latex=rf"\{command}{{{held.latex}}}", top=top, bottom=bottom, scripted=True), places
    return None


def _braced(brace: Node, nodes: list[Node]) -> _Built:
    if brace not in nodes:
        return None
    at, y = nodes.index(brace), brace.top if brace.sign == "⏟" else brace.bottom
    places = _side((brace.x0, y, brace.x1, y), nodes, above=brace.sign == "⏟")
    if not places or at not in (places.start - 1, places.stop):
        return None
    held = inner(nodes[places.start : places.stop])
    node = around(held, [brace], latex=f"{COMMANDS[brace.sign]}{{{held.latex}}}", role=Role.LARGE, stacked=True)
    return node, range(min(at, places.start), max(at + 1, places.stop))
