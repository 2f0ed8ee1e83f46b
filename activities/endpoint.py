"""Where a worker's vision model is, and how it is asked."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..contract.errors import StackError
from ..contract.models import VISION_KEY_VARIABLE, VISION_URL_VARIABLE
from ..store.location import count_setting

_PROMPT = (
    "Transcribe this page as Markdown, in reading order, with tables as Markdown tables. Copy every word, number and "
    "sign as it is written. Write [unreadable] for what you cannot read. Add nothing and leave nothing out."
)
_PARAMETERS_VARIABLE = "UNABRIDGED_VISION_PARAMETERS"
_OURS_TO_SET = ("model", "messages", "stream")


@dataclass(frozen=True)
class VisionEndpoint:
    url: str
    key: str = field(default="", repr=False)
    concurrency: int = 4
    seconds: float = 300
    prompt: str = _PROMPT
    parameters: dict[str, Any] = field(default_factory=dict)
    """More fields of the request. None is sent unasked, since each is refused by some model."""

    @classmethod
    def from_environment(cls) -> "VisionEndpoint | None":
        if not (url := os.environ.get(VISION_URL_VARIABLE)):
            return None
        key = os.environ.get(VISION_KEY_VARIABLE, "").strip()
        if not (url.startswith(("http://", "https://")) and key.isascii() and key.isprintable()):
            raise StackError(
                f"{VISION_URL_VARIABLE} is a URL such as http://localhost:8000/v1, and its key is one line."
            )
        return cls(
            url.rstrip("/").removesuffix("/chat/completions"),
            key,
            count_setting("UNABRIDGED_VISION_CONCURRENCY") or cls.concurrency,
            count_setting("UNABRIDGED_VISION_SECONDS") or cls.seconds,
            os.environ.get("UNABRIDGED_VISION_PROMPT") or _PROMPT,
            _parameters(os.environ.get(_PARAMETERS_VARIABLE) or "{}"),
        )


def _parameters(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(given := json.loads(text), dict) and given.keys().isdisjoint(_OURS_TO_SET):
            return given
    raise StackError(
        f'{_PARAMETERS_VARIABLE} is a JSON object such as {{"temperature": 0}}, with none of {", ".join(_OURS_TO_SET)}.'
    )
