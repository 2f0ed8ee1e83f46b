"""The rules of an invented table. A shaded band counts by its outline, as it does on a real page."""

from collections.abc import Sequence

from .drawing import Drawing, Group, Slot
from .table_setting import Setting


def ruled(setting: Setting, tops: Sequence[float]) -> Drawing:
    ruler = _Ruler(setting, tops)
    ruler.rule_body()
    ruler.rule_head()
    ruler.rule_totals()
    return ruler.drawing


class _Ruler:
    def __init__(self, setting: Setting, tops: Sequence[float]) -> None:
        self.drawing, self.setting, self.look, self.content = (
            setting.written(tops),
            setting,
            setting.look,
            setting.content,
        )
        self.xs, self.ys = setting.edges, [*tops, tops[-1] + setting.heights[-1]]
        self.owner = {
            (entry.row + down, entry.column + on): at
            for at, entry in enumerate(self.content.entries)
            for down in range(entry.rows)
            for on in range(len(self.xs) - 1 - entry.column if entry.runs_on else entry.columns)
        }

    def _over(self, row: int, columns: Sequence[int] | None = None, *, pieces: bool = False) -> None:
        for column in range(len(self.xs) - 1) if columns is None else columns:
            if self.owner.get((row - 1, column), -1) != self.owner.get((row, column), -2):
                own = self.setting.insides[column] if pieces else self.xs[column : column + 2]
                self.drawing.across(self.ys[row], *own)

    def _walls(self, rows: range, columns: Sequence[int]) -> None:
        for row in rows:
            for column in columns:
                if self.owner.get((row, column - 1), -1) != self.owner.get((row, column), -2):
                    self.drawing.down(self.xs[column], self.ys[row], self.ys[row + 1])

    def rule_body(self) -> None:
        w, look, rows, depth = self.setting.w, self.look, self.content.rows, self.content.depth
        if look.walled:
            self._walls(range(len(rows)), range(1, len(self.xs) - 1))
        elif w.chance(0.12):
            self._walls(range(len(rows)), [at for at in range(1, len(self.xs) - 1) if at == 1 or w.chance(0.25)])
        if look.framed:
            self.drawing.frame(0, 0, self.xs[-1], self.ys[-1])
        if look.ruling != "none":
            for row in {depth, *(each for each in (0, len(rows)) if w.chance(0.75))}:
                self._over(row, pieces=look.rules_in_pieces)
        sections = look.ruling != "none" and w.chance(0.4)
        starts = {each.row for each in self.content.entries if not each.column and each.rows > 1}
        by_groups = bool(starts) and w.chance(0.4)
        for row in range(1 if look.ruling == "grid" else depth + 1, len(rows)):
            inner = row > depth and (rows[row] == "remark" or (by_groups and row not in starts))
            if look.ruling in ("grid", "rows") and not (inner and look.ruling == "rows"):
                self._over(row, pieces=look.rules_in_pieces)
            elif look.ruling == "stripes" and (row - depth) % 2:
                self.drawing.frame(0, self.ys[row], self.xs[-1], self.ys[row + 1])
            elif sections and (rows[row] == "section" or row in starts):
                self._over(row)
        if not self.drawing.rules and depth and look.type.mono and self.ys[depth] - self.ys[depth - 1] > 1.9:
            self._type_a_rule(self.ys[depth] - 0.9)

    def _type_a_rule(self, y: float) -> None:
        type_ = self.look.type
        for start, end in self.setting.insides:
            self.drawing.write("-" * int((end - start) / type_.space), start, y, type_, Slot(Group()))

    def rule_head(self) -> None:
        look, depth = self.look, self.content.depth
        if depth and look.head_marks in ("band", "boxes"):
            self.drawing.frame(0, 0, self.xs[-1], self.ys[depth])
        if look.head_marks == "boxes":
            self._walls(range(depth), range(1, len(self.xs) - 1))
        for entry in (each for each in self.content.entries if each.row < depth):
            if look.group_rules if entry.columns > 1 else look.head_marks == "columns":
                (start, _), (_, end) = (self.setting.insides[entry.column + on] for on in (0, entry.columns - 1))
                foot = entry.row + entry.rows - 1
                self.drawing.across(self.ys[foot] + self.setting.heights[foot], start, end)

    def rule_totals(self) -> None:
        figures = [at for at, column in enumerate(self.content.columns) if column.is_figures]
        in_columns = self.look.total_rules == "columns"
        for row in (at for at, kind in enumerate(self.content.rows) if kind == "total" and self.look.total_rules):
            for edge in range(row, row + self.setting.w.pick(1, 2)):
                self._over(edge, figures if in_columns else None, pieces=in_columns)
