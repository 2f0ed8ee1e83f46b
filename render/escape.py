"""Document text as text: never markup, never one of our notices or page markers."""

import re
import unicodedata
from urllib.parse import quote

from ..contract.page.findings import UNREADABLE

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_BREAKS = re.compile("\r\n?|[\x0b\x0c\x1c-\x1f\x85\u2028\u2029]")
_SHAPED = re.compile("[\u2f00-\u2fdf\ufb00-\ufdfb\ufe70-\ufefc]+")
"""Ligatures, presentation forms and the radicals that stand in for ideographs: no search finds them."""

_TEX_SIGNS = {"c\u20dd": "© ", "↦→": "↦", "←↩": "↩", "↪→": "↪"}
"""TeX builds each of these from two glyphs."""
_MAY_BE_UNCLEAN = re.compile("[^\n -~\xa0-\u2027]")

_INLINE = re.compile(
    r"""
      (\[(?:unreadable|redacted|[a-z]+\ not\ read)\])(?![(:]|\[(?!(?:unreadable|redacted|[a-z]+\ not\ read)\]))
    | [`*\[\]]
    | \\(?![^\W_])
    | (?<![^\W_])_ | _(?![^\W_])
    | <(?![\s\d=])| <(?=\S{1,254}@)
    | &(?=\#?\w+;)
    | ~(?!\s)
    | \$(?![\s\d])
    """,
    re.VERBOSE,
)
_BARE_DOLLAR = re.compile(r"\$(?=[\s\d])")
_MAY_BE_MARKUP = re.compile(r"[`*\[\]\\_<&~$]")
_BLOCK_START = re.compile(r"[>|]|#+(?=\s|$)|[-+](?=\s|$)|[-=:][-=:|\s]*$")
_ORDINAL = re.compile(r"\d{1,9}(?=[.)](?:\s|$))")
_OUR_OWN = re.compile(r"<(?=!--\s*(?:page|slide|sheet|file|unabridged)\b)|\[(?=unabridged\])", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_SAFE_TARGET = re.compile(r"(?:https?://|ftp://|mailto:|tel:)\S", re.IGNORECASE)


def clean(text: str) -> str:
    """Without control characters or U+FFFD, with one kind of line end, and with plain letters for shaped ones."""
    if (text.isascii() and text.isprintable()) or not _MAY_BE_UNCLEAN.search(text):
        return text
    text = _UNPRINTABLE.sub("", _LINE_BREAKS.sub("\n", text))
    text = text.replace("\ufffd", UNREADABLE)
    for parts, sign in _TEX_SIGNS.items():
        text = text.replace(parts, sign)
    return _SHAPED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def inline(text: str, *, beside_math: bool = False) -> str:
    """With its markup escaped. Our own marks, such as `[unreadable]`, stay wherever they cannot open a link.

    A price's dollar sign opens nothing by itself, but `beside_math` a formula's own could close it.
    """
    if not _MAY_BE_MARKUP.search(text):
        return text
    text = _INLINE.sub(lambda match: match[1] or ("&lt;" if match[0] == "<" else "\\" + match[0]), text)
    return _BARE_DOLLAR.sub(r"\\$", text) if beside_math else text


def line_start(line: str) -> str:
    """A line of finished inline Markdown, kept from opening a block of its own."""
    if ordinal := _ORDINAL.match(line):
        return f"{ordinal[0]}\\{line[ordinal.end() :]}"
    return "\\" + line if _BLOCK_START.match(line) else line


def verbatim(text: str) -> str:
    """Code has no escapes, so an invisible character breaks up what would pass for our own marks."""
    return _OUR_OWN.sub(lambda match: match[0] + _WORD_JOINER, text) if "<" in text or "[" in text else text


def fence_for(text: str, shortest: int) -> str:
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", text)), default=0))


def link_target(target: str) -> str | None:
    """None for a scheme that could run code or open a local file."""
    target = target.strip()
    return quote(target, safe="%/:?#@!&'+,;=~", errors="replace") if _SAFE_TARGET.match(target) else None


def formula(latex: str) -> str:
    """LaTeX that cannot close its own delimiters, or be markup to a reader that knows no mathematics."""
    text = re.sub(r"(\\.)|[$\\]", lambda match: match[1] or "\\" + match[0], " ".join(clean(latex).split()))
    text = re.sub(r"<(?=\S)", "< ", text).replace("](", "] (").replace("`", "'").replace("[^", "[ ^")
    return verbatim(text)
