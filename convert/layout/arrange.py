"""A page's text to blocks in reading order. Every character ends in exactly one block."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from ...contract.page.blocks import Block, Box
from ..page.geometry import union
from ..page.glyph_order import RIGHT_TO_LEFT, is_right_to_left
from ..page.page_text import Line, PageText
from ..page.pieces import Piece, piece_of
from .compose import Composer, placement
from .displays import with_displays, with_their_numbers
from .edges import mark_edges
from .figure_text import with_figure_text
from .flow import parted_at_columns, stacks, whole_lines
from .inline import runs_of
from .order import Area, in_reading_order
from .paragraphs import leading, paragraphs
from .side_by_side import facing_pages
from .tables.find import Table, find_tables
from .typewriting import is_typewritten, untyped

_MISREAD_BULLET = re.compile(r"[¢©®°«](?: (?!Copyright|\d)|$)")
_STACK_REACH_EMS = 1.3
_COLUMN_REACH_EMS = 4.0
_MIN_MISREAD_BULLETS = 3
_SHORT_STACK_LINES, _PROSE_LINE_CHARACTERS = 2, 30
_Flowing = list[Piece] | Table


def arrange(page_text: PageText, *, outline: Sequence[tuple[int, str]] = ()) -> tuple[Block, ...]:
    """The page's blocks. `outline` holds the level and title of each outline entry that points at the page."""
    pieces, overlays = _pieces_and_overlays(page_text)
    if not page_text.is_part:
        mark_edges(pieces, page_text)
    aside = [piece for piece in pieces if piece.edge == "side"]
    inner = [piece for piece in pieces if piece.edge != "side"]
    pages = [inner] if page_text.is_part else facing_pages(inner, page_text.width, page_text.height)
    parts = [[_body_and_tables(zone, page_text, aside) for zone in _by_zone(page)] for page in pages]
    blocks = with_their_numbers(block for part in parts for block in _blocks(part, page_text.rules, outline))
    return (*with_figure_text(blocks, page_text), *_asides(aside), *overlays)


def _pieces_and_overlays(page_text: PageText) -> tuple[list[Piece], list[Block]]:
    lines = page_text.lines
    pieces = _pieces(_with_bullets(lines) if page_text.scanned else untyped(lines) if is_typewritten(lines) else lines)
    overlays = [_paragraph([piece]).but(edge="side") for piece in pieces if piece.line.overlay]
    return [piece for piece in pieces if not piece.line.overlay] if overlays else pieces, overlays


def _by_zone(pieces: list[Piece]) -> list[list[Piece]]:
    zone = attrgetter("line.zone")
    return [[*own] for _, own in groupby(sorted(pieces, key=zone), zone)]


def _body_and_tables(page: list[Piece], page_text: PageText, aside: list[Piece]) -> tuple[list[Piece], list[Table]]:
    """What is turned and in no table is added to `aside`."""
    tables, rest = find_tables(page, page_text.rules, scanned=page_text.scanned)
    aside += [piece for piece in rest if not piece.line.upright]
    return [piece for piece in rest if piece.line.upright], tables


def _asides(pieces: list[Piece]) -> list[Block]:
    turned_first = sorted(pieces, key=lambda piece: piece.line.upright)
    groups = groupby(turned_first, key=lambda piece: (piece.edge, piece.line.upright or piece.line.group))
    return [_paragraph(list(group)) for _, group in groups]


def plain(page_text: PageText) -> tuple[Block, ...]:
    """The words in the source's own order, a paragraph for each of its groups."""
    return tuple(
        _paragraph(list(group)) for _, group in groupby(_pieces(page_text.lines), key=lambda piece: piece.line.group)
    )


def _pieces(lines: list[Line]) -> list[Piece]:
    return [piece_of(line, order) for order, line in enumerate(lines) if line.text.strip()]


def _with_bullets(lines: list[Line]) -> list[Line]:
    """The lines with their bullets restored. Tesseract knows no bullet, and reads the sign most like one."""
    opening = {index for index, line in enumerate(lines) if line.spans and _MISREAD_BULLET.match(line.spans[0].text)}
    if len(opening) < _MIN_MISREAD_BULLETS:
        return lines
    return [
        replace(line, spans=[replace(line.spans[0], text="•" + line.spans[0].text[1:]), *line.spans[1:]])
        if index in opening
        else line
        for index, line in enumerate(lines)
    ]


def _paragraph(lines: list[Piece]) -> Block:
    return Block(kind="paragraph", runs=runs_of([line.spans for line in lines]), **placement(lines))


def _areas(lines: list[Piece], tables: list[Table]) -> list[Area[_Flowing]]:
    areas: list[Area[_Flowing]] = [Area(table.box, table.order, False, table) for table in tables]
    for stack in parted_at_columns(stacks(lines, reach=_STACK_REACH_EMS)):
        characters = sum([len(line.text) for line in stack])
        is_prose = len(stack) > _SHORT_STACK_LINES and characters > _PROSE_LINE_CHARACTERS * len(stack)
        areas.append(Area(union([line.box for line in stack]), stack[0].order, is_prose, stack))
    return areas


def _blocks(
    zones: list[tuple[list[Piece], list[Table]]], rules: list[Box], outline: Sequence[tuple[int, str]]
) -> Iterator[Block]:
    text = "".join([piece.text for pieces, _ in zones for piece in pieces])
    backwards = bool(RIGHT_TO_LEFT.search(text)) and is_right_to_left(text)
    lines: list[Piece] = []
    ordered: list[_Flowing] = []
    for pieces, tables in zones:
        lines += (own := whole_lines(pieces, rules, backwards=backwards))
        ordered += [area.content for area in in_reading_order(_areas(own, tables), backwards=backwards)]
    flow: list[_Flowing] = []
    for is_table, group in groupby(ordered, key=lambda content: isinstance(content, Table)):
        contents = list(group)
        column = [line for content in contents if isinstance(content, list) for line in content]
        flow += contents if is_table else stacks(column, reach=_COLUMN_REACH_EMS)
    pitch = leading([column for column in flow if isinstance(column, list)])
    composer = Composer(lines, outline)
    for content in flow:
        composer.new_column()
        if isinstance(content, Table):
            yield Block(kind="table", cells=content.cells, box=content.box)
            continue
        for part in with_displays(content):
            yield from [part] if isinstance(part, Block) else map(composer.block, paragraphs(part, pitch))
