"""What reviewers have written on a PDF's page, in the notes that a viewer shows beside it."""

import html
import re
from collections.abc import Callable, Iterator, Sequence

import pymupdf
from pymupdf import mupdf

from ....contract.page.blocks import Block, Box, Run
from ....text.wording import UNSPACED_SCRIPT, space_between
from ...page.geometry import Turn
from ...page.page_text import Line, PageText
from ...page.tokens import Token, tokens
from .annotations import UNSEEN, ByHeight, annotations_of
from .opening import entry

_ON_WORDS = (
    mupdf.PDF_ANNOT_HIGHLIGHT,
    mupdf.PDF_ANNOT_UNDERLINE,
    mupdf.PDF_ANNOT_SQUIGGLY,
    mupdf.PDF_ANNOT_STRIKE_OUT,
    mupdf.PDF_ANNOT_REDACT,
)
_LINE_END, _TAG = re.compile(r"</p>|<br\b[^<>]*>"), re.compile(r"<[^<>]*>")


def comments_of(page: pymupdf.Page, text: PageText, embedded: Callable[[], Sequence[Line]]) -> list[Block]:
    """From the top of the page, each with its replies after it. `embedded` gives the words of a scan."""
    written = [(each, said) for each in annotations_of(page) if (said := _said(mupdf.pdf_annot_obj(each)))]
    if not written:
        return []
    index = ByHeight([*text.lines, *embedded()])
    upright = Turn(text.turn, *Turn(text.turn, text.width, text.height).size)
    places: dict[int, tuple[float, float]] = {}
    found: list[tuple[tuple[float, float], Block]] = []
    for annotation, said in written:
        own, box = mupdf.pdf_annot_obj(annotation), upright(_box(mupdf.pdf_bound_annot(annotation)))
        place = places.get(entry(own, "IRT").pdf_to_num() or -1, (box[1], box[0]))
        places[own.pdf_to_num()] = place
        # A text box, a stamp or a measurement prints its own text, which is then in the body.
        if entry(own, "Subtype").pdf_to_name() == "Text" or not _is_printed(said, annotation, box, text):
            marked = _words_in([*map(upright, _marked_areas(annotation))], index)
            author = " ".join(entry(own, "T").pdf_to_text_string().split())
            head = "Comment" + f" ({author})" * bool(author) + f' on "{marked}"' * bool(marked)
            found.append((place, Block(kind="quote", runs=(Run(text=f"{head}: {said}"),))))
    return [block for _, block in sorted(found, key=lambda each: each[0])]


def _said(annotation: mupdf.PdfObj) -> str:
    said = entry(annotation, "Contents").pdf_to_text_string()
    if not said.strip() and not (rich := entry(annotation, "RC")).pdf_is_null():
        said = html.unescape(_TAG.sub("", _LINE_END.sub("\n", mupdf.pdf_load_stream_or_string_as_utf8(rich))))
    if not said or entry(annotation, "F").pdf_to_int() & UNSEEN:
        return ""
    is_file_name = any(said == entry(annotation, key).pdf_to_text_string() for key in ("FS/UF", "FS/F"))
    return "" if is_file_name else "\n".join(filter(None, map(str.strip, said.splitlines())))


def _is_printed(said: str, annotation: mupdf.PdfAnnot, box: Box, text: PageText) -> bool:
    if mupdf.pdf_annot_type(annotation) in _ON_WORDS:
        return False
    over = (
        each for each in text.lines if each.box[0] < box[2] and box[0] < each.box[2] and box[1] < each.middle < box[3]
    )
    return "".join(said.casefold().split()) in "".join("".join(each.text for each in over).casefold().split())


def _box(rect: mupdf.FzRect) -> Box:
    return rect.x0, rect.y0, rect.x1, rect.y1


def _marked_areas(annotation: mupdf.PdfAnnot) -> list[Box]:
    if mupdf.pdf_annot_type(annotation) not in _ON_WORDS:
        return []
    quads = (mupdf.pdf_annot_quad_point(annotation, at) for at in range(mupdf.pdf_annot_quad_point_count(annotation)))
    return [_box(mupdf.fz_rect_from_quad(quad)) for quad in quads] or [_box(mupdf.pdf_bound_annot(annotation))]


def _words_in(areas: list[Box], index: ByHeight) -> str:
    """They come from the page's lines, so that a comment quotes nothing that is hidden."""
    marked = ""
    for area in areas:
        for line in index.level_with(area):
            if words := " ".join(word for token in tokens(line) for word in _covered(token, area)):
                marked += space_between(marked, words) + words
    return marked.strip()


def _covered(token: Token, area: Box) -> Iterator[str]:
    """A word is given whole. Where a script has no spaces, its characters are all of about one width."""
    left, right, width = max(token.x0, area[0]), min(token.x1, area[2]), token.x1 - token.x0
    if left < right and UNSPACED_SCRIPT.search(token.text):
        start, end = (round(len(token.text) * (x - token.x0) / width) for x in (left, right))
        yield from filter(None, [token.text[start:end]])
    elif 2 * (right - left) > min(width, area[2] - area[0]):
        yield token.text
