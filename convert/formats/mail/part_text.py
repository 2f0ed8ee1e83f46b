"""The text of one MIME part, in the charset and the line form that it declares."""

import re
from email.message import MIMEPart

from w3lib.encoding import html_body_declared_encoding

from ....contract.receipt.stop import Stopped, StopReason
from ..markup import decoding

_FLOWED_LINE = re.compile(r"(>*) ?(.*)", re.DOTALL)
NOT_DECLARED = "its text is in an encoding that it does not name, so name it with --encoding"
_NOT_AS_DECLARED = "some of its bytes are not in the encoding that it names"


def charset_of(part: MIMEPart) -> str | None:
    """Mailers name ASCII by default, whatever the text."""
    declared = part.get_content_charset()
    return decoding.codec_of(declared) if declared and declared != "us-ascii" else None


def text_of(part: MIMEPart, data: bytes, asked: str | None) -> tuple[str, str | None]:
    """With a doubt, if some bytes are no characters. That does not stop the mail, whose members are still read."""
    declared, is_page, doubt = charset_of(part), part.get_content_type() == "text/html", None
    try:
        text = decoding.decode_page(data, asked) if is_page and not declared else decoding.decode(data, asked, declared)
    except Stopped as stopped:
        if stopped.stop.reason != StopReason.UNKNOWN_ENCODING:
            raise
        declared = declared or (html_body_declared_encoding(data) if is_page else None)
        text, doubt = data.decode(declared or "utf-8", "replace"), _NOT_AS_DECLARED if declared else NOT_DECLARED
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return text, doubt


def _unflowed(text: str, *, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    lines: list[tuple[str, list[str]]] = []
    goes_on = False
    for line in re.split(r"\r?\n", text):
        quotes, words = _FLOWED_LINE.findall(line)[0]
        if not (goes_on and quotes == lines[-1][0] and words not in ("", "-- ")):
            lines.append((quotes, []))
        goes_on = words.endswith(" ") and words != "-- "
        lines[-1][1].append(words[:-1] if goes_on and delete_space else words)
    return "\n".join(f"{quotes} {''.join(parts)}" if quotes else "".join(parts) for quotes, parts in lines)
