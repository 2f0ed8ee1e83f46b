"""Lines of print to one run of text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ...contract.page.blocks import LINE_END_HYPHEN, Run
from ...text.markers import LEADER, has_leader
from ...text.wording import CONJUNCTIONS, SHORT_CONJUNCTIONS, cuts_address, space_between
from ..page.page_text import BuiltFormula, Span

_HYPHENS = "-\u2010\u2011\u00ad"
_CONJUNCTION = re.compile(rf"(?:{CONJUNCTIONS}|{SHORT_CONJUNCTIONS})\.? ")
_SPACES = re.compile(r"\s{2,}|[^\S ]")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[-/_=?&#:]$|https?://(?:\S*www|[^/\s]*)\.$")
_MAX_ADDRESS_CHARACTERS = 300

_RunStyle = tuple[bool, bool, bool, bool, str | None, bool, bool, BuiltFormula | None]
_Styled = list[tuple[_RunStyle, str]]
_PLAIN: _RunStyle = (False, False, False, False, None, False, False, None)


def runs_of(lines: Sequence[Sequence[Span]], *, breaks: bool = False) -> tuple[Run, ...]:
    """The lines' text as styled runs. With `breaks` each line stays a line; otherwise they flow together."""
    styled: _Styled = []
    for spans in lines:
        line = [
            ((s.bold, s.italic, s.mono, s.raised, s.link, s.struck, s.lowered, s.formula), s.text)
            for s in spans
            if s.text
        ]
        if styled and line:
            line = _join(styled, line, breaks=breaks)
        styled += [(style, _tidy(text)) for style, text in line]
    return _runs(styled)


def _join(styled: _Styled, line: _Styled, *, breaks: bool) -> _Styled:
    """Ends `styled` so that the line can follow. Gives the line without the rest of a formula that it took."""
    style, text = styled[-1]
    if not breaks and (whole := _over_line_end(style[7], line[0][0][7])):
        styled[-1] = ((*style[:7], whole), whole.printed)
        return line[1:]
    tail = text if len(text) > 2 or len(styled) == 1 else styled[-2][1] + text
    cut, glue = (0, "\n") if breaks else _joint(tail, line[0][1], literal=style[2] or bool(style[4]))
    styled[-1] = (style, text[: len(text) - cut])
    styled.append((style if style == line[0][0] or cut else _PLAIN, glue))
    return line


def _runs(styled: _Styled) -> tuple[Run, ...]:
    runs = []
    for style, same in groupby(_bridged(styled), key=lambda each: each[0]):
        bold, italic, code, raised, link, struck, lowered, formula = style
        text = "".join([text for _, text in same])
        if formula:
            run = Run(text=formula.latex, math=True, printed=text) if formula.latex else Run(text=text, unbuilt=True)
            runs.append(run.but(link=link, struck=struck) if link or struck else run)
            continue
        text = (LEADER.sub(" … ", text) if not code and has_leader(text) else text).replace("  ", " ")
        if runs and text[0] == " " and runs[-1].text[-1:] == " ":
            text = text[1:]
        runs.append(
            Run(
                text=text, bold=bold, italic=italic, code=code, raised=raised, link=link, struck=struck, lowered=lowered
            )
        )
    return tuple(runs)


def _over_line_end(first: BuiltFormula | None, rest: BuiltFormula | None) -> BuiltFormula | None:
    """The two as one, if a line ended after an operator of the formula."""
    if not (first and rest and first.latex and rest.latex and first.open_ended):
        return None
    return replace(rest, latex=f"{first.latex} {rest.latex}", printed=first.printed + rest.printed)


def _tidy(text: str) -> str:
    # Some fonts map their ordinary hyphen to the soft one. Whatever was printed was visible.
    return _SPACES.sub(" ", text).replace(LINE_END_HYPHEN, "-") if "  " in text or not text.isascii() else text


def _joint(before: str, after: str, *, literal: bool) -> tuple[int, str]:
    """How many characters come off the end of a line, and what joins it to the next."""
    if not before:
        return 0, " "
    if _is_open_address(before) and not after[0].isupper():
        return 0, ""
    if before[-1] in _HYPHENS and before[-2:-1].isalnum() and after[0].isalnum():
        return _joint_at_hyphen(before, after)
    if (before[-1] in "—–/" and before[-2:-1].strip()) or (literal and before[-1] == "_"):
        return 0, ""
    return 0, space_between(before, after)


def _is_open_address(text: str) -> bool:
    return ("http" in text or "www." in text) and _OPEN_ADDRESS.search(text[-_MAX_ADDRESS_CHARACTERS:]) is not None


def _joint_at_hyphen(before: str, after: str) -> tuple[int, str]:
    if before[-2].isalpha() and after[0].isalpha():
        return (0, "") if cuts_address(before, after) else (1, LINE_END_HYPHEN)
    return 0, " " if _CONJUNCTION.match(after) else ""


def _bridged(styled: list[tuple[_RunStyle, str]]) -> list[tuple[_RunStyle, str]]:
    """The texts that are not empty, with a space between two words of one style given that style."""
    for index in range(1, len(styled) - 1):
        if styled[index][1] == " " and styled[index - 1][0] == styled[index + 1][0]:
            styled[index] = (styled[index - 1][0], " ")
    return [each for each in styled if each[1]]
