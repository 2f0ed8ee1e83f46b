"""HTML as blocks, built from the parser's events so that every piece of text lands in one. Nothing is fetched."""

import re
from base64 import b64decode
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from lxml import etree

from ....contract import limits
from ....contract.page.blocks import Block, BlockKind, Run
from ....contract.request import media
from ....text import symbols
from ..office import marks, stops
from ..office.content import Content, EmbeddedPicture, Noted, descriptions, plain
from ..office.marks import Look
from ..office.runs import tidy
from .appearance import Appearance, Appearances
from .generated import NOT_UNDERSTOOD, Generator
from .html_lists import HtmlList, Menu
from .html_table import HtmlItem, HtmlTable, with_rows_joined
from .mathml import Formula

_BLOCKS = frozenset(
    re.split(r"\s+", """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section summary
    table tbody td text textarea tfoot th thead title tr ul""")
)  # fmt: skip
_UNSHOWN = frozenset(["script", "style", "template", "iframe", "xml", "rp"])
_COUNTED = ("ol", "ul", "li")
_OF_A_FORMULA = re.compile("katex|mathjax|mjx|mwe-math", re.IGNORECASE)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_STYLES = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em", "cite", "var", "dfn"), "italic"),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), "code"),
}
_KINDS: dict[str, BlockKind] = {"pre": "code", "title": "margin"}
_EMBEDDED = {
    **dict.fromkeys(("iframe", "frame", "object", "embed"), Noted.OUTSIDE),
    **dict.fromkeys(("video", "audio"), Noted.MEDIA),
}
_ICON = re.compile(r"(?<![a-z])(?:fa|bi|mdi|icon|glyphicon)-")
_UNSURE = "some of its text is white, on a ground that its styles leave unknown, so print it to a PDF from a browser"
_HEADING = re.compile("h[1-6]")
_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_INLINE_PICTURE = re.compile(r"data:[^,]*;base64,", re.IGNORECASE)
_XML_WORKBOOK = re.compile(r"<Workbook\s[^<]*schemas-microsoft-com:office:spreadsheet")
"""Its `HtmlTable` element makes it pass for HTML, whose parser would run its cells together."""
_SHIFTED = Look.RAISED | Look.LOWERED
_DEEPEST_QUOTE = 40
_MOST_HIDDEN_SHARE = 0.5
_SHELL_CHARACTERS = 40
"""A page with scripts or frames and less text than this is only the shell of what a browser would show."""


class PageFiles(NamedTuple):
    """What comes with a page in its book, its mail or its archive."""

    find: Callable[[str], Callable[[], bytes] | None] = lambda link: None
    is_web_page: bool = False
    """It has a site's menus and links, and may be only a shell."""

    def sheet(self, link: str) -> str | None:
        with suppress(stops.Unreadable):
            return load().decode("utf-8-sig", "replace") if (load := self.find(link)) else None


_ALONE = PageFiles(is_web_page=True)


class _Place(NamedTuple):
    items: list[HtmlItem]
    entries: HtmlList
    seen: Appearance
    style: Mapping[str, Any] = {}
    kind: BlockKind = "paragraph"
    level: int | None = None
    shown: bool = True
    own: bool = True
    """False inside what is shown only where scripts or frames are not."""
    table: HtmlTable | None = None
    menu: Menu | None = None
    option: list[str] | None = None
    """Takes the text of the option in hand."""
    quotes: int = 0
    in_drawing: bool = False


def read(page: str, files: PageFiles = _ALONE) -> Content:
    if _XML_WORKBOOK.search(page, 0, media.HEAD_BYTES):
        raise stops.unsupported("an XML Spreadsheet 2003 workbook")
    if page.lstrip("\ufeff \r\n").startswith(("<?xml", "<svg")):
        page = _CDATA.sub(lambda own: own[1].replace("&", "&amp;").replace("<", "&lt;"), page)
    events = _Events(Appearances(page, files.sheet), files)
    parser = etree.HTMLParser(target=events, encoding="utf-8", huge_tree=True)  # pyright: ignore
    etree.fromstring(page.encode() or b" ", parser)
    return events.content


