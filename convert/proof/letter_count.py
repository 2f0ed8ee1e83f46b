"""Layout, held to account: the blocks must hold the page's letters once, and each of its numbers whole."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...contract.page.blocks import Block
from ...contract.page.findings import Finding, Weight
from ..interfaces import Candidate, Check, SourcePage
from ..page.page_text import PageText

LETTERS = "letters"
"""The kind of finding against a layout whose blocks cannot be used at all."""
_NUMBER = re.compile(r"[-−–+(]?\d+(?:[.,:/]\d+)*[%)]?")
_ASCII = bytes(range(128))
_PLAIN = string.digits + string.ascii_lowercase
_PLAIN_CODES = np.frombuffer(_PLAIN.encode(), np.uint8)
_MOST_ADDED_LETTERS, _MOST_ADDED_SHARE = 10, 0.05
"""Layout adds a little of its own, such as a list's markers. More than both together is text given twice."""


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


class LettersKept(Check):
    of_layout = True

    def examine(self, page: SourcePage, candidate: Candidate) -> Iterator[Finding]:
        if candidate.text and (fault := fault_in(candidate.blocks or (), candidate.text)):
            yield Finding(kind=LETTERS, reason=f"its layout {fault}", weight=Weight.MATERIAL)


def fault_in(blocks: Sequence[Block], text: PageText) -> str | None:
    laid, given = " ".join([block.text for block in blocks]), "\n".join([line.text for line in text.lines])
    had, has = letters([given]), letters([laid])
    if had.items() != has.items():
        if had - has:
            return "lost words"
        if (has - had).total() > _MOST_ADDED_LETTERS + _MOST_ADDED_SHARE * had.total():
            return "repeated words"
    # Layout may join a number to its neighbour or part it from a footnote's label, so spaces do not count.
    numbers = Counter(_NUMBER.findall(given))
    gone = numbers - Counter(_NUMBER.findall(laid))
    solid = "".join(laid.split()) if gone else ""
    return "changed a number" if any(solid.count(number) < numbers[number] for number in gone) else None
