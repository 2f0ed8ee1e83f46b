"""What a stretch of text looks like: a list marker, a value, a dot leader."""

import re
from collections.abc import Sequence

from .wording import CAPTION

BULLETS = "•◦▪▫■□●○‣⁃∙◆◇♦❖➢➤►▶▸✓✔→⇒★・\ue000-\uf8ff"
_LABEL = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
_ENUMERATOR = rf"{_LABEL}[.)]|\({_LABEL}\)|\[\d{{1,3}}\]"
_NEGATIVE = r"[-–]\s+(?:[$€£¥]|[A-Z]{3})? ?[.,]?\d[\d.,' ]*(?:[%$€£¥]|[A-Z]{3})?\s*$"

MARKER = re.compile(rf"(?!{_NEGATIVE})(?:([{BULLETS}✗✘])\s*|([-–*·]|{_ENUMERATOR})\s+)(?=\S)")
LONE_MARKER = re.compile(rf"[{BULLETS}]|{_ENUMERATOR}")
_LONE_BULLET = re.compile(f"[{BULLETS}o·]")
LEADER = re.compile(r"(?: ?[.·…]){4,} ?|…{2,}| \. \.(?: \.)? (?=\d+$)")
_MAY_LEAD = re.compile(r"[.·…] ?[.·…]")
CURRENCY_SIGNS = "$¢£¥\u20a0-\u20bf"
_CURRENCY = (
    r"(?:USD|EUR|GBP|CHF|JPY|CNY|INR|AUD|CAD|NZD|SGD|HKD|SEK|NOK|DKK|PLN|CZK|ZAR|BRL|MXN|AED|Rs\.?|kr\.?|[A-Z]{1,2}\$)"
)
VALUE = re.compile(
    rf"(?:[-–−+(]?{_CURRENCY})?[-–—−+±<>≤≥~(\[{CURRENCY_SIGNS}#*∗†‡\s]*[.,]?\d"
    rf"(?:[-–—−+±×\d.,'’:/%()\[\]{CURRENCY_SIGNS}*∗†‡\s]|[Ee](?=[-−+]\d))*(?:(?:{_CURRENCY}|[a-zA-Z]{{1,2}})\)?)?"
    r"|[-–—−*†‡#.…]{1,3}|\(?(?i:n[./]?a\.?|x)\)?|[✓✔✗✘☐☑☒]"
)
"""A figure with its sign, currency, unit or footnote letter, a tick, or what stands for a missing figure."""
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/](?:19|20)?\d\d)?\W*\w?\W?|\(?[$£€¥%]?['’]?0{3}s?\)?|\(\d\d?\)")
_CURRENCY_SIGN = re.compile(rf"\(?(?:[{CURRENCY_SIGNS}]|{_CURRENCY})\(?")
_MAX_VALUE_CHARACTERS = 40
_NOT_APPLICABLE, _MIN_CHOICES = re.compile(r"(?i)n[./]?a\.?"), 2


def is_value(text: str) -> bool:
    return len(text) < _MAX_VALUE_CHARACTERS and VALUE.fullmatch(text) is not None


def is_figure(text: str) -> bool:
    """A value that can only be data. A year may be a column's head."""
    return is_value(text) and not _YEAR.fullmatch(text)


def is_bullet(text: str) -> bool:
    return _LONE_BULLET.fullmatch(text) is not None


def is_sign(text: str) -> bool:
    """A currency's, which is often set well apart from its amount."""
    return _CURRENCY_SIGN.fullmatch(text) is not None


def values_in(texts: Sequence[str]) -> list[str]:
    """The values among a line's phrases. An "N/A" that ends a line of words is one more choice, as after Yes and No."""
    values = [text for text in texts if is_value(text)]
    is_choice = len(texts) > _MIN_CHOICES and values == [texts[-1]] and _NOT_APPLICABLE.fullmatch(texts[-1])
    return [] if is_choice else values


def is_caption(text: str) -> bool:
    """Whether the text names a table or a figure by its number. A note is none: it may stand among a table's rows."""
    return bool(match := CAPTION.match(text)) and not match[0].rstrip().endswith(":")


def has_leader(text: str) -> bool:
    """Whether the text holds a dot leader. `_MAY_LEAD` goes first because it rules most text out far quicker."""
    return bool(_MAY_LEAD.search(text) and LEADER.search(text))
