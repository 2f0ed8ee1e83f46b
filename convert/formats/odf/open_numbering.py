"""The numbers that a text document shows before its headings and list items."""

import re
from collections.abc import Sequence

from lxml import etree

from ..office import marks
from ..office.content import BULLET
from ..office.numbering import Counters, Level
from ..office.package import Element, attribute, local, whole_number
from .open_styles import TEXT, OpenStyles

_FORMATS = {
    **{"": "none", "a": "lowerAlpha", "A": "upperAlpha", "i": "lowerRoman", "I": "upperRoman", "01": "decimalZero"},
    **{"1st": "ordinal", "One": "cardinalText", "First": "ordinalText", "①": "decimalEnclosedCircle"},
    **{"一": "chineseCounting", "壹": "chineseLegalSimplified", "壱": "japaneseLegal", "甲": "ideographTraditional"},
    **{"子": "ideographZodiac", "ア": "aiueoFullWidth", "ｱ": "aiueo", "イ": "irohaFullWidth", "ｲ": "iroha"},
    **{"１": "decimalFullWidth", "가": "ganada", "ㄱ": "chosung", "일": "koreanCounting", "א": "hebrew1"},
    **{"а": "russianLower", "А": "russianUpper", "α": "greekLower", "Α": "greekUpper", "أ": "arabicAlpha"},
    **{"ก": "thaiLetters", "१": "hindiNumbers"},
}
"""By the first number of the sample that names each."""
_PLACEHOLDER = re.compile(r"(%\d+)%")
_PARAGRAPHS = (TEXT + "p", TEXT + "h")
_DEEPEST_LEVEL = 10


def label(body: Element, sheets: Sequence[Element], styles: OpenStyles) -> None:
    """Plant each marker in its paragraph's text, and take the lists away from around them."""
    found = (style for sheet in sheets for style in sheet.iter(TEXT + "list-style", TEXT + "outline-style"))
    schemes = {attribute(each, "name") if local(each) == "list-style" else None: _levels(each) for each in found}
    _Labeller(schemes, styles).walk(body)
    for saved in list(body.iter(TEXT + "number")):
        if next(saved.iterancestors(TEXT + "numbered-paragraph"), None) is None:
            saved.text = None
    for sheet in sheets:
        etree.strip_elements(sheet, TEXT + "outline-style")
    etree.strip_tags(body, TEXT + "list", TEXT + "list-item", TEXT + "list-header")


class _Labeller:
    def __init__(self, schemes: dict[str | None, dict[int, Level]], styles: OpenStyles) -> None:
        """The scheme of the headings has no name."""
        self._schemes, self._styles = schemes, styles
        self._outline = Counters()
        self._by_id: dict[str, Counters] = {}
        self._by_scheme: dict[str, Counters] = {}

    def walk(self, parent: Element) -> None:
        for child in parent:
            if child.tag == TEXT + "list":
                self._list(child, None, "", 0)
                continue
            if child.tag == TEXT + "h" and self._is_numbered(child):
                depth = min(max(whole_number(attribute(child, "outline-level")), 1), _DEEPEST_LEVEL) - 1
                _plant(child, self._outline.count(self._schemes.get(None, {}), depth, _own_start(child)), depth)
            self.walk(child)

    def _is_numbered(self, heading: Element) -> bool:
        """A style can take a heading out of the outline, by naming no list or another one."""
        scheme = self._scheme_of(heading)
        outlined = scheme is None or (scheme != "" and scheme not in self._schemes)
        return outlined and attribute(heading, "is-list-header") != "true"

    def _scheme_of(self, paragraph: Element | None) -> str | None:
        return self._styles.of("paragraph", attribute(paragraph, "style-name")).get("list-style-name")

    def _list(self, entries: Element, tally: Counters | None, scheme: str, depth: int) -> None:
        scheme = (
            attribute(entries, "style-name", scheme) or self._scheme_of(next(entries.iter(*_PARAGRAPHS), None)) or ""
        )
        if tally is None:
            tally = self._by_id.get(attribute(entries, "continue-list"))
            if tally is None and attribute(entries, "continue-numbering") == "true":
                tally = self._by_scheme.get(scheme)
            tally = self._by_scheme[scheme] = self._by_id[attribute(entries, "id", "?")] = tally or Counters()
        for item in entries:
            numbered = local(item) == "list-item"
            for child in item:
                if child.tag == TEXT + "list":
                    self._list(child, tally, scheme, depth + 1)
                    numbered = False
                    continue
                if child.tag in _PARAGRAPHS:
                    levels = self._schemes.get(attribute(item, "style-override", scheme))
                    if levels is None and child.tag == TEXT + "h":
                        levels, tally = self._schemes.get(None, {}), self._outline
                    if not numbered:
                        marker = ""
                    else:
                        marker = tally.count(levels, depth, _own_start(item)) if levels is not None else BULLET
                    if marker or not numbered:
                        _plant(child, marker, depth)
                    numbered = False
                self.walk(child)


def _plant(paragraph: Element, marker: str, depth: int) -> None:
    paragraph.text = marks.label(marker, depth) + (paragraph.text or "").lstrip()


def _own_start(element: Element) -> int | None:
    return whole_number(start) if (start := attribute(element, "start-value")) else None


def _levels(scheme: Element) -> dict[int, Level]:
    levels: dict[int, Level] = {}
    for entry in scheme:
        number = min(whole_number(attribute(entry, "level")), _DEEPEST_LEVEL)
        if local(entry).endswith(("bullet", "image")):
            levels[number - 1] = Level("bullet", BULLET)
            continue
        written = _FORMATS.get(attribute(entry, "num-format").partition(",")[0], "decimal")
        if attribute(entry, "num-letter-sync") == "true":
            written = written.replace("Alpha", "Letter")
        first = max(0, number - whole_number(attribute(entry, "display-levels")))
        shown = (index for index in range(first, number) if levels.get(index, Level()).format not in ("none", "bullet"))
        numbers = ".".join(f"%{index + 1}" for index in shown)
        pattern = _PLACEHOLDER.sub(r"\1", attribute(entry, "num-list-format"))
        pattern = pattern or attribute(entry, "num-prefix") + numbers + attribute(entry, "num-suffix")
        start = whole_number(attribute(entry, "start-value"))
        levels[number - 1] = Level(written, pattern, start, attribute(entry, "is-legal") == "true")
    return levels
