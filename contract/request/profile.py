"""The quality that a request declares: its routes, its languages and the fallbacks that it allows."""

import codecs
import re
from enum import StrEnum
from typing import Literal

from pydantic import Field, field_validator

from ..limits import MAX_PLUGINS
from ..model import Frozen

ProfileName = Literal["standard", "fast", "ocr"]
Cause = Literal["content", "deadline"]


class Fallback(StrEnum):
    """A lesser route than the one that the profile declares."""

    PLAIN_TEXT = "plain_text"
    REDUCED_RESOLUTION = "reduced_resolution"
    EMBEDDED_OCR = "embedded_ocr"
    QUICK_TEXT = "quick_text"
    QUICK_OCR = "quick_ocr"
    VISION_UNCONFIRMED = "vision_unconfirmed"
    REVIEWED = "reviewed"

    @property
    def cause(self) -> Cause:
        return "deadline" if self in (Fallback.QUICK_TEXT, Fallback.QUICK_OCR) else "content"


class Reading(Frozen):
    """All that a converter may know of a request. Requests that agree here share their checkpoints."""

    name: ProfileName = "standard"
    lang: str = "eng"
    """Tesseract's language codes, joined by `+`."""
    encoding: str | None = None
    """The encoding of a text file that does not declare its own."""
    keep_hidden: bool = False
    """Text that a viewer does not show is kept, marked as hidden."""
    plugins: tuple[str, ...] = ()
    """The parts from other packages that join the plan."""

    @field_validator("plugins")
    @classmethod
    def _plugin_names(cls, plugins: tuple[str, ...]) -> tuple[str, ...]:
        if len(plugins) > MAX_PLUGINS or not all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", n) for n in plugins):
            raise ValueError(f"give up to {MAX_PLUGINS} names, each of letters, digits, `_`, `.` and `-`")
        return tuple(dict.fromkeys(plugins))

    @field_validator("lang")
    @classmethod
    def _language_codes(cls, lang: str) -> str:
        codes = re.split(r"[+,]", lang.replace(" ", ""))
        if len(lang) > 200 or not all(re.fullmatch(r"(script/)?[A-Za-z][A-Za-z_]*", code) for code in codes):
            raise ValueError(f"{lang!r} is not a list of Tesseract languages, such as eng or deu+fra")
        return "+".join(dict.fromkeys(codes))

    @field_validator("encoding")
    @classmethod
    def _codec_name(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding, such as cp1252 or shift_jis") from None
        return codecs.lookup(encoding).name


class Profile(Reading):
    max_fallback: float = Field(default=0.1, ge=0, le=1)
    """The share of pages that content may send down a lesser route. Any share above 0 allows one page."""
    degrade_on_deadline: bool = False
    vision: str | None = Field(default=None, pattern=r"^[!-~]{1,200}$")
    """The model that is asked about doubtful pages, at the endpoint that the workers have."""

    @property
    def reading(self) -> Reading:
        return Reading(**{name: getattr(self, name) for name in Reading.model_fields})

    def fallback_allowance(self, pages: int) -> int:
        return max(1, int(self.max_fallback * pages + 1e-9)) if self.max_fallback else 0
