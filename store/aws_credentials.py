"""AWS credentials as botocore finds them, except that a machine's own role is asked for only on request."""

# botocore has no type annotations.
# pyright: basic

import os
from typing import Any

from minio.credentials.credentials import Credentials
from minio.credentials.providers import EnvAWSProvider, Provider

ROLE_VARIABLE = "UNABRIDGED_AWS_ROLE"
NO_ROLE = "NoRoleCredentials"
NO_PROFILE = "NoProfileCredentials"

_OF_THE_MACHINE = ("assume-role-with-web-identity", "container-role", "iam-role")
_ASSUMED = "assume-role"
_OF_A_FILE = "shared-credentials-file"


class NoCredentials(Exception):
    def __init__(self, code: str) -> None:
        self.code = code


def provider() -> Provider | None:
    """None if there are none to be had, which a public bucket allows."""
    as_role = os.environ.get(ROLE_VARIABLE) == "1"
    # botocore would take these first too, and costs a third of a second in every process that loads it.
    if os.environ.get("AWS_ACCESS_KEY_ID") and not as_role:
        return EnvAWSProvider()
    chain = _Chain(as_role=as_role)
    return chain if as_role or chain.names_any() else None


class _Chain(Provider):
    def __init__(self, *, as_role: bool) -> None:
        self._as_role = as_role
        self._resolver: Any = None
        self._found: Any = None

    def names_any(self) -> bool:
        """A profile that fails counts, so that its requests fail and are not sent unsigned."""
        try:
            return self._current() is not None
        except Exception:
            return True

    def retrieve(self) -> Credentials:
        try:
            keys = self._current().get_frozen_credentials()
            return Credentials(keys.access_key, keys.secret_key, keys.token)
        except Exception:  # They are of many kinds, and may quote what a credential process printed.
            raise NoCredentials(NO_ROLE if self._as_role else NO_PROFILE) from None

    def _current(self) -> Any:
        """Those that expire renew themselves. Keys in a file are read again, since other tools replace them."""
        self._resolver = self._resolver or _resolver(as_role=self._as_role)
        if self._found is None or self._found.method == _OF_A_FILE:
            self._found = self._resolver.load_credentials()
        return self._found


def _resolver(*, as_role: bool) -> Any:
    from botocore.config import Config
    from botocore.session import Session

    session = Session()
    # In the mode `auto`, a client of STS or SSO asks the metadata service for its region.
    session.set_config_variable("defaults_mode", "legacy")
    if region := os.environ.get("AWS_REGION"):
        session.set_config_variable("region", region)
    session.set_default_client_config(Config(connect_timeout=3, read_timeout=12, retries={"max_attempts": 1}))
    resolver: Any = session.get_component("credential_provider")
    if as_role:
        resolver.providers = [each for each in resolver.providers if each.METHOD in (_ASSUMED, *_OF_THE_MACHINE)]
    else:
        # Taking them out of the chain would leave them to a profile's `credential_source`.
        for method in _OF_THE_MACHINE:
            resolver.get_provider(method).load = lambda: None
    return resolver
