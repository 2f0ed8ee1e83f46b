"""The measure of the ICDAR 2013 table competition: F1 over the pairs of cells that are neighbours."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import lxml.etree
import lxml.html
from markdown_it import MarkdownIt

Grid = dict[tuple[int, int], tuple[int, str]]
"""By row and column, the number and the text of the cell that covers the place."""


def mean_f1(truths: Path, outputs: Path) -> float:
    """Over the documents, each of which has `NAME-str.xml` for its truth and `NAME.pdf.md` for its output."""
    scores = []
    for document in sorted(truths.glob("*.pdf")):
        true = _pairs(_labelled(truths / f"{document.stem}-str.xml"))
        written = "".join(path.read_text() for path in outputs.glob(f"{document.name}.md*"))
        found = _pairs(_written(written))
        scores.append(2 * (true & found).total() / (true.total() + found.total()))
    return fmean(scores)


def _labelled(path: Path) -> Iterator[Grid]:
    for region in lxml.etree.parse(path).iter("region"):
        grid: Grid = {}
        for number, cell in enumerate(region.iter("cell")):
            top, left = int(cell.get("start-row")), int(cell.get("start-col"))
            rows, columns = (
                range(top, int(cell.get("end-row", top)) + 1),
                range(left, int(cell.get("end-col", left)) + 1),
            )
            grid |= dict.fromkeys(itertools.product(rows, columns), (number, cell.findtext("content") or ""))
        yield grid


def _written(markdown: str) -> Iterator[Grid]:
    page = lxml.html.fromstring(f"<div>{MarkdownIt().enable('table').render(markdown)}</div>")
    for table in page.iter("table"):
        grid: Grid = {}
        for top, row in enumerate(table.iter("tr")):
            for cell in row.iter("td", "th"):
                left = next(column for column in itertools.count() if (top, column) not in grid)
                rows, columns = (
                    range(top, top + int(cell.get("rowspan", 1))),
                    range(left, left + int(cell.get("colspan", 1))),
                )
                grid |= dict.fromkeys(itertools.product(rows, columns), (len(grid), cell.text_content()))
        yield grid


def _pairs(grids: Iterator[Grid]) -> Counter[tuple[int, str, str]]:
    """Each filled cell with the next filled one along its row, and down its column."""
    pairs: Counter[tuple[int, str, str]] = Counter()
    for grid in grids:
        filled = {place: (number, key) for place, (number, text) in grid.items() if (key := _letters(text))}
        for axis in (0, 1):
            lines: dict[int, list[tuple[int, str]]] = {}
            for place in sorted(filled):
                lines.setdefault(place[axis], []).append(filled[place])
            neighbours = {pair for line in lines.values() for pair in itertools.pairwise(line) if pair[0] != pair[1]}
            pairs.update((axis, first[1], second[1]) for first, second in neighbours)
    return pairs


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
