"""Documents that the evidence tests draw for themselves, in the fonts built into MuPDF."""

import io
import random
import re
import unicodedata

import numpy as np
import pymupdf
from PIL import Image, ImageDraw
from rapidfuzz import fuzz

from unabridged.contract.request import media
from unabridged.contract.request.profile import Reading
from unabridged.convert.engine import Engine

PROSE = (
    "The harbour pilot boarded the ferry before dawn and took the wheel.",
    "Fog lay on the water, and the bell on the outer buoy rang twice.",
    "She asked for half speed and kept the green light on her right.",
    "By seven the quay was in sight, with its cranes and stacked timber.",
)
OTHER = (
    "Every orchard in the valley was pruned during the last week of March.",
    "Nobody expected the frost that came with the following new moon.",
)
FRENCH = (
    "Le pêcheur répare ses filets près de la rivière dès le matin.",
    "Sa fille aînée prépare déjà le déjeuner à côté de la fenêtre.",
    "Ils espèrent que la journée sera très belle après la tempête.",
)
RUSSIAN = (
    "Рано утром старый рыбак вышел на берег широкой реки.",
    "Ветер утих, и над водой поднимался густой белый туман.",
    "Его младшая дочь принесла хлеб, молоко и тёплую куртку.",
    "Они долго ждали, когда же наконец появится первая лодка.",
)
CHINESE = ("今天早上我们一起去河边看日出，天气非常好。", "孩子们在草地上放风筝，老人在树下喝茶聊天。")
WIDTH, HEIGHT = 420, 220
ENGINE = Engine()


def new_page(pdf=None, width=WIDTH, height=HEIGHT):
    return (pymupdf.open() if pdf is None else pdf).new_page(width=width, height=height)


def write(page, lines, *, top=50, font="tiro", size=12, **how):
    """In an embedded font that has a map from its glyphs to text."""
    writer = pymupdf.TextWriter(page.rect)
    for row, line in enumerate(lines):
        writer.append((30, top + row * size * 1.5), line, font=pymupdf.Font(font), fontsize=size)
    writer.write_text(page, **how)
    return page


def remap(page, wrong, font="Roman"):
    """Replaces a font's map with one that gives `wrong(character)`, and leaves what the page shows alone."""
    pdf = page.parent
    xref = next(entry[0] for entry in page.get_fonts() if font in entry[3])
    spans = [span for span in page.get_texttrace() if font in span["font"]]
    pairs = {glyph: wrong(chr(code)) for span in spans for code, glyph, *_ in span["chars"]}
    entries = [
        f"1 beginbfchar <{glyph:04x}> <{text.encode('utf-16-be').hex()}> endbfchar" for glyph, text in pairs.items()
    ]
    stream = "/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <0000> <ffff> "
    stream += "endcodespacerange\n" + "\n".join(entries) + "\nendcmap end end"
    pdf.update_stream(int(pdf.xref_get_key(xref, "ToUnicode")[1].split()[0]), stream.encode())
    return page


def shifted(character):
    return chr(ord(character) + 1) if character.isalnum() else character


def picture_of(page, dpi=200):
    return page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY).pil_image()


def scan(lines=PROSE, dpi=200, **how):
    return picture_of(write(new_page(), lines, **how), dpi)


def encoded(picture, kind="PNG", **how):
    data = io.BytesIO()
    picture.save(data, kind, **how)
    return data.getvalue()


def paste(page, picture, box=None):
    page.insert_image(box or page.rect, stream=encoded(picture), keep_proportion=False)
    return page


def scribbles(rows=6, size=(1100, 600)):
    """Rows of looping strokes, with the build of handwriting."""
    picture, chance = Image.new("L", size, 255), random.Random(1)
    pen = ImageDraw.Draw(picture)
    for row in range(rows):
        x = 60
        while x < size[0] - 220:
            time = np.arange(0, chance.randint(3, 7) * 6.3, 0.2)
            heights = np.repeat([chance.choice((10, 12, 14, 26)) for _ in time], 31)[: len(time)]
            xs, ys = x + 3.4 * time + 9 * np.cos(time), 90 + row * 80 - heights * (1 + np.sin(time))
            pen.line(list(zip(xs.tolist(), ys.tolist(), strict=True)), fill=30, width=3)
            x = xs[-1] + 30
    return picture


def photograph(size=(900, 600)):
    """Shapes at every scale, as a landscape has."""
    chance = np.random.default_rng(2)
    layers = [
        Image.fromarray(chance.random((side, side), np.float32)).resize(size, Image.BICUBIC)
        for side in (4, 12, 40, 150)
    ]
    tones = sum(np.asarray(layer) / 2**index for index, layer in enumerate(layers))
    return Image.fromarray(((tones - tones.min()) / np.ptp(tones) * 255).astype(np.uint8))


def engraving(size=(900, 600)):
    """The photograph in black lines of varying width."""
    y, x = np.indices(size[::-1])
    return Image.fromarray(np.asarray(photograph(size)) > 128 + 110 * np.sin((y + 14 * np.sin(x / 40)) / 1.3)).convert(
        "L"
    )


def opened(tmp_path, source, **reading):
    """`source` is a PDF's page, a PDF, a picture or a file's bytes."""
    if isinstance(source, Image.Image):
        source = encoded(source)
    elif not isinstance(source, bytes):
        source = (source.parent if isinstance(source, pymupdf.Page) else source).tobytes(deflate=True)
    path = tmp_path / f"source{len(list(tmp_path.iterdir()))}"
    path.write_bytes(source)
    return ENGINE.open(path, media.sniff(source[: media.HEAD_BYTES]), Reading(**reading))


def read_all(tmp_path, source, *, quick=False, **reading):
    document = opened(tmp_path, source, **reading)
    try:
        return [document.read(number, quick=quick) for number in range(1, document.shape.total + 1)]
    finally:
        document.close()


def read(tmp_path, source, **how):
    (record,) = read_all(tmp_path, source, **how)
    return record


def text_of(record):
    return " ".join(" ".join(block.text for block in record.blocks).split())


def says(record, lines):
    """These lines in this order and nothing else, give or take a character in fifty."""
    found, wanted = (
        re.sub(r"\W", "", unicodedata.normalize("NFKC", text)) for text in (text_of(record), " ".join(lines))
    )
    return fuzz.ratio(found, wanted) >= 98


def outlined(lines):
    drawing = write(new_page(), lines).get_svg_image(text_as_path=True)
    return pymupdf.open("pdf", pymupdf.open("svg", drawing.encode()).convert_to_pdf())


def half_legible():
    """The right ends of the lines are smeared."""
    picture = scan([*PROSE, *OTHER])
    smear = picture.crop((0, 300, picture.width, picture.height))
    picture.paste(
        smear.resize((smear.width // 9, smear.height // 3), Image.BOX).resize(smear.size, Image.BICUBIC), (0, 300)
    )
    return picture
