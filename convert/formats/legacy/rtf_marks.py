"""An RTF file with marks planted in it, for the looks and the list markers that anydoc would lose or miscount."""

import re
from struct import iter_unpack
from typing import NamedTuple

from ....text import symbols
from ..office import marks
from ..office.marks import Look

_NEEDED = re.compile(rb"\\(?:super|sub|up[1-9]\d*|dn[1-9]\d*|v|deleted|listtext|red255\\green255\\blue255)(?![a-z])")
_TOKEN = re.compile(
    rb"\{\s*(?P<aside>\\\*\s*)?(?=\\(?P<group>[a-z]+)|)|\}|\\[\\{}]|\\bin(?P<bytes>\d{1,10}) ?"
    rb"|\\(?P<word>super|sub|nosupersub|up|dn|v|deleted|cf|f|plain|pard|ilvl|ls|par|cell|nestcell)"
    rb"(?![a-z])(?P<number>\d{0,9}) ?"
)
_TEXT = re.compile(
    rb"((?:\\u-?\d+ ?|\\'[0-9a-fA-F]{2}|\\[~_{}\\-]|\\(?:e[mn]dash|[lr](?:dbl)?quote)\b ?|[^\\])++)"
    rb"|\\[a-zA-Z]+-?\d* ?|\\.",
    re.DOTALL,
)
_FONT = re.compile(rb"\\f(\d{1,9})(?!\d)(?:\\[a-z]+\d* ?|\{\\\*[^{}]*\}|\s)*+([A-Za-z][\w ]*+)(?:\{[^{}]*\})?;")
_CHARACTER = re.compile(rb"\\u(-?\d+) ?(?:\\'..|[^\\])?|\\'(..)|\\?([^\r\n])", re.DOTALL)
_COLOURS = re.compile(rb"\\colortbl([^{}]*)")
_FONT_TABLE_BYTES = 1 << 16
_WHITE = rb"\red255\green255\blue255"
_GROUND = re.compile(rb"\\(?:(?:cl|ch|tr)?(?:cbpat(?:raw)?|shdng|shading)|highlight|cb)[1-9]|\\(?:shp|background|do)\b")
_STORIES = (b"footnote", b"shptxt", b"annotation", b"nesttableprops")
_NO_TEXT = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"listtable", b"listoverridetable", b"sp")
_NO_TEXT += (b"fldinst", b"xe", b"tc", b"pntext", b"listtext")
_SHIFTS = {b"super": Look.RAISED, b"sub": Look.LOWERED, b"nosupersub": Look.PLAIN}


class _RtfStyle(NamedTuple):
    text: bool = True
    """The group holds text, and not data."""
    shift: Look = Look.PLAIN
    points: float = 0.0
    hidden: bool = False
    white: bool = False
    deleted: bool = False
    font: str = ""
    """Only a font of symbols is named."""

    def look(self, text: bytes) -> Look:
        look = self.shift or marks.shifted(self.points, text.decode("latin-1"))
        return look | (Look.HIDDEN * (self.hidden or self.white)) | (Look.STRUCK * self.deleted)


