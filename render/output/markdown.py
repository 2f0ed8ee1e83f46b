"""A result's pages as one Markdown text."""

from collections.abc import Iterable, Iterator

from ...contract.page.result import Page, Part
from ...contract.receipt.receipt import Receipt
from .. import escape
from . import notices


def flow(pages: Iterable[Page], receipt: Receipt, *, page_markers: bool = False) -> Iterator[tuple[Page | None, Part]]:
    """Every part in order, notices among them, with its page. Nothing is glued across a notice or a marker."""
    for line in notices.opening(receipt):
        yield None, Part(markdown=line)
    gaps, apart = notices.gaps(receipt), True
    for page in pages:
        marker = f"<!-- {receipt.pages.unit} {page.number} -->" if page_markers else None
        for line in filter(None, (marker, gaps.get(page.number))):
            apart = True
            yield page, Part(markdown=line)
        for part in filter(lambda part: part.markdown, page.parts):
            yield page, part.but(glue="\n\n", repeats=0) if apart else part
            apart = False


def markdown(pages: Iterable[Page], receipt: Receipt, *, page_markers: bool = False) -> Iterator[str]:
    return joined(part for _, part in flow(pages, receipt, page_markers=page_markers))


def joined(parts: Iterable[Part]) -> Iterator[str]:
    """The parts as one text, in which a table that runs over pages has its head once."""
    held = None
    for part in parts:
        if held is None:
            held = part.markdown
        elif part.repeats:
            yield held.removesuffix("\n</table>")
            held = "\n" + part.markdown[part.repeats :]
        else:
            yield held
            held = part.glue + part.markdown
    if held is not None:
        yield held + "\n"


def with_margins(pages: Iterable[Page]) -> Iterator[Page]:
    """Each page with its running headers, footers and number back in its text."""
    footed = False
    for page in pages:
        lines = [
            Part(markdown=escape.line_start(escape.inline(" ".join(text.split()))), kind="margin")
            for text in page.margins
        ]
        above, below, body = lines[: page.headers], lines[page.headers :], list(page.parts)
        if body and (above or footed):
            body[0] = body[0].but(glue="\n\n", repeats=0)
        footed = bool(below) if body else footed or bool(lines)
        yield page.but(parts=(*above, *body, *below))


def member_heading(name: str) -> str:
    """What stands before a member's text, where that follows its container's."""
    return f"\n# {escape.inline(escape.clean(name))}\n\n"
