"""A page's footnotes: what cites them, and their place after that paragraph, so that an excerpt keeps both."""

import re

from ...contract.page.blocks import Block, Run

_SMALLER_RATIO = 0.97
_WORD = re.compile(r"[^\W\d_]{3}")
_SENTENCE_END = re.compile(r"[.!?。][\d*†‡\"”’) ]*$")
_END_CHARACTERS = 12
_UNIT = r"(?:[kdcmµμn]?m|[кдсм]?м|ft|yd|mi|s)"
_SQUARED = re.compile(rf"(?:(?<![^\W\d])(?<!['’])(?:{_UNIT}|[a-zα-ωR])|[\d/] ?(?:in|sec))$")
"""A unit or a lone variable. After either, a raised 2 or 3 is its power."""
_TIMES_TEN = re.compile(r"[×x·⋅] ?10$")
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def with_powers(blocks: list[Block]) -> list[Block]:
    """The blocks, with each power that has a footnote's number written as a raised character, which cites nothing."""
    labels = {block.marker for block in blocks if block.kind == "footnote" and block.box and block.marker}
    if not labels:
        return blocks

    def written(runs: tuple[Run, ...]) -> tuple[Run, ...]:
        return tuple(
            run.but(text=run.text.translate(_POWERS), raised=False)
            if run.raised and run.text.strip() in labels and _is_power(runs[max(at - 2, 0) : at], run.text.rstrip())
            else run
            for at, run in enumerate(runs)
        )

    return [
        block.but(
            runs=written(block.runs),
            cells=tuple(cell.but(runs=written(cell.runs)) if cell.runs else cell for cell in block.cells),
        )
        for block in blocks
    ]


def _is_power(before: tuple[Run, ...], raised: str) -> bool:
    base = "".join([run.text for run in before])[-_END_CHARACTERS:]
    return raised.isdecimal() and bool(_TIMES_TEN.search(base) or (raised in ("2", "3") and _SQUARED.search(base)))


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
            marks += _marks_in(block)
            if marks and _is_pause(block, blocks[index + 1 : index + 2]):
                pauses, marks = dict.fromkeys(marks, index) | pauses, []
        elif block.kind == "footnote":
            place = pauses.get(block.marker or "", index) if _WORD.search(block.text) else index
        elif index and places[-1] < index - 1 and _goes_on(blocks[index - 1], block):
            place = places[-1]
        places.append(place)
    return [blocks[index] for index in sorted(range(len(blocks)), key=places.__getitem__)]


def _marks_in(block: Block) -> list[str]:
    return [run.text.strip() for run in block.runs if run.raised]


def _goes_on(note: Block, block: Block) -> bool:
    """Whether the block is a further paragraph of the note."""
    if not (note.box and block.box) or block.edge != note.edge:
        return False
    return block.size == note.size and abs(block.box[1] - note.box[3]) < note.size


def _is_pause(block: Block, following: list[Block]) -> bool:
    """Whether a note may follow the block: it ends a sentence, and no list, table or code goes on from it."""
    ends = _SENTENCE_END.search(block.text[-_END_CHARACTERS:]) is not None
    return ends and all(each.kind in ("paragraph", "heading", "footnote") for each in following)
