"""Where a page's footnotes go: after the paragraph that cites them, so that they stay with it in any excerpt."""

from collections import defaultdict

from ...contract.page.blocks import Block


def beside_their_marks(blocks: list[Block]) -> list[Block]:
    """The blocks, with each footnote moved up to follow the paragraph, or the whole list, that cites it."""
    if not any(block.kind == "footnote" and block.box for block in blocks):
        return blocks
    citing: dict[str, int] = {}
    notes: dict[int, list[Block]] = defaultdict(list)
    body: list[Block] = []
    place = None
    for block in blocks:
        if block.kind == "footnote":
            place = citing.get(block.marker or "")
        elif place is not None and not _goes_on(notes[place][-1], block):
            place = None
        if place is not None:
            notes[place].append(block)
            continue
        if block.kind != "footnote":
            citing = {run.text.strip(): len(body) for run in block.runs if run.raised} | citing
        body.append(block)
    result: list[Block] = []
    waiting: list[Block] = []
    for index, block in enumerate(body):
        if waiting and _is_pause(result[-1], block):
            result += waiting
            waiting = []
        result.append(block)
        waiting += notes.get(index, ())
    return result + waiting


def _goes_on(note: Block, block: Block) -> bool:
    """Whether the block is a further paragraph of the note."""
    return bool(note.box and block.box and block.box[1] > note.box[1]) and 0 < block.size <= note.size


def _is_pause(before: Block, after: Block) -> bool:
    """Whether a note may stand between the two: after a sentence, and not within a list."""
    return before.text.rstrip("0123456789*†‡ ").endswith(tuple('.!?。”")')) and after.kind in ("paragraph", "heading")
