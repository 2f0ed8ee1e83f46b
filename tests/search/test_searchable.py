"""A searchable copy, as a second PDF reader finds it."""

import io

import numpy as np
import pymupdf
import pypdfium2
import pytest
from evidence_pages import PROSE, encoded, new_page, paste, read, scan, write
from PIL import ExifTags, Image, ImageOps

from unabridged import IncompleteResult, Receipt, Result
from unabridged.client.outputs.naming import is_ending, searchable_ending, stem_of
from unabridged.client.searchable_copy import overlay_of
from unabridged.contract.page.result import Page, Part
from unabridged.contract.page.words import PlacedWord, TextOverlay
from unabridged.contract.request import media
from unabridged.convert.searchable import write_copy
from unabridged.render.structure.pages import render_pages

WORD = PlacedWord.filling("harbour", (30, 40, 90, 52))


def copy_of(tmp_path, data, *overlays):
    (source := tmp_path / "given").write_bytes(data)
    write_copy(source, media.sniff(data[: media.HEAD_BYTES]), overlays, tmp_path / "copy")
    return (tmp_path / "copy").read_bytes()


def look(data):
    """The first page's text, and its picture."""
    pdf = pypdfium2.PdfDocument(data)
    try:
        return pdf[0].get_textpage().get_text_range(), np.asarray(pdf[0].render().to_pil().convert("L"), int)
    finally:
        pdf.close()


def test_the_words_of_a_sideways_scan_are_found_on_their_ink_and_the_old_layer_is_gone(tmp_path):
    page = write(paste(new_page(), scan(PROSE[:2])), ["Tlie harhour pi1ot"], render_mode=3)
    truth = write(new_page(), PROSE[:2]).get_text("words")
    page.set_rotation(90)
    data = page.parent.tobytes(deflate=True)
    records = [read(tmp_path, data)]
    (read_page,) = render_pages(lambda: records)
    copy = copy_of(tmp_path, data, overlay_of(read_page))
    pdf = pypdfium2.PdfDocument(copy)
    text = pdf[0].get_textpage()
    found = [text.get_text_bounded(x0 + 1, 220 - y1 + 6, x1 - 3, 220 - y0 - 6).strip() for x0, y0, x1, y1, *_ in truth]
    pdf.close()

    assert found == [word[4] for word in truth]
    assert look(copy)[0].split() == " ".join(PROSE[:2]).split()
    assert (np.array_equal(look(copy)[1], look(data)[1]), read_page.turn) == (True, 270)


@pytest.mark.parametrize("replaces", [True, False])
def test_text_under_the_picture_goes_and_shown_text_goes_only_if_ours_replaces_it(tmp_path, replaces):
    page = write(paste(write(new_page(), ["buried"]), scan()), ["Filed today"], top=200)
    page.insert_link({"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(30, 40, 90, 52), "uri": "https://example.org/"})
    data = page.parent.tobytes(deflate=True)
    copy = copy_of(tmp_path, data, TextOverlay(1, [WORD], replaces=replaces))

    assert sorted(look(copy)[0].split()) == (["harbour"] if replaces else ["Filed", "harbour", "today"])
    assert np.abs(look(copy)[1] - look(data)[1]).mean() < 0.2
    assert len(pymupdf.open(stream=copy)[0].get_links()) == 1


@pytest.mark.parametrize("line", ["Рано утром (1\\2)", "שלום עולם", "مرحبا بالعالم", "今天𠮷野家", "नमस्ते दुनिया"])
def test_any_script_is_found(tmp_path, line):
    texts = line.split()[:: -1 if line[0] in "שم" else 1]
    words = [PlacedWord.filling(text, (30 + 63 * at, 40, 90 + 63 * at, 52)) for at, text in enumerate(texts)]
    copy = copy_of(tmp_path, new_page().parent.tobytes(), TextOverlay(1, words))

    assert sorted(look(copy)[0].split()) == sorted(texts)


@pytest.mark.parametrize(
    ("kind", "mode", "orientation"),
    [*(("JPEG", "RGB", each) for each in range(1, 9)), ("PNG", "P", 1), ("PNG", "RGBA", 6), ("TIFF", "1", 1)],
)
def test_a_picture_is_shown_as_it_was_and_hardly_grows(tmp_path, kind, mode, orientation):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    how = {"compression": "group4"} if kind == "TIFF" else {"exif": exif}
    data = encoded(scan(dpi=100).convert(mode), kind, dpi=(72, 72), **how)
    copy = copy_of(tmp_path, data, TextOverlay(1, [WORD]))
    text, drawn = look(copy)
    shown = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("L")

    assert text == "harbour"
    assert np.abs(drawn[: shown.height, : shown.width] - np.asarray(shown)).mean() < 2
    assert len(copy) < len(data) + 3000


def test_a_page_without_placed_words_has_its_text_in_its_blocks_places(tmp_path):
    part = Part(markdown="Paid **41.50** [unreadable]", kind="paragraph", boxes=((30, 100, 130, 112),))
    overlay = overlay_of(Page(number=2, state="accepted", route="ocr", parts=(part,)))
    copy = pymupdf.open(stream=copy_of(tmp_path, new_page(new_page().parent).parent.tobytes(), overlay))

    assert (len(copy), copy[0].get_text(clip=(28, 98, 132, 114)).strip()) == (1, "Paid 41.50")
    assert overlay_of(Page(number=1, state="accepted", route="text", parts=(part,))) == TextOverlay(1)


def test_incomplete_text_gives_no_copy_that_passes_for_complete(tmp_path):
    with pytest.raises(IncompleteResult):
        Result(Receipt(verdict="unknown")).write_searchable(tmp_path / "a.pdf")
    endings = [searchable_ending(stem_of(name, None), complete=False) for name in ("a.pdf", "a" * 255)]

    assert (endings, all(map(is_ending, endings))) == ([".searchable.pdf.partial", ".search.pdf.partial"], True)
