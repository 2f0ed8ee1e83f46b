"""Nodes in the order of painting to rows: each with its scripts and limits, and tall brackets with their contents."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from ...page.geometry import merged
from .latex import latex_of, row_of
from .node import SMALLER, Node, Variable, around
from .symbols import MATRICES, OPERATORS, WITH_LIMITS, Role

NodeRow = list[Node]

_OFF_AXIS_EMS, _SAME_ROW_EMS, _OVERLAP_EMS = 0.12, 0.2, 0.45
_SCRIPT_GAP_EMS, _IN_SCRIPT_GAP_EMS, _SCRIPT_REACH_EMS = 0.24, 0.4, 0.75


def rows_of(nodes: Sequence[Node], *, in_script: bool = False) -> list[NodeRow]:
    """`in_script`: scripts may be as large as their base, since type gets no smaller."""
    nodes = _prescripts_first(_with_limits(_with_fences(nodes)))
    rows: list[NodeRow] = []
    start, size = 0, 0.0
    while start < len(nodes):
        base = nodes[start]
        if bearer := _bearer_of(nodes, start):
            base = bearer.but(sign="", latex="{}", role=Role.SYMBOL, x0=base.x0, x1=base.x0, first=base.first)
            base.last, base.variable, base.ink = base.first, Variable.NO, (base.x0, base.x0)
        else:
            start += 1
        last = rows[-1][-1] if rows else None
        if not (last and _is_level(last, base) and base.x1 > last.x0 - last.size / 2):
            rows.append([])
            size = 0.0
        size = max(size, base.size)
        end = _end_of_scripts(base, nodes, start, size, alike=in_script or base.role is Role.BUILT)
        end = max(end, start + bool(bearer))
        scripts = nodes[start:end]
        if base.sign == "(" and end < len(nodes) and nodes[end].sign == ")" and _are_a_pair(base, scripts):
            base, scripts, end = _fenced(base, scripts, nodes[end]), [], end + 1
        rows[-1].append(_with_scripts(base, scripts) if scripts else base)
        start = end
    return rows


def _are_a_pair(base: Node, scripts: Sequence[Node]) -> bool:
    """A binomial in a line may have brackets no taller than any others."""
    return len({node.axis < base.axis for node in scripts}) == 2


def inner(nodes: Sequence[Node], *, tight: bool = False) -> Node:
    """One node for a part of a formula. Only under an operator may a part have several rows."""
    rows = _from_the_top(rows_of(nodes, in_script=True))
    atoms = [node for row in rows for node in row]
    latex = r" \\ ".join(row_of(row, tight=tight) for row in rows)
    main = max(atoms, key=lambda node: node.size)
    whole = around(main, atoms, sign="", role=Role.BUILT, latex=rf"\substack{{{latex}}}" if rows[1:] else latex)
    whole.sound &= (tight or len(rows) == 1) and _are_sound(rows)
    return whole


def _are_sound(rows: list[NodeRow]) -> bool:
    """Rows that reach into each other are scripts or limits that found no base."""
    apart = all(_is_clear_of(upper, lower) for upper, lower in pairwise(rows))
    return apart and all(map(is_sound, rows))


def _is_clear_of(upper: NodeRow, lower: NodeRow) -> bool:
    size = max(node.size for node in (*upper, *lower))
    return lower[0].axis - upper[0].axis > _SCRIPT_REACH_EMS * size and not any(
        a.bottom - b.top > _OFF_AXIS_EMS * size and a.x0 < b.x1 and b.x0 < a.x1 for a in upper for b in lower
    )


def is_sound(row: NodeRow) -> bool:
    """Whether each node has a place of its own, and is whole."""
    whole = all(node.sound and (node.latex or node.sign not in _PARTS) for node in row)
    return whole and not any(_is_astray(before, after) for before, after in pairwise(row))


def _is_astray(before: Node, node: Node) -> bool:
    """Whether the node lies on the one before it, or is a script that was not taken for one."""
    small = node.size < SMALLER * before.size and not node.stacked and before.role is not Role.LARGE
    if small and abs(node.axis - before.axis) > _OFF_AXIS_EMS * before.size:
        return True
    return (node.x0 - before.x1) / max(node.size, before.size) < -_OVERLAP_EMS and before.sign != "\u0338"


_PARTS = frozenset("⏞⏟⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎫⎬⎭⎪⏐ˆ˜¯˙¨ˇ˘´`˚\u20d7")


def _is_level(one: Node, other: Node) -> bool:
    return abs(one.axis - other.axis) < _SAME_ROW_EMS * max(one.size, other.size)


def _from_the_top(rows: list[NodeRow]) -> list[NodeRow]:
    """Some programs paint a matrix column by column."""
    level: list[NodeRow] = []
    for row in sorted(rows, key=lambda row: row[0].axis):
        if level and _is_level(level[-1][0], row[0]):
            level[-1] = sorted(level[-1] + row, key=lambda node: node.x0)
        else:
            level.append(row)
    return level


def _prescripts_first(nodes: list[Node]) -> list[Node]:
    """Some programs paint a letter before the scripts that stand to its left."""
    for at, base in enumerate(nodes[:-1]):
        end, slack = at + 1, _OFF_AXIS_EMS * base.size
        while end < min(len(nodes), at + _MOST_PRESCRIPTS) and (node := nodes[end]).size < SMALLER * base.size:
            beside = base.x0 - 2 * base.size < node.x1 < base.x0 + slack
            if not (beside and abs(node.axis - base.axis) < _SCRIPT_REACH_EMS * base.size):
                break
            end += 1
        if base.role in (Role.LETTER, Role.WORD) and any(node.x1 > base.x0 - slack for node in nodes[at + 1 : end]):
            nodes[at:end] = [*nodes[at + 1 : end], base]
    return nodes


def _bearer_of(nodes: Sequence[Node], start: int) -> Node | None:
    """The node before which this one stands as a script, as an isotope's number does."""
    first, right = nodes[start], nodes[start].x1
    for before, node in pairwise(nodes[start : start + _MOST_PRESCRIPTS]):
        if not -first.size * 2 < node.x0 - (right := max(right, before.x1)) < _OFF_AXIS_EMS * node.size:
            break
        if first.size < SMALLER * node.size:
            off = _OFF_AXIS_EMS < abs(first.axis - node.axis) / node.size < _SCRIPT_REACH_EMS
            return node if off and node.role in (Role.LETTER, Role.WORD) and node.x0 > first.centre else None
    return None


