"""Paragraphs that the end of a column or a page, or a float, cut in two."""

import re
from collections.abc import Sequence

from ...contract.page.blocks import Block, Run
from ...text.wording import CAPTION, CONNECTIVES, SENTENCE_END, cuts_address, space_between
from .hyphens import Spelling

_SENTENCE_END = re.compile(f"{SENTENCE_END}$")
_LONG_LINE_CHARACTERS = 55
_CONNECTIVE = re.compile(f" (?:an?|{CONNECTIVES})$")
_BROKEN_WORD = re.compile(r"([^\W\d_]{1,40})-$")
_SIZE_SLACK_SHARE, _OCR_SIZE_SLACK_SHARE, _MIN_CONTINUATION_CHARACTERS = 0.06, 0.25, 30
_END_RUNS, _SENTENCE_END_CHARACTERS, _CONNECTIVE_CHARACTERS = 3, 6, 8


def runs_on(before: Block, after: Block) -> bool:
    if not _are_alike(before, after):
        return False
    end = "".join([run.text for run in before.runs[-_END_RUNS:] if not run.raised]).rstrip()
    start = after.runs[0]
    if not end or not start.text or _SENTENCE_END.search(end[-_SENTENCE_END_CHARACTERS:]) or _is_title(before, end):
        return False
    if start.text[0].islower() and not start.code:
        return before.full or end[-1] in "-," or len(end) > _LONG_LINE_CHARACTERS or before.lines > 1
    return _ends_open(before, end) and _may_go_on(before, after)


def _are_alike(before: Block, after: Block) -> bool:
    """Whether both are flowing text on a page, in one size and weight where they meet."""
    flows = before.kind in ("paragraph", "list_item") and after.kind in ("paragraph", "list_item") and not after.marker
    if not (flows and before.box and after.box and before.runs and after.runs):
        return False
    slack = _SIZE_SLACK_SHARE if before.font else _OCR_SIZE_SLACK_SHARE
    return abs(before.size - after.size) <= slack * before.size and after.runs[0].bold == before.runs[-1].bold


def _is_title(block: Block, end: str) -> bool:
    return end.isupper() and " " in end and block.lines == 1


def _ends_open(block: Block, end: str) -> bool:
    return block.lines > 1 and (block.full or _CONNECTIVE.search(end[-_CONNECTIVE_CHARACTERS:]) is not None)


def _may_go_on(before: Block, after: Block) -> bool:
    """Whether a block that does not start in lower case shows no sign of a fresh start."""
    start = after.runs[0]
    if (before.edge and after.edge) or "\n" in before.runs[-1].text + start.text or start.code:
        return False
    return not (after.indented or after.lead or _is_caption(after)) and len(after.text) > _MIN_CONTINUATION_CHARACTERS


_BROKEN_WORD_CHARACTERS = 41


def mend_cut(before: Block, after: Block, spelling: Spelling) -> tuple[Block, str, Block]:
    """The two halves and what joins them. A word that was cut goes whole to the first half."""
    last, first = before.runs[-1], after.runs[0]
    broken = None if last.math or first.math else _BROKEN_WORD.search(last.text[-_BROKEN_WORD_CHARACTERS:])
    if broken and spelling.is_suspended(broken[1], first.text):
        return before, " ", after
    if broken and (word := re.match(r"([^\W\d_]+)\S*", first.text)):
        address = cuts_address(last.text, first.text)
        kept = last.text if address or spelling.keeps_hyphen(broken[1], word[1]) else last.text[:-1]
        rest = first.text[word.end() :]
        before = before.but(runs=(*before.runs[:-1], last.but(text=kept + word[0])))
        after = after.but(runs=(first.but(text=rest.lstrip()), *after.runs[1:]))
        return before, " " if rest else "", after
    return before, space_between(last.text, first.text), after


_SMALL_PRINT_RATIO, _OCR_SMALL_PRINT_RATIO = 0.92, 0.8
_MAX_ASIDES = 80
_MID_SENTENCE = re.compile(r"[\d.-]*+(?:,|\s+[a-z(])")


def _is_caption(block: Block) -> bool:
    text = "".join([run.text for run in block.runs[:_END_RUNS]])
    match = CAPTION.match(text)
    return bool(match and (match[0][-1] == ":" or not _MID_SENTENCE.match(text, match.end())))


def _is_note(block: Block, size: float) -> bool:
    """Whether the block is a footnote, a stamp or small print, beside text of this size."""
    small = block.size < (_SMALL_PRINT_RATIO if block.font else _OCR_SMALL_PRINT_RATIO) * size
    return (
        block.kind == "footnote" or block.edge == "side" or (small and block.kind not in ("table", "layout", "heading"))
    )


_MID_SENTENCE_START = re.compile(r"[a-z]+[,;]?(?: [^\W\d_]+[,;]?){3}")


