"""A stretch of a page, put together from parts in stacks and columns."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from random import Random

from . import panels, prose, tables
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
    **{tables.table: 8, tables.records: 5, tables.twin_tables: 0.3, panels.fields: 4, panels.address: 2},
    **{panels.form: 1.5, panels.totals: 1.5, panels.questions: 0.5, prose.heading: 2, prose.paragraphs: 1.5},
}
_LEAST_WIDTHS = {tables.table: 17, tables.records: 42, tables.twin_tables: 42, prose.contents: 18, panels.chart: 15}


def excerpt(rng: Random) -> Drawing:
    """A few parts, as in the band of a page that the model is shown. Whole pages cost far more to learn from."""
    w = Writer(rng)
    width, mix = w.spread(36, 90), w.pick(_REPORT, _BUSINESS)
    return _stack(w, width, w.spread(12, 70), mix, w.pick(0, 0, 0.6))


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
        drawing.put(part, x, drawing.height + (0.5 if boxed else space * w.spread(0.6, 1.8)) * bool(drawing.prints))
    return drawing


def _fitted(w: Writer, part: _Part, width: float) -> Drawing:
    """A table cannot know its width before it has its words."""
    drawing = part(w, width)
    return drawing if drawing.width < 1.15 * width + 2 else part(w, 0.8 * width)


def _columns(w: Writer, width: float, prints: float, mix: _Mix) -> Drawing:
    count, gutter = w.count(2, max(2, min(4, int(width / 18)))), w.spread(1, 4)
    shares = w.pick([1.0] * count, [w.spread(1, 2.2) for _ in range(count)])
    widths = [(width + gutter) * share / sum(shares) for share in shares]
    drawing, ruled = Drawing(), w.chance(0.1)
    for x, own in zip(accumulate([0, *widths]), widths, strict=False):
        start = max(x, drawing.width + 0.8 * gutter) if x else 0
        column = _stack(w, max(own - gutter, 9), prints / count, mix)
        drawing.put(column, start, w.pick(0, 0, w.spread(0.1, 3)))
        if ruled and x:
            drawing.down(start - 0.4 * gutter, 0, drawing.height)
    return drawing
