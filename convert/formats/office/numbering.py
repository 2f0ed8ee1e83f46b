"""The numbers of clauses and list items: how they are counted, and how they are written.

Number formats go by the names that Word gives them.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from string import ascii_lowercase
from typing import NamedTuple

_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50},
    **{"xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}
_LARGEST_LETTERED = 3999
_PLACEHOLDER = re.compile(r"%(10|[1-9])")
_ONES = re.split(r"\s+", """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""")  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    **{"one": "first", "two": "second", "three": "third", "ve": "fth"},
    **{"eight": "eighth", "nine": "ninth", "ty": "tieth"},
}
_CYRILLIC, _GREEK = "абвгдежзиклмнопрстуфхцчшщыэюя", "αβγδεζηθικλμνξοπρστυφχψω"
_HAN_DIGITS = "〇一二三四五六七八九"


class Level(NamedTuple):
    """How one level of a list is numbered."""

    format: str = "decimal"
    pattern: str = ""
    """The marker, in which `%1` stands for the number of the first level, and so on."""
    start: int = 1
    legal: bool = False
    """The numbers of the levels above are written in digits."""
    restarted_by: int | None = None
    """How many levels, from the first, start this one anew, if not all those above it."""


class Counters:
    """The running numbers of one list."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def count(self, levels: Mapping[int, Level], depth: int, number: int | None = None) -> str:
        """The marker of the next item at this depth, which may have a number of its own."""
        level, numbers = levels.get(depth, Level()), self._numbers
        for above in range(depth):
            numbers.setdefault(above, levels.get(above, Level()).start)
        numbers[depth] = numbers.get(depth, level.start - 1) + 1 if number is None else number
        for below in [each for each in numbers if each > depth]:
            if (limit := levels.get(below, Level()).restarted_by) is None or depth < limit:
                del numbers[below]

        def fill(placeholder: re.Match[str]) -> str:
            named = levels.get(index := int(placeholder[1]) - 1, Level())
            digits = level.legal and named.format != "decimalZero"
            return written(numbers.get(index, named.start), "decimal" if digits else named.format)

        return _PLACEHOLDER.sub(fill, level.pattern).strip()


def written(number: int, format: str) -> str:
    """A number in a format, or in digits if the format is unknown or does not reach so far."""
    if format in ("none", "bullet"):
        return ""
    if format == "decimalZero":
        return f"{number:02}"
    return (_FORMATS[format](number) if format in _FORMATS and 0 < number <= _LARGEST_LETTERED else "") or str(number)


def ordinal(number: int, style: str) -> str:
    """A number as a marker. `style` is `decimal`, or `lower_` or `upper_` and then `alpha` or `roman`."""
    return f"{written(number, style.replace('_alpha', 'Alpha').replace('_roman', 'Roman'))}."


def _roman(number: int) -> str:
    letters = ""
    for numeral, value in _ROMAN.items():
        count, number = divmod(number, value)
        letters += numeral * count
    return letters


def _alphabetic(number: int) -> str:
    """After z come aa and ab."""
    before, index = divmod(number - 1, len(ascii_lowercase))
    return (_alphabetic(before) if before else "") + ascii_lowercase[index]


def _repeated(letters: str, number: int) -> str:
    """After z come aa and bb."""
    rounds, index = divmod(number - 1, len(letters))
    return letters[index] * (rounds + 1)


def _listed(signs: str, number: int) -> str:
    return signs[number - 1 : number]


def _from(first: str, count: int) -> Callable[[int], str]:
    return partial(_listed, "".join(chr(ord(first) + index) for index in range(count)))


def _digits(digits: str, number: int) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _counted(digits: str, powers: str, silent_ones: int, number: int, *, zero: str = "") -> str:
    """East Asian counting. A leading one is left unsaid in numbers of up to `silent_ones` digits."""
    text = ""
    for place, digit in zip(range(len(str(number)) - 1, -1, -1), map(int, str(number)), strict=True):
        silent = digit == 1 and place and len(str(number)) <= silent_ones
        text += ("" if silent else digits[digit]) + powers[place - 1 : place] if digit else "0"
    return re.sub("0+", zero, text.rstrip("0"))


