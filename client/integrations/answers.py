"""What an agent is told: a part of the text that fits its context, with every notice, or how far the job is."""

from collections.abc import Sequence

from ...contract.page.ranges import PageSet
from ...contract.page.result import Page
from ...contract.receipt.receipt import Receipt
from ...render.output import notices

MOST_CHARACTERS = 40_000


def progress(receipt: Receipt) -> str:
    pages, left = receipt.pages, receipt.estimate.remaining_wall_seconds
    done = f"{pages.done} of {len(pages.requested)} {pages.unit}s are done" if pages.requested else "it has just begun"
    rest = f", and about {left:.0f} s are left" if left else ""
    return f"{notices.PREFIX}Still converting: {done}{rest}. Call this tool again with the same arguments."


def excerpt(pages: Sequence[Page], receipt: Receipt, offset: int) -> str:
    """As many whole pages as fit, or a part of one that is longer. `offset` counts characters of the first."""
    lines, room, unit = notices.opening(receipt), MOST_CHARACTERS, receipt.pages.unit
    for index, page in enumerate(pages):
        start = 0 if index else offset
        text = page.markdown[start:]
        rest = PageSet.of(each.number for each in pages[index:])
        if index and len(text) > room:
            return _with_more(lines, f'pages="{rest}"')
        lines.append(f"<!-- {unit} {page.number} -->")
        if page.reason:
            lines.append(f"{notices.PREFIX}This {unit} is {page.state}: {page.reason}.")
        if len(text) > room:
            end = text.rfind("\n", room // 2, room) + 1 or room
            return _with_more([*lines, text[:end].rstrip("\n")], f'pages="{rest}" and offset={start + end}')
        lines.append(text)
        room -= len(text)
    return "\n\n".join(filter(None, lines))


def _with_more(lines: list[str], arguments: str) -> str:
    return "\n\n".join([*filter(None, lines), f"{notices.PREFIX}There is more. Call read_pages with {arguments}."])
