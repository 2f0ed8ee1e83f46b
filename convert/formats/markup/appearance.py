"""What an HTML element's tag and CSS make of its text: whether it is shown, how, and whether it stands apart."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ....text import symbols
from ..office import marks
from ..office.marks import Look
from . import css
from .selection import VOID_TAGS

_TAG_LOOKS = {**dict.fromkeys(("s", "strike", "del"), Look.STRUCK), "sup": Look.RAISED, "sub": Look.LOWERED}
_TELLING = frozenset(["hidden", "color", "text", "bgcolor", "background", "face", "display", "visibility"])
_READ = _TELLING | {"style", "class", "id", "role"}
_REMEMBERED_APPEARANCES = 2048
_SELF_COLOURED = ("a", "button", "input", "select", "textarea", "mark", "dialog", "svg")
_OF_DRAWINGS = ("svg", "g", "text", "tspan")
_ALIGNMENTS = {"super": Look.RAISED, "sub": Look.LOWERED}
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "flow-root")
_LENGTH = re.compile(r"(-?\d{0,5}\.?\d{1,9})(px|pt|r?em|ex|%|in|cm|mm)?")
_UNIT_POINTS = {"px": 0.75, "pt": 1, "em": 12, "rem": 12, "ex": 6, "%": 0.12, "in": 72, "cm": 28.3, "mm": 2.83}
_LEAST_GAP_POINTS = 2.5
_CONTROL = re.compile(
    r"""\b(?:aria-controls\s*=\s*["']|(?:href|target)\s*=\s*["']?#|getElementById\(["'])([\w :.-]+)"""
)
_PANEL = re.compile(
    r"(?<![a-z])(?:tabs?(?:panel?|content)?|accordion|collaps[a-z]*|spoiler|dropdown|carousel)(?![a-z])"
)
_WHITE = "#ffffff"
_COLOUR_NAMES = {"white": _WHITE, "black": "#000000", "rgb(255,255,255)": _WHITE, "rgb(0,0,0)": "#000000"}
_HEX_COLOUR = re.compile("#(?:[0-9a-f]{3}){1,2}")


@dataclass(eq=False, slots=True)
class Appearance:
    """Never changed, and compared by identity: elements that are alike and have one parent share it."""

    node: css.CssNode | None = None
    inherited: Look = Look.PLAIN
    invisible: bool = False
    tiny: bool = False
    """It has a type size of zero. Like `invisible`, an element inside can undo it."""
    colour: str | None = "#000000"
    ground: str | None = _WHITE
    """None for a colour that is not known."""
    lays_out: bool = False
    """It sets its children apart from each other."""
    block: bool = False
    apart: bool = False
    """A gap parts it from the text beside it."""
    folded: bool = False
    """It is not shown at first, but the page's own controls open it."""
    shift_points: float = 0.0
    font: str = ""
    """Only a font of symbols is named."""
    unsure: bool = False
    """A rule that is not in the file, or is not understood, may colour its ground."""
    spared: bool = False
    """Such a rule is likely enough to keep its text, though that has the colour of the ground that is known."""
    style: css.Declarations = field(default_factory=dict)
    before: css.Declarations = field(default_factory=dict)
    after: css.Declarations = field(default_factory=dict)
    may_say_more: bool = False

    def passed_to(self, child: css.CssNode, *, recoloured: bool, inline: bool, sure: bool) -> "Appearance":
        """That of a child with no style of its own, as most elements are."""
        colour, points = None if recoloured else self.colour, self.shift_points if inline else 0.0
        return Appearance(
            child,
            self.inherited,
            self.invisible,
            self.tiny and sure,
            colour,
            self.ground,
            apart=self.lays_out,
            shift_points=points,
            font=self.font,
            unsure=self.unsure,
            spared=self.spared,
        )

    def look(self, text: str) -> Look:
        look = self.inherited | marks.shifted(self.shift_points, text) if self.shift_points else self.inherited
        unseen = self.invisible or self.tiny or (self.blends and not (self.unsure and self.spared))
        return look | Look.HIDDEN if unseen and text.strip() else look

    @property
    def blends(self) -> bool:
        return self.colour is not None and self.colour == self.ground


