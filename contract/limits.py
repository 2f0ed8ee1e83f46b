"""Every limit of size. Input past one is refused as `too_large`, before it costs time or memory."""

MAX_SOURCE_BYTES = 2 * 1024**3
MAX_PAGES = 50_000
MAX_PICTURE_PIXELS = 500_000_000
"""The most pixels that one stored picture may decode to."""
MAX_OCR_PIXELS = 50_000_000
"""The most pixels handed to OCR for one page. A page that needs more is read at a reduced resolution."""
MAX_UNPACKED_BYTES = 4 * 1024**3
"""What the members of an office package may expand to, together."""
MAX_PACKAGE_MEMBERS = 100_000
MAX_REDIRECTS = 10
MAX_PLUGINS = 32
MAX_PART_BYTES = 128 * 1024**2
"""One part of an office package that is held whole, or one CSV, HTML or RTF file."""
MAX_PART_TAGS = 1_500_000
"""The XML tags held at once. Sheets are streamed, so there it bounds one row."""
MAX_UNIT_CELLS = 750_000
"""The filled cells of one sheet or CSV file that are held one by one, which packed rows are not."""
MAX_UNIT_CHARACTERS = 64 * 1024**2
"""The text of those cells, together."""
MAX_SHEET_ROWS = 2 * 1024**2
MAX_SHEET_CELLS = 16 * 1024**2
MAX_SHEET_CHARACTERS = 128 * 1024**2
"""These three bound an .xlsx sheet or a CSV file, with its packed rows. Excel has 1,048,576 rows."""
MAX_HTML_DEPTH = 5_000
MAX_UNIT_PIECES = 750_000
"""The paragraphs, differently styled runs and table cells of one document without pages, together."""
MAX_MEMBERS = 100_000
"""The files in one zip, mail, mailbox or PDF. Together they may unpack to `MAX_UNPACKED_BYTES`."""
MAX_NESTING = 8
"""How many containers may stand around a document."""
MAX_NESTED_BYTES = 16 * 1024**3
MAX_NESTED_MEMBERS = 2_000_000
"""These two bound a container with all the containers in it."""
