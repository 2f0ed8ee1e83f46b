"""As much of CSS as changes what a page says, as a desktop browser would apply it.

It knows `style` attributes and the rules in the file. Those that select by tag, class, id, attribute and ancestry are
matched as the page is parsed. For the others, it is parsed once before.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from .selection import Selector

Declarations = Mapping[str, str]

_SCREEN_PIXELS = 1280
_PROPERTY = re.compile(
    r"display|visibility|text-decoration(-line)?|vertical-align|position|top|bottom|float|font(-size)?|color"
    r"|background(-color|-image)?|(margin|padding)(-left|-right)?|(text|box)-shadow|-webkit-text-stroke(-width)?"
    r"|font-family|list-style(-type)?|content|counter-(reset|increment|set)"
)
_COLOURS = ("font-size", "color", "background", "background-color", "background-image", "text-shadow", "box-shadow")
_HIDING = frozenset(["display", "visibility", "text-decoration"])
"""The properties that are worth that first parse. A colour is not, since a column or an implied body may be behind."""
_SYNONYMS = {"text-decoration-line": "text-decoration", "font": "font-size", "list-style": "list-style-type"}
_SYNONYMS |= dict.fromkeys(("-webkit-text-stroke", "-webkit-text-stroke-width"), "text-shadow")
_SHEET = re.compile(
    r"<!--(?:-?>|.*?(?:-->|\Z))"
    r"|<link\b(?=[^<>]*stylesheet)(?P<link>[^<>]*)"
    r"|<(?:(?P<style>style)|script|noscript|template|textarea)(?![\w-])(?P<own>[^<>]*)(?<!/)>"
    r"(?P<text>(?:[^<]++|<(?!/(?:(?(style)style|(?:script|noscript|template|textarea)))))*+)",
    re.IGNORECASE | re.DOTALL,
)
"""A sheet or a link to one, or a stretch of the page in which a browser would not obey either."""
_HREF = re.compile(r"""\bhref\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]+)["']?\s*\)?([^;{]*)""", re.IGNORECASE)
_GENERATED = re.compile(r"::?(before|after|marker)$", re.IGNORECASE)
_CONDITION = re.compile(r"(?<!:):[\w-]+(?:\((?:[^()]|\([^()]*\))*\))?|\[[^\]]*\]|[^\s>+~]*\s*[+~]")
_WHEN_USED = re.compile(":(?:hover|focus|active|target|invalid)")
_SAYS = re.compile(r"""(?:var|attr|counters?)\(|["'](?:\\[0-9a-fA-F]+ ?|[^"'\w+−%$€£])*+[\w+−%$€£]""")
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_BY_ATTRIBUTE = re.compile(r"""\[\s*([\w|:\U000f003a-]+)\s*(?:~?=\s*["']?([\w-]+)["']?\s*)?\]""")
_DECLARATION = re.compile(r"""(?:"[^"]*"|'[^']*'|[^;])+""")
_ENCLOSED = re.compile(r"\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\]")
_SELECTOR = re.compile(f"(?:{_ENCLOSED.pattern}|[^,])++")
_UNLESS_MARKED = re.compile(r":not\(\s*[.\[]")
"""As in `.answer:not(.open)`, where a script sets the class."""
_MAX_SHEETS = 256
_MEDIA = re.compile(r"""\bmedia\s*=\s*["']?([^"']*)""", re.IGNORECASE)
_RESTYLED = re.compile(r"<script\b[^<>]*\bsrc\b", re.IGNORECASE)
_SCHEME = re.compile(r"<meta\b[^<>]*color-scheme", re.IGNORECASE)
_DARK_SCHEME = re.compile(r"(?<!-)color-scheme\s*:\s*(?:only )?dark")
_COMMENT = re.compile(rf"({_STRING})|/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
_BRACES_ESCAPED = str.maketrans({"{": "\\7b ", "}": "\\7d ", ";": "\\3b "})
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


def says_something(content: str) -> bool:
    return _SAYS.search(content) is not None


def unescaped(text: str) -> str:
    return (
        _ESCAPE.sub(lambda code: chr(min(int(code[1], 16), sys.maxunicode)) if code[1] else code[2], text)
        .encode(errors="replace")
        .decode()
    )


class StyleSheet:
    def __init__(self, page: str, linked: Callable[[str], str | None]) -> None:
        """`linked` gives the text of a sheet that is in the file."""
        self._rules: defaultdict[str, list[_CssRule]] = defaultdict(list)
        self._showing: defaultdict[str, list[_CssRule | None]] = defaultdict(list)
        """By each key of the element, the rules that show it. None is one whose selector is not understood."""
        self.attributes: set[str] = set()
        """Those by which any rule selects."""
        self._generated: defaultdict[tuple[str, str], list[_CssRule]] = defaultdict(list)
        self._selector = Selector(page, _UNESCAPED)
        self.picked: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
        """By an element's number, a key for each rule that was found to select it before the page is read."""
        self.knows_colours = not _RESTYLED.search(page)
        """No rule that it lacks or cannot apply may colour or size the text."""
        self._linked, self._links, self.lacks_a_sheet = linked, set[str](), False
        sheets = [sheet for found in _SHEET.finditer(page) for sheet in self._sheets_at(found)]
        self.is_dark = any(_DARK_SCHEME.search(text) for text, _ in sheets) or bool(_SCHEME.search(page))
        self.knows_colours &= not (self.is_dark or self.lacks_a_sheet)
        for order, (selectors, own, applies) in enumerate(rule for sheet in sheets for rule in _telling(*sheet)):
            for selector in selectors:
                self._add(selector.strip(), own, order, sure=applies is _Applies.SURELY)

    def _sheets_at(self, found: re.Match[str]) -> Iterator[tuple[str, _Applies]]:
        applies = _applies(",".join(_MEDIA.findall(found["link"] or found["own"] or "")) or "all")
        if found["style"]:
            yield from self._with_imports(found["text"], applies)
        elif found["link"] and "alternate" not in found["link"].lower():
            yield from self._at_link("".join(next(iter(_HREF.findall(found["link"])), "")), applies)

    def _at_link(self, link: str, applies: _Applies) -> Iterator[tuple[str, _Applies]]:
        if applies and link not in self._links:
            self._links.add(link)
            text = self._linked(link) if len(self._links) <= _MAX_SHEETS else None
            self.lacks_a_sheet |= text is None and "//fonts." not in link
            yield from self._with_imports(text or "", applies)

    def _with_imports(self, text: str, applies: _Applies) -> Iterator[tuple[str, _Applies]]:
        for link, media in _IMPORT.findall(text):
            yield from self._at_link(link, min(applies, _applies(media.strip() or "all")))
        yield text, applies

    def node(self, tag: str, attributes: Mapping[str, str], picked: tuple[str, ...], parent: CssNode | None) -> CssNode:
        keys = ["*", tag, *picked, *(f".{name}" for name in attributes.get("class", "").split())]
        keys += [f"#{attributes['id']}"] if "id" in attributes else ()
        for name in self.attributes.intersection(attributes):
            keys += (_as_class(name, word).translate(_UNESCAPED) for word in ("", *attributes[name].split()))
        return CssNode(frozenset(keys), parent)

    def generated(self, element: CssNode, side: str) -> Declarations:
        """The style of what is set `before` or `after` it."""
        rules = [
            rule for key in element.keys for rule in self._generated.get((side, key), ()) if _matches(rule, element)
        ]
        return _cascaded(rules, "")

    def may_say_more(self, element: CssNode, *, has_text: bool) -> bool:
        """Whether a rule that is not understood may give it text or count it, or take away the text that it has."""
        rules = (rule for key in element.keys for rule in self._generated.get(("", key), ()) if _matches(rule, element))
        return any(has_text or rule.declarations.get("content") not in ("none", "normal") for rule in rules)

    def _add_generated(self, selector: str, side: str, declarations: Declarations, order: int) -> None:
        """One that is not understood is kept without its conditions, under no side."""
        parts = (selector + "*" * (selector[-1:] in " >")).replace(">", " > ").split()
        if not (side in ("before", "after") and (rule := _rule(parts, declarations, order))):
            content = declarations.get("content", "")
            tells = content in ("none", "normal") or _SAYS.search(content) or "counter-increment" in declarations
            parts, side = [_CONDITION.sub("", each) or "*" for each in parts if each not in "+~"], ""
            rule = _rule(parts, declarations, order) if tells and not _WHEN_USED.search(selector) else None
        if rule and rule.steps:
            rules = self._generated[side, _rarest(rule.steps[0][0])]
            rules += [rule] * (len(rules) < _MAX_RULES_PER_KEY)

    def style(self, element: CssNode, inline: str) -> Declarations:
        rules = [rule for key in element.keys for rule in self._rules.get(key, ()) if _matches(rule, element)]
        return _cascaded(rules, inline)

    def may_show(self, element: CssNode) -> bool:
        """Whether a rule would show it in another state: hovered over, say, or with a class that a script adds."""
        return any(
            rule is None or not _matches(rule, element) for key in element.keys for rule in self._showing.get(key, ())
        )

    def _add(self, selector: str, declarations: Declarations, order: int, *, sure: bool) -> None:
        self.attributes.update(
            name.translate(_UNESCAPED).replace("|", ":") for name, _ in _BY_ATTRIBUTE.findall(selector)
        )
        written, selector = selector, _BY_ATTRIBUTE.sub(lambda each: _as_class(each[1], each[2] or ""), selector)
        side = _GENERATED.search(selector)
        if side or not selector or "::" in selector:
            self.knows_colours &= not any("background" in name for name in declarations)
            if side and sure:
                self._add_generated(selector[: side.start()], side[1].lower(), declarations, order)
            return
        parts = selector.replace(">", " > ").split()
        rule = _rule(parts, declarations, order) if sure else None
        own = _keys(re.split(r"[\s>+~]", _ENCLOSED.sub("", selector))[-1].partition(":")[0])
        rules = self._rules[_rarest(own)]
        if rule and rule.steps and len(rules) < _MAX_RULES_PER_KEY:
            rules.append(rule)
        else:
            rule = self._add_picked(written, declarations, order, sure=sure)
            if sure and not rule and "counter-increment" in declarations:
                self._add_generated(selector, "", declarations, order)
            self.knows_colours &= not any(name.lstrip("!") in _COLOURS for name in declarations)
        shown = {name.lstrip("!"): value for name, value in declarations.items()}
        if shown.get("display", "none") != "none" or shown.get("visibility") == "visible":
            for key in [key for key in own if key[0] in "#."] or (own if rule is None else ()):
                if len(self._showing[key]) < _MAX_RULES_PER_KEY:
                    self._showing[key].append(rule)

    def _add_picked(self, selector: str, declarations: Declarations, order: int, *, sure: bool) -> _CssRule | None:
        hides = sure and not _HIDING.isdisjoint(name.lstrip("!") for name in declarations)
        if not hides or _WHEN_USED.search(selector) or not (found := self._selector.select(selector)):
            return None
        key = f"{order} {selector}"
        ids, classes, tags = found.specificity
        rule = _CssRule((ids, classes, ids + classes + tags, order), ((frozenset([key]), False),), declarations)
        self._rules[key].append(rule)
        if _UNLESS_MARKED.search(selector):
            self._showing[key].append(None)
        for number in found.numbers:
            self.picked[number] += (key,) * (len(self.picked[number]) < _MAX_RULES_PER_KEY)
        return rule


def _cascaded(rules: list[_CssRule], inline: str) -> Declarations:
    if not rules and not inline:
        return {}
    layers = [*(rule.declarations for rule in sorted(rules, key=lambda rule: rule.rank)), declarations(inline)]
    merged = {name: value for layer in layers for name, value in layer.items()}
    return merged | {name[1:]: value for name, value in merged.items() if name[0] == "!"}


def _rarest(keys: frozenset[str]) -> str:
    return min(keys, key=lambda key: (key[0] not in "#.", key))


def _rule(parts: list[str], declarations: Declarations, order: int) -> _CssRule | None:
    if not all(part == ">" or _COMPOUND.fullmatch(part) for part in parts):
        return None
    steps = [(_keys(part), parts[index + 1 : index + 2] == [">"]) for index, part in enumerate(parts) if part != ">"]
    kinds = [key[0] for keys, _ in steps for key in keys if key != "*"]
    return _CssRule((kinds.count("#"), kinds.count("."), len(kinds), order), tuple(steps[::-1]), declarations)


def _as_class(attribute: str, word: str) -> str:
    """A test of an attribute, as one of a class that no page has."""
    name = attribute.replace("|", ":").replace(":", chr(_ESCAPED + ord(":")))
    return f".{name}{chr(_ESCAPED + ord('='))}{word}"


@lru_cache(maxsize=16)
def _telling(sheet: str, applies: _Applies) -> list[tuple[list[str], Declarations, _Applies]]:
    """The rules that say anything of the text. A book's chapters share their sheets."""
    rules = ((names, declarations(";".join(bodies)), own) for names, bodies, own in _rules(sheet, applies) if own)
    return [rule for rule in rules if rule[1]]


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
    pieces = re.split("([{}])", _COMMENT.sub(lambda own: (own[1] or "").translate(_BRACES_ESCAPED), sheet))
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
            rules.append((_SELECTOR.findall(_ESCAPE.sub(_as_letter, head)), bodies, applies))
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


def declarations(body: str) -> dict[str, str]:
    """The properties that matter here. The name of an `!important` one starts with `!`."""
    found: dict[str, str] = {}
    for declaration in _DECLARATION.findall(body):
        name, _, value = declaration.partition(":")
        if _PROPERTY.fullmatch(name := name.strip().lower()):
            value, important, _ = value.partition("!important" if name == "content" else "!")
            found[important[:1] + _SYNONYMS.get(name, name)] = (value if name == "content" else value.lower()).strip()
    return found
