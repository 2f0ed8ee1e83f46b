"""Entries of several lines: which lines without figures belong to the figures above or below them."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from ...page.glyph_order import is_right_to_left
from .entries import Row

_FIGURE_COLUMN_SHARE = 0.7


def amount_columns(lines: list[Row]) -> set[int]:
    """The columns of figures that stand after the wordiest column. Those before it hold dates and codes."""
    counts, figures, letters = Counter[int](), Counter[int](), Counter[int]()
    for entry in (entry for line in lines for entry in line if entry.left == entry.right):
        counts[entry.left] += 1
        if entry.is_value:
            figures[entry.left] += 1
        else:
            letters[entry.left] += len(entry.phrases[0].text)
    numeric = {column for column in figures if figures[column] >= _FIGURE_COLUMN_SHARE * counts[column]}
    wordiest = max(letters.keys() - numeric, key=letters.__getitem__, default=0)
    backwards = is_right_to_left("".join([e.phrases[0].text for line in lines for e in line if e.left == wordiest]))
    return {column for column in numeric if (column < wordiest if backwards else column > wordiest)}


_TIGHT_SHARE, _MAX_LEADING_EMS, _STAGGER_EMS = 0.92, 1.7, 0.8
"""Lines of one entry are this share of the usual step between entries apart, or less."""


def joins(lines: list[Row], amounts: set[int]) -> list[bool | None]:
    """For each line after the first, whether it goes on with the entry above, or None where only its words can tell.

    An entry has its amounts on one line. Between two such lines, spacing shows where the entry ends. Where the
    spacing is even, the columns do: a line that leaves the first column empty goes with the nearest that fills it.
    """
    anchors = [index for index, line in enumerate(lines) if any(entry.left in amounts for entry in line)]
    if not anchors:
        return [None] * (len(lines) - 1)
    steps = [lower[0].phrases[0].middle - upper[0].phrases[0].middle for upper, lower in pairwise(lines)]
    size = lines[anchors[0]][0].phrases[0].size
    breaks = [max(steps[upper:lower]) for upper, lower in pairwise(anchors)]
    tight = min(_TIGHT_SHARE * median(breaks), _MAX_LEADING_EMS * size) if breaks else 0
    if any(_STAGGER_EMS * size < step < tight for step in steps):
        told = dict(_by_spacing(lines, anchors, steps, tight))
    else:
        told = dict(_by_columns(lines, anchors, steps, _MAX_LEADING_EMS * size))
    return [*map(told.get, range(len(steps)))]


def _between_anchors(anchors: list[int], lines: int) -> Iterator[tuple[int, int, range]]:
    """Each two anchors that have lines between them, and the gaps there. The table's ends count as anchors."""
    for upper, lower in pairwise([-1, *anchors, lines]):
        if lower - upper > 1:
            yield upper, lower, range(max(upper, 0), min(lower, lines - 1))


def _by_spacing(lines: list[Row], anchors: list[int], steps: list[float], tight: float) -> Iterator[tuple[int, bool]]:
    for upper, lower, gaps in _between_anchors(anchors, len(lines)):
        if upper >= 0 and lower < len(lines) and max(steps[upper:lower]) < tight:
            continue
        for gap in gaps:
            if steps[gap] >= tight or not _is_title(lines[gap], lines[gap + 1], gap in anchors):
                yield gap, steps[gap] < tight


def _by_columns(lines: list[Row], anchors: list[int], steps: list[float], leading: float) -> Iterator[tuple[int, bool]]:
    hanging = _figures_come_last(lines, anchors)
    for upper, lower, gaps in _between_anchors(anchors, len(lines)):
        for gap in gaps:
            within = hanging or (upper >= 0 and gap + 1 < lower)
            if hanging and gap == upper:
                yield gap, False
            elif within and steps[gap] < leading and _is_under(lines[gap], lines[gap + 1]):
                yield gap, True


def _figures_come_last(lines: list[Row], anchors: list[int]) -> bool:
    """Whether entries mostly open with a line of words, and close with their amounts under an empty first column."""
    ends = [index for index in anchors if index and index - 1 not in anchors]
    late = sum(lines[i][0].left > 0 and lines[i - 1][0].left == 0 and len(lines[i - 1]) > 1 for i in ends)
    early = sum(lines[i][0].left == 0 and lines[i + 1][0].left > 0 for i in anchors[:-1] if i + 1 not in anchors)
    return late > early


def _is_under(above: Row, line: Row) -> bool:
    """Whether the line leaves the first column empty, and adds to the text of a column above."""
    first = line[0]
    return first.left > 0 and first.left == first.right and any(e.left == e.right == first.left for e in above)


def _is_title(above: Row, line: Row, has_amounts: bool) -> bool:
    """Whether either line is a title or a note over several columns, which is a row of its own."""
    if any(len(each) == 1 and each[0].left < each[0].right for each in (above, line)):
        return True
    upper, lower = above[0].phrases[0], line[0].phrases[0]
    return (
        len(above) == 1
        and not has_amounts
        and not above[0].left
        and (upper.text.endswith(":") or (upper.bold and not lower.bold and len(line) > 1 and lower.x0 > upper.x0 + 1))
    )
