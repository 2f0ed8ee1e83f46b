"""Rich Text Format. anydoc reads the body, and then each group that it passed over as a document of its own."""

import re
from collections import Counter
from typing import NamedTuple

from ....contract.page.blocks import Block
from ..office import marks, stops
from ..office.anydoc_blocks import Builder, parse
from ..office.content import Content, Noted, comment, text_of
from ..office.letterhead import PageEdge, add_page_edges
from . import rtf_marks

_BRACES = re.compile(rb"\{\s*(\\\*\s*)?(?:\\(?!bin\d)([a-z]+))?|\}|\\bin(\d{1,10}) ?|\\[\\{}]")
_SPACED_WORD = re.compile(rb"(?<=[a-z,.] )[a-z]{4,}(?= )")
_MARGINS = re.compile(rb"(header|footer)[lrf]?")
_DEFINITIONS = (b"fonttbl", b"stylesheet", b"info", b"pict", b"listtable", b"revtbl", b"upr", b"xe", b"tc", b"sp")
_TITLE_PAGE = re.compile(rb"\\titlepg(?![a-z0])")
_SYMBOL_FIELD = re.compile(rb"SYMBOL \d+ \\\\f")
_MAX_GROUP_DEPTH = 1000


class _RtfGroup(NamedTuple):
    name: bytes
    start: int
    body: bool
    """Its text belongs to the document's body."""


def read(data: bytes) -> Content:
    content = Content()
    stack: list[_RtfGroup] = []
    apart: list[tuple[bytes, bytes]] = []
    expected: Counter[bytes] = Counter()
    fonts, position = b"", 0
    while token := _BRACES.search(data, position):
        if stack and stack[-1].body:
            expected.update(_SPACED_WORD.findall(data, position, token.start()))
        if stack and data.find(stops.ZEROED, position, token.start()) >= 0:
            raise stops.malformed()
        position = token.end() + int(token[3] or 0)
        if token[0].startswith(b"{"):
            name = token[2] or b""
            aside = token[1] or name in _DEFINITIONS or name == b"object" or _MARGINS.fullmatch(name)
            stack.append(_RtfGroup(name, position, name == b"shptxt" or (not aside and (not stack or stack[-1].body))))
            content.seen[Noted.OBJECT] += name == b"object"
            if len(stack) > _MAX_GROUP_DEPTH:
                raise stops.too_large(f"nests its groups deeper than the limit of {_MAX_GROUP_DEPTH:,}")
        elif token[0] == b"}" and stack:
            group = stack.pop()
            if group.name == b"fonttbl":
                fonts = data[:position]
            elif group.name == b"annotation" or _MARGINS.fullmatch(group.name):
                apart.append((group.name, data[group.start : token.start()]))
    if stack:
        raise stops.malformed()

    Builder(content).add(parse(rtf_marks.marked(data), "rtf"))
    content.seen[Noted.SYMBOL] += len(_SYMBOL_FIELD.findall(data))
    given = text_of(content.items).lower()
    if any(word not in given for word in {word.decode() for word in expected} - set(re.findall("[a-z]+", given))):
        content.doubt = "some words in the file are not in its text, so save it as .docx or as a PDF"
    edges: list[PageEdge] = []
    comments: list[Block] = []
    once = _TITLE_PAGE.search(data) is not None
    unmet = {b"headerf", b"footerf"} if once else {b"header", b"footer", b"headerr", b"footerr"}
    for name, group in dict.fromkeys(apart):
        source = (fonts or rb"{\rtf1") + b"{" + group + b"\\par}}"
        Builder(inner := Content()).add(parse(rtf_marks.marked(source), "rtf"))
        blocks = [item for item in inner.items if isinstance(item, Block)]
        if name == b"annotation":
            comments += comment(marks.of_runs(block.runs) or block.text for block in blocks)
        else:
            edges.append(PageEdge(blocks, name.startswith(b"header"), name in unmet, once))
            unmet.discard(name)
    add_page_edges(content, edges)
    content.items += comments
    return content
