"""Real pages, labelled by the product's own rules where those can be trusted: prose, and tables in a full grid."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import median

from unabridged.contract.page.blocks import Block
from unabridged.contract.request.profile import Reading
from unabridged.convert.formats.pdf.document import PdfFormat
from unabridged.convert.layout.arrange import arrange
from unabridged.convert.page.channels import Geometry
from unabridged.convert.page.page_text import PageText
from unabridged.convert.page.phrases import Walls, phrases_of
from unabridged.convert.page.pieces import Piece
from unabridged.convert.page.tokens import tokens
from unabridged.convert.proof.grid import PlacedTable
from unabridged.convert.proof.proposal import Proposal
from unabridged.convert.proof.regions import unproved
from unabridged.convert.readers.text_layer import layer_candidate

from .pages.drawing import Drawing, Group, Print, Slot, Type

_MOST_PAGES = 50
"""Of one document, so that a long one does not set the style."""


def labelled_pages(folder: Path, rng: Random) -> Iterator[Drawing]:
    for path in sorted(folder.rglob("*.pdf")):
        document = PdfFormat().open(path, "application/pdf", Reading())
        numbers = range(1, (document.shape.total or 0) + 1)
        for number in sorted(rng.sample(numbers, min(len(numbers), _MOST_PAGES))):
            with document.page(number) as page:
                text = layer_candidate(page).text
                if text and text.lines and (drawing := _labelled(text, arrange(text))):
                    yield drawing
        document.close()


def _labelled(text: PageText, blocks: Sequence[Block]) -> Drawing | None:
    walls = Walls(text.rules)
    phrases = phrases_of(text, walls)
    proposal = Proposal(blocks, phrases, Geometry(phrases, text.rules, walls))
    if not phrases or unproved(proposal):
        return None
    slots: list[tuple[Piece, Slot]] = []
    for at, block in enumerate(blocks):
        group = Group(is_table=bool(block.cells))
        if not block.cells:
            slots += [(phrase, Slot(group)) for phrase in proposal.phrases[at]]
            continue
        table = PlacedTable(proposal, at)
        rows = [*table.rows.values()]
        if not all(table.is_parted_by_walls(row) for row in rows if len(row) > 1):
            return None
        headed = all(each.phrases[0].bold for each in rows[0])
        for own in table.cells:
            cell = own.cell
            slot = Slot(group, cell.row, cell.column, cell.rows, cell.columns, headed and not cell.row)
            slots += [(phrase, slot) for phrase in own.phrases]
    em = median(each.size for each in phrases)
    rules = [(x0 / em, y0 / em, x1 / em, y1 / em) for x0, y0, x1, y1 in text.rules]
    return Drawing([_print(phrase, slot, em) for phrase, slot in slots if phrase.line.upright], rules)


def _print(phrase: Piece, slot: Slot, em: float) -> Print:
    words = [(word.text, word.x0 / em, word.x1 / em) for word in tokens(phrase.line)]
    return Print(words, phrase.y0 / em, Type(phrase.size / em, phrase.bold, phrase.main.italic, phrase.mono), slot)
