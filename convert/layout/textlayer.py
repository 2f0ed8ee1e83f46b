"""A PDF page's text layer as a sheet."""

import pymupdf

from .sheet import Line, Sheet, Span, Word


def read_sheet(page: pymupdf.Page) -> Sheet:
    textpage = page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)
    words: dict[tuple[int, int], list[Word]] = {}
    for *box, text, block, line, _ in textpage.extractWORDS():
        words.setdefault((block, line), []).append(Word(text, tuple(box)))
    lines = []
    for block in textpage.extractDICT()["blocks"]:
        for index, line in enumerate(block["lines"]):
            spans = [Span(s["text"], s["bbox"], s["size"], s["font"]) for s in line["spans"]]
            if any(span.text.strip() for span in spans):
                lines.append(Line(line["bbox"], spans, words.get((block["number"], index), []), block["number"]))
    return Sheet(page.rect.width, page.rect.height, lines)
