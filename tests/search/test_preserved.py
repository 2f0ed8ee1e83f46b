"""A preserved region, through the receipt, the SDK and `explain`."""

import re

from test_layout_proof import form


async def test_the_receipt_names_the_page_and_explain_draws_its_regions(rig):
    pdf = form()
    pdf.new_page().paragraph(72, 130)
    result = await rig.client.extract(pdf.document.tobytes(), profile="fast")
    (kept,) = [block for block in result.blocks() if block.kind == "layout"]
    ran = await rig.command("explain", result.receipt.ids.job, "--html", "page.html", "--pages", "2")
    html = (rig.folder / "page.html").read_text()
    pictures = re.findall('<svg class="sheet".*?</svg>', html)

    assert (result.complete, str(result.receipt.pages.preserved), ran.code) == (True, "1", 0)
    assert [(each.label, each.value, each.regions[0].page) for each in result.fields()] == [
        ("Berth", "North 12", 1),
        ("Dues", "41.50", 1),
    ]
    assert f"<b>layout: {kept.unproved}.</b>" in html
    assert [("data:image/png" in each, "region layout" in each) for each in pictures] == [(True, True), (True, False)]
