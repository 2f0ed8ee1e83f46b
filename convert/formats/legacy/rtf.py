"""Rich Text Format. anydoc reads the body, and then each group that it passed over as a document of its own."""

import re
from collections import Counter
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ....contract.page.blocks import Block
from ...interfaces import Enclosure
from ..office import marks, objects, stops
from ..office.anydoc_blocks import Builder, parse
from ..office.content import Content, Noted, comment, paragraphs, pictures_among, text_of
from ..office.letterhead import PageEdge, add_page_edges
from ..ooxml.word_fields import CHOICE, Fields
from . import rtf_marks

_BRACES = re.compile(rb"\{\s*(\\\*\s*)?(?:\\(?!bin\d)([a-z]+))?|\}|\\bin(\d{1,10}) ?|\\[\\{}]")
_WORD = re.compile(rb"\\(?:[a-zA-Z]+-?\d*|'..|.)|([A-Za-z]{4,})")
_MARGINS = re.compile(rb"(header|footer)[lrf]?")
_DEFINITIONS = (b"fonttbl", b"stylesheet", b"info", b"pict", b"listtable", b"revtbl", b"upr", b"xe", b"tc", b"sp")
_DEFINITIONS += (b"fldinst", b"listtext", b"pntext", b"nonesttables", b"generator", b"formfield", b"pn")
_TITLE_PAGE = re.compile(rb"\\titlepg(?![a-z0])")
_DATA = re.compile(rb"d0cf11e0a1b11ae1[\s0-9a-f]*", re.IGNORECASE)
_OF_A_CHOICE, _AS_USUAL = re.compile(rb"\\ff(res|defres)(\d{1,4})"), 25
_ENTRY = re.compile(rb"\\ffl ([^{}]*)")
_WORD_ART = re.compile(rb"\\sn gtextUNICODE\s*\}\s*\{\\sv ([^{}]*)")
_FIELD = re.compile(rb"\\fldinst\b(.*?)(?:\\fldrslt\b(.*)|\Z)", re.DOTALL)
_MAX_GROUP_DEPTH = 1000
_LONGEST_ART_BYTES = 8192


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
    art: list[bytes] = []
    additions: list[tuple[int, bytes]] = []
    fonts, position, fields, unread = b"", 0, Fields(), list[Block]()
    while token := _BRACES.search(data, position):
        if stack and stack[-1].body:
            expected.update(filter(None, _WORD.findall(data, position, token.start())))
        if stack and data.find(stops.ZEROED, position, token.start()) >= 0:
            raise stops.malformed()
        position = token.end() + int(token[3] or 0)
        if token[0].startswith(b"{"):
            name = token[2] or b""
            aside = token[1] or name in _DEFINITIONS or name == b"object" or _MARGINS.fullmatch(name)
            stack.append(_RtfGroup(name, position, name == b"shptxt" or (not aside and (not stack or stack[-1].body))))
            if len(stack) > _MAX_GROUP_DEPTH:
                raise stops.too_large(f"nests its groups deeper than the limit of {_MAX_GROUP_DEPTH:,}")
        elif token[0] == b"}" and stack:
            group = stack.pop()
            if group.name == b"fonttbl":
                fonts = data[:position]
            elif group.name == b"sp" and not any(_MARGINS.fullmatch(each.name) for each in stack):
                art.append(data[group.start : min(position, group.start + _LONGEST_ART_BYTES)])
            elif group.name == b"object":
                own = data[group.start : position]
                unread += objects.shown(_object_in(own), content, has_face=b"\\result" in own)
            elif (
                group.name == b"field"
                and group.body
                and (shown := _unsaved(data[group.start : position], fields, content))
            ):
                additions.append((position, rtf_marks.literal(shown)))
            elif group.name == b"annotation" or _MARGINS.fullmatch(group.name):
                apart.append((group.name, data[group.start : token.start()]))
    if stack:
        raise stops.malformed()

    pieces = (
        data[start:end] + added for (start, _), (end, added) in pairwise([(0, b""), *additions, (len(data), b"")])
    )
    Builder(content).add(parse(rtf_marks.marked(b"".join(pieces)), "rtf"))
    content.items += [*unread, *paragraphs(rtf_marks.in_font(each, "") for each in _WORD_ART.findall(b"".join(art)))]
    given = text_of(content.items).lower()
    if any(
        word not in given for word in {word.decode().lower() for word in expected} - set(re.findall("[a-z]+", given))
    ):
        content.doubt = "some words in the file are not in its text, so save it as .docx or as a PDF"
    edges: list[PageEdge] = []
    comments: list[Block] = []
    once = _TITLE_PAGE.search(data) is not None
    unmet = {b"headerf", b"footerf"} if once else {b"header", b"footer", b"headerr", b"footerr"}
    in_use = {b"header", b"footer", b"headerr", b"footerr", *unmet}
    for name, group in dict.fromkeys(apart):
        source = (fonts or rb"{\rtf1") + b"{" + group + b"\\par}}"
        Builder(inner := Content()).add(parse(rtf_marks.marked(source), "rtf"))
        blocks = [item for item in inner.items if isinstance(item, Block)]
        if name == b"annotation":
            comments += comment(marks.of_runs(block.runs) or block.text for block in blocks)
        else:
            pictures = pictures_among(inner.items) * (name in in_use)
            edges.append(PageEdge(blocks, name.startswith(b"header"), name in unmet, once, pictures))
            unmet.discard(name)
    add_page_edges(content, edges)
    content.items += comments
    return content


def members(data: bytes) -> list[Enclosure]:
    found = enumerate(data.split(b"\\object")[1:], 1)
    return objects.members((f"object{at}", partial(_object_in, own)) for at, own in found)


def _object_in(group: bytes) -> bytes:
    """The compound file in an object's data, if it has one."""
    found = _DATA.search(group.partition(b"\\objdata")[2].translate(None, b"\r\n"))
    digits = b"".join(found[0].split()) if found else b""
    return bytes.fromhex(digits[: len(digits) // 2 * 2].decode())


def _unsaved(group: bytes, fields: Fields, content: Content) -> str:
    """What a field shows that has no text for its result."""
    found = _FIELD.search(group)
    if not found or rtf_marks.text_of(found[2] or b"") or b"\\pict" in group or b"\\field" in group:
        return ""
    instruction = rtf_marks.in_font(rtf_marks.text_of(found[1]), "")
    if CHOICE.search(instruction):
        numbers = {name: int(value) for name, value in _OF_A_CHOICE.findall(group)}
        chosen = numbers.get(b"defres", 0) if numbers.get(b"res", _AS_USUAL) == _AS_USUAL else numbers[b"res"]
        entries = [rtf_marks.in_font(each, "") for each in _ENTRY.findall(group)] if "DROP" in instruction else "☐☒"
        return "".join(entries[chosen : chosen + 1])
    shown = fields.shown(instruction)
    return (
        shown
        if shown is not None
        else ""
        if found[2] is not None and b"EQ" not in found[1]
        else content.mark(Noted.FIELD)
    )
