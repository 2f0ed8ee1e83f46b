"""What an agent is told: a part of the text that fits its context, with every notice, or how far the job is."""

import json
from collections.abc import Iterable, Sequence
from itertools import accumulate

from ...contract.page.ranges import PageSet
from ...contract.page.result import Page
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...render.output import notices
from .passages import placed, short, stretch
from .searching import Omission, SearchOutcome

MOST_CHARACTERS = 40_000

_MOST_LISTED_CHARACTERS = 6000
_MOST_FOUND_CHARACTERS = 3900
"""A first search often misses, and two together should stay within 8,000."""
_MOST_NAMED = 3
_LONG_PAGE_CHARACTERS = 5000
"""On a shorter one, a heading is found without an offset."""
_OMITTED: dict[Omission, str] = {
    "unconverted": "being unconverted. Give one's path to convert and search it",
    "late": "for lack of time. Call this tool again",
    "full": "since the index is full. Give a folder's or a file's path",
}


def quoted(name: str) -> str:
    """As an argument takes it, and so on one line."""
    return json.dumps(name, ensure_ascii=False)


def progress(receipt: Receipt) -> str:
    pages, left = receipt.pages, receipt.estimate.remaining_wall_seconds
    done = f"{pages.done} of {len(pages.requested)} {pages.unit}s are done" if pages.requested else "it has just begun"
    rest = f", and about {left:.0f} s are left" if left else ""
    return f"{notices.PREFIX}Still converting: {done}{rest}. Call this tool again with the same arguments."


def excerpt(pages: Sequence[Page], receipt: Receipt, offset: int, room: int = MOST_CHARACTERS) -> str:
    """As many whole pages as fit, or a part of one that is longer. `offset` counts characters of the first."""
    lines, unit = _opening(receipt), receipt.pages.unit
    for index, page in enumerate(pages):
        text, end = (page.markdown, None) if index else stretch(page, offset, room)
        if fits := len(text) <= room:
            lines.append(f"<!-- {unit} {page.number} -->")
            lines += [f"{notices.PREFIX}This {unit} is {page.state}: {page.reason}."] * bool(page.reason) + [text]
        if end or not fits:
            rest = f'pages="{PageSet.of(each.number for each in pages[index:])}"' + f" and offset={end}" * bool(end)
            lines.append(f"{notices.PREFIX}There is more. Call read_pages with {rest}.")
            break
        room -= len(text)
    return "\n\n".join(filter(None, lines))


def outline(pages: Sequence[Page], receipt: Receipt, depth: int | None, start: int) -> str:
    """Unless a depth is given, it has as many levels as fit in one answer."""
    entries = [entry for page in pages for entry in _entries(page, receipt.pages.unit)]
    levels, lines = sorted({level for level, _ in entries}), _opening(receipt)

    def down_to(depth: int) -> list[str]:
        return [line for level, line in entries if level <= depth]

    fitting = [level for level in levels if sum(map(len, down_to(level))) <= _MOST_LISTED_CHARACTERS]
    depth = depth or max(fitting or levels[:1], default=1)
    lines.append(f"It has {receipt.pages.total} {receipt.pages.unit}(s)." + " No heading was found." * (not entries))
    if deeper := len(entries) - len(shown := down_to(depth)):
        lines.append(f"{notices.PREFIX}{deeper} headings below level {depth} are left out. Give pages, or a depth.")
    return "\n\n".join(filter(None, [*lines, listed(shown[start:], start, len(shown))]))


def file_line(name: str, receipt: Receipt | None, size: int | None = None) -> str:
    facts = [f"{size:,} bytes"] if size is not None else []
    if receipt and receipt.pages.total and receipt.pages.unit != "file":
        facts.append(f"{receipt.pages.total} {receipt.pages.unit}(s)")
    if receipt and receipt.members:
        facts.append(f"holds {receipt.members.total} document(s)")
    state = "not converted" if receipt is None else account.reason(receipt) or "converted"
    return f"{quoted(name)}: {', '.join([*facts, state])}"


def listed(lines: Iterable[str], start: int, total: int) -> str:
    """The lines are those from `start` on. No more are taken than fit."""
    taken, room = list[str](), _MOST_LISTED_CHARACTERS
    for line in lines:
        if (room := room - len(line)) < 0 and taken:
            end = start + len(taken)
            return "\n".join([*taken, "", f"{notices.PREFIX}There are {total - end} more. Add start={end}."])
        taken.append(line)
    return "\n".join(taken) or f"{notices.PREFIX}There are only {total}." * bool(start)


def ranked(outcome: SearchOutcome, start: int) -> str:
    lines = [
        f"{notices.PREFIX}Not searched, {_OMITTED[omission]}: {_some(names)}."
        for omission, names in outcome.omitted.items()
    ]
    if incomplete := [each.name for each in outcome.documents.values() if not each.receipt.complete]:
        lines.insert(0, f"{notices.PREFIX}INCOMPLETE TEXT was searched, in {_some(incomplete)}. A receipt says why.")
    hits = [_hit(*outcome.documents[number], *passage) for number, passage in outcome.hits]
    count = max(1, sum(size <= _MOST_FOUND_CHARACTERS for size in accumulate(map(len, hits))))
    lines += hits[:count] or [f"Nothing was found in {len(outcome.documents)} document(s)."]
    if outcome.has_more or hits[count:]:
        lines.append(f"{notices.PREFIX}For lesser matches, add start={start + count}.")
    return "\n\n".join(lines)


def _hit(name: str, receipt: Receipt, page: int, offset: int, headings: str, text: str) -> str:
    unit = receipt.pages.unit
    place = f"{quoted(name)}, {unit} {page}" + f", offset {offset}" * bool(offset) + f": {headings}" * bool(headings)
    faults = (fault for fault in receipt.pages.faults if page in fault.pages)
    doubts = [notices.PREFIX + account.fault_line(PageSet.of([page]), unit, each.state, each.reason) for each in faults]
    return "\n\n".join([f"<!-- {place} -->", *doubts, text])


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(map(quoted, names[:_MOST_NAMED])) + f" and {rest} more" * (rest > 0)


def _opening(receipt: Receipt) -> list[str]:
    held = receipt.members.total if receipt.members else 0
    line = (
        f"{notices.PREFIX}It holds {held} document(s), whose text is not here. list_files with its path gives theirs."
    )
    return notices.opening(receipt) + [line] * bool(held)


def _entries(page: Page, unit: str) -> Iterable[tuple[int, str]]:
    """Each with its level."""
    length = len(page.markdown)
    if page.sheet:
        yield 1, f"sheet {page.number}: {quoted(page.sheet)}, {length:,} characters"
    for start, part in placed(page):
        if part.heading and part.heading != page.sheet:
            offset = f", offset {start}" * (length > _LONG_PAGE_CHARACTERS)
            yield part.level or 1, f"{'#' * (part.level or 1)} {short(part.heading)} ({unit} {page.number}{offset})"
