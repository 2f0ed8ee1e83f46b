"""What a server's answer means. A boundary is an outcome: nothing here leads to a second try."""

import re
from datetime import datetime, timedelta

from ...contract.receipt.stop import Stop, StopReason
from ...contract.request import media
from ...network.retry_after import seconds_asked

PAGE_BYTES = 256 * 1024
"""How much of a web page is examined."""

_DEFAULT_RETRY = timedelta(minutes=1)
_LONGEST_RETRY = timedelta(days=365)

_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]{0,300}\btype=["']?password""", re.IGNORECASE)
_LOGIN_TITLE = re.compile(rb"<title[^<>]{0,80}>[^<]{0,80}\b(log ?in|sign[ -]?in|subscribe)\b", re.IGNORECASE)
_NOT_WORDS = re.compile(rb"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*>", re.IGNORECASE | re.DOTALL)
_MOST_LOGIN_WORDS = 150
_TURNS_AWAY = re.compile(
    rb"\b(?:please|must|to) (?:log|sign)[ -]?[io]n\b|\b(?:log|sign)[ -]?in to\b|session (?:has )?(?:expired|timed out)"
    rb"|access (?:is )?denied",
    re.IGNORECASE,
)
_MOST_NOTICE_WORDS, _MOST_NOTICE_CELLS = 40, 3
_GONE = (StopReason.NOT_FOUND, "has no such document", "Check the URL.")
_BOUNDARIES = {
    401: (StopReason.LOGIN_REQUIRED, "wants a login", "Give your own credentials with --header."),
    402: (StopReason.PAYMENT_REQUIRED, "wants payment", "Get access to the document, then try again."),
    403: (StopReason.DENIED, "refuses access", "Ask its owner for access, or check your --header."),
    404: _GONE,
    410: _GONE,
}

CUT_SHORT = Stop(reason=StopReason.DOWNLOAD_INCOMPLETE, message="The download was cut short. Try again.")
NOT_THE_WEB = Stop(
    reason=StopReason.UNSUPPORTED, message="Only http and https URLs are fetched. Send the file itself instead."
)
PRIVATE_ADDRESS = Stop(
    reason=StopReason.PRIVATE_ADDRESS,
    message="The URL leads to a private, loopback or link-local address, which this service does not fetch. "
    "Upload the file, or start the service with --allow-private-urls.",
)
_LOGIN_PAGE = Stop(
    reason=StopReason.LOGIN_REQUIRED,
    message="The server sent a web page in place of the document, as logins and paywalls do. "
    "Give your own credentials with --header, or download the file in a browser.",
)
SAVED_WEB_PAGE = Stop(
    reason=StopReason.LOGIN_REQUIRED,
    message="The file is a web page in place of the document, as a login or an error leaves it. "
    "Sign in and download it again. To convert the page itself, name it .html.",
)


def status_stop(status: int, retry_after: str | None, now: datetime) -> Stop | None:
    if status in (200, 203):
        return None
    if status == 429 or (status == 503 and retry_after):
        return rate_limited(_retry_at(retry_after, now))
    if status == 206:
        message = "The server sent only a part of the document (HTTP 206). Remove any Range header."
        return Stop(reason=StopReason.DOWNLOAD_INCOMPLETE, message=message)
    reason, what, advice = _BOUNDARIES.get(status, (StopReason.UNREACHABLE, "sent no document", "Try again later."))
    return Stop(reason=reason, message=f"The server {what} (HTTP {status}). {advice}")


def body_stop(head: bytes, tail: bytes, *, named: str, served: str, delimited: bool, moved: bool) -> Stop | None:
    """Whether a body is not the document. `named` and `served` are the suffixes of the URL and the content type."""
    found = media.sniff(head[: media.HEAD_BYTES], served or named)
    if media.looks_like_html(head) or found == media.HTML:
        expected_another = {named, served} & (media.DOCUMENT_SUFFIXES - media.HTML_SUFFIXES - media.PLAIN_SUFFIXES)
        if named in media.EXPORTED_AS_HTML and not moved and b"<table" in head.lower():
            expected_another = expected_another - media.EXPORTED_AS_HTML
        doubted = moved or named not in media.HTML_SUFFIXES
        if found != media.PDF and (expected_another or (doubted and _asks_to_log_in(head))):
            return _LOGIN_PAGE
    # Where only the closed connection marked the end, the file's own end has to. Packages and pictures fail to parse.
    endings = {
        media.PDF: b"%%eof" in tail.lower(),
        media.HTML: b"</html" in tail.lower(),
        media.CSV: tail[-1:] in b"\r\n",
    }
    return None if delimited or endings.get(found, True) else CUT_SHORT


def is_no_export(page: bytes, suffix: str) -> bool:
    """Whether the start of an HTML file with a workbook's or a Word file's suffix is a login or an error page."""
    page = page.replace(b"\0", b"").lower()
    if b"urn:schemas-microsoft-com:office" in page:
        return False
    words = _NOT_WORDS.sub(b" ", page).split()
    if len(words) < _MOST_LOGIN_WORDS and _PASSWORD_FIELD.search(page):
        return True
    if b"<table" not in page and (suffix == ".xls" or (len(words) < _MOST_LOGIN_WORDS and _LOGIN_TITLE.search(page))):
        return True
    brief = len(words) < _MOST_NOTICE_WORDS and page.count(b"<td") <= _MOST_NOTICE_CELLS
    return brief and bool(_TURNS_AWAY.search(b" ".join(words)))


def _asks_to_log_in(page: bytes) -> bool:
    """An article may have a login box beside it. A login page has little else."""
    bare = len(_NOT_WORDS.sub(b" ", page).split()) < _MOST_LOGIN_WORDS
    return bool(_LOGIN_TITLE.search(page) or (bare and _PASSWORD_FIELD.search(page)))


def rate_limited(retry_at: datetime) -> Stop:
    message = f"The server limits its rate, and will not be asked again before {retry_at:%Y-%m-%d %H:%M:%S} UTC."
    return Stop(reason=StopReason.RATE_LIMITED, message=f"{message} Try again then.", retry_at=retry_at)


def _retry_at(header: str | None, now: datetime) -> datetime:
    if (seconds := seconds_asked(header, now)) is None:
        return now + _DEFAULT_RETRY
    return now + timedelta(seconds=min(seconds, _LONGEST_RETRY.total_seconds()))
