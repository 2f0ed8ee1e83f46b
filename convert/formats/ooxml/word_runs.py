"""What stands within one of Word's paragraphs: text in its styles, fields, symbols, equations and marks of notes."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from ....contract.page.blocks import Block, Run
from ....text import symbols
from ..office import marks, stops
from ..office.content import QUOTED_CHARACTERS, Content, Item, Noted
from ..office.marks import Look
from ..office.package import Element, Relation, attribute, local, references, whole_number
from . import equations, word_fields
from .word_styles import WordRunStyle, WordStyles, is_on

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OF_BLOCKS = frozenset(["p", "tbl", "altChunk", "drawing", "pict", "object", "contentPart", "subDoc", "control"])
_INVISIBLE = dict.fromkeys([0xAD, 0x200B, 0xFEFF]) | dict.fromkeys(b"\t\n\r\xa0", " ")
_MOST_OPEN = 100
"""Fields within fields, and comments over one another."""
_RUBY = ("rubyBase", "rt")
_HEX = re.compile("[0-9A-Fa-f]{1,6}")


@dataclass
class Shared:
    """What all the stories of a document have in common."""

    content: Content
    styles: WordStyles
    on_white: bool
    """No page colour or floating shape may lie behind the text."""
    fields: word_fields.Fields = field(default_factory=word_fields.Fields)
    labels: dict[tuple[str, str], str] = field(default_factory=dict)
    """The number of each footnote and endnote, by its kind and id."""
    commented: dict[str, str] = field(default_factory=dict)
    texts: int = 0
    """How many elements of text have been met."""

    def label(self, kind: str, key: str) -> str:
        return self.labels.setdefault((kind, key), str(len(self.labels) + 1))


@dataclass
class _OpenField:
    style: WordRunStyle
    instruction: str = ""
    has_result: bool = False
    link: str | None = None


class ParagraphReader:
    """Reads a story's paragraphs in turn, since a field or a comment may run over several."""

    def __init__(self, shared: Shared, links: Mapping[str, Relation], blocks: Callable[[Element], list[Item]]) -> None:
        self._shared, self._links, self._blocks = shared, links, blocks
        self._fields: list[_OpenField] = []
        self._comments: dict[str, None] = {}
        self._pieces: list[tuple[str | Run, WordRunStyle, str | None]] = []
        self._after: list[Item] = []
        self._style = ""

    def read(self, paragraph: Element, style: str) -> tuple[list[Run], list[Item]]:
        """Its runs, and the items that hang on it."""
        self._pieces, self._after, self._style = [], [], style
        self._inline(paragraph, WordRunStyle(), None)
        shared, runs = self._shared, []
        level = any(not own.points and isinstance(text, str) and text.strip() for text, own, _ in self._pieces)
        for (own, link), group in groupby(self._pieces, itemgetter(1, 2)):
            look = own.look | Look.HIDDEN * (own.white and shared.on_white and shared.styles.is_on_white(paragraph))
            for is_text, alike in groupby(map(itemgetter(0), group), lambda piece: isinstance(piece, str)):
                if is_text:
                    text = "".join(map(str, alike))
                    shift = marks.shifted(own.points, text) if level and not look & (Look.RAISED | Look.LOWERED) else 0
                    runs.append(
                        marks.run_of(text, look | shift, bold=own.bold, italic=own.italic, code=own.code, link=link)
                    )
                else:
                    runs += [run.but(hidden=Look.HIDDEN in look) for run in alike if isinstance(run, Run)]
        return runs, self._after

    def _add(self, text: str | Run, style: WordRunStyle, link: str | None) -> None:
        if waiting := next((each for each in self._fields[::-1] if not each.has_result), None):
            waiting.instruction += text if isinstance(text, str) else ""
        elif text:
            self._pieces.append((text, style, link or next((each.link for each in self._fields if each.link), None)))
            for key in self._comments if isinstance(text, str) and Look.HIDDEN not in style.look else ():
                said = self._shared.commented.get(key, "") + str(text)
                self._shared.commented[key] = said[:QUOTED_CHARACTERS] + said[QUOTED_CHARACTERS:][-QUOTED_CHARACTERS:]

    def _inline(self, parent: Element, style: WordRunStyle, link: str | None) -> None:
        for child in parent:
            name = local(child)
            if name == "t":
                self._shared.texts += 1
                self._add(symbols.spelled((child.text or "").translate(_INVISIBLE), style.font), style, link)
            elif name == "r":
                own = child[0] if len(child) and local(child[0]) == "rPr" else None
                self._inline(child, self._shared.styles.of_run(own, self._style), link)
            elif name in _CHARACTERS:
                self._add(_CHARACTERS[name], style, link)
            elif name in _OF_BLOCKS:
                items = self._blocks(child)
                self._after += concealed(items) if Look.HIDDEN in style.look else items
            elif not name.endswith("Pr"):
                self._other(name, child, style, link)

    def _other(self, name: str, element: Element, style: WordRunStyle, link: str | None) -> None:
        """An element that is not known is entered, so that any text in it is read."""
        match name:
            case "hyperlink":
                target = self._links.get(next(references(element), ""))
                self._inline(element, style, target.target if target and target.external else None)
            case "fldChar":
                self._field_mark(element, style, link)
            case "instrText" if self._fields:
                self._fields[-1].instruction += element.text or ""
            case "fldSimple" if element.find(".//{*}r") is None:
                self._add(self._worked_out(attribute(element, "instr")), style, link)
            case "fldSimple":
                self._shared.fields.pass_over(attribute(element, "instr"))
                self._inline(element, style, word_fields.link_of(attribute(element, "instr")) or link)
            case "sym" | "symEx" if _HEX.fullmatch(code := attribute(element, "char")):
                sign = (
                    symbols.inserted(int(code, 16), attribute(element, "font"))
                    if len(code) < 5
                    else chr(min(int(code, 16), 0x10FFFF))
                )
                self._add(sign, style, link)
            case "oMath" | "ruby":
                self._shared.texts += sum(1 for _ in element.iter("{*}t"))
                self._add(
                    _ruby(element) if name == "ruby" else Run(text=equations.latex_of(element), math=True), style, link
                )
            case "footnoteReference" | "endnoteReference" if own := _own_mark(element):
                self._shared.labels[name.removesuffix("Reference"), attribute(element, "id")] = own
            case "footnoteReference" | "endnoteReference":
                label = self._shared.label(name.removesuffix("Reference"), attribute(element, "id"))
                self._add(Run(text=label, raised=True), style, None)
            case "commentRangeStart" if len(self._comments) < _MOST_OPEN:
                self._comments[attribute(element, "id")] = None
            case "commentRangeEnd" | "commentReference":
                self._comments.pop(key := attribute(element, "id"), None)
                shown = (
                    text
                    for text, own, _ in self._pieces[-_MOST_OPEN:]
                    if isinstance(text, str) and Look.HIDDEN not in own.look
                )
                self._shared.commented.setdefault(key, "".join(shown))
            case _:
                self._inline(element, style, link)

    def _field_mark(self, mark: Element, style: WordRunStyle, link: str | None) -> None:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._add(_form_value(mark), style, link)
            self._fields.append(_OpenField(style))
            if len(self._fields) > _MOST_OPEN:
                raise stops.too_large(f"nests its fields deeper than the limit of {_MOST_OPEN}")
        elif kind == "separate" and self._fields:
            self._shared.fields.pass_over(self._fields[-1].instruction)
            self._fields[-1].has_result, self._fields[-1].link = True, word_fields.link_of(self._fields[-1].instruction)
        elif self._fields and not (ended := self._fields.pop()).has_result:
            self._add(self._worked_out(ended.instruction), ended.style, link)

    def _worked_out(self, instruction: str) -> str:
        shown = self._shared.fields.shown(instruction)
        is_argument = any(not each.has_result for each in self._fields)
        return shown if shown is not None else "\\" if is_argument else self._shared.content.mark(Noted.FIELD)

    def unclosed(self) -> list[Item]:
        """A field that never ends has taken the text after it for its instruction."""
        return [self._shared.content.unread(Noted.FIELD) for each in self._fields if not each.has_result]


