"""A slide, a sheet or a file without pages: the text that the file declares, with that of its pictures in place."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from functools import partial

from ...contract.page.blocks import Block
from ...contract.page.findings import UNREADABLE, Finding, Weight
from ...contract.page.records import PageRecord
from ...contract.request.profile import Fallback
from ...text import symbols
from ..formats.office import drawings, hidden
from ..formats.office.content import MATERIAL, UNREAD_ONLY, Content, EmbeddedPicture, Item, Noted, text_of
from ..formats.office.document import OfficePage
from ..formats.office.pictures import SHORTEST_SIDE_PIXELS, may_hold_text, size_of
from ..formats.office.runs import rewritten
from ..formats.picture.document import PicturePage
from ..formats.picture.writing import writing_in
from ..interfaces import Candidate, Context, Reader, SourcePage
from ..ocr.proposal import FIGURE, UNREAD_PICTURE, UNREAD_WRITING
from .picture_labels import WITHHELD, labels_of

_FIGURE_PIXELS = 48
"""A smaller picture is an icon or a bullet."""
_POINTS_PER_PIXEL = 0.75
"""As on a screen. The resolution that a picture declares says little of how large a document shows it."""
_PAGE_OF_WORDS = 100
"""A picture with this many words is a page of the document, and no illustration."""
_HURRIED = Finding(
    kind="picture", reason="its pictures were not read, to meet the deadline", fallback=Fallback.QUICK_TEXT
)


class OfficeTextReader(Reader):
    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if isinstance(page, PicturePage) and page.is_figure:
            return _unless_text(page, context)
        if not isinstance(page, OfficePage):
            return None
        content = page.content
        pictured, hurried = _replace_pictures(page, context)
        blocks = tuple(item for item in content.items if isinstance(item, Block))
        if passages := hidden.count(blocks):
            if context.reading.keep_hidden:
                blocks, content.seen[Noted.MARKED] = tuple(hidden.kept(blocks)), passages
            else:
                blocks, content.seen[Noted.UNSHOWN] = tuple(hidden.shown(blocks)), passages
                content.doubt = content.doubt or content.hidden_doubt
        blocks = tuple(_with_unknown_symbols_marked(block, content) for block in blocks)
        if all(block.kind in ("margin", "figure") for block in blocks):
            if content.seen[Noted.OUTSIDE] and not hurried:
                content.doubt = content.doubt or UNREAD_ONLY
            if page.unit == "file":
                # Margins leave the Markdown, which would then be complete and empty.
                blocks = tuple(block if block.picture else block.but(kind="paragraph") for block in blocks)
        faults = {Weight.DAMAGE: content.damage, Weight.MATERIAL: content.doubt}
        lesser = "one of its pictures was read by a lesser route"
        findings = (
            *(Finding(kind="office", reason=reason, weight=weight) for weight, reason in faults.items() if reason),
            *(_finding(what, count) for what in Noted if (count := content.seen[what])),
            *(Finding(kind="picture", reason=lesser, fallback=each.fallback) for each in pictured if each.fallback),
            *[_HURRIED] * hurried,
        )
        return Candidate(
            "office+ocr" if pictured else "office",
            blocks=blocks,
            findings=findings,
            confidence=min((each.confidence for each in pictured if each.confidence is not None), default=None),
            blank=not (blocks or passages or content.seen[Noted.PICTURE] or content.seen[Noted.MEDIA]),
        )


def _unless_text(page: PicturePage, context: Context) -> Candidate | None:
    """A picture's labels. One that is text is left to the readers of scans."""
    if (writing := writing_in(page.drawn.grey)) is None:
        return Candidate("ocr", findings=(Finding(kind=FIGURE, reason=UNREAD_PICTURE),))
    size = writing.grey.shape[1] * _POINTS_PER_PIXEL, len(writing.grey) * _POINTS_PER_PIXEL
    if (labels := labels_of(writing, (0, 0, *size), size, context.reading)) is None:
        return None
    return Candidate("ocr", blocks=labels.blocks(), findings=labels.findings)


