"""Whole tables: with captions and notes, several of a kind, and with smaller tables inside their records."""

from copy import copy

from .drawing import Drawing, Group, Slot
from .table_content import Column, Content, figures, listing, mixed_columns, wording
from .table_look import Look
from .table_rules import ruled
from .table_setting import Setting
from .writer import Writer


def table(w: Writer, width: float) -> Drawing:
    look = Look(w, w.pick(1, 1, w.rng.uniform(0.75, 1.05)))
    kind, fills = w.pick(figures, figures, figures, listing, listing, listing, wording, wording), w.chance(0.6)
    content = kind(w, width / look.type.size, w.pick(w.count(1, 5), w.count(3, 14), w.count(6, 45)))
    drawing, space = Drawing(), w.spread(0.2, 3)
    for _ in range(w.pick(*[1] * 8, 2, 3) if content.depth and len(content.rows) < 12 else 1):
        setting = Setting(w, content, look, width, fills=fills)
        drawing.put(_captioned(w, ruled(setting, setting.tops())), 0, drawing.height + space * bool(drawing.prints))
        content = _refilled(w, content) if w.chance(0.6) else kind(w, width / look.type.size, w.count(1, 8))
        if not content.depth:
            break
    return drawing


def twin_tables(w: Writer, width: float) -> Drawing:
    look, gap, drawing = Look(w), w.spread(1, 4), Drawing()
    content = w.pick(figures, listing)(w, width / 2.3, w.count(3, 20))
    look.ruling = "head" if look.ruling == "none" else look.ruling
    for _ in range(2):
        setting = Setting(w, content, look, (width - gap) / 2, fills=True)
        drawing.put(ruled(setting, setting.tops()), drawing.width + gap * bool(drawing.prints), 0)
        content = w.pick(_refilled(w, content), figures(w, width / 2.3, w.count(3, 20)))
    return drawing


def _refilled(w: Writer, content: Content) -> Content:
    """The same head over other values."""
    other = Content(content.columns, content.stubs, [copy(each) for each in content.entries], content.rows)
    for entry in other.entries:
        if content.rows[entry.row] == "body" and entry.columns == 1:
            entry.text = content.columns[entry.column].make() or entry.text
    return other


def _captioned(w: Writer, table_: Drawing) -> Drawing:
    drawing, width, y = Drawing(), max(table_.width, 12), 0.0
    if w.chance(0.55):
        type_ = w.type._replace(bold=w.chance(0.6), size=w.pick(1, 1, 0.9, 1.15, 1.4))
        text = w.pick(f"Table {w.count(1, 30)}{w.pick('.', ':', '')} {w.words(w.count(2, 26))}", w.label(7), w.label(4))
        align = w.pick(0, 0, 0.5)
        y = drawing.flow(text, (0, 0, width, 0), type_, Slot(Group()), align=align)
        if w.chance(0.2):
            unit = f"({w.words(w.count(2, 7))})"
            y = drawing.flow(unit, (0, y, width, 0), w.type, Slot(Group()), align=w.pick(align, align, 1))
        y += w.spread(0.05, 1.5)
    drawing.put(table_, 0, y)
    y, small = drawing.height + w.spread(0.1, 1.3), w.type._replace(size=w.pick(0.7, 0.8, 0.9, 1))
    for at in range(w.pick(0, 0, 0, 1, 1, 3)):
        mark, slot = w.pick("Source:", "Note:", "*", f"({at + 1})", f"{at + 1}", f"Table {at + 1}."), Slot(Group())
        drawing.write(mark, 0, y, small, slot)
        y = drawing.flow(w.prose(w.count(3, 30)), (small.width(mark) + w.pick(0.3, 1), y, width, 0), small, slot)
    return drawing


