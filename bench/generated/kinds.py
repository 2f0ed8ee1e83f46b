"""What each kind of document says, and the seeded choice of how it looks."""

from collections.abc import Callable
from random import Random

from .model import Columns, Face, Look, Text
from .parts import Builder, DoesNotFit, Row
from .truth import Value
from .words import GOODS, LAST_NAMES, PLACES, QUALITIES

BUILT_IN_FACES = [
    Face("Liberation Sans", "sans-serif", "helv", "hebo"),
    Face("Liberation Serif", "serif", "tiro", "tibo"),
    Face("Liberation Mono", "monospace", "cour", "cobo"),
]
FACES = [
    *BUILT_IN_FACES,
    Face("DejaVu Sans", "sans-serif", "helv", "hebo", 1.24),
    Face("DejaVu Serif", "serif", "helv", "hebo", 1.25),
    Face("Noto Sans", "sans-serif", "helv", "hebo", 1.12),
    Face("Noto Serif", "serif", "helv", "hebo", 1.14),
]


def _select(columns: list[str], rows: list[dict[str, str] | Row]) -> list[Row]:
    return [row if isinstance(row, Row) else Row([row.get(name, "") for name in columns]) for row in rows]


def _length(b: Builder, usual: int) -> tuple[int, int]:
    """How many entries to write, and how many rows to keep after the first page (0 for all)."""
    if b.chance(0.1, "one row"):
        return 1, 0
    if b.chance(0.3, "runs overleaf"):
        return 75, 1 if b.chance(0.35, "about one row overleaf") else b.rng.randint(2, 25)
    return b.rng.randint(3, usual), 0


def statement(b: Builder) -> None:
    rng, words = b.rng, b.words
    b.title(f"{rng.choice(PLACES)} {rng.choice(['Bank', 'Credit Union', 'Savings'])}")
    balance = words.cents(6.3)
    facts = [("Account number", words.digits(8)), ("Statement date", words.date())]
    facts += [("Opening balance", words.money(balance, True)), ("Branch code", words.digits(6))]
    if b.chance(0.5, "address beside pairs"):
        address = b.address("Account holder", words.address(), [label for label, _ in facts], b.look.width * 0.42)
        b.beside(address, b.pairs(facts, width=b.look.width * 0.54))
    else:
        b.details([("Account holder", words.person()), *facts])
    out, into = rng.choice([("Paid out", "Paid in"), ("Withdrawals", "Deposits"), ("Debit", "Credit")])
    what = rng.choice(["Description", "Details", "Transaction details"])
    amounts = ["Amount"] if b.chance(0.3, "signed amounts") else rng.sample([out, into], 2)
    columns = ["Date", what, *["Reference"] * b.chance(0.25), *amounts, *["Balance"] * b.chance(0.85)]
    credits = 0 if len(amounts) == 2 and b.chance(0.15, "empty column") else rng.choice([0.1, 0.3])
    sparse_dates, sparse_balances = b.chance(0.3, "date on a day's first row"), b.chance(0.2, "sparse balances")
    long_share, (count, overleaf) = rng.choice([0, 0, 0.4, 1]), _length(b, 22)
    rows: list[dict[str, str] | Row] = []
    if count > 1 and "Balance" in columns and b.chance(0.4):
        rows.append({what: "Brought forward", "Balance": words.money(balance, True)})
    words.date(-60)
    for index in range(count):
        cents = words.cents() * (1 if b.chance(credits) else -1)
        balance += cents
        days = rng.choice([0, 0, 1, 1]) if index else 1
        text = words.firm()
        if b.chance(long_share):
            text += f"\n{rng.choice(['Card', 'Ref', 'Mandate'])} {words.digits(6)}"
            text += f"\n{words.street()}" if b.chance(0.2) else ""
        row = {what: text, "Reference": words.digits(7), "Amount": words.money(cents, True)}
        row["Date"] = words.date(days) if days or not sparse_dates else ""
        row["Balance"] = "" if sparse_balances and b.chance(0.5) else words.money(balance, True)
        rows.append(row | {into if cents > 0 else out: words.money(abs(cents))})
    if b.chance(0.5):
        b.heading("Your transactions")
    aligns = "".join("l" if name in ("Date", what, "Reference") else "r" for name in columns)
    b.add(b.table(columns, _select(columns, rows), (1,), aligns, overleaf=overleaf))
    if not overleaf and b.chance(0.6):
        b.add(b.pairs([("Closing balance", words.money(balance, True))], totals=True))
    b.add(Text("Please check this statement and tell us at once about any entry that you do not recognise."))


