"""What a caller asks for."""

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


class Source(Frozen):
    """Bytes that are in the store."""

    digest: Digest
    media_type: str
    size: int


class Caller(Frozen):
    """The part of a request that may differ between the callers of one job."""

    operation: str
    budgets: Budgets = Budgets()
    refresh: bool = False
    trace: str | None = None
    """The W3C `traceparent` under which the workers' spans go."""
    nesting: Nesting | None = None
    """For a member of a container."""


class Request(Frozen):
    format: int = 1
    tenant: Tenant = DEFAULT_TENANT
    source: Source
    pages: PageSet | None = None
    """None asks for the whole document."""
    profile: Profile = Profile()
    caller: Caller
