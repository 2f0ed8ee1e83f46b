"""A result's title and language, where its file does not give them or its text says otherwise."""

import re
from collections.abc import Iterable
from itertools import islice

from ..contract.page.about import About
from ..contract.page.result import Page

_PAGES_FOR_LANGUAGE, _CHARACTERS_A_PAGE, _LEAST_LETTERS = 12, 1500, 80


def title_of(declared: About, pages: Iterable[Page]) -> str | None:
    """The file's own, or else a heading that opens its first page."""
    first = [part for page in islice(pages, 1) if page.number == 1 for part in page.parts[:3]]
    return declared.title or next((part.heading for part in first if part.level == 1), None)


def language_of(declared: About, pages: Iterable[Page]) -> str | None:
    """Many files declare the language of their program's menus, so the text decides where it is long enough."""
    sample = " ".join(
        " ".join(part.markdown for part in page.parts if part.kind not in ("code", "formula"))[:_CHARACTERS_A_PAGE]
        for page in islice((page for page in pages if page.parts), _PAGES_FOR_LANGUAGE)
    )
    words = " ".join(re.findall(r"[^\W\d_]{2,}", re.sub(r"<[^>]*>|\]\(\S*\)", " ", sample).lower()))
    if len(words) < _LEAST_LETTERS:
        return declared.language
    from ..caches.language_model import certain_language  # It brings NumPy, which most commands do without.

    found = certain_language(words)
    return declared.language if found in (None, (declared.language or "").lower().partition("-")[0]) else found
