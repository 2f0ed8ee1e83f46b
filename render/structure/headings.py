"""Which blocks are headings, and at what level, judged over the whole document so that its pages agree."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from ...contract.page.blocks import Block, Run
from ...contract.page.records import PageRecord
from ...text.wording import CAPTION_WORDS
from . import heading_cues as cues

MAX_LEVEL = 6
_MAX_CHARACTERS, _MAX_LINES = 200, 3
_MAX_BOLD_CHARACTERS = 100
_LARGER_RATIO = 1.12
_MUCH_LARGER_RATIO = 1.45
_MAX_HEADINGS_IN_A_ROW = 2
_OCR_LARGER_RATIO = 1.35
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z])((?:\.\d{1,2})+)\.?\s")
_NOT_A_HEADING = re.compile(
    rf"(?i:(?:{CAPTION_WORDS})\s*[A-Z]?[-.]?\d|sources?:|notes?:)|.*(?:…|@|www\.|://)|[*†]", re.DOTALL
)
_SHORT_BLOCK_LINES, _OWN_BODY_CHARACTERS = 2, 400
_BODY_SIZE_RATIO, _OCR_TITLE_RATIO, _FINE_PRINT_POINTS = 0.97, 1.9, 9
_NEXT_LEVEL_RATIO = 0.95
_SCRAP_CHARACTERS = 5
_RUN_IN_LEVEL = 3

_Style = tuple[float, bool]
"""Size, and whether it is bold."""


class Headings:
    def __init__(self) -> None:
        self._sizes: dict[bool, Counter[float]] = {True: Counter(), False: Counter()}
        """Characters by size, apart for text layers and for OCR."""
        self._styles: Counter[_Style] = Counter()
        """How many possible headings have each style, counted up to two."""
        self._declared: dict[_Style, Counter[int]] = defaultdict(Counter)
        self._first_page = 0

    def learn(self, record: PageRecord) -> None:
        self._first_page = self._first_page or record.number
        bylines = cues.bylines(record.blocks) if record.number == self._first_page else ()
        for index, block in enumerate(record.blocks):
            if block.box and block.kind not in ("table", "code", "layout") and not block.in_figure:
                self._sizes[bool(block.font)][block.size] += sum([len(run.text) for run in block.runs])
                if block.font:
                    self._learn_style(block, is_byline=index in bylines)

    def _learn_style(self, block: Block, *, is_byline: bool) -> None:
        if block.kind == "heading" and block.level:
            self._declared[_style(block)][block.level] += 1
        elif block.lines <= _MAX_LINES and not is_byline:
            style = _style(block)
            if self._styles[style] < 2 and _could_head(block):
                self._styles[style] += 1

    def body_size(self, record: PageRecord) -> float:
        """The size of the body text: the document's, unless this page has a good deal of text in a larger one."""
        sizes: Counter[float] = Counter()
        for block in record.blocks:
            if block.lines > _SHORT_BLOCK_LINES and block.kind not in ("code", "layout") and not block.in_figure:
                sizes[block.size] += sum([len(run.text) for run in block.runs])
        own = _median(sizes) if sizes.total() > _OWN_BODY_CHARACTERS else 0.0
        return max(own, self._body[any(block.font for block in record.blocks)])

    def marked(self, blocks: Sequence[Block], record: PageRecord, body_size: float) -> list[Block]:
        """The blocks of a page's body, with its headings made headings."""
        result: list[Block] = []
        for block, level in zip(blocks, self._page_levels(blocks, record, body_size), strict=True):
            if level:
                heading = block.but(kind="heading", level=level)
                if result and result[-1].kind == "heading" and cues.is_one_title(result[-1], heading):
                    upper = result.pop()
                    runs, boxes = (*upper.runs, Run(text=" "), *heading.runs), (*upper.places, *heading.places)
                    heading = upper.but(runs=runs, box=heading.box, boxes=boxes)
                result.append(heading)
            elif block.font and (parts := cues.run_in(block)):
                level = _depth(parts[0].text) or max(self._deepest + 1, _RUN_IN_LEVEL)
                result += [parts[0].but(kind="heading", level=min(level, MAX_LEVEL)), parts[1]]
            else:
                result.append(block)
        return result

    def _page_levels(self, blocks: Sequence[Block], record: PageRecord, body_size: float) -> list[int | None]:
        """Each block's level as a heading, if it is one."""
        is_slide = cues.is_slide(blocks, record.width, record.height)
        if is_slide:
            # Slides set their points as large as there is room for.
            body_size = max([body_size, *(block.size for block in blocks if not (block.marker or "1")[0].isalnum())])
        levels = [self._level(block, body_size) for block in blocks]
        for index, block in enumerate(blocks):
            if not levels[index] and block.font and block.lines <= _SHORT_BLOCK_LINES:
                levels[index] = self._modest_level(blocks, index, body_size)
        _heed_neighbours(levels, blocks, is_first_page=record.number == self._first_page)
        title = cues.slide_title(blocks, record.height) if is_slide else None
        if title is not None and not levels[title] and _could_head(blocks[title], sentence=True):
            levels[title] = self._levels.get(_style(blocks[title]), min(self._deepest_large + 1, 2))
        _drop_long_runs(levels, blocks)
        return levels

    def _modest_level(self, blocks: Sequence[Block], index: int, body_size: float) -> int | None:
        """The level of a heading whose type is no larger than the body's."""
        block = blocks[index]
        leads = _style(block)[1] and cues.leads_its_text(blocks, index)
        if not ((leads or cues.opens_section(blocks, index, body_size)) and _could_head(block)):
            return None
        minor = not cues.is_in_capitals(block) and not _depth(block.text)
        return min(max(self._deepest_large + 1 + minor, _depth(block.text)), MAX_LEVEL)

    def _level(self, block: Block, body_size: float) -> int | None:
        if block.kind == "heading":
            return min(max(block.level or 1, 1), MAX_LEVEL)
        if not block.box or _is_body_type(block, body_size) or not _could_head(block):
            return None
        if not block.font:
            return _scanned_level(block, body_size)
        text, style = block.text, _style(block)
        if block.size < self._least_ratio(block, style, body_size) * body_size:
            return None
        return min(max(self._levels.get(style, 0), _depth(text)) or MAX_LEVEL, MAX_LEVEL)

    def _least_ratio(self, block: Block, style: _Style, body_size: float) -> float:
        """How large the block's type must be, against the body's, to stand out."""
        if style[1]:
            return _BODY_SIZE_RATIO if _is_modest(block) else _LARGER_RATIO
        if block.lines == 1 and _NUMBERED.match(block.text) and all(run.italic for run in block.runs):
            return _BODY_SIZE_RATIO
        # Size alone must say more where the file declares its headings, or where the body is fine print.
        undeclared = self._declared and style not in self._declared
        return _MUCH_LARGER_RATIO if undeclared or body_size < _FINE_PRINT_POINTS else _LARGER_RATIO

    @cached_property
    def _deepest(self) -> int:
        return max(self._levels.values(), default=1)

    @cached_property
    def _deepest_large(self) -> int:
        """The deepest level of the styles that are larger than the body."""
        least = _LARGER_RATIO * self._body[True]
        return max((level for (size, _), level in self._levels.items() if size >= least), default=0)

    @cached_property
    def _body(self) -> dict[bool, float]:
        return {digital: _median(sizes) for digital, sizes in self._sizes.items()}

    @cached_property
    def _levels(self) -> dict[_Style, int]:
        """Each style's level: the one that the outline or tags give it, or else one below the next larger style's."""
        body = self._body[True]
        styles = {s for s in self._styles if s[0] >= _LARGER_RATIO * body or (s[1] and s[0] >= _BODY_SIZE_RATIO * body)}
        levels: dict[_Style, int] = {}
        level, settled = 0, True
        last = float("inf")
        ranked = sorted(styles | self._declared.keys(), key=lambda s: (s[0], s in self._declared, s[1]), reverse=True)
        for index, style in enumerate(ranked):
            below = [self._declared[s].most_common(1)[0][0] for s in ranked[index:] if s in self._declared]
            if style in self._declared:
                levels[style] = level = below[0]
            else:
                levels[style] = min(
                    [level + (style[0] < _NEXT_LEVEL_RATIO * last or not style[1] or settled), *below[:1]]
                )
                # A title page has many sizes, each used once. They must not push the chapters down.
                if self._styles[style] > 1 or not level:
                    level = levels[style]
            last, settled = style[0], style in self._declared
        return levels


