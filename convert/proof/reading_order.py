"""The check that the order of a scan's blocks is one in which the page can be read.

It does not lay the page out again. It takes the places where the print itself shows what comes next, a sentence that
runs on into the line below, and looks for each in the text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...contract.page.blocks import Box
from ...contract.page.findings import Finding
from ...text.wording import CONNECTIVES
from ..interfaces import Candidate, Check, SourcePage
from ..page.geometry import holds_centre
from ..page.page_text import Line, PageText
from .structure import in_a_figure, structure_finding

ORDER = "order"
"""The kind of its findings."""
_NOT_LETTERS = bytes(set(range(128)) - set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"))
_OPEN_END = re.compile(r"(?:^|\s)[^\W\d_]{2,}[,-]?\s*$")
_WORDS_ON = re.compile(r"\s*[^\W\d_]{2,}(?:[,;.]?\s+[^\W\d_]|[.?!]\s*$)")
_MIN_LINE_CHARACTERS, _MIN_LINE_WORDS = 20, 4
_SEAM_LETTERS, _TYPED_SHARE = 10, 0.9
_SAME_START_POINTS = 2
_MIN_STEP_EMS, _MAX_STEP_EMS, _SAME_SIZE_SHARE = 0.9, 2.1, 0.1
_CANNOT_END = re.compile(rf"(?:[^\W\d_][-,]| (?:an?|is|are|that|which|{CONNECTIVES}))\s*$")
_FULL_STOP = re.compile(r"[^\W\d_]{3}[.?!](?: [A-Z]|\s*$)")
_MIN_PLAIN_BREAKS, _MIN_WRAPPED_BREAKS = 2, 4
"""A table's entries may start in lower case too. So a break counts only after a word that cannot end a phrase, before
a line that ends a sentence, or in a run of lines that were each broken for want of room."""


class OrderReadable(Check):
    of_layout = True

    def examine(self, page: SourcePage, candidate: Candidate) -> Iterator[Finding]:
        if (text := candidate.text) is None or not text.scanned:
            return
        written = _letters(" ".join([block.text for block in candidate.blocks or ()]))
        broken = [
            (above, below)
            for above, below in _running_on(text.lines)
            if _letters(above.text)[-_SEAM_LETTERS:] + _letters(below.text)[:_SEAM_LETTERS] not in written
            and not _is_parted(above.box, below.box, text)
        ]
        plain = sum(bool(_CANNOT_END.search(above.text) or _FULL_STOP.search(below.text)) for above, below in broken)
        if plain >= _MIN_PLAIN_BREAKS or _longest_wrap(broken) >= _MIN_WRAPPED_BREAKS:
            boxes = [below.box for _, below in broken]
            yield structure_finding(ORDER, "its sentences are broken by other text", text, boxes)


def _longest_wrap(seams: Sequence[tuple[Line, Line]]) -> int:
    """The most seams in a row at which the next word would not have fitted within the longest of their lines."""
    chains: list[list[tuple[Line, Line]]] = []
    for above, below in seams:
        if not chains or chains[-1][-1][1] is not above:
            chains.append([])
        chains[-1].append((above, below))
    longest = 0
    for chain in chains:
        edge, run = max(line.box[2] for seam in chain for line in seam), 0
        for above, below in chain:
            word = (below.box[2] - below.box[0]) * (len(below.text.split()[0]) + 2) / len(below.text)
            run = run + 1 if above.box[2] + word > edge else 0
            longest = max(longest, run)
    return longest


def _is_parted(above: Box, below: Box, text: PageText) -> bool:
    """Whether a rule or a third line runs between two lines, or they are labels in a figure."""
    upper, lower = (above[1] + above[3]) / 2, (below[1] + below[3]) / 2
    ruled = any(
        upper < top <= bottom < lower and left <= above[0] + 1 and above[2] <= right + 1
        for left, top, right, bottom in text.rules
    )
    band = (above[0], above[3], above[2], below[1])
    return ruled or any(holds_centre(band, line.box) for line in text.lines) or in_a_figure(below, text)


def _letters(text: str) -> bytes:
    """The text without the ASCII spaces, digits and signs, which layout is free to change where lines meet."""
    return text.encode(errors="ignore").translate(None, _NOT_LETTERS)


def _running_on(lines: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
    """Each line of prose that stops in mid-sentence, with the line under it that goes on in lower case."""
    by_start: dict[int, list[Line]] = defaultdict(list)
    # Monospaced lines are listings, unless the whole page is typewritten.
    typed = sum([line.spans[0].mono for line in lines if line.spans]) > _TYPED_SHARE * len(lines)
    for line in lines:
        if line.upright and not line.overlay and (typed or not line.spans[0].mono):
            by_start[round(line.box[0] / _SAME_START_POINTS)].append(line)
    for column in by_start.values():
        column.sort(key=lambda line: line.box[3])
        for above, below in pairwise(column):
            size, start = above.box[3] - above.box[1], below.spans[0].text
            near = _MIN_STEP_EMS * size < below.box[3] - above.box[3] < _MAX_STEP_EMS * size
            if near and start[:1].islower() and abs(below.box[3] - below.box[1] - size) < _SAME_SIZE_SHARE * size:
                end = above.text
                prose = len(end) >= _MIN_LINE_CHARACTERS and end.count(" ") + 1 >= _MIN_LINE_WORDS
                if prose and _OPEN_END.search(end[-_MIN_LINE_CHARACTERS:]) and _WORDS_ON.match(below.text):
                    yield above, below
