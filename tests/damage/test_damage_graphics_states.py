"""A graphics state that a file names and never defines."""

import pymupdf
import pytest

from unabridged.convert.formats.pdf.damage import reported, take_warnings


@pytest.mark.parametrize(
    ("content", "lost"),
    [
        (b"/Faint gs BT /helv 10 Tf 72 700 Td (Harbour dues) Tj ET", False),
        (b"BT /Faint gs 72 700 Td (Harbour dues) Tj ET", True),
        (b"/Faint gs BT /helv 10 Tf 72 700 Td (Harbour dues) Tx ET", True),
        (b"/Faint gs /Stamp Do", True),
    ],
)
def test_it_is_damage_only_where_something_goes_undrawn(content, lost):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((72, 72), "Harbour dues")
    document.update_stream(page.get_contents()[0], content)
    take_warnings()
    assert ("Harbour dues" not in page.get_text()) == lost
    assert bool(reported(page, take_warnings())) == lost
