"""Forms, labels with their values, cards and charts: all that is most easily taken for a table."""

from itertools import accumulate, pairwise

from .drawing import Drawing, Group, Slot
from .writer import Writer


def address(w: Writer, width: float) -> Drawing:
    drawing, slot, y = Drawing(), Slot(Group()), 0.0
    type_, align = w.type._replace(bold=w.chance(0.3), size=w.pick(1, 1, 1.2)), w.pick(0, 0, 0, 0, 0.5, 1)
    if w.chance(0.5):
        label = w.name(2) + w.pick(":", "")
        drawing.write(label, align * width, 0, w.type._replace(bold=w.chance(0.6)), slot, align)
        y = w.spread(1.2, 2.8)
    drawing.flow("\n".join(w.address()), (w.pick(0, 0, 0, 2, 6), y, max(width, 16), 0), type_, slot, w.pitch, align)
    return drawing


def fields(w: Writer, width: float) -> Drawing:
    """Stacks of labels, each with its value on its right."""
    drawing, stacks, rows = Drawing(), w.count(1, max(1, min(4, int(width / 17)))), w.count(1, 14)
    colon, align, ruling = w.pick(":", ":", "", ""), w.pick(0, 0, 0, 1), w.pick("", "", "", "boxes", "lines", "rows")
    label_type, value_type = (w.type._replace(bold=bold) for bold in w.pick((True, False), (False, True), (False,) * 2))
    label_type, drop = label_type._replace(size=w.pick(1, 1, 0.85)), w.pick(0, 0, w.rng.uniform(-0.15, 0.45))
    pitch, room = w.pick(w.pitch, w.spread(1.2, 2.2)) + 0.2 * bool(ruling), width / stacks
    tabbed, filled, wraps = w.chance(0.85) or ruling == "boxes", w.pick(1, 1, 0.7, 0.5), w.pick(0, 0, 0.2, 0.6)
    for stack in range(stacks):
        group, x, y = Group(), stack * room, 0.0
        count = max(1, rows - w.pick(0, 0, 1, 3))
        labels = [label_type.wrapped(w.label(3) + colon, room / 2.3)[: 1 + w.chance(wraps)] for _ in range(count)]
        tab = max(label_type.width(line) for label in labels for line in label)
        tab = max(min(tab + w.spread(0.4, 2 if align else 9), room * 0.6), tab + 0.3)
        for row, label in enumerate(labels):
            start = x + (tab if tabbed or align else max(map(label_type.width, label)) + 0.4)
            long = w.pick("\n".join(w.address()), w.words(w.count(3, 20))) if w.chance(wraps) else ""
            value = (long or w.pick(w.values()(), w.values()(), w.name(4))) * w.chance(filled)
            lines = value_type.wrapped(value, x + room - start - 1)[: 5 if long else 1]
            drawing.flow("\n".join(label), (x, y, x + tab - 0.29, 0), label_type, Slot(group, row), 1.15, align)
            for at, line in enumerate(lines):
                drawing.write(line, start, y + drop + 1.15 * at, value_type, Slot(group, row, 1))
            top, y = y - (pitch - 1) / 2, y + pitch + 1.15 * (max(len(lines), len(label)) - 1)
            if ruling == "boxes":
                drawing.frame(x - 0.3, top, start - 0.2, y - (pitch - 1) / 2)
                drawing.frame(start - 0.2, top, x + room - 0.3, y - (pitch - 1) / 2)
            elif ruling:
                drawing.across(y - pitch + 1.05, start if ruling == "lines" else x, x + room - 1)
            y += pitch * w.chance(0.06)
    return drawing


