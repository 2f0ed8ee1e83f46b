"""A result as blocks, each whole and with its places."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from urllib.parse import quote

from ...contract.model import Frozen
from ...contract.page.blocks import Box, unpacked
from ...contract.page.result import Page, Part
from .. import escape
from .markdown import joined

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
_AMOUNT = re.compile(r"[-+][$€£¥]?[.,]?\d[\d,. ]*(?:%|[eE][-+]?\d+)?|-+")
_ALT_CHARACTERS = 200


class Region(Frozen):
    page: int
    """The number of the page, slide or sheet."""
    box: Box | None = None
    """Left, top, right and bottom from the top left as a viewer shows it: in points, or in pixels for a picture."""
    sheet: str | None = None
    range: str | None = None
    """The cells of the sheet, such as `A3:D20`."""


class TableCell(Frozen):
    row: int
    column: int
    rows: int
    columns: int
    text: str
    regions: tuple[Region, ...] = ()
    """Where its text stands. In a file without such places, where its table does."""


class Field(Frozen):
    label: str
    value: str
    regions: tuple[Region, ...]


class PlacedBlock(Frozen):
    kind: str
    markdown: str
    regions: tuple[Region, ...]
    level: int | None = None
    """A heading's level."""
    cells: tuple[TableCell, ...] | None = None
    """A table's cells, without the empty ones."""
    fields: tuple[Field, ...] | None = None
    """Its labels with their values. A block of the kind `field` holds nothing else."""
    unproved: str | None = None
    """For a block of the kind `layout`, the question of the proof that it failed."""
    figure: str | None = None
    """A figure's name, which its picture file takes."""
    caption: str | None = None

    def rows(self) -> Iterator[list[str]]:
        """A table's rows, all of one length. A merged cell's text stands in its first row and column."""
        cells = self.cells or ()
        width, filled = max((cell.column + cell.columns for cell in cells), default=0), dict[int, list[TableCell]]()
        for cell in cells:
            filled.setdefault(cell.row, []).append(cell)
        for number in sorted(filled):
            texts = {cell.column: cell.text for cell in filled[number]}
            yield [texts.get(column, "") for column in range(width)]

    def to_csv(self) -> str:
        """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
        file = io.StringIO()
        csv.writer(file).writerows([_as_text(text) for text in row] for row in self.rows())
        return file.getvalue()


def _as_text(text: str) -> str:
    return f"'{text}" if text.lstrip(" \n").startswith(_FORMULA_START) and not _AMOUNT.fullmatch(text) else text


def regions_of(page: Page, part: Part) -> tuple[Region, ...]:
    """A result from a release that kept no places has none."""
    if part.boxes:
        return tuple(Region(page=page.number, box=box) for box in part.boxes)
    return (Region(page=page.number, sheet=page.sheet, range=part.range),) if part.kind else ()


def with_figures(pages: Iterable[Page], links: Mapping[str, str]) -> Iterator[Page]:
    """Each page with all its figures among its parts. `links` has the path of each figure's picture, by its name."""
    for page in pages:
        parts = list(page.parts)
        for at, part in reversed(page.wordless):
            parts.insert(at, part)
        for at, part in enumerate(parts):
            if part.figure in links:
                alt = escape.inline(" ".join((part.caption or "Figure").split())[:_ALT_CHARACTERS], beside_math=True)
                picture = f"![{alt}]({quote(links[part.figure or ''], errors='surrogateescape')})"
                parts[at] = part.but(markdown=f"{picture}\n\n{part.markdown}".rstrip())
                parts[at + 1 : at + 2] = [each.but(glue="\n\n") for each in parts[at + 1 : at + 2]]
        yield page.but(parts=tuple(parts), wordless=()) if page.wordless or links else page


def with_blocks(pages: Iterable[Page]) -> Iterator[tuple[Page, list[PlacedBlock]]]:
    """Each page with the blocks that start on it. A page is held back while its last block may still go on."""
    held: list[tuple[Page, list[list[tuple[Page, Part]]]]] = []
    last: list[tuple[Page, Part]] = []
    for page in pages:
        groups: list[list[tuple[Page, Part]]] = []
        for part in page.parts:
            if part.continues and last:
                last.append((page, part))
            else:
                groups.append([(page, part)])
                last = last if part.kind == "margin" else groups[-1]
        if any(group is last for group in groups) or not page.parts:
            yield from ((each, [*map(_block, own)]) for each, own in held)
            held = []
        held.append((page, groups))
    yield from ((each, [*map(_block, own)]) for each, own in held)


def _block(pieces: list[tuple[Page, Part]]) -> PlacedBlock:
    first, parts = pieces[0][1], [part for _, part in pieces]
    return PlacedBlock(
        kind=first.kind or ("heading" if first.heading else "unknown"),
        markdown="".join(joined(parts)).removesuffix("\n"),
        regions=tuple(region for page, part in pieces for region in regions_of(page, part)),
        level=first.level,
        cells=tuple(_cells(pieces)) if first.kind == "table" else None,
        fields=tuple(
            Field(label=each.label, value=each.value, regions=_at(page, part, each.box))
            for page, part in pieces
            for each in part.fields
        )
        or None,
        unproved=first.unproved,
        figure=first.figure,
        caption=first.caption,
    )


def _at(page: Page, part: Part, box: Box | None) -> tuple[Region, ...]:
    return (Region(page=page.number, box=box),) if box else regions_of(page, part)


def _cells(pieces: list[tuple[Page, Part]]) -> Iterator[TableCell]:
    above = 0
    for index, (page, part) in enumerate(pieces):
        head, whole = part.head_rows if index else 0, regions_of(page, part)
        for (row, column, rows, columns, text), box in zip(part.cells, part.cell_boxes or repeat(None), strict=False):
            if row >= head:
                regions = _at(page, part, box) if box else whole
                yield TableCell(
                    row=above + row - head, column=column, rows=rows, columns=columns, text=text, regions=regions
                )
        above += max((cell[0] + 1 - head for cell in part.cells), default=0)
        for row, texts in enumerate(chain.from_iterable(unpacked(part.more_rows)), above):
            filled = ((column, escape.clean(text).strip()) for column, text in enumerate(texts) if text)
            yield from (
                TableCell(row=row, column=column, rows=1, columns=1, text=text, regions=whole)
                for column, text in filled
            )
