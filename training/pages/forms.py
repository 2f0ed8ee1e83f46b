"""Forms of ruled boxes, questionnaires, and records that each have a frame."""

from itertools import accumulate, pairwise

from unabridged.contract.page.blocks import Box

from . import panels, tables
from .drawing import Drawing, Group, Slot
from .writer import Writer

_LINE_EMS = 1.55


def boxes(w: Writer, width: float) -> Drawing:
    """A frame, cut again and again. Each box is read by itself."""
    form, y = _Form(w), 0.0
    for _ in range(w.count(1, 2)):
        if w.chance(0.5):
            form.drawing.write(w.label(4).upper(), 0.3, y, w.type._replace(bold=True, size=1.1), Slot(Group()))
            y += 1.3
        lines = w.count(2, 12)
        form.cut((0, y, width, y + lines * _LINE_EMS), across=w.chance(0.7))
        y += lines * _LINE_EMS + w.pick(0, 0.2, 0.8)
    return form.drawing


class _Form:
    def __init__(self, w: Writer) -> None:
        self.w, self.drawing = w, Drawing()
        self.small = w.type._replace(size=w.spread(0.7, 1), bold=w.chance(0.5))
        self.answer = w.type._replace(size=w.spread(0.95, 1.3), bold=w.chance(0.2), mono=w.chance(0.25))
        self.case, self.filled, self.ticks = w.pick(str, str.upper), w.pick(0.9, 0.7, 0.3), w.pick(0, 0.3, 0.7)
        self.ruled_ticks = w.chance(0.5)

    def cut(self, box: Box, *, across: bool) -> None:
        w, (left, top, right, bottom) = self.w, box
        lines = round((bottom - top) / _LINE_EMS)
        if (right - left < 16 and lines < 7) or (right - left < 36 and lines < 8 and w.chance(0.4)):
            self._fill(box, lines)
        elif across and lines > 1:
            while lines:
                own = min(lines, w.pick(1, 2, 2, 2, w.count(2, 7)))
                self.cut((left, top, right, top := top + own * _LINE_EMS), across=False)
                lines -= own
        elif right - left >= 16 and w.chance(0.9):
            shares = [w.spread(1, 3) for _ in range(w.count(2, max(2, min(6, int((right - left) / 9)))))]
            for start, end in pairwise(accumulate(((right - left) * e / sum(shares) for e in shares), initial=left)):
                self.cut((start, top, end, bottom), across=True)
        else:
            self._fill(box, lines)

    def _fill(self, box: Box, lines: int) -> None:
        w, (left, top, right, _), group = self.w, box, Group()
        self.drawing.frame(*box)
        label = self.small.wrapped(self.case(w.label(6)), right - left - 1)[0] + ":" * (lines == 1 and w.chance(0.7))
        self.drawing.write(label, left + 0.3, top + 0.25, self.small, Slot(group))
        beside = left + self.small.width(label) + w.spread(0.6, 3)
        if lines > 1 and w.chance(self.ticks):
            self._tick_boxes(left, top + _LINE_EMS, right, lines - 1, group)
        elif w.chance(self.filled):
            below = lines > 1 and w.chance(0.85)
            x, y = (left + w.pick(0.3, 0.8, 2), top + w.spread(1.2, 1.9)) if below else (beside, top + 0.2)
            text = "\n".join(w.address()) if lines > 3 else w.values()()
            for at, line in enumerate(self.answer.wrapped(text, right - x - 0.4)[: max(lines - 1, 1)]):
                if x + self.answer.width(line) < right:
                    self.drawing.write(line, x, y + 1.35 * at, self.answer, Slot(group, int(below), int(not below)))

    def _tick_boxes(self, left: float, top: float, right: float, lines: int, group: Group) -> None:
        w, type_ = self.w, self.small._replace(bold=False)
        count = max(1, int((right - left) / w.spread(8, 16)))
        for row, column in ((row, column) for row in range(lines) for column in range(count)):
            x, y, slot = left + column * (right - left) / count, top + row * _LINE_EMS, Slot(group, row + 1, column)
            name = type_.wrapped(self.case(w.name(2)), (right - left) / count - 2.5)[0]
            if type_.width(name) < (right - left) / count - 2.2 and w.chance(0.85):
                marks = ("", "", "X") if self.ruled_ticks and w.chance(0.5) else ("☐", "☐", "☒")
                self.drawing.write(w.pick(*marks), x + 0.4, y + 0.3, type_, slot)
                self.drawing.write(name, x + 2, y + 0.3, type_, slot)
                if self.ruled_ticks:
                    self.drawing.frame(x, y, x + _LINE_EMS, y + _LINE_EMS)


def questionnaire(w: Writer, width: float) -> Drawing:
    """Each answer stands at the end of its question's row, however far off."""
    ruled, room, y = w.chance(0.55), w.pick(0, 0.4, w.spread(0.5, 5)), 0.0
    drawing, group, case = Drawing(), Group(is_table=ruled), w.pick(str, str.upper)
    answer = w.pick(lambda: w.pick("Y", "N", ""), lambda: w.pick("☐ Yes ☒ No", "☐ Yes ☐ No"), w.figures(), w.choices())
    x, drop, dots = width - w.spread(7, 12), w.pick(0, 0, w.rng.uniform(-0.2, 0.8)), w.chance(0.4) and not ruled
    for row in range(w.count(2, 12)):
        lines = w.type.wrapped(case(w.words(w.count(2, 20))) + w.pick("?", ""), max(x - 5, 5))
        drawing.write(f"{row + 1}.", 0.3, y + 0.2, w.type, Slot(group, row))
        lines[-1] += " ." * int((x - 5 - w.type.width(lines[-1])) / w.type.width(" .")) * dots
        foot = drawing.flow("\n".join(lines), (2.5, y + 0.2, width, 0), w.type, Slot(group, row), w.pitch)
        drawing.write(
            answer().split("\n")[0], x, foot - w.pitch if dots else y + 0.2 + drop, w.type, Slot(group, row, 1)
        )
        top, y = y, foot + drop + room * w.pick(1, 1, 0.2)
        if ruled:
            drawing.frame(0, top, x - 0.5, y)
            drawing.frame(x - 0.5, top, width, y)
    return drawing


def framed_records(w: Writer, width: float) -> Drawing:
    """Frames of one make, in rows and columns. Each holds labelled values, and may have a table beside them."""
    drawing, across, gap = Drawing(), w.pick(1, max(1, int(width / 20))), w.pick(0, 0.3, 1.5)
    record = panels.fields(w, (width / across - 1.5) * (0.55 if across == 1 else 1))
    if across == 1:
        beside = w.pick(tables.table, panels.fields, panels.address)(w, 0.35 * width)
        record.put(beside, record.width + w.spread(1.5, 4), 0)
    room, height = max(width / across, record.width + 1 + gap), record.height + 1
    for y in (row * (height + gap) for row in range(w.count(1, 4))):
        for x in (column * room for column in range(across)):
            drawing.put(record.again(), x + 0.4, y + 0.4)
            drawing.frame(x, y, x + room - gap, y + height)
    return drawing
