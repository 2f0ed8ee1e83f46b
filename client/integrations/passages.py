"""A page's text in pieces, each with the offset from which it can be read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...contract.page.result import Page, Part
from ...render.output.splitting import Cutter, is_framed

PASSAGE_CHARACTERS = 900

_SHORT_SECTION = PASSAGE_CHARACTERS // 2
_LONGEST_HEAD = 2 * PASSAGE_CHARACTERS
_LONGEST_HEADING = 120


class TextPassage(NamedTuple):
    page: int
    offset: int
    headings: str
    text: str


def placed(page: Page) -> Iterator[tuple[int, Part]]:
    """Each part with where it starts in the page's Markdown."""
    end = 0
    for part in filter(lambda part: part.markdown, page.parts):
        yield (start := end and end + len(part.glue)), part
        end = start + len(part.markdown)


def stretch(page: Page, offset: int, room: int) -> tuple[str, int | None]:
    """As much from the offset as fits, and the offset of the rest. Each piece of a table has its head."""
    text = ""
    for start, part in placed(page):
        if start + len(part.markdown) <= offset:
            continue
        cutter = Cutter(part.markdown, _row_start(part.markdown, max(0, offset - start), room))
        before = text and text + part.glue

        def fits(piece: str, left: int = room - len(before)) -> bool:
            return len(piece) <= left

        if start >= offset and fits(part.markdown):
            text = before + part.markdown
        elif not cutter.done:
            if (piece := cutter.take(fits)) is None and text:
                return text, start
            text = before + (piece or cutter.force(fits))
            if not cutter.done:
                return text, start + cutter.position
    return text, None


def _row_start(block: str, offset: int, room: int) -> int:
    """Half a row would stand under the wrong column names. One too long for the room goes on where it was cut."""
    if not (offset and is_framed(block)):
        return offset
    cutter = Cutter(block, start := block.rfind("\n", 0, offset) + 1)
    fits = cutter.take(lambda piece: len(piece) <= room) and cutter.position > offset
    return start if fits and 0 < len(cutter.head) <= start else offset


def short(heading: str) -> str:
    return " ".join(heading.split())[:_LONGEST_HEADING]


def passages(pages: Iterable[Page]) -> Iterator[TextPassage]:
    """A short section shares one with its next siblings. Alone it would rank high, and say little."""
    above: list[tuple[int, str]] = []
    for page in pages:
        held, has_body = TextPassage(page.number, 0, "", ""), False
        for start, part in placed(page):
            is_heading, leaves = part.heading is not None, False
            if part.heading is not None:
                level = part.level or 1
                leaves = len(held.text) > _SHORT_SECTION or any(level < own for own, _ in above)
                above = _under(above, level, part.heading)
            for at, piece in _pieces(part.markdown):
                if held.text and ((leaves and has_body) or len(held.text) + len(piece) > PASSAGE_CHARACTERS):
                    yield held
                    held, has_body = held._replace(text=""), False
                if not has_body:
                    held = held._replace(headings=_trail(page, above))
                held = _extended(held, part.glue, piece, start + at)
                has_body |= not is_heading
        yield from [held] * bool(held.text)


def _under(above: list[tuple[int, str]], level: int, heading: str) -> list[tuple[int, str]]:
    return [*(each for each in above if each[0] < level), (level, short(heading))]


def _trail(page: Page, above: list[tuple[int, str]]) -> str:
    return " > ".join(dict.fromkeys(filter(None, (page.sheet, *(title for _, title in above)))))


def _extended(held: TextPassage, glue: str, piece: str, offset: int) -> TextPassage:
    return held._replace(text=held.text + glue + piece) if held.text else held._replace(text=piece, offset=offset)


def _pieces(block: str) -> Iterator[tuple[int, str]]:
    if len(block) <= PASSAGE_CHARACTERS:
        yield 0, block
        return
    cutter = Cutter(block)
    # A head is not counted, or a wide one would be repeated for every row.
    most = PASSAGE_CHARACTERS + len(cutter.head) * (len(cutter.head) <= _LONGEST_HEAD)

    def fits(piece: str) -> bool:
        return len(piece) <= most

    while not cutter.done:
        yield cutter.position, cutter.take(fits) or cutter.force(fits)
