"""Cells at positions, made into tables: without empty rows and columns, and with their titles set apart."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from ....contract import limits
from ....contract.page.blocks import Block, Cell, Run, packed
from . import amounts, marks, stops
from .content import Item, Placed, paragraphs, plain
from .runs import cell_runs, cell_text
from .sheet_rows import SheetRow, SheetRows

_NUMBER = re.compile(r"\W{0,3}\d[\d\W]*")
_MAX_POSITIONS_PER_CELL = 50
_SMALL_TABLE_POSITIONS = 100_000
"""A table that passes both bounds, and so is large and nearly empty, is given row by row."""
_LOOSE_CELLS = _PACK_CELLS = 20_000
_MAX_PACKED_POSITIONS_PER_CELL = 10
_MOST_GAPS, _SAMPLE_ROWS = 16, 100
"""These bound the search for tables that stand side by side."""


def arranged(cells: Sequence[Placed], *, layout: bool) -> list[Item]:
    """A document's table and then its pictures, or only what the cells hold if they merely lay it out."""
    items = [item for cell in cells for item in cell.items]
    if layout or sum(bool(cell.items) for cell in cells) == 1:
        return items
    grid, apart = Grid(), []
    for row, column, rows, columns, inside in amounts.rejoined(cells):
        blocks = [item for item in inside if isinstance(item, Block) and item.kind != "margin"]
        apart += [item for item in inside if not isinstance(item, Block) or item.kind == "margin"]
        grid.put(row, column, cell_text(blocks))
        grid.styled[row, column] = cell_runs(blocks)
        if rows > 1 or columns > 1:
            grid.spans[row, column] = (rows, columns)
    return [*grid.table(), *apart]