class Appearances:
    def __init__(self, page: str, linked: Callable[[str], str | None]) -> None:
        self._sheet = css.StyleSheet(page, linked)
        self._read = _READ | self._sheet.attributes
        self._controlled = {name for names in _CONTROL.findall(page) for name in names.split()}
        sure = self._sheet.knows_colours
        self.root = Appearance(
            colour="#000000" if sure else None, ground=None if self._sheet.is_dark else _WHITE, unsure=not sure
        )
        self._remembered = lru_cache(_REMEMBERED_APPEARANCES)(self._with_generated)

    def of(
        self, number: int, tag: str, attributes: Mapping[str, str], parent: Appearance, *, inline: bool
    ) -> Appearance:
        """`number` counts the elements before it."""
        if tag in VOID_TAGS and parent.node:
            return parent.passed_to(parent.node, recoloured=False, inline=True, sure=True)
        pairs = tuple(pair for pair in attributes.items() if pair[0] in self._read) if attributes else ()
        return self._remembered(tag, pairs, self._sheet.picked.get(number, ()), parent, inline)

    def _with_generated(
        self, tag: str, pairs: tuple[tuple[str, str], ...], picked: tuple[str, ...], parent: Appearance, inline: bool
    ) -> Appearance:
        node = self._sheet.node(tag, attributes := dict(pairs), picked, parent.node)
        seen = self._resolve(tag, attributes, node, parent, inline)
        seen.before, seen.after = (self._sheet.generated(node, side) for side in ("before", "after"))
        says = any(css.says_something(each.get("content", "")) for each in (seen.before, seen.after))
        seen.may_say_more = self._sheet.may_say_more(node, has_text=says)
        return seen

    def _resolve(
        self, tag: str, attributes: Mapping[str, str], node: css.CssNode, parent: Appearance, inline: bool
    ) -> Appearance:
        style, sure = self._sheet.style(node, attributes.get("style", "")), self._sheet.knows_colours
        if not style and _TELLING.isdisjoint(attributes) and tag not in _TAG_LOOKS:
            return parent.passed_to(node, recoloured=tag in _SELF_COLOURED, inline=inline, sure=sure)
        # What a sheet outside the file may overrule hides nothing.
        own = style if sure else css.declarations(attributes.get("style", ""))
        colour = own.get("color") or attributes.get("color") or attributes.get("text")
        font = (style.get("font-family") or attributes.get("face") or parent.font).partition(",")[0]
        drawn = attributes if tag in _OF_DRAWINGS else {}
        display = style.get("display", "none" if "hidden" in attributes else drawn.get("display", ""))
        visibility = style.get("visibility", drawn.get("visibility", ""))
        concealed = display == "none" or visibility in ("hidden", "collapse")
        # A page that hides its whole body shows it once its scripts have run.
        opens = concealed and (tag in ("html", "body") or self._opens(node, attributes))
        look = parent.inherited | _TAG_LOOKS.get(tag, Look.PLAIN)
        if "line-through" in style.get("text-decoration", ""):
            look |= Look.STRUCK
        if display == "none" and not opens:
            look |= Look.HIDDEN
        if inline:
            look |= _ALIGNMENTS.get(style.get("vertical-align", ""), Look.PLAIN)
        return Appearance(
            node,
            look,
            invisible=visibility != "visible" and (parent.invisible or (concealed and display != "none" and not opens)),
            tiny=_is_zero(own["font-size"]) if "font-size" in own else parent.tiny and sure,
            colour=_colour(colour, None if tag in _SELF_COLOURED or ("color" in style and not sure) else parent.colour),
            ground=_ground(style, attributes, parent.ground),
            font=font if symbols.table_of(font) else "",
            unsure=parent.unsure and not ({"background", "background-color"} & own.keys() or "bgcolor" in attributes),
            spared=(not self._sheet.lacks_a_sheet or "class" in attributes) if colour else parent.spared,
            style=style,
            lays_out=display.endswith(("flex", "grid")),
            block=display in _BLOCK_DISPLAYS and not parent.lays_out,
            apart=opens or parent.lays_out or display == "table-cell" or _has_gap(style),
            folded=opens and tag not in ("html", "body"),
            shift_points=(_shift_points(style) or parent.shift_points) if inline and tag not in _TAG_LOOKS else 0.0,
        )

    def _opens(self, node: css.CssNode, attributes: Mapping[str, str]) -> bool:
        names = " ".join(attributes.get(name, "") for name in ("role", "class", "id")).lower()
        return (
            attributes.get("hidden") == "until-found"
            or attributes.get("id") in self._controlled
            or _PANEL.search(names) is not None
            or self._sheet.may_show(node)
        )


def _points(length: str) -> float:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _UNIT_POINTS[found[2] or "px"] if found else 0.0


def _is_zero(length: str) -> bool:
    return _LENGTH.fullmatch(length) is not None and not _points(length)


def _shift_points(style: css.Declarations) -> float:
    """Only small type that is moved is a superscript or a subscript: buttons and badges are moved too."""
    if "font-size" not in style:
        return 0.0
    moved = _points(style.get("bottom", "")) - _points(style.get("top", ""))
    return _points(style.get("vertical-align", "")) + (moved if style.get("position") == "relative" else 0.0)


def _has_gap(style: css.Declarations) -> bool:
    if not style:
        return False
    if style.get("float", "none") != "none" or style.get("position") in ("absolute", "fixed"):
        return True
    sides = [style.get(f"{name}-{side}", "") for name in ("margin", "padding") for side in ("left", "right")]
    for name in ("margin", "padding"):
        sides += (values := style.get(name, "").split())[1::2] or values
    return any(_points(side) >= _LEAST_GAP_POINTS for side in sides)


def _colour(declared: str | None, inherited: str | None) -> str | None:
    if not declared or declared in ("inherit", "transparent", "none"):
        return inherited
    name = declared.lower().replace(" ", "")
    if not _HEX_COLOUR.fullmatch(name):
        return _COLOUR_NAMES.get(name)
    return name if len(name) == len(_WHITE) else "#" + "".join(digit * 2 for digit in name[1:])


def _ground(style: css.Declarations, attributes: Mapping[str, str], inherited: str | None) -> str | None:
    floats = style.get("position", "static") != "static" or "-" in style.get("margin", "")
    painted = any(style.get(name, "none") != "none" for name in ("background-image", "text-shadow", "box-shadow"))
    if floats or painted or "background" in attributes:
        return None
    declared = {style.get("background-color"), style.get("background"), attributes.get("bgcolor")} - {None}
    return _colour(next(iter(declared), None), inherited) if len(declared) < 2 else None
