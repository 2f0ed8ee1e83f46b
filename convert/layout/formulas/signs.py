"""Glyphs to signs: those that are built up of several, letters under their accents, and words."""

from collections.abc import Sequence

from .latex import latex_of
from .node import Node, Variable, around, gap
from .rows import inner
from .symbols import COMMANDS, FUNCTIONS, OTHER_FUNCTIONS, ROLES, UNKNOWN, Role

_PIECES = {
    piece: whole
    for whole, pieces in (
        *(("(", "(⎛⎜⎝"), (")", ")⎞⎟⎠"), ("[", "[⎡⎢⎣"), ("]", "]⎤⎥⎦"), ("{", "{⎧⎨⎩"), ("}", "}⎫⎬⎭")),
        *(("|", "|∣"), ("‖", "‖"), ("√", "√⎷"), ("∫", "⌠⎮⌡"), ("", f"⎪⏐{UNKNOWN}")),
    )
    for piece in pieces
}
_WITHOUT_A_CORNER = {"⎢⎣": "⌊", "⎡⎢": "⌈", "⎥⎦": "⌋", "⎤⎥": "⌉"}
_OVERPRINTED = {
    **{"−→": "⟶", "←−": "⟵", "←→": "⟷", "=⇒": "⟹", "⇐=": "⟸", "⇐⇒": "⟺", "↦→": "↦", "↦−": "↦", "↪→": "↪", "←↩": "↩"},
    **{"−−": "−", "⟵−": "⟵", "⟵→": "⟷", "∼=": "≅", "|=": "⊨", "∣=": "⊨", "∫∫": "∬", "∬∫": "∭", "◁▷": "⋈", "▷◁": "⋈"},
    **{"\u0338=": "≠", "=\u0338": "≠", "\u0338∈": "∉", "∈\u0338": "∉", "/∈": "∉", "∈/": "∉", "\u0338|": "∤"},
    **{"↽−": "↽", "−⇀": "⇀", "↽⇀": "⇌", "⇀↽": "⇌", "⇌−": "⇌", "ℏh": "ℏ"},
}
_OVERLAP_EMS, _SAME_PLACE_EMS, _TOUCH_EMS, _DOT_GAP_EMS, _DOT_STEP_EMS = -0.06, 0.03, 0.1, 0.3, 0.75
_TYPED_ACCENTS = {"^": "ˆ", "~": "˜"}
_DOTS, _BRACE_TIPS = 3, 4


def composed(glyphs: Sequence[Node]) -> list[Node]:
    """One node for each sign that a reader sees."""
    signs: list[Node] = []
    start = 0
    while start < len(glyphs):
        node, count = _stacked(glyphs, start) or _dots(glyphs, start) or _brace(glyphs, start) or (glyphs[start], 1)
        start += count
        if node.sign in _TYPED_ACCENTS and any(
            _is_under(node, other) for other in glyphs[max(start - 2, 0) : start + 1]
        ):
            node = node.but(sign=_TYPED_ACCENTS[node.sign], role=Role.ACCENT)
        last = signs[-1] if signs else None
        if last and (sign := _OVERPRINTED.get(last.sign + node.sign)) and _overprints(last, node):
            base = last if node.sign in "\u0338/" else node
            signs[-1] = around(base, [last, node], sign=sign, role=ROLES[sign])
        else:
            signs.append(node)
    return signs


def _is_under(accent: Node, other: Node) -> bool:
    return (
        other is not accent and accent.ink[0] < other.x1 and other.x0 < accent.ink[1] and accent.bottom < other.middle
    )


def _overprints(last: Node, node: Node) -> bool:
    unspaced = last.sign in "↦\u0338" or node.sign == "\u0338"
    near = abs(last.axis - node.axis) < node.size / 2 and node.x0 > last.x0 - node.size
    return near and gap(last, node) < (_TOUCH_EMS if unspaced else _OVERLAP_EMS)


def _stacked(glyphs: Sequence[Node], start: int) -> tuple[Node, int] | None:
    """A bracket, a bar or a root sign that is made taller with pieces."""
    whole, end = glyphs[start], start + 1
    if whole.sign not in _PIECES:
        return None
    while end < len(glyphs) and (piece := glyphs[end]).sign in _PIECES:
        touches = max(piece.top - whole.bottom, whole.top - piece.bottom) < _TOUCH_EMS * whole.size
        if not touches or abs(piece.x0 - whole.x0) > _SAME_PLACE_EMS * whole.size:
            break
        whole, end = around(whole, [piece]), end + 1
    if end == start + 1:
        return None
    pieces = "".join(sorted({glyph.sign for glyph in glyphs[start:end]}))
    sign = _WITHOUT_A_CORNER.get(pieces) or max(map(_PIECES.__getitem__, pieces)) or UNKNOWN
    return whole.but(sign=sign, role=ROLES.get(sign, Role.SYMBOL), axis=whole.middle), end - start


