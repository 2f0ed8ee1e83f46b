"""The numbers that Word shows before clauses, headings and list items. The file holds only the rules for them."""

from collections import defaultdict
from typing import NamedTuple

from ....text import symbols
from ..office.content import BULLET
from ..office.numbering import Counters, Level
from ..office.package import Element, attribute, whole_number
from .word_styles import WordStyles, is_on, value

TICKED_BOXES = ("☑", "☒")
_DEEPEST_LEVEL = 8
_CUSTOM_FORMATS = {"α": "greekLower", "Α": "greekUpper", "01": "decimalZero", "001": "decimalZero"}
"""By the first number of the sample that names each."""


class _WordList(NamedTuple):
    series: str
    """Lists of one definition count on from each other."""
    levels: dict[int, Level]
    restarts: dict[int, int]
    """The numbers at which levels start anew, until their first item takes them."""
    styles: dict[str, int]
    """The level that each paragraph style is tied to."""


class WordNumbering:
    def __init__(self, root: Element | None, styles: WordStyles) -> None:
        self._styles = styles
        self._definitions, self._instances = (
            {attribute(each, f"{name}Id"): each for each in ([] if root is None else root.iterfind(f"{{*}}{name}"))}
            for name in ("abstractNum", "num")
        )
        self._lists: dict[str, _WordList | None] = {}
        self._inherited: dict[str, tuple[str, str]] = {}

    def count(self, paragraph: Element, style: str, tallies: defaultdict[str, Counters]) -> tuple[str, int] | None:
        """A numbered paragraph's marker and depth. Each story has its own `tallies`."""
        own = paragraph.find("{*}pPr/{*}numPr")
        name, level = self._of_style(style)
        if (own is None and not name) or (found := self._list(value(own, "numId", name))) is None:
            return None
        depth = min(whole_number(value(own, "ilvl", level), 0), _DEEPEST_LEVEL)
        marker = tallies[found.series].count(found.levels, depth, found.restarts.pop(depth, None))
        return (marker, depth) if marker else None

    def _of_style(self, name: str) -> tuple[str, str]:
        """The list and the level that a paragraph style gives."""
        if name not in self._inherited:
            lineage = self._styles.lineage(name)
            entries = [style.find("{*}pPr/{*}numPr") for style in lineage]
            key = next(filter(None, (value(entry, "numId") for entry in entries)), "")
            tied = found.styles if (found := self._list(key)) else {}
            levels = (
                str(tied.get(attribute(style, "styleId"), value(entry, "ilvl")))
                for style, entry in zip(lineage, entries, strict=True)
            )
            self._inherited[name] = key, next(filter(None, levels), "0")
        return self._inherited[name]

    def _list(self, key: str) -> _WordList | None:
        if key not in self._lists:
            self._lists[key] = self._resolve(self._instances[key]) if key in self._instances and key != "0" else None
        return self._lists[key]

    def _resolve(self, instance: Element) -> _WordList:
        series = value(instance, "abstractNumId")
        for style in self._styles.lineage(value(self._definitions.get(series), "numStyleLink"))[:1]:
            linked = self._instances.get(value(style.find("{*}pPr/{*}numPr"), "numId"))
            series = value(linked, "abstractNumId", series)
        found = _WordList(series, {}, {}, {})
        defined = self._definitions[series].findall("{*}lvl") if series in self._definitions else []
        for entry in (*defined, *instance.iterfind("{*}lvlOverride/{*}lvl")):
            found.levels[depth := whole_number(attribute(entry, "ilvl"), 0)] = _level(entry)
            found.styles[value(entry, "pStyle")] = depth
        for override in instance.iterfind("{*}lvlOverride/{*}startOverride/.."):
            depth, start = whole_number(attribute(override, "ilvl"), 0), whole_number(value(override, "startOverride"))
            found.restarts[depth] = start
            found.levels[depth] = found.levels.get(depth, Level())._replace(start=start)
        return found


def _level(entry: Element) -> Level:
    named = entry.find(".//{*}numFmt")
    written = _CUSTOM_FORMATS.get(attribute(named, "format").partition(",")[0], attribute(named, "val", "decimal"))
    restart = value(entry, "lvlRestart")
    return Level(
        written,
        _bullet(entry) if written == "bullet" else value(entry, "lvlText"),
        whole_number(value(entry, "start"), 0),
        is_on(entry.find("{*}isLgl")),
        whole_number(restart) if restart else None,
    )


def _bullet(entry: Element) -> str:
    """A box is an answer, and no ornament."""
    sign = symbols.spelled(value(entry, "lvlText"), attribute(entry.find("{*}rPr/{*}rFonts"), "ascii"))
    return sign if sign in TICKED_BOXES else BULLET
