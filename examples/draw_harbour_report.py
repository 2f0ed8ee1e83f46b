"""Draws `harbour-report.pdf`: a digital page with prose, a list and a table, then a scanned one. It is all invented."""

from pathlib import Path

import pymupdf

STYLE = """
    * { font-family: sans-serif; font-size: 11pt; }
    h1 { font-size: 24pt; } h2 { font-size: 16pt; margin-top: 18pt; }
    p, li { line-height: 1.35; }
    table { border-collapse: collapse; } th, td { border: 0.5pt solid black; padding: 4pt 12pt; text-align: left; }
"""
REPORT = """
    <h1>Harbour survey</h1>
    <p>The inner harbour was sounded at low water on three calm mornings in May. The main channel has kept its depth,
    but silt from the river has built up along the eastern wall, where the fuel berth has lost <b>almost a metre</b>
    since the last survey.</p>
    <h2>Depths</h2>
    <p>All depths are in metres below chart datum.</p>
    <table>
      <tr><th>Place</th><th>This year</th><th>Last survey</th><th>Bottom</th></tr>
      <tr><td>Main channel</td><td>6.4</td><td>6.5</td><td>Sand</td></tr>
      <tr><td>Ferry slip</td><td>4.8</td><td>5.0</td><td>Gravel</td></tr>
      <tr><td>Fuel berth</td><td>3.1</td><td>4.0</td><td>Soft mud</td></tr>
    </table>
    <h2>Work to be done</h2>
    <ul>
      <li>Dredge the fuel berth before the autumn gales.</li>
      <li>Move the green buoy twenty metres to the west.</li>
      <li>Sound the eastern wall again in October.</li>
    </ul>
"""
LOG = """
    <h2>From the harbour log</h2>
    <p>The north light was out for two nights after the storm, and a lamp was hung from the crane until the new glass
    came. No vessel entered in that time except the ferry, which kept to the middle of the channel.</p>
    <p>On the third morning a coaster touched the mud beside the fuel berth. She came off unharmed with the tide.</p>
"""


def write(document: pymupdf.Document, html: str) -> pymupdf.Page:
    page = document.new_page()
    page.insert_htmlbox(page.rect + (72, 72, -72, -72), html, css=STYLE)  # noqa: RUF005 - a Rect, not a tuple
    return page


report, paper = pymupdf.open(), pymupdf.open()
write(report, REPORT)
scan = write(paper, LOG).get_pixmap(matrix=pymupdf.Matrix(3, 3).prerotate(0.6), colorspace=pymupdf.csGRAY)
sheet = report.new_page()
sheet.insert_image(sheet.rect, pixmap=scan)
report.subset_fonts()
report.save(Path(__file__).with_name("harbour-report.pdf"), garbage=4, deflate=True, no_new_id=True)
