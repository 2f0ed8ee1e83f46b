"""anydoc's model of a document, as our blocks. A format's parser gets things past anydoc by planting `marks`."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import anydoc

from ....contract.page.blocks import Block, BlockKind, Run
from . import marks, stops
from .content import BULLET, Content, EmbeddedPicture, Item, Noted, Placed, descriptions, paragraphs, plain
from .grid import arranged
from .marks import Look
from .numbering import ordinal
from .runs import as_footnote, tidy

_OBJECT_TYPE = "application/vnd.ms-ole-object"
_TITLE_LEVEL = 2


def parse(data: bytes, kind: anydoc.Format) -> anydoc.Document:
    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise stops.encrypted() from None
    except anydoc.ResourceLimitError:
        raise stops.too_large("nests, repeats or holds more than the office parser's limits allow") from None
    except anydoc.ConvertError:
        raise stops.Unreadable from None


class Builder:
    """Adds blocks to one unit's content."""

    def __init__(self, content: Content, *, struck_is_raised: bool = False) -> None:
        self._struck_is_raised = struck_is_raised
        self.content = content
        self.heard: list[tuple[str, int]] = []
        """The text of each paragraph that anydoc gave, and how many items the content had once it was in."""
        self._slots: dict[str, list[Item]] = {}
        self._planted: list[str] = []
        """The labels in the paragraph in hand."""
        self._depths: list[int] = []
        """The declared depths of the list items that are open. A file may skip some, and Markdown cannot."""
        self._pending: list[str] = []
        self._labels: dict[str | None, str] = {}
        self._cited: set[str] = set()
        self._assets: list[anydoc.Asset] = []

    def slot(self, items: list[Item]) -> str:
        """A mark that puts these items after the paragraph in which it is planted."""
        mark = marks.slot(len(self._slots))
        self._slots[mark] = items
        return mark

    def add(self, document: anydoc.Document, blocks: Iterable[anydoc.Block] | None = None) -> None:
        """Add a document with its notes, or only some of its blocks."""
        self._assets = document.assets
        self._labels = {note.id: str(number) for number, note in enumerate(document.notes, 1)}
        self._cited = set(self._labels.values())
        for block in _drained(document.blocks) if blocks is None else blocks:
            self._keep(self._block(block, 0))
        for note in document.notes if blocks is None else ():
            self._keep(as_footnote(self._labels[note.id], self._blocks(note.blocks, 0), self._cited))
        # anydoc passed over the marks that are left, and their items must not be lost with them.
        self._keep(item for items in self._slots.values() for item in items)
        self._slots.clear()

    def _keep(self, items: Iterable[Item]) -> None:
        self.content.items += items
        self.heard += [(text, len(self.content.items)) for text in self._pending]
        self._pending.clear()

    def _blocks(self, blocks: Iterable[anydoc.Block], depth: int) -> list[Item]:
        return [item for block in blocks for item in self._block(block, depth)]

    def _block(self, block: anydoc.Block, depth: int) -> list[Item]:
        if block.content is not None:
            return self._paragraph("heading" if block.kind == "heading" else "paragraph", block.content, block.level)
        if block.list is not None:
            return list(self._list(block.list, depth))
        if block.table is not None:
            return self._table(block.table)
        if block.blocks is not None:
            return [
                item.but(kind="quote") if isinstance(item, Block) and item.kind == "paragraph" else item
                for item in self._blocks(block.blocks, depth)
            ]
        text = block.text or ""
        if block.kind == "code_block":
            self._pending += text.split("\n")
        return [plain("code" if block.kind == "code_block" else "formula", text)] if text.strip() else []

    def _paragraph(self, kind: BlockKind, inlines: list[anydoc.Inline], level: int | None) -> list[Item]:
        after: list[Item] = []
        said: list[str] = []
        runs = tidy(self._runs(inlines, None, after, said), self._cited)
        planted, self._planted = "".join(self._planted), []
        if not runs:
            # A number with no text is how the first column of a table counts its rows.
            label = marks.LABEL.search(planted)
            return [*paragraphs([label[2]] if label and label[2] != BULLET else []), *after]
        self.content.charge(1 + len(runs))
        self._pending.append("".join(said))
        return [self._labelled(Block(kind=kind, runs=runs, level=level), planted), *after]

    def _labelled(self, block: Block, planted: str) -> Block:
        label = marks.LABEL.search(planted)
        if label and block.kind != "heading":
            self._depths = [*(depth for depth in self._depths if depth < int(label[1])), int(label[1])]
            return block.but(kind="list_item", level=len(self._depths) - 1, marker=label[2].strip() or None)
        self._depths = []
        if label and label[2].strip() not in ("", BULLET):
            number = Run(text=f"{label[2].strip()} ", hidden=all(run.hidden for run in block.runs))
            return block.but(runs=tidy([number, *block.runs], self._cited))
        return block.but(kind="heading", level=_TITLE_LEVEL) if marks.TITLE in planted else block

    def _runs(
        self, inlines: list[anydoc.Inline], link: str | None, after: list[Item], said: list[str]
    ) -> Iterator[Run]:
        for look, group in groupby(inlines, _look):
            if look:
                bold, italic, struck, code = look
                joined = "".join(inline.text or "" for inline in group)
                if struck and self._struck_is_raised:
                    joined, struck = marks.marked(joined, Look.RAISED), False
                for index, text in enumerate(marks.PLANTED.split(joined)):
                    if index % 2:
                        after += self._slots.pop(text, ())
                        self._planted.append(text)
                    else:
                        said.append(text)
                        text = text.replace("\t", " ")
                        yield from marks.runs_of(text, bold=bold, italic=italic, struck=struck, code=code, link=link)
            else:
                for inline in group:
                    if inline.target is None:
                        said.append("" if inline.kind == "anchor" else " ")
                        yield from self._special(inline, after)
                    else:
                        target = None if inline.target.kind == "anchor" else inline.target.value
                        yield from self._runs(inline.content or [], target, after, said)

    def _special(self, inline: anydoc.Inline, after: list[Item]) -> Iterator[Run]:
        if inline.source is not None:
            after += self._picture(inline.source, inline.alt or "")
        elif inline.kind == "line_break":
            yield Run(text="\n")
        elif inline.kind == "math":
            yield Run(text=marks.unmarked(inline.text or ""), math=True)
        elif inline.kind == "checkbox":
            yield Run(text="☒ " if inline.checked else "☐ ")
        elif inline.note_id in self._labels:
            yield Run(text=self._labels[inline.note_id], raised=True)

    def _picture(self, source: anydoc.ImageSource, description: str) -> list[Item]:
        if source.asset_id is None:
            self.content.seen[Noted.OUTSIDE] += source.kind == "external"
            return [
                *descriptions([description]),
                *([] if source.kind == "external" else [self.content.unread(Noted.DRAWING)]),
            ]
        asset = self._assets[source.asset_id]
        if asset.media_type == _OBJECT_TYPE:
            return [self.content.unread(Noted.OBJECT)]
        return [*descriptions([description]), EmbeddedPicture(lambda: asset.data)]

    def _list(self, entries: anydoc.List, depth: int) -> Iterator[Item]:
        for number, entry in enumerate(entries.items, entries.start):
            marker = BULLET if entries.marker == "bullet" else entry.marker_label or ordinal(number, entries.marker)
            for item in self._blocks(entry.blocks, depth + 1):
                if isinstance(item, Block) and item.kind == "paragraph":
                    yield item.but(kind="list_item", level=depth, marker=marker)
                    marker = None
                else:
                    yield item

    def _table(self, table: anydoc.Table) -> list[Item]:
        cells = [
            Placed(row, column, slot.cell.row_span, slot.cell.col_span, self._blocks(slot.cell.blocks, 0))
            for row, slots in enumerate(table.grid)
            for column, slot in enumerate(slots)
            if slot.cell is not None
        ]
        self._depths = []
        self.content.charge(sum(bool(cell.items) for cell in cells))
        return arranged(cells, layout=table.kind == "layout")


def _drained(blocks: list[anydoc.Block]) -> Iterator[anydoc.Block]:
    """Gives up the blocks one by one, so that anydoc's model and ours are never held whole together."""
    blocks.reverse()
    while blocks:
        yield blocks.pop()


def _look(inline: anydoc.Inline) -> tuple[bool, bool, bool, bool] | None:
    style = inline.style
    return style and (style.bold, style.italic, style.strike, style.code)
