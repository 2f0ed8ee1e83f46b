"""Whether a vision model's answer is a page's text."""

import re

_FENCED = re.compile(r"```(?:markdown|md)?\n(.*)\n```", re.DOTALL)
_REFUSAL = re.compile(
    r"\W*(?:(?:i['’]m|i am) (?:\w+ )?(?:sorry|unable|not able|afraid)|sorry\b|i apologi[sz]e|unfortunately,? i\b"
    r"|as an ai\b|i (?:cannot|can not|can['’]t|won['’]t|(?:do not|don['’]t) see))",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?\w[^<>]*>")
_REPEATED = re.compile(r"(.{1,400}?)\1{7,}", re.DOTALL)
_MAX_REFUSAL_CHARACTERS, _MIN_LOOP_LETTERS = 600, 100


def text_in(content: str) -> str:
    """Without the fence that models like to put around a whole answer."""
    text = content.strip()
    return fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) and "```" not in fenced[1] else text


def objection(text: str, finish: str | None, *, refused: bool) -> str | None:
    """Why the answer is no text, as a clause. `finish` is the server's reason for ending it."""
    if refused or finish == "content_filter" or (len(text) < _MAX_REFUSAL_CHARACTERS and _REFUSAL.match(text)):
        return "the vision model refused it"
    if finish != "stop":
        return "the vision model's answer was cut off"
    if not any(map(str.isalnum, _TAG.sub("", text))):
        return "the vision model's answer was empty"
    words = re.sub(r"</?t[dhr][^<>]*>", "|", text) + "\n"
    if any(sum(map(str.isalnum, run[0])) >= _MIN_LOOP_LETTERS for run in _REPEATED.finditer(words)):
        return "the vision model's answer went round in a loop"
    return None
