"""A chart whose values are printed is one block, in which each name on its axis is followed by its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...contract.page.blocks import Block, Box, FigureFrame, Run
from ...text.markers import is_figure
from ..page.geometry import holds_centre, union
from ..page.page_text import PageText
from ..page.phrases import close_columns
from ..page.pieces import Piece
from .chart_labels import ACROSS, Category, Label, Scale, categories_in, is_even, scales_in, single, wrapped
from .compose import placement
from .figure_text import is_prose
from .inline import runs_of

_MOST_LABELS, _MOST_SCALES = 300, 20
"""A figure with more labels is a map or a plan, and a page with more scales is a table of numbers."""
_AXIS_EMS = 3
"""The names start this near to the foot of the scale, and a value may stand this far past its head."""


class Chart(NamedTuple):
    block: Block
    lines: set[int]
    """The places of its lines among the page's."""


def charts_of(phrases: Sequence[Piece], blocks: Sequence[Block], figures: Sequence[FigureFrame]) -> list[Chart]:
    """A chart is known by its scale, or by standing in a figure. `blocks` are those that the rules proposed."""
    upright = [each for each in phrases if each.line.upright]
    scales = [*scales_in(upright)][:_MOST_SCALES]
    frames = [frame for scale in scales for frame in _plot(scale, scales, upright)]
    texts = [block.box for block in blocks if block.box and is_prose(block)]
    texts += [each.caption for each in figures if each.caption]
    charts: list[Chart] = []
    for frame in (*frames, *(each.box for each in figures)):
        inside = [each for each in upright if holds_centre(frame, each.line.box)]
        lines = {each.order for each in inside if not any(holds_centre(box, each.box) for box in texts)}
        if len(lines) > _MOST_LABELS or any(holds_centre(frame, box) for box in texts):
            continue
        if all(lines.isdisjoint(chart.lines) for chart in charts):
            pieces = [part for each in upright if each.order in lines for part in close_columns(each)]
            charts += [Chart(block, lines) for block in _read(pieces, scales)]
    return charts


def without_charts(text: PageText, charts: Sequence[Chart]) -> PageText:
    taken, boxes = {at for each in charts for at in each.lines}, [each.block.box for each in charts if each.block.box]
    rules = [rule for rule in text.rules if not any(holds_centre(box, rule) for box in boxes)]
    return replace(text, lines=[line for at, line in enumerate(text.lines) if at not in taken], rules=rules)


def with_charts(blocks: Sequence[Block], charts: Sequence[Chart]) -> list[Block]:
    """Each follows the nearest block above it."""
    result = [*blocks]
    for chart in charts:
        left, top, right, _ = chart.block.box or (0, 0, 0, 0)
        above = [
            (box[0] < right and left < box[2], box[3], at + 1)
            for at, block in enumerate(result)
            if (box := block.box) and box[1] < top and block.edge != "side"
        ]
        result.insert(max(above)[2] if above else 0, chart.block)
    return result


def _plot(scale: Scale, scales: Sequence[Scale], phrases: Sequence[Piece]) -> Iterator[Box]:
    """The box that the scale spans with the names that lead away from its foot: to the right, or upwards."""
    foot, axis = scale.ticks[0], 1 - scale.axis
    (left, top, right, bottom), reach = foot.box, _AXIS_EMS * foot.size
    words = (each for each in phrases if not is_figure(each.text))
    if axis == ACROSS:
        near = [each for each in words if top < each.y0 < bottom + reach and each.x1 > right]
    else:
        near = [each for each in words if left - reach < each.x1 < right and each.y1 < bottom]
    names = wrapped([part for each in near[:_MOST_LABELS] for part in close_columns(each)])
    if axis == ACROSS:
        first = min((each.box[1] for each in names), default=0)
        names = [each for each in names if each.box[1] < first + foot.size / 2]
    names.sort(key=lambda each: abs(each.centre(axis) - foot.centre(axis)))
    rows = (sorted(names[:count], key=lambda each: each.centre(axis)) for count in range(len(names), 1, -1))
    if not (row := next((row for row in rows if is_even(row, axis)), None)):
        return
    half = (row[1].centre(axis) - row[0].centre(axis)) / 2
    x0, y0, x1, y1 = union(each.box for each in (*row, *scale.ticks))
    if axis == ACROSS:
        x1, y0 = max(x1, row[-1].centre(axis) + half), y0 - reach / 2
        beyond = x1, y0, x1 + 2 * half + reach, y1
    else:
        y0, x1 = min(y0, row[0].centre(axis) - half), x1 + reach / 2
        beyond = x0, y0 - 2 * half, x1, y0
    # Numbers just past the last name are a second scale, the next chart's, or values whose names were not found.
    ticks = {tick.lines[0]: each for each in scales for tick in each.ticks}
    past = [each for each in phrases if holds_centre(beyond, each.box) and is_figure(each.text)]
    if all(each in ticks for each in past):
        second = [each.box for each in past if axis == ACROSS and each.x0 < x1 + reach / 2]
        yield union([(x0, y0, x1, y1), *second])


def _read(pieces: list[Piece], scales: Sequence[Scale]) -> Iterator[Block]:
    ticks = {tick.lines[0] for scale in scales for tick in scale.ticks}
    values = [single(each) for each in pieces if is_figure(each.text) and each not in ticks]
    words = [each for each in pieces if not is_figure(each.text) and each not in ticks]
    for names in (wrapped(words), [*map(single, words)]) if values else ():
        if categories := categories_in(names, values):
            named = [label for name, own in categories for label in (name, *own)]
            others = [each for each in (*names, *values, *map(single, ticks.intersection(pieces))) if each not in named]
            others.sort(key=lambda each: (each.lines[0] in ticks, each.lines[0].order, each.box[0]))
            place = placement(pieces)
            yield Block(
                kind="figure", runs=_runs([*((each, []) for each in others), *categories]), in_figure=True, **place
            )
            return


def _runs(labels: Sequence[Category]) -> tuple[Run, ...]:
    runs: list[Run] = []
    for name, values in labels:
        runs += [*[Run(text="; ")] * bool(runs), *_plain(name)]
        for at, value in enumerate(values):
            runs += [Run(text=", " if at else ": "), *_plain(value)]
    return tuple(runs)


def _plain(label: Label) -> list[Run]:
    return [run.but(bold=False, italic=False) for run in runs_of([line.spans for line in label.lines])]
