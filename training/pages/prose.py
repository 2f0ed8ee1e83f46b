"""Running text, and what stands in it that lines up without being a table."""

from .drawing import Drawing, Group, Slot
from .writer import Writer


def heading(w: Writer, width: float) -> Drawing:
    drawing, slot = Drawing(), Slot(Group())
    type_, x = w.type._replace(bold=w.chance(0.8), size=w.pick(1, 1, 1.1, 1.3, w.spread(1.1, 2.6))), 0.0
    if w.chance(0.3):
        drawing.write(number := w.pick(f"{w.digits(1)}.{w.digits(1)}", f"{w.digits(1)}.", "A."), 0, 0, type_, slot)
        x = type_.width(number) + w.spread(0.3, 3)
    y = drawing.flow(w.label(8), (x, 0, width, 0), type_, slot, align=0 if x else w.pick(0, 0, 0, 0.5))
    if w.chance(0.2):
        drawing.across(y, 0, width)
    elif w.chance(0.1):
        drawing.frame(-0.3, -0.3, width, y + 0.1)
    return drawing


def paragraphs(w: Writer, width: float) -> Drawing:
    drawing, y, justified = Drawing(), 0.0, w.chance(0.45) and not w.type.mono
    type_, indent = w.type._replace(size=w.pick(1, 1, 1, w.spread(0.75, 1.3))), w.pick(0, 0, 1.5)
    space, pitch = w.pick(0, 0.6) if indent else w.spread(0.4, 1.4), w.pick(*[w.pitch] * 9, 2) * type_.size
    for _ in range(w.count(1, 3)):
        lines, slot = type_.wrapped(w.prose(w.count(8, 80)), width - indent / 2), Slot(Group())
        for at, line in enumerate(lines):
            x = indent * (not at)
            drawing.write(line, x, y, type_, slot, fill=(width - x) * (justified and at < len(lines) - 1))
            y += pitch
        y += space
    return drawing


def items(w: Writer, width: float) -> Drawing:
    """A list, notes or references."""
    form = w.pick("•", "•", "▪", "-", "o", "☐", "{}.", "{}.", "({})", "[{}]", "{}", "4.{}", "a)")
    drawing, y, most = Drawing(), 0.0, w.pick(3, 8, 20, 40)
    x, space = w.pick(0, 0, 1.5), w.pick(0, 0.3, 0.6, 1.2)
    hang = w.type.width(form.format(10)) + w.spread(0.3, 2.5)
    for at in range(w.count(2, 9)):
        slot, step = Slot(Group()), x + hang * (at > 0 and w.chance(0.1))
        drawing.write(form.format(at + 1), step, y, w.type, slot)
        text = w.words(w.count(1, most)) + "." * (most > 10)
        y = drawing.flow(text, (step + hang, y, width, 0), w.type, slot, w.pitch) + space
    return drawing


def contents(w: Writer, width: float) -> Drawing:
    drawing, group, y = Drawing(), Group(), 0.0
    dots, numbered, pitch = w.pick(".", ". ", ""), w.chance(0.5), w.spread(1.15, 2.2)
    for row in range(w.count(4, 18)):
        x, title = w.pick(0, 0, 1.5), w.type.wrapped(w.label(8), width - 9)[0]
        if numbered:
            drawing.write(f"{row // 3 + 1}.{row % 3}", x, y, w.type, Slot(group, row))
        x += 3 * numbered
        leader = dots * int((width - x - w.type.width(title) - 2) / w.type.width(dots or "."))
        drawing.write(f"{title} {leader}", x, y, w.type, Slot(group, row))
        drawing.write(str(3 * row + w.count(1, 3)), width, y, w.type, Slot(group, row, 1), 1)
        y += pitch
    return drawing


def names(w: Writer, width: float) -> Drawing:
    """Short lines, as of an index or a menu."""
    drawing, slot, pages, pitch = Drawing(), Slot(Group()), w.chance(0.4), w.pick(w.pitch, w.spread(1.2, 2.5))
    lines = [w.label(4) + f", {w.digits(2)}" * pages for _ in range(w.count(3, 16))]
    drawing.flow("\n".join(lines), (0, 0, width, 0), w.type, slot, pitch)
    return drawing


def formula(w: Writer, width: float) -> Drawing:
    drawing, slot, type_ = Drawing(), Slot(Group()), w.type._replace(italic=True)
    for row in range(w.count(1, 4)):
        x, y = width / 5, 2.6 * row + 0.7
        for at in range(w.count(3, max(3, int(width / 5)))):
            sign = "=" if at == 1 else w.pick(*"+−×xyabn(∑)", w.digits(1), w.word()[:3])
            if at > 1 and w.chance(0.25):
                drawing.write(sign, x, y - 0.7, type_, slot)
                drawing.write(w.pick(*"2nkT"), x, y + 0.7, type_, slot)
                drawing.across(y + 0.5, x, x + 1)
            else:
                drawing.write(sign, x, y, type_, slot)
            x += type_.width(sign) + w.spread(0.25, 1.2)
        drawing.write(f"({w.digits(2)})" * w.chance(0.6), max(width, x + 3), y, w.type, slot, 1)
    return drawing


def code(w: Writer, width: float) -> Drawing:
    drawing, slot, type_ = Drawing(), Slot(Group()), w.type._replace(mono=True, size=0.9)
    numbered, remarks = w.chance(0.3), w.pick(0, 0.5, 1)
    for row in range(w.count(3, 12)):
        line = w.pick(f"{w.word()} = {w.word()}({w.digits(1)});", f"{w.word()} {{", "}", f"{w.word()} <- {w.word()}")
        drawing.write(str(row + 1) * numbered, 1, row * 1.15, type_, slot, 1)
        drawing.write(line, 2 + 2 * w.count(1, 3), row * 1.15, type_, slot)
        drawing.write(f"# {w.words(3)}" * (w.chance(remarks) and width > 40), 26, row * 1.15, type_, slot)
    return drawing
