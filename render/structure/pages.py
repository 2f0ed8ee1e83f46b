"""Page records to pages of Markdown: one pass to learn the document, and one to write it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from ...contract.page.blocks import Block
from ...contract.page.findings import PRESERVED, PRESERVED_NOTE, Finding
from ...contract.page.records import PageRecord, PageState, PageStatus
from ...contract.page.result import Page, Part
from ...contract.page.words import pack_words
from ...contract.request.profile import Fallback
from .. import escape
from .fields import fields_of, is_all_fields
from .figure_blocks import with_figures
from .headings import Headings
from .hyphens import Spelling
from .joins import before_last_sentence, cut_by_page, mend_cut, rejoined
from .margins import Margins
from .notes import beside_their_marks, with_powers
from .open_table import OpenTable
from .parts import Writer
from .places import boxes_of, cell_boxes, plain_cells, shown_box, shown_words, turn_of
from .table_joins import is_aside, last_table, run_on
from .verbatim import parts_of


@dataclass(slots=True)
class _PageDraft:
    record: PageRecord
    blocks: list[Block]
    margins: tuple[str, ...]
    headers: int
    body_size: float
    follows: bool = False
    """The page before is in the result, and no notice stands between them."""
    glue: str | None = None
    """Set where the first block goes on with the last paragraph of the page before."""
    overleaf: tuple[Block, OpenTable] | None = None
    """The block that goes on with the last table of the page before, and that table."""
    adjoins: bool = False
    """Nothing stands between the two."""
    runs_over: bool = False
    """Its last block goes on at the top of the next page."""


def render_pages(records: Callable[[], Iterable[PageRecord]]) -> Iterator[Page]:
    """The finished pages. `records` is called twice, and must give the same records in page order each time."""
    headings, margins, spelling = _learnt(records())
    writer = Writer()
    before = None
    for record in records():
        draft = _draft(record, headings, margins, spelling)
        if before:
            _connect(before, draft, spelling)
            _connect_tables(before, draft)
            yield _page(before, writer)
        before = draft
    if before:
        yield _page(before, writer)


def _learnt(records: Iterable[PageRecord]) -> tuple[Headings, Margins, Spelling]:
    """Its last record is freed before the second pass begins. One sheet can be most of a child's memory."""
    headings, margins, spelling = Headings(), Margins(), Spelling()
    for record in records:
        headings.learn(record)
        margins.learn(record)
        for block in record.blocks:
            if block.box:
                spelling.learn(block)
    return headings, margins, spelling


def _draft(record: PageRecord, headings: Headings, margins: Margins, spelling: Spelling) -> _PageDraft:
    body_size = headings.body_size(record)
    apart = margins.of(record, body_size)
    blocks: list[Block] = []
    above: list[str] = []
    below: list[str] = []
    for index, block in enumerate(map(spelling.mend, record.blocks)):
        if index in apart:
            (above if block.edge == "top" or not blocks else below).append(escape.clean(block.text))
        else:
            blocks.append(block)
    blocks = rejoined(headings.marked(blocks, record, body_size), spelling)
    blocks = beside_their_marks(with_powers(blocks), body_size)
    return _PageDraft(record, blocks, (*above, *below), len(above), body_size)


def _may_join(record: PageRecord) -> bool:
    """A page that a person has settled joins as if it had been read so, unless it was written anew."""
    reviewed = record.fallback is Fallback.REVIEWED and not any(block.verbatim for block in record.blocks)
    return reviewed or record.state is PageState.ACCEPTED


def _connect(before: _PageDraft, after: _PageDraft, spelling: Spelling) -> None:
    accepted = _may_join(before.record) and _may_join(after.record)
    after.follows = accepted and after.record.number == before.record.number + 1 and after.record.height > 0
    cut = cut_by_page(before.blocks, after.blocks, after.body_size) if after.follows else None
    if cut is None:
        return
    index, place = cut
    notes = before.blocks[index + 1 :]
    if notes and index == 0 and before.glue is not None:
        # The paragraph fills its page, so the notes can only stand between two of its sentences.
        if (parts := before_last_sentence(before.blocks[0])) is None:
            return
        before.blocks[:1], index = parts, 1
    last, glue, first = mend_cut(before.blocks[index], after.blocks.pop(place), spelling)
    # Notes and floats move up on the first page and down on the second, out of the middle of the sentence.
    before.blocks[index:] = [*notes, last]
    if first.text.strip():
        after.blocks.insert(0, first)
        after.glue, before.runs_over = glue, True


