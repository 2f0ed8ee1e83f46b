"""A result cut at its headings into pieces for a search index."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...contract.model import Frozen, Open
from ...contract.page.ranges import PageSet
from ...contract.page.result import Page, Scope
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict
from .markdown import flow
from .splitting import split

DEFAULT_SIZE = 2000
LEAST_SIZE = 100


class Chunk(Frozen):
    format: int = 1
    index: int
    text: str
    headings: tuple[str, ...]
    """The headings that the text stands under, outermost first."""
    pages: tuple[int, ...]
    artifact: str | None
    verdict: Open[Verdict] | None
    scope: Open[Scope]


@dataclass
class _ChunkDraft:
    headings: tuple[str, ...] = ()
    text: str = ""
    pages: PageSet = field(default_factory=PageSet)
    has_body: bool = False


def chunks(pages: Iterable[Page], receipt: Receipt, size: int = DEFAULT_SIZE) -> Iterator[Chunk]:
    """No chunk is longer than `size` characters, and none holds the text of two sections."""
    if size < LEAST_SIZE:
        raise ValueError(f"the chunk size must be at least {LEAST_SIZE} characters")
    for index, draft in enumerate(draft for draft in _drafts(pages, receipt, size) if draft.text):
        yield Chunk(
            index=index,
            text=draft.text,
            headings=draft.headings,
            pages=tuple(draft.pages),
            artifact=receipt.ids.artifact,
            verdict=receipt.verdict,
            scope=receipt.scope,
        )


def _drafts(pages: Iterable[Page], receipt: Receipt, size: int) -> Iterator[_ChunkDraft]:
    path: list[tuple[int, str]] = []
    draft = _ChunkDraft()
    for number, part in flow(pages, receipt):
        if part.heading is not None:
            level = part.level or 1
            if draft.has_body or (path and level <= path[-1][0]):
                yield draft
                draft = _ChunkDraft()
            path = [*(above for above in path if above[0] < level), (level, part.heading)]
        headings, glue = tuple(title for _, title in path), part.glue
        # A heading keeps the start of its text with it.
        room = size if draft.has_body or not draft.text else max(size - len(draft.text) - len(glue), size // 2)
        for piece in split(part.markdown, room):
            if len(draft.text) + len(glue) + len(piece) > size:
                yield draft
                draft = _ChunkDraft()
            draft.text += glue + piece if draft.text else piece
            draft.headings, draft.has_body = headings, draft.has_body or part.heading is None
            draft.pages |= PageSet.of([number] if number else [])
            glue = "\n\n"
    yield draft
