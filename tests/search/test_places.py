import io

import numpy as np
import photo_pages
import pptx
import pymupdf
import pytest
from evidence_pages import PROSE, encoded, new_page, paste, photograph, picture_of, write
from office_files import saved
from open_files import cell, package, sheet
from PIL import ExifTags, Image
from search_files import FOG, FROST, QUAY, SENTENCE, between_paragraphs, chart, result_of, typeset, workbook

from unabridged import About, Region

PARAGRAPHS = ((FOG, 50), (FROST, 130), (QUAY, 210))


def sheet_of_prose():
    page = new_page(height=290)
    for lines, top in PARAGRAPHS:
        write(page, lines, top=top)
    return page


def assert_placed(result, shown):
    """`shown` takes points of the upright sheet to the page as it is shown. Each word is in its own block alone."""
    words = [((x0 + x1) / 2, (y0 + y1) / 2) for x0, y0, x1, y1, *_ in sheet_of_prose().get_text("words")]
    blocks = result.blocks()
    assert [block.markdown for block in blocks] == [" ".join(lines) for lines, _ in PARAGRAPHS]
    for block, (_, top) in zip(blocks, PARAGRAPHS, strict=True):
        (region,) = block.regions
        inside = [word for word in words if pymupdf.Rect(region.box).contains(tuple(shown(*word)))]
        assert inside == [word for word in words if top - 15 < word[1] < top + 25]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("scanned", [False, True])
def test_regions_hold_their_words_on_a_turned_and_cropped_page(tmp_path, degrees, scanned):
    page = paste(new_page(height=290), picture_of(sheet_of_prose())) if scanned else sheet_of_prose()
    page.set_cropbox((20, 15, 410, 270))
    page.set_rotation(degrees)

    assert_placed(result_of(tmp_path, page), lambda x, y: pymupdf.Point(x - 20, y - 15) * page.rotation_matrix)


@pytest.mark.parametrize("degrees", [3, -4, 92])
def test_regions_are_in_the_pixels_of_a_crooked_scan(tmp_path, degrees):
    flat = picture_of(sheet_of_prose(), 216)
    picture = flat.rotate(degrees, Image.BICUBIC, expand=True, fillcolor=255)

    def shown(x, y):
        point = complex(3 * x - flat.width / 2, 3 * y - flat.height / 2) * np.exp(-1j * np.radians(degrees))
        return point.real + picture.width / 2, point.imag + picture.height / 2

    assert_placed(result_of(tmp_path, picture), shown)


def test_regions_are_in_the_pixels_of_a_photo_as_its_viewer_turns_it(tmp_path):
    shot = photo_pages.photo(np.array(picture_of(sheet_of_prose(), 216)), 3, fill=0.4, tilt=(12, 16), turn=4)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = encoded(Image.fromarray(shot.grey).rotate(90, expand=True), "JPEG", quality=92, exif=exif)

    assert_placed(result_of(tmp_path, data), lambda x, y: photo_pages.mapped(shot.forth, [(3 * x, 3 * y)])[0])


def test_a_paragraph_over_columns_and_pages_is_one_block_with_a_region_for_each(tmp_path):
    text = " ".join([SENTENCE.lower().removesuffix(".")] * 12)
    data = typeset(f"#set page(width: 460pt, height: 170pt, margin: 30pt, columns: 2)\n#set par(justify: true)\n{text}")
    (block,) = result_of(tmp_path, data).blocks()

    assert block.markdown == text
    assert [(region.page, region.box[0] > 230) for region in block.regions] == [
        *((1, False), (1, True), (2, False), (2, True))
    ]


def test_a_table_over_two_pages_is_one_table_of_cells(tmp_path):
    rows = [["Berth", "Depth"], *([f"Quay {number}", f"{number}.5"] for number in range(16))]
    cells = ", ".join(f"[{text}]" for row in rows[1:] for text in row)
    table = f"#table(columns: (90pt, 90pt), table.header([*Berth*], [*Depth*]), {cells})"
    (found,) = result_of(tmp_path, typeset(f"#set page(width: 300pt, height: 240pt, margin: 25pt)\n{table}")).tables()

    assert list(found.rows()) == rows
    assert [region.page for region in found.regions] == [1, 2]


def test_a_sheet_gives_its_name_its_ranges_and_a_csv_in_which_text_stays_text(tmp_path):
    result = result_of(tmp_path, workbook())

    assert [block.regions for block in result.blocks()] == [
        (Region(page=1, sheet="Fees", range=cells),) for cells in ("B2", "Z4:AA7")
    ]
    assert result.tables()[0].to_csv() == 'Name,Sum\r\n\'@home,-4.5\r\n\'+44 call,"Dün, ""a"""\r\n\'=cmd|calc,2\r\n'
    assert (result.about.title, result.about.author) == ("Harbour fees", "Port office")