def _finding(what: Noted, count: int) -> Finding:
    weight = Weight.MATERIAL if what in MATERIAL else Weight.NOTE
    return Finding(kind=what.name.lower(), reason=f"{what}: {count}", weight=weight)


def _with_unknown_symbols_marked(block: Block, content: Content) -> Block:
    if not (count := len(symbols.UNKNOWN.findall(block.text))):
        return block
    content.seen[Noted.SYMBOL] += count * (block.kind != "margin")
    return rewritten(block, partial(symbols.UNKNOWN.sub, "\N{REPLACEMENT CHARACTER}"))


def _replace_pictures(page: OfficePage, context: Context) -> tuple[list[PageRecord], bool]:
    """Put each picture's text in its place. Gives the records that had text, and whether the deadline skipped any."""
    content = page.content
    if not any(isinstance(item, EmbeddedPicture) for item in content.items):
        return [], False
    own_words = len(text_of(content.items).split(maxsplit=_PAGE_OF_WORDS))
    items, content.items = content.items, []
    records, hurried = [], False
    for item in _opened(items, content, set()):
        if isinstance(item, Block):
            content.items.append(item)
        elif (size := size_of(io.BytesIO(item))) is None:
            content.items.append(content.unread(Noted.DRAWING))
        else:
            content.items += [Block(kind="figure", picture=hashlib.sha256(item).hexdigest())] * (
                min(size) >= _FIGURE_PIXELS
            )
            if not may_hold_text(size) and (own_words or min(size) < SHORTEST_SIDE_PIXELS):
                content.seen[Noted.PICTURE] += 1
            elif context.quick:
                hurried = True
            else:
                with content.part():
                    records += _admit(context.read_picture(item), content, own_words)
    return records, hurried


def _opened(items: Sequence[Item], content: Content, digests: set[bytes]) -> Iterator[Block | bytes]:
    """With each drawing as its text and its bitmaps. A picture that comes twice is given once."""
    for item in items:
        if isinstance(item, Block):
            yield item
            continue
        with content.part():
            if (digest := hashlib.sha256(data := item.load()).digest()) not in digests:
                digests.add(digest)
                drawn = drawings.items_of(data, content)
                content.seen[Noted.PICTURE] += drawn == []
                yield from [data] if drawn is None else _opened(drawn, content, digests)


def _admit(record: PageRecord | None, content: Content, own_words: int) -> list[PageRecord]:
    """An illegible picture beside much other text is left out and noted. Any other doubt of one is the unit's."""
    if record is None:
        content.items.append(content.unread(Noted.DRAWING))
        return []
    words = sum(len(block.text.split()) for block in record.blocks)
    if doubts := {finding.kind for finding in record.findings if finding.weight is Weight.MATERIAL}:
        if UNREAD_WRITING in doubts and own_words and words < _PAGE_OF_WORDS and words <= own_words:
            content.seen[Noted.UNCLEAR] += 1
            return []
        content.doubt = content.doubt or f"in one of its pictures, {record.reason}"
    elif any(UNREADABLE in block.text and not block.in_figure for block in record.blocks):
        content.doubt = content.doubt or f"in one of its pictures, {WITHHELD}"
    content.seen[Noted.PICTURE] += not words
    content.seen[Noted.PARTLY] += bool(words) and any(finding.kind == UNREAD_WRITING for finding in record.findings)
    for block in map(_unplaced, record.blocks):
        last = content.items[-1] if content.items else None
        if block.kind == "figure" and isinstance(last, Block) and last.picture and not last.runs:
            content.items[-1] = last.but(runs=block.runs)
        else:
            content.items.append(block)
    return [record] if words else []


def _unplaced(block: Block) -> Block:
    """A picture's largest line is no heading of the document, and its edges are not the document's margins."""
    kind = "paragraph" if block.kind in ("heading", "margin") else block.kind
    return block.but(
        kind=kind, level=block.level if kind == "list_item" else None, box=None, boxes=(), font="", size=0.0
    )
