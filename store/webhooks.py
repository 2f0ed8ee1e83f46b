"""Pending webhooks. Each URL and secret is encrypted, and its key is in Temporal, so neither place alone gives them."""

import base64
import json
from contextlib import suppress
from typing import TYPE_CHECKING

from ..contract.job.webhook import StoredWebhook, Webhook
from .blobs import Blobs

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class Webhooks:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self._prefix = blobs, prefix

    def add(self, message: str, webhook: Webhook, key: str, *, public_only: bool) -> None:
        """One that is there stays, since the workflow that waits to send it may have no key."""
        sealed = _cipher(key).encrypt(json.dumps([webhook.url, webhook.secret]).encode()).decode()
        stored = StoredWebhook(sealed=sealed, public_only=public_only)
        self._blobs.create(self._key(message), stored.model_dump_json(exclude_none=True).encode())

    def get(self, message: str, key: str | None) -> tuple[Webhook, bool] | None:
        """With whether it keeps to public addresses."""
        with suppress(FileNotFoundError):
            stored = StoredWebhook.model_validate_json(self._blobs.get(self._key(message)))
            if stored.sealed and key:
                return Webhook(*json.loads(_cipher(key).decrypt(stored.sealed))), stored.public_only
            if stored.url and stored.secret:
                return Webhook(stored.url, stored.secret), stored.public_only
        return None

    def drop(self, message: str) -> None:
        self._blobs.delete(self._key(message))

    def _key(self, message: str) -> str:
        return f"{self._prefix}/{message}.json"


def _cipher(key: str) -> "Fernet":
    from cryptography.fernet import Fernet  # Most processes never see a webhook.

    return Fernet(base64.urlsafe_b64encode(bytes.fromhex(key)))
