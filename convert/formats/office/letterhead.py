"""Which headers and footers of a text document are content, as a letterhead is, and which are furniture."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ....contract.page.blocks import Block, Run
from .content import Content, EmbeddedPicture
from .runs import cell_runs, cell_text

_LONGEST_LETTER_CHARACTERS = 6000
"""About two pages. These files do not say where their pages end."""
_PAGE_NUMBER = re.compile(
    r"\W*+(?:page|pg|p|seite|p[aá]gina|sid[ae]|strona|стр|第)?\W*+\d{0,4}+\W*+(?:of|von|de|sur|di|van|a[fv]|z|из)?"
    r"\W*+\d{0,4}+\W*+页?",
    re.IGNORECASE,
)
_PARTICULARS = re.compile(r"(?:\d ?){8}|\w@\w")
"""An account, tax or telephone number, or a mail address."""


class PageEdge(NamedTuple):
    """A header or a footer."""

    blocks: Sequence[Block]
    top: bool
    first_page: bool = True
    """The first page shows it."""
    once: bool = False
    """No other page does."""
    pictures: Sequence[EmbeddedPicture] = ()
    """A picture may be the whole letterhead, so each is read, and given once."""


def _pictures(edges: Sequence[PageEdge], *, top: bool) -> list[EmbeddedPicture]:
    return [picture for edge in edges if edge.top is top for picture in edge.pictures]


def add_page_edges(content: Content, edges: Sequence[PageEdge]) -> None:
    """Put the first page's letterhead before the text and its footer after it. All others become margins."""
    length = sum(len(item.text) for item in content.items if isinstance(item, Block)) if edges else 0
    above: dict[str, Block] = {}
    below: dict[str, Block] = {}
    margins: dict[str, Block] = {}
    for blocks, top, first_page, once, _ in edges:
        kept = first_page and (
            once or length <= _LONGEST_LETTER_CHARACTERS or any(_PARTICULARS.search(each.text) for each in blocks)
        )
        for block in blocks:
            if kept and not _PAGE_NUMBER.fullmatch(block.text):
                (above if top else below)[block.text] = block
            else:
                margins[block.text] = Block(kind="margin", runs=cell_runs([block]) or (Run(text=cell_text([block])),))
    head, foot = _pictures(edges, top=True), _pictures(edges, top=False)
    content.items[:] = [*head, *above.values(), *content.items, *below.values(), *foot, *margins.values()]
