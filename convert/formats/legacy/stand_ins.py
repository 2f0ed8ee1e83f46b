"""Symbols and fields in a Word 97-2003 document, which anydoc would misread or drop.

The text may have one byte for a character, and no offset may move. So each is written as a letter that the document
does not use, and put in its place afterwards.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from struct import error

from ..office.content import MARKS, Content, Noted
from ..ooxml.word_fields import CHOICE, Fields

_BARE_FIELD = re.compile("\x13([^\x13\x14\x15]*)\x14?\x15")
_LETTERS = bytes([*range(0xC0, 0xD7), *range(0xD8, 0xF7), *range(0xF8, 0x100)]).decode("latin-1")
_ERASED = "\xad"


class StandIns:
    def __init__(self, used: str, content: Content) -> None:
        self._free, self._content = sorted(set(_LETTERS) - set(used)), content
        self._letters: dict[str, str] = {}
        self._fields = Fields()

    def of(self, text: str) -> str:
        if text not in self._letters and not self._free:
            self._content.seen[Noted.SYMBOL] += 1
            return "?"
        return self._letters.get(text) or self._letters.setdefault(text, self._free.pop())

    def for_fields(self, text: str, answer_at: Callable[[int], str | None]) -> str:
        """With what each field shows that has no saved result, in as many characters."""

        def written(field: re.Match[str]) -> str:
            shown = self._fields.shown(field[1])
            if is_choice := CHOICE.search(field[1]):
                shown = None
                with suppress(error, ValueError):
                    shown = answer_at(field.start(1) + field[1].index("\x01"))
            if shown == "" or (shown is None and "\x14" in field[0] and not is_choice):
                return field[0]
            self._content.seen[Noted.FIELD] += shown is None
            shown = shown or MARKS[Noted.FIELD]
            fits = shown.isascii() and len(shown) <= len(field[0])
            return (shown if fits else self.of(shown)).ljust(len(field[0]), _ERASED)

        return _BARE_FIELD.sub(written, text)

    def table(self) -> dict[int, str]:
        return {ord(letter): text for text, letter in self._letters.items()}