def test_an_opendocument_sheet_counts_its_cells_the_same_way(tmp_path):
    rows = "".join(f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in ("ab", "12"))
    (table,) = result_of(tmp_path, package("spreadsheet", sheet("Tides", rows))).tables()

    assert table.regions == (Region(page=1, sheet="Tides", range="A1:B2"),)


def test_a_slide_gives_its_number_and_its_picture_as_a_figure(tmp_path):
    deck = pptx.Presentation()
    for title in ("First", "Second"):
        (slide := deck.slides.add_slide(deck.slide_layouts[5])).shapes.title.text = title
    slide.shapes.add_picture(io.BytesIO(encoded(photograph())), 0, 2_000_000)
    blocks = result_of(tmp_path, saved(deck)).blocks()

    assert [(block.kind, block.regions[0].page) for block in blocks] == [("heading", 1), ("heading", 2), ("figure", 2)]


def test_a_pdf_gives_its_properties_and_its_text_outweighs_a_wrong_language(tmp_path):
    pdf = write(new_page(), PROSE).parent
    pdf.set_metadata({"title": "Fog", "author": "Zoë Pilot", "creationDate": "D:20240305141500+01'00'", "modDate": "x"})
    pdf.set_language("de")

    assert result_of(tmp_path, pdf).about == About(
        title="Fog", author="Zoë Pilot", created="2024-03-05T14:15:00+01:00", language="en"
    )


def test_a_title_that_a_program_made_up_gives_way_to_the_first_heading(tmp_path):
    data = typeset(f'#set document(title: "Microsoft Word - draft3.docx")\n= Harbour dues\n{SENTENCE}')

    assert result_of(tmp_path, data).about.title == "Harbour dues"


def test_a_web_page_gives_its_properties(tmp_path):
    page = '<!doctype html><html lang="pt-BR"><title>Marés</title><meta name="author" content="Ana"><p>Sim.</p></html>'

    assert result_of(tmp_path, page.encode()).about == About(title="Marés", author="Ana", language="pt-BR")


def test_a_drawn_figure_is_a_block_with_its_labels_and_its_caption(tmp_path):
    before, figure, caption, after = result_of(tmp_path, chart()).blocks()

    assert (before.markdown, after.markdown) == (" ".join(FOG), " ".join(FROST))
    assert sorted(figure.markdown.removeprefix("[figure: ").removesuffix("]").replace(";", "").split()) == [
        *("500", "North", "South", "West")
    ]
    assert (figure.kind, caption.kind, figure.caption) == ("figure", "caption", "Figure 1: Landings at each quay.")
    assert pymupdf.Rect(60, 120, 340, 305).contains(figure.regions[0].box)
    assert pymupdf.Rect(figure.regions[0].box).contains((70, 140, 288, 282))


def test_a_photograph_is_a_block_that_adds_nothing_to_the_markdown(tmp_path):
    page = paste(between_paragraphs(), photograph(), (100, 140, 310, 280))
    result = result_of(tmp_path, page)

    assert [block.kind for block in result.blocks()] == ["paragraph", "figure", "paragraph"]
    assert result.blocks()[1].regions == (Region(page=1, box=(100, 140, 310, 280)),)
    assert result.markdown == f"{' '.join(FOG)}\n\n{' '.join(FROST)}\n"


def test_a_figure_ends_at_a_sentence_that_stands_between_it_and_another_drawing(tmp_path):
    page = write(new_page(height=420), ["The chart below shows the landings."], top=122)
    page.draw_rect((90, 50, 330, 105))
    page.insert_text((100, 80), "Open daily")
    page.draw_polyline([(90, 135), (90, 270), (330, 270)])
    blocks = result_of(tmp_path, write(page, ["Figure 1: Landings at each quay."], top=300)).blocks()

    assert [block.kind for block in blocks] == ["paragraph", "paragraph", "figure", "caption"]


def test_a_cells_exponent_of_two_fonts_is_one_exponent(tmp_path):
    rows = "[Name], [Rate], [Boats], [Quay], [1.2 × $10^(-4)$], [3], [Pier], [2.5], [4]"
    (table,) = result_of(tmp_path, typeset(f"#table(columns: (90pt,) * 3, {rows})")).tables()

    assert list(table.rows())[1] == ["Quay", "1.2 × 10^(−4)", "3"]
