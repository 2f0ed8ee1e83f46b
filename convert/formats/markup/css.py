"""As much of CSS as changes what a page says, as a desktop browser would apply it.

It knows `style` attributes, and the rules of `<style>` elements that select by tag, class, id and ancestry.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

Declarations = Mapping[str, str]

_SCREEN_PIXELS = 1280
_PROPERTY = re.compile(
    r"display|visibility|text-decoration(-line)?|vertical-align|position|top|bottom|float|font(-size)?|color"
    r"|background(-color|-image)?|(margin|padding)(-left|-right)?|(text|box)-shadow|-webkit-text-stroke(-width)?"
)
_COLOURS = ("font-size", "color", "background", "background-color", "background-image", "text-shadow", "box-shadow")
_SYNONYMS = {"text-decoration-line": "text-decoration", "font": "font-size"}
_SYNONYMS |= dict.fromkeys(("-webkit-text-stroke", "-webkit-text-stroke-width"), "text-shadow")
_SHEET = re.compile(
    r"<!--(?:-?>|.*?(?:-->|\Z))"
    r"|<(?:(style)|script|noscript|template|textarea)(?![\w-])([^<>]*)(?<!/)>"
    r"((?:[^<]++|<(?!/(?:(?(1)style|(?:script|noscript|template|textarea)))))*+)",
    re.IGNORECASE | re.DOTALL,
)
"""A `<style>` element, or a stretch of the page in which a browser would not obey one."""
_MEDIA = re.compile(r"""\bmedia\s*=\s*["']?([^"']*)""", re.IGNORECASE)
_RESTYLED = re.compile(r"<(?:link\b[^<>]*stylesheet|script\b[^<>]*\bsrc\b|meta\b[^<>]*color-scheme)", re.IGNORECASE)
_DARK_SCHEME = re.compile(r"(?<!-)color-scheme\s*:\s*(?:only )?dark")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
_WIDTH = re.compile(r"\(\s*(min|max)-width\s*:\s*(\d{1,5}(?:\.\d+)?)(px|r?em)\s*\)")
_OTHER_MEDIUM = re.compile(r"\s*(?:only\s+)?(?:print|speech)\b|.*prefers-color-scheme\s*:\s*dark", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6}) ?|(.))")
_ESCAPED = 0xF0000
"""Added to the code of an escaped sign, so that it passes for a letter while its selector is taken apart."""
_UNESCAPED = {_ESCAPED + code: code for code in range(128)}
_NAME = r"[\w\U000f0000-\U000f007f-]"
_COMPOUND = re.compile(rf"(?:\*|[a-zA-Z][\w-]*+)?(?:[.#]{_NAME}++)*+")
_KEY = re.compile(f"[.#]?{_NAME}+")
_MAX_RULES_PER_KEY = 200
_MAX_ANCESTORS = 40
"""These two bound the work for one element."""


class CssNode(NamedTuple):
    """An element, as selectors see it."""

    keys: frozenset[str]
    """Its tag, its `.classes` and its `#id`."""
    parent: "CssNode | None"


class _Applies(IntEnum):
    """Whether a screen obeys a rule. One that it may obey hides nothing, but may show or colour what it selects."""

    NEVER = 0
    MAYBE = 1
    SURELY = 2


class _CssRule(NamedTuple):
    rank: tuple[int, int, int, int]
    steps: tuple[tuple[frozenset[str], bool], ...]
    """From the element outwards: the keys to have, and whether the step before must be a child of this one."""
    declarations: Declarations


def node(tag: str, attributes: Mapping[str, str], parent: CssNode | None) -> CssNode:
    classes = (f".{name}" for name in attributes.get("class", "").split())
    return CssNode(frozenset(["*", tag, *classes, *([f"#{attributes['id']}"] if "id" in attributes else ())]), parent)


