"""The markers of an HTML list's items, and the choice of a `<select>`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ....contract.page.blocks import Block
from ..office.content import BULLET
from ..office.numbering import written
from ..office.package import whole_number
from .generated import NUMBERINGS
from .html_table import HtmlItem


class HtmlList:
    def __init__(self, depth: int, tag: str = "ul", attributes: Mapping[str, str] = {}, style: str = "") -> None:
        self.depth, self._step = depth, -1 if "reversed" in attributes else 1
        self._format = _format(style, attributes, "decimal" if tag == "ol" else "bullet")
        self._unmarked = "none" in style.split()
        self._number = whole_number(attributes.get("start"))
        self._counts_down_to_one = self._step < 0 and "start" not in attributes
        self._places: list[tuple[list[HtmlItem], int, int]] = []
        self._marker: str | None = None

    def start_item(self, attributes: Mapping[str, str], style: str, generated: str) -> None:
        """What CSS sets before an item follows its number, or takes the place of a marker that it lacks."""
        number = whole_number(attributes.get("value"), self._number)
        self._counts_down_to_one &= "value" not in attributes
        self._number = number + self._step
        own = _marker(number, _format(style, attributes, self._format))
        unmarked = own == BULLET or self._unmarked or "none" in style.split()
        self._marker = (generated if unmarked else f"{own} {generated}") if generated else own

    def take_marker(self, items: list[HtmlItem]) -> str | None:
        """For the block that is added to these next, if it is the item's first."""
        marker, self._marker = self._marker, None
        if marker and self._counts_down_to_one:
            self._places.append((items, len(items), self._number))
        return marker

    def end(self) -> None:
        for items, at, number in self._places if self._counts_down_to_one else ():
            if at < len(items) and isinstance(block := items[at], Block):
                items[at] = block.but(marker=_marker(number - self._number + 1, self._format))


def _format(style: str, attributes: Mapping[str, str], otherwise: str) -> str:
    return next(
        (NUMBERINGS[each] for each in (*style.split(), attributes.get("type")) if each in NUMBERINGS), otherwise
    )


def _marker(number: int, format: str) -> str:
    return BULLET if format == "bullet" else f"{written(number, format)}."


@dataclass
class Menu:
    """A `<select>`, which shows only what is chosen."""

    multiple: bool
    options: list[tuple[bool, list[str]]] = field(default_factory=list)

    def value(self) -> str:
        chosen = [text for selected, text in self.options if selected]
        if not self.multiple:
            chosen = chosen[-1:] or [text for _, text in self.options[:1]]
        return ", ".join("".join(text).strip() for text in chosen)