def _scanned_level(block: Block, body_size: float) -> int | None:
    text = block.text
    if block.size >= _OCR_LARGER_RATIO * body_size and not text[0].islower():
        return 1 if block.size >= _OCR_TITLE_RATIO * body_size else 2
    return 3 if _is_in_capitals(block, text) or _is_short_title(block, text, body_size) else None


def _is_modest(block: Block) -> bool:
    text = block.text
    short = (len(text) <= _MAX_BOLD_CHARACTERS or bool(_NUMBERED.match(text))) and block.lines <= _SHORT_BLOCK_LINES
    return short and text[-1] not in ".:" and not text[0].islower()


def _heed_neighbours(levels: list[int | None], blocks: Sequence[Block], *, is_first_page: bool) -> None:
    """Lines of contents and bylines lose their level, and a chapter's number takes that of its title."""
    for index, block in enumerate(blocks[:-1]):
        if cues.is_among_contents(blocks, index) and block.kind != "heading":
            levels[index] = None
        elif cues.names_a_chapter(block) and not levels[index]:
            levels[index] = levels[index + 1]
    for index in cues.bylines(blocks) if is_first_page else ():
        if blocks[index].kind != "heading" and not cues.SECTION_NUMBER.match(blocks[index].text):
            levels[index] = None


