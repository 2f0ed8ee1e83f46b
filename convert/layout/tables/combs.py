"""Comb boxes: a form's row of small boxes that hold one character each."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...page.pieces import Piece, baselines, joined
from .phrases import words_of
from .ruling import Rule, Ruling

_MIN_BOXES, _MAX_BOX_POINTS, _MAX_HEIGHT_POINTS = 3, 32, 32
_EMPTY_BOX_RATIO = 1.6
_MOST_READ_AS_ONE = 2
"""OCR may make a word of the characters in neighbouring boxes."""


def without_combs(pieces: list[Piece], ruling: Ruling) -> tuple[list[Piece], Ruling]:
    """The pieces with each comb's characters as one word, and the rules without those between its boxes."""
    teeth: set[Rule] = set()
    words: dict[Piece, Piece | None] = {}
    combs = list(_combs(ruling))
    short = (piece for piece in pieces if max(map(len, piece.text.split())) <= _MOST_READ_AS_ONE)
    spelt = sorted(short, key=lambda piece: piece.middle) if combs else []
    for comb in combs:
        inside = [piece for piece in _pieces_in(comb, spelt) if piece not in words]
        if len(baselines(inside)) == 1 and (word := _word(inside, comb)):
            words |= dict.fromkeys(inside) | {inside[0]: word}
            teeth.update(comb[1:-1])
    if not words:
        return pieces, ruling
    kept = [word for piece in pieces if (word := words.get(piece, piece))]
    return kept, Ruling(ruling.across, [post for post in ruling.down if post not in teeth])


def _pieces_in(comb: list[Rule], by_height: list[Piece]) -> list[Piece]:
    top, bottom = comb[1].start, comb[1].end
    low, high = (bisect_right(by_height, y, key=lambda piece: piece.middle) for y in (2 * top - bottom, bottom))
    return [a for a in by_height[low:high] if a.y1 > top and comb[0].at < a.x0 + 1 and a.x1 - 1 < comb[-1].at]


def _combs(ruling: Ruling) -> Iterator[list[Rule]]:
    """Each row of short vertical rules that stand close together on one line."""
    by_foot: dict[int, list[Rule]] = defaultdict(list)
    for post in ruling.down:
        if post.end - post.start < _MAX_HEIGHT_POINTS:
            by_foot[round(post.end)].append(post)
    for posts in by_foot.values():
        cuts = [i for i, (a, b) in enumerate(pairwise(posts), 1) if b.at - a.at > _MAX_BOX_POINTS]
        yield from (posts[a:b] for a, b in pairwise([0, *cuts, len(posts)]) if b - a > _MIN_BOXES)


def _word(pieces: list[Piece], comb: list[Rule]) -> Piece | None:
    """The characters as one piece, with a space for each empty box among them, if no two share a box."""
    letters = sorted((word for piece in pieces for word in words_of(piece)), key=lambda word: word.x0)
    walls = [post.at for post in comb]
    widths = [right - left for left, right in pairwise(walls)]
    centres = [[w.x0 + w.width * (at + 0.5) / len(w.text) for at in range(len(w.text))] for w in letters]
    boxes = [bisect_right(walls, centre) for own in centres for centre in own]
    if len(letters) < 2 or len(set(boxes)) < len(boxes):
        return None
    spans = list(letters[0].spans)
    for letter, (before, own) in zip(letters[1:], pairwise(centres), strict=True):
        if own[0] - before[-1] > _EMPTY_BOX_RATIO * max(widths):
            spans.append(replace(letter.main, text=" "))
        spans += letter.spans
    whole = joined(letters)
    line = replace(whole.line, box=whole.box, spans=spans, words=())
    return replace(whole, text=line.text, spans=spans, line=line, parts=())