_MOST_PRESCRIPTS = 5


def _end_of_scripts(base: Node, nodes: Sequence[Node], start: int, size: float, *, alike: bool) -> int:
    right, end, largest = max(base.x1, base.ink[1]), start, 0.0
    top, bottom = min(base.top, base.axis - size / 2), max(base.bottom, base.axis + size / 4)
    while end < len(nodes):
        node = nodes[end]
        reach = (_IN_SCRIPT_GAP_EMS if end > start else _SCRIPT_GAP_EMS) * size
        # An index that is set off to the right may be painted before the one that touches the base.
        left = min(each.x0 for each in nodes[end : end + _MOST_PRESCRIPTS] if each.x0 > base.x0 or each is node)
        beside = left - right < reach and base.centre - _OFF_AXIS_EMS * size < node.x0 < right + size
        near = node.bottom > top - size / 2 and node.top < bottom + size / 2
        if not (beside and near and _is_set_as_script(node, base, size, largest, alike=alike)):
            break
        right, end, largest = max(right, node.x1, node.ink[1]), end + 1, max(largest, node.size)
        top, bottom = min(top, node.top), max(bottom, node.bottom)
    return end


def _is_set_as_script(node: Node, base: Node, size: float, largest: float, *, alike: bool) -> bool:
    small = node.size < SMALLER * size or ((alike or node.stacked) and node.size < size / SMALLER)
    off = abs(node.axis - base.axis) > _OFF_AXIS_EMS * size or (node.size < SMALLER * largest and not node.stacked)
    return small and off


def _with_scripts(base: Node, scripts: Sequence[Node]) -> Node:
    """A script's own scripts go with it, on whichever side of the base's axis they come to stand."""
    sides: dict[bool, NodeRow] = {True: [], False: []}
    above, last = False, None
    for node in scripts:
        follows = last and node.x0 > last.centre and node.size < SMALLER * sides[above][0].size
        above = above if follows else node.axis < base.axis
        sides[above].append(last := node)
    return _scripted(base, sides[False], sides[True], scripted=True)


