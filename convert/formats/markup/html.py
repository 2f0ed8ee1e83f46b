"""HTML as blocks, built from the parser's events so that every piece of text lands in one. Nothing is fetched."""

import re
from base64 import b64decode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from ....contract import limits
from ....contract.page.blocks import Block, BlockKind, Run
from ....contract.request import media
from ..office import marks, stops
from ..office.content import BULLET, Content, EmbeddedPicture, Item, Noted, plain
from ..office.marks import Look
from ..office.numbering import ordinal
from ..office.package import whole_number
from ..office.runs import tidy
from .appearance import Appearance, Appearances
from .html_table import HtmlTable
from .mathml import Formula

_BLOCKS = frozenset(
    re.split(r"\s+", """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section summary
    table tbody td text textarea tfoot th thead title tr ul""")
)  # fmt: skip
_UNSHOWN = frozenset(["script", "style", "template", "iframe", "xml", "metadata"])
_STYLES = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em", "cite", "var", "dfn"), "italic"),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), "code"),
}
_KINDS: dict[str, BlockKind] = {"blockquote": "quote", "pre": "code", "li": "list_item", "title": "margin"}
_EMBEDDED = {
    **dict.fromkeys(("iframe", "frame"), Noted.OUTSIDE),
    **dict.fromkeys(("object", "embed"), Noted.OBJECT),
    **dict.fromkeys(("video", "audio"), Noted.MEDIA),
}
_NUMBERINGS = {"a": "lower_alpha", "A": "upper_alpha", "i": "lower_roman", "I": "upper_roman"}
_HEADING = re.compile("h[1-6]")
_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_INLINE_PICTURE = re.compile(r"data:[^,]*;base64,", re.IGNORECASE)
_XML_WORKBOOK = re.compile(r"<Workbook\s[^<]*schemas-microsoft-com:office:spreadsheet")
"""Its `HtmlTable` element makes it pass for HTML, whose parser would run its cells together."""
_SHIFTED = Look.RAISED | Look.LOWERED
_MOST_HIDDEN_SHARE = 0.5
_SHELL_CHARACTERS = 40
"""A page with scripts or frames and less text than this is only the shell of what a browser would show."""


@dataclass
class _List:
    depth: int
    numbering: str | None = None
    number: int = 1
    marker: str | None = None
    """The marker of the item in hand, until one of its paragraphs takes it."""


@dataclass
class _Menu:
    """A `<select>`, which shows only what is chosen."""

    multiple: bool
    options: list[tuple[bool, list[str]]] = field(default_factory=list)

    def value(self) -> str:
        chosen = [text for selected, text in self.options if selected]
        if not self.multiple:
            chosen = chosen[-1:] or [text for _, text in self.options[:1]]
        return ", ".join("".join(text).strip() for text in chosen)


class _Place(NamedTuple):
    items: list[Item]
    entries: _List
    seen: Appearance
    style: Mapping[str, Any] = {}
    kind: BlockKind = "paragraph"
    level: int | None = None
    shown: bool = True
    own: bool = True
    """False inside what is shown only where scripts or frames are not."""
    table: HtmlTable | None = None
    menu: _Menu | None = None
    option: list[str] | None = None
    """Takes the text of the option in hand."""


def read(page: str, pictures: Callable[[str], EmbeddedPicture | None] | None = None) -> Content:
    """A page's blocks. `pictures` finds those of a book's chapter; a lone page has only those written into it."""
    if _XML_WORKBOOK.search(page, 0, media.HEAD_BYTES):
        raise stops.unsupported("an XML Spreadsheet 2003 workbook")
    events = _Events(Appearances(page), pictures)
    parser = etree.HTMLParser(target=events, encoding="utf-8", huge_tree=True)  # pyright: ignore
    etree.fromstring(page.encode() or b" ", parser)
    return events.content


