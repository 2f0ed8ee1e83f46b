"""A chart whose values are printed is one block, in which each name on its axis is followed by its own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...contract.page.blocks import Block, Box, FigureFrame, Run
from ...text.markers import is_figure
from ..page.geometry import holds_centre, is_in_any, union
from ..page.page_text import PageText
from ..page.phrases import close_columns
from ..page.pieces import Piece
from .chart_labels import ACROSS, Category, Label, Scale, categories_in, is_even, scales_in, single, wrapped
from .compose import placement
from .figure_text import prose_boxes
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
    texts = [*prose_boxes(blocks), *(each.caption for each in figures if each.caption)]
    charts: list[Chart] = []
    for frame in (*frames, *(each.box for each in figures)):
        charts += _charts_in(frame, upright, texts, scales, charts)
    return charts


def _charts_in(
    frame: Box, phrases: list[Piece], texts: list[Box], scales: list[Scale], known: list[Chart]
) -> list[Chart]:
    lines = {each.order for each in phrases if holds_centre(frame, each.line.box) and not is_in_any(each.box, texts)}
    if len(lines) > _MOST_LABELS or any(holds_centre(frame, box) for box in texts):
        return []
    if not all(lines.isdisjoint(chart.lines) for chart in known):
        return []
    pieces = [part for each in phrases if each.order in lines for part in close_columns(each)]
    return [Chart(block, lines) for block in _read(pieces, scales)]


def without_charts(text: PageText, charts: Sequence[Chart]) -> PageText:
    taken, boxes = {at for each in charts for at in each.lines}, [each.block.box for each in charts if each.block.box]
    rules = [rule for rule in text.rules if not is_in_any(rule, boxes)]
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
    reach = _AXIS_EMS * foot.size
    names = sorted(_names_from(foot, axis, phrases), key=lambda each: abs(each.centre(axis) - foot.centre(axis)))
    if not (row := _even_row(names, axis)):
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
    ticks = _tick_lines(scales)
    past = [each for each in phrases if holds_centre(beyond, each.box) and is_figure(each.text)]
    if all(each in ticks for each in past):
        second = [each.box for each in past if axis == ACROSS and each.x0 < x1 + reach / 2]
        yield union([(x0, y0, x1, y1), *second])


def _names_from(foot: Label, axis: int, phrases: Sequence[Piece]) -> list[Label]:
    (left, top, right, bottom), reach = foot.box, _AXIS_EMS * foot.size
    if axis == ACROSS:
        names = _names(each for each in phrases if top < each.y0 < bottom + reach and each.x1 > right)
        first = min((each.box[1] for each in names), default=0)
        return [each for each in names if each.box[1] < first + foot.size / 2]
    return _names(each for each in phrases if left - reach < each.x1 < right and each.y1 < bottom)


def _names(phrases: Iterable[Piece]) -> list[Label]:
    words = [each for each in phrases if not is_figure(each.text)]
    return wrapped([part for each in words[:_MOST_LABELS] for part in close_columns(each)])


def _even_row(names: list[Label], axis: int) -> list[Label] | None:
    rows = (sorted(names[:count], key=lambda each: each.centre(axis)) for count in range(len(names), 1, -1))
    return next((row for row in rows if is_even(row, axis)), None)


def _tick_lines(scales: Sequence[Scale]) -> set[Piece]:
    return {tick.lines[0] for scale in scales for tick in scale.ticks}


def _read(pieces: list[Piece], scales: Sequence[Scale]) -> Iterator[Block]:
    ticks = _tick_lines(scales)
    labels = [each for each in pieces if each not in ticks]
    values = [single(each) for each in labels if is_figure(each.text)]
    words = [each for each in labels if not is_figure(each.text)]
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
