"""The HTML that Outlook keeps inside a message's RTF, by [MS-OXRTFEX]."""

import re
from typing import NamedTuple

from ..markup.code_pages import OF_CHARSETS, codec_of_page
from ..office import stops

_TOKEN = re.compile(rb"\\([a-z]+)(-?\d{1,9})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_FONT = re.compile(rb"\\f(\d{1,9})[^;{}]{0,40}?\\fcharset(\d{1,9})")
_PAGE = re.compile(rb"\\ansicpg(\d{1,9})")
_SIGNS = {b"par": "\n", b"line": "\n", b"tab": "\t", b"lquote": "‘", b"rquote": "’", b"ldblquote": "“"}
_SIGNS |= {b"rdblquote": "”", b"bullet": "•", b"endash": "–", b"emdash": "—", b"~": "\xa0", b"_": "-"}
_ASIDE = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext", b"listtext")


class _HtmlGroup(NamedTuple):
    codec: str
    aside: bool = False
    only_rtf: bool = False
    stand_ins: int = 1


def html_in(rtf: bytes) -> str | None:
    if b"\\fromhtml" not in rtf[:1024]:
        return None
    usual = codec_of_page(int(page[1]) if (page := _PAGE.search(rtf, 0, 1024)) else 0) or "cp1252"
    fonts = {int(font): codec_of_page(OF_CHARSETS.get(int(charset), 0)) for font, charset in _FONT.findall(rtf)}
    groups, texts, waiting, skip, starred = [_HtmlGroup(usual)], list[str](), bytearray(), 0, False
    for token in _TOKEN.finditer(rtf):
        word, number, code, sign, brace, text = token.groups()
        now, shown = groups[-1], not (groups[-1].aside or groups[-1].only_rtf)
        if code or text or sign in (b"\\", b"{", b"}"):
            data = bytes.fromhex(code.decode()) if code else text or sign
            waiting += data[skip:] * shown
            skip = max(skip - len(data), 0)
            continue
        texts.append(waiting.decode(now.codec, "replace"))
        waiting, skip, was_starred, starred = bytearray(), 0, starred, sign == b"*"
        if brace:
            groups[len(groups) - (brace == b"}" and len(groups) > 1) :] = [now] * (brace == b"{")
        elif word == b"htmltag":
            groups[-1] = now._replace(codec=usual, only_rtf=False)
        elif was_starred or word in _ASIDE:
            groups[-1] = now._replace(aside=True)
        elif word == b"u" and number:
            texts.append(chr(int(number) & 0xFFFF) * shown)
            skip = now.stand_ins
        else:
            texts.append(_SIGNS.get(word or sign, "") * shown)
            groups[-1] = _applied(now, word, int(number or 1), fonts, usual)
    if len(groups) > 1:
        raise stops.malformed()
    return "".join(texts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _applied(now: _HtmlGroup, word: bytes | None, number: int, fonts: dict[int, str | None], usual: str) -> _HtmlGroup:
    if word == b"f":
        return now._replace(codec=fonts.get(number) or usual)
    if word == b"uc":
        return now._replace(stand_ins=number)
    return now._replace(only_rtf=bool(number)) if word == b"htmlrtf" else now
