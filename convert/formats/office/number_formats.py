"""Numbers as a spreadsheet shows them.

anydoc knows the format codes, but takes only whole workbooks, whose size and extent it limits and whose hidden rows
it drops. So the sheets are read here, and their distinct numbers are handed to it as one column of a workbook.
"""

import marshal
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from xml.sax.saxutils import escape, quoteattr

from . import marks, times
from .anydoc_blocks import parse
from .grid import Grid
from .marks import Look
from .package import RELATIONSHIPS, pack, relationship

Number = tuple[int, str]
"""The id of a number format, and a value as it is stored."""

CUSTOM_FORMAT = 164
"""The first id that no built-in format has."""

_BATCH_NUMBERS = 20_000
_TWINS = {
    **dict.fromkeys([*range(27, 32), *range(34, 37), *range(50, 59), 71, 72, 73, 74, 81], 14),
    **{32: 20, 33: 21, 59: 1, 60: 2, 61: 3, 62: 4, 67: 9, 68: 10, 69: 12, 70: 13},
    **{75: 20, 76: 21, 77: 22, 78: 45, 79: 46, 80: 47},
}
"""Built-in East Asian and Thai formats, whose codes no file spells out, and the Western ones that say the same."""
_STOPWATCH = {47: "mm:ss.0", 80: "mm:ss.0"}
COLOUR = re.compile(r"\[(?:red|blue|green|magenta|cyan|yellow|black|white|color ?\d+)\]", re.IGNORECASE)
_BLANK_CODE = re.compile(r'(?:"")?(?:;(?:"")?){1,3}@?')
_FIRST_SECTION = re.compile(r'\A(?:"[^"]*"|\\.|[^;"\\])*+;')
_NONZERO = re.compile("[1-9]")
_SPREADSHEET = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_EDGE = '<row><c t="b"><v>1</v></c></row>'
"""Stands at both ends of the column, where rows that show nothing would be trimmed."""


class NumberCells:
    """A sheet's numbers by their places, until its end has said how they show. All but the latest are compressed."""

    def __init__(self) -> None:
        self.latest: dict[tuple[int, int], Number] = {}
        self._earlier: list[bytes] = []
        self._count = 0

    def end_row(self) -> int:
        """Gives how many there are."""
        if len(self.latest) >= _BATCH_NUMBERS:
            self._earlier.append(zlib.compress(marshal.dumps(self.latest), 1))
            self._count, self.latest = self._count + len(self.latest), {}
        return self._count + len(self.latest)

    def batches(self) -> Iterator[dict[tuple[int, int], Number]]:
        yield from (marshal.loads(zlib.decompress(batch)) for batch in self._earlier)
        yield self.latest


def fill(
    grid: Grid,
    places: Mapping[tuple[int, int], Number],
    codes: Mapping[int, str],
    *,
    from_1904: bool,
    looks: Mapping[tuple[int, int], Look] | None = None,
) -> None:
    distinct = list(dict.fromkeys(places.values()))
    texts = dict(zip(distinct, shown(distinct, codes, from_1904=from_1904), strict=True))
    blank = {key for key, code in codes.items() if _BLANK_CODE.fullmatch(code or "")}
    for place, number in places.items():
        text = marks.marked(texts[number], Look.HIDDEN) if number[0] in blank else texts[number]
        grid.put(*place, marks.marked(text, looks[place]) if looks and place in looks else text)


def reddened(codes: Mapping[int, str]) -> dict[int, str]:
    """The formats of a sheet whose own rules colour its negative numbers, as if they did so themselves."""
    return {
        key: code if COLOUR.search(code) or _BLANK_CODE.fullmatch(code) else _FIRST_SECTION.sub(r"\g<0>[Red]", code)
        for key, code in codes.items()
    }


def shown(numbers: Sequence[Number], codes: Mapping[int, str], *, from_1904: bool) -> list[str]:
    """Each number as its format shows it, or as it is stored where the format hides it.

    A negative number that only its colour tells from a positive one gets a minus sign.
    """
    known = _STOPWATCH | {key: code for key, code in codes.items() if code}
    coloured = {key for key, code in known.items() if COLOUR.search(code)}
    precise = {key for key, code in known.items() if times.fraction_digits(code) or times.is_stopwatch(code)}
    opposites = {(key, value): (key, value[1:]) for key, value in numbers if key in coloured and value[:1] == "-"}
    moments = {
        (key, value): moment
        for key, value in numbers
        if key in precise and (moment := times.split(value, times.fraction_digits(known[key])))
    }
    whole = {number: (number[0], times.days(seconds)) for number, (seconds, _) in moments.items()}
    asked = [*numbers, *opposites.values(), *whole.values()]
    texts = dict(zip(asked, _formatted(asked, codes, from_1904), strict=True))
    mended = {
        number: f"-{texts[number]}"
        for number, opposite in opposites.items()
        if texts[number] == texts[opposite] and _NONZERO.search(texts[number])
    }
    for number, (seconds, fraction) in moments.items():
        code, text = known[number[0]], texts[whole[number]]
        if times.is_stopwatch(code):
            text = times.stopwatch(code, seconds)
        mended[number] = text + fraction if ":" in text or times.is_stopwatch(code) else texts[number]
    return [mended.get(number) or texts[number] for number in numbers]


def _formatted(numbers: Sequence[Number], codes: Mapping[int, str], from_1904: bool) -> list[str]:
    texts: list[str] = []
    for start in range(0, len(numbers), _BATCH_NUMBERS):
        batch = numbers[start : start + _BATCH_NUMBERS]
        table = parse(_workbook(batch, codes, from_1904), "xlsx").blocks[0].table
        assert table is not None
        for (_, value), (slot,) in zip(batch, table.grid[1:-1], strict=True):
            blocks = slot.cell.blocks if slot.cell else ()
            texts.append("".join(run.text or "" for block in blocks for run in block.content or ()).strip() or value)
    return texts


def _workbook(numbers: Sequence[Number], codes: Mapping[int, str], from_1904: bool) -> bytes:
    styles = {key: index for index, key in enumerate(dict.fromkeys(key for key, _ in numbers))}
    formats = "".join(
        f'<numFmt numFmtId="{key}" formatCode={quoteattr(times.in_western_terms(codes[key]))}/>'
        for key in styles
        if key in codes
    )
    uses = "".join(f'<xf numFmtId="{key if key in codes else _TWINS.get(key, key)}"/>' for key in styles)
    rows = "".join(f'<row><c s="{styles[key]}"><v>{escape(value)}</v></c></row>' for key, value in numbers)
    return pack(
        {
            "xl/workbook.xml": f'<workbook {_SPREADSHEET} xmlns:r="{RELATIONSHIPS}">'
            f'<workbookPr date1904="{from_1904:d}"/><sheets><sheet r:id="only"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relationship("worksheet", "xl/sheet.xml"),
            "xl/styles.xml": f"<styleSheet {_SPREADSHEET}><numFmts>{formats}</numFmts>"
            f"<cellXfs>{uses}</cellXfs></styleSheet>",
            "xl/sheet.xml": f"<worksheet {_SPREADSHEET}><sheetData>{_EDGE}{rows}{_EDGE}</sheetData></worksheet>",
        }
    )
