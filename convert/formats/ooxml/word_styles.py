"""How the text of a Word document looks once its styles are applied."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from ....contract.page.blocks import BlockKind
from ..office.marks import Look
from ..office.package import Element, attribute, local, whole_number

Properties = Mapping[str, Element]
"""The children of a `pPr` or an `rPr`, by their local names."""

_OFF = ("0", "false", "off")
_SWITCHES = {"strike": Look.STRUCK, "dstrike": Look.STRUCK, "vanish": Look.HIDDEN}
_ALIGNMENTS = {"superscript": Look.RAISED, "subscript": Look.LOWERED}
_HEADING = re.compile("heading ([1-9])")
_KINDS: dict[str, BlockKind] = {
    **dict.fromkeys(("quote", "intense quote", "block text", "quotations"), "quote"),
    **dict.fromkeys(("html preformatted", "source code", "preformatted text"), "code"),
}
_CODE = ("html code", "verbatim char", "source text")
_BODY_LEVEL = 9
_SHOWING = frozenset(["highlight", "outline", "shadow", "emboss", "imprint", "glow", "textOutline", "textFill"])
"""Effects that let white text be read on white."""
_POINTS = re.compile(r"(-?\d{1,5}(?:\.\d{1,5})?)(pt)?")
_WHITE = "FFFFFF"
_MAX_STYLE_ANCESTORS = 32


class WordRunStyle(NamedTuple):
    bold: bool = False
    italic: bool = False
    code: bool = False
    look: Look = Look.PLAIN
    font: str = ""
    points: float = 0.0
    """How far it stands above the line."""
    white: bool = False
    """It is white, with no effect or shading that would show it."""


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in _OFF


def value(parent: Element | None, name: str, default: str = "") -> str:
    """The `val` of a child."""
    return attribute(None if parent is None else parent.find(f"{{*}}{name}"), "val", default)


def has_backdrop(root: Element) -> bool:
    """Whether a page colour or a floating shape may lie behind the text."""
    return (
        attribute(root.find("{*}background"), "color", _WHITE).upper() != _WHITE
        or root.find(".//{*}anchor") is not None
        or any("absolute" in shape.get("style", "") for shape in root.iterfind(".//{*}pict/*"))
    )


class WordStyles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {attribute(style, "styleId"): style for style in ([] if root is None else root)}
        self._default = next(
            (
                name
                for name, style in self._styles.items()
                if attribute(style, "type") == "paragraph" and attribute(style, "default", "0") not in _OFF
            ),
            "",
        )
        self._resolved: dict[tuple[str, str], Properties] = {}
        self._runs: dict[tuple[object, ...], WordRunStyle] = {}
        self._kinds: dict[str, tuple[BlockKind, int | None]] = {}

    def lineage(self, name: str) -> list[Element]:
        """A style, and then those that it is based on."""
        found: list[Element] = []
        while name and name in self._styles and len(found) < _MAX_STYLE_ANCESTORS:
            found.append(self._styles[name])
            name = value(found[-1], "basedOn")
        return found

    def name_of(self, paragraph: Element) -> str:
        return value(paragraph.find("{*}pPr"), "pStyle", self._default)

    def mark_is_hidden(self, paragraph: Element) -> bool:
        own = _properties(paragraph.find("{*}pPr/{*}rPr"))
        return is_on({**self._of_style(self.name_of(paragraph), "rPr"), **own}.get("vanish"))

    def kind_of(self, paragraph: Element, name: str) -> tuple[BlockKind, int | None]:
        """With its level, if it is a heading."""
        if name not in self._kinds:
            self._kinds[name] = self._kind_of_style(name)
        if (own := paragraph.find("{*}pPr/{*}outlineLvl")) is not None:
            return _outlined(own)
        return self._kinds[name]

    def _kind_of_style(self, name: str) -> tuple[BlockKind, int | None]:
        for style in self.lineage(name):
            title = value(style, "name").lower()
            if (heading := _HEADING.fullmatch(title)) or title == "title":
                return "heading", int(heading[1]) if heading else 1
            if title in _KINDS:
                return _KINDS[title], None
            if (level := style.find("{*}pPr/{*}outlineLvl")) is not None:
                return _outlined(level)
        return "paragraph", None

    def of_run(self, own: Element | None, paragraph: str) -> WordRunStyle:
        """By a run's own properties, and the name of its paragraph's style."""
        key = (paragraph,) if own is None else (paragraph, *[(each.tag, *each.items()) for each in own])
        if key not in self._runs:
            direct = _properties(own)
            named = attribute(direct.get("rStyle"), "val")
            style = {**self._of_style(paragraph, "rPr"), **self._of_style(named, "rPr"), **direct}
            look = _ALIGNMENTS.get(attribute(style.get("vertAlign"), "val"), Look.PLAIN)
            for name, switched in _SWITCHES.items():
                look |= switched if is_on(style.get(name)) else Look.PLAIN
            white = attribute(style.get("color"), "val").upper() == _WHITE and _SHOWING.isdisjoint(style)
            self._runs[key] = WordRunStyle(
                is_on(style.get("b")),
                is_on(style.get("i")),
                any(value(each, "name").lower() in _CODE for each in self.lineage(named)),
                look,
                attribute(style.get("rFonts"), "ascii"),
                _points(style),
                white and _are_clear([style.get("shd")]),
            )
        return self._runs[key]

    def _of_style(self, name: str, group: str) -> Properties:
        if (name, group) not in self._resolved:
            layers = (_properties(style.find(f"{{*}}{group}")) for style in reversed(self.lineage(name)))
            self._resolved[name, group] = {key: entry for layer in layers for key, entry in layer.items()}
        return self._resolved[name, group]

    def is_on_white(self, paragraph: Element) -> bool:
        if next(paragraph.iterancestors("{*}txbxContent"), None) is not None:
            return False
        shades = [paragraph.find("{*}pPr/{*}shd")]
        shades.append(self._of_style(self.name_of(paragraph), "pPr").get("shd"))
        for holder in paragraph.iterancestors("{*}tc", "{*}tr", "{*}tbl"):
            # A table's own properties come first. A search of all its children would pass every row.
            for properties in islice(holder, 1):
                shades += properties.iterfind("{*}shd")
                shades += [
                    shade for each in self.lineage(value(properties, "tblStyle")) for shade in each.iter("{*}shd")
                ]
        return _are_clear(shades)


def _are_clear(shades: Iterable[Element | None]) -> bool:
    return all(
        attribute(shade, "fill", "auto").upper() in ("AUTO", _WHITE)
        and attribute(shade, "val", "clear") in ("clear", "nil")
        for shade in shades
    )


def _outlined(level: Element) -> tuple[BlockKind, int | None]:
    depth = whole_number(attribute(level, "val"), _BODY_LEVEL)
    return ("heading", depth + 1) if depth < _BODY_LEVEL else ("paragraph", None)


def _properties(group: Element | None) -> Properties:
    return {} if group is None else {local(entry): entry for entry in group}


def _points(style: Properties) -> float:
    """How far the text stands above the line. Without a unit, the file counts half points."""
    found = _POINTS.fullmatch(attribute(style["position"], "val")) if "position" in style else None
    return float(found[1]) / (1 if found[2] else 2) if found else 0.0