class _Events:
    def __init__(self, appearances: Appearances, files: PageFiles) -> None:
        self.content = Content()
        self._files, self._appearances, self._generator = files, appearances, Generator(self.content)
        self._places = [_Place([], HtmlList(-1), appearances.root)]
        self._opened: list[tuple[Mapping[str, str], int]] = []
        """The attributes of each open element, and how many pieces there were at its start."""
        self._runs: list[Run] = []
        self._after: list[HtmlItem] = []
        self._twin = range(0)
        """The last runs that screen readers pass over. If a formula follows them, they are its picture."""
        self._icon = False
        """The cell in hand has one that says nothing of itself."""
        self._formula: Formula | None = None
        self._characters = self._hidden_characters = 0
        self._active = False
        self._numbers = count()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._places) > limits.MAX_HTML_DEPTH:
            raise stops.too_large(f"nests its elements deeper than the limit of {limits.MAX_HTML_DEPTH:,}")
        place, number = self._places[-1], next(self._numbers)
        if self._formula is None and place.shown and place.option is None:
            seen = self._appearances.of(number, tag, attributes, place.seen, inline=tag not in _BLOCKS)
            place = place._replace(seen=seen)
            if place.seen.folded:
                self.content.seen[Noted.FOLDED] += 1
            self._part(tag, place)
        if self._formula is None and place.shown and tag.rpartition(":")[2] == "math":
            self._formula = Formula()
            if self._twin and self._twin.stop == len(self._runs):
                del self._runs[self._twin.start :]
        if self._formula is not None:
            self._formula.start(tag, attributes)
        elif place.menu and tag == "option":
            place.menu.options.append(("selected" in attributes, text := []))
            place = place._replace(option=text)
        elif place.shown and tag == "select":
            place = place._replace(menu=Menu("multiple" in attributes))
        elif place.shown:
            place = self._open(tag, attributes, place)
        self._places.append(place)
        self._opened.append((attributes, len(self._runs)))

    def _open(self, tag: str, attributes: Mapping[str, str], place: _Place) -> _Place:
        seen, before = place.seen, ""
        if (seen.style or seen.before or seen.may_say_more or tag in _COUNTED) and Look.HIDDEN not in seen.inherited:
            self._generator.count(tag, seen.style, len(self._places))
            before = self._generator.text(seen.before, attributes, len(self._places))
            self.content.doubt = NOT_UNDERSTOOD if seen.may_say_more else self.content.doubt
        if _is_block(tag, place):
            self._flush()
            place = self._open_block(tag, attributes, place, before.strip())
        place = self._open_inline(tag, attributes, place)
        if before and tag != "li":
            self._say(before, place)
        return place

    def _close(self, tag: str, attributes: Mapping[str, str], start: int) -> None:
        place = self._places[-1]
        if place.seen.after and Look.HIDDEN not in place.seen.inherited:
            self.data(self._generator.text(place.seen.after, attributes, len(self._places) - 1))
        if not _is_block(tag, place):
            self._close_inline(tag, attributes, start)
            return
        if tag == "td" and self._icon and not (self._runs or place.items) and place.table and place.table.headed:
            self.data(self.content.mark(Noted.DRAWING))
        self._flush()
        if tag == "table" and place.table:
            self._places[-2].items.extend(place.table.items())
        elif tag == "ol":
            place.entries.end()

    def _close_inline(self, tag: str, attributes: Mapping[str, str], start: int) -> None:
        if tag == "rt":
            self.data(")")
        elif tag == "svg" or attributes:
            is_icon = tag == "svg" or attributes.get("role") == "img" or _ICON.search(attributes.get("class", ""))
            if is_icon and not any(run.text.strip() for run in self._runs[start:]):
                label = attributes.get("aria-label") or attributes.get("title")
                self._icon |= not label
                self.data(f" {label} " if label else "")
            elif _is_a_formulas_picture(tag, attributes):
                self._twin = range(start, len(self._runs))
        self._part(tag, self._places[-1])

    def end(self, tag: str) -> None:
        if self._formula is not None:
            if (latex := self._formula.end()) is not None:
                # Wikipedia hides a formula, and shows a picture of it.
                pictured = any(_OF_A_FORMULA.search(own.get("class", "")) for own, _ in self._opened[-2:])
                hidden = Look.HIDDEN in self._places[-1].seen.inherited and not pictured
                self._runs.append(Run(text=latex, math=True, hidden=hidden))
                self._formula = None
        elif tag == "select" and (menu := self._places[-1].menu):
            self.data(f" {menu.value()} ")
        elif self._opened and self._places[-1].shown and self._places[-1].option is None:
            self._close(tag, *self._opened[-1])
        if self._opened:
            self._places.pop()
            self._opened.pop()
            self._generator.leave(len(self._places))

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
                text = symbols.spelled(text, place.seen.font) if place.seen.font else text
                if place.seen.unsure and place.seen.blends and text.strip() and Look.HIDDEN not in place.seen.inherited:
                    self.content.doubt = _UNSURE
                self._runs.append(Run(text=text, **place.style, **marks.fields(look)))
                self.content.charge(1)
                length = len(text) if place.own and place.kind != "margin" else 0
                self._characters += length
                self._hidden_characters += length if look and Look.HIDDEN in look else 0

    def close(self) -> None:
        self._flush()
        self.content.items += with_rows_joined(self._places[0].items)
        if self._active and self._characters < _SHELL_CHARACTERS and self._files.is_web_page:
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

    def _open_block(self, tag: str, attributes: Mapping[str, str], place: _Place, before: str) -> _Place:
        if tag == "table":
            return place._replace(table=HtmlTable(layout=attributes.get("role") == "presentation"))
        if tag == "tr" and place.table:
            place.table.start_row()
        elif tag in ("td", "th") and place.table:
            self.content.charge(1)
            self._icon = False
            kind = "margin" if place.kind == "margin" else "paragraph"
            unseen = Look.HIDDEN in place.seen.inherited & ~self._places[-1].seen.inherited
            items = place.table.last_cell(place.items) if unseen else place.table.start_cell(tag, attributes)
            return place._replace(items=items, kind=kind, level=None)
        elif tag in ("main", "article") and place.kind == "margin":
            return place._replace(kind="paragraph")
        elif place.kind == "margin" or (
            self._files.is_web_page and (tag == "nav" or attributes.get("role") == "navigation")
        ):
            return place._replace(kind="margin", level=None)
        elif tag in ("ul", "ol", "menu", "dir"):
            style = place.seen.style.get("list-style-type", "")
            return place._replace(entries=HtmlList(place.entries.depth + 1, tag, attributes, style))
        elif _HEADING.fullmatch(tag):
            return place._replace(kind="heading", level=int(tag[1]))
        elif tag == "li" and Look.HIDDEN in place.seen.inherited:
            return place._replace(kind="list_item", level=max(0, place.entries.depth))
        elif tag == "li":
            place.entries.start_item(attributes, place.seen.style.get("list-style-type", ""), before)
            return place._replace(kind="list_item", level=max(0, place.entries.depth))
        elif tag == "blockquote":
            return place._replace(
                kind="quote", level=min(place.quotes, _DEEPEST_QUOTE) or None, quotes=place.quotes + 1
            )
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
            inside = link.startswith("#") or (not self._files.is_web_page and ":" not in link)
            return place._replace(style={**place.style, "link": None if inside else link or None})
        follows_a_formula = bool(self._runs) and self._runs[-1].math
        if tag == "script" and attributes.get("type", "").startswith("math/tex"):
            return place._replace(style={"math": True}, shown=not follows_a_formula)
        if follows_a_formula and _is_a_formulas_picture(tag, attributes):
            return place._replace(shown=False)
        self._active |= tag in ("script", "iframe", "frame")
        if tag == "br":
            self._runs.append(Run(text="\n"))
            self.content.charge(1)
        elif tag in ("img", "image"):
            self._picture(attributes, place)
        elif tag == "input" and (kind := attributes.get("type", "text").lower()) not in ("hidden", "password"):
            box = "☒" if "checked" in attributes else "☐"
            self._stand_in(box if kind in ("checkbox", "radio") else attributes.get("value", ""), place)
        elif tag in ("button", "rt") or (tag == "tspan" and not attributes.keys().isdisjoint(("y", "dy"))):
            self.data("(" if tag == "rt" else " ")
        elif tag == "svg":
            return place._replace(in_drawing=True)
        elif tag in _EMBEDDED:
            held = "srcdoc" in attributes or any(
                attributes.get(name, "").startswith("data:") for name in ("data", "src")
            )
            if held and _EMBEDDED[tag] is Noted.OUTSIDE:
                self._stand_in(self.content.mark(Noted.OBJECT), place)
            else:
                self.content.seen[_EMBEDDED[tag]] += 1
        elif tag in ("noscript", "noframes"):
            return place._replace(own=False)
        return (
            place._replace(shown=False)
            if tag in _UNSHOWN or (place.in_drawing and tag in ("desc", "metadata"))
            else place
        )

    def _stand_in(self, text: str, place: _Place) -> None:
        """Text that an element's attributes give."""
        self._say(f" {text} ", place)

    def _say(self, text: str, place: _Place) -> None:
        self._places.append(place)
        self.data(text)
        self._places.pop()

    def _picture(self, attributes: Mapping[str, str], place: _Place) -> None:
        source = next((attributes[name] for name in ("src", "xlink:href", "href") if name in attributes), "")
        if attributes.get("aria-hidden") != "true" and descriptions([description := attributes.get("alt", "")]):
            self._stand_in(description, place)
        if Look.HIDDEN in place.seen.inherited:
            return
        if header := _INLINE_PICTURE.match(source):
            self._after.append(EmbeddedPicture(lambda: _decoded(source[header.end() :])))
        elif load := self._files.find(source):
            self._after.append(EmbeddedPicture(load))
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
            marker = place.entries.take_marker(place.items) if place.kind == "list_item" else None
            place.items.append(Block(kind=place.kind, runs=runs, level=place.level, marker=marker))
        place.items.extend(self._after)
        self._runs, self._after, self._twin = [], [], range(0)


def _is_block(tag: str, place: _Place) -> bool:
    """A drawing's title is its name, and not the page's."""
    return tag in _BLOCKS and not (tag == "title" and place.in_drawing)


def _decoded(text: str) -> bytes:
    try:
        return b64decode(text + "==")
    except ValueError:
        return b""


def _is_a_formulas_picture(tag: str, attributes: Mapping[str, str]) -> bool:
    return (
        attributes.get("aria-hidden") == "true" and _OF_A_FORMULA.search(tag + attributes.get("class", "")) is not None
    )