def totals(w: Writer, width: float) -> Drawing:
    drawing, group, amount, pitch = Drawing(), Group(), w.figures(), w.spread(1.2, 2.2)
    align, colon, lined = w.pick(0, 1), w.pick("", ":"), w.pick(0, 0.3, 1)
    x = max(width - w.rng.uniform(7, 12) - 11 * (1 - align), 11 * align)
    for row in range(w.count(1, 5)):
        type_, label = w.type._replace(bold=w.chance(0.3)), w.pick(w.name(2), "Subtotal", "Total", f"Total {w.name(1)}")
        drawing.write(label + colon, x, row * pitch, type_, Slot(group, row), align)
        drawing.write(amount().split("\n")[0], max(width, x + 7), row * pitch, type_, Slot(group, row, 1), 1)
        if w.chance(lined):
            drawing.across(row * pitch + 1.1, x - 9 * align, width)
    return drawing


def form(w: Writer, width: float) -> Drawing:
    """Boxes or lines of any widths, each with its label over or under its answer."""
    drawing, y, boxed, filled = Drawing(), 0.0, w.chance(0.7), w.pick(1, 0.7, 0.3)
    small = w.type._replace(size=w.spread(0.65, 1), bold=w.chance(0.2))
    answer = w.type._replace(bold=w.chance(0.3), mono=w.chance(0.2))
    numbered, underlined, under = w.chance(0.2), w.chance(0.2), not boxed and w.chance(0.6)
    for row in range(w.count(2, 8)):
        shares = [w.spread(1, 3) for _ in range(w.count(1, max(2, min(6, int(width / 9)))))]
        height = w.spread(2.4, 3.6)
        for start, end in pairwise([0, *accumulate(width * each / sum(shares) for each in shares)]):
            group, room = Group(), end - start - 1
            label = small.wrapped(f"{row + 1}. " * numbered + w.label(5), room)[0]
            value = w.pick(w.values()(), w.values()(), w.values()(), "☐ Yes ☐ No") * w.chance(filled)
            drawing.write(label, start + 0.3, y + (1.35 if under else 0.1), small, Slot(group))
            for line in answer.wrapped(value, room)[:1]:
                drawing.write(line, start + w.pick(0.3, 0.3, 0.8), y + (0 if under else 1.25), answer, Slot(group, 1))
            if boxed:
                drawing.frame(start, y, end, y + height)
            else:
                drawing.across(y + (1.2 if under else 2.35), start, end - 1)
            if underlined and not under:
                drawing.across(y + small.size, start + 0.3, start + 0.3 + small.width(label))
        y += height
    return drawing


def questions(w: Writer, width: float) -> Drawing:
    drawing, y, space = Drawing(), 0.0, w.spread(0.1, 1.2)
    for row in range(w.count(2, 6)):
        slot, x = Slot(Group()), w.pick(0, 2)
        y = drawing.flow(f"{row + 1}. {w.words(w.count(2, 18))}?", (0, y, width, 0), w.type, slot, w.pitch)
        while x < width - 8 and w.chance(0.8):
            drawing.write(text := f"{w.pick('☐', '☐', '☒')} {w.name(2)}", x, y, w.type, slot)
            x += max(w.type.width(text) + 1, 9)
        y += w.pitch + space
    return drawing


