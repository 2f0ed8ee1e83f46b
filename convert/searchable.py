"""A source as a PDF with words laid over its pages. It runs as a process of its own, and reads no text."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import pymupdf

from ..contract.page.words import PlacedWord, TextOverlay
from ..contract.request import media
from .formats.pdf.invisible_text import InvisibleText
from .formats.pdf.opening import open_pdf
from .formats.pdf.text_removal import remove_text
from .formats.picture.as_pdf import as_pdf
from .formats.picture.frames import FORMATS

_UNUSED_OBJECTS = 2


def write_copy(source: Path, media_type: str, overlays: Sequence[TextOverlay], target: Path) -> None:
    numbers = [overlay.page for overlay in overlays]
    if media_type == media.PDF:
        pdf, sizes = open_pdf(source), {}
        if len(numbers) < pdf.page_count:
            pdf.select([number - 1 for number in numbers])
    else:
        pdf, sizes = as_pdf(source, FORMATS[media_type], numbers)
    text = InvisibleText(pdf)
    for index, overlay in enumerate(overlays):
        if overlay.words or overlay.replaces:
            remove_text(pdf, index, shown_too=overlay.replaces)
            text.lay(pdf[index], overlay, sizes.get(overlay.page))
    text.finish()
    # With no new id, the same text gives the same bytes.
    pdf.save(draft := f"{target}.draft", garbage=_UNUSED_OBJECTS, deflate=True, use_objstms=True, no_new_id=True)
    Path(draft).replace(target)


def main(source: str, media_type: str, target: str) -> None:
    pymupdf.TOOLS.mupdf_display_errors(False)
    given = json.load(sys.stdin)
    overlays = [TextOverlay(page, [PlacedWord(*word) for word in words], *rest) for page, words, *rest in given]
    write_copy(Path(source), media_type, overlays, Path(target))


if __name__ == "__main__":
    main(*sys.argv[1:])
