"""Paragraphs that the end of a column or a page cut in two."""

import re

from ...contract.page.blocks import Block, Run
from ...contract.page.wording import CONNECTIVES, SENTENCE_END, cuts_address, space_between
from .hyphens import Spelling

_MAX_NOTES = 12
_SENTENCE_END = re.compile(f"{SENTENCE_END}$")
_LONG_LINE_CHARACTERS = 55
_CONNECTIVE = re.compile(f" (?:an?|{CONNECTIVES})$")
_BROKEN_WORD = re.compile(r"([^\W\d_]{1,40})-$")
_SIZE_SLACK_SHARE, _OCR_SIZE_SLACK_SHARE, _MIN_CONTINUATION_CHARACTERS = 0.06, 0.25, 30
_END_RUNS, _SENTENCE_END_CHARACTERS, _CONNECTIVE_CHARACTERS = 3, 6, 8


def runs_on(before: Block, after: Block) -> bool:
    flows = before.kind in ("paragraph", "list_item") and after.kind in ("paragraph", "list_item") and not after.marker
    if not (flows and before.box and after.box and before.runs and after.runs):
        return False
    if abs(before.size - after.size) > (_SIZE_SLACK_SHARE if before.font else _OCR_SIZE_SLACK_SHARE) * before.size:
        return False
    end = "".join([run.text for run in before.runs[-_END_RUNS:] if not run.raised]).rstrip()
    start = after.runs[0]
    if (
        not end
        or not start.text
        or _SENTENCE_END.search(end[-_SENTENCE_END_CHARACTERS:])
        or start.bold != before.runs[-1].bold
    ):
        return False
    if start.text[0].islower() and not start.code:
        return before.full or end[-1] in "-," or len(end) > _LONG_LINE_CHARACTERS or before.lines > 1
    ends_open = before.full or _CONNECTIVE.search(end[-_CONNECTIVE_CHARACTERS:]) is not None
    return (
        ends_open
        and before.lines > 1
        and not after.indented
        and len(after.text) > _MIN_CONTINUATION_CHARACTERS
        and not start.code
    )


_BROKEN_WORD_CHARACTERS = 41


def mend_cut(before: Block, after: Block, spelling: Spelling) -> tuple[Block, str, Block]:
    """The two halves and what joins them. A word that was cut goes whole to the first half."""
    last, first = before.runs[-1], after.runs[0]
    broken = _BROKEN_WORD.search(last.text[-_BROKEN_WORD_CHARACTERS:])
    if broken and (word := re.match(r"([^\W\d_]+)\S*", first.text)):
        address = cuts_address(last.text, first.text)
        kept = last.text if address or spelling.keeps_hyphen(broken[1], word[1]) else last.text[:-1]
        rest = first.text[word.end() :]
        before = before.but(runs=(*before.runs[:-1], last.but(text=kept + word[0])))
        after = after.but(runs=(first.but(text=rest.lstrip()), *after.runs[1:]))
        return before, " " if rest else "", after
    return before, space_between(last.text, first.text), after


_SMALL_PRINT_RATIO, _OCR_SMALL_PRINT_RATIO = 0.92, 0.8


def last_of_body(blocks: list[Block], following: Block) -> int | None:
    """The place of the block that `following` could continue, past the small print at the foot of a column."""
    for index in range(len(blocks) - 1, max(len(blocks) - 1 - _MAX_NOTES, -1), -1):
        block = blocks[index]
        small = (
            block.kind != "table"
            and block.size < (_SMALL_PRINT_RATIO if block.font else _OCR_SMALL_PRINT_RATIO) * following.size
        )
        if not (block.kind == "footnote" or block.edge == "side" or small):
            return index
    return None


def rejoined(blocks: list[Block], spelling: Spelling) -> list[Block]:
    """One page's blocks, with its paragraphs made whole across its columns."""
    result: list[Block] = []
    for block in blocks:
        index = last_of_body(result, block) if block.box else None
        if index is not None and _is_next_column(result[index], block) and runs_on(result[index], block):
            before, glue, after = mend_cut(result[index], block, spelling)
            runs = (*before.runs, Run(text=glue), *after.runs)
            result[index] = before.but(runs=runs, full=after.full, lines=before.lines + after.lines, box=after.box)
        else:
            result.append(block)
    return result


_OVERLAP_POINTS = 1


def _is_next_column(before: Block, after: Block) -> bool:
    if not (before.box and after.box):
        return False
    aside = after.box[0] >= before.box[2] - _OVERLAP_POINTS or after.box[2] <= before.box[0] + _OVERLAP_POINTS
    return aside and after.box[1] < before.box[3] and before.lines > 1
