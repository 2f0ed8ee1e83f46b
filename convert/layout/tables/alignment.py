"""Places where only the alignment of the text suggests a table."""

import re
from collections.abc import Iterator

from ....text.markers import LEADER, is_value
from ....text.wording import CAPTION
from ...page.geometry import merged
from ...page.pieces import Piece, baselines
from ..pitch import is_padding
from .phrases import is_typed_rule, phrase_lines
from .unclaimed_text import Lines, UnclaimedText

_MAX_ROW_GAP_EMS = 3.0
"""Between lines of one table that no rules hold together."""
_MAX_LONE_LINES = 4
_CONTENTS_LINE = re.compile(r"\. ?\. ?\d+$")
_SEVERAL_CELLS = re.compile(r" (?: [-$(]?\d|  |[-$(]?[\d.,]+[%)]? +[-$(]?[\d.,]+[%)]? +[-$(]?\d)|\.\.\. ?\d")


def aligned(unclaimed: UnclaimedText) -> Iterator[Lines]:
    """Runs of lines that each have several phrases, with the lone ones that stand among them."""
    rows = baselines(piece for piece in unclaimed.rest() if piece.line.upright)
    if not (_has_rows(rows) and _has_rows(loose := _without_prose(rows, unclaimed))):
        return
    run: Lines = []
    lines = phrase_lines(
        (w for row in loose for p in row for w in ([p] if p.parts else unclaimed.words(p))), unclaimed.ruling
    )
    for index, line in enumerate(lines):
        if run and not (_is_in_reach(lines, index) and _goes_on(run, line, unclaimed)):
            yield _without_lone_ends(run)
            run = []
        run.append(line)
    yield _without_lone_ends(run)


def _without_prose(rows: Lines, unclaimed: UnclaimedText) -> Lines:
    return [kept for row in rows if (kept := [piece for piece in row if piece not in unclaimed.prose])]


def _has_rows(rows: Lines) -> bool:
    """Whether three likely rows stand near enough to be one table."""
    likely = [index for index, row in enumerate(rows) if _may_be_row(row)]
    return any(third - first <= 2 * _MAX_LONE_LINES for first, third in zip(likely, likely[2:], strict=False))


_CONTENTS_END_PIECES, _CONTENTS_END_CHARACTERS = 3, 16


def _may_be_row(row: list[Piece]) -> bool:
    if row[-1].text[-1].isdecimal() and _CONTENTS_LINE.search(
        " ".join([piece.text for piece in row[-_CONTENTS_END_PIECES:]])[-_CONTENTS_END_CHARACTERS:]
    ):
        return False
    if len(row) > 2 or (len(row) == 2 and is_value(row[1].text)):
        return not all(piece.mono for piece in row)
    return any(not piece.main.mono and _SEVERAL_CELLS.search(piece.text) for piece in row)


_MAX_EDGE_ROW_GAP_EMS, _MAX_HEAD_LINES, _PROSE_LINE_CHARACTERS = 1.2, 3, 45
_TITLE_SIZE_RATIO = 1.1


def _is_in_reach(lines: Lines, index: int) -> bool:
    """Whether the line is close under the one before, or both are rows and as far apart as the rows around them."""
    last, line = lines[index - 1], lines[index]
    reach = _MAX_ROW_GAP_EMS if line[0].edge == last[0].edge else _MAX_EDGE_ROW_GAP_EMS
    if line[0].y0 - last[0].y1 <= reach * min(last[0].size, line[0].size):
        return True
    return max(len(last), len(line)) > 2 and min(len(last), len(line)) > 1 and is_padding(lines, index)


def _goes_on(run: Lines, line: list[Piece], unclaimed: UnclaimedText) -> bool:
    last = run[-1]
    if CAPTION.match(line[0].text) or CAPTION.match(last[0].text):
        return False
    recent = [each for each in run[-_MAX_LONE_LINES - 1 :] if len(each) > 1]
    if not recent:
        return len(line) > 1 or len(run) < _MAX_LONE_LINES
    if _passes_text(recent, last[0].y1, line[0].y0, unclaimed):
        return False
    if is_typed_rule(line):
        return True
    fullest = max(recent, key=len)
    return not _starts_over(run, line, fullest) and _fits(line, fullest)


def _passes_text(rows: Lines, top: float, bottom: float, unclaimed: UnclaimedText) -> bool:
    """Whether prose, or another table's text, stands under the rows between these heights."""
    left, right = min(row[0].x0 for row in rows), max(row[-1].x1 for row in rows)
    passed = unclaimed.pieces_in((left, top, right, bottom))
    return any(piece in unclaimed.prose or not unclaimed.words(piece) for piece in passed)


def _starts_over(run: Lines, line: list[Piece], fullest: list[Piece]) -> bool:
    """A head that starts over, after figures and a gap, starts another table."""
    last, size = run[-1], min(run[-1][0].size, line[0].size)
    apart = len(run) > _MAX_HEAD_LINES and line[0].y0 - last[0].y1 > size
    if not (apart and len(last) > 1 and line[-1].x0 > fullest[1].x0 - size):
        return False
    was, now = (sum(is_value(phrase.text) for phrase in each[1:]) for each in (last, line))
    return was > 1 and not now and (len(line) > 1 or any(map(is_typed_rule, run)))


def _fits(line: list[Piece], fullest: list[Piece]) -> bool:
    if len(line) > 1:
        return len(merged((phrase.x0, phrase.x1) for phrase in (*fullest, *line))) > 1
    if line[0].bold and line[0].size > _TITLE_SIZE_RATIO * max(phrase.size for phrase in fullest):
        return False
    text = LEADER.sub("", line[0].text)
    return not (line[0].x0 < fullest[0].x1 and line[0].x1 > fullest[1].x1 and len(text) > _PROSE_LINE_CHARACTERS)


_MIN_ROWS, _CLOSE_GAP_EMS, _STUB_SLACK_EMS = 3, 0.9, 2


def _are_options(line: list[Piece]) -> bool:
    """Whether the line is tick boxes, each before its label."""
    return len(line) % 2 == 0 and all((p.text in ("☐", "☑", "☒")) == (i % 2 == 0) for i, p in enumerate(line))


def _without_lone_ends(run: Lines) -> Lines:
    several = [index for index, line in enumerate(run) if len(line) > 1 and not _are_options(line)]
    if len(several) < _MIN_ROWS:
        return []
    start, end = several[0], several[-1] + 1
    stub_end = min(run[index][1].x0 for index in several)
    stub_start = min(run[index][0].x0 for index in several)

    def is_close(upper: int) -> bool:
        return run[upper + 1][0].y0 - run[upper][0].y1 < _CLOSE_GAP_EMS * run[upper][0].size

    while (
        start
        and is_close(start - 1)
        and run[start - 1][0].x0 > stub_end - _STUB_SLACK_EMS * run[start][0].size > stub_start
    ):
        start -= 1
    while end < len(run) and is_close(end - 1) and run[end][0].text[0].islower():
        end += 1
    return run[start:end]
