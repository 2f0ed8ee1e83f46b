"""Whether a hyphen that ended a line belongs to its word. The document's own spelling elsewhere decides."""

import re
from collections import Counter
from itertools import pairwise

from ...contract.page.blocks import LINE_END_HYPHEN, Block, Run
from ...text.wording import CONJUNCTIONS, SHORT_CONJUNCTIONS

_CONTEXT_CHARACTERS = 60
_MAX_WORDS = 300_000
_WORD = re.compile(rf"[^\W\d_]+(?:[-{LINE_END_HYPHEN}][^\W\d_]+)*")
_BREAK = re.compile(rf"(?<![^\W\d_])(-?)([^\W\d_]*){LINE_END_HYPHEN}(?=([^\W\d_]*)(-?))")
_ALWAYS_HYPHENED = frozenset({"self", "well", "non", "cross", "half", "quasi", "third", "high", "long", "full"})
_ENDINGS = frozenset({"ing", "ed", "er", "est", "ly", "ness", "less", "ish", "able", "ment", "ers", "ings"})
_SYLLABLE_LETTERS = 3
_CONJUNCTION = re.compile(rf"(?:({CONJUNCTIONS})\.?|({SHORT_CONJUNCTIONS}))(?:/\w+)? (\w+-\w)?")
_ONE_WORD = re.compile(r"(?:in|on|un|t?here|where)(?:to|of)")


class Spelling:
    def __init__(self) -> None:
        self._words: Counter[str] = Counter()
        self._compounds: Counter[tuple[str, str]] = Counter()

    def learn(self, block: Block) -> None:
        if len(self._words) + len(self._compounds) > _MAX_WORDS:
            return
        text = "".join([run.text for run in block.runs]) or " ".join([cell.text for cell in block.cells])
        words = _WORD.findall(text.lower())
        if "-" in text or LINE_END_HYPHEN in text:
            words = [word for word in words if LINE_END_HYPHEN not in word]
            for parts in (word.split("-") for word in words if "-" in word):
                self._compounds.update(pairwise(parts))
        # A block may open or close with half a word, cut by the end of a column.
        self._words.update(words[text[:1].islower() : len(words) - text.endswith("-")])

    def mend(self, block: Block) -> Block:
        if any(LINE_END_HYPHEN in run.text for run in block.runs):
            return block.but(runs=self._runs(block.runs, found=bool(block.box)))
        if any(LINE_END_HYPHEN in cell.text for cell in block.cells):
            found = bool(block.box)
            cells = (c.but(text=self._text(c.text, found), runs=self._runs(c.runs, found=found)) for c in block.cells)
            return block.but(cells=tuple(cells))
        return block

    def is_suspended(self, left: str, rest: str) -> bool:
        """Whether the hyphen between a word and the text after it stands for an ending left out: "pre- and post-"."""
        match = _CONJUNCTION.match(rest)
        if not match:
            return False
        low, conjunction = left.lower(), match[1] or match[2]
        if low + conjunction in self._words or _ONE_WORD.fullmatch(low + conjunction):
            return False
        are_words = len(conjunction) > 1 and low in self._words and conjunction in self._words
        return bool(match[1] or match[3]) or are_words

    def keeps_hyphen(self, left: str, right: str, *, in_compound: bool = False) -> bool:
        low, high = left.lower(), right.lower()
        joined, hyphened = self._words[low + high], self._compounds[low, high]
        if joined or hyphened:
            return hyphened > joined
        if (told := _keeps_by_its_look(left, right)) is not None:
            return told
        if in_compound:
            # Typesetters break a compound at its own hyphens where they can.
            return low in self._words and (high in self._words or len(high) > _SYLLABLE_LETTERS)
        return all(len(word) > _SYLLABLE_LETTERS and word in self._words for word in (low, high))

    def _runs(self, runs: tuple[Run, ...], *, found: bool) -> tuple[Run, ...]:
        return tuple(
            run.but(text=self._text(run.text, found, literal=run.code)) if LINE_END_HYPHEN in run.text else run
            for run in runs
        )

    def _text(self, text: str, found: bool, *, literal: bool = False) -> str:
        def mended(match: re.Match[str]) -> str:
            before, left, right, after = match.groups()
            if self.is_suspended(left, text[match.end() : match.end() + _CONTEXT_CHARACTERS]):
                return f"{before}{left}- "
            keeps = self.keeps_hyphen(left, right, in_compound=bool(before or after))
            keeps = keeps or (literal and (left + right).lower() not in self._words)
            return before + left + ("-" if keeps else "")

        return (_BREAK.sub(mended, text) if found else text).replace(LINE_END_HYPHEN, "")


def _keeps_by_its_look(left: str, right: str) -> bool | None:
    """None if only the document's own words can tell."""
    if not left or not right or (right[0].isupper() and not (left + right).isupper()):
        return True
    if right.lower() in _ENDINGS:
        return False
    return True if len(left) == 1 or (left.isupper() and right.islower()) or left.lower() in _ALWAYS_HYPHENED else None
