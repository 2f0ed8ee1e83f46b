"""OpenDocument and EPUB files, written part by part."""

from office_files import zipped

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{"drawing" if prefix == "draw" else prefix}:1.0"'
    for prefix in ("office", "text", "table", "draw", "style", "presentation")
)


def content(kind, body, styles=""):
    inner = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}"
    return f"<office:document-content {NAMESPACES}>{inner}</office:{kind}></office:body></office:document-content>"


def package(kind, body, styles="", **parts):
    return zipped(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content(kind, body, styles), **parts}
    )


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def sheet(name, rows):
    return f'<table:table table:name="{name}">{rows}</table:table>'


def repeated(text, rows, columns):
    cells = cell(text, f'table:number-columns-repeated="{columns}"')
    return f'<table:table-row table:number-rows-repeated="{rows}">{cells}</table:table-row>'


def book(**changes):
    items = '<item id="a" href="a%20b.xhtml"/><item id="b" href="b.xhtml"/>'
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
        "book/package.opf": f'<package>{items}<itemref idref="b"/><itemref idref="a"/></package>',
        "book/a b.xhtml": "<html><head><title/><script/></head><body><p>Last&nbsp;words</p></body></html>",
        "book/b.xhtml": '<?xml version="1.0"?><html><body><h1>First<a id="x"/></h1></body></html>',
    }
    return zipped({name: data for name, data in (parts | changes).items() if data})