def _connect_tables(before: _PageDraft, after: _PageDraft) -> None:
    if not after.follows or (index := last_table(before.blocks)) is None:
        return
    block = before.blocks[index]
    table = before.overleaf[1] if before.overleaf and before.overleaf[0] is block else OpenTable(block.cells)
    reach = (block.box or (0, 0, 0, 0))[3] / max(before.record.height, 1)
    notes = before.blocks[index + 1 :]
    parted = not all(map(is_aside, notes))
    scanned = "ocr" in (after.record.route or "")
    if (found := run_on(table, after.blocks, reach=reach, parted=parted, scanned=scanned)) is None:
        return
    after.blocks, place = found
    after.overleaf = after.blocks[place], table
    after.adjoins = place == 0 and not parted and not (notes and index == 0 and before.adjoins)
    if after.adjoins:
        # As with a paragraph, the page's footnotes move up.
        before.blocks[index:], before.runs_over = [*notes, block], True


def _page(draft: _PageDraft, writer: Writer) -> Page:
    record, blocks = draft.record, draft.blocks
    if record.figures:
        first = int(draft.glue is not None or draft.adjoins)
        blocks = with_figures(blocks, record.figures, first=first, last=max(len(blocks) - draft.runs_over, first))
    writer.start_page(record.number, blocks, follows=draft.follows)
    parts: list[Part] = []
    wordless: list[tuple[int, Part]] = []
    names = (f"{record.number}-{each}" for each in count(1))
    for index, block in enumerate(blocks):
        if block.verbatim:
            parts += parts_of(block.text)
            continue
        place: dict[str, object] = {"kind": block.kind, "boxes": boxes_of(block, record.to_shown), "range": block.range}
        part, joint = _written(draft, block, writer, is_first=index == 0)
        place |= joint
        if block.cells:
            place |= {"cells": plain_cells(block.cells), "more_rows": block.more_rows}
            place["cell_boxes"] = cell_boxes(block, record.to_shown)
        elif block.kind == "layout":
            place["unproved"] = block.unproved
        elif block.kind == "figure":
            place |= {"figure": next(names), "caption": escape.clean(block.caption) or None, "picture": block.picture}
            wordless += [] if part else [(len(parts), Part(markdown="").but(**place))]
        if block.cells or not place.get("continues"):
            place |= _fields(block, record)
        parts += [part.but(**place)] if part else []
    status = _status(record, parts)
    return Page(**status, parts=tuple(parts), wordless=tuple(wordless), margins=draft.margins, headers=draft.headers)


def _written(
    draft: _PageDraft, block: Block, writer: Writer, *, is_first: bool
) -> tuple[Part | None, dict[str, object]]:
    """The block's part, and what that says of going on from the page before."""
    if draft.overleaf and block is draft.overleaf[0]:
        part = writer.rest_of_table(*draft.overleaf, adjoins=draft.adjoins)
        return part, {"continues": draft.adjoins, "head_rows": draft.overleaf[1].head_rows}
    if is_first and draft.glue is not None:
        return writer.continuation(block, draft.glue), {"continues": True}
    return writer.part(block), {}


def _fields(block: Block, record: PageRecord) -> dict[str, object]:
    if not (fields := fields_of(block)):
        return {}
    shown = tuple(each.but(box=shown_box(each.box, record.to_shown)) for each in fields)
    return {"fields": shown, "kind": "field" if is_all_fields(block, fields) else block.kind}


def _status(record: PageRecord, parts: list[Part]) -> dict[str, Any]:
    status = {name: getattr(record, name) for name in (*PageStatus.model_fields, "findings", "sheet", "replaces_layer")}
    # What was read in an office file's picture has no place.
    regions = dict.fromkeys(next(iter(each.boxes), None) for each in parts if each.unproved)
    if kept := [Finding(kind=PRESERVED, reason=PRESERVED_NOTE, region=region) for region in regions]:
        status |= {"notes": (*record.notes, PRESERVED_NOTE), "findings": (*record.findings, *kept)}
    return status | {"words": pack_words(shown_words(record.words, record.to_shown)), "turn": turn_of(record)}
