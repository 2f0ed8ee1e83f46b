"""The names in an archive that does not say how they are encoded."""

import re

from ....contract.receipt.stop import Stopped
from ..markup import decoding

_NOT_WESTERN = re.compile(r"[^ -~À-ÖØ-öø-ÿ]|[^ -~]{3}|[^ -~]\\")
_NOT_DECLARED = "the names of its files are in an encoding that it does not name, so name it with --encoding"


class Names:
    def __init__(self, asked: str | None, usual: str) -> None:
        """The `usual` encoding is the format's own. It stands only if it gives what a Western name can be."""
        self._asked, self._usual = asked, usual
        self.doubt: str | None = None

    def of(self, name: bytes) -> str:
        usual = name.decode(self._usual)
        is_western = not (decoding.shows_utf8(name) or _NOT_WESTERN.search(usual))
        try:
            return decoding.decode(name, self._asked, self._usual if is_western else None)
        except Stopped:
            self.doubt = _NOT_DECLARED
            # In Shift-JIS, GBK and Big5 a character may end in the byte of a backslash.
            return re.sub(rb"[\x80-\xff]\\?", lambda own: b"%%%X" % int.from_bytes(own[0]), name).decode()
