"""What shows a block to be a heading, or not one, other than the size and weight of its type."""

import re
from collections.abc import Sequence

from ...contract.page.blocks import Block, Run
from ...text.wording import CONNECTIVES

SECTION_NUMBER = re.compile(
    r"(?:(?:\d{1,2}|[A-Z]|[IVX]{1,4})(?:\.\d{1,2})+\.?|(?:\d{1,2}|[A-Z]|[IVX]{1,5})\.|\d{1,2}) "
)
_SUBSECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.? ")
_SECTION_NAME = re.compile(
    r"abstract|introduction|conclusions?|references|bibliography|acknowledge?ments?|appendix(?: [A-Z\d]\b.*)?", re.I
)
_SMALL_CAPITALS_FONT = re.compile(r"csc|caps|^(?:sf|ec)[cx]c\d|(?-i:SC)(?:\b|\d)", re.I)
_MAX_CHARACTERS, _MAX_PLAIN_WORDS, _MAX_LINES = 120, 8, 2
_MIN_CAPITALS_RATIO, _MIN_SIZE_RATIO = 0.72, 0.85
_MIN_SPACE_ABOVE_EMS, _MAX_SPACE_BELOW_EMS, _OFF_CENTRE_EMS = 0.5, 3, 1
_PROSE_CHARACTERS = 80


def is_in_capitals(block: Block) -> bool:
    """In capitals or small capitals."""
    return block.text.isupper() or bool(_SMALL_CAPITALS_FONT.search(block.font))


def opens_section(blocks: Sequence[Block], index: int, body_size: float) -> bool:
    """Whether a short line in no larger type is a heading: it stands apart above prose, and two things mark it."""
    block, text = blocks[index], blocks[index].text
    before = blocks[index - 1] if index else None
    if not _is_short_line_apart(before, block, body_size):
        return False
    capitals, number = is_in_capitals(block), SECTION_NUMBER.match(text)
    title = text[number.end() :] if number else text
    if block.size < (_MIN_CAPITALS_RATIO if capitals else _MIN_SIZE_RATIO) * body_size or title[:1].islower():
        return False
    styled = capitals or _is_styled(block)
    if _SECTION_NAME.fullmatch(title.rstrip(".")) and (styled or number):
        return any(len(each.text) > _PROSE_CHARACTERS for each in blocks[index + 1 : index + 4])
    prose = _prose_below(blocks, index, body_size)
    if number:
        return _is_numbered_heading(before, block, prose, title, styled=styled)
    return capitals and _is_capital_heading(before, block, prose, body_size)


def _is_short_line_apart(before: Block | None, block: Block, body_size: float) -> bool:
    text = block.text
    if len(text) > _MAX_CHARACTERS or block.lines > _MAX_LINES or text[-1] == ":" or not block.box or _is_label(block):
        return False
    is_under = before and before.box and block.box[1] >= before.box[1]
    return not (before and is_under and _gap(before, block) < _MIN_SPACE_ABOVE_EMS * body_size)


def _is_styled(block: Block) -> bool:
    lettered = [run for run in block.runs if any(map(str.isalpha, run.text))]
    return _share(lettered, "italic") > _STYLED_SHARE or _share(lettered, "bold") > _STYLED_SHARE


def _is_numbered_heading(before: Block | None, block: Block, prose: Block | None, title: str, *, styled: bool) -> bool:
    if not (prose and prose.box) or (block.text[-1] == "." and not styled):
        return False
    in_list = before and _is_plain_item(before) and not is_in_capitals(block)
    plain = bool(_SUBSECTION_NUMBER.match(block.text)) and len(title.split()) <= _MAX_PLAIN_WORDS and not block.full
    return (styled and not in_list) or plain


def _is_plain_item(block: Block) -> bool:
    return block.kind == "list_item" and len(block.text) < _PROSE_CHARACTERS and not is_in_capitals(block)


def _is_capital_heading(before: Block | None, block: Block, prose: Block | None, body_size: float) -> bool:
    if not (prose and prose.box and block.box) or (text := block.text)[-1] == ".":
        return False
    off_centre = abs(block.box[0] + block.box[2] - prose.box[0] - prose.box[2]) / 2
    centred = off_centre < _OFF_CENTRE_EMS * body_size < block.box[0] - prose.box[0]
    worded = not any(map(str.isdigit, text)) and "=" not in text and not (before and _is_label(before))
    return worded and (centred or (block.lines == 1 and block.size >= _MIN_SIZE_RATIO * body_size))


