"""On a typewritten page, monospaced type is no sign of code."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..page.page_text import Line

_CODE_SIGNS = re.compile(r"=(?! [-−]?\d)|[<>{}_\\\[\];#|]|\w\(")
_MAX_PROPORTIONAL_CHARACTERS, _MIN_MONO_RATIO, _MAX_CODE_SIGN_SHARE = 300, 9, 0.008


def is_typewritten(lines: Sequence[Line]) -> bool:
    other = sum([len(span.text) for line in lines for span in line.spans if not span.mono])
    if other > _MAX_PROPORTIONAL_CHARACTERS:
        return False
    typed = "".join([span.text for line in lines for span in line.spans if span.mono])
    is_code = len(_CODE_SIGNS.findall(typed)) > _MAX_CODE_SIGN_SHARE * len(typed)
    return len(typed) >= _MIN_MONO_RATIO * other and not is_code


def untyped(lines: Sequence[Line]) -> list[Line]:
    return [replace(line, spans=[replace(span, mono=False) for span in line.spans]) for line in lines]