def cards(w: Writer, width: float) -> Drawing:
    drawing, across, y = Drawing(), w.count(min(2, int(width / 9) or 1), max(1, min(5, int(width / 9)))), 0.0
    figured, framed, align = w.chance(0.5), w.chance(0.3), w.pick(0, 0, 0.5)
    title = w.type._replace(bold=w.chance(0.8), size=w.spread(1.4, 3.2) if figured else w.spread(1, 1.5))
    room, most, gap = width / across, w.pick(4, 8) if figured else w.pick(4, 15, 45), w.spread(1, 3)
    for _ in range(w.count(1, 3)):
        top = y
        for at in range(across):
            slot, left, right = Slot(Group()), at * room, (at + 1) * room - gap
            text = w.figures()()[:7] if figured else w.name()
            foot = drawing.flow(text, (left, top, right, 0), title, slot, align=align)
            text = w.words(w.rng.randint(most // 3, most)) + "." * (most > 8)
            y = max(y, drawing.flow(text, (left, foot + 0.2, right, 0), w.type, slot._replace(row=1), w.pitch, align))
        for at in range(across * framed):
            drawing.frame(at * room - 0.3, top - 0.5, (at + 1) * room - gap + 0.3, y + 0.3)
        y += w.spread(1.2, 4)
    return drawing


def running_line(w: Writer, width: float) -> Drawing:
    """A header or a footer, whose parts have nothing to do with each other."""
    drawing, type_ = Drawing(), w.type._replace(size=w.spread(0.7, 1.2), bold=w.chance(0.2))
    for align in (each for each in (0, 0.5, 1) if w.chance(0.6)):
        text = w.pick(w.digits(2), f"Page {w.digits(1)} of {w.digits(2)}", w.name(3), w.dates()())
        drawing.write(type_.wrapped(text, width / 3.5)[0], align * width, 0, type_, Slot(Group()), align)
    if w.chance(0.3):
        drawing.across(w.pick(-0.3, 1.4), 0, width)
    return drawing


def chart(w: Writer, width: float) -> Drawing:
    drawing, slot, type_ = Drawing(), Slot(Group()), w.type._replace(size=w.spread(0.65, 1))
    width, height, kind = min(width, w.spread(18, 55)), w.spread(6, 18), w.pick("up", "up", "along", "scattered")
    value, name = w.figures(), w.pick(w.year, w.year, lambda: w.name(1), lambda: w.digits(2))
    count, ticks, step = w.count(3, max(3, int(width / 3.5))), w.rng.randint(4, 8), w.pick(1, 5, 10, 20, 500, 0.2)
    scaled, gridded, labelled, series = w.chance(0.7), w.chance(0.5), w.chance(0.6), w.pick(1, 1, 2, 3)
    if kind == "scattered":
        for row in range(int(height / 1.3)):
            for side in (each for each in (0, 0.5) if w.chance(0.4)):
                text = w.pick(w.name(2), f"{w.digits(2)}%", f"{w.name(1)} {w.digits(2)}%")
                drawing.write(text, width * (side + w.rng.uniform(0, 0.3)), row * 1.3 + w.rng.random() / 3, type_, slot)
    elif kind == "along":
        pitch = w.spread(1.3, 2.6)
        for row in range(count := min(count, 10)):
            end = 9 + (width - 12) * w.rng.random()
            drawing.write(w.name(2), 8, row * pitch, type_, slot, 1)
            drawing.frame(8.5, row * pitch - 0.1, end, row * pitch + 1)
            drawing.write(value()[:6] * labelled, end + 0.4, row * pitch, type_, slot)
        for at in range(ticks * scaled):
            drawing.write(f"{at * step:g}", 8.5 + at * (width - 9) / ticks, count * pitch, type_, slot, 0.5)
        height = count * pitch
    else:
        for at in range(ticks * scaled):
            y = height * (1 - at / (ticks - 1))
            drawing.write(f"{at * step:g}", 2.5, y - 0.4, type_, slot, 1)
            drawing.write(f"{at * 5}%" * (series == 3), width + 0.5, y - 0.4, type_, slot)
            drawing.across(y, 3, width if gridded or not at else 3.3)
        bars, room = w.chance(0.7), (width - 3) / count
        for at in range(count):
            x, y = 3 + (at + 0.5) * room, height
            drawing.write(name()[: int(room * 2)], x, height + 0.6, type_, slot, 0.5)
            for _ in range(series):
                top = y - max(1.1, height / series * w.rng.uniform(0.4, 1))
                drawing.write(
                    value()[:5] * labelled, x, top - 1 if series == 1 else (top + y - 1) / 2, type_, slot, 0.5
                )
                if bars:
                    drawing.frame(x - room / 3, top, x + room / 3, y)
                y = top
    for at in range(w.pick(0, 0, 2, 3)):
        drawing.write(w.name(1), 3 + at * width / 3.5, height + 2.4, type_, slot)
    return drawing