def leads_its_text(blocks: Sequence[Block], index: int) -> bool:
    """Whether a short bold line stands apart over a list or prose no larger, as in a sidebar or with a colon."""
    block, below = blocks[index], blocks[index + 1 : index + 2]
    if not below or len(block.text.split()) > _MAX_PLAIN_WORDS or not block.text[0].isupper():
        return False
    if block.text[-1] == "." or _NOT_RUN_IN.match(block.text.rstrip(":")):
        return False
    text = below[0]
    is_text = text.kind == "list_item" or (text.kind == "paragraph" and len(text.text) > _PROSE_CHARACTERS)
    is_plain = is_text and _share(text.runs, "bold") < 1 - _STYLED_SHARE and _MIN_SIZE_RATIO * text.size < block.size
    apart = not index or not 0 <= _gap(blocks[index - 1], block) < _MIN_SPACE_ABOVE_EMS * block.size
    return is_plain and apart and 0 <= _gap(block, text) < _MAX_SPACE_BELOW_EMS * block.size


_CHAPTER = re.compile(r"(?:chapter|part|appendix|kapitel|chapitre|cap[ií]tulo|capitolo) [\dA-Z]{1,4}\.?", re.I)


def names_a_chapter(block: Block) -> bool:
    return block.kind == "paragraph" and not block.edge and _CHAPTER.fullmatch(block.text) is not None


def is_among_contents(blocks: Sequence[Block], index: int) -> bool:
    """A part's title has entries with their pages on both sides."""
    around = (*blocks[max(index - 1, 0) : index], *blocks[index + 1 : index + 3])
    return len(around) > 2 and all(each.tabbed and _PAGE_AT_THE_END.search(each.text) for each in around)


_PAGE_AT_THE_END = re.compile(r"[^\d,.] \d{1,3}$")
_STYLED_SHARE = 0.7
_FLOAT_LABEL = re.compile(r"(?:table|figure|fig\.) [\dIVXL]+\.?", re.I)


def _is_label(block: Block) -> bool:
    return _FLOAT_LABEL.fullmatch(block.text) is not None


def _share(runs: Sequence[Run], style: str) -> float:
    return sum(len(run.text) for run in runs if getattr(run, style)) / max(sum(len(run.text) for run in runs), 1)


def _gap(upper: Block, lower: Block) -> float:
    return lower.box[1] - upper.box[3] if upper.box and lower.box else 0.0


def _prose_below(blocks: Sequence[Block], index: int, body_size: float) -> Block | None:
    """The paragraph that starts just under the block, or under one more numbered line."""
    for upper, lower in zip(blocks[index : index + 2], blocks[index + 1 : index + 3], strict=False):
        if not -body_size < _gap(upper, lower) < _MAX_SPACE_BELOW_EMS * body_size:
            break
        if lower.kind == "paragraph" and len(lower.text) > _PROSE_CHARACTERS and not lower.text[0].islower():
            return lower if lower.size > _MIN_SIZE_RATIO * body_size else None
        if not SECTION_NUMBER.match(lower.text) or (lower.font, lower.size) == (upper.font, upper.size):
            break
    return None


_NOT_RUN_IN = re.compile(r"key ?words|index terms|theorem|lemma|proof|note|warning|fig|table|.*[:,]$", re.I)
_MIN_RUN_IN_TEXT_CHARACTERS = 40
_WORD = re.compile(r"[^\W\d_]{3}")


def run_in(block: Block) -> tuple[Block, Block] | None:
    """A paragraph's opening heading and its text: bold words that an em of space or a subsection's number marks."""
    if block.kind != "paragraph" or block.in_figure or not (end := _end_of_marked_opening(block)):
        return None
    title, text = _title_in(block.runs[:end]), block.but(runs=block.runs[end:], lead=0)
    opening = text.text.lstrip()
    if len(title) > _MAX_CHARACTERS or not _WORD.search(title) or title[0].islower() or _NOT_RUN_IN.match(title):
        return None
    is_sentence = len(opening) >= _MIN_RUN_IN_TEXT_CHARACTERS and opening[0].isalnum() and not opening[0].islower()
    goes_on = is_sentence and (block.lines > 1 or opening.endswith("."))
    return (block.but(runs=block.runs[:end], lines=1), text) if goes_on else None


