"""Formulas that stand on lines of their own, with their numbers, and those of several lines that are one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ...contract.page.blocks import Block, Box, Run
from ..page.geometry import union
from ..page.page_text import BuiltFormula, Span
from ..page.pieces import Piece
from .compose import placement
from .formulas.latex import as_text

_NUMBER = r"\(((?:[A-Z]\.?)?\d[\w.′'-]{0,8}|[*∗⋆†]{1,3})\)"
_NUMBER_AFTER, _NUMBER_BEFORE = re.compile(rf"\s{_NUMBER}$"), re.compile(rf"{_NUMBER}\s")
_LEAST_SIGNS, _MOST_WORDS, _WORDS_SHARE = 4, 8, 0.6
_FLUSH_EMS, _INDENT_EMS, _PITCH_EMS, _ROW_GAP_EMS, _ALIGNED_EMS, _QUAD_EMS = 0.3, 2.6, 1.5, 1.1, 0.2, 0.8
_OPERATOR = re.compile(r"[-+=<>]|\\(?:times|cdot|pm|leq|geq|approx|equiv|sim|to|Rightarrow)\b")


@dataclass(slots=True)
class _DisplayLine:
    line: Piece
    latex: str
    relations: list[tuple[float, int]]
    """Where each relation stands on the page, and in the LaTeX."""
    box: Box
    number: str


def with_displays(column: list[Piece]) -> Iterator[Block | list[Piece]]:
    """The column's displayed formulas as blocks, and the lines between them."""
    if not any(span.formula for line in column for span in line.spans):
        yield column
        return
    rows: list[_DisplayLine] = []
    text: list[Piece] = []
    for at, line in enumerate(column):
        row = _row(line) if _is_set_off(column, at, after_display=bool(rows)) else None
        if rows and not (row and _goes_on(rows, row)):
            yield _block(rows)
            rows = []
        if row and text:
            yield text
            text = []
        rows.append(row) if row else text.append(line)
    yield _block(rows) if rows else text


def with_their_numbers(blocks: Iterable[Block]) -> list[Block]:
    """The blocks, with a number that stands under or beside a formula of several lines as part of that."""
    result: list[Block] = []
    for block in blocks:
        last = result[-1] if result and result[-1].kind == "formula" else None
        number = last and block.lines == 1 and re.fullmatch(_NUMBER, block.text.strip())
        if not (last and number and last.box and block.box) or r"\tag{" in last.runs[0].text:
            result.append(block)
            continue
        run = last.runs[0]
        run = run.but(text=rf"{run.text} \tag{{{number[1]}}}", printed=f"{run.printed} {number[0]}")
        result[-1] = last.but(runs=(run,), box=union((last.box, block.box)))
    return result


def _words(line: Piece) -> str:
    """What the line holds beside its formulas and its number."""
    text = "".join([" " if span.formula else span.text for span in line.spans])
    return re.sub(_NUMBER, "", text)


def _is_set_off(column: list[Piece], at: int, *, after_display: bool) -> bool:
    line = column[at]
    formulas = [span.formula for span in line.spans if span.formula]
    if line.edge == "side" or not _may_be_displayed(formulas, after_display=after_display):
        return False
    set_in = _is_set_in(line, column)
    if words := re.findall(r"[^\W\d]+", _words(line)):
        return _is_worded_display(line, words, formulas[0], set_in) and _is_apart(column, at, after_display)
    if re.match(r"[•◦▪–-]|\w{1,2}[.)] ", line.spans[0].text) and not line.spans[0].formula:
        return False
    return after_display or _is_apart(column, at, after_display) if set_in or set_in is None else _is_spaced(column, at)


def _may_be_displayed(formulas: list[BuiltFormula], *, after_display: bool) -> bool:
    if not formulas or not all(each.latex for each in formulas):
        return False
    long = sum(len(each.printed) for each in formulas) >= _LEAST_SIGNS
    return long or after_display or any(each.stacked or each.relations for each in formulas)


def _is_set_in(line: Piece, column: list[Piece]) -> bool | None:
    """None if the column has no prose to tell by."""
    lefts = [each.x0 for each in column if len(_words(each).split()) > _MOST_WORDS / 2 and each is not line]
    return line.x0 - min(lefts) > _INDENT_EMS * line.size if lefts else None


def _is_worded_display(line: Piece, words: list[str], first: BuiltFormula, set_in: bool | None) -> bool:
    few = len(words) <= _MOST_WORDS and len("".join(words)) < _WORDS_SHARE * len(line.text)
    named = first.latex.startswith("=")
    opens = line.spans[0].formula or named or (set_in and (words[0].islower() or _NUMBER_BEFORE.match(line.text)))
    return bool(few and opens and (first.relations if set_in is None else set_in))