def records(w: Writer, width: float) -> Drawing:
    """Each row may have rows of other columns beneath it, whose heads stand at the top or come again each time."""
    look = _plain_look(w)
    look.ruling, look.framed = w.pick("rows", "rows", "head"), w.chance(0.5)
    main = Content(mixed_columns(w, width * 0.95, wrapping=w.pick(0, 0, 1)))
    indents = [w.spread(0.5, width / 6) for _ in range(w.pick(1, 1, 2))]
    inner = [Content(mixed_columns(w, (width - x) * w.rng.uniform(0.4, 0.95), wrapping=0)) for x in indents]
    grids, heads_again = [main, *inner], w.chance(0.85)
    heads = [[w.short_head() for _ in grid.columns] for grid in grids]
    for grid, own in zip(inner, heads[1:], strict=True):
        if w.chance(0.6):
            grid.columns[0].filled = 1
            name, in_the_head = f"{w.name(1)}:", w.chance(0.5)
            grid.columns[0].make, own[0] = (lambda name=name * (not in_the_head): name), name * in_the_head
    if w.chance(0.3):
        main.columns.insert(0, Column(w.pick(lambda: "N", lambda: w.letters(1)), 0))
        heads[0].insert(0, "")
    turns: list[int] = []

    def add(at: int, *, head: bool = False) -> None:
        texts = heads[at] if head else [each.make() if w.chance(each.filled) else "" for each in grids[at].columns]
        grids[at].add("head" if head else "body", texts)
        turns.append(at)

    for at in range(1 if heads_again else len(grids)):
        add(at, head=True)
    shares, remarks, most = [1, w.pick(0.3, 1)], w.pick(0, 0, 0.3, 0.9), w.pick(1, 2, 5) if heads_again else 1
    noted = w.rng.randrange(len(main.columns) - 1)
    for record in range(w.pick(w.count(1, 4), w.rng.randint(2, 9))):
        if record or not heads_again or w.chance(0.85):
            add(0)
            if w.chance(remarks):
                main.add_line("remark", w.words(w.count(2, 7)), noted)
                turns.append(0)
        for at in (at for at in range(1, len(grids)) if w.chance(shares[at - 1])):
            if heads_again:
                add(at, head=True)
            for _ in range(w.count(1, most)):
                add(at)
                if at == 2 and w.chance(remarks / 2):
                    grids[at].add_line("remark", w.words(w.count(2, 6)), 1)
                    turns.append(at)
    if w.chance(0.4):
        sums = [each.make() * each.is_figures for each in main.columns]
        sums[w.rng.randrange(len(sums) - 1)] = w.pick("Totals", f"Total {w.name(1)}")
        main.add("total", sums)
        turns.append(0)
    drawing = _in_turn(w, grids, turns, [0, *indents], look, width)
    if w.chance(0.2):
        summary = Setting(w, listing(w, 0.6 * width, w.count(1, 3)), Look(w), 0.6 * width, fills=True)
        drawing.put(ruled(summary, summary.tops()), 0, drawing.height + w.spread(0.8, 3))
    return drawing


def _plain_look(w: Writer) -> Look:
    look = Look(w)
    look.ruling, look.walled, look.framed, look.turned_heads, look.leaders = "none", False, False, False, ""
    look.padding, look.gap, look.signs = w.pick(0, 0.1, w.spread(0.1, 0.8)), w.spread(0.3, 1.5), ""
    look.height = look.figure_height = 0
    look.tight = w.pick(0, 0.3, 0.5)
    look.head_drift, look.head_height, look.justified = w.pick(0, 0.6, 1.2), 1, False
    look.head_type, look.head_marks = w.pick(look.type, look.type, look.head_type), ""
    return look


def _in_turn(w: Writer, grids: list[Content], turns: list[int], xs: list[float], look: Look, width: float) -> Drawing:
    small = _plain_look(w)
    small.one_line_heads = True
    small.head_marks = w.pick("underlines", "underlines", "")
    settings = {
        at: Setting(w, grid, small if at else look, width - xs[at], fills=not at or w.chance(0.15))
        for at, grid in enumerate(grids)
        if grid.rows
    }
    tops: dict[int, list[float]] = {at: [] for at in settings}
    drawing, y, space, boxed = Drawing(), 0.0, w.pick(0, 0, 0.3, 1), w.chance(0.4)
    for before, at in zip([0, *turns], turns, strict=False):
        y += space * (at != before)
        height = settings[at].heights[len(tops[at])]
        if boxed and at == len(grids) - 1 and grids[at].rows[len(tops[at])] == "body":
            drawing.frame(0, y, settings[0].edges[-1], y + height)
        tops[at].append(y)
        y += height
    head = settings[0].heights[0]
    for drop in w.pick([0], [0, 0.2]):
        drawing.across(head - drop, 0, settings[0].edges[-1])
    if w.chance(0.25):
        drawing.down(w.rng.choice(settings[0].edges[-3:-1]), head, y)
    for at, setting in settings.items():
        drawing.put(setting.written(tops[at]) if at else ruled(setting, tops[at]), xs[at], 0)
    return drawing
