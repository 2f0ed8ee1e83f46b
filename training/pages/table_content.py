"""What an invented table says, before it is given a look."""

from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from .writer import Maker, Writer

RowKind = Literal["head", "body", "section", "total", "remark"]


@dataclass
class Column:
    make: Maker
    align: float
    """0 is left, and 1 is right."""
    wraps_at: float = 0
    """If it is 0, the column is as wide as its widest line."""
    filled: float = 1
    is_figures: bool = False


@dataclass
class Entry:
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    indent: float = 0
    runs_on: bool = False
    """It is alone in its row, and takes the room that it needs."""


@dataclass
class Content:
    columns: list[Column]
    stubs: int = 1
    """How many columns name the rows."""
    entries: list[Entry] = field(default_factory=list)
    rows: list[RowKind] = field(default_factory=list)

    @property
    def depth(self) -> int:
        """Of the head at its top."""
        return next((at for at, kind in enumerate(self.rows) if kind != "head"), len(self.rows))

    def add(self, kind: RowKind, texts: list[str], indent: float = 0) -> None:
        row = len(self.rows)
        self.entries += [Entry(text, row, at, indent=indent * (not at)) for at, text in enumerate(texts) if text]
        self.rows.append(kind)

    def add_line(self, kind: RowKind, text: str, column: int = 0, columns: int = 1) -> None:
        self.entries.append(Entry(text, len(self.rows), column, columns=columns, runs_on=columns == 1))
        self.rows.append(kind)


def figures(w: Writer, width: float, rows: int) -> Content:
    """Accounts and statistics: names on the left, and figures under heads that may be grouped."""
    most, align = w.pick(2, 3, 5, 8, 12), w.pick(1, 1, 1, 0.5, 0.5, 0)
    names = w.pick(*[lambda: w.label(most)] * 5, w.name, w.dates(), w.codes(), w.figures())
    stubs = [Column(names, w.pick(*[0] * 9, 0.5, 1), w.rng.uniform(8, max(10, width * 0.5)))]
    if w.chance(0.3):
        stubs.insert(w.pick(0, 0, 1), Column(w.pick(_serial(w), w.choices(), w.codes()), w.pick(0, 0, 0.5, 1)))
    if w.chance(0.12):
        stubs.append(Column(lambda: w.digits(w.pick(1, 2)), w.pick(0.5, 1), filled=0.35))
    room = max(1, int((width - min(stubs[0].wraps_at, 16) - 3 * len(stubs)) / w.rng.uniform(4.5, 9)))
    forms = [w.figures() for _ in range(w.pick(1, 1, 2, 3, 9))]
    filled = w.pick(1, 1, 1, 1, 0.9, 0.7, 0.4)
    values = [
        Column(forms[at % len(forms)], align, filled=filled, is_figures=True)
        for at in range(w.rng.randint(min(room, w.pick(1, 2, 2, 3)), min(room, 18)))
    ]
    content = Content([*stubs, *values], len(stubs))
    _head(w, content, grouped=w.chance(0.5), periods=w.chance(0.4))
    _body(w, content, rows, sections=w.pick(0, 0, 0.12, 0.3), totals=w.pick(0, 0.1, 0.25))
    return content


def listing(w: Writer, width: float, rows: int) -> Content:
    """Invoices, ledgers and registers."""
    content = Content(mixed_columns(w, width * w.rng.uniform(0.55, 1), wrapping=w.pick(0, 1, 1, 2)))
    if w.chance(0.15):
        for column in (each for each in content.columns if not each.is_figures and w.chance(0.6)):
            column.make = _stacked(column.make, *(w.values() for _ in range(w.count(1, 2))))
    if w.chance(0.08):
        at, count_ = w.rng.randint(2, len(content.columns)), w.count(3, 9)
        content.columns[at:at] = [Column(lambda: w.digits(1), 0.5, filled=w.pick(0, 0.2)) for _ in range(count_)]
    _head(w, content, grouped=w.chance(0.15), periods=False)
    remarks = w.pick(*[0] * 4, 0.3, 0.9)
    _body(w, content, rows, sections=w.pick(0, 0, 0, 0.2), totals=w.pick(0, 0, 0, 0.2), remarks=remarks)
    return content


def _stacked(*makers: Maker) -> Maker:
    return lambda: "\n".join(filter(None, (make() for make in makers)))


