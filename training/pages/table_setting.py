"""A table's content, set in its look."""

from collections.abc import Sequence
from itertools import accumulate

from .drawing import Drawing, Group, Print, Slot, Type
from .table_content import Content, Entry
from .table_look import Look
from .writer import Writer

_TURNED_HEAD_EMS = 5


class Setting:
    """It knows its columns and the heights of its rows. Where the rows start is for the caller to say."""

    def __init__(self, w: Writer, content: Content, look: Look, width: float, *, fills: bool) -> None:
        self.w, self.content, self.look, self.group = w, content, look, Group(is_table=True)
        self._depth, columns = content.depth, content.columns
        widths = self._widths()
        gaps = [look.gap * w.pick(1, 1, 1, 1, w.spread(0.6, 3)) for _ in columns]
        tight = [at for at in range(1, len(columns)) if w.chance(look.tight) and len(columns) > 3]
        for at in tight:
            gaps[at - 1] = gaps[at] = w.spread(0.13, 0.6) + 0.4 * w.type.mono
        spare = max(width - sum(widths) - sum(gaps), 0) * (1 if fills else w.pick(0, 0, w.rng.random()))
        shares = w.pick([1.0] * len(columns), [w.spread(0.2, 3) for _ in columns], [len(columns), *[1] * len(gaps[1:])])
        for at in tight:
            shares[at - 1] *= 1 if columns[at - 1].align == 1 else 0.01
            shares[at] *= 1 if columns[at].align == 0 else 0.01
        widths = [own + spare * share / sum(shares) for own, share in zip(widths, shares, strict=True)]
        self.edges = [0, *accumulate(own + gap for own, gap in zip(widths, gaps, strict=True))]
        self.insides = [(x + gap / 2, x + gap / 2 + own) for x, gap, own in zip(self.edges, gaps, widths, strict=False)]
        self._insets = [w.pick(0, 0, 0, w.rng.random()) * spare * share / sum(shares) / 2 for share in shares]
        self._drops = [w.pick(*[0] * 12, w.rng.uniform(-0.2, 0.2)) for _ in columns]
        if w.chance(0.08) and len(columns) > 3:
            drop = w.pick(0.5, 1, 1) * look.pitch
            for _ in range(w.count(1, 3)):
                self._drops[w.rng.randrange(1, len(columns))] = drop
        self._lines = [self._wrapped(entry) for entry in content.entries]
        self._drifts = self._head_drifts()
        self.heights = self._heights()

    def _type(self, entry: Entry) -> Type:
        look = self.look
        own = {"head": look.head_type, "section": look.section_type, "total": look.total_type}
        return own.get(self.content.rows[entry.row], look.type if entry.column else look.stub_type)

    def _is_turned(self, entry: Entry) -> bool:
        return self.look.turned_heads and entry.row < self._depth and entry.columns == 1 and entry.column > 0

    def _widths(self) -> list[float]:
        widths, columns = [1.0] * len(self.content.columns), self.content.columns
        head_room = 20 if self.look.one_line_heads else self.w.pick(0, 5, 6, 8, 12)
        for entry in sorted(self.content.entries, key=lambda each: each.columns):
            if entry.runs_on or self._is_turned(entry):
                continue
            type_, column, is_head = self._type(entry), columns[entry.column], self.content.rows[entry.row] == "head"
            whole = max(map(type_.width, entry.text.split("\n"))) + entry.indent
            whole += 1.2 * bool(self.look.signs and column.is_figures and not is_head)
            room = head_room * entry.columns if is_head or entry.columns > 1 else column.wraps_at or whole
            if whole > room:
                whole = max(room, *(type_.width(word) + entry.indent for word in entry.text.split()))
            last = entry.column + entry.columns
            short = max(whole - sum(widths[entry.column : last]), 0) / entry.columns
            widths[entry.column : last] = [each + short for each in widths[entry.column : last]]
        return widths

    def _head_drifts(self) -> list[float]:
        """A head may hang over its neighbour's values, but keeps clear of its neighbour's head."""
        middles = [(start + end) / 2 for start, end in self.insides]
        starts, ends = [*middles, self.edges[-1] + 2], [*middles, -2.0]
        for entry, lines in zip(self.content.entries, self._lines, strict=True):
            if self.content.rows[entry.row] == "head" and entry.columns == 1:
                (start, end), width = self._room(entry), max(map(self._type(entry).width, lines))
                start += self._placing(entry)[0] * (end - start - width)
                starts[entry.column], ends[entry.column] = start, start + width
        drifts, most = [], self.look.head_drift
        for at in range(len(self.insides)):
            back = min(max(starts[at] - ends[at - 1] - 0.2, 0), most)
            on = min(max(starts[at + 1] - ends[at] - 0.2, 0), most)
            drifts.append(self.w.pick(0, self.w.rng.uniform(-back, on), self.w.rng.uniform(-back, on)))
            ends[at] += drifts[-1]
        return drifts

    def _room(self, entry: Entry) -> tuple[float, float]:
        last = -1 if entry.runs_on else entry.column + entry.columns - 1
        return self.insides[entry.column][0] + entry.indent, self.insides[last][1]

    def _wrapped(self, entry: Entry) -> list[str]:
        start, end = self._room(entry)
        if self._is_turned(entry):
            return [entry.text.replace("\n", " ")]
        if entry.runs_on and self.w.chance(0.3):
            end = max(self.insides[entry.column][1], start + 10)
        end -= self.look.bullet_tab * entry.text.startswith("• ") * (end - start > 8)
        lines = self._type(entry).wrapped(entry.text, end - start)
        hangs = len(lines) > 1 and not entry.column
        return self._type(entry).wrapped(entry.text, end - start - self.look.hanging) if hangs else lines

    def _height(self, entry: Entry, lines: Sequence[str]) -> float:
        return _TURNED_HEAD_EMS if self._is_turned(entry) else len(lines) * self.look.pitch

    def _heights(self) -> list[float]:
        look = self.look
        heights = [look.pitch + look.padding] * len(self.content.rows)
        for entry, lines in sorted(zip(self.content.entries, self._lines, strict=True), key=lambda pair: pair[0].rows):
            drop = max(self._drops[entry.column], 0) * (entry.row >= self._depth)
            needed = self._height(entry, lines) + look.padding + drop
            heights[entry.row + entry.rows - 1] += max(needed - sum(heights[entry.row : entry.row + entry.rows]), 0)
        if look.ruling == "posts" and not look.figure_height and "body" in self.content.rows:
            last = max(at for at, kind in enumerate(self.content.rows) if kind == "body")
            heights[last] += self.w.pick(0, self.w.spread(1, 20))
        return heights

    def tops(self) -> list[float]:
        """Row after row, with the space that heads, sections and totals are given."""
        look, rows, tops, y = self.look, self.content.rows, [], 0.0
        under_head, every = self.w.pick(0, 0, 0.2, 0.5, 1.1, self.w.spread(1, 3.5)), self.w.pick(*[0] * 15, 3, 5)
        for at, (kind, height) in enumerate(zip(rows, self.heights, strict=True)):
            if at and look.ruling in ("none", "head", "posts"):
                y += under_head * (at == self._depth) + look.section_space * (
                    kind == "section" or rows[at - 1] == "total"
                )
                y += 0.2 * (kind == "total") + look.pitch * bool(every and at > self._depth and not at % every)
            tops.append(y)
            y += height
        return tops

    def written(self, tops: Sequence[float]) -> Drawing:
        drawing = Drawing()
        for entry, lines in zip(self.content.entries, self._lines, strict=True):
            self._write(drawing, entry, lines, tops)
        return drawing

    def _placing(self, entry: Entry) -> tuple[float, float]:
        """Across its cell and down it, each from 0 to 1."""
        look, column = self.look, self.content.columns[entry.column]
        if self.content.rows[entry.row] == "head":
            own = column.align if look.head_align is None or not (entry.column or look.walled) else look.head_align
            return look.group_align if entry.columns > 1 else own, look.head_height
        across = 0 if entry.runs_on else 0.5 if entry.columns > 1 else column.align
        return across, look.span_height if entry.rows > 1 else look.figure_height if column.is_figures else look.height

    def _write(self, drawing: Drawing, entry: Entry, lines: Sequence[str], tops: Sequence[float]) -> None:
        look, kind, type_ = self.look, self.content.rows[entry.row], self._type(entry)
        (start, end), (align, height), last = self._room(entry), self._placing(entry), entry.row + entry.rows - 1
        in_head, drop = kind == "head", self._drops[entry.column] * (entry.row >= self._depth)
        spare = tops[last] + self.heights[last] - tops[entry.row] - look.padding - self._height(entry, lines)
        y = tops[entry.row] + (look.padding + look.pitch - type_.size) / 2 + height * max(spare - drop, 0) + drop
        # Without rules to show it, a name at the top of its rows is in the first of them alone.
        rows = entry.rows if in_head or height or look.ruling == "grid" else 1
        slot = Slot(self.group, entry.row, entry.column, rows, entry.columns, in_head)
        if self._is_turned(entry):
            x, tall = (start + end - type_.size) / 2, min(type_.width(lines[0]), _TURNED_HEAD_EMS)
            drawing.prints.append(
                Print([(lines[0], x, x + type_.size)], y + _TURNED_HEAD_EMS - tall, type_, slot, False)
            )
            return
        is_figure = self.content.columns[entry.column].is_figures and not in_head and entry.columns == 1
        x = start + align * (end - start) - self._insets[entry.column] * (align == 1 and is_figure)
        x += self._drifts[entry.column] * in_head
        signed = look.signs == "all" or (look.signs and (kind == "total" or entry.row <= self._depth + 1))
        if signed and is_figure and align == 1 and lines[0].strip("(-")[:1].isdigit() and not entry.runs_on:
            drawing.write(self.w.currency[-1], min(start, x - type_.width(lines[0]) - 0.7), y, type_, slot)
        for at, line in enumerate(lines):
            shift = look.hanging * (at > 0 and not (entry.column or align or in_head))
            shift += 0.3 * (is_figure and align == 1 and line[-1] == ")" and not look.walled)
            fill = end - start if look.justified and not (align or shift) and at < len(lines) - 1 else 0
            if look.leaders and kind in ("body", "total") and not (entry.column or align) and at == len(lines) - 1:
                line += " " + look.leaders * int((end - start - type_.width(line) - 1) / type_.width(look.leaders))
            if entry.text.startswith("• ") and end - start > 8 and not align:
                drawing.write("•" * line.startswith("• "), x, y + at * look.pitch, type_, slot)
                line, shift, fill = line.removeprefix("• "), look.bullet_tab, 0
            leads = look.bold_leads and entry.text.startswith(f"{line}\n") and not at
            own_type, fill = type_._replace(bold=type_.bold or leads), min(fill, 1.4 * type_.width(line))
            drawing.write(line, x + shift, y + at * look.pitch, own_type, slot, align, fill)
        own = drawing.prints[-1]
        if in_head and look.head_marks == "underlines":
            drawing.across(own.top + 0.92 * type_.size, own.start, own.end)
        if kind == "body" and self.w.chance(0.004):
            drawing.write(self.w.pick(*"12ab"), own.end + 0.1, own.top - 0.1, type_._replace(size=0.6), slot)