class _Events:
    def __init__(self, appearances: Appearances, pictures: Callable[[str], EmbeddedPicture | None] | None) -> None:
        self.content = Content()
        self._pictures = pictures
        self._appearances = appearances
        self._places = [_Place(self.content.items, _List(-1), appearances.root)]
        self._runs: list[Run] = []
        self._after: list[Item] = []
        self._formula: Formula | None = None
        self._characters = self._hidden_characters = 0
        self._active = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._places) > limits.MAX_HTML_DEPTH:
            raise stops.too_large(f"nests its elements deeper than the limit of {limits.MAX_HTML_DEPTH:,}")
        place = self._places[-1]
        if self._formula is None and place.shown and place.option is None:
            place = place._replace(seen=self._appearances.of(tag, attributes, place.seen, inline=tag not in _BLOCKS))
            if place.seen.folded:
                self.content.seen[Noted.FOLDED] += 1
            self._part(tag, place)
        if self._formula is None and place.shown and tag.rpartition(":")[2] == "math":
            self._formula = Formula()
        if self._formula is not None:
            self._formula.start(tag, attributes)
        elif place.menu and tag == "option":
            place.menu.options.append(("selected" in attributes, text := []))
            place = place._replace(option=text)
        elif place.shown and tag == "select":
            place = place._replace(menu=_Menu("multiple" in attributes))
        elif place.shown:
            if tag in _BLOCKS:
                self._flush()
                place = self._open_block(tag, attributes, place)
            place = self._open_inline(tag, attributes, place)
        self._places.append(place)

    def end(self, tag: str) -> None:
        if self._formula is not None:
            if (latex := self._formula.end()) is not None:
                self._runs.append(Run(text=latex, math=True))
                self._formula = None
        elif tag == "select" and (menu := self._places[-1].menu):
            self.data(f" {menu.value()} ")
        elif tag in _BLOCKS and self._places[-1].shown and self._places[-1].option is None:
            self._flush()
            if tag == "table" and (table := self._places[-1].table):
                self._places[-2].items.extend(table.items())
        elif self._places[-1].shown and self._places[-1].option is None:
            self._part(tag, self._places[-1])
        if len(self._places) > 1:
            self._places.pop()

    def data(self, text: str) -> None:
        place = self._places[-1]
        if self._formula is not None:
            self._formula.data(text)
        elif place.option is not None:
            place.option.append(text)
            self.content.charge(1)
        elif place.shown:
            if place.kind != "code":
                text = _SPACE.sub(" ", text)
                if not self._runs or self._runs[-1].text[-1] in " \n":
                    text = text.lstrip(" ")
            if text := text.replace("\xad", ""):
                look = place.seen.look(text)
                self._runs.append(Run(text=text, **place.style, **marks.fields(look)))
                self.content.charge(1)
                length = len(text) if place.own and place.kind != "margin" else 0
                self._characters += length
                self._hidden_characters += length if look and Look.HIDDEN in look else 0

    def close(self) -> None:
        self._flush()
        if self._active and self._characters < _SHELL_CHARACTERS and self._pictures is None:
            self.content.doubt = "its text is loaded by scripts or frames, so print it to a PDF from a browser"
        elif self._active and self._hidden_characters > _MOST_HIDDEN_SHARE * self._characters:
            self.content.hidden_doubt = "most of its text is hidden and its scripts may show it, so try --keep-hidden"

    def _part(self, tag: str, place: _Place) -> None:
        """At either end of an inline element, the line break or the gap that its style makes."""
        if tag in _BLOCKS or not self._runs or self._runs[-1].text[-1] == "\n":
            return
        if place.seen.block:
            self._runs.append(Run(text="\n"))
        elif place.seen.apart and self._runs[-1].text[-1] != " " and not place.seen.look("0") & _SHIFTED:
            self._runs.append(Run(text=" "))

    def _open_block(self, tag: str, attributes: Mapping[str, str], place: _Place) -> _Place:
        if tag == "table":
            return place._replace(table=HtmlTable(layout=attributes.get("role") == "presentation"))
        if tag == "tr" and place.table:
            place.table.start_row()
        elif tag in ("td", "th") and place.table:
            self.content.charge(1)
            kind = "margin" if place.kind == "margin" else "paragraph"
            unseen = Look.HIDDEN in place.seen.inherited & ~self._places[-1].seen.inherited
            items = place.table.last_cell(place.items) if unseen else place.table.start_cell(tag, attributes)
            return place._replace(items=items, kind=kind, level=None)
        elif tag in ("main", "article") and place.kind == "margin":
            return place._replace(kind="paragraph")
        elif place.kind == "margin" or (
            self._pictures is None and (tag == "nav" or attributes.get("role") == "navigation")
        ):
            return place._replace(kind="margin", level=None)
        elif tag in ("ul", "ol", "menu", "dir"):
            numbering = _NUMBERINGS.get(attributes.get("type", ""), "decimal") if tag == "ol" else None
            return place._replace(
                entries=_List(place.entries.depth + 1, numbering, whole_number(attributes.get("start")))
            )
        elif _HEADING.fullmatch(tag):
            return place._replace(kind="heading", level=int(tag[1]))
        elif tag == "li" and Look.HIDDEN in place.seen.inherited:
            return place._replace(kind="list_item", level=max(0, place.entries.depth))
        elif tag == "li":
            entries = place.entries
            number = whole_number(attributes.get("value"), entries.number)
            entries.marker, entries.number = (
                ordinal(number, entries.numbering) if entries.numbering else BULLET,
                number + 1,
            )
            return place._replace(kind="list_item", level=max(0, entries.depth))
        elif tag in _KINDS:
            return place._replace(kind=_KINDS[tag], level=None)
        elif place.kind == "heading" and tag in ("p", "section"):
            return place._replace(kind="paragraph", level=None)
        return place

    def _open_inline(self, tag: str, attributes: Mapping[str, str], place: _Place) -> _Place:
        if tag in _STYLES:
            return place._replace(style={**place.style, _STYLES[tag]: True})
        if tag == "a":
            link = attributes.get("href", "").strip()
            inside = link.startswith("#") or (self._pictures is not None and ":" not in link)
            return place._replace(style={**place.style, "link": None if inside else link or None})
        self._active |= tag in ("script", "iframe", "frame")
        if tag == "br":
            self._runs.append(Run(text="\n"))
            self.content.charge(1)
        elif tag in ("img", "image"):
            self._picture(attributes, place)
        elif tag == "input" and (kind := attributes.get("type", "text").lower()) not in ("hidden", "password"):
            box = "☒" if "checked" in attributes else "☐"
            self._stand_in(box if kind in ("checkbox", "radio") else attributes.get("value", ""), place)
        elif tag in ("button", "rt"):
            self.data(" ")
        elif tag in _EMBEDDED:
            self.content.seen[_EMBEDDED[tag]] += 1
        elif tag in ("noscript", "noframes"):
            return place._replace(own=False)
        return place._replace(shown=False) if tag in _UNSHOWN else place

    def _stand_in(self, text: str, place: _Place) -> None:
        """Text that an element's attributes give."""
        self._places.append(place)
        self.data(f" {text} ")
        self._places.pop()

    def _picture(self, attributes: Mapping[str, str], place: _Place) -> None:
        source = next((attributes[name] for name in ("src", "xlink:href", "href") if name in attributes), "")
        if attributes.get("aria-hidden") != "true" and (description := attributes.get("alt", "")) not in source:
            self._stand_in(description, place)
        if Look.HIDDEN in place.seen.inherited:
            return
        if header := _INLINE_PICTURE.match(source):
            self._after.append(EmbeddedPicture(lambda: _decoded(source[header.end() :])))
        elif self._pictures and (picture := self._pictures(source)):
            self._after.append(picture)
        else:
            self.content.seen[Noted.OUTSIDE] += 1

    def _flush(self) -> None:
        place = self._places[-1]
        if place.kind == "code" and (code := "".join(run.text for run in self._runs).strip("\r\n").rstrip()):
            hidden = any(run.hidden for run in self._runs)
            runs = (Run(text=run.text, hidden=run.hidden) for run in self._runs)
            place.items.append(Block(kind="code", runs=tidy(runs)) if hidden else plain("code", code))
        elif runs := tidy(self._runs):
            self.content.charge(1)
            marker = None
            if place.kind == "list_item":
                marker, place.entries.marker = place.entries.marker, None
            place.items.append(Block(kind=place.kind, runs=runs, level=place.level, marker=marker))
        place.items.extend(self._after)
        self._runs, self._after = [], []


def _decoded(text: str) -> bytes:
    try:
        return b64decode(text + "==")
    except ValueError:
        return b""
