"""API keys, each of which stands for one tenant."""

import hashlib
import hmac
import re

from ...contract.request.request import TENANT_PATTERN

_LEAST_CHARACTERS = 16
_ENTRY = re.compile(rf"({TENANT_PATTERN})\s*:\s*([!-~]{{{_LEAST_CHARACTERS},}})")


class Keys:
    def __init__(self, text: str) -> None:
        """`TENANT:KEY` entries, parted by commas or lines. An error names an entry's place, and never its text."""
        self._tenants: dict[bytes, str] = {}
        lines = (line for line in text.splitlines() if not line.lstrip().startswith("#"))
        entries = filter(None, (entry.strip() for line in lines for entry in line.split(",")))
        for number, entry in enumerate(entries, 1):
            if not (match := _ENTRY.fullmatch(entry)):
                raise ValueError(
                    f"entry {number} is not TENANT:KEY, with a tenant of lower-case letters, digits, - and _, "
                    f"and a key of at least {_LEAST_CHARACTERS} characters"
                )
            if self._tenants.setdefault(_digest(match[2]), match[1]) != match[1]:
                raise ValueError(f"entry {number} has the key of another tenant")
        if not self._tenants:
            raise ValueError("it holds no key")

    @property
    def tenants(self) -> set[str]:
        return set(self._tenants.values())

    def tenant_of(self, authorization: str) -> str | None:
        """Digests are compared, and all of them, so the time taken tells nothing of a key or its length."""
        scheme, _, key = authorization.partition(" ")
        given = _digest(key.strip())
        matches = [tenant for digest, tenant in self._tenants.items() if hmac.compare_digest(digest, given)]
        return matches[0] if matches and scheme.lower() == "bearer" else None


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
