"""Invented wording. The model sees only the shapes of words, so their letters are drawn by lot."""

from collections.abc import Callable
from random import Random
from typing import TypeVar

from .drawing import Type

Maker = Callable[[], str]
_Option = TypeVar("_Option")

_SMALL_WORDS = ["and", "of", "of", "the", "the", "for", "in", "to", "on", "with", "by", "a", "is", "per", "or", "from"]
_MONTHS = ["Jan", "Feb", "March", "April", "May", "June", "Jul", "August", "Sep", "October", "Nov", "December"]
_LOT = Random(0)
_WORDS = ["".join(_LOT.choices("eeettaaooiinnsrhldcumfpgwyb", k=int(_LOT.triangular(3, 13, 5)))) for _ in range(1500)]


class Writer:
    """The habits of one page, and its source of chance."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.type = Type(mono=self.chance(0.08), stretch=rng.uniform(0.78, 1.1), word_space=rng.uniform(0.24, 0.33))
        self.pitch = self.pick(rng.uniform(1.1, 1.3), rng.uniform(1.1, 1.3), rng.uniform(1.0, 1.6))
        self._unspaced = self.chance(0.03)
        self._capitals = self.pick(0.03, 0.05, 0.1, 0.3)
        self._small_words = self.pick(_SMALL_WORDS, _SMALL_WORDS, [word[:3] for word in _WORDS[:20]])
        self._marks = str.maketrans(",.", self.pick(*[",."] * 8, ".,", ".,", " ,", "'."))
        self.currency = self.pick("$", "$", "$", "£", "€", "¥", "R$")
        self.case = self.pick(*[str] * 5, str.title, str.title, str.upper)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, *options: _Option) -> _Option:
        return self.rng.choice(options)

    def spread(self, least: float, most: float) -> float:
        """Each order of size is as likely."""
        return least * (most / least) ** self.rng.random()

    def count(self, least: int, most: int) -> int:
        return int(self.spread(least, most + 1))

    def word(self) -> str:
        return "字" * self.rng.randint(1, 5) if self._unspaced else self.rng.choice(_WORDS)

    def words(self, count: int) -> str:
        found = [self.word().title()]
        for at in range(1, count):
            lot = self.rng.random()
            if lot < 0.3 and at < count - 1 and not self._unspaced:
                found.append(self.rng.choice(self._small_words))
            elif lot > 0.97:
                found.append(self.pick(self.digits(2), self.year(), f"({self.word()})", self.letters(3), "-", "&"))
            else:
                word = self.word() + "," * (lot > 0.92 and at < count - 1)
                found.append(word.title() if self.chance(self._capitals) else word)
        return " ".join(found)

    def label(self, most: int = 4) -> str:
        return self.case(self.words(self.count(1, most)))

    def name(self, most: int = 3) -> str:
        return self.words(self.rng.randint(1, most)).title()

    def short_head(self) -> str:
        """As a program's report has them."""
        one, other = (self.word()[: self.rng.randint(3, 6)].title() for _ in range(2))
        two = self.pick(*[f"{one} {other}"] * 5, f"{one}/{other}", f"{one}/{other} {one}", f"{one}-{self.letters(2)}")
        odd = self.pick("#", "No.", "%", f"{one} #", f"# of {one}", f"*{one}", self.letters(self.count(2, 7)), one[:2])
        return self.pick(one, one, self.word().title(), two, two, odd)

    def prose(self, count: int) -> str:
        sentences = []
        while count > 0:
            sentences.append(self.words(length := min(self.rng.randint(6, 28), count + 2)) + ".")
            count -= length
        return " ".join(sentences)

    def letters(self, count: int) -> str:
        return "".join(self.rng.choices("ABCDEFGHKLMNPRSTUW", k=count))

    def digits(self, count: int) -> str:
        return str(self.rng.randrange(10 ** (count - 1), 10**count))

    def year(self) -> str:
        return str(self.rng.randint(1985, 2030))

    def unit(self) -> str:
        sign = self.currency
        return self.pick("%", "(%)", f"{sign}m", f"{sign}'000", f"({sign})", f"({self.word()})", "(n = 24)", "(kg)")

    def figures(self) -> Maker:
        """Numbers in one form, as those of a column are."""
        order, spread = self.rng.uniform(0, 6.5) * self.pick(1, 1, 0.4), self.pick(0.2, 0.7, 1.5)
        places, comma = self.pick(0, 0, 0, 1, 1, 2, 2, 2, 3, 4), self.pick(",", ",", "")
        money = self.pick(f"{self.currency}#", f"{self.currency}#", f"{self.currency} #", "# €", "USD #")
        odd = self.pick("# ± ~", "#±~", "# (~)", "# (~%)", "#-~", "# - ~", "# [~, ~]", "#/~", "# kg", "# %", "#\n(~)")
        form = self.pick(*["#"] * 7, money, money, "#%", odd)
        negative, falls = self.pick("(#)", "(#)", "-#", "−#", "#-", "# CR"), self.pick(0, 0, 0.1, 0.4)
        missing, gaps = (
            self.pick("-", "–", "—", "n/a", "N/A", "..", "0", "NA", "*", self.name(2)),
            self.pick(0, 0, 0.1, 0.4),
        )
        mark, marks = self.pick("*", "***", " a", " ab", "†", " (1)"), self.pick(*[0] * 8, 0.2, 0.7)

        def number() -> str:
            return f"{10 ** self.rng.gauss(order - 0.5, spread / 2):{comma}.{places}f}".translate(self._marks)

        def figure() -> str:
            if self.chance(gaps):
                return missing
            text = form.replace("#", number()).replace("~", number() if "~" in form else "")
            return (negative.replace("#", text) if self.chance(falls) else text) + mark * self.chance(marks)

        return figure

    def dates(self) -> Maker:
        day = self.pick(
            *("{m:02}/{d:02}/{y}", "{m:02}/{d:02}/{y}", "{m}/{d}/20{y}", "{d:02}.{m:02}.20{y}", "20{y}-{m:02}-{d:02}"),
            *("{d} {name:.3} 20{y}", "{name} {d}, 20{y}", "{m:02}/{d:02}", "{name:.3} {d}", "{name:.3}-{y}", "20{y}"),
        )
        hour = self.pick("{m}:{d:02} PM", "{m}:{d:02} AM", "{m:02}:{d:02}", "{m}p", "{m}:{d:02}:{y}", ":{y}")
        form = self.pick(day, day, day, day, hour, f"{hour}-{hour}", f"{day} {hour}", f"{day} - {day}")
        lot = self.rng.randint
        return lambda: form.format(d=lot(1, 30), m=lot(1, 12), y=lot(10, 29), name=self.pick(*_MONTHS))

    def codes(self) -> Maker:
        size = self.rng.randint(2, 9)
        return self.pick(
            lambda: self.digits(size),
            lambda: self.digits(size + 3),
            lambda: self.letters(min(size, 4)),
            lambda: f"{self.letters(2)}-{self.digits(size)}",
            lambda: f"{self.letters(2)}{self.digits(size)}{self.letters(1)}",
            lambda: f"{self.letters(1)} {self.digits(1 + size // 4)}",
            lambda: ".".join(self.digits(1) for _ in range(2 + size // 4)),
            lambda: f"({self.digits(3)}) {self.digits(3)}-{self.digits(4)}",
            lambda: f"{self.word()}@{self.word()}.com",
            lambda: f"{self.word()}_{self.word()}",
            lambda: "".join(self.pick("-", "-", day) for day in "MTWTFSS"),
            lambda: "".join(self.pick("-", "-", "1") for _ in range(size)),
            lambda: "{} {}{}{}".format(
                self.name(2), self.pick("", "@ ", "- ", "#"), self.digits(self.count(1, 3)), self.pick(*"ap ")
            ).strip(),
        )

    def choices(self) -> Maker:
        names = [self.pick(self.label(2), self.word(), self.letters(2)) for _ in range(self.count(1, 5))]
        ticks = self.pick(["Yes", "No"], ["X", ""], ["✓", "", "✗"], ["•", ""], ["☐", "☒"], ["Y", "N"], ["x", ""])
        options = self.pick(names, names, names, ticks, ["1", "1", "2", "3", "10"], ["1", "", "", "2"])
        return lambda: self.rng.choice(options)

    def values(self) -> Maker:
        return self.pick(self.figures, self.dates, self.codes, self.choices, lambda: self.name, lambda: self.label)()

    def texts(self, most: int) -> Maker:
        """Entries that may take several lines."""
        case, bullet, value = self.pick(str, str, str, self.case), self.pick("•", "-", "1."), self.values()
        return self.pick(
            lambda: case(self.words(self.count(1, most))),
            lambda: case(self.words(self.count(2, most))),
            lambda: self.prose(self.count(3, most)),
            lambda: "\n".join(self.prose(self.count(3, most)) for _ in range(self.count(1, 2))),
            lambda: "\n".join(f"{bullet} {self.words(self.count(1, most // 2))}" for _ in range(self.count(1, 4))),
            lambda: "\n".join(
                f"• {self.words(self.count(3, most // 2 + 2))}" for _ in range(self.count(1, 2 + most // 8))
            ),
            lambda: f"{self.name(4)}\n{self.prose(self.count(3, most))}",
            lambda: self.label(5) + f"\n{self.name(2)}{self.pick(':', '')} {value()}" * self.pick(0, 1, 1, 2),
            lambda: "\n".join(self.name(4) for _ in range(self.count(1, 3))),
        )

    def address(self) -> list[str]:
        lines = [self.name(4), *[self.name(4)] * self.chance(0.4), f"{self.digits(3)} {self.name()}"]
        lines += [f"{self.name(2)}, {self.letters(2)} {self.digits(5)}"]
        lines += [f"{self.name(1)}: ({self.digits(3)}) {self.digits(7)}" for _ in range(self.pick(0, 0, 1, 2))]
        return [*map(self.pick(str, str, str.upper), lines)]
