"""One story of a Word document, such as its body, a note or a text box, as blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby

from ....contract.page.blocks import Block, Run
from ..office.content import BULLET, Item, Noted, Placed, paragraphs
from ..office.grid import arranged
from ..office.numbering import Counters
from ..office.package import Element, Package, attribute, local, whole_number
from ..office.runs import tidy
from ..office.witness import passages
from . import graphics
from .word_numbering import TICKED_BOXES, WordNumbering
from .word_runs import ParagraphReader, Shared, concealed
from .word_styles import value

_SHAPES = ("drawing", "pict", "object")
_UNREAD = ("contentPart", "subDoc", "control")
_OF_A_LINE = ("r", "oMath", "oMathPara", "hyperlink", "fldSimple")
_MAX_SPAN_CELLS = 1000


class Story:
    def __init__(
        self,
        package: Package,
        part: str,
        shared: Shared,
        numbering: WordNumbering,
        imported: Callable[[str], list[Item]],
    ) -> None:
        self._package, self._part, self._shared, self._numbering = package, part, shared, numbering
        self._imported = imported
        self._tallies: defaultdict[str, Counters] = defaultdict(Counters)
        self._depths: list[int] = []
        """The declared depths of the list items that are open. A file may skip some, and Markdown cannot."""

    def read(self, root: Element) -> list[Item]:
        lines = ParagraphReader(self._shared, self._package.relations(self._part), self._hanging)
        return [*self._items(root, lines), *lines.unclosed()]

    def _items(self, parent: Element, lines: ParagraphReader) -> list[Item]:
        items: list[Item] = []
        for is_code, group in groupby((item for child in parent for item in self._of(child, lines)), _is_code):
            own = [*group]
            listing = [
                run for each in own if is_code and isinstance(each, Block) for run in (Run(text="\n"), *each.runs)
            ]
            items += [Block(kind="code", runs=tuple(listing[1:]))] if is_code else own
        return items

    def _of(self, element: Element, lines: ParagraphReader) -> list[Item]:
        """An element that is not known is entered, so that any text in it is read."""
        name, content = local(element), self._shared.content
        if name == "p":
            return self._paragraph(element, lines)
        if name == "tbl":
            return self._table(element, lines)
        if name in _SHAPES:
            return self._shape(element)
        if name == "altChunk":
            with content.part():
                return self._imported(self._package.target(self._part, element))
            return []
        if name in _UNREAD:
            return [content.unread(Noted.OBJECT)]
        if name in _OF_A_LINE:
            element.addprevious(paragraph := element.makeelement("p"))
            paragraph.append(element)
            return self._paragraph(paragraph, lines)
        return [] if name.endswith("Pr") else self._items(element, lines)

    def _hanging(self, element: Element) -> list[Item]:
        depths, lines = self._depths, ParagraphReader(self._shared, self._package.relations(self._part), self._hanging)
        items, self._depths = self._of(element, lines), depths
        return items

    def _shape(self, shape: Element) -> list[Item]:
        boxes = [
            box
            for box in shape.iter("{*}txbxContent")
            if _nearest(box, "txbxContent") is _nearest(shape, "txbxContent")
        ]
        items = [item for box in boxes for item in self.read(box)]
        for box in boxes:
            box.clear()
        self._shared.texts += sum(1 for _ in shape.iter("{*}t"))
        attached = graphics.attachments(self._package, self._part, shape, self._shared.content)
        return [*items, *paragraphs(passages(shape)), *attached]

    def _paragraph(self, paragraph: Element, lines: ParagraphReader) -> list[Item]:
        styles, name = self._shared.styles, self._shared.styles.name_of(paragraph)
        pieces, after = lines.read(paragraph, name)
        kind, level = styles.kind_of(paragraph, name)
        runs = tidy(pieces, self._shared.labels.values() if any(run.raised for run in pieces) else ())
        # Word counts neither a paragraph that it hides nor a bare section break.
        unseen = all(run.hidden for run in runs) and styles.mark_is_hidden(paragraph)
        counts = not unseen and (runs or paragraph.find("{*}pPr/{*}sectPr") is None)
        marker, depth = (self._numbering.count(paragraph, name, self._tallies) if counts else None) or ("", 0)
        if not runs:
            # A number with no text is how the first column of a table counts its rows.
            return [*paragraphs([marker] if marker != BULLET else []), *after]
        self._shared.content.charge(1 + len(runs))
        if marker in TICKED_BOXES or (marker not in ("", BULLET) and kind == "heading"):
            runs, marker = tidy([Run(text=f"{marker} ", hidden=all(run.hidden for run in runs)), *runs]), BULLET
        if marker and kind != "heading":
            self._depths = [*(each for each in self._depths if each < depth), depth]
            return [Block(kind="list_item", runs=runs, level=len(self._depths) - 1, marker=marker), *after]
        self._depths = []
        if all(run.math for run in runs) and paragraph.find("{*}oMathPara") is not None:
            return [*(Block(kind="formula", runs=(run.but(math=False),)) for run in runs), *after]
        return [Block(kind=kind, runs=tuple(pieces) if kind == "code" else runs, level=level), *after]

    def _table(self, table: Element, lines: ParagraphReader) -> list[Item]:
        cells: list[Placed] = []
        above: dict[int, int] = {}
        for row, element in enumerate(_within(table, "tr")):
            column = whole_number(value(element.find("{*}trPr"), "gridBefore"), 0)
            for cell in _within(element, "tc"):
                own, self._depths = cell.find("{*}tcPr"), []
                span = min(max(whole_number(value(own, "gridSpan")), 1), _MAX_SPAN_CELLS)
                items = self._items(cell, lines)
                if column in above and _goes_on(own, "vMerge"):
                    cells[above[column]] = (top := cells[above[column]])._replace(rows=row - top.row + 1)
                    top.items.extend(concealed(items))
                elif not items and cells and cells[-1].row == row and _goes_on(own, "hMerge"):
                    cells[-1] = cells[-1]._replace(columns=cells[-1].columns + span)
                else:
                    above[column] = len(cells)
                    cells.append(Placed(row, column, 1, span, items))
                column += span
        self._depths = []
        self._shared.content.charge(sum(bool(cell.items) for cell in cells))
        return arranged(cells, layout=False)


def _is_code(item: Item) -> bool:
    return isinstance(item, Block) and item.kind == "code"


def _nearest(element: Element, name: str) -> Element | None:
    return next(element.iterancestors(f"{{*}}{name}"), None)


def _within(parent: Element, name: str) -> Iterator[Element]:
    """A table's rows or a row's cells, whatever wraps them."""
    for child in parent:
        if (own := local(child)) == name:
            yield child
        elif not own.endswith("Pr"):
            yield from _within(child, name)


def _goes_on(properties: Element | None, merge: str) -> bool:
    found = None if properties is None else properties.find(f"{{*}}{merge}")
    return found is not None and attribute(found, "val") != "restart"
