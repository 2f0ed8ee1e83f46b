"""Vertical Japanese and Chinese that is painted one upright character at a time, as browsers and office programs do."""

import unicodedata
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median
from typing import Any

from ....text.wording import UNSPACED_SCRIPT
from ...page.geometry import union

_MupdfLine = dict[str, Any]
"""One of MuPDF's lines."""
_Numbered = tuple[int, _MupdfLine]

_DOWN = (0.0, 1.0)
_CELL_EMS = 1.6
"""The widest that stands in one place of a column: a character, or a short number set across."""
_SOLID_EMS, _SPACED_EMS = 1.15, 2.2
"""From one character down to the next. Lines of horizontal text stand further apart than the first."""
_LEAST_CHARACTERS = 4
"""A shorter column on a horizontal page is a word that wraps in a narrow cell."""
_PROSE_SIGNS = frozenset("、。，のはをにが")
"""A column of a table, with one character in each row, has none of these."""
_STYLE = itemgetter("font", "size", "flags")
_PLAIN_FORMS = {
    code: int(form.split()[1], 16)
    for code in range(0xFE10, 0xFE49)
    if (form := unicodedata.decomposition(chr(code))).startswith("<vertical>")
}
"""The punctuation that each of Unicode's vertical forms stands for."""


def with_columns(found: list[_Numbered]) -> list[_Numbered]:
    """The lines, with the characters of each column made one line that runs down, as a vertical font's is."""
    if sum([1 for _, line in found if _is_cell(line) and UNSPACED_SCRIPT.match(_text(line))]) < _LEAST_CHARACTERS:
        return found
    stacks: list[list[_Numbered]] = []
    for each in ((group, part) for group, line in found for part in _without_ruby(line)):
        if stacks and _is_next(stacks[-1][-1][1], each[1]):
            stacks[-1].append(each)
        else:
            stacks.append([each])
    texts = ["".join([_text(line) for _, line in stack]) for stack in stacks]
    sure = [_is_column(stack, text) for stack, text in zip(stacks, texts, strict=True)]
    if not any(sure):
        return found
    down = sum(len(text) for stack, text, own in zip(stacks, texts, sure, strict=True) if own or _runs_down(stack))
    is_vertical = 2 * down > sum(map(len, texts))
    columns = [stack for stack, own in zip(stacks, sure, strict=True) if own]
    _, top, _, bottom = union(line["bbox"] for stack in columns for _, line in stack)
    result: list[_Numbered] = []
    for stack, text, own in zip(stacks, texts, sure, strict=True):
        first = stack[0][1]
        amid = top - _size(first) < first["bbox"][1] < bottom
        goes_on = bool(result) and _ends_prose(result[-1][1], first)
        belongs = (is_vertical and amid) or ((is_vertical or goes_on) and UNSPACED_SCRIPT.search(text))
        if own or (belongs and _is_cell(first)):
            column = _column([line for _, line in stack])
            result.append((result[-1][0] if result and _runs_down(result[-1:]) else stack[0][0], column))
        else:
            result += stack
    return result


def _without_ruby(line: _MupdfLine) -> list[_MupdfLine]:
    """A character and the small kana at its right may come as one line."""
    spans = line["spans"]
    if len(spans) != 2 or spans[0]["size"] == spans[1]["size"] or not all(map(UNSPACED_SCRIPT.match, _text(line))):
        return [line]
    parts = [line | {"spans": [span], "bbox": span["bbox"]} for span in spans]
    return parts if all(map(_is_cell, parts)) else [line]


def _ends_prose(before: _MupdfLine, line: _MupdfLine) -> bool:
    """Whether the line stands at the left of a column of prose, as its short last column would."""
    near = abs(before["bbox"][0] - line["bbox"][0]) < _SPACED_EMS * _size(line)
    return before["dir"] == _DOWN and near and (len(_text(before)) == 1 or not _PROSE_SIGNS.isdisjoint(_text(before)))


def _column(lines: list[_MupdfLine]) -> _MupdfLine:
    spans = [_joined([*same]) for _, same in groupby((span for line in lines for span in line["spans"]), _STYLE)]
    left, top, right, bottom = union(line["bbox"] for line in lines)
    # A font may declare more than an em of height, and the columns of one line would then overlap.
    spare = max(lines[0]["bbox"][3] - lines[0]["bbox"][1] - _size(lines[0]), 0) / 2
    return {"spans": spans, "bbox": (left, top + spare, right, bottom - spare), "dir": _DOWN, "wmode": 1}


def _joined(spans: list[_MupdfLine]) -> _MupdfLine:
    """Spans of one style as one. MuPDF gives either their text or their characters."""
    whole = spans[0] | {"bbox": union(span["bbox"] for span in spans)}
    if "chars" in whole:
        return whole | {"chars": [c | {"c": c["c"].translate(_PLAIN_FORMS)} for span in spans for c in span["chars"]]}
    return whole | {"text": "".join([span["text"] for span in spans]).translate(_PLAIN_FORMS)}


def _size(line: _MupdfLine) -> float:
    return line["spans"][0]["size"]


def _text(line: _MupdfLine) -> str:
    texts = (span.get("text") or "".join([each["c"] for each in span.get("chars", ())]) for span in line["spans"])
    return "".join(texts).translate(_PLAIN_FORMS)


def _runs_down(stack: list[_Numbered]) -> bool:
    return stack[0][1]["dir"][1] == 1


def _is_cell(line: _MupdfLine) -> bool:
    return line["bbox"][2] - line["bbox"][0] < _CELL_EMS * line["spans"][0]["size"] and line["dir"][0] == 1


def _is_next(above: _MupdfLine, below: _MupdfLine) -> bool:
    """A comma or a small kana may be moved to the upper right of its place."""
    one, other, size = above["bbox"], below["bbox"], _size(above)
    return (
        _is_cell(above)
        and _is_cell(below)
        and 0 < other[1] - one[1] < _SPACED_EMS * size
        and abs(other[0] + other[2] - one[0] - one[2]) / 2 < size * 2 / 3
        and abs(_size(below) - size) < size / 3
    )


def _is_column(stack: list[_Numbered], text: str) -> bool:
    if len(stack) < _LEAST_CHARACTERS or 2 * len(UNSPACED_SCRIPT.findall(text)) < len(text):
        return False
    pitch = median(below["bbox"][1] - above["bbox"][1] for (_, above), (_, below) in pairwise(stack))
    return pitch < _SOLID_EMS * _size(stack[0][1]) or not _PROSE_SIGNS.isdisjoint(text)