def _dots(glyphs: Sequence[Node], start: int) -> tuple[Node, int] | None:
    first, end = glyphs[start], start + 1
    if first.sign not in (".", "⋅"):
        return None
    while end < len(glyphs) and glyphs[end].sign == first.sign:
        last, dot = glyphs[end - 1], glyphs[end]
        if not (-first.size < dot.x0 - last.x1 < _DOT_GAP_EMS * first.size):
            break
        if abs(dot.axis - last.axis) > _DOT_STEP_EMS * first.size:
            break
        end += 1
    if end - start < _DOTS:
        return None
    second, last = glyphs[start + 1], glyphs[end - 1]
    if abs(last.axis - first.axis) > _TOUCH_EMS * first.size:
        sign = "⋮" if abs(last.x0 - first.x0) < _TOUCH_EMS * first.size else "⋱"
        return around(
            second, [first, glyphs[start + 2]], sign=sign, role=Role.SYMBOL, axis=max(first.axis, last.axis)
        ), _DOTS
    if end - start > _DOTS + 1:
        return around(first, [last], sign="." * (end - start), role=Role.TEXT), end - start
    return around(first, [glyphs[start + 2]], sign="…" if first.sign == "." else "⋯", role=Role.SYMBOL), _DOTS


def _brace(glyphs: Sequence[Node], start: int) -> tuple[Node, int] | None:
    """TeX sets a brace over or under a formula as four tips, with rules between them."""
    if glyphs[start].sign not in ("⏞", "⏟"):
        return None
    tips = glyphs[start : start + _BRACE_TIPS]
    return (around(tips[0], tips), len(tips)) if all(tip.sign in ("⏞", "⏟") for tip in tips) else None


_WIDE = {"ˆ": r"\widehat", "˜": r"\widetilde"}
_WIDE_EMS, _ACCENT_REACH_EMS, _SKEW_EMS = 0.52, 0.6, 0.12


def accented(signs: Sequence[Node]) -> list[Node]:
    """With each accent on the neighbours that it stands over, whether it was painted before them or after."""
    nodes = list(signs)
    for accent in sorted((node for node in signs if node.role is Role.ACCENT), key=lambda node: -node.bottom):
        if accent not in nodes:
            continue
        at = nodes.index(accent)
        sides = (_under(accent, nodes, at, step) for step in (1, -1))
        if places := min(filter(None, sides), key=lambda own: nodes[own[0]].top - accent.bottom, default=None):
            own = [nodes[place] for place in sorted(places)]
            base = own[0] if len(own) == 1 else inner(worded(own))
            is_wide = len(own) > 1 or accent.ink[1] - accent.ink[0] > _WIDE_EMS * accent.size
            command = (is_wide and _WIDE.get(accent.sign)) or COMMANDS[accent.sign]
            nodes[min(at, *places) : max(at, *places) + 1] = [
                around(base, [accent], x0=base.x0, x1=base.x1, latex=f"{command}{{{latex_of(base)}}}", scripted=True)
            ]
    return nodes


def _under(accent: Node, nodes: list[Node], at: int, step: int) -> list[int]:
    left, right = accent.ink
    places: list[int] = []
    while 0 <= (at := at + step) < len(nodes):
        node = nodes[at]
        skew = _SKEW_EMS * node.size
        covered = left - skew < node.centre < right or (not places and node.x0 < (left + right) / 2 < node.x1 + skew)
        reach = _ACCENT_REACH_EMS * accent.size * (2 if places else 1)
        if not (covered and -2 * skew < node.top - accent.bottom < reach):
            break
        places.append(at)
        if accent.sign not in _WIDE:
            break
    return places


_LETTER_GAP_EMS, _THIN_SPACE_EMS, _LETTERS_OF_A_PRODUCT = 0.11, 0.26, 2


def worded(signs: Sequence[Node]) -> list[Node]:
    """With the letters of each word of a text font as one node, and the digits of each number."""
    nodes: list[Node] = []
    start = 0
    while start < len(signs):
        first, end = signs[start], start + 1
        if first.role in (Role.WORD, Role.NUMBER) and not first.latex:
            while end < len(signs) and _is_next_letter(signs[end - 1], signs[end]):
                end += 1
            first = _word(signs[start:end])
        last = nodes[-1] if nodes else None
        two_words = last and last.sign in ("arg", "lim") and last.sign + first.sign in FUNCTIONS
        if last and two_words and abs(gap(last, first)) < _THIN_SPACE_EMS:
            first = around(nodes.pop(), [first], sign=last.sign + first.sign)
        nodes.append(first)
        start = end
    return nodes


def _is_next_letter(last: Node, node: Node) -> bool:
    alike = node.role is last.role and node.style == last.style and node.size == last.size and not node.latex
    level = abs(node.axis - last.axis) < _SAME_PLACE_EMS * node.size
    return alike and level and -node.size / 2 < node.x0 - last.x1 < _LETTER_GAP_EMS * node.size


def _word(letters: Sequence[Node]) -> Node:
    first, sign = letters[0], "".join([letter.sign for letter in letters])
    if first.style == "mathrm" and (sign in FUNCTIONS or sign in OTHER_FUNCTIONS):
        return around(first, letters, sign=sign, role=Role.FUNCTION)
    if len(sign) == 1 and first.variable:
        return first.but(role=Role.LETTER)
    is_product = first.style == "mathit" and (len(sign) <= _LETTERS_OF_A_PRODUCT or sign.isupper())
    return around(first, letters, sign=sign, variable=first.variable if is_product else Variable.NO)