def _own_mark(reference: Element) -> str:
    """The sign that follows a note's reference in place of a number."""
    follows = attribute(reference, "customMarkFollows") in ("1", "true")
    return next((each.text or "" for each in reference.itersiblings("{*}t") if follows), "").strip()


def concealed(items: list[Item]) -> list[Block]:
    def hidden(runs: Iterable[Run]) -> tuple[Run, ...]:
        return tuple(run.but(hidden=True) for run in runs)

    return [
        block.but(
            runs=hidden(block.runs), cells=tuple(c.but(runs=hidden(c.runs or [Run(text=c.text)])) for c in block.cells)
        )
        for block in items
        if isinstance(block, Block)
    ]


def _ruby(ruby: Element) -> str:
    base, gloss = ("".join(t.text or "" for t in ruby.iterfind(f"{{*}}{side}//{{*}}t")) for side in _RUBY)
    return base if ruby.find("{*}rt//{*}vanish") is not None else f"{base}({gloss})"


def _form_value(mark: Element) -> str:
    if (box := mark.find("*/{*}checkBox")) is not None:
        states = [*box.iter("{*}checked"), *box.iter("{*}default")]
        return "☒" if states and is_on(states[0]) else "☐"
    chosen = whole_number(attribute(mark.find(".//{*}ddList/{*}result"), "val"), 0)
    return "".join(attribute(entry, "val") for entry in mark.findall(".//{*}listEntry")[chosen : chosen + 1])
