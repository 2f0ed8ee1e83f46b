"""Cut one block of Markdown into pieces that each still read as that kind of block."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"(`{3,}|~{3,}).*\n")
_TABLE_HEAD = re.compile(r"\|.*\n\|[-:| ]+\n")
_BREAKS = ("\n", ". ", "。", " ")


def split(block: str, size: int) -> Iterator[str]:
    """Each piece of a table repeats its head, and each piece of code its fences, where there is room for them."""
    if len(block) <= size:
        yield block
        return
    head, tail = _frame(block)
    if len(head) + len(tail) > size // 2:
        head = tail = ""
    body, room = block[len(head) : len(block) - len(tail)], size - len(head) - len(tail)
    start = 0
    while start < len(body):
        end = _break_before(body, start, start + room)
        if piece := body[start:end].rstrip():
            yield head + piece + tail
        start = end


def _frame(block: str) -> tuple[str, str]:
    if (fence := _FENCE.match(block)) and block.endswith("\n" + fence[1]):
        return fence[0], "\n" + fence[1]
    if table := _TABLE_HEAD.match(block):
        return table[0], ""
    if block.startswith("<table>\n") and block.endswith("\n</table>"):
        return "<table>\n", "\n</table>"
    return "", ""


def _break_before(text: str, start: int, limit: int) -> int:
    if limit >= len(text):
        return len(text)
    for mark in _BREAKS:
        earliest = start + 1 if mark == "\n" else (start + limit) // 2
        if (found := text.rfind(mark, earliest, limit)) >= 0:
            return found + len(mark)
    return limit
