"""What the wording of a line at a page's edge says of it: a page number, a publisher's stamp, or content."""

import re
from collections.abc import Iterator

from ...text.wording import CAPTION_WORDS, DIVISION_WORDS

_ROMAN = r"(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_WORD = r"(?:page|pg\.?|p\.|seite|página|pagina|side|sida|strona|стр\.?|страница)"
_OUT_OF = r"\s*(?:/|of|von|de|sur|van|di|из)\s*\d{1,5}"
PAGE_NUMBER = re.compile(
    rf"[-–—\[(|•·\s]*(?:{_PAGE_WORD}\s*)?(?:(?:[a-z]{{1,2}}|\d{{1,2}})\s?[-–]\s?(?!\d{{4}}))?(\d{{1,5}}|{_ROMAN})"
    rf"(?:{_OUT_OF})?[-–—\])|•·\s]*|第\s*\d+\s*[页頁].{{0,10}}",
    re.IGNORECASE,
)
NAMES_PAGE = re.compile(rf"\b{_PAGE_WORD}\s*(\d{{1,5}})(?:{_OUT_OF})?\b", re.IGNORECASE)
_PAGE_COUNTER = re.compile(rf"(\b(?:{_PAGE_WORD}|sheet|folio|blatt)\W?[a-z]{{0,3}}\W{{0,4}})(\d{{1,9}})", re.IGNORECASE)
OUTCOME = re.compile(
    r"[^:]{0,30}\b(?:status|total|balance|amount|due|paid|result)\b[^:]{0,20}(?::\s*\S|\d[.,]\d\d\b)"
    r"|(?:paid(?: in full)?|unpaid|overdue|void|cancell?ed|approved|rejected)$",
    re.IGNORECASE,
)
"""A total or a status, which is the page's own even where the next page has the same."""
FIELD = re.compile(r"([^\d:]{2,40}):\s+(\S.*)")
SALUTATION = re.compile(r"(?:Dear|Sehr geehrter?|Madame|Monsieur|Estimad[oa]s?|Gentile|Geachte|To whom it may)\b")
_END_NUMBER = re.compile(r"^(\d{1,4})\s|(?<![:#.,])\s(\d{1,4})$")
LABEL = re.compile(
    r"(?:\b(?:no|nr|number|id|ref|invoice|order|receipt|ticket|voucher|account|cheque|rechnung|facture|factura)\.?|#)$",
    re.IGNORECASE,
)
"""The number after it counts something other than pages."""
OPEN_LABEL = re.compile(r"[:：=]$|^[^\d.]{0,30}\b(?:total|balance|amount|due)\b[^\d.]{0,30}$", re.IGNORECASE)
"""What follows it is its value."""
BARE_LABEL = re.compile(r"[^\W\d_]{2}[^\d.@=]{0,40}")
"""A few words with no figure, which end no sentence."""
IMPRINT = re.compile(
    r"downloaded (?:from|by|on)|download date|published by|all rights reserved|©|\bcopyright \(?c?\)? ?\d{4}|\bdoi\b"
    r"|^arxiv:\d|\bissn\b|\bvol(?:ume|\.)\s*\d+\W+(?:issue|no|number|pp)\b|^rev(?:ision|\.):? ?[\d.]+$|\bet al\."
    r"|^(?:https?://|www\.)\S+$|\| *www\.\S+$",
    re.IGNORECASE,
)
MONEY = re.compile(r"[$€£¥] ?\d|\d ?[€£]|\d,\d{3}\.\d\d\b|\b(?:IBAN|VAT|EUR|USD|GBP)\b|\b[A-Z]{2}\d\d(?: ?\w{4}){3}")
PARTICULARS = re.compile(r"[\d:@]")
"""An amount, a date, an identifier or a labelled value has one of these."""
CONTENT = re.compile(
    rf"(?:{CAPTION_WORDS}|source|notes?|question|step|item|(?:sub|grand )?total|amount|balance)\b"
    r"|(?:carried|brought) forward|[*†‡]|.*:$|[\[(]\D*[\])]$",
    re.IGNORECASE,
)
"""Lines that belong to their page, however often they come back to the same place."""
_DIVISION = re.compile(rf"^(?:{DIVISION_WORDS})\s+(?:\d+|[a-z]|[ivxl]+)\b(?=\W+\w)", re.IGNORECASE)
_MIN_CAPITALS_RATIO, _STAMP_OPENING_WORDS = 4, 16


def numbers(text: str) -> Iterator[tuple[int, str]]:
    """Each number that could be the page's, with the rest of the line."""
    if (alone := PAGE_NUMBER.fullmatch(text)) and (alone[1] or "").isdecimal():
        yield int(alone[1]), ""
        return
    for match in [*NAMES_PAGE.finditer(text)] or _END_NUMBER.finditer(text):
        if match.re is NAMES_PAGE or not LABEL.search(text[: match.start()]):
            yield int(match[match.lastindex or 0]), text[: match.start()] + text[match.end() :]


def is_a_stamp(text: str) -> bool:
    """Whether it is a publisher's line, and not a longer text that merely ends in one."""
    return bool(match := IMPRINT.search(text)) and len(text[: match.start()].split()) <= _STAMP_OPENING_WORDS


def counted_from(text: str, page: int) -> str:
    """The text with each number that counts pages given as its distance from this page. A stamp may have several."""
    return _PAGE_COUNTER.sub(lambda match: f"{match[1]}{int(match[2]) - page:+}", text)


def could_be_page(text: str) -> bool:
    """Whether a number that no other page confirms may be a page number: it is not a year, a range or a code."""
    return not re.search(r"(?<!\d)(?:19|20)\d\d|\d{5}|\d\d\s?[-–]\s?\d\d|[A-Za-z]{2}\s?[-–]\s?\d", text)


def title_of(text: str) -> str:
    """The letters of a title without "Chapter 3" or the like, so that a heading and its running title are equal."""
    return "".join(filter(str.isalpha, _DIVISION.sub("", text))).casefold()


def words_of(text: str) -> str:
    """The text's words in lower case, each with a space after it, so that a prefix matches whole words only."""
    return " ".join(re.findall(r"\w+", text.casefold())) + " "


def has_figures(title: str) -> bool:
    """Whether the title has digits other than the number of its chapter or section."""
    return any(map(str.isdigit, _DIVISION.sub("", title.strip()).lstrip("0123456789. ")))


def is_mostly_capitals(text: str) -> bool:
    return sum(map(str.isupper, text)) > _MIN_CAPITALS_RATIO * sum(map(str.islower, text))
