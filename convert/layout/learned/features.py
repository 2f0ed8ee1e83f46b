"""A page as the numbers that the model sees, in training and in use. Distances are in ems of its usual type."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....contract.page.blocks import Box
from ....text.markers import LONE_MARKER, has_leader, is_bullet, is_figure, is_sign, is_value
from ....text.wording import CAPTION_WORDS, CONNECTIVES
from ...page.geometry import Interval, merged
from .snippets import Snippet

Numbers = NDArray[np.floating]

_FAR_EMS = 200.0
"""Where a neighbour or a rule is taken to be if there is none."""
_FLUSH_EMS = 0.15
_SHORTEST_RULE_EMS = 0.7
_RULE_JOINT_EMS = 0.2
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}",
        r"^\d?\d?:\d\d",
        r"\d[.,]\d\d\W?$",
        r"\d[.,']\d{3}",
        r"^\W?(?:19|20)\d\d\W?$",
        r"^\d{1,3}$",
        rf"(?:^| )(?:{CONNECTIVES}|&)$",
        rf"^(?:{CAPTION_WORDS}|sources?|notes?)\b",
        r"^(?:sub-?)?total",
        r"^[-_=*]{4,}$",
    )
]
_SIGNS = ("([", ")]", ":", ".", ",;", "-–—−", "%", "$€£¥", "/", "*†‡#")


class Inputs(NamedTuple):
    """Each has a row for each snippet."""

    own: Numbers
    marks: Numbers
    places: Numbers
    """How one snippet stands to another is the other's `places` less its own `marks`."""
    keys: Numbers
    """Of these it only matters how nearly they are the same as another's."""
    kinship: Numbers
    """How far its line is set to the same tab stops as each other snippet's."""


def features_of(snippets: Sequence[Snippet], rules: Sequence[Box]) -> Inputs:
    raw = np.array([(s.x0, s.phrase.y0, s.x1, s.phrase.y1, s.phrase.x0, s.phrase.x1, s.phrase.size) for s in snippets])
    em = max(float(np.median(raw[:, -1])), 1.0)
    x0, y0, x1, y1, start, end, size = (raw / em).T.astype(np.float32)
    x, y, size = (x0 + x1) / 2, (y0 + y1) / 2, np.maximum(size, _FLUSH_EMS)
    level = np.abs(y[:, None] - y) < np.maximum((y1 - y0)[:, None], y1 - y0) / 2
    stacked = (start[:, None] < end) & (start < end[:, None]) & ~level
    before, after = -_least(-x1, level & (x < x[:, None]), -x0), _least(x0, level & (x > x[:, None]), x1)
    above, beneath = -_least(-y, stacked & (y < y[:, None]), -y), _least(y, stacked & (y > y[:, None]), y)

    across, down = _ruling(rules, em)
    inset = (y1 - y0) / 4
    floor, floor_start, floor_end = _nearest_rule(across, y1 - inset, x, 1)
    ceiling, ceiling_start, ceiling_end = _nearest_rule(across, y0 + inset, x, -1)
    left, left_top, left_foot = _nearest_rule(down, x, y, -1)
    right, right_top, right_foot = _nearest_rule(down, x, y, 1)

    by_height = np.argsort(y, kind="stable")
    line = np.empty_like(y)
    line[by_height] = np.cumsum(np.diff(y[by_height], prepend=y.min()) > 0.4)
    flush = [(np.abs(edge[:, None] - edge) < _FLUSH_EMS) & ~level for edge in (x0, x1, (start + end) / 2)]
    lines = _Kinship(line.astype(int), flush[0] | flush[1])
    texts = [each.text for each in snippets]
    text, shape = (np.array([zlib.crc32(form(each).encode()) % 9973 for each in texts]) for form in (str, _shape))
    repeated = (text[:, None] == text) & flush[0]

    gaps = [x0 - before, after - x1, y - above - 1, beneath - y - 1, floor - y1, y0 - ceiling, x0 - left, right - x1]
    reaches = [start - floor_start, floor_end - end, start - ceiling_start, ceiling_end - end]
    reaches += [y0 - left_top, left_foot - y1, y0 - right_top, right_foot - y1, x1 - x0, end - start]
    reaches += [x0 - floor_start, floor_end - x1]
    off_centre = [start + end - floor_start - floor_end, start + end - left - right, 2 * y - floor - ceiling]
    counts = [each.sum(1) for each in (*flush, level, repeated, (shape[:, None] == shape) & (flush[0] | flush[1]))]
    space = _usual_space(snippets)
    measures = [
        *(_squashed(each, scale) for each in gaps for scale in (0.4, 3)),
        *(_squashed(each, 3) for each in (*reaches, *off_centre, *counts)),
        *(_squashed(each, 20) for each in (x0 - x0.min(), x1.max() - x1, y - y.min(), y.max() - y)),
        *(_squashed(np.abs(each / size - space), 0.04) for each in gaps[:2]),
        *(
            share
            for edge in (x0 - _FLUSH_EMS, x1 + _FLUSH_EMS)
            for share in lines.holding((x0 < edge[:, None]) & (edge[:, None] < x1))
        ),
        *(share for each in (flush[0], flush[1], repeated) for share in lines.holding(each)),
        _squashed(np.log(size), 0.2),
        x0 <= start + _FLUSH_EMS,
        x1 >= end - _FLUSH_EMS,
    ]
    written = np.array([(*_style(each), *_wording(own)) for each, own in zip(snippets, texts, strict=True)], np.float32)

    # A mark of the one, a place of the other, and the distance that tells most.
    relations = [
        *((y, y, scale) for scale in (0.4, 6)),
        (x, x, 8),
        (x1, x0, 0.7),
        (x0, x1, 0.7),
        (end, start, 2),
        (start, end, 2),
        (line, line, 2),
        *((bound, x, 0.5) for bound in (left, right, floor_start, floor_end)),
        *((x, bound, 0.5) for bound in (floor_start, floor_end)),
        *((bound, y, 0.3) for bound in (ceiling, floor, above, beneath)),
        (before, x1, 0.5),
        (after, x0, 0.5),
    ]
    keys = [*(edge / 0.25 for edge in (x0, x1, start, end)), (start + end) / 1.2, x / 2, y / 0.3, y / 3]
    keys += [np.log(size) * 20, floor * 3, left * 3, text, shape]
    return Inputs(
        np.concatenate([np.stack(measures, 1), written], 1, dtype=np.float32),
        np.stack([mark / scale for mark, _, scale in relations], 1, dtype=np.float32),
        np.stack([place / scale for _, place, scale in relations], 1, dtype=np.float32),
        np.stack(keys, 1, dtype=np.float32),
        lines.kinship(),
    )


