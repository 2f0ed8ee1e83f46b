"""Invented names, dates, amounts and sentences."""

import datetime
from random import Random


def _list(text: str) -> list[str]:
    return text.split(", ")


PLACES = _list(
    "Alder, Bexley, Calloway, Dunmore, Elmstead, Farrow, Glenholm, Harlow, Ivybridge, Juniper, Kestrel, Linden, "
    "Marlow, Norcott, Oakhurst, Pembroke, Quenby, Redfern, Stanmore, Thornton, Upland, Verity, Westcott, Yarrow"
)
TRADES = _list(
    "Bakery, Motors, Energy, Insurance, Stores, Dental, Travel, Supplies, Garage, Market, Logistics, Printing, "
    "Rentals, Opticians, Fitness, Timber"
)
FIRST_NAMES = _list("Amara, Bruno, Chloé, Dmitri, Elena, Farid, Greta, Hugo, Imani, Jonas, Keiko, Luis, Maren, Noor")
LAST_NAMES = _list("Okafor, Lindqvist, Moreau, Tanaka, O'Neill, Novak, Haddad, Müller, Reyes, Whitlock, Banerjee")
GOODS = _list(
    "bracket, cable, valve, gasket, bearing, filter, sensor, panel, coupling, switch, nozzle, clamp, drawer, lamp"
)
QUALITIES = _list("Steel, Brass, Compact, Sealed, Coated, Angled, Insulated, Spare, Outdoor, Reinforced, Modular")
_SUBJECTS = _list(
    "committee, survey team, harbour board, contractor, second study, regional office, auditor, working group, "
    "council, laboratory, operator, review panel"
)
_VERBS = _list("examined, recorded, questioned, compared, approved, measured, revised, described, postponed, funded")
_OBJECTS = _list(
    "the drainage of the lower fields, a plan for the northern crossing, the cost of winter maintenance, "
    "several samples from the estuary, the records of earlier floods, an offer to extend the lease, "
    "the effect of traffic on the old bridge, its long-term staffing needs, the supply of drinking water"
)
_ENDINGS = _list(
    "before the season ended, although the evidence was thin, with help from local volunteers, "
    "after a lengthy public hearing, because the first attempt had failed, without any change to the budget, "
    "while the main road was closed, as the regulations require"
)
_DATES = ["%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%d %b %y", "%Y-%m-%d", "%d.%m.%Y", "%b %d, %Y"]
_NEGATIVES = {
    "minus": "-{}",
    "true minus": "−{}",
    "brackets": "({})",
    "trailing minus": "{}-",
    "CR/DR": "{} DR",
    "credit": "{} CR",
}


class Words:
    """The wording of one document, which keeps to one style of dates and of numbers."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._used: set[str] = set()
        self._dates = rng.choice(_DATES)
        self.day = datetime.date(2021, 1, 1) + datetime.timedelta(rng.randrange(1500))
        self._marks = rng.choices([",.", ".,", " ,", "'."], [12, 4, 2, 1])[0]
        self._currency = rng.choice(["{}", "{}", "{}", "${}", "£{}"] if self._marks == ",." else ["{}", "{}", "{} €"])
        self.negative = rng.choices(list(_NEGATIVES), [5, 1, 2, 1, 2, 0])[0]

    def number(self, value: float, places: int = 2) -> str:
        return f"{value:,.{places}f}".translate(str.maketrans(",.", self._marks))

    def money(self, cents: int, signed: bool = False) -> str:
        """An amount. `signed` marks a credit too, where the style has a mark for one."""
        text = self._currency.format(self.number(abs(cents) / 100))
        if cents < 0:
            return _NEGATIVES[self.negative].format(text)
        return f"{text} CR" if signed and self.negative == "CR/DR" else text

    def cents(self, most_digits: float = 5.5) -> int:
        return int(10 ** self.rng.uniform(2.3, most_digits))

    def date(self, days_later: int = 0) -> str:
        self.day += datetime.timedelta(days_later)
        return self.day.strftime(self._dates)

    def digits(self, count: int) -> str:
        return str(self.rng.randrange(10 ** (count - 1), 10**count))

    def unique(self, *choices: list[str]) -> str:
        """One word of each list, in a combination that this document has not had."""
        while (text := " ".join(map(self.rng.choice, choices))) in self._used:
            pass
        self._used.add(text)
        return text

    def firm(self) -> str:
        return self.unique(PLACES, TRADES)

    def person(self) -> str:
        return self.unique(FIRST_NAMES, LAST_NAMES)

    def street(self) -> str:
        return f"{self.rng.randint(1, 240)} {self.unique(PLACES, ['Road', 'Street', 'Lane', 'Avenue'])}"

    def town(self) -> str:
        return f"{self.unique(PLACES, ['Bay', 'Cross', 'Heath', 'Falls'])} {self.digits(5)}"

    def address(self) -> list[str]:
        more = [self.person()] if self.rng.random() < 0.4 else []
        return [self.firm(), *more, self.street(), self.town()]

    def sentence(self) -> str:
        opening = self.rng.choice(["The", "The", f"In {self.rng.randint(1950, 2024)} the", "Later the", "Even so, the"])
        return f"{opening} {self.unique(_SUBJECTS, _VERBS, _OBJECTS, _ENDINGS)}."
