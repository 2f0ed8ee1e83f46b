"""Rich Text Format. anydoc reads the body, and then each group that it passed over as a document of its own."""

import re
from collections import Counter
from typing import NamedTuple

from ..office import stops
from ..office.anydoc_blocks import Builder, parse, raised
from ..office.content import Content, Noted, comment, text_of

_BRACES = re.compile(rb"\{\s*(\\\*\s*)?(?:\\(?!bin\d)([a-z]+))?|\}|\\bin(\d{1,10}) ?|\\[\\{}]")
_SPACED_WORD = re.compile(rb"(?<=[a-z,.] )[a-z]{4,}(?= )")
_MARGINS = re.compile(rb"(header|footer)[lrf]?")
_DEFINITIONS = (b"fonttbl", b"stylesheet", b"info", b"pict", b"listtable", b"revtbl", b"upr", b"xe", b"tc", b"sp")
_DELETED = re.compile(rb"\\deleted(?![a-z0])")
_SUPERSCRIPT = re.compile(rb"(\\super(?![a-z])(?:\s*+\\(?!u-?\d|nosupersub|plain)[a-z]++-?+\d*+)*+\s*+)([0-9+-]++)")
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

    Builder(content).add(parse(_marked(data), "rtf"))
    content.seen[Noted.SYMBOL] += len(_SYMBOL_FIELD.findall(data))
    given = text_of(content.items).lower()
    if any(word not in given for word in {word.decode() for word in expected} - set(re.findall("[a-z]+", given))):
        content.doubt = "some words in the file are not in its text, so save it as .docx or as a PDF"
    margins: list[str] = []
    for name, group in dict.fromkeys(apart):
        Builder(inner := Content()).add(parse((fonts or rb"{\rtf1") + b"{" + group + b"\\par}}", "rtf"))
        lines = text_of(inner.items).split("\n")
        if name == b"annotation":
            content.items += comment(lines)
        else:
            margins += lines
    content.add_margins(margins)
    return content


def _marked(data: bytes) -> bytes:
    """The file with its deleted and its raised text marked, both of which anydoc would give as ordinary text."""
    if re.search(rb"\\bin\d", data):
        return data
    before, after = (rb"{\uc0\u%d}" % (ord(mark) - 0x10000) for mark in raised(""))
    return _SUPERSCRIPT.sub(lambda run: run[1] + before + run[2] + after, _DELETED.sub(rb"\\strike", data))
