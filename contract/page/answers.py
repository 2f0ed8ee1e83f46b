"""Whether a vision model's answer is a page's text, and what may be told of an endpoint's refusal."""

import json
import re
from typing import Any, cast

_FENCED = re.compile(r"```(?:markdown|md)?\n(.*)\n```", re.DOTALL)
_REASONING_OPENS = re.compile(r"<think(?:ing)?>|\[THINK\]|◁think▷")
_REASONING_CLOSES = re.compile(r"</think(?:ing)?>|\[/THINK\]|◁/think▷")
_WRAPPED = re.compile(r"<answer>(.*)</answer>", re.DOTALL)
_REFUSAL = re.compile(
    r"\W*(?:(?:i['’]m|i am) (?:\w+ )?(?:sorry|unable|not able|afraid)|sorry\b|i apologi[sz]e|unfortunately,? i\b"
    r"|as an ai\b|i (?:cannot|can not|can['’]t|won['’]t|(?:do not|don['’]t) see))",
    re.IGNORECASE,
)
_NATURAL_ENDS = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_TAG = re.compile(r"</?\w[^<>]*>")
_REPEATED = re.compile(r"(.{1,400}?)\1{7,}", re.DOTALL)
_MAX_REFUSAL_CHARACTERS = 600
_MIN_LOOP_LETTERS = 100
_MOST_ROWS_ON_A_PAGE = 120

_CODE = re.compile(r"[A-Za-z_.]{1,60}")
_OPAQUE_WORD = re.compile(r"\S*(?:base64|://|\*\*\*)\S*|(?=\S*\d)\S{16,}|\S{40,}")
"""A piece of the picture, an address, a masked key or the id of a request."""
_OF_CREDENTIALS = (401, 403, 407)
_MOST_REASON_CHARACTERS = 200


def text_in(content: str) -> str:
    """Without the model's reasoning, and without the fence that models like to put around a whole answer."""
    text = _after_reasoning(content.strip())
    return fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) and "```" not in fenced[1] else text


def _after_reasoning(text: str) -> str:
    """Many templates open the reasoning in the prompt. A pair of tags further on is the page's own."""
    while closes := _REASONING_CLOSES.search(text):
        if _REASONING_OPENS.search(text, 1, closes.start()) and not _REASONING_OPENS.match(text):
            return text
        answer = text[closes.end() :].strip()
        text = wrapped[1].strip() if (wrapped := _WRAPPED.fullmatch(answer)) else answer
    return "" if _REASONING_OPENS.match(text) else text


def objection(text: str, finish: str | None, *, refused: bool) -> str | None:
    """Why the answer is no text, as a clause. `finish` is the server's reason for ending it."""
    if refused or finish == "content_filter" or (len(text) < _MAX_REFUSAL_CHARACTERS and _REFUSAL.match(text)):
        return "the vision model refused it"
    if (finish or "").lower() not in _NATURAL_ENDS:
        return "the vision model's answer was cut off"
    if not any(map(str.isalnum, _TAG.sub("", text))):
        return "the vision model's answer was empty"
    words = re.sub(r"</?t[dhr][^<>]*>", "|", text) + "\n"
    if any(_is_loop(run[1], len(run[0]) // len(run[1])) for run in _REPEATED.finditer(words)):
        return "the vision model's answer went round in a loop"
    return None


def _is_loop(piece: str, times: int) -> bool:
    """A table's rows and a receipt's lines may well be equal, as far as a page has room for them."""
    is_row = "|" in piece or ("\n" in piece and any(map(str.isdigit, piece)))
    return sum(map(str.isalnum, piece)) * times >= _MIN_LOOP_LETTERS and (not is_row or times > _MOST_ROWS_ON_A_PAGE)


def error_code(body: bytes) -> str | None:
    """The server's own word for an error, such as `insufficient_quota`."""
    error = _error_in(body)
    words = (error.get(name) for name in ("code", "type"))
    return next((word for word in words if isinstance(word, str) and _CODE.fullmatch(word)), None)


def refusal(status: int, body: bytes, key: str) -> str:
    """As a clause, for a history and a receipt. No model has run, so the message can quote only the request."""
    message = _error_in(body).get("message")
    told = message if isinstance(message, str) and status not in _OF_CREDENTIALS else ""
    words = (told.replace(key, "…") if key else told).split()[:_MOST_REASON_CHARACTERS]
    plain = " ".join(word if word.isprintable() and not _OPAQUE_WORD.match(word) else "…" for word in words)
    reason = ": ".join(filter(None, (f"HTTP {status}", error_code(body), plain[:_MOST_REASON_CHARACTERS])))
    return f"the vision endpoint refused the request ({reason})"


def _error_in(body: bytes) -> dict[str, Any]:
    """OpenAI's shape, or one of those that its imitators give."""
    try:
        found: Any = json.loads(body)
        whole: Any = cast(Any, found[0]) if isinstance(found, list) else found
        error: Any = whole.get("error") or whole.get("detail") or whole
    except (ValueError, LookupError, AttributeError, RecursionError):
        return {}
    return cast(dict[str, Any], error) if isinstance(error, dict) else {"message": error}
