"""What a PDF says of its text beside the text itself: links, form values, heading tags and bullets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pymupdf
from pymupdf import mupdf

from ....contract.page.blocks import Box
from ...page.geometry import Turn, holds_centre
from ...page.page_text import Line, Span, Word
from ...page.tokens import sliced, tokens

_TICKED, _UNTICKED = "☒", "☐"
_BUTTONS = (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_FIELDS = (mupdf.PDF_WIDGET_TYPE_TEXT, mupdf.PDF_WIDGET_TYPE_COMBOBOX, mupdf.PDF_WIDGET_TYPE_LISTBOX)
UNSEEN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW
_SHOWS_TEXT = re.compile(rb"\bT[jJ]\b")
_VALUE_POINTS = 9.0
_LEVEL_POINTS, _BULLET_CLEAR_POINTS, _MAX_BULLET_GAP_EMS = 2, 10, 1.2
_MIN_BULLET_GAP_POINTS = 2
_HEADING_GAP_LINES = 0.5
_ROW_POINTS, _LABEL_BESIDE_POINTS, _LABEL_ABOVE_POINTS = 4, 30, 14
_LABEL_INDENT_POINTS = 12
_VALUE_INSET_POINTS = 4


class ByHeight:
    """Finds the lines whose middles lie between a box's top and bottom."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = sorted((line for line in lines if line.upright), key=lambda line: line.middle)
        self._middles = [line.middle for line in self._lines]

    def level_with(self, box: Box) -> list[Line]:
        return self._lines[bisect_left(self._middles, box[1]) : bisect_right(self._middles, box[3])]


def annotations_of(page: pymupdf.Page) -> Iterator[mupdf.PdfAnnot]:
    """All but its links and fields."""
    annotation = mupdf.pdf_first_annot(mupdf.pdf_page_from_fz_page(page.this))
    while annotation.m_internal:
        yield annotation
        annotation = mupdf.pdf_next_annot(annotation)


def undrawn_appearances(page: pymupdf.Page) -> Iterator[Box]:
    """Where a link, or a field of no kind, has an appearance with text in it. Viewers draw that, and MuPDF does not."""
    own = mupdf.pdf_page_from_fz_page(page.this)
    listed = own.obj().pdf_dict_gets("Annots")
    for annotation in map(listed.pdf_array_get, range(listed.pdf_array_len())):
        if not (appearance := mupdf.pdf_dict_getp(annotation, "AP/N")).m_internal or not appearance.pdf_is_stream():
            continue
        kind = annotation.pdf_dict_gets("Subtype").pdf_to_name()
        undrawn = kind == "Link" or (kind == "Widget" and annotation.pdf_dict_gets_inheritable("FT").pdf_is_null())
        shown = not annotation.pdf_dict_gets("F").pdf_to_int() & UNSEEN
        if undrawn and shown and _SHOWS_TEXT.search(mupdf.pdf_load_stream(appearance).fz_buffer_extract_copy()):
            to_shown = mupdf.FzMatrix()
            mupdf.pdf_page_transform(own, mupdf.FzRect(), to_shown)
            box = mupdf.fz_transform_rect(annotation.pdf_dict_gets("Rect").pdf_to_rect(), to_shown)
            yield box.x0, box.y0, box.x1, box.y1


def add_links(page: pymupdf.Page, lines: list[Line], shown: Turn) -> None:
    """Marks the linked words. `shown` turns the page as a viewer shows it. PyMuPDF's own walk takes quadratic time."""
    index = None
    links = mupdf.fz_load_links(page.this)
    link = links.m_internal
    while link:
        target = link.uri
        if target and not target.startswith("#") and mupdf.fz_is_external_link(target):
            index = index or ByHeight(lines)
            area = link.rect
            box = shown((area.x0, area.y0, area.x1, area.y1))
            for line in index.level_with(box):
                if line.box[0] < box[2] and box[0] < line.box[2]:
                    _link(line, box, target)
        link = link.next


def _link(line: Line, box: Box, target: str) -> None:
    inside = [token for token in tokens(line) if box[0] <= (token.x0 + token.x1) / 2 <= box[2]]
    if inside:
        text = line.text
        start, end = inside[0].start, inside[-1].end
        end = start + (len(text[start:end].rstrip(".,;:")) or end - start)
        linked = [span if span.raised else replace(span, link=target) for span in sliced(line.spans, start, end)]
        line.spans = [*sliced(line.spans, 0, start), *linked, *sliced(line.spans, end, len(text))]


def add_bullets(lines: list[Line], dots: list[Box]) -> None:
    if not dots or len(dots) > len(lines):
        return
    index = ByHeight(lines)
    for dot in dots:
        level = index.level_with((dot[0], dot[1] - _LEVEL_POINTS, dot[2], dot[3] + _LEVEL_POINTS))
        earliest = dot[0] - _BULLET_CLEAR_POINTS
        near = [
            line
            for line in level
            if line.box[2] > earliest and line.box[0] < dot[2] + _MAX_BULLET_GAP_EMS * line.spans[0].size
        ]
        if len(near) == 1 and near[0].box[0] > dot[2] + _MIN_BULLET_GAP_POINTS and not near[0].text.startswith("•"):
            line = near[0]
            line.words = [Word("•", dot), *line.words]
            line.spans = [Span("• ", dot, line.spans[0].size, line.spans[0].font), *line.spans]
            line.box = (dot[0], *line.box[1:])