class Grid:
    def __init__(self, *, long: bool = False) -> None:
        """A `long` one has the higher limits that packed rows allow."""
        self.rows, self._long = SheetRows(), long
        self._most_cells = limits.MAX_SHEET_CELLS if long else limits.MAX_UNIT_CELLS
        self._most_characters = limits.MAX_SHEET_CHARACTERS if long else limits.MAX_UNIT_CHARACTERS
        self.spans: dict[tuple[int, int], tuple[int, int]] = {}
        """The rows and columns that the cell at a position covers."""
        self.styled: dict[tuple[int, int], tuple[Run, ...]] = {}
        self._cells = self._characters = self._loose = 0
        self._first: int | None = None
        """The number of the first row and column, if these are a sheet's cells."""

    def successor(self) -> "Grid":
        """An empty grid that goes on counting toward this one's limits."""
        grid = Grid()
        grid._cells, grid._characters = self._cells, self._characters
        return grid

    def put(self, row: int, column: int, text: str) -> None:
        """The text may have the marks of looks."""
        if not (text := text.strip()) or (marks.has_look(text) and not marks.unmarked(text).strip()):
            return
        self._cells += 1
        self._characters += len(text)
        self.make_room(0)
        if self._characters > self._most_characters:
            raise stops.too_many_bytes("has a sheet or table whose text is", self._most_characters)
        self.rows.opened(row)[column] = text.replace("\r\n", "\n").replace("\r", "\n")

    def make_room(self, cells: int) -> None:
        """Stop now if this many more cells would pass the limit."""
        if self._cells + cells > self._most_cells:
            raise stops.too_large(f"has a sheet or table with more than the limit of {self._most_cells:,} cells")
        if self._cells > limits.MAX_SHEET_ROWS and len(self.rows) > limits.MAX_SHEET_ROWS:
            raise stops.too_large(f"has a sheet with more than the limit of {limits.MAX_SHEET_ROWS:,} rows")

    def hold(self, cells: int) -> None:
        """Count cells that are held one by one."""
        self._loose += cells
        if self._loose > limits.MAX_UNIT_CELLS:
            raise stops.too_large(
                f"has more than the limit of {limits.MAX_UNIT_CELLS:,} cells outside the plain rows of one long table. "
                "Those follow its last row with hidden or struck text, or with a cell that is merged downwards"
            )

    def table(self) -> list[Block]:
        """All the cells as one table."""
        return self._table(sorted(self.rows))

    def sheet(self, first: int = 0) -> list[Block]:
        """The tables of a sheet, and as paragraphs the titles above them and the remarks below."""
        self._first = first
        if all(len(row) == 1 for row in self.rows.values()):
            return self.table() if len(self.rows) > 1 else self._lines(list(self.rows))
        blocks: list[Block] = []
        table: list[int] = []
        lone: list[int] = []
        for band in self._bands():
            wide = next((index for index, row in enumerate(band) if len(self.rows[row]) > 1), len(band))
            lone += band[:wide]
            if not (body := band[wide:]):
                continue
            if table and self._continues(table, self.rows[body[0]]):
                table += lone + body
            else:
                # A header that has no name over its first column is no title.
                if wide and min(self.rows[lone[-1]]) > min(self.rows[body[0]]):
                    body.insert(0, lone.pop())
                blocks += self._tables(table) + self._lines(lone)
                table = body
            lone = []
        return blocks + self._tables(table) + self._lines(lone)

    def _bands(self) -> Iterator[list[int]]:
        band: list[int] = []
        for row in sorted(self.rows):
            if band and row > band[-1] + 1:
                yield band
                band = []
            band.append(row)
        yield band

    def _continues(self, table: list[int], row: SheetRow) -> bool:
        """Whether a table goes on after an empty row: yes, unless its columns change or words head its numbers anew."""
        last = self.rows[table[-1]]
        if row.keys().isdisjoint(last) and row.keys().isdisjoint(self.rows[table[0]]):
            return False
        if any(map(_NUMBER.fullmatch, row.values())):
            return True
        over_numbers = any(_NUMBER.fullmatch(last.get(column, "")) for column in row)
        return len(row) <= max(len(last), len(self.rows[table[0]])) + 1 and (len(table) == 1 or not over_numbers)

    def _tables(self, rows: list[int]) -> list[Block]:
        """The rows as tables. Past an empty column may stand another."""
        tops: dict[int, int] = {}
        for row in reversed(rows):
            tops |= dict.fromkeys(self.rows[row], row)
        edges = [column for column in sorted(tops)[2:-1] if column - 1 not in tops]
        if edge := next((each for each in edges[:_MOST_GAPS] if self._starts_a_table(rows, each, tops)), None):
            left, right = self._part(rows, range(edge)), self._part(rows, range(edge, max(tops) + 1))
            return left.table() + (right._tables(sorted(right.rows)) if len(edges) < _MOST_GAPS else right.table())
        return self._table(rows)

    def _starts_a_table(self, rows: list[int], edge: int, tops: dict[int, int]) -> bool:
        """Its head is level with the numbers on its left. Or it has labels of its own, and is longer or far off."""
        top = min(row for column, row in tops.items() if column >= edge)
        sides = [[text for column, text in self.rows[top].items() if (column >= edge) == side] for side in (0, 1)]
        if len(sides[1]) < 2 or any(map(_NUMBER.fullmatch, sides[1])):
            return False
        if top > rows[0] + 1:
            return any(map(_NUMBER.fullmatch, sides[0]))
        labels = [text for row in rows[:_SAMPLE_ROWS] if row > top and (text := self.rows[row].get(edge))]
        merged = any(left < edge - 1 < left + width for (_, left), (_, width) in self.spans.items())
        apart = edge - 2 not in tops or min(self.rows[rows[-1]]) >= edge
        return apart and not merged and 2 * sum(not _NUMBER.fullmatch(text) for text in labels) > len(labels)

    def _part(self, rows: list[int], columns: range) -> "Grid":
        part = Grid(long=self._long)
        part.spans, part._first = self.spans, self._first
        for row in rows:
            for column in filter(columns.__contains__, self.rows[row]):
                part.put(row, column, self.rows[row][column])
        return part

    def _lines(self, rows: list[int]) -> list[Block]:
        self.hold(len(rows))
        texts = ((row, " | ".join(self._marked(row, column) for column in sorted(self.rows[row]))) for row in rows)
        return [
            block.but(range=self._range(row, min(self.rows[row]), row, max(self.rows[row])))
            for row, text in texts
            for block in paragraphs([text])
        ]

    def _range(self, top: int, left: int, bottom: int, right: int) -> str | None:
        if (first := self._first) is None:
            return None
        corners = (f"{_letters(column + 1 - first)}{row + 1 - first}" for row, column in ((top, left), (bottom, right)))
        return ":".join(dict.fromkeys(corners))

    def _marked(self, row: int, column: int) -> str:
        return marks.of_runs(self.styled.get((row, column), ())) or self.rows[row][column]

    def _table(self, rows: list[int]) -> list[Block]:
        counts = Counter(column for row in rows for column in self.rows[row])
        columns, filled = sorted(counts), counts.total()
        if not rows or len(rows) * len(columns) > max(_SMALL_TABLE_POSITIONS, _MAX_POSITIONS_PER_CELL * filled):
            return self._lines(rows)
        dense = (
            self._long and filled > _LOOSE_CELLS and len(rows) * len(columns) <= _MAX_PACKED_POSITIONS_PER_CELL * filled
        )
        loose = self._loose_rows(rows, len(columns)) if dense else len(rows)
        self.hold(filled if loose == len(rows) else sum(len(self.rows[row]) for row in rows[:loose]))
        step = max(1, _PACK_CELLS // len(columns))
        packs = (map(self.rows.__getitem__, rows[start : start + step]) for start in range(loose, len(rows), step))
        return [
            Block(
                kind="table",
                cells=self._cells_of(rows, loose, columns),
                more_rows=tuple(
                    packed([[row.get(column, "") for column in columns] for row in pack]) for pack in packs
                ),
                range=self._range(rows[0], columns[0], rows[-1], columns[-1]),
            )
        ]

    def _loose_rows(self, rows: list[int], width: int) -> int:
        """How many come before the packed ones. Hidden text has the whole table laid out anew, so it allows none."""
        own = [(row, height) for (row, _), (height, _) in self.spans.items() if rows[0] <= row <= rows[-1]]
        # A merge within a row, such as a total's label, is given up where it could not be held. Its text stays.
        held = limits.MAX_UNIT_CELLS - self._loose
        kept = (row + height - 1 for row, height in own if height > 1 or bisect_left(rows, row + 1) * width <= held)
        last = max([rows[0], *kept])
        for row in rows:
            if marks.has_look(text := "".join(self.rows[row].values())):
                if any(run.hidden for run in marks.runs_of(text)):
                    return len(rows)
                last = max(last, row)
        return min(max(bisect_left(rows, last + 1), _LOOSE_CELLS // width), len(rows))

    def _cells_of(self, rows: list[int], count: int, columns: list[int]) -> tuple[Cell, ...]:
        places = {column: index for index, column in enumerate(columns)}
        cells: list[Cell] = []
        above: dict[int, int] = {}
        for top, row in enumerate(rows[:count]):
            for column, text in sorted(self.rows[row].items()):
                left = places[column]
                # A merged range can hide cells that hold text. The text is kept and the merge given up.
                if (origin := above.pop(left, None)) is not None and cells[origin].row + cells[origin].rows > top:
                    cells[origin] = cells[origin].but(rows=1, columns=1)
                cell = Cell(text=text, row=top, column=left)
                if runs := self.styled.get((row, column)):
                    cell = cell.but(runs=runs)
                elif marks.has_look(text):
                    styled = [plain("paragraph", text)]
                    cell = cell.but(text=cell_text(styled), runs=cell_runs(styled))
                if span := self.spans.get((row, column)):
                    height, width = (
                        bisect_left(rows, row + span[0]) - top,
                        bisect_left(columns, column + span[1]) - left,
                    )
                    above.update(dict.fromkeys(range(left, left + width), len(cells)))
                    cell = cell.but(rows=max(1, height), columns=max(1, width))
                cells.append(cell)
        return tuple(cells)


def _letters(column: int) -> str:
    rest, letter = divmod(column - 1, 26)
    return (_letters(rest) if rest > 0 else "") + chr(ord("A") + letter)
