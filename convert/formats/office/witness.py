"""The second witness: every paragraph in the file, found without anydoc, must be among those that anydoc gave."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from . import marks
from .anydoc_blocks import Builder
from .content import Item, Noted, plain
from .package import Element, local

_INVISIBLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\ufeff]")


class Dialect(NamedTuple):
    """Where an XML vocabulary keeps its text, by local names."""

    texts: frozenset[str] | None
    """The only elements whose text counts, if not all those in a paragraph."""
    gaps: Mapping[Any, str]
    """Elements that are not entered, and what stands for each."""


OFFICE_XML = Dialect(
    frozenset(["t"]),
    dict.fromkeys(("del", "moveFrom", "pPr", "rPr"), "")
    | dict.fromkeys(("tab", "ptab", "oMath", "footnoteReference", "endnoteReference"), " ")
    | dict.fromkeys(("br", "cr"), "\n"),
)
OPEN_DOCUMENT = Dialect(
    None,
    dict.fromkeys(("annotation", "tracked-changes", "title-template", "binary-data"), "")
    | dict.fromkeys(("s", "tab", "note-citation", "math"), " ")
    | {"line-break": "\n"},
)


def passages(root: Element, dialect: Dialect = OFFICE_XML) -> list[str]:
    """The text of every paragraph under an element, however it is wrapped, with the marks of its looks."""
    found: list[str] = []

    def gather(parent: Element, pieces: list[str]) -> None:
        mixed = dialect.texts is None
        if parent.text and mixed:
            pieces.append(parent.text)
        for child in parent:
            name = local(child)
            if name in ("p", "h"):
                gather(child, inner := [])
                found.append(marks.PLANTED.sub("", "".join(inner)).strip())
                pieces.append(" ")
            elif dialect.texts and name in dialect.texts and not len(child):
                pieces.append(child.text or "")
            elif name in dialect.gaps:
                pieces.append(dialect.gaps[name])
            elif not (mixed and "svg-compatible" in str(child.tag)):
                gather(child, pieces)
            if child.tail and mixed:
                pieces.append(child.tail)

    gather(root, outside := [])
    found += [] if dialect.texts is None else ["".join(outside).strip()]
    return [text for text in found if marks.unmarked(text).strip()]


def words(text: str) -> list[str]:
    return _INVISIBLE.sub("", marks.unmarked(text)).split()


def recover(builder: Builder, expected: Iterable[str]) -> None:
    """Put each passage that anydoc did not give, wholly or in part, after the one that comes before it."""
    given: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for entry in reversed(builder.heard):
        given["".join(words(entry[0]))].append(entry)
    unmatched, position = [], 0
    for text in expected:
        if twins := given.get("".join(words(text))):
            position = twins.pop()[1]
        else:
            unmatched.append((text, position))
    # A paragraph is also whole if anydoc numbered it, or split it around a text box.
    spare = Counter(word for twins in given.values() for text, _ in twins for word in words(text))
    lost: defaultdict[int, list[Item]] = defaultdict(list)
    for text, position in unmatched:
        wanted = Counter(words(text))
        if all(spare[word] >= count for word, count in wanted.items()):
            spare.subtract(wanted)
        else:
            lost[position].append(plain("paragraph", _INVISIBLE.sub("", text)))
            builder.content.seen[Noted.RECOVERED] += 1
    items = builder.content.items
    items[:] = [*lost[0], *(each for end, item in enumerate(items, 1) for each in (item, *lost.get(end, ())))]