def add_heading_tags(page: pymupdf.Page, lines: list[Line], turn: Turn) -> None:
    """Marks the lines tagged as headings. It is a pass of its own, so that wrong tags cannot reorder or lose text."""
    document = page.parent
    if not document or document.xref_get_key(page.xref, "StructParents")[0] != "int":
        return
    index = ByHeight(lines)
    for level, box in _headings(page.get_textpage(flags=pymupdf.TEXT_COLLECT_STRUCTURE).extractDICT()["blocks"]):
        for line in index.level_with(turn(box)):
            if holds_centre(turn(box), line.box):
                line.heading = level


def _headings(blocks: list[dict[str, Any]]) -> Iterator[tuple[int, Box]]:
    for element in _walk(blocks):
        if re.fullmatch("H[1-6]", element.get("std", "")):
            last = None
            for box in (line["bbox"] for block in _walk([element]) for line in block.get("lines", ())):
                # MuPDF files untagged text under the element before it, so a heading ends at its first gap.
                if last and max(box[1] - last[3], last[1] - box[3]) > _HEADING_GAP_LINES * (last[3] - last[1]):
                    break
                yield int(element["std"][1]), box
                last = box


def _walk(blocks: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    waiting = blocks[::-1]
    while waiting:
        block = waiting.pop()
        yield block
        waiting += block.get("blocks", ())[::-1]


def with_form_values(page: pymupdf.Page, lines: list[Line], turn: Turn) -> list[Line]:
    """The lines with each field's whole value beside its label. MuPDF draws fields last, and cut to their boxes."""
    if not page.first_widget:
        return lines
    index = ByHeight(lines)
    moved: set[int] = set()
    values: list[list[Line]] = []
    for widget in page.widgets(_BUTTONS + _FIELDS):
        if not isinstance(widget, pymupdf.Widget) or widget.rect is None or _is_unseen(page, widget.xref):
            continue
        box = turn(tuple(widget.rect))
        drawn = [line for line in index.level_with(box) if holds_centre(box, line.box) and id(line) not in moved]
        if widget.field_type in _BUTTONS:
            state = page.parent.xref_get_key(widget.xref, "AS")[1] if page.parent else "null"
            value = _UNTICKED if state in ("/Off", "null") else _TICKED
            drawn = [line for line in drawn if len(line.text.strip()) == 1 and "dingbat" in line.spans[0].font.lower()]
            replaced = True
        else:
            value = " ".join(widget.field_value.split()) if isinstance(widget.field_value, str) else ""
            # A field may show its value in another form, as a date or a choice does. Only a cut one is replaced.
            drawn = [line for line in drawn if value and _squashed(line.text) in _squashed(value)] or drawn
            seen = _squashed("".join(line.text for line in drawn))
            replaced = seen != _squashed(value) and seen in _squashed(value)
            # MuPDF may have joined the value to its label's line, where it is whole already.
            beside = (line for line in index.level_with(box) if line.box[0] < box[2] and box[0] < line.box[2])
            if not drawn and any(_squashed(value) in _squashed(line.text) for line in beside):
                continue
        if value and (replaced or drawn):
            moved.update(map(id, drawn))
            values.append([_value_line(value, box)] if replaced else drawn)
    return _beside_labels([line for line in lines if id(line) not in moved], values)


def _beside_labels(printed: list[Line], values: list[list[Line]]) -> list[Line]:
    index = ByHeight(printed)
    before: dict[int, list[Line]] = {}
    after: dict[int, list[Line]] = {}
    for value in sorted(values, key=lambda value: (round(value[0].box[1] / _ROW_POINTS), value[0].box[0])):
        x0, y0, x1, y1 = value[0].box
        level = index.level_with((x0, y0 - _LEVEL_POINTS, x1, y1 + _LEVEL_POINTS))
        following = (line for line in level if 0 <= line.box[0] - x0 < _LABEL_BESIDE_POINTS)
        right = min(following, key=lambda line: line.box[0], default=None)
        if right and value[0].text in (_TICKED, _UNTICKED):
            before.setdefault(id(right), []).extend(value)
            continue
        overhead = index.level_with((x0, y0 - _LABEL_ABOVE_POINTS, x1, y0))
        above = [line for line in overhead if abs(line.box[0] - x0) < _LABEL_INDENT_POINTS]
        left = sorted((line for line in level if line.box[0] < x0), key=lambda line: line.box[0])
        on_left = left and (x0 - left[-1].box[2] < _LABEL_BESIDE_POINTS or not above)
        label = left if on_left else above or index.level_with((0, 0, 0, y0))
        after.setdefault(id(label[-1]) if label else 0, []).extend(value)
    placed = (each for line in printed for each in (*before.get(id(line), ()), line, *after.get(id(line), ())))
    return [*after.get(0, ()), *placed]


def _value_line(value: str, box: Box) -> Line:
    top = min(box[1] + _VALUE_INSET_POINTS, (box[1] + box[3] - _VALUE_POINTS) / 2)
    place = (box[0], top, min(box[2], box[0] + _VALUE_POINTS * len(value)), top + _VALUE_POINTS)
    return Line(place, [Span(value, place, _VALUE_POINTS, "Form")], [Word(word, place) for word in value.split()], -1)


def _is_unseen(page: pymupdf.Page, xref: int) -> bool:
    kind, flags = page.parent.xref_get_key(xref, "F") if page.parent else ("null", "")
    return kind == "int" and bool(int(flags) & UNSEEN)


def _squashed(text: str) -> str:
    return "".join(text.split())
