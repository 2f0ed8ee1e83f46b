"""The elements that a selector picks by their places, or by other tests that the parser's events alone cannot make.

cssselect parses the selector. Its XPath is not used, since that takes quadratic time or worse on a long table.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import cssselect
from cssselect import parser
from lxml import etree

from ....contract import limits

_MOST_STEPS = 20_000_000
"""A step is one test of one element."""
VOID_TAGS = ("embed", "source", "track", "wbr")
"""libxml2 puts what follows one of these inside it."""
_INERT = ("script", "style", "template")
_CHILDREN = {
    "head": ("base", "link", "meta", "noscript", "title", *_INERT),
    "table": ("caption", "col", "colgroup", "tbody", "tfoot", "thead", "tr", *_INERT),
    "tr": ("td", "th", *_INERT),
} | dict.fromkeys(("tbody", "tfoot", "thead"), ("tr", *_INERT))
"""A browser moves any other child elsewhere, and libxml2 does not."""
_VALUE_TESTS: dict[str, Callable[[str, str], bool]] = {
    "exists": lambda own, wanted: True,
    "=": operator.eq,
    "~=": lambda own, wanted: wanted in own.split(),
    "|=": lambda own, wanted: f"{own}-".startswith(f"{wanted}-"),
    "^=": lambda own, wanted: bool(wanted) and own.startswith(wanted),
    "$=": lambda own, wanted: bool(wanted) and own.endswith(wanted),
    "*=": lambda own, wanted: bool(wanted) and wanted in own,
}


class _NotUnderstood(Exception):
    """As `:hover` is, which depends on what the reader does."""


@dataclass(eq=False, slots=True)
class _PlacedTag:
    number: int
    """Its place among the parser's events. An element that only a browser would add has -1."""
    tag: str
    attributes: Mapping[str, str]
    parent: "_PlacedTag | None" = None
    previous: "_PlacedTag | None" = None
    last_child: "_PlacedTag | None" = None
    place: int = 1
    place_of_type: int = 1
    children: Counter[str] = field(default_factory=Counter)
    """By their tags."""

    def position(self, *, of_type: bool, from_end: bool) -> int:
        place = self.place_of_type if of_type else self.place
        if not (from_end and self.parent and self.parent.last_child):
            return place
        return (self.parent.children[self.tag] if of_type else self.parent.last_child.place) + 1 - place


class _TagTree:
    def __init__(self) -> None:
        self.elements: list[_PlacedTag] = []
        self.by_key: defaultdict[str, set[_PlacedTag]] = defaultdict(set)
        self._open: list[_PlacedTag] = []
        self._started = 0
        self._misplaced = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._started > limits.MAX_UNIT_PIECES:
            return
        parent = self._open[-1] if self._open else None
        if parent and parent.tag in VOID_TAGS:
            parent = parent.parent
        self._misplaced |= parent is not None and tag not in _CHILDREN.get(parent.tag, (tag,))
        if tag == "tr" and parent and parent.tag == "table":
            last = parent.last_child
            parent = last if last and last.number < 0 else self._add(_PlacedTag(-1, "tbody", {}, parent))
        self._open.append(self._add(_PlacedTag(self._started, tag, attributes, parent)))
        self._started += 1

    def _add(self, element: _PlacedTag) -> _PlacedTag:
        if parent := element.parent:
            parent.children[element.tag] += 1
            element.previous, parent.last_child = parent.last_child, element
            element.place = element.previous.place + 1 if element.previous else 1
            element.place_of_type = parent.children[element.tag]
        self.elements.append(element)
        classes = (f".{name}" for name in element.attributes.get("class", "").split())
        for key in ("*", element.tag, f"#{element.attributes.get('id', '')}", *classes):
            self.by_key[key].add(element)
        return element

    def end(self, tag: str) -> None:
        del self._open[-1:]

    def close(self) -> None:
        if self._misplaced or self._started > limits.MAX_UNIT_PIECES:
            # The places of its elements are not known.
            self.by_key.clear()