def _is_apart(column: list[Piece], at: int, after_display: bool) -> bool:
    """Whether the line does not simply start where a line of text close above it does."""
    if not at or after_display:
        return True
    above, line = column[at - 1], column[at]
    return abs(line.x0 - above.x0) > _FLUSH_EMS * line.size or line.y1 - above.y1 > _PITCH_EMS * line.size


def _is_spaced(column: list[Piece], at: int) -> bool:
    """Whether a formula as wide as its column has more room around it than a line of a paragraph."""
    line = column[at]
    steps = [abs(line.y1 - other.y1) for other in (*column[at - 1 : at], *column[at + 1 : at + 2])]
    return all(step > _PITCH_EMS * line.size for step in steps)


def _row(line: Piece) -> _DisplayLine | None:
    spans, number = line.spans, ""
    if any(map(_is_loose_script, spans)):
        return None
    groups = [(is_formula, list(own)) for is_formula, own in groupby(spans, key=lambda span: bool(span.formula))]
    latex, relations, right = "", list[tuple[float, int]](), None
    for place, (is_formula, own) in enumerate(groups):
        if not is_formula:
            text = "".join([span.text for span in own])
            if not number:
                number, text = _number_in(text, first=place == 0, last=place == len(groups) - 1)
            latex += _between(text, right)
            right = own[-1].box[2] if text.strip() else right
            continue
        for formula in filter(None, (span.formula for span in own)):
            if right is not None and formula.box[0] - right > _QUAD_EMS * line.size:
                latex = latex.rstrip() + r" \quad "
            relations += [(formula.box[0] + offset, len(latex) + index) for offset, index in formula.relations]
            latex, right = latex + formula.latex, formula.box[2]
    return _DisplayLine(line, latex.rstrip(), relations, _extent(line), number)


def _is_loose_script(span: Span) -> bool:
    return not span.formula and (span.raised or span.lowered)


def _number_in(text: str, *, first: bool, last: bool) -> tuple[str, str]:
    """The equation's number, if the text opens or ends its line with one, and the text without it."""
    pattern = _NUMBER_AFTER if last else _NUMBER_BEFORE
    match = pattern.search(text) if first or last else None
    return (match[1], pattern.sub("", text)) if match else ("", text)


def _between(text: str, right: float | None) -> str:
    """Stops and numbers stay as they are, and words become text."""
    if re.fullmatch(r"[\s\d.,;:()\[\]=+/!|]*", text):
        return f"{text.rstrip()} " if text else ""
    stop = re.match(r"[,;.]?", text)
    words = text[stop.end() :] if stop else text
    return text[: len(text) - len(words)] + as_text(words if right is not None else words.lstrip())


def _extent(line: Piece) -> Box:
    formulas: list[BuiltFormula] = [span.formula for span in line.spans if span.formula]
    left, right = formulas[0].box[0], formulas[-1].box[2]
    return left, min(each.box[1] for each in formulas), right, max(each.box[3] for each in formulas)


def _aligned_at(rows: Sequence[_DisplayLine], size: float) -> float | None:
    """Where a relation of the last row stands under one of a row before it."""
    places = (x for x, _ in rows[-1].relations)
    return next((x for x in places if any(_index_at(row, x, size) is not None for row in rows[:-1])), None)


def _index_at(row: _DisplayLine, x: float, size: float) -> int | None:
    return next((index for own, index in row.relations if abs(own - x) < _ALIGNED_EMS * size), None)


def _is_carried(row: _DisplayLine) -> bool:
    return bool(_OPERATOR.match(row.latex))


def _goes_on(rows: list[_DisplayLine], row: _DisplayLine) -> bool:
    """KaTeX gives a formula one number, so a second number starts another."""
    last, size = rows[-1], row.line.size
    if row.box[1] - last.box[3] > _ROW_GAP_EMS * size or (row.number and any(each.number for each in rows)):
        return False
    broken = _OPERATOR.fullmatch(last.latex.rpartition(" ")[2])
    return bool(broken) or _is_carried(row) or _aligned_at([*rows, row], size) is not None


def _block(rows: list[_DisplayLine]) -> Block:
    lines, latex = [row.line for row in rows], rows[0].latex
    if len(rows) > 1:
        size = lines[0].size
        x = next(filter(None, (_aligned_at(rows[:end], size) for end in range(2, len(rows) + 1))), None)
        cuts = [(row.latex, (x is not None and _index_at(row, x, size)) or 0) for row in rows]
        body = r" \\ ".join(f"{own[:cut]} &{own[cut:].lstrip()}".lstrip() for own, cut in cuts)
        latex = rf"\begin{{aligned}} {body} \end{{aligned}}"
    if number := next((row.number for row in rows if row.number), ""):
        latex += rf" \tag{{{number}}}"
    printed = " ".join([line.text for line in lines])
    return Block(kind="formula", runs=(Run(text=latex, math=True, printed=printed),), **placement(lines))
