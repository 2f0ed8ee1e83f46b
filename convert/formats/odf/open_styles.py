"""How the text of an OpenDocument file looks once its styles are applied."""

import re
from collections.abc import Mapping

from ....text import symbols
from ..office import marks
from ..office.marks import Look
from ..office.package import Element, attribute, local

OpenStyle = Mapping[str, str]

TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"

_KEPT = frozenset(
    re.split(r"\s+", """text-position text-line-through-style display visibility font-name font-family font-size
    font-weight color use-window-font-color background-color fill list-style-name data-style-name""")
)  # fmt: skip
_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "table-cell": "table-cell"}
_FAMILIES |= {"table-row": "table-row", "table": "table", "section": "section"}
_PLAIN_GROUNDS = ("transparent", "#ffffff")
_PERCENT = re.compile(r"-?\d{1,3}(?:\.\d+)?(?=%)")
_LEAST_SHIFT_PERCENT = 12
_MAX_STYLE_ANCESTORS = 32


class OpenStyles:
    def __init__(self) -> None:
        self._declared: dict[tuple[str, str], tuple[str, OpenStyle]] = {}
        self._resolved: dict[tuple[str, str], OpenStyle] = {}
        self._families: dict[str, str] = {}
        self.coloured_numbers: set[str] = set()
        """The number formats that give negative amounts a colour."""
        self.on_white = True
        """Nothing but the styles of its own paragraph and table lies behind any text."""

    def add(self, root: Element) -> None:
        self._families |= {
            attribute(face, "name"): attribute(face, "font-family") for face in root.iter("{*}font-face")
        }
        for style in root.iter("{*}style"):
            pairs = ((key.rpartition("}")[2], value) for part in (style, *style) for key, value in part.items())
            own = {key: value for key, value in pairs if key in _KEPT}
            if "font-name" in own:
                own.setdefault("font-family", "")
            if style.find("{*}map") is not None or attribute(style.find("*/{*}background-image"), "href"):
                own["background-color"] = "unknown"
            name = attribute(style, "family"), attribute(style, "name")
            self._declared[name] = attribute(style, "parent-style-name"), own
        for style in root.iter("{*}number-style", "{*}currency-style", "{*}percentage-style"):
            if attribute(style.find("{*}text-properties"), "color"):
                self.coloured_numbers.add(attribute(style, "name"))
        for page in root.iter("{*}page-layout-properties", "{*}drawing-page-properties"):
            plain = attribute(page, "background-color", "transparent").lower() in _PLAIN_GROUNDS
            self.on_white &= plain and attribute(page, "fill", "none") == "none"
        self._resolved.clear()

    def of(self, family: str, name: str) -> OpenStyle:
        if (family, name) not in self._resolved:
            found, parent = {}, name
            for _ in range(_MAX_STYLE_ANCESTORS):
                parent, own = self._declared.get((family, parent)) or self._declared.get(("", parent), ("", {}))
                found = {**own, **found}
            self._resolved[family, name] = found
        return self._resolved[family, name]

    def spell_out(self, parent: Element, inherited: OpenStyle) -> None:
        """Mark how the text under an element looks, and translate symbol fonts."""
        for child in parent:
            name = local(child)
            if name in ("annotation", "math", "binary-data"):
                continue
            style = self.within(inherited, _FAMILIES.get(name, ""), attribute(child, "style-name"))
            if ":drawing:" in str(child.tag):
                style = {"background-color": "unknown"}
            elif name == "note":
                style = {}
            elif name == "section" and attribute(child, "display") == "none":
                style = {**style, "display": "none"}
            if child.text and name != "note-citation" and str(child.tag).startswith(TEXT):
                inside = name in ("p", "h") or bool(child.text.strip()) or name == "span"
                child.text = self.spelled(child.text, style) if inside else child.text
            self.spell_out(child, style)
        for child in parent if local(parent) in ("p", "h", "span", "a") else ():
            child.tail = child.tail and self.spelled(child.tail, inherited)

    def within(self, inherited: OpenStyle, family: str, name: str) -> OpenStyle:
        """The style of an element inside one with the `inherited` style. Ground and concealment show through."""
        if not (family and (own := self.of(family, name))):
            return inherited
        style = {**inherited, **own}
        if own.get("background-color", "").lower() in _PLAIN_GROUNDS and "background-color" in inherited:
            style["background-color"] = inherited["background-color"]
        return style | ({"display": "none"} if inherited.get("display") == "none" else {})

    def spelled(self, text: str, style: OpenStyle) -> str:
        if not style:
            return text
        font = style.get("font-family") or style.get("font-name", "")
        return marks.marked(symbols.spelled(text, self._families.get(font, font)), self._look(style, text))

    def _look(self, style: OpenStyle, text: str) -> Look:
        look = _shift(style["text-position"], text) if "text-position" in style else Look.PLAIN
        if style.get("text-line-through-style", "none") != "none":
            look |= Look.STRUCK
        if style.get("display") == "none" or (self.on_white and _is_white_on_white(style)):
            look |= Look.HIDDEN
        return look


def _is_white_on_white(style: OpenStyle) -> bool:
    return (
        style.get("color", "").lower() == "#ffffff"
        and style.get("use-window-font-color") != "true"
        and style.get("background-color", "transparent").lower() in _PLAIN_GROUNDS
        and style.get("fill", "none") == "none"
    )


def _shift(position: str, text: str) -> Look:
    """`position` is a height and then a size, both as shares of the type's."""
    height, _, size = position.partition(" ")
    percent = float(found[0]) if (found := _PERCENT.match(height)) else {"super": 33, "sub": -33}.get(height, 0)
    if size == "100%":
        return marks.shifted(percent * marks.LEAST_SHIFT_POINTS / _LEAST_SHIFT_PERCENT, text)
    return Look.RAISED if percent > 0 else Look.LOWERED if percent < 0 else Look.PLAIN
