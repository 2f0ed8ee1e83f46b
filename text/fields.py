"""A label with its value, as a form or a letter's head has them."""

import re

from .markers import is_sign
from .wording import CAPTION

_LABEL = r"[^\W\d_](?:[^:：,;!?\n]{0,48})"
_FIELD = re.compile(rf"({_LABEL}) ?(?::\s+|：\s*)(\S.*)")
_ONLY_LABEL = re.compile(rf"({_LABEL}) ?[:：]")
_MOST_LABEL_WORDS, _MOST_VALUE_WORDS = 6, 12


def label_in(text: str) -> str | None:
    """If the text is a label and its colon, and nothing else."""
    found = _ONLY_LABEL.fullmatch(text)
    return found[1].strip() if found and len(found[1].split()) <= _MOST_LABEL_WORDS else None


def is_answer(text: str) -> bool:
    """What follows a label is none if it is the next label, a line to write on, or a currency without its amount."""
    return bool(text.strip("_.… ")) and not (text.endswith(":") or is_sign(text) or field_in(text))


def field_in(line: str) -> tuple[str, str] | None:
    """The label and the value, unless the line is a sentence or a note, or holds a second label."""
    found = _FIELD.fullmatch(line.strip())
    if not found or CAPTION.match(line) or found[1][0].islower() or ": " in f"{found[2]} " or not is_answer(found[2]):
        return None
    label, value = found[1].strip(), found[2]
    words = len(value.split())
    is_sentence = words > _MOST_VALUE_WORDS or (words > _MOST_LABEL_WORDS - 2 and value[-1] in ".,;?!")
    return None if is_sentence or len(label.split()) > _MOST_LABEL_WORDS else (label, value)