def _starts_mid_sentence(block: Block) -> bool:
    """Whether a line at the page's edge is prose that a wide gap has parted from its paragraph."""
    return _MID_SENTENCE_START.match(block.text) is not None


def _is_aside(block: Block, size: float) -> bool:
    """Whether the block may stand in the middle of a paragraph of this size without being part of it."""
    at_edge = block.edge is not None and block.kind != "heading" and not _starts_mid_sentence(block)
    return (
        block.in_figure or block.kind in ("table", "layout") or at_edge or _is_note(block, size) or _is_caption(block)
    )


def _bridges(before: Block, between: Sequence[Block], after: Block) -> bool:
    """Whether `after` goes on with `before`, past the blocks between them."""
    if before.in_figure != after.in_figure or not runs_on(before, after):
        return False
    if (between and _is_caption(before)) or not all(_is_aside(block, after.size) for block in between):
        return False
    others = [block for block in between if not _is_note(block, after.size)]
    if _hides_the_seam(between, others, after):
        return False
    return not others or before.full or (after.text[0].islower() and before.lines > 1)


def _hides_the_seam(between: Sequence[Block], others: Sequence[Block], after: Block) -> bool:
    if any(map(_is_caption, between)):
        # Where sizes are guesses, nothing tells where a caption ends and the text goes on.
        return not after.font
    # A table without a caption is where its author put it, and may be part of the sentence.
    return any(block.kind in ("table", "layout") for block in others)


def _cut_at(blocks: Sequence[Block], after: Block, leading: Sequence[Block] = ()) -> int | None:
    """The place of the block that `after` goes on with. `leading` stand before it on its own page."""
    found = None
    for index in range(len(blocks) - 1, max(len(blocks) - 1 - _MAX_ASIDES, -1), -1):
        block = blocks[index]
        # A line at the edge is the first half only if the text above it is not.
        if _bridges(block, [*blocks[index + 1 :], *leading], after):
            found = index
            if not block.edge:
                break
        if not _is_aside(block, after.size):
            break
    return found


def cut_by_page(before: Sequence[Block], after: Sequence[Block], size: float) -> tuple[int, int] | None:
    """The places on two pages of the halves of a paragraph. `size` is that of the second page's body text."""
    for place, block in enumerate(after[:_MAX_ASIDES]):
        if not (block.in_figure or (place and _is_note(block, size))):
            index = _cut_at(before, block, after[:place])
            if index is not None:
                return index, place
        if not _is_aside(block, size):
            break
    return None


_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z]{4}[.!?]) (?=[A-Z])|(?<=。)(?=.)")


def before_last_sentence(block: Block) -> tuple[Block, Block] | None:
    """The block as two, parted where its last sentence starts."""
    for index, run in reversed(list(enumerate(block.runs))):
        for gap in reversed([] if run.math else list(_BETWEEN_SENTENCES.finditer(run.text))):
            head, tail = run.but(text=run.text[: gap.start()]), run.but(text=run.text[gap.end() :])
            rest = block.but(runs=(tail, *block.runs[index + 1 :]), marker=None)
            return block.but(runs=(*block.runs[:index], head)), rest
    return None


def rejoined(blocks: list[Block], spelling: Spelling) -> list[Block]:
    """One page's blocks, with its paragraphs made whole across its columns and around its floats."""
    result: list[Block] = []
    for block in blocks:
        index = _cut_at(result, block) if block.box and not (block.marker or block.in_figure) else None
        is_last_line = block.edge == "bottom" and index == len(result) - 1 and _starts_mid_sentence(block)
        if index is not None and (
            is_last_line or _is_next_column(result[index], block) or _has_float(result[index + 1 :])
        ):
            before, glue, after = mend_cut(result[index], block, spelling)
            runs = (*before.runs, Run(text=glue), *after.runs)
            lines, boxes = before.lines + after.lines, (*before.places, *after.places)
            result[index] = before.but(runs=runs, full=after.full, lines=lines, box=after.box, boxes=boxes)
        else:
            result.append(block)
    return result


def _has_float(blocks: Sequence[Block]) -> bool:
    return any(map(_is_caption, blocks))


_OVERLAP_POINTS, _MIN_ORPHAN_SPACES = 1, 3


def _is_next_column(before: Block, after: Block) -> bool:
    if not (before.box and after.box):
        return False
    aside = after.box[0] >= before.box[2] - _OVERLAP_POINTS or after.box[2] <= before.box[0] + _OVERLAP_POINTS
    # One line beside another may be a label and its value. One full line far below is a paragraph's first.
    orphan = before.full and after.box[3] < before.box[1] and before.text.count(" ") >= _MIN_ORPHAN_SPACES
    return aside and after.box[1] < before.box[3] and (before.lines > 1 or orphan)
