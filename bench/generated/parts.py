"""The parts that documents are built from. Each one notes the values that it puts on the page."""

from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from .model import Align, Beside, Block, Cell, Columns, Document, Grid, Look, Text, height, row_height
from .truth import Value
from .words import Words

_SLACK_PT = 3
"""Room left in a cell, since makers measure text a little differently."""
_ALIGNS: dict[str, Align] = {"l": "left", "c": "center", "r": "right"}
_RULES = ["grid", "rows", "head", "none", "zebra", "columns"]


class DoesNotFit(Exception):
    """The content is too wide for this look."""


@dataclass(frozen=True)
class Row:
    cells: list[str]
    role: Literal["entry", "total", "group", "note"] = "entry"
    """A group row or a note has one text, across all columns."""


class Builder:
    def __init__(self, rng: Random, look: Look) -> None:
        self.rng, self.look, self.words = rng, look, Words(rng)
        self.document = Document(look)
        self.values: list[Value] = []
        self.traits = {look.face.generic}
        self._rules = rng.choice(_RULES)
        self._head = rng.choice(["bold", "bold", "plain", "grey", "dark"])
        if self._rules == "none" and self._head == "plain":
            self._head = "bold"
        self._capitals = rng.random() < 0.2

    def chance(self, share: float, trait: str = "") -> bool:
        happens = self.rng.random() < share
        if happens and trait:
            self.traits.add(trait)
        return happens

    def add(self, *blocks: Block) -> None:
        self.document.blocks += blocks

    def title(self, text: str) -> None:
        self.add(Text(text, self.rng.choice([1.4, 1.7, 2]), True, self.rng.choice(["left", "left", "center", "right"])))

    def heading(self, text: str) -> None:
        self.add(Text(text, 1.15, True))

    def beside(self, left: Grid, right: Grid) -> None:
        self.add(Beside(left, right, self.look.width - sum(right.widths)))

    def room_for(self, *texts: str, bold: bool = True) -> float:
        widest = max(self.look.measure(line, bold) for text in texts for line in text.split("\n"))
        return widest + 2 * self.look.pad_x + _SLACK_PT

    def table(
        self,
        head: list[str],
        rows: list[Row],
        keys: tuple[int, ...],
        aligns: str,
        width: float = 0,
        overleaf: int = 0,
    ) -> Grid:
        """A table whose rows are named by the column in `keys`; with several keys, tables that share their rows.

        `aligns` has l, c or r for each column. `overleaf` cuts the table that many rows after the first page ends.
        """
        self.traits.add(f"rules: {self._rules}")
        head = [text.upper() if self._capitals else text for text in head]
        if self.chance(0.2, "head of two lines"):
            head = [text.replace(" ", "\n", 1) for text in head]
        widths = self._widths(head, rows, keys, width or self.look.width)
        sides: list[Align] = [_ALIGNS[letter] for letter in aligns]
        centred = self._rules in ("grid", "columns") and self.chance(0.4)
        fill = {"grey": "#dddddd", "dark": self.look.accent}.get(self._head, "")
        borders = {"grid": "tblr", "columns": "tblr", "rows": "b", "head": self.rng.choice(["b", "tb"])}
        top = Cell(bold=self._head != "plain", borders=borders.get(self._rules, ""), fill=fill)
        top = replace(top, colour="#ffffff") if self._head == "dark" else top
        cells = [[replace(top, text=t, align="center" if centred else a) for t, a in zip(head, sides, strict=True)]]
        cells += [self._row(row, index, widths, sides) for index, row in enumerate(rows)]
        if overleaf:
            cells = cells[: self._rows_that_fit(cells) + overleaf]
        if self._rules == "columns":
            cells[-1] = [replace(cell, borders=cell.borders + "b") for cell in cells[-1]]
        for row, shown in zip(rows, cells[1:], strict=False):
            self._note_row(head, row, shown, keys)
        # Without a rule or a shade between entries, a reader could not tell whose a value between two lines is.
        valigns = ["top", "top", "top", "bottom"] + ["middle"] * 2 * (self._rules in ("grid", "rows", "zebra"))
        valign = self.rng.choice(valigns)
        if any("\n" in cell.text for row in cells[1:] for cell in row):
            self.traits.add(f"entries of several lines: {valign}")
        # Amounts may stand level with an entry's last line, but its date or code opens it.
        first = keys[0] if valign == "bottom" else 0
        cells = [[*row[:first], *(replace(cell, valign=valign) for cell in row[first:])] for row in cells]
        return Grid(widths, cells, repeats_head=self.chance(0.6))

    def _widths(self, head: list[str], rows: list[Row], keys: tuple[int, ...], width: float) -> list[float]:
        full = [head, *(row.cells for row in rows if row.role in ("entry", "total"))]
        widths = [self.room_for(*column) for column in zip(*full, strict=True)]
        for key in keys:
            widths[key] = self.room_for(head[key], "Reinforced coupling")
        spare = width - sum(widths)
        if spare < 0:
            raise DoesNotFit
        for_keys = self.rng.uniform(0.4, 0.9)
        return [
            narrowest + spare * ((1 - for_keys) / len(widths) + (index in keys) * for_keys / len(keys))
            for index, narrowest in enumerate(widths)
        ]

    def _row(self, row: Row, index: int, widths: list[float], sides: list[Align]) -> list[Cell]:
        borders = {"grid": "tblr", "rows": "b", "columns": "lr"}.get(self._rules, "")
        if row.role == "total" and self._rules != "none":
            borders += "t"
        fill = "#eeeeee" if self._rules == "zebra" and index % 2 else ""
        plain = Cell(bold=row.role in ("total", "group"), borders=borders, fill=fill)
        if row.role in ("group", "note"):
            self.traits.add(f"{row.role} rows")
            plain, widths, sides = replace(plain, span=len(widths)), [sum(widths)], sides[:1]
        room = [width - 2 * self.look.pad_x - _SLACK_PT + 0.01 for width in widths]
        return [
            replace(plain, text="\n".join(self.look.wrap(text, width, plain.bold)), align=side)
            for text, width, side in zip(row.cells, room, sides, strict=True)
        ]

    def _rows_that_fit(self, rows: list[list[Cell]]) -> int:
        used = sum(height(self.look, block) for block in self.document.blocks if not isinstance(block, Columns))
        for count, row in enumerate(rows):
            used += row_height(self.look, row)
            if used > self.look.height:
                return count
        return len(rows)

    def _note_row(self, head: list[str], row: Row, shown: list[Cell], keys: tuple[int, ...]) -> None:
        if row.role in ("entry", "total"):
            headings = "\n".join(text.replace("\n", " ") for text in head)
            for column, cell in enumerate(shown):
                key = max((key for key in keys if key <= column), default=keys[0])
                if cell.text:
                    self.values.append(Value("cell", cell.text, head[column], shown[key].text, headings))

    def pairs(self, pairs: list[tuple[str, str]], across: int = 1, width: float = 0, totals: bool = False) -> Grid:
        """Labels with their values to the right, `across` pairs in each row."""
        self.values += [Value("pair", value, label) for label, value in pairs]
        colon, bold = self.rng.choice([":", ""]), self.chance(0.6)
        borders = self.rng.choice(["", "", "b", "tblr"])
        self.traits.add("pairs: " + {"": "bare", "b": "ruled", "tblr": "framed"}[borders])
        side: Align = "right" if totals or (across == 1 and self.chance(0.2)) else "left"
        label_side: Align = "right" if totals and self.chance(0.5) else "left"
        pairs = pairs + [("", "")] * (-len(pairs) % across)
        cells = [
            cell
            for label, value in pairs
            for cell in (
                Cell(label and label + colon, label_side, bold or not colon, borders=borders),
                Cell(value, side, borders=borders),
            )
        ]
        step = 2 * across
        widths = [self.room_for(*(cell.text for cell in cells[column::step])) for column in range(step)]
        spare = (width or self.look.width) - sum(widths)
        if spare < 0:
            raise DoesNotFit
        spare = spare if across > 1 else min(spare, self.rng.uniform(10, 90))
        widths = [narrowest + spare * (0.7 if column % 2 else 0.3) / across for column, narrowest in enumerate(widths)]
        rows = [cells[start : start + step] for start in range(0, len(cells), step)]
        return Grid(widths, rows, self.look.width - sum(widths) if totals else 0)

    def fields(self, pairs: list[tuple[str, str]], across: int) -> Grid:
        """Labels with their values under them."""
        self.traits.add("labels above values")
        self.values += [Value("pair", value, label) for label, value in pairs]
        width = self.look.width / across
        if self.room_for(*(text for pair in pairs for text in pair)) > width:
            raise DoesNotFit
        above, below = self.rng.choice([("tlr", "blr"), ("tblr", "tblr"), ("", ""), ("", "b")])
        small = self.chance(0.5)
        pairs = pairs + [("", "")] * (-len(pairs) % across)
        rows: list[list[Cell]] = []
        for start in range(0, len(pairs), across):
            line = pairs[start : start + across]
            rows.append([Cell(label, bold=not small, small=small, borders=above) for label, _ in line])
            rows.append([Cell(value, borders=below) for _, value in line])
        return Grid([width] * across, rows)

    def details(self, pairs: list[tuple[str, str]]) -> None:
        """Labelled values across the page, in any of the usual arrangements."""
        way = self.rng.randrange(5)
        if way == 0:
            self.add(self.fields(pairs, self.rng.choice([2, 3, min(4, len(pairs))])))
        elif way == 1:
            half, width = (len(pairs) + 1) // 2, self.look.width * 0.48
            self.traits.add("pairs side by side")
            self.beside(self.pairs(pairs[:half], width=width), self.pairs(pairs[half:], width=width))
        elif way == 2:
            self.values += [Value("pair", value, label) for label, value in pairs]
            self.add(Text("\n".join(f"{label}: {value}" for label, value in pairs)))
        else:
            self.add(self.pairs(pairs, across=way - 2))

    def address(self, label: str, lines: list[str], others: list[str], width: float, framed: bool = False) -> Grid:
        if self.room_for(*lines, bold=False) > width:
            raise DoesNotFit
        self.values.append(Value("address", "\n".join(lines), label, others="\n".join(others)))
        head = Cell(label, bold=True, borders="tblr" * framed, fill="#dddddd" * framed)
        return Grid([width], [[head], [Cell("\n".join(lines), borders="tblr" * framed)]])

    def addresses(self, left: str, right: str) -> None:
        self.traits.add("addresses side by side")
        first, second = self.words.address(), self.words.address()
        width, framed = self.look.width * self.rng.uniform(0.4, 0.48), self.chance(0.3)
        self.beside(
            self.address(left, first, [right, *second], width, framed),
            self.address(right, second, [left, *first], width, framed),
        )

    def comb(self, label: str, value: str) -> None:
        """A value written one character to a box."""
        self.traits.add("comb boxes")
        self.values.append(Value("pair", value, label))
        boxes = [Cell(character, "center", borders="tblr") for character in [*value, *[""] * self.rng.randint(0, 3)]]
        widths = [self.room_for(label) + 12] + [self.room_for("W", bold=False)] * len(boxes)
        if sum(widths) > self.look.width:
            raise DoesNotFit
        self.add(Grid(widths, [[Cell(label), *boxes]]))

    def ticks(self, question: str, labels: list[str]) -> None:
        side = "after" if self.chance(0.25, "tick after its label") else "before"
        across = self.rng.choice([1, 2, len(labels)])
        self.traits.add(f"ticks: {self.look.ticks}")
        chosen = self.rng.sample(labels, self.rng.randint(1, 2))
        box, cells, widths = self.look.size + 2 * self.look.pad_x + 2, [], []
        for label in labels:
            self.values.append(Value("tick", "☑" if label in chosen else "☐", label, side, "\n".join(labels)))
            tick = Cell(tick=label in chosen)
            if side == "before":
                cells.append([tick, Cell(label), Cell()])
            else:
                cells.append([Cell(label, "right" if across > 1 else "left"), tick, Cell()])
        cells += [[Cell()] * 3] * (-len(labels) % across)
        for column in range(across):
            room = self.room_for(*labels[column::across], bold=False)
            widths += [box, room, 18] if side == "before" else [room, box, 18]
        if sum(widths) > self.look.width:
            raise DoesNotFit
        rows = [[cell for option in cells[at : at + across] for cell in option] for at in range(0, len(cells), across)]
        self.add(Text(question, bold=True), Grid(widths, rows))
