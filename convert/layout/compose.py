"""Paragraphs to blocks: lists and their depths, code, footnotes and the headings that the file declares."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise, takewhile
from statistics import median
from typing import TypedDict

from ...contract.page.blocks import Block, Box, Edge, Run
from ...text.markers import BULLETS
from ...text.wording import DIVISION_WORDS
from ..page.geometry import rounded, union
from ..page.page_text import Span
from ..page.pieces import Piece
from ..page.tokens import sliced, tokens
from .inline import runs_of
from .paragraphs import Paragraph

_MAX_HEADING_LINES = 4
_MAX_ADDRESS_LINE_CHARACTERS = 40
_MAX_INDENT_SPACES = 120
_NOTE_LABEL = re.compile(r"(\d{1,3}(?!\d)|[*†‡§¶]{1,3})[.)]?\s*(?=\S)")
_NUMBERING = re.compile(rf"^(?:(?:{DIVISION_WORDS})\s+\w{{1,4}}\b|第.{{1,3}}章|[a-z]?[\d.]+\s|[a-z]\s)")
_BODY_SIZE_EXPONENT = 4
_INDENT_EMS = 0.6
_LARGER_RATIO, _SMALLER_RATIO = 1.05, 0.95
_LARGER_THAN_A_HEADER = 1.15
"""On a page of code or notes, the running header is a little larger than the rest."""
_NOTE_LABEL_CHARACTERS = 5
_NESTING_EMS = 0.7


class Composer:
    """Takes one page's paragraphs in reading order."""

    def __init__(self, lines: list[Piece], outline: Sequence[tuple[int, str]]) -> None:
        self._titles = {key: level for level, title in reversed(outline) for key in _title_keys(title)}
        raised = [(line.spans, at) for line in lines for at, span in enumerate(line.spans) if span.raised and at]
        self._cited = {spans[at].text.strip() for spans, at in raised if not _opens_sentence(spans, at)}
        self._numbers_sentences = any(_opens_sentence(spans, at) for spans, at in raised)
        self._raised_labels = {line.spans[0].text.strip() for line in lines if line.spans[0].raised}
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
        self._body = max(sizes, key=lambda size: sizes[size] * size**_BODY_SIZE_EXPONENT, default=0.0)
        self._open_items: list[tuple[float, float]] = []
        """Where the marker and the text of each open list item start, outermost first."""

    def new_column(self) -> None:
        self._open_items.clear()

    def block(self, paragraph: Paragraph) -> Block:
        lines, first = paragraph.lines, paragraph.lines[0]
        fields = placement(lines, full=paragraph.full)
        if level := self._declared_level(paragraph):
            self.new_column()
            return Block(kind="heading", level=level, runs=_runs(lines), **fields)
        if paragraph.code:
            return Block(kind="code", runs=(Run(text=_listing(lines), code=True),), **fields)
        if label := self._note_label(first):
            return Block(kind="footnote", marker=label[0], runs=_runs(lines, label[1]), **fields)
        if paragraph.marker:
            marker = re.sub(f"(?![✓✔])[{BULLETS}]", "•", paragraph.marker[0].strip()).replace("·", "•")
            depth = self._open_item(paragraph, paragraph.marker.end())
            return Block(
                kind="list_item", marker=marker, level=depth, runs=_runs(lines, paragraph.marker.end()), **fields
            )
        left = fields["box"][0]
        while self._open_items and left < self._open_items[-1][1] - _INDENT_EMS * first.size:
            self._open_items.pop()
        if self._open_items and left < self._open_items[-1][1] + first.size:
            return Block(kind="list_item", level=len(self._open_items) - 1, runs=_runs(lines), **fields)
        runs = runs_of([line.spans for line in lines], breaks=_is_postal_address(lines))
        indented = first.x0 > left + _INDENT_EMS * first.size
        return Block(
            kind="paragraph", runs=runs, indented=indented, tabbed=_is_tabbed(first), lead=_lead(lines), **fields
        )

    def _declared_level(self, paragraph: Paragraph) -> int | None:
        lines = paragraph.lines
        if len(lines) > _MAX_HEADING_LINES:
            return None
        for key in chain.from_iterable(map(_title_keys, self._as_titles(paragraph))) if self._titles else ():
            if key in self._titles:
                return self._titles[key]
        return lines[0].line.heading

    def _as_titles(self, paragraph: Paragraph) -> list[str]:
        """What the outline may call it."""
        first = paragraph.lines[0]
        stands_out = first.main.bold or first.main.italic or first.size > _LARGER_RATIO * self._body
        # A running header repeats the title, and so may a line of code or a note.
        plausible = stands_out or not (paragraph.code or first.edge or first.size < _SMALLER_RATIO * self._body)
        is_no_header = first.edge is None or first.bold or first.size > _LARGER_THAN_A_HEADER * self._body
        # A reference manual sets a name, which is all that its outline gives, beside a title.
        name = [first.parts[0].text] if stands_out and first.parts else []
        return [" ".join([line.text for line in paragraph.lines]), *name] if plausible and is_no_header else []

    def _note_label(self, line: Piece) -> tuple[str, int] | None:
        """The label that a footnote opens with, and where its text starts."""
        opening = line.spans[0]
        if opening.formula or (self._numbers_sentences and line.size >= _SMALLER_RATIO * self._body):
            return None
        if (
            opening.raised
            and len(opening.text) < min(_NOTE_LABEL_CHARACTERS, len(line.text))
            and opening.text.strip() in self._cited
        ):
            return opening.text.strip(), len(line.text) - len(line.text[len(opening.text) :].lstrip())
        match = _NOTE_LABEL.match(line.text)
        # Where the note's own label is raised, the same number on the line is a list's.
        is_listed = match and match[1] in self._raised_labels and not opening.raised
        if match and match[1] in self._cited and not is_listed and line.size < _SMALLER_RATIO * self._body:
            return match[1], match.end()
        return None

    def _open_item(self, paragraph: Paragraph, text_start: int) -> int:
        first = paragraph.lines[0]
        slack = _NESTING_EMS * first.size
        while self._open_items and first.x0 < self._open_items[-1][0] + slack:
            self._open_items.pop()
        if len(paragraph.lines) > 1 and paragraph.lines[1].x0 > first.x0 + slack:
            text = paragraph.lines[1].x0
        elif len(first.parts) > 1 and len(first.parts[0].text) < text_start:
            text = first.parts[1].x0
        else:
            text = first.x0 + max(first.width * text_start / len(first.text), first.size)
        self._open_items.append((first.x0, text))
        return len(self._open_items) - 1


