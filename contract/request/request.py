"""What a caller asks for."""

import hashlib
import re
from typing import Annotated

from pydantic import Field

from ..model import Frozen
from ..page.ranges import PageSet
from .budgets import Budgets
from .members import Nesting
from .profile import Profile

DEFAULT_TENANT = "default"
TENANT_PATTERN = "[a-z0-9][a-z0-9_-]{0,47}"

Tenant = Annotated[str, Field(pattern=f"^{TENANT_PATTERN}$")]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]

_PASSING = "unkept-"


def passing_tenants_of(tenant: str) -> str:
    """How the names start under which this tenant's requests run, if nothing of them may be kept."""
    return f"{_PASSING}{hashlib.sha256(tenant.encode()).hexdigest()[:12]}-"


def account_of(tenant: str) -> str:
    """One tenant's passing tenants count as one, in the queues and in metrics."""
    return tenant.rpartition("-")[0] if re.fullmatch(rf"{_PASSING}[0-9a-f]{{12}}-[0-9a-f]+", tenant) else tenant


class Source(Frozen):
    """Bytes that are in the store."""

    digest: Digest
    media_type: str
    size: int
    locked: Digest | None = None
    """The file that a password turned into these bytes. They stay in the store only while a job needs them."""


class Caller(Frozen):
    """The part of a request that may differ between the callers of one job."""

    operation: str
    budgets: Budgets = Budgets()
    refresh: bool = False
    trace: str | None = None
    """The W3C `traceparent` under which the workers' spans go."""
    nesting: Nesting | None = None
    """For a member of a container."""

    @property
    def room(self) -> str | None:
        return self.nesting and self.nesting.room


class Request(Frozen):
    format: int = 1
    tenant: Tenant = DEFAULT_TENANT
    source: Source
    pages: PageSet | None = None
    """None asks for the whole document."""
    profile: Profile = Profile()
    caller: Caller
