"""Builds records for the render tests, and reads their Markdown back with a real parser."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

from unabridged.contract.page.blocks import Block, Run
from unabridged.contract.page.records import PageRecord, PageState
from unabridged.render.structure.pages import render_pages

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def block(kind, *runs, **fields):
    return Block(kind=kind, runs=tuple(Run(text=run) if isinstance(run, str) else run for run in runs), **fields)


def found(*runs, kind="paragraph", **fields):
    """A block as layout would give it."""
    return block(kind, *runs, **{"box": (72, 200, 540, 240), "font": "Serif", "size": 10, "lines": 3} | fields)


def record(number, *blocks, state=PageState.ACCEPTED):
    return PageRecord(number=number, state=state, width=612, height=792, blocks=blocks)


def document(*records):
    return "".join(p.glue + p.markdown for page in render_pages(lambda: records) for p in page.parts).lstrip("\n")


def markdown(*blocks):
    return document(record(1, *blocks))


class Read(HTMLParser):
    """What a reader sees: the text, and the elements that it is in."""

    def __init__(self, source):
        super().__init__()
        self.text, self.tags, self.links = "", [], []
        self.feed(_PARSER.render(source))
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        self.text += data

    def handle_comment(self, data):
        self.tags.append("comment")