def _scripted(base: Node, below: NodeRow, above: NodeRow, **changes: object) -> Node:
    lower, upper = (inner(side, tight=True) if side else None for side in (below, above))
    latex = f"{{{base.latex}}}" if base.role is Role.LARGE and base.scripted else latex_of(base)
    scripts = f"_{{{lower.latex}}}" if lower else "", _superscript(above, upper) if upper else ""
    if lower and upper and base.role is Role.LETTER and max(lower.x0, upper.x0) > _staggered_from(base, lower, upper):
        latex += "{}".join(scripts if lower.x0 < upper.x0 else scripts[::-1])
    else:
        latex += "".join(scripts)
    node = around(base, [*filter(None, (lower, upper))], latex=latex, **changes)
    if base.role is Role.WORD and len(base.sign) > _SYMBOL_LETTERS and not lower:
        # A word's footnote mark makes no formula of it.
        node.variable, node.in_math_font = base.variable, False
    return node


def _superscript(above: NodeRow, whole: Node) -> str:
    return "'" * len(above) if all(node.sign == "′" and not node.latex for node in above) else f"^{{{whole.latex}}}"


def _staggered_from(base: Node, lower: Node, upper: Node) -> float:
    """A tensor's indices stand one after the other, and their order matters."""
    slack = _OFF_AXIS_EMS * base.size
    return max(min(lower.x1, upper.x1) - slack / 2, max(base.x1, base.ink[1]) + 2 * slack)


_SYMBOL_LETTERS = 2
_LIMIT_REACH_EMS, _OFF_CENTRE_EMS, _LIMIT_GAP_EMS = 0.6, 0.3, 0.7


def _with_limits(nodes: Sequence[Node]) -> list[Node]:
    result = list(nodes)
    at = 0
    while at < len(result):
        base = result[at]
        if base.role in (Role.LARGE, Role.RELATION) or base.sign in WITH_LIMITS:
            start, end, sides = at, at + 1, {True: NodeRow(), False: NodeRow()}
            for above, step in ((True, -1), (False, 1), (True, 1), (False, 1), (False, -1)):
                if not sides[above]:
                    beside = result[end : end + _MOST_IN_A_LIMIT] if step > 0 else result[:start][:-_MOST_IN_A_LIMIT:-1]
                    sides[above] = _limit(base, beside, above=above)[::step]
                    start, end = (start, end + len(sides[above])) if step > 0 else (start - len(sides[above]), end)
            if end - start > 1:
                result[start:end], at = [_limited(base, sides[False], sides[True])], start
        at += 1
    return result


_MOST_IN_A_LIMIT = 60


def _limit(base: Node, beside: Sequence[Node], *, above: bool) -> NodeRow:
    """As many of the nodes as stand best centred over or under the base."""
    best, least, held = 0, _OFF_CENTRE_EMS * base.size, None
    for count, node in enumerate(beside, 1):
        clear = base.top - node.bottom if above else node.top - base.bottom
        depth = (base.top - held.top if above else held.bottom - base.bottom) if held else 0
        if (
            node.size >= SMALLER * base.size
            or not -_OFF_AXIS_EMS < clear / base.size < depth / base.size + _LIMIT_REACH_EMS
        ):
            break
        if held and max(node.x0 - held.x1, held.x0 - node.x1) > _LIMIT_GAP_EMS * node.size:
            break
        held = around(held or node, [node])
        if (error := abs(held.centre - base.centre)) < least + _OFF_AXIS_EMS:
            best, least = count, error
    return list(beside[:best])


def _limited(base: Node, below: NodeRow, above: NodeRow) -> Node:
    if base.role is not Role.RELATION:
        return _scripted(base.but(scripted=False), below, above, stacked=True, scripted=True)
    for command, side in (("underset", below), ("overset", above)):
        if side:
            part = inner(side, tight=True)
            base = around(base, [part], latex=rf"\{command}{{{part.latex}}}{{{latex_of(base)}}}", stacked=True)
    return base


_SAME_HEIGHT_EMS, _CASES_GAP_EMS = 0.15, 3


def _with_fences(nodes: Sequence[Node]) -> list[Node]:
    result: list[Node] = []
    opened: list[int] = []
    for node in nodes:
        result.append(node)
        if node.role not in (Role.OPEN, Role.CLOSE, Role.BAR) or not node.is_tall or node.latex:
            continue
        pairs = [at for at in opened if node.role is not Role.OPEN and _closes(result[at], node)]
        if pairs and len(result) - pairs[-1] > 2:
            start = pairs[-1]
            result[start:] = [_fenced(result[start], result[start + 1 : -1], node)]
            opened = [at for at in opened if at < start]
        elif node.role is not Role.CLOSE:
            opened.append(len(result) - 1)
    for start in reversed(opened):
        _fence_cases(result, start)
    return result