def wording(w: Writer, width: float, rows: int) -> Content:
    """Cells of sentences."""
    shares = [w.spread(1, 3) for _ in range(w.count(1, max(1, min(5, int(width / 13)))))]
    first = Column(w.pick(w.label, w.label, w.name, w.codes(), _serial(w)), w.pick(0, 0, 0, 0.5), w.spread(5, 13))
    first = Column(w.texts(30), 0, width / (len(shares) + 1.5)) if w.chance(0.12) else first
    room, most = max(width - first.wraps_at - 2 * len(shares), 9) / sum(shares), w.pick(6, 12, 20, 40, 70)
    align, filled = w.pick(0, 0, 0, 0, 0.5), w.pick(1, 1, 0.8)
    texts = [Column(w.texts(most), align, max(room * share, 5), filled) for share in shares]
    if w.chance(0.3):
        texts.insert(w.rng.randint(0, len(texts)), Column(w.values(), w.pick(0, 0.5), 8))
    content = Content([first, *texts] if w.chance(0.9) or len(texts) < 2 else texts)
    if w.chance(0.85):
        _head(w, content, grouped=w.chance(0.1), periods=False)
    if w.chance(0.1):
        content.add("body", [each.make() * (each.wraps_at > 13) for each in content.columns[:-1]] + [w.prose(12)])
    _body(w, content, w.pick(1, 2, 2, 2) + rows // 3, sections=w.pick(0, 0, 0, 0.2), totals=0)
    return content


def mixed_columns(w: Writer, width: float, wrapping: int) -> list[Column]:
    columns = [Column(w.texts(w.pick(4, 7, 14)), 0, w.spread(7, max(9, width / 3))) for _ in range(wrapping)]
    common, widest = w.pick(None, None, None, 0, 0.5), w.pick(4.5, 7, 30)
    width -= sum(each.wraps_at + 1 for each in columns)
    while width > 3 or len(columns) < 3:
        is_figures = w.chance(0.4)
        make = w.figures() if is_figures else w.values()
        if (own := max(w.type.width(make()) for _ in range(3))) > widest and w.chance(0.85):
            continue
        align = w.pick(1, 1, 1, 0.5) if is_figures else w.pick(0, 0, 0, 0.5, 1)
        filled = w.pick(*[1] * 10, 0.8, 0.5, 0.2, 0, 0)
        column = Column(make, align if common is None else common, w.pick(0, 0, 0, 7 * (not is_figures)), filled)
        column.is_figures = is_figures
        columns.insert(len(columns) if is_figures and w.chance(0.7) else w.rng.randint(0, len(columns)), column)
        width -= max(4, own) + 1.1
    if w.chance(0.35):
        columns.insert(0, Column(_serial(w), w.pick(0, 0.5, 1)))
    columns[0].filled = columns[0].filled or 1
    columns[1].filled = 1
    return columns


def _serial(w: Writer) -> Maker:
    numbers, form = count(w.pick(1, 1, w.count(1, 300))), w.pick("{}", "{}", "{}.", "{:03}", "{}.0", "({})")
    return lambda: form.format(next(numbers))


def _head(w: Writer, content: Content, *, grouped: bool, periods: bool) -> None:
    width, first = len(content.columns), content.stubs
    if w.chance(0.07) and width > 2:
        return
    case, most = w.pick(str, str.title, str.title, str.upper), w.pick(1, 2, 2, 3, 5, 8)
    unit, units, short = w.unit(), w.pick(0, 0, 0, 0.4, 1), w.pick(0.05, 0.05, 0.7 * (not periods))
    period = w.pick(w.year, w.year, w.dates(), lambda: f"FY{w.digits(2)}", lambda: f"Q1 {w.year()}", w.figures())

    def name(column: Column) -> str:
        text = period() if periods and column.is_figures and w.chance(0.9) else case(w.words(w.count(1, most)))
        text = w.short_head() if w.chance(short) else text
        return text + (w.pick("\n", "\n", " ") + unit if column.is_figures and w.chance(units) else "")

    levels: list[list[tuple[int, int]]] = []
    if grouped and width - first > 1:
        size = w.pick(2, 2, 3, 4, 0, 0)
        levels.append(_runs(w, w.rng.randint(first, width - 2) if w.chance(0.3) else first, width, size))
        if len(levels[0]) > 1 and w.chance(0.35):
            pairs = [(a[0], b[1]) for a, b in zip(levels[0][::2], levels[0][1::2], strict=False)]
            levels.insert(0, w.pick([(first, width)], pairs))
        elif w.chance(0.3):
            levels[0] = [(first, width)]
    if w.chance(0.05):
        levels.insert(0, [(0, width)])
    tops = [0] * width
    for row, level in enumerate(levels):
        for start, end in level:
            text = w.pick(w.label(4), w.label(4), w.label(7), period(), f"{w.words(2)} {w.pick(*'123')}1,")
            top = max(tops[start:end])
            content.entries.append(Entry(text, top, start, row + 1 - top, end - start))
            tops[start:end] = [row + 1] * (end - start)
    names = [name(column) for column in content.columns]
    if levels and w.chance(0.6):
        for start, end in levels[-1]:
            names[start:end] = [names[first + at] for at in range(end - start)] if start >= first else names[start:end]
    if content.columns[-1].is_figures and w.chance(0.45):
        names[:first] = [w.pick("", "", "", f"(in {w.words(w.count(1, 6)).lower()})"), *[""] * (first - 1)]
    names = ["" if w.chance(0.015) else each for each in names]
    content.entries += [Entry(text, tops[at], at, len(levels) + 1 - tops[at]) for at, text in enumerate(names) if text]
    content.rows += ["head"] * (len(levels) + 1)
    for _ in range(w.pick(*[0] * 16, 1, 1, 2)):
        under = w.pick(_serial(w), _serial(w), w.unit, w.year)
        content.add("head", [under() * (at >= first or w.chance(0.4)) for at in range(width)])


def _runs(w: Writer, start: int, end: int, size: int) -> list[tuple[int, int]]:
    """Groups of columns, of any sizes if `size` is 0."""
    found = []
    while start < end - 1:
        last = min(end, start + (size or w.count(1, 5)))
        found += [(start, last)] * (last > start + 1)
        start = last
    return found


def _body(w: Writer, content: Content, rows: int, *, sections: float, totals: float, remarks: float = 0) -> None:
    columns, width = content.columns, len(content.columns)
    step, colon, centred = w.pick(0, 0, 0.6, 1, 1.5), w.pick("", "", ":"), w.chance(0.12)
    blank, noted, indent = w.chance(0.04), w.rng.randrange(min(3, width - 1)), 0.0
    for at in range(rows):
        if w.chance(sections * (1 if at else 4)):
            start = w.pick(0, 0, content.stubs) if centred and width > content.stubs + 1 else 0
            content.add_line("section", w.label(7) + colon, start, width - start if centred else 1)
            indent = step
        texts = [column.make() if w.chance(column.filled) else "" for column in columns]
        texts[1:] = [""] * (width - 1) if blank else texts[1:]
        content.add("body", texts, indent + step * w.chance(0.1))
        for _ in range(w.pick(1, 1, 1, 2) * w.chance(remarks)):
            said = w.pick(w.words(w.count(1, 12)), w.words(w.count(1, 30)), w.values()())
            content.add_line("remark", f"{w.label(3)}{w.pick(':', '', ' -')} {said}", noted)
        last = at == rows - 1
        if w.chance(0.4 if last else totals * (at > 0)) and any(each.is_figures for each in columns[1:]):
            shown = w.pick(1, 1, 0.6)
            sums = [each.make() if each.is_figures and w.chance(shown) else "" for each in columns]
            first = next(at for at, each in enumerate(columns) if at and each.is_figures)
            name = w.pick("Total", "Total", "TOTAL", "Totals:", f"Total {w.word()}", w.label(3), "")
            sums[w.pick(0, 0, first - 1, w.rng.randrange(first))] = name
            content.add("total", sums, w.pick(0, 0, 2 * step))
            indent = w.pick(0, indent)
    _span(w, content)
    content.rows += ["body"] * w.count(1, 5) * w.chance(0.04)
    if w.chance(0.03):
        content.add_line("remark", w.prose(w.count(3, 14)))


def _span(w: Writer, content: Content) -> None:
    """Some cells take in those beneath them, or beside them."""
    width, body = len(content.columns), [at for at, kind in enumerate(content.rows) if kind == "body"]
    cells = {(each.row, each.column): each for each in content.entries}
    if w.chance(0.22) and width > 2:
        some = {at for at in range(width) if w.chance(0.6)}
        tall, starts = w.pick({0}, {0}, {0}, {0, 1}, {0, width - 1}, some, some | {0}), w.pick(0.25, 0.5)
        tall, first = tall if len(tall) < width - 1 else {0}, -1
        for row in body:
            if row - 1 not in body or w.chance(starts):
                first = row
                continue
            for column in tall:
                cells.pop((row, column), None)
                if (first, column) in cells:
                    cells[first, column].rows += 1
    elif w.chance(0.08) and width > 3:
        for row in (each for each in body if w.chance(0.2)):
            start = w.rng.randint(1, width - 2)
            end = w.rng.randint(start + 2, width)
            for column in range(start, end):
                cells.pop((row, column), None)
            cells[row, start] = Entry(w.label(4), row, start, columns=end - start)
    content.entries = [*cells.values()]
