"""The ordinary words of a language, from the list that Tesseract's data for it holds as a graph of letters."""

import re
from functools import cache, lru_cache
from struct import unpack_from

import numpy as np

from ...contract.page.findings import UNREADABLE
from . import tesseract

_WORDS, _LETTERS = 19, 21
"""The places, in the data's table of contents, of the graph and of its alphabet."""
_LAST_EDGE, _WORD_END, _FLAG_BITS = 1, 4, 3
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_LATIN = re.compile("[A-Za-z]{2}")
_BETWEEN = re.compile(r"""(?:[-–—/ ()\[\]"“”„«»*]|[.,;:!?'‘’]+(?!\w)|(?<!\w)['‘])+""")


class _WordGraph:
    def __init__(self, lang: str) -> None:
        data = np.memmap(tesseract.installed()[lang], np.uint8, "r").data
        offsets = unpack_from(f"<{unpack_from('<i', data)[0]}q", data, 4)
        self._letters: dict[str, int] = {}
        if len(offsets) > _LETTERS and min(offsets[_WORDS], offsets[_LETTERS]) >= 0:
            end = min((each for each in offsets if each > offsets[_LETTERS]), default=len(data))
            lines = bytes(data[offsets[_LETTERS] : end]).decode().splitlines()[1:]
            self._letters = {line.partition(" ")[0]: at for at, line in enumerate(lines)}
            size, count = unpack_from("<2i", data, offsets[_WORDS] + 2)
            self._bits, self._edges = size.bit_length(), np.frombuffer(data, "<u8", count, offsets[_WORDS] + 10)

    def __contains__(self, word: str) -> bool:
        node, flags = 0, 0
        for at, letter in enumerate(word):
            if letter not in self._letters or (at and not node):
                return False
            while (edge := int(self._edges[node])) % (1 << self._bits) != self._letters[letter]:
                if edge >> self._bits & _LAST_EDGE:
                    return False
                node += 1
            node, flags = edge >> self._bits + _FLAG_BITS, edge >> self._bits
        return bool(flags & _WORD_END)


_graph = cache(_WordGraph)


@lru_cache(maxsize=1 << 14)
def is_ordinary(text: str, lang: str) -> bool:
    """Whether it is listed words, with only the usual stops, dashes and brackets around and between them."""
    graphs, words = [_graph(each) for each in lang.split("+")], [*filter(None, _BETWEEN.split(text))]
    return (
        bool(words)
        and UNREADABLE not in text
        and all(
            _WORD.fullmatch(word) and any(form in graph for graph in graphs for form in _forms(word.replace("’", "'")))
            for word in words
        )
    )


def is_rare(text: str, lang: str) -> bool:
    """Whether it is spelt in Latin letters, which both engines read, and is no ordinary word."""
    return bool(_LATIN.search(text)) and text != UNREADABLE and not is_ordinary(text, lang)


def _forms(word: str) -> list[str]:
    """It may have capitals that the list lacks, but not among its small letters."""
    return [word, word.lower(), word.title()] if word.isupper() or word.istitle() else [word]
