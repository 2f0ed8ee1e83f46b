"""As much of CSS as changes what a page says, as a desktop browser would apply it.

It knows `style` attributes, and the rules of `<style>` elements that select by tag, class, id and ancestry.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

Declarations = Mapping[str, str]

_SCREEN_PIXELS = 1280
_PROPERTY = re.compile(
    r"display|visibility|text-decoration(-line)?|vertical-align|position|top|bottom|float|font(-size)?|color"
    r"|background(-color|-image)?|(margin|padding)(-left|-right)?"
)
_COLOURS = ("font-size", "color", "background", "background-color", "background-image")
_SYNONYMS = {"text-decoration-line": "text-decoration", "font": "font-size"}
_SHEET = re.compile(r"<style\b([^<>]*)>((?:[^<]++|<(?!/style))*+)", re.IGNORECASE)
_MEDIA = re.compile(r"""\bmedia\s*=\s*["']?([^"']*)""", re.IGNORECASE)
_LINKED = re.compile(r"<link\b[^<>]*stylesheet|@import", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
_WIDTH = re.compile(r"\(\s*(min|max)-width\s*:\s*(\d{1,5}(?:\.\d+)?)(px|r?em)\s*\)")
_COMPOUND = re.compile(r"(?:\*|[a-zA-Z][\w-]*+)?(?:[.#][\w-]++)*+")
_KEY = re.compile(r"[.#]?[\w-]+")
_MAX_RULES_PER_KEY = 200
_MAX_ANCESTORS = 40
"""These two bound the work for one element."""


class Node(NamedTuple):
    """An element, as selectors see it."""

    keys: frozenset[str]
    """Its tag, its `.classes` and its `#id`."""
    parent: "Node | None"


class _CssRule(NamedTuple):
    rank: tuple[int, int, int, int]
    steps: tuple[tuple[frozenset[str], bool], ...]
    """From the element outwards: the keys to have, and whether the step before must be a child of this one."""
    declarations: Declarations


def node(tag: str, attributes: Mapping[str, str], parent: Node | None) -> Node:
    classes = (f".{name}" for name in attributes.get("class", "").split())
    return Node(frozenset(["*", tag, *classes, *([f"#{attributes['id']}"] if "id" in attributes else ())]), parent)


class StyleSheet:
    def __init__(self, page: str) -> None:
        self._rules: defaultdict[str, list[_CssRule]] = defaultdict(list)
        self._showing: defaultdict[str, list[_CssRule | None]] = defaultdict(list)
        """By each key of the element, the rules that show it. None is one whose selector is not understood."""
        self.knows_colours = not _LINKED.search(page)
        """No rule that it lacks or cannot apply may colour or size the text."""
        sheets = (text for tag, text in _SHEET.findall(page) if all(map(_is_screen, _MEDIA.findall(tag))))
        for order, (selectors, body) in enumerate(rule for text in sheets for rule in _rules(text)):
            if declarations := _declarations(body):
                for selector in selectors.split(","):
                    self._add(selector.strip(), declarations, order)

    def style(self, element: Node, inline: str) -> Declarations:
        rules = [rule for key in element.keys for rule in self._rules.get(key, ()) if _matches(rule, element)]
        if not rules and not inline:
            return {}
        layers = [*(rule.declarations for rule in sorted(rules, key=lambda rule: rule.rank)), _declarations(inline)]
        merged = {name: value for layer in layers for name, value in layer.items()}
        return merged | {name[1:]: value for name, value in merged.items() if name[0] == "!"}

    def may_show(self, element: Node) -> bool:
        """Whether a rule would show it in another state: hovered over, say, or with a class that a script adds."""
        return any(
            rule is None or not _matches(rule, element) for key in element.keys for rule in self._showing.get(key, ())
        )

    def _add(self, selector: str, declarations: Declarations, order: int) -> None:
        parts = selector.replace(">", " > ").split()
        if not parts or "::" in selector or selector.endswith((":before", ":after")):
            self.knows_colours &= not any("background" in name for name in declarations)
            return
        rule = None
        if all(part == ">" or _COMPOUND.fullmatch(part) for part in parts):
            steps = [
                (_keys(part), parts[index + 1 : index + 2] == [">"]) for index, part in enumerate(parts) if part != ">"
            ]
            kinds = [key[0] for keys, _ in steps for key in keys if key != "*"]
            rule = _CssRule((kinds.count("#"), kinds.count("."), len(kinds), order), tuple(steps[::-1]), declarations)
        own = _keys(re.split(r"[:\[]", re.split("[+~]", parts[-1])[-1])[0])
        rules = self._rules[min(own, key=lambda key: (key[0] not in "#.", key))]
        if rule and rule.steps and len(rules) < _MAX_RULES_PER_KEY:
            rules.append(rule)
        else:
            rule = None
            self.knows_colours &= not any(name.lstrip("!") in _COLOURS for name in declarations)
        shown = {name.lstrip("!"): value for name, value in declarations.items()}
        if shown.get("display", "none") != "none" or shown.get("visibility") == "visible":
            for key in [key for key in own if key[0] in "#."] or (own if rule is None else ()):
                if len(self._showing[key]) < _MAX_RULES_PER_KEY:
                    self._showing[key].append(rule)


def _keys(compound: str) -> frozenset[str]:
    return frozenset(key if key[0] in ".#" else key.lower() for key in _KEY.findall(compound)) or frozenset("*")


def _matches(rule: _CssRule, element: Node) -> bool:
    if not rule.steps[0][0] <= element.keys:
        return False
    ancestor, budget = element.parent, _MAX_ANCESTORS
    for keys, direct in rule.steps[1:]:
        while ancestor and not direct and budget and not keys <= ancestor.keys:
            ancestor, budget = ancestor.parent, budget - 1
        if ancestor is None or not keys <= ancestor.keys:
            return False
        ancestor = ancestor.parent
    return True


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """The selectors and the body of each rule that a screen obeys."""
    pieces = re.split("([{}])", _COMMENT.sub("", sheet))
    opened: list[tuple[str, bool]] = []
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            head = text.rpartition(";")[2].strip()
            outer, obeyed = opened[-1] if opened else ("@layer", True)
            grouping = outer.startswith(("@layer", "@supports")) or (outer[:6] == "@media" and _is_screen(outer[6:]))
            opened.append((head, obeyed and grouping))
        elif opened:
            head, obeyed = opened.pop()
            if obeyed and not head.startswith("@"):
                yield head, text


def _is_screen(queries: str) -> bool:
    for query in queries.lower().split(","):
        widths = [(bound, float(size) * (1 if unit == "px" else 16)) for bound, size, unit in _WIDTH.findall(query)]
        fits = all((pixels <= _SCREEN_PIXELS) == (bound == "min") for bound, pixels in widths)
        if fits and set(_WIDTH.sub("", query).split()) <= {"only", "screen", "all", "and"}:
            return True
    return False


def _declarations(body: str) -> dict[str, str]:
    """The properties that matter here. The name of an `!important` one starts with `!`."""
    found: dict[str, str] = {}
    for declaration in body.lower().split(";"):
        name, _, value = declaration.partition(":")
        if _PROPERTY.fullmatch(name := name.strip()):
            value, important, _ = value.partition("!")
            found[important + _SYNONYMS.get(name, name)] = value.strip()
    return found