def invoice(b: Builder) -> None:
    rng, words = b.rng, b.words
    words.negative = words.negative.replace("CR/DR", "credit")
    b.title(rng.choice(["Invoice", "TAX INVOICE", f"{words.firm()} invoice"]))
    facts = [("Invoice number", f"INV-{words.digits(5)}"), ("Invoice date", words.date())]
    b.details([*facts, ("Due date", words.date(30)), ("Order number", words.digits(7))])
    b.addresses(*rng.choice([("Bill to", "Ship to"), ("Sold to:", "Deliver to:"), ("SUPPLIER", "CUSTOMER")]))
    what, total = rng.choice(["Description", "Item"]), rng.choice(["Amount", "Line total"])
    columns = [*rng.choice([[], [], ["No."], ["Code"]]), what, "Qty", "Unit price"]
    columns += [*["Discount"] * b.chance(0.4), *["Tax rate"] * b.chance(0.3), total]
    discounts = 0 if "Discount" not in columns or b.chance(0.3, "empty column") else 0.3
    long_share, (count, overleaf), groups = rng.choice([0, 0, 0.4, 1]), _length(b, 10), b.chance(0.2)
    rows: list[dict[str, str] | Row] = []
    cents: list[int] = []
    for index in range(count):
        if groups and index % 4 == 0:
            rows.append(Row([f"Delivery {words.digits(5)}"], "group"))
        quantity, price = rng.choice([1, 1, 2, 3, 5, 12, 40]), words.cents(5) * (-1 if b.chance(0.06) else 1)
        discount = abs(price) // 10 if b.chance(discounts) else 0
        cents.append(quantity * price - discount)
        text = words.unique(QUALITIES, GOODS)
        if b.chance(long_share):
            text += rng.choice(
                [f"\nSerial {words.digits(8)}", f", made to drawing {words.digits(5)} and packed in pairs"]
            )
        row = {"No.": str(index + 1), "Code": f"{rng.choice('ABKX')}-{words.digits(4)}", what: text}
        row |= {"Qty": str(quantity), "Unit price": words.money(price), "Tax rate": "20%"}
        rows.append(row | {"Discount": words.money(discount) if discount else "", total: words.money(cents[-1])})
    quantity_side = rng.choice("rc")
    aligns = "".join("l" if n in ("No.", "Code", what) else quantity_side if n == "Qty" else "r" for n in columns)
    table = b.table(columns, _select(columns, rows), (columns.index(what),), aligns, overleaf=overleaf)
    net = sum(cents[: sum(len(row) > 1 for row in table.rows[1:])])
    totals = [("Subtotal", net), (rng.choice(["VAT", "Sales tax"]), net // 5), ("Total due", net + net // 5)]
    b.add(table, b.pairs([(label, words.money(amount)) for label, amount in totals], totals=True))
    b.add(Text("Payment is due within thirty days. Please quote our reference when you pay."))


def payslip(b: Builder) -> None:
    rng, words = b.rng, b.words
    b.title(f"{words.firm()} {rng.choice(['payslip', 'pay advice'])}")
    facts = [("Employee", words.person()), ("Staff number", words.digits(5)), ("Pay date", words.date())]
    facts += [("Tax code", f"{words.digits(4)}L"), ("Department", rng.choice(PLACES)), ("Paid by", "Transfer")]
    b.details(facts[: rng.randint(4, 6)])
    earnings = ["Basic pay", "Overtime", "Shift premium", "Bonus", "Holiday pay", "Travel allowance", "Commission"]
    deductions = ["Income tax", "Social security", "Pension", "Union dues", "Health plan", "Student loan"]
    to_date, summed, named = b.chance(0.4), b.chance(0.7), rng.choice(["Amount", "This period"])
    sides, sums = [], []
    for title, names in (("Earnings", earnings), ("Deductions", deductions)):
        amounts = {name: words.cents(5.7 if names is earnings else 4.5) for name in names[: rng.randint(1, len(names))]}
        sums.append(sum(amounts.values()))
        amounts |= {f"Total {title.lower()}": sums[-1]} if summed else {}
        rows = [
            Row([name, words.money(cents), *[words.money(cents * 7)] * to_date], "entry" if name in names else "total")
            for name, cents in amounts.items()
        ]
        sides.append(([title, named, *["To date"] * to_date], rows))
    aligns, way = "lr" + "r" * to_date, rng.choice(["side by side", "side by side", "in one table", "stacked"])
    b.traits.add(f"earnings and deductions {way}")
    if way == "in one table":
        count, blank = max(len(rows) for _, rows in sides), Row([""] * len(aligns))
        left, right = ([*r[: len(r) - summed], *[blank] * (count - len(r)), *r[len(r) - summed :]] for _, r in sides)
        rows = [Row(one.cells + other.cells, one.role) for one, other in zip(left, right, strict=True)]
        b.add(b.table(sides[0][0] + sides[1][0], rows, (0, len(aligns)), aligns * 2))
    elif way == "stacked":
        b.add(*(b.table(head, rows, (0,), aligns) for head, rows in sides))
    else:
        width = b.look.width * rng.uniform(0.45, 0.485)
        b.beside(*(b.table(head, rows, (0,), aligns, width) for head, rows in sides))
    b.add(b.pairs([("Gross pay", words.money(sums[0])), ("Net pay", words.money(sums[0] - sums[1]))], totals=True))


def data_sheet(b: Builder) -> None:
    rng, words = b.rng, b.words
    b.title(f"{words.unique(QUALITIES, GOODS)} {rng.choice('KMRT')}{words.digits(3)}")
    b.add(Text(f"{words.sentence()} {words.sentence()}"))
    b.details([("Part number", f"P{words.digits(6)}"), ("Revision", rng.choice("BCDE")), ("Issued", words.date())])
    units = {"voltage": "V", "current": "mA", "resistance": "kOhm", "temperature": "°C", "delay": "µs", "gain": "dB"}
    units |= {"power": "mW", "frequency": "MHz", "drift": "ppm", "ripple": "%"}
    where = ["Input", "Output", "Supply", "Standby", "Peak", "Offset", "Reference", "Threshold", "Start-up", "Sensor"]
    minus, missing = rng.choice("-−–"), rng.choice(["", "", "", "—"])
    for number, title in enumerate(["Electrical characteristics", "Operating limits"][: rng.randint(1, 2)]):
        columns = ["Parameter", *["Test conditions"] * b.chance(0.5), "Min", "Typ", "Max", "Unit"]
        absent = rng.choice(["Min", "Typ"]) if b.chance(0.15, "empty column") else ""
        (count, overleaf), groups = (rng.randint(2, 6), 0) if number else _length(b, 14), b.chance(0.4)
        rows: list[dict[str, str] | Row] = []
        for index in range(count):
            if groups and index % 5 == 0:
                rows.append(Row([f"{rng.choice(['Static', 'Dynamic'])} values, channel {index // 5 + 1}"], "group"))
            name, places = words.unique(where, list(units)), rng.randint(0, 2)
            row = {"Parameter": name, "Unit": units[name.split()[1]]}
            row["Test conditions"] = rng.choice(["", f"T = {rng.randint(20, 85)} °C", f"Load {rng.randint(2, 90)} mA"])
            given = rng.sample([limit for limit in ("Min", "Typ", "Max") if limit != absent], rng.randint(1, 2))
            for limit, value in zip(("Min", "Typ", "Max"), sorted(rng.sample(range(-400, 2000), 3)), strict=True):
                shown = limit in given or (limit != absent and b.chance(0.3))
                row[limit] = words.number(value / 10**places, places).replace("-", minus) if shown else missing
            rows.append(row)
            if groups and b.chance(0.1):
                rows.append(Row(["Note: measured on a sample of each batch, not on every part."], "note"))
        b.heading(title)
        aligns = "l" * (len(columns) - 4) + rng.choice("rc") * 3 + rng.choice("lc")
        b.add(b.table(columns, _select(columns, rows), (0,), aligns, overleaf=overleaf))


def form(b: Builder) -> None:
    rng, words = b.rng, b.words
    b.title(rng.choice(["Membership application", "Change of details", "Permit request", "Claim form"]))
    b.add(Text("Complete every section in block letters, and tick the boxes that apply."))
    b.heading("1. About you")
    facts = [("Full name", words.person()), ("Date of birth", words.date(-12000)), ("Street", words.street())]
    facts += [("Town", words.town()), ("Telephone", f"0{words.digits(3)} {words.digits(6)}")]
    b.details([*facts, ("Employer", words.firm())][: rng.randint(4, 6)])
    combs = [("Customer number", words.digits(8)), ("Tax reference", f"QK{words.digits(6)}")]
    for label, value in rng.sample([*combs, ("Card name", rng.choice(LAST_NAMES).upper())], rng.randint(0, 2)):
        b.comb(label, value)
    b.heading("2. Your choices")
    questions = [
        ("How may we contact you?", ["Email", "Letter", "Text message", "Voice call"]),
        ("Which cover do you need?", ["Buildings", "Contents", "Vehicle"]),
        ("What have you enclosed?", ["Passport", "Utility bill", "Photograph", "Receipt"]),
        ("When can you attend?", ["Mornings", "Evenings", "Weekends"]),
    ]
    for question, labels in rng.sample(questions, rng.randint(1, 3)):
        b.ticks(question, labels)
    b.heading("3. Payment")
    b.details(
        [("Annual fee", words.money(words.cents())), ("First payment", words.date(12100)), ("Payer", words.person())]
    )
    b.add(Text("I declare that the information given here is true and complete."))


def two_columns(b: Builder) -> None:
    rng, words = b.rng, b.words
    b.title(f"Report on the {rng.choice(PLACES)} district")
    headings = iter(["Background", "Method", "Findings", "Costs", "Discussion", "Next steps"])
    paragraphs: list[Text] = []
    for index in range(rng.randint(4, 18)):
        if index % 3 == 0 and b.chance(0.6):
            paragraphs.append(Text(next(headings), bold=True))
        sentences = [words.sentence() for _ in range(rng.randint(2, 6))]
        b.values += [Value("sentence", sentence) for sentence in sentences]
        paragraphs.append(Text(" ".join(sentences)))
    if b.chance(0.5, "opening across both columns"):
        b.add(paragraphs.pop(1 if paragraphs[0].bold else 0))
    gutter = rng.choice([12, 15, 18, 24, 30])
    b.add(Columns(paragraphs, gutter, b.chance(0.5, "justified"), b.chance(0.5), b.chance(0.2, "rule in the gutter")))


KINDS: dict[str, Callable[[Builder], None]] = {
    kind.__name__: kind for kind in (statement, invoice, payslip, data_sheet, form, two_columns)
}


def _look(rng: Random, faces: list[Face], ticks: list[str]) -> Look:
    size = rng.choice([7.5, 8, 8.5, 9, 9, 9.5, 10, 10, 11, 12])
    return Look(
        face=rng.choice(faces),
        size=size,
        # Whole CSS pixels, so that every maker breaks the page at about the same row.
        leading=round(size * rng.uniform(1.15, 1.45) / 0.75) * 0.75,
        paper=rng.choices([(595.5, 842.25), (612, 792), (842.25, 595.5)], [10, 8, 1])[0],
        margin_x=rng.choice([30, 36, 45, 54, 72]),
        margin_y=rng.choice([48, 54, 63, 72]),
        pad_x=rng.choice([2.25, 3, 4.5, 6]),
        pad_y=rng.choice([0.75, 1.5, 2.25, 3, 4.5]),
        gap=rng.choice([7.5, 10.5, 15, 21]),
        ink=rng.choice(["#000000", "#555555", "#aaaaaa"]),
        accent=rng.choice(["#1f3864", "#333333", "#1e5c45"]),
        ticks=rng.choice(ticks),  # type: ignore
    )


def build(kind: str, rng: Random, faces: list[Face], ticks: list[str]) -> Builder:
    """One document of this kind, in one of the fonts and styles of tick box that its maker has."""
    while True:
        b = Builder(rng, _look(rng, faces, ticks))
        try:
            KINDS[kind](b)
        except DoesNotFit:
            continue
        if kind in ("statement", "invoice"):
            b.traits.add(f"negatives: {b.words.negative}")
        if b.chance(0.4, "running header"):
            b.document.header = f"{b.words.firm()} - document {b.words.digits(6)}"
        if b.chance(0.6, "running footer"):
            b.document.footer = rng.choice(["Page", f"Registered company {b.words.digits(7)} - page"])
        if b.chance(0.08, "watermark"):
            b.document.watermark = rng.choice(["COPY", "DRAFT", "SPECIMEN"])
            b.document.watermark_degrees = rng.choice([0, 30, 45])
        return b