class StyleSheet:
    def __init__(self, page: str) -> None:
        self._rules: defaultdict[str, list[_CssRule]] = defaultdict(list)
        self._showing: defaultdict[str, list[_CssRule | None]] = defaultdict(list)
        """By each key of the element, the rules that show it. None is one whose selector is not understood."""
        sheets = [(found[3], _MEDIA.findall(found[2])) for found in _SHEET.finditer(page) if found[1]]
        self.knows_colours = not (
            _RESTYLED.search(page) or any("@import" in text or _DARK_SCHEME.search(text) for text, _ in sheets)
        )
        """No rule that it lacks or cannot apply may colour or size the text."""
        rules = (rule for text, media in sheets for rule in _rules(text, _applies(",".join(media) or "all")))
        for order, (selectors, bodies, applies) in enumerate(rules):
            if applies and (declarations := _declarations(";".join(bodies))):
                for selector in selectors:
                    self._add(selector.strip(), declarations, order, sure=applies is _Applies.SURELY)

    def style(self, element: CssNode, inline: str) -> Declarations:
        rules = [rule for key in element.keys for rule in self._rules.get(key, ()) if _matches(rule, element)]
        if not rules and not inline:
            return {}
        layers = [*(rule.declarations for rule in sorted(rules, key=lambda rule: rule.rank)), _declarations(inline)]
        merged = {name: value for layer in layers for name, value in layer.items()}
        return merged | {name[1:]: value for name, value in merged.items() if name[0] == "!"}

    def may_show(self, element: CssNode) -> bool:
        """Whether a rule would show it in another state: hovered over, say, or with a class that a script adds."""
        return any(
            rule is None or not _matches(rule, element) for key in element.keys for rule in self._showing.get(key, ())
        )

    def _add(self, selector: str, declarations: Declarations, order: int, *, sure: bool) -> None:
        parts = selector.replace(">", " > ").split()
        if not parts or "::" in selector or selector.endswith((":before", ":after")):
            self.knows_colours &= not any("background" in name for name in declarations)
            return
        rule = None
        if sure and all(part == ">" or _COMPOUND.fullmatch(part) for part in parts):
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
    keys = (key.translate(_UNESCAPED) if key[0] in ".#" else key.lower() for key in _KEY.findall(compound))
    return frozenset(keys) or frozenset("*")


def _as_letter(escape: re.Match[str]) -> str:
    code = int(escape[1], 16) if escape[1] else ord(escape[2])
    return chr(_ESCAPED + code if _ESCAPED + code in _UNESCAPED else min(code, sys.maxunicode))


def _matches(rule: _CssRule, element: CssNode) -> bool:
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


def _rules(sheet: str, applies: _Applies) -> list[tuple[list[str], list[str], _Applies]]:
    """The selectors and the stretches of declarations of each rule. A nested one may select anything."""
    pieces = re.split("([{}])", _COMMENT.sub("", sheet))
    rules: list[tuple[list[str], list[str], _Applies]] = []
    opened: list[tuple[list[str], bool, _Applies]] = [([], False, applies)]
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        bodies, nested, applies = opened[-1]
        body, _, head = text.rpartition(";") if brace == "{" else (text, "", "")
        bodies.append(body)
        if brace == "}":
            del opened[max(1, len(opened) - 1) :]
            continue
        grouping = (head := head.strip()).startswith("@")
        applies = min(applies, _group_applies(head.lower()) if grouping else applies)
        opened.append((bodies := [], nested or not grouping, applies))
        if nested:
            rules.append((["*"], bodies, min(applies, _Applies.MAYBE)))
        elif not grouping:
            rules.append((_ESCAPE.sub(_as_letter, head).split(","), bodies, applies))
    return rules


def _group_applies(head: str) -> _Applies:
    if head.startswith("@media"):
        return _applies(head.removeprefix("@media"))
    if head.startswith(("@container", "@scope", "@supports not")):
        return _Applies.MAYBE
    return _Applies.SURELY if head.startswith(("@layer", "@supports")) else _Applies.NEVER


def _applies(queries: str) -> _Applies:
    found = _Applies.NEVER
    for query in queries.lower().split(","):
        widths = [(bound, float(size) * (1 if unit == "px" else 16)) for bound, size, unit in _WIDTH.findall(query)]
        fits = all((pixels <= _SCREEN_PIXELS) == (bound == "min") for bound, pixels in widths)
        words = set(_WIDTH.sub("", query).split())
        if fits and words <= {"only", "screen", "all", "and"}:
            return _Applies.SURELY
        if "not" in words or (fits and not _OTHER_MEDIUM.match(query)):
            found = _Applies.MAYBE
    return found


def _declarations(body: str) -> dict[str, str]:
    """The properties that matter here. The name of an `!important` one starts with `!`."""
    found: dict[str, str] = {}
    for declaration in body.lower().split(";"):
        name, _, value = declaration.partition(":")
        if _PROPERTY.fullmatch(name := name.strip()):
            value, important, _ = value.partition("!")
            found[important + _SYNONYMS.get(name, name)] = value.strip()
    return found