def _fence_cases(nodes: list[Node], start: int) -> None:
    """Makes one node of a brace that nothing closes and the cases after it."""
    brace, end, right = nodes[start], start + 1, nodes[start].x1
    while brace.sign == "{" and end < len(nodes) and _is_case(nodes[end], nodes[end - 1], brace, right):
        right, end = max(right, nodes[end].x1), end + 1
    if end - start > 2 and len(_from_the_top(rows_of(nodes[start + 1 : end]))) > 1:
        nodes[start:end] = [_fenced(brace, nodes[start + 1 : end], None)]


def _closes(left: Node, right: Node) -> bool:
    level = max(abs(left.top - right.top), abs(left.bottom - right.bottom)) < _SAME_HEIGHT_EMS * left.size
    return (
        level
        and left.x0 < right.x0
        and (left.sign == right.sign or (right.role is Role.CLOSE and (left.role is Role.OPEN or right.sign == "⟩")))
    )


def _is_case(node: Node, before: Node, brace: Node, right: float) -> bool:
    """The line goes on where something returns from the last case to the brace's own height, to the right of all."""
    level = _SAME_ROW_EMS * node.size
    if (
        abs(node.axis - brace.middle) < level < before.axis - brace.middle
        and node.x0 > right - level
        and not node.size < SMALLER * before.size
    ):
        return False
    return brace.top < node.middle < brace.bottom and brace.centre < node.x0 < right + _CASES_GAP_EMS * node.size


_BINOMIAL_PITCH_EMS, _CELL_GAP_EMS, _OPERANDS_GAP_EMS = 1.3, 0.45, 0.24


def _fenced(left: Node, nodes: Sequence[Node], right: Node | None) -> Node:
    rows = _from_the_top(rows_of(nodes))
    atoms = [node for row in rows for node in row]
    size = max(node.size for node in atoms)
    latex = _fenced_latex(left, rows, right, size)
    whole = around(left, [*atoms, right or left], sign="", role=Role.BUILT, latex=latex, size=size, axis=left.middle)
    whole.stacked |= len(rows) > 1
    whole.sound &= _are_sound(rows) and all(left.top < node.bottom and node.top < left.bottom for node in atoms)
    return whole


def _fenced_latex(left: Node, rows: list[NodeRow], right: Node | None, size: float) -> str:
    fences, closing = (left.sign + right.sign, latex_of(right)) if right else (left.sign, ".")
    cells = _cells(rows, size) if len(rows) > 1 else [[row_of(rows[0])]]
    body = r" \\ ".join(" & ".join(row).rstrip(" &") for row in cells)
    pitch = (rows[-1][0].axis - rows[0][0].axis) / size
    is_pair = fences == "()" and len(rows) == 2 and len(cells[0]) == 1
    if is_pair and (pitch > _BINOMIAL_PITCH_EMS or size < SMALLER * left.size):
        return rf"\binom{{{cells[0][0]}}}{{{cells[1][0]}}}"
    if len(rows) > 1 and (name := MATRICES.get(fences)):
        return rf"\begin{{{name}}} {body} \end{{{name}}}"
    body = rf"\begin{{matrix}} {body} \end{{matrix}}" if len(rows) > 1 else body
    return rf"\left{latex_of(left)} {body} \right{closing}"


def _cells(rows: list[NodeRow], size: float) -> list[list[str]]:
    """Columns part where every row leaves room."""
    extents = []
    for row in [row for row in rows if any(node.sign.strip(".") or node.latex for node in row)] or rows:
        extents.append((row[0].x0, row[0].x1))
        for before, node in pairwise(row):
            bound = {before.role, node.role} & {*OPERATORS, Role.WORD, Role.FUNCTION, Role.LARGE, Role.PUNCTUATION}
            apart = node.x0 - before.x1 > (_CELL_GAP_EMS if bound else _OPERANDS_GAP_EMS) * size
            extents.append((node.x0 if apart else before.x0, node.x1))
    starts = [start for start, _ in merged(extents)]
    return [
        [
            row_of([node for node in row if max(bisect_right(starts, node.centre), 1) - 1 == at])
            for at in range(len(starts))
        ]
        for row in rows
    ]
