"""What the model takes for a token: a stretch of a phrase so short that it can join them, and never has to part one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...page.phrases import NARROW_GAP_EMS, Walls
from ...page.pieces import Piece, baselines
from ...page.tokens import Token, tokens

_WIDER_THAN_A_SPACE = 1.4


@dataclass(slots=True, eq=False)
class Snippet:
    """A word, with the words in lower case and the leader that follow it at no more than a space."""

    phrase: Piece
    words: list[Token]
    x0: float
    x1: float

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])


def snippets_of(phrases: Sequence[Piece], walls: Walls) -> list[Snippet]:
    return [snippet for phrase in phrases for snippet in _snippets(phrase, walls)]


def lines_of(chosen: Sequence[int], snippets: Sequence[Snippet]) -> list[list[int]]:
    """The places of those snippets, by their lines of print and from the left."""
    held: dict[Piece, list[int]] = defaultdict(list)
    for at in sorted(chosen):
        held[snippets[at].phrase].append(at)
    return [[at for phrase in line for at in held[phrase]] for line in baselines(held)]


def _snippets(phrase: Piece, walls: Walls) -> Iterator[Snippet]:
    words = tokens(phrase.line)
    if len(words) == 1 or not phrase.line.upright:
        yield Snippet(phrase, words, phrase.x0, phrase.x1)
        return
    space = min(after.x0 - before.x1 for before, after in pairwise(words)) if len(words) > 2 else 0
    wide = max(NARROW_GAP_EMS * phrase.size, _WIDER_THAN_A_SPACE * space)
    ends = [
        at
        for at, (before, after) in enumerate(pairwise(words), 1)
        if not _goes_on(before.text, after.text)
        or after.x0 - before.x1 > wide
        or walls.between(before.x1, after.x0, phrase.middle)
    ]
    for start, end in pairwise([0, *ends, len(words)]):
        yield Snippet(phrase, words[start:end], words[start].x0, words[end - 1].x1)


def _goes_on(before: str, after: str) -> bool:
    return (after[0].isalpha() and not after[0].isupper() and not before[-1].isdigit()) or not after.strip(".·…")