def _drop_long_runs(levels: list[int | None], blocks: Sequence[Block]) -> None:
    keys = [(level, block.size, block.kind) for level, block in zip(levels, blocks, strict=True)]
    start = 0
    for (level, _, kind), same in groupby(keys):
        count = len(list(same))
        # Headings have text between them. Many alike in a row are an address, a slide's points or contents.
        if level and kind != "heading" and count > _MAX_HEADINGS_IN_A_ROW:
            levels[start : start + count] = [None] * count
        start += count


def _depth(text: str) -> int:
    """How many parts a number such as "2.1" before the text has, or 0."""
    number = _NUMBERED.match(text)
    return 1 + number[1].count(".") if number else 0


_MAX_SYMBOL_CHARACTERS = 2


def _style(block: Block) -> _Style:
    return round(block.size * 2) / 2, any(run.bold for run in block.runs) and _is_bold(block.runs)


def _is_bold(runs: Sequence[Run]) -> bool:
    lettered = [run for run in runs if not run.raised and any(map(str.isalnum, run.text))]
    # A symbol within a bold heading often has no bold face.
    if not (light := [run for run in lettered if not (run.bold or run.code)]):
        return any(run.bold for run in lettered)
    within = all(len(run.text.strip()) <= _MAX_SYMBOL_CHARACTERS for run in light) and len(light) * 2 <= len(lettered)
    return within and lettered[0].bold and lettered[-1].bold


def _is_body_type(block: Block, body_size: float) -> bool:
    ordinary = bool(block.font and block.runs) and block.size < _LARGER_RATIO * body_size
    return ordinary and not block.runs[0].italic and not _style(block)[1]


_MIN_LETTERS, _MIN_LETTER_SHARE, _SENTENCE_CHARACTERS = 2, 0.4, 60


def _could_head(block: Block, *, sentence: bool = False) -> bool:
    if block.in_figure or block.tabbed:
        return False
    numbered = block.kind == "list_item" and (block.marker or "•")[0].isalnum()
    if not (block.kind == "paragraph" or numbered) or block.lines > _MAX_LINES or block.edge in ("side", "bottom"):
        return False
    text = block.text.strip()
    letters = sum(map(str.isalpha, text[:_MAX_CHARACTERS]))
    if (
        len(text) > _MAX_CHARACTERS
        or letters < max(_MIN_LETTERS, _MIN_LETTER_SHARE * len(text))
        or text[-1] in ",;"
        or ("\n" in text and (block.fields or (block.lines > _SHORT_BLOCK_LINES and any(map(str.isdigit, text)))))
        or _NOT_A_HEADING.match(text)
    ):
        return False
    return sentence or not (text[-1] == "." and len(text) > _SENTENCE_CHARACTERS)


_MAX_CAPITALS_CHARACTERS = 70


def _is_in_capitals(block: Block, text: str) -> bool:
    return (
        text.isupper()
        and block.lines <= _SHORT_BLOCK_LINES
        and _SCRAP_CHARACTERS < len(text) < _MAX_CAPITALS_CHARACTERS
        and text[-1] not in ',"”'
    )


_MINOR_WORD_LETTERS, _MAX_TITLE_WORDS = 3, 6


def _is_short_title(block: Block, text: str, body_size: float) -> bool:
    words = text.split()
    capitalised = all(word[0].isupper() and word.isalpha() for word in words if len(word) > _MINOR_WORD_LETTERS)
    return (
        block.lines == 1
        and len(words) <= _MAX_TITLE_WORDS
        and capitalised
        and len(text) > _SCRAP_CHARACTERS
        and block.size >= _LARGER_RATIO * body_size
    )


def _median(sizes: Counter[float]) -> float:
    remaining = sizes.total() / 2
    for size in sorted(sizes):
        remaining -= sizes[size]
        if remaining <= 0:
            return size
    return 0.0
