"""The map from a scrape's keyed hash to its job, which every `serve` process on the store shares."""

import secrets

from pydantic import ValidationError

from ..contract.errors import NewerRelease
from ..contract.receipt.resumption import Resumption
from .blobs import Blobs

_SECRET_BYTES = 32


class Resumptions:
    def __init__(self, blobs: Blobs, prefix: str, *, secret: str) -> None:
        self._blobs, self._prefix, self._secret = blobs, prefix, secret

    def secret(self) -> bytes:
        """Made by whichever process first needs it."""
        try:
            return self._blobs.get(self._secret)
        except FileNotFoundError:
            self._blobs.create(self._secret, secrets.token_bytes(_SECRET_BYTES))
            return self._blobs.get(self._secret)

    def names(self) -> list[str]:
        return self._blobs.names(self._prefix)

    def get(self, key: str) -> Resumption | None:
        try:
            return Resumption.model_validate_json(self._blobs.get(f"{self._prefix}/{key}"))
        except (FileNotFoundError, ValidationError, NewerRelease):
            return None

    def put(self, key: str, resumption: Resumption) -> None:
        self._blobs.put(f"{self._prefix}/{key}", resumption.model_dump_json().encode())

    def delete(self, key: str) -> None:
        self._blobs.delete(f"{self._prefix}/{key}")