class Selected(NamedTuple):
    numbers: list[int]
    specificity: tuple[int, int, int]


class Selector:
    def __init__(self, page: str, unescaped: Mapping[int, int]) -> None:
        """`unescaped` gives back the signs that stand as letters in the selectors."""
        self._page, self._unescaped, self._steps = page, unescaped, 0

    @cached_property
    def _tree(self) -> _TagTree:
        reader = etree.HTMLParser(target=(tree := _TagTree()), encoding="utf-8", huge_tree=True)  # pyright: ignore
        etree.fromstring(self._page.encode(), reader)
        return tree

    def select(self, selector: str) -> Selected | None:
        """None if it is not understood."""
        try:
            (parsed,) = cssselect.parse(selector)
            if parsed.pseudo_element or not self._tree.by_key:
                return None
            return Selected([each.number for each in self._matching(parsed.parsed_tree)], parsed.specificity())
        except (cssselect.SelectorError, _NotUnderstood, ValueError, RecursionError):
            return None

    def _matching(self, part: Any) -> set[_PlacedTag]:
        if isinstance(part, parser.Element):
            return self._with_key((part.element or "*").lower())
        found = self._matching(part.selector)
        self._spend(len(found))
        match part:
            case parser.Class():
                return found & self._with_key(f".{part.class_name}")
            case parser.Hash():
                return found & self._with_key(f"#{part.id}")
            case parser.Negation():
                return found - self._matching(part.subselector)
            case parser.Matching() | parser.SpecificityAdjustment():
                return found & set[_PlacedTag]().union(*map(self._matching, part.selector_list))
            case parser.CombinedSelector():
                return self._combined(found, part.combinator, self._matching(part.subselector))
        return set(filter(self._attribute_test(part) if isinstance(part, parser.Attrib) else _place_test(part), found))

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise _NotUnderstood

    def _with_key(self, key: str) -> set[_PlacedTag]:
        return self._tree.by_key.get(key.translate(self._unescaped), set())

    def _combined(self, earlier: set[_PlacedTag], combinator: str, later: set[_PlacedTag]) -> set[_PlacedTag]:
        before = operator.attrgetter("parent" if combinator in " >" else "previous")
        if combinator in " ~" and earlier and later:
            self._spend(len(self._tree.elements))
            earlier = set(earlier)
            for each in self._tree.elements:
                if before(each) in earlier:
                    earlier.add(each)
        return {each for each in later if before(each) in earlier}

    def _attribute_test(self, part: parser.Attrib) -> Callable[[_PlacedTag], bool]:
        if part.namespace or part.operator not in _VALUE_TESTS:
            raise _NotUnderstood
        name, test = part.attrib.lower().translate(self._unescaped), _VALUE_TESTS[part.operator]
        wanted = (part.value.value or "").translate(self._unescaped) if part.value else ""
        cased = str.lower if getattr(part, "flag", None) == "i" else str
        return lambda each: name in each.attributes and test(cased(each.attributes[name]), cased(wanted))


def _place_test(part: Any) -> Callable[[_PlacedTag], bool]:
    name = getattr(part, "ident", None) or getattr(part, "name", "")
    if name == "root":
        return lambda each: each.parent is None
    if not name.endswith(("-child", "-of-type")) or not name.startswith(("first-", "last-", "only-", "nth-")):
        raise _NotUnderstood
    step, first = parser.parse_series(part.arguments) if isinstance(part, parser.Function) else (0, 1)
    ends = (False, True) if name.startswith("only") else ("last" in name,)

    def is_at(element: _PlacedTag) -> bool:
        offsets = (element.position(of_type=name.endswith("type"), from_end=end) - first for end in ends)
        return all(offset % step == 0 and offset * step >= 0 if step else offset == 0 for offset in offsets)

    return is_at
