"""Times that the ISO form would misstate: those with fractions of a second, and spans in minutes or seconds."""

import re

_SECONDS_PER_DAY = 86400
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_ASIDE = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\[\]]*\]', re.IGNORECASE)
_FRACTION = re.compile(r"s\]?\.(0{1,6})", re.IGNORECASE)
_CLOCK = re.compile(r"\[?[hms]{1,2}\]?(?::[ms]{1,2}){0,2}(?:\.0{1,6})?")
_DATE = re.compile(r"(?:[gebraymdhs]|am/pm|b[12]|[^a-z\d#?@])+")
_EASTERN = re.compile("[gebr]|aaa")
_LATEST_DAY = 2958466


def in_western_terms(code: str) -> str:
    """A date by an era or another calendar, or with Asian names or numerals, as one that anydoc knows."""
    first = _bare(code).partition(";")[0]
    is_date = _DATE.fullmatch(first) and (_EASTERN.search(first) or ("[" in code and re.search("[yd]", first)))
    return "yyyy-mm-dd" + " hh:mm:ss" * ("h" in first) if is_date else code


def fraction_digits(code: str) -> int:
    return len(found[1]) if (found := _FRACTION.search(_bare(code))) else 0


def is_stopwatch(code: str) -> bool:
    bare = _bare(code)
    return bool(_CLOCK.fullmatch(bare) and (fraction_digits(code) or bare.startswith(("[m", "[s"))))


def split(value: str, digits: int) -> tuple[int, str] | None:
    """A stored time as whole seconds and the fraction that follows them, or None if it is no time."""
    try:
        days = float(value)
    except ValueError:
        return None
    if not 0 <= days < _LATEST_DAY:
        return None
    seconds, fraction = divmod(round(days * _SECONDS_PER_DAY * 10**digits), 10**digits)
    return seconds, f".{fraction:0{digits}}" if digits else ""


def days(seconds: int) -> str:
    return repr(seconds / _SECONDS_PER_DAY)


def stopwatch(code: str, seconds: int) -> str:
    """Whole seconds in such a format. A unit in brackets counts on past the next larger one."""
    fields: list[str] = []
    for field in _bare(code).partition(".")[0].split(":"):
        unit = field.strip("[]")
        count = seconds // _UNIT_SECONDS[unit[0]]
        fields.append(f"{count if '[' in field else count % (24 if unit[0] == 'h' else 60):0{len(unit)}}")
    return ":".join(fields)


def _bare(code: str) -> str:
    return _ASIDE.sub("", code.replace("\\:", ":").replace("\\.", ".")).partition(";")[0].strip().lower()
