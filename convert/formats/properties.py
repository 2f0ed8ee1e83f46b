"""A file's own title, author, dates and language, without what programs fill in by themselves."""

import re
from contextlib import suppress
from datetime import datetime

from ...contract.page.about import MOST_CHARACTERS, About

_FILLER = re.compile(
    r"untitled.{0,12}|unknown|anonymous|\(\w+\)|(?:microsoft|powerpoint) (?:word|excel|powerpoint|presentation)\b.*"
    r"|slide \d+|(?:document|presentation|book)\d*|.*\.(?:docx?|xlsx?|pptx?|pdf|dvi|tex|indd|qxd|rtf|odt|txt|html?)",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8}){0,3}")
_EARLIEST_YEAR = 1602
"""Windows counts from 1601, and gives that for a date that was never set."""


def about_of(
    title: str | None = None,
    author: str | None = None,
    created: str | None = None,
    modified: str | None = None,
    language: str | None = None,
) -> About:
    """The dates are in any form of ISO 8601."""
    tag = (language or "").strip().replace("_", "-")
    return About(
        title=_name(title),
        author=_name(author),
        created=_date(created),
        modified=_date(modified),
        language=tag if _LANGUAGE.fullmatch(tag) else None,
    )


def _name(text: str | None) -> str | None:
    text = " ".join("".join(each if each.isprintable() else " " for each in (text or "")[:MOST_CHARACTERS]).split())
    return text if text and not _FILLER.fullmatch(text) else None


def _date(text: str | None) -> str | None:
    with suppress(ValueError):
        date = datetime.fromisoformat(text := (text or "").strip())
        if date.year >= _EARLIEST_YEAR:
            return date.isoformat(timespec="seconds") if len(text) > len("YYYY-MM-DD") else date.date().isoformat()
    return None