def marked(data: bytes) -> bytes:
    """`data` has balanced groups. A list item's marker is the one that its program wrote out beside it."""
    table = data[data.find(b"\\fonttbl") :][:_FONT_TABLE_BYTES]
    fonts = {int(key): font for key, name in _FONT.findall(table)[::-1] if symbols.table_of(font := name.decode())}
    if not (_NEEDED.search(data) or any(len(re.findall(rb"\\f%d(?!\d)" % key, data)) > 1 for key in fonts)):
        return data
    whites, spelled = _whites(data), b"\\listtext" in data
    pieces: list[bytes] = []
    stack, position = [_RtfStyle()], 0
    depth, marker, marker_start, marker_level = 0, None, 0, 0
    while token := _TOKEN.search(data, position):
        now, word, number = stack[-1], token["word"], int(token["number"] or 1)
        pieces.append(_styled(data[position : token.start()], now))
        position = token.end() + int(token["bytes"] or 0)
        pieces.append(data[token.start() : position])
        if token[0].startswith(b"{"):
            text = now.text and not token["aside"] and token["group"] not in _NO_TEXT
            stack.append(_RtfStyle() if token["group"] in _STORIES else now._replace(text=text))
            if token["group"] == b"listtext" and now.text and not marker_level:
                marker_start, marker_level = len(pieces) - 1, len(stack)
        elif token[0] == b"}" and len(stack) > 1:
            if len(stack) == marker_level:
                written = _marker(b"".join(pieces[marker_start + 1 : -1]))
                pieces[marker_start:], marker, marker_level = [b""], (marker_start, written), 0
            stack.pop()
        elif not word:
            pieces[-1] = pieces[-1] if token["bytes"] else _styled(pieces[-1], now)
        elif not now.text or word == b"ls":
            pieces[-1] = b"\\ls0 " if word == b"ls" and spelled and now.text else pieces[-1]
        elif word in (b"pard", b"ilvl"):
            depth = number if word == b"ilvl" else 0
        elif word in (b"par", b"cell", b"nestcell"):
            if marker and marker[1].strip():
                before, after = marks.label("\0", depth).split("\0")
                pieces[marker[0]] = b"{\\plain " + literal(before) + marker[1] + literal(after) + b"}"
            marker = None
        elif word == b"f":
            stack[-1] = now._replace(font=fonts.get(int(token["number"] or 0), ""))
        else:
            stack[-1] = _applied(now, word, number, whites)
    return b"".join([*pieces, data[position:]])


def _applied(now: _RtfStyle, word: bytes, number: int, whites: set[int]) -> _RtfStyle:
    if word in _SHIFTS:
        return now._replace(shift=_SHIFTS[word] if number else Look.PLAIN)
    if word in (b"up", b"dn"):
        return now._replace(points=number / 2 if word == b"up" else -number / 2)
    if word == b"cf":
        return now._replace(white=number in whites)
    if word == b"plain":
        return _RtfStyle()
    return now._replace(hidden=bool(number)) if word == b"v" else now._replace(deleted=bool(number))


def _whites(data: bytes) -> set[int]:
    """The numbers of white in the colour table, if nothing in the file could lie behind white text."""
    table = _COLOURS.search(data)
    if table is None or _GROUND.search(data):
        return set()
    return {index for index, colour in enumerate(table[1].split(b";")) if _WHITE in colour}


def _styled(source: bytes, now: _RtfStyle) -> bytes:
    if not now.text or not any(now[1:]):
        return source

    def enclosed(found: re.Match[bytes]) -> bytes:
        if not (found[1] or b"").strip(b"\r\n"):
            return found[0]
        text = literal(in_font(found[1], now.font)) if now.font else found[0]
        before, after = marks.marked("\0", now.look(found[1])).split("\0")
        return literal(before) + text + literal(after) if before else text

    return _TEXT.sub(enclosed, source)


def in_font(text: bytes, font: str) -> str:
    codes = (
        int(wide) & 0xFFFF if wide else int(code, 16) if code else own[0]
        for wide, code, own in _CHARACTER.findall(text)
    )
    return "".join(symbols.inserted(code, font) for code in codes)


def text_of(group: bytes) -> bytes:
    """Without its formatting."""
    return b"".join(_TEXT.findall(re.sub(rb"(?<!\\)[{}]", rb"\\x ", group))).translate(None, b"\r\n").strip()


def _marker(group: bytes) -> bytes:
    """The text of a marker, without its formatting. A lone character of a symbol font, or a lone sign, is a bullet."""
    text = text_of(group)
    lone = re.fullmatch(rb"[^0-9A-Z]|\\'..|\\u(?:-[34]\d{3}|6[12]\d{3}|8\d{3}|9[6-9]\d\d|10\d{3}) ?(?:\\'..|.)?", text)
    return literal("•") if lone or b"\\bullet" in group else text


def literal(text: str) -> bytes:
    codes = (code for (code,) in iter_unpack("<h", text.encode("utf-16-le")))
    return b"{\\uc0" + b"".join(b"\\u%d" % code for code in codes) + b" }"