class _Kinship:
    """What a line's neighbours and its kin show tells a gap between two columns from a space."""

    def __init__(self, line: NDArray[np.int_], flush: NDArray[np.bool_]) -> None:
        self._line, numbers = line, np.arange(line.max() + 1)
        self._members = (line[:, None] == numbers).astype(np.float32)
        counts = np.maximum(self._members.sum(0), 2)
        shared = self._members.T @ self._in_each(flush)
        self._kin = np.minimum(shared, shared.T) / np.maximum(counts[:, None], counts)
        apart = np.abs(numbers[:, None] - numbers)
        self._weights = [each[line] for each in (self._kin**3, (apart > 0) / (1 + apart**2.0))]

    def _in_each(self, pairs: NDArray[np.bool_]) -> Numbers:
        return np.minimum(pairs.astype(np.float32) @ self._members, 1)

    def holding(self, pairs: NDArray[np.bool_]) -> list[Numbers]:
        """For each snippet, the share of its line's kin, and of its neighbours, that hold one of its partners."""
        held = self._in_each(pairs)
        return [(held * weights).sum(1) / (weights.sum(1) + 0.1) for weights in self._weights]

    def kinship(self) -> Numbers:
        return self._kin[self._line][:, self._line]


def _usual_space(snippets: Sequence[Snippet]) -> float:
    """In ems. A gap of just this width was typed, and any other was placed."""
    spaces = [(b.x0 - a.x1) / max(each.phrase.size, 1) for each in snippets for a, b in pairwise(each.words)]
    spaces += [(b.x0 - a.x1) / max(a.phrase.size, 1) for a, b in pairwise(snippets) if a.phrase is b.phrase]
    return Counter(round(each, 2) for each in spaces).most_common(1)[0][0] if spaces else 0


@lru_cache(1 << 14)
def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", text))[:8]


def _squashed(values: NDArray, scale: float) -> NDArray:
    return values / (np.abs(values) + scale)


def _least(values: Numbers, among: NDArray[np.bool_], own: Numbers) -> Numbers:
    return np.minimum(np.where(among, values, np.float32(np.inf)).min(1), own + _FAR_EMS)


def _ruling(rules: Sequence[Box], em: float) -> list[Numbers]:
    """The level rules and the upright ones, each as its place, start and end. Those drawn in pieces are joined."""
    ways: list[dict[int, list[Interval]]] = [defaultdict(list), defaultdict(list)]
    for box in rules:
        x0, y0, x1, y1 = (side / em for side in box)
        upright = y1 - y0 > x1 - x0
        ways[upright][round((x0 + x1 if upright else y0 + y1) / 2 / _FLUSH_EMS)].append(
            (y0, y1) if upright else (x0, x1)
        )
    whole = (
        [(at * _FLUSH_EMS, *stretch) for at in sorted(way) for stretch in merged(way[at], _RULE_JOINT_EMS)]
        for way in ways
    )
    return [np.array([r for r in way if r[2] - r[1] > _SHORTEST_RULE_EMS], np.float32).reshape(-1, 3) for way in whole]


def _nearest_rule(rules: Numbers, origin: Numbers, along: Numbers, step: int) -> Numbers:
    """The first that is met on the way from each origin."""
    found = np.stack([origin + step * _FAR_EMS, along - _FAR_EMS, along + _FAR_EMS])
    if len(rules):
        ways = step * (rules[:, 0] - origin[:, None])
        met = (ways >= 0) & (rules[:, 1] <= along[:, None]) & (along[:, None] <= rules[:, 2])
        found = np.where(met.any(1), rules[np.where(met, ways, np.inf).argmin(1)].T, found)
    return found


def _style(snippet: Snippet) -> tuple[bool, ...]:
    span, offset = snippet.phrase.main, snippet.words[0].start
    for span in snippet.phrase.line.spans:
        if (offset := offset - len(span.text)) < 0:
            break
    return span.bold, span.italic, span.mono, snippet.phrase.line.upright


@lru_cache(1 << 14)
def _wording(text: str) -> tuple[float, ...]:
    """Its shape, and hardly any of its words, so that all languages are served alike."""
    ends = text[0], text[-1]
    return (
        len(text) / (len(text) + 10),
        text.count(" ") / (text.count(" ") + 3),
        *(sum(map(kind, text)) / len(text) for kind in (str.isdigit, str.isupper, str.islower, str.isalpha)),
        *(kind(end) for end in ends for kind in (str.isdigit, str.isupper, str.islower)),
        *(end in signs for end in ends for signs in _SIGNS),
        *(bool(test(text)) for test in (is_value, is_figure, is_sign, is_bullet, has_leader, LONE_MARKER.fullmatch)),
        *(bool(pattern.search(text)) for pattern in _PATTERNS),
    )