def _words(number: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{_words(number // size)} {name}" + (f" {_words(number % size)}" if number % size else "")
    if number < len(_ONES):
        return _ONES[number]
    return _TENS[number // 10 - 2] + (f"-{_ONES[number % 10]}" if number % 10 else "")


def _ordinal_words(number: int) -> str:
    words = _words(number)
    ending = next(filter(words.endswith, _ORDINAL_ENDINGS), "")
    return words.removesuffix(ending) + _ORDINAL_ENDINGS.get(ending, "th")


def _hebrew(number: int) -> str:
    hundreds, rest = divmod(number, 100)
    tail = {15: "טו", 16: "טז"}.get(rest) or _listed("יכלמנסעפצ", rest // 10) + _listed("אבגדהוזחט", rest % 10)
    return "ת" * (hundreds // 4) + _listed("קרש", hundreds % 4) + tail


_LOWER_CASE: dict[tuple[str, str], Callable[[int], str]] = {
    ("lowerRoman", "upperRoman"): _roman,
    ("lowerAlpha", "upperAlpha"): _alphabetic,
    ("lowerLetter", "upperLetter"): partial(_repeated, ascii_lowercase),
    ("russianLower", "russianUpper"): partial(_repeated, _CYRILLIC),
    ("greekLower", "greekUpper"): partial(_repeated, _GREEK),
}
_FORMATS: dict[str, Callable[[int], str]] = {
    **{lower: write for (lower, _), write in _LOWER_CASE.items()},
    **{upper: lambda number, write=write: write(number).upper() for (_, upper), write in _LOWER_CASE.items()},
    "ordinal": lambda number: f"{number}{_ordinal_words(number)[-2:]}",
    "cardinalText": lambda number: _words(number).capitalize(),
    "ordinalText": lambda number: _ordinal_words(number).capitalize(),
    "numberInDash": "- {} -".format,
    "hex": "{:X}".format,
    "chicago": partial(_repeated, "*†‡§"),
    **dict.fromkeys(
        ("chineseCounting", "chineseCountingThousand", "taiwaneseCounting", "taiwaneseCountingThousand"),
        partial(_counted, _HAN_DIGITS, "十百千", 2, zero="零"),
    ),
    "japaneseCounting": partial(_counted, _HAN_DIGITS, "十百千", 4),
    "japaneseLegal": partial(_counted, "〇壱弐参四伍六七八九", "拾百阡", 0),
    "koreanCounting": partial(_counted, "영일이삼사오육칠팔구", "십백천", 4),
    "chineseLegalSimplified": partial(_counted, "零壹贰叁肆伍陆柒捌玖", "拾佰仟", 0, zero="零"),
    "ideographLegalTraditional": partial(_counted, "零壹貳參肆伍陸柒捌玖", "拾佰仟", 0, zero="零"),
    **dict.fromkeys(
        ("ideographDigital", "taiwaneseDigital", "japaneseDigitalTenThousand", "koreanDigital2"),
        partial(_digits, _HAN_DIGITS),
    ),
    "koreanDigital": partial(_digits, "영일이삼사오육칠팔구"),
    **dict.fromkeys(("decimalFullWidth", "decimalFullWidth2"), partial(_digits, "０１２３４５６７８９")),
    "hindiNumbers": partial(_digits, "०१२३४५६७८९"),
    "thaiNumbers": partial(_digits, "๐๑๒๓๔๕๖๗๘๙"),
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), _from("①", 20)),
    "decimalEnclosedParen": _from("⑴", 20),
    "decimalEnclosedFullstop": _from("⒈", 20),
    "ideographEnclosedCircle": _from("㈠", 10),
    "ideographTraditional": partial(_listed, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": partial(_listed, "子丑寅卯辰巳午未申酉戌亥"),
    "aiueo": _from("ｱ", 44),
    "aiueoFullWidth": partial(_listed, "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨ"),
    "iroha": partial(_listed, "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳ"),
    "irohaFullWidth": partial(_listed, "イロハニホヘトチリヌルヲワカヨタレソツネナラムウ"),
    "ganada": partial(_listed, "가나다라마바사아자차카타파하"),
    "chosung": partial(_listed, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "hebrew1": _hebrew,
    "hebrew2": partial(_listed, "אבגדהוזחטיכלמנסעפצקרשת"),
    "arabicAlpha": partial(_repeated, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_repeated, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    "thaiLetters": partial(_repeated, "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
}
