"""Numbers as a spreadsheet shows them.

anydoc knows the format codes, but takes only whole workbooks, whose size and extent it limits and whose hidden rows
it drops. So the sheets are read here, and their distinct numbers are handed to it as one column of a workbook.
"""

from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape, quoteattr

from .anydoc_blocks import parse
from .grid import Grid
from .package import RELATIONSHIPS, pack, relationship

Number = tuple[int, str]
"""The id of a number format, and a value as it is stored."""

CUSTOM_FORMAT = 164
"""The first id that no built-in format has."""

_BATCH_NUMBERS = 20_000
_DATE_FORMAT = 14
_LOCAL_DATES = frozenset([*range(27, 32), *range(34, 37), *range(50, 59)])
"""Built-in East Asian formats, whose codes no file spells out."""
_SPREADSHEET = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_EDGE = '<row><c t="b"><v>1</v></c></row>'
"""Stands at both ends of the column, where rows that show nothing would be trimmed."""


def fill(grid: Grid, places: Mapping[tuple[int, int], Number], codes: Mapping[int, str], *, from_1904: bool) -> None:
    distinct = list(dict.fromkeys(places.values()))
    texts = dict(zip(distinct, shown(distinct, codes, from_1904=from_1904), strict=True))
    for (row, column), number in places.items():
        grid.put(row, column, texts[number])


def shown(numbers: Sequence[Number], codes: Mapping[int, str], *, from_1904: bool) -> list[str]:
    """Each number as its format shows it, or as it is stored where the format hides it."""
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
        f'<numFmt numFmtId="{key}" formatCode={quoteattr(codes[key])}/>' for key in styles if key in codes
    )
    uses = "".join(
        f'<xf numFmtId="{_DATE_FORMAT if key in _LOCAL_DATES and key not in codes else key}"/>' for key in styles
    )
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
