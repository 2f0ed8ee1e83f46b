"""A file as the Markdown that a user gets."""

from unabridged.render.structure.pages import render_pages


def markdown(files, data, suffix="", **reading):
    """Its lines, without the empty ones."""
    records = files.records(data, suffix, **reading)
    text = "".join(part.glue + part.markdown for page in render_pages(lambda: records) for part in page.parts)
    return [line for line in text.splitlines() if line]
