"""Layout, held to account: the blocks must hold the sheet's text, once."""

import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...contract.page.blocks import Block
from ...contract.page.records import PageRecord, PageState
from ...contract.request.profile import Fallback
from ..layout.arrange import arrange, plain
from ..layout.page_text import PageText

_ASCII = bytes(range(128))
_PLAIN = string.digits + string.ascii_lowercase
_PLAIN_CODES = np.frombuffer(_PLAIN.encode(), np.uint8)
_MOST_ADDED = 0.05
"""Layout adds a little of its own, such as a list's markers. More than this share is text given twice."""


@dataclass(frozen=True, slots=True)
class Laid:
    blocks: tuple[Block, ...]
    fault: str | None = None
    """Why the blocks are only the words in order."""


def letters(texts: Iterable[str]) -> Counter[str]:
    """Letters and digits alone: parsers and layout differ freely in spaces, hyphens, ligatures and order."""
    text = "".join(texts)
    tally = np.bincount(np.frombuffer(text.encode("ascii", "ignore").lower(), np.uint8), minlength=128)
    counts = Counter(
        {letter: count for letter, count in zip(_PLAIN, tally[_PLAIN_CODES].tolist(), strict=True) if count}
    )
    if not text.isascii():
        others = text.encode(errors="ignore").translate(None, _ASCII).decode()
        counts.update(filter(str.isalnum, unicodedata.normalize("NFKD", others).casefold()))
    return counts


def lay_out(page_text: PageText, outline: Sequence[tuple[int, str]] = (), *, quick: bool = False) -> Laid:
    if quick:
        return Laid(plain(page_text))
    try:
        blocks = arrange(page_text, outline=outline)
    except (ArithmeticError, LookupError, RecursionError, ValueError):
        return Laid(plain(page_text), "its layout could not be worked out, so its words are given in order")
    fault = fault_in(blocks, page_text)
    return Laid(plain(page_text), f"its layout {fault}, so its words are given in order") if fault else Laid(blocks)


def fault_in(blocks: Sequence[Block], page_text: PageText) -> str | None:
    had = letters(line.text for line in page_text.lines)
    has = letters(block.text for block in blocks)
    if had.items() == has.items():
        return None
    if had - has:
        return "lost words"
    if (has - had).total() > 10 + _MOST_ADDED * had.total():
        return "repeated words"
    return None


def settled(record: PageRecord, laid: Laid, quick: Fallback | None = None) -> PageRecord:
    """The record with these blocks, and with the fallback that they took. A worse state stands."""
    record = record.but(blocks=laid.blocks)
    if quick:
        return fallen_back(record, quick, "the deadline left time only for a quick reading")
    return fallen_back(record, Fallback.PLAIN_TEXT, laid.fault) if laid.fault else record


def noted(record: PageRecord, note: str) -> PageRecord:
    return record if note in record.notes else record.but(notes=(*record.notes, note))


def fallen_back(record: PageRecord, fallback: Fallback, reason: str) -> PageRecord:
    if record.clock_shaped and fallback.cause == "content":
        return record
    if record.state in (PageState.DOUBTFUL, PageState.DAMAGED):
        # What the clock shaped must say so in any state, or it would be reused.
        return record.but(fallback=fallback) if fallback.cause == "deadline" else record
    return record.but(state=PageState.FALLBACK, fallback=fallback, reason=reason)
