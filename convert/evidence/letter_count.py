"""Layout, held to account: the blocks must hold the page's text, once."""

import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from ...contract.page.findings import Finding, Weight
from ..interfaces import Candidate, Check, SourcePage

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
        had = letters(line.text for line in candidate.text.lines) if candidate.text else Counter[str]()
        has = letters(block.text for block in candidate.blocks or ())
        if had.items() == has.items():
            return
        if had - has:
            yield Finding(kind="letters", reason="its layout lost words", weight=Weight.MATERIAL)
        elif (has - had).total() > _MOST_ADDED_LETTERS + _MOST_ADDED_SHARE * had.total():
            yield Finding(kind="letters", reason="its layout repeated words", weight=Weight.MATERIAL)
