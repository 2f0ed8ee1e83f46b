"""Cached results are reused for as long as the engine fingerprint stands, so output may not change under it."""

from hashlib import sha256

import pymupdf
from layout_pages import PROSE, Pdf, markdown_of

from unabridged.contract import media
from unabridged.contract.profile import Reading
from unabridged.convert.engine import CONVERSION_VERSION, Engine
from unabridged.render.pages import render_pages

DIGESTS = {1: "2597d93ff0bded8f"}


def handbook():
    pdf = Pdf()
    rows = [["Port", "Ships", "Tonnes"], ["Leith", "12", "4,310"], ["Hull", "7", "905"], ["Wick", "4", "260"]]
    for number, title in enumerate(("Tides", "Berths", "Dues"), 1):
        pdf.text(72, 45, "The Harbour Handbook", 9)
        pdf.text(300, 755, str(number), 9)
        pdf.text(72, 110, f"{number} {title}", 18, "hebo")
        x = pdf.text(72, 140, "Dues are *not* refunded [ever], says ")
        end = pdf.text(x, 140, "the office", font="heit")
        pdf.page.insert_link(
            {"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(x, 130, end, 143), "uri": "https://example.org/"}
        )
        pdf.text(end, 136, "1", 6)
        pdf.text(72, 175, "In practice", 13, "hebo")
        y = max(pdf.paragraph(x, 195, PROSE, width=220) for x in (72, 320))
        y = pdf.lines(72, y + 20, ["1. Signal the office.", "2. Wait for the pilot."])
        y = pdf.lines(90, y, ["- by day at the buoy", "- by night at the light"])
        y = pdf.lines(90, y + 15, ["for ship in ledger:", "    print(ship.dues)"], font="cour")
        y = pdf.table([72, 200, 290, 380], y + 15, rows, across=[range(5), (0, 1, 4), ()][number - 1], down=number == 1)
        pdf.lines(
            72, y + 40, ["The clerk on duty copies each entry into a second vol-", "ume before the evening tide."]
        )
        pdf.text(pdf.text(72, 667, "1", 5), 670, " Except after a wreck.", 8)
        if number < 3:
            pdf.new_page()
    return pdf.document


def converted(path, profile):
    document = Engine().open(path, media.PDF, Reading(name=profile))
    records = [document.read(number) for number in (1, 2, 3)]
    document.close()
    return markdown_of(render_pages(lambda: records))


def test_output_changes_only_with_the_conversion_version(tmp_path):
    handbook().save(tmp_path / "source")
    markdown = "".join(converted(tmp_path / "source", profile) for profile in ("standard", "fast"))
    digest = sha256(markdown.encode()).hexdigest()[:16]
    assert CONVERSION_VERSION in DIGESTS, f"Add {CONVERSION_VERSION}: {digest!r} to DIGESTS."
    assert digest == DIGESTS[CONVERSION_VERSION], (
        "The Markdown changed and the engine fingerprint did not, so caches would go on serving the old text. "
        f"Raise CONVERSION_VERSION in convert/engine.py and add its digest, {digest!r}, to DIGESTS.\n\n{markdown}"
    )
