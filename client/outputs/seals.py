"""A receipt and a manifest hold their own digest, since no other file can say whether they have been edited."""

import hashlib
import re
from collections.abc import Iterable, Iterator

BLANK = '"seal": null'
_SEAL = re.compile(rb'"seal": "([0-9a-f]{16})"')


def sealed(pieces: Iterable[str]) -> Iterator[bytes]:
    """The last piece has a blank seal, which is filled."""
    digest, last = hashlib.sha256(), b""
    for piece in pieces:
        yield last
        digest.update(last := piece.encode())
    yield last.replace(BLANK.encode(), f'"seal": "{digest.hexdigest()[:16]}"'.encode())


def is_intact(pieces: Iterable[bytes]) -> bool:
    digest, last = hashlib.sha256(), b""
    for piece in pieces:
        digest.update(last)
        last = piece
    digest.update(_SEAL.sub(BLANK.encode(), last))
    return _SEAL.findall(last) == [digest.hexdigest()[:16].encode()]
