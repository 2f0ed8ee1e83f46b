"""Documents that the tests draw."""

import json
import random

import pymupdf

WORDS = """
    harbour lantern orchard meadow granite village morning river window garden letter market winter summer bridge
    station kitchen evening mountain forest the and with from near under the of in a was stood beside across
""".split()  # noqa: SIM905


def marker(number):
    return f"This is the opening of leaf number {number}."


def _write(page, number, *, lines, heading_size):
    page.insert_text((72, 110), f"Section {WORDS[number % 20]} {number}", fontsize=heading_size, fontname="hebo")
    words = random.Random(number)
    body = [marker(number), *(" ".join(words.choices(WORDS, k=11)) for _ in range(lines))]
    page.insert_text((72, 150), "\n".join(body) + ".", fontsize=12, lineheight=1.3)


def pdf(pages, *, scanned=(), damaged=(), lines=6, script=None, title="", **saving):
    """`script` tells `faulty.Engine` how to misbehave. It is in the metadata, so the text is the same without it."""
    document = pymupdf.open()
    for number in range(1, pages + 1):
        page = document.new_page()
        size = (24, 15, 18, 15, 15)[(number - 1) % 5]
        if number in scanned:
            original = pymupdf.open()
            _write(original.new_page(), number, lines=lines, heading_size=size)
            page.insert_image(page.rect, pixmap=original[0].get_pixmap(dpi=200, colorspace=pymupdf.csGRAY))
        else:
            _write(page, number, lines=lines, heading_size=size)
        if number in damaged:
            for stream in page.get_contents():
                document.update_stream(stream, b"x\x9c" + b"\xff" * 80, compress=False)
                document.xref_set_key(stream, "Filter", "/FlateDecode")
    document.set_metadata({"title": title, "keywords": json.dumps(script) if script else ""})
    return document.tobytes(**{"no_new_id": True, "deflate_images": True, **saving})


def scan(pages, **options):
    return pdf(pages, scanned=range(1, pages + 1), **options)


def picture(number=1, kind="png"):
    with pymupdf.open(stream=pdf(number)) as document:
        return document[-1].get_pixmap(dpi=200).tobytes(kind)


def long_pdf(pages):
    """Written by hand, because a PDF library takes time that grows with the square of the page count."""
    fans = [range(first, min(first + 100, pages)) for first in range(0, pages, 100)]
    first_page = 4 + len(fans)

    def kids(numbers):
        return " ".join(f"{number} 0 R" for number in numbers)

    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids(range(4, first_page))}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for fan in fans:
        objects.append(f"<</Type/Pages/Parent 2 0 R/Count {len(fan)}/Kids[{kids(first_page + 2 * i for i in fan)}]>>")
    for index in range(pages):
        text = f"BT /F 12 Tf 72 500 Td ({marker(index + 1)}) Tj ET"
        objects.append(
            f"<</Type/Page/Parent {4 + index // 100} 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {first_page + 2 * index + 1} 0 R>>"
        )
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    data, offsets = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        offsets.append(f"{len(data):010} 00000 n \n")
        data += f"{number} 0 obj\n{body}\nendobj\n".encode()
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    return (
        bytes(data) + f"{table}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF\n".encode()
    )


def locked(user="sesame", *, may_copy=True, pages=2):
    permissions = -1 if may_copy else pymupdf.PDF_PERM_PRINT
    encryption = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "keeper", "user_pw": user}
    return pdf(pages, permissions=permissions, no_new_id=False, **encryption)