def _title_in(runs: Sequence[Run]) -> str:
    return "".join([run.text for run in runs]).strip()


def _end_of_marked_opening(block: Block) -> int | None:
    runs = block.runs
    if len(runs) < 2 or not (runs[0].bold or runs[1].bold):
        return None
    start = 0 if runs[0].bold else 1
    end = next((index for index in range(start, len(runs)) if not runs[index].bold), len(runs))
    title = _title_in(runs[:end])
    numbered = _SUBSECTION_NUMBER.fullmatch(runs[0].text.strip() + " ") if start else _SUBSECTION_NUMBER.match(title)
    return end if (block.lead and not start) or (numbered and title.endswith(".")) else None


_AFFILIATION = re.compile(r"universit|institut|department|dept\.|laborator|college|school of|\w@\w", re.I)
_NAME = r"(?:[^\W\d_a-z][\w.'’-]*+ (?:(?:van|von|de|der|da|di) )*){1,3}[^\W\d_a-z][\w'’-]++[\d*∗†‡, ]*+"
_NAMES = re.compile(rf"(?:{_NAME}(?:and |& )?)++")
_ABSTRACT = re.compile(r"abstract\b", re.I)
_MAX_FRONT_BLOCKS = 40


def bylines(blocks: Sequence[Block]) -> set[int]:
    """The places, on a first page, of the authors and their addresses: between the title and the abstract."""
    front = blocks[:_MAX_FRONT_BLOCKS]
    abstract = next((index for index, block in enumerate(front) if _ABSTRACT.match(block.text)), None)
    sized = [index for index, block in enumerate(front[:abstract]) if block.edge != "side" and not block.in_figure]
    if not sized:
        return set()
    title = max(sized, key=lambda index: front[index].size)
    smaller = [index for index in sized if index > title and front[index].size < front[title].size]
    if abstract is not None:
        return set(smaller)
    return {index for index in smaller[:2] if _are_authors(front[index], front[index + 1 : index + 2])}


def _are_authors(block: Block, following: Sequence[Block]) -> bool:
    places = (_AFFILIATION.search(each.text) and each.lines <= 3 and not each.text.endswith(".") for each in following)
    return len(block.text) < _MAX_CHARACTERS and bool(_NAMES.fullmatch(block.text)) and any(places)


_SLIDE_RATIOS, _MAX_SLIDE_CHARACTERS, _SLIDE_TITLE_SHARE, _SLIDE_TITLE_RATIO = (1.25, 1.85), 1000, 0.25, 1.05


def is_slide(blocks: Sequence[Block], width: float, height: float) -> bool:
    wide = _SLIDE_RATIOS[0] * height < width < _SLIDE_RATIOS[1] * height
    return wide and sum(len(block.text) for block in blocks) < _MAX_SLIDE_CHARACTERS


def slide_title(blocks: Sequence[Block], height: float) -> int | None:
    """The place of a slide's title: its largest text, alone in that size and near the top."""
    ranked = sorted((index for index, block in enumerate(blocks) if block.font), key=lambda index: -blocks[index].size)
    if not ranked:
        return None
    title = blocks[ranked[0]]
    alone = len(ranked) == 1 or title.size > _SLIDE_TITLE_RATIO * blocks[ranked[1]].size
    return ranked[0] if alone and title.box and title.box[1] < _SLIDE_TITLE_SHARE * height else None


_OPEN_TITLE = re.compile(rf"(?::|\b(?:an?|{CONNECTIVES}))$", re.I)
_MAX_TITLE_GAP_EMS = 1


def is_one_title(upper: Block, lower: Block) -> bool:
    """Whether two headings are the lines of one: close, and the first is a number, or alike and unfinished."""
    alike = (upper.font, upper.size, upper.level) == (lower.font, lower.size, lower.level) and bool(upper.font)
    close = -upper.size < _gap(upper, lower) < _MAX_TITLE_GAP_EMS * upper.size
    unfinished = (alike and _OPEN_TITLE.search(upper.text)) or SECTION_NUMBER.fullmatch(f"{upper.text} ")
    return close and bool(unfinished) and not SECTION_NUMBER.match(lower.text)
