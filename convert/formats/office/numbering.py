"""The marker of a numbered list's item."""

from string import ascii_lowercase

_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50},
    **{"xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}
_LARGEST_LETTERED = 3999


def ordinal(number: int, style: str) -> str:
    """A number as a marker. `style` is `decimal`, or `lower_` or `upper_` and then `alpha` or `roman`."""
    if style == "decimal" or not 0 < number <= _LARGEST_LETTERED:
        return f"{number}."
    letters = ""
    if style.endswith("roman"):
        for numeral, value in _ROMAN.items():
            count, number = divmod(number, value)
            letters += numeral * count
    while number:
        number, index = divmod(number - 1, len(ascii_lowercase))
        letters = ascii_lowercase[index] + letters
    return f"{letters.upper() if style.startswith('upper') else letters}."
