"""Cutting a line between its words. The text comes from its spans; its words give only the positions."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from .page_text import Line, Span

_TOKEN = re.compile(r"\S+")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    x0: float
    x1: float


def tokens(line: Line) -> list[Token]:
    found = list(_TOKEN.finditer(line.text))
    if len(found) == 1 and found[0][0] == found[0].string:
        return [Token(found[0][0], *found[0].span(), line.box[0], line.box[2])]
    if len(line.words) == len(found):
        return [Token(m[0], *m.span(), word.box[0], word.box[2]) for m, word in zip(found, line.words, strict=True)]
    starts = [0, *accumulate(len(span.text) for span in line.spans)]

    def estimate(offset: int, side: int) -> float:
        index = bisect_right(starts, offset - side) - 1
        span = line.spans[index]
        return span.box[0] + (span.box[2] - span.box[0]) * (offset - starts[index]) / len(span.text)

    return [Token(m[0], *m.span(), estimate(m.start(), 0), estimate(m.end(), 1)) for m in found]


def sliced(spans: list[Span], start: int, end: int) -> list[Span]:
    """The spans of the text from `start` to `end`."""
    result = []
    offset = 0
    for span in spans:
        if offset >= end:
            break
        length = len(span.text)
        if start <= offset and offset + length <= end:
            result.append(span)
        elif offset + length > start:
            result.append(replace(span, text=span.text[max(start - offset, 0) : end - offset], formula=None))
        offset += length
    return result
