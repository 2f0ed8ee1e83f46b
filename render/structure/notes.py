"""Where a page's footnotes go: after the paragraph that cites them, so that they stay with it in any excerpt."""

import re

from ...contract.page.blocks import Block

_SMALLER_RATIO = 0.97
_WORD = re.compile(r"[^\W\d_]{3}")
_SENTENCE_END = re.compile(r"[.!?。][\d*†‡\"”’) ]*$")
_END_CHARACTERS = 12


def beside_their_marks(blocks: list[Block], body_size: float) -> list[Block]:
    """The blocks, with each footnote moved up to the first pause after the block that cites it."""
    if not any(block.kind == "footnote" and block.box for block in blocks):
        return blocks
    places: list[int] = []
    """The block that each is to follow: itself, unless it moves."""
    pauses: dict[str, int] = {}
    marks: list[str] = []
    for index, block in enumerate(blocks):
        place = index
        if block.size >= _SMALLER_RATIO * body_size or block.kind not in ("footnote", "paragraph"):
            marks += [run.text.strip() for run in block.runs if run.raised]
            if marks and _is_pause(block, blocks[index + 1 : index + 2]):
                pauses, marks = dict.fromkeys(marks, index) | pauses, []
        elif block.kind == "footnote":
            place = pauses.get(block.marker or "", index) if _WORD.search(block.text) else index
        elif index and places[-1] < index - 1 and _goes_on(blocks[index - 1], block):
            place = places[-1]
        places.append(place)
    return [blocks[index] for index in sorted(range(len(blocks)), key=places.__getitem__)]


def _goes_on(note: Block, block: Block) -> bool:
    """Whether the block is a further paragraph of the note."""
    if not (note.box and block.box) or block.edge != note.edge:
        return False
    return block.size == note.size and abs(block.box[1] - note.box[3]) < note.size


def _is_pause(block: Block, following: list[Block]) -> bool:
    """Whether a note may follow the block: it ends a sentence, and no list, table or code goes on from it."""
    ends = _SENTENCE_END.search(block.text[-_END_CHARACTERS:]) is not None
    return ends and all(each.kind in ("paragraph", "heading", "footnote") for each in following)
