"""What a batch needs of the client that made it."""

from typing import Protocol, Unpack

from ...contract.job.state import Start
from ...store.tenant import Store
from ..connection import Connection
from ..intake.intake import SourceLike
from ..options import Options


class Submitter(Protocol):
    @property
    def connection(self) -> Connection: ...

    @property
    def store(self) -> Store: ...

    @property
    def tenant(self) -> str: ...

    @property
    def public_only(self) -> bool: ...

    async def stage(self, source: SourceLike, **options: Unpack[Options]) -> Start: ...
