"""How a worker wants work cut and timed. Nothing here can change a page's text."""

from pydantic import Field

from ..model import Frozen


class Pacing(Frozen):
    batch_seconds: float = Field(default=3.0, gt=0)
    """The estimated work in a full batch, and so about the longest that a short job waits behind a long one."""
    batch_pages: int | None = Field(default=None, gt=0)
    """A fixed number of pages a batch, in place of `batch_seconds`."""
    inspection_pages: int = Field(default=500, gt=0)
    lease_floor_seconds: float = Field(default=20.0, gt=0)
    lease_multiple: float = Field(default=6.0, ge=1)
    staging_seconds: float = Field(default=60.0, gt=0)
    """Added to the lease in start-to-close, for fetching the source, saving pages, and joining a short job's."""
    heartbeat_seconds: float = Field(default=8.0, gt=0)
    """The silence after which a worker counts as lost."""
    checkpoint_seconds: float = Field(default=2.0, ge=0)

    def lease(self, estimate: float) -> float:
        return self.lease_floor_seconds + self.lease_multiple * estimate