def _opens_sentence(spans: list[Span], at: int) -> bool:
    """Whether a raised number stands clear of the words before it and hangs on a capital, as in a statute."""
    before, number, after = spans[at - 1].text, spans[at].text, spans[at + 1].text if at + 1 < len(spans) else ""
    return " " in before[-1:] + number[:1] and number.lstrip().isdecimal() and after[:1].isupper()


class Placement(TypedDict):
    edge: Edge | None
    box: Box
    font: str
    size: float
    lines: int
    full: bool


def placement(lines: list[Piece], *, full: bool = False) -> Placement:
    if len(lines) == 1:
        main, (x0, y0, x1, y1) = lines[0].main, lines[0].box
    else:
        main, (x0, y0, x1, y1) = max(lines, key=lambda line: len(line.text)).main, union([line.box for line in lines])
    tall = [span.formula.box for line in lines for span in line.spans if span.formula]
    box = rounded(union([(x0, y0, x1, y1), *tall]) if tall else (x0, y0, x1, y1))
    edge = lines[0].edge if lines[0].edge == lines[-1].edge else None
    return Placement(edge=edge, box=box, font=main.font, size=round(main.size, 1), lines=len(lines), full=full)


def _runs(lines: list[Piece], start: int = 0) -> tuple[Run, ...]:
    first = sliced(lines[0].spans, start, len(lines[0].text)) if start else lines[0].spans
    return runs_of([first, *(line.spans for line in lines[1:])])


_TAB_EMS, _NUMBER_CHARACTERS = 2.5, 10


def _is_tabbed(line: Piece) -> bool:
    """Whether a tab parts the line, other than after a number such as a section's."""
    return any(
        before.gap_to(after) > _TAB_EMS * line.size
        and (index > 0 or len(before.text) > _NUMBER_CHARACTERS or not _NUMBERING.match(f"{before.text.lower()} "))
        for index, (before, after) in enumerate(pairwise(line.parts))
    )


_MIN_LEAD_GAP_EMS, _MAX_LEAD_GAP_EMS, _LEAD_GAP_WORD_SPACES = 0.85, 1.6, 1.8


def _lead(lines: list[Piece]) -> int:
    """The length of a paragraph's bold opening, if about an em parts it from the text and that does not hang."""
    first = lines[0]
    if not first.spans[0].bold or first.bold or (len(lines) > 1 and lines[1].x0 > first.x0 + first.size):
        return 0
    length = len("".join([span.text for span in takewhile(lambda s: s.bold or s.text.isspace(), first.spans)]).rstrip())
    words = [token for part in first.parts or (first,) for token in tokens(part.line)]
    gaps = [(after.x0 - before.x1) / first.size for before, after in pairwise(words)]
    place = len(first.text[:length].split()) - 1
    if not 0 <= place < len(gaps) - 1 or first.text[length : length + 1] != " ":
        return 0
    wide = max(_MIN_LEAD_GAP_EMS, _LEAD_GAP_WORD_SPACES * median(gaps[place + 1 :]))
    return length if wide < gaps[place] < _MAX_LEAD_GAP_EMS else 0


def _is_postal_address(lines: list[Piece]) -> bool:
    """Whether the lines are short and each starts afresh, so that their breaks are meant and must stay."""
    if len(lines) < 2 or any(len(line.text) > _MAX_ADDRESS_LINE_CHARACTERS or line.text[-1] == "-" for line in lines):
        return False
    fresh = (line.text[0].isupper() or line.text[0] in "+(0123456789" or "@" in line.text for line in lines[1:])
    return all(fresh) and all(below.y0 > above.middle for above, below in pairwise(lines))


_BLANK_LINE_PITCHES, _MAX_CODE_PITCH_EMS = 1.6, 1.3


def _listing(lines: list[Piece]) -> str:
    left = min(line.x0 for line in lines)
    advance = max(median(line.width / len(line.text) for line in lines), 1)
    step = min((below.y1 - above.y1 for above, below in pairwise(lines)), default=0)
    text = []
    for index, line in enumerate(lines):
        pitch = min(max(step, line.size), _MAX_CODE_PITCH_EMS * line.size)
        if index and line.y1 - lines[index - 1].y1 > _BLANK_LINE_PITCHES * pitch:
            text.append("")
        text.append(" " * min(round((line.x0 - left) / advance), _MAX_INDENT_SPACES) + line.text.replace("\u00ad", "-"))
    return "\n".join(text)


def _title_keys(title: str) -> list[str]:
    """The title's letters and digits, with and without its number: an outline and its page often differ in that."""
    text = unicodedata.normalize("NFKC", title).casefold().strip()
    keys = ("".join(filter(str.isalnum, each)) for each in (text, _NUMBERING.sub("", text)))
    return [key for key in keys if key]
