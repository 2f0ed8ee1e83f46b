"""A result cut at its headings into pieces for a search index."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...contract.model import Frozen, Open
from ...contract.page.blocks import Box
from ...contract.page.findings import Finding
from ...contract.page.result import Page, Scope
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict
from .blocks import Region, regions_of
from .markdown import flow
from .splitting import Cutter, ending, is_framed

DEFAULT_SIZE, DEFAULT_TOKENS = 2000, 256
LEAST_SIZE, LEAST_TOKENS = 100, 16
_MOST_CHARACTERS_A_TOKEN = 200
"""A longer text is not worth counting."""
_CUT = "a row or a formula is longer than a chunk may be, and was cut"


class ChunkFinding(Finding):
    page: int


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
    id: str = ""
    """A UUID that is the same whenever the same file gives the same text under the same headings."""
    tokens: int | None = None
    regions: tuple[Region, ...] = ()
    source: str | None = None
    title: str | None = None
    findings: tuple[ChunkFinding, ...] = ()


@dataclass(frozen=True)
class Limit:
    """In characters, or in tokens if there is a function to `count` them."""

    size: int = DEFAULT_SIZE
    overlap: int = 0
    count: Callable[[str], int] | None = None

    def __post_init__(self) -> None:
        least, unit = (LEAST_TOKENS, "tokens") if self.count else (LEAST_SIZE, "characters")
        if self.size < least:
            raise ValueError(f"the chunk size must be at least {least} {unit}")
        if not 0 <= 2 * self.overlap <= self.size:
            raise ValueError("the overlap must be between 0 and half the chunk size")

    def fits(self, text: str, size: int | None = None) -> bool:
        size = self.size if size is None else size
        if self.count is None:
            return len(text) <= size
        return len(text) <= _MOST_CHARACTERS_A_TOKEN * size and self.count(text) <= size


class _Excerpt(NamedTuple):
    glue: str
    text: str
    page: Page | None
    regions: tuple[Region, ...]
    forced: bool
    is_prose: bool


@dataclass
class _ChunkDraft:
    headings: tuple[str, ...] = ()
    pieces: list[_Excerpt] = field(default_factory=list[_Excerpt])
    text: str = ""
    repeated: int = 0
    """How many of its pieces only overlap the chunk before."""
    has_body: bool = False

    def add(self, piece: _Excerpt) -> None:
        self.text = self.before(piece.glue) + piece.text
        self.pieces.append(piece)

    def before(self, glue: str) -> str:
        return self.text + glue if self.text else ""


def chunks(
    pages: Iterable[Page],
    receipt: Receipt,
    size: int | Limit = DEFAULT_SIZE,
    *,
    source: str | None = None,
    title: str | None = None,
) -> Iterator[Chunk]:
    """No chunk passes the limit, and none holds the text of two sections."""
    limit = size if isinstance(size, Limit) else Limit(size)
    seen: Counter[bytes] = Counter()
    drafts = (draft for draft in _drafts(pages, receipt, limit) if len(draft.pieces) > draft.repeated)
    for index, draft in enumerate(drafts):
        content = "\0".join((receipt.ids.source or "", *draft.headings, draft.text))
        seen[digest := hashlib.sha256(content.encode(errors="replace")).digest()] += 1
        yield Chunk(
            index=index,
            text=draft.text,
            headings=draft.headings,
            pages=tuple(sorted({piece.page.number for piece in draft.pieces if piece.page})),
            artifact=receipt.ids.artifact,
            verdict=receipt.verdict,
            scope=receipt.scope,
            id=str(uuid.uuid5(uuid.NAMESPACE_OID, f"{digest.hex()}:{seen[digest]}")),
            tokens=limit.count(draft.text) if limit.count else None,
            regions=tuple(dict.fromkeys(region for piece in draft.pieces for region in piece.regions)),
            source=source or receipt.ids.source,
            title=title,
            findings=tuple(dict.fromkeys(finding for piece in draft.pieces for finding in _findings(piece))),
        )


def _findings(piece: _Excerpt) -> Iterator[ChunkFinding]:
    if (page := piece.page) is None:
        return
    boxes = [region.box for region in piece.regions if region.box]
    for finding in page.findings:
        if not (finding.region and boxes) or any(_touch(finding.region, box) for box in boxes):
            yield ChunkFinding(page=page.number, **dict(finding))
    if piece.forced:
        yield ChunkFinding(page=page.number, kind="cut", reason=_CUT)


def _touch(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _drafts(pages: Iterable[Page], receipt: Receipt, limit: Limit) -> Iterator[_ChunkDraft]:
    path: list[tuple[int, str]] = []
    draft = _ChunkDraft()
    for page, part in flow(pages, receipt):
        if part.heading is not None:
            level = part.level or 1
            if draft.has_body or (path and level <= path[-1][0]):
                yield draft
                draft = _ChunkDraft()
            path = [*(above for above in path if above[0] < level), (level, part.heading)]
        glue, regions = "\n\n" if part.repeats else part.glue, regions_of(page, part) if page else ()
        cutter, is_prose = None, not is_framed(part.markdown)
        while not (cutter and cutter.done):
            before = draft.before(glue)
            if cutter is None and limit.fits(before + part.markdown):
                text = part.markdown
            elif draft.has_body:
                yield draft
                draft = _overlapping(draft, limit)
                continue
            elif cutter is None and draft.repeated and limit.fits(part.markdown):
                draft = _ChunkDraft()
                continue
            # A heading keeps the start of its text with it.
            elif (text := (cutter := cutter or Cutter(part.markdown)).take(_after(before, limit))) is None:
                if draft.text:
                    yield draft
                    draft = _ChunkDraft()
                    continue
                text = cutter.force(limit.fits)
            draft.add(_Excerpt(glue, text, page, regions, bool(cutter and cutter.forced), is_prose))
            draft.headings = tuple(title for _, title in path)
            draft.has_body, glue = draft.has_body or part.heading is None or bool(cutter and not cutter.done), " "
            if cutter is None:
                break
    yield draft


def _after(before: str, limit: Limit) -> Callable[[str], bool]:
    return lambda text: limit.fits(before + text)


def _overlapping(last: _ChunkDraft, limit: Limit) -> _ChunkDraft:
    """A draft that starts with as much of the end of this one as the overlap allows."""
    pieces: list[_Excerpt] = []
    rest = ""
    for piece in reversed(last.pieces if limit.overlap else []):
        if piece.forced or not piece.is_prose:
            break
        if text := ending(piece.text, lambda text, rest=rest: limit.fits(text + rest, limit.overlap)):
            pieces.insert(0, piece._replace(text=text))
            rest = piece.glue + text + rest
        if text != piece.text:
            break
    draft = _ChunkDraft(repeated=len(pieces))
    for piece in pieces:
        draft.add(piece)
    return draft
