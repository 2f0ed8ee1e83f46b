"""A stretch of a page, put together from parts in stacks and columns."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from random import Random

from . import forms, panels, prose, tables
from .drawing import Drawing
from .writer import Writer

_Part = Callable[[Writer, float], Drawing]
_Mix = Mapping[_Part, float]

_REPORT: _Mix = {
    **{tables.table: 9, tables.twin_tables: 0.4, prose.paragraphs: 6, prose.heading: 3, prose.items: 2},
    **{panels.chart: 1.5, panels.cards: 1.2, prose.contents: 0.4, prose.names: 0.5, panels.fields: 0.4},
    **{prose.formula: 0.4, prose.code: 0.3},
}
_BUSINESS: _Mix = {
    **{tables.table: 8, tables.records: 4, tables.twin_tables: 0.3, panels.fields: 5, panels.address: 3},
    **{panels.form: 1, panels.totals: 1.5, panels.questions: 0.5, prose.heading: 2, prose.paragraphs: 1.5},
    **{forms.boxes: 2.5, forms.questionnaire: 1.2, forms.framed_records: 0.5},
}
_PROSE: _Mix = {prose.paragraphs: 6, prose.heading: 2, prose.items: 3}
_LETTERHEAD: _Mix = {panels.fields: 4, panels.address: 3, prose.heading: 1, forms.boxes: 1, panels.totals: 0.5}
_LEAST_WIDTHS = {tables.table: 17, tables.records: 42, tables.twin_tables: 42, prose.contents: 18, panels.chart: 15}
_LEAST_WIDTHS |= {forms.boxes: 20, forms.questionnaire: 24, forms.framed_records: 45}


def excerpt(rng: Random, most: int) -> Drawing:
    """A stretch of about `most` snippets at most, with some of what stands in a page's margins."""
    w = Writer(rng)
    width, mix = w.spread(36, 100), w.pick(_REPORT, _BUSINESS)
    drawing, body = Drawing(), _stack(w, width, w.spread(12, 0.42 * most), mix, w.pick(0, 0.3, 0.7))
    if w.chance(0.25):
        drawing.put(panels.running_line(w, width), 0, 0)
    drawing.put(body, 0, drawing.height + w.spread(1, 6))
    if w.chance(0.08):
        side = w.pick(prose.names, prose.heading)(w, 9)
        drawing.put(side, w.pick(-side.width - w.spread(2, 8), drawing.width + 2), w.rng.random() * body.height / 2)
    if w.chance(0.25):
        drawing.put(panels.running_line(w, width), 0, drawing.height + w.spread(1, 30))
    return drawing


def _stack(w: Writer, width: float, prints: float, mix: _Mix, splits: float = 0) -> Drawing:
    drawing, space = Drawing(), w.spread(0.5, 2.5)
    boxed = mix is _BUSINESS and w.chance(0.12)
    fitting = {part: share for part, share in mix.items() if width >= _LEAST_WIDTHS.get(part, 0)}
    while (left := prints - len(drawing.prints)) > 0:
        if w.chance(splits):
            part = _columns(w, width, left * w.pick(0.3, 1), mix)
        else:
            part = _fitted(w, w.rng.choices([*fitting], [*fitting.values()])[0], width)
        if part.prints and (boxed or w.chance(0.06)):
            part.frame(-0.5, -0.5, max(width, part.width) + 0.3, part.height + 0.5)
        x = max(width - part.width, 0) * w.pick(0, 0, 0, 0.5)
        gap = 0.5 if boxed else w.spread(3, 15) if w.chance(0.08) else space * w.spread(0.6, 1.8)
        drawing.put(part, x, drawing.height + gap * bool(drawing.prints))
    return drawing


def _fitted(w: Writer, part: _Part, width: float) -> Drawing:
    """A table cannot know its width before it has its words."""
    drawing = part(w, width)
    return drawing if drawing.width < 1.15 * width + 2 else part(w, 0.8 * width)


def _columns(w: Writer, width: float, prints: float, mix: _Mix) -> Drawing:
    count, gutter = w.count(2, max(2, min(4, int(width / 18)))), w.spread(0.8, 6)
    shares = w.pick([1.0] * count, [w.spread(1, 2.2) for _ in range(count)])
    widths = [(width + gutter) * share / sum(shares) for share in shares]
    drawing, ruled = Drawing(), w.chance(0.1)
    mix = w.pick(mix, mix, _PROSE if mix is _REPORT else _LETTERHEAD)
    for x, own in zip(accumulate([0, *widths]), widths, strict=False):
        start = max(x, drawing.width + 0.8 * gutter) if x else 0
        column = _stack(w, max(own - gutter, 9), prints / count, mix)
        drawing.put(column, start, w.pick(0, 0, w.spread(0.1, 3)))
        if ruled and x:
            drawing.down(start - 0.4 * gutter, 0, drawing.height)
    return drawing
