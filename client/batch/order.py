"""All that a feeder is told. It may hold secrets, so it goes through a pipe and is never stored."""

import json
import socket
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

from ...contract.request import identity
from ...render.output.formats import Form
from ...worker.local.home import Home
from ..intake.intake import is_url
from ..journal import JournalEntry
from ..options import Options, read_options
from .listing import SourceItem


@dataclass(frozen=True)
class Leave:
    """What the user has allowed."""

    delete: bool = False
    force_delete: bool = False
    overwrite: bool = False


@dataclass(frozen=True)
class SyncOrder:
    sources: list[str]
    output: str
    options: Options
    form: Form
    leave: Leave
    tenant: str
    store: str
    address: str | None
    namespace: str | None
    patience: float
    """How long Temporal is waited for at the start."""
    at_rest: list[str] | None = None
    """For a watch, the states of the files that are at rest. Any other file is left as the run before left it."""

    @property
    def home(self) -> Home:
        return Home.from_environment(self.store)

    @property
    def settings(self) -> str:
        """A digest of what shapes the outputs."""
        asked = read_options(self.options)
        return identity.digest_of(asked.profile.model_dump(exclude_defaults=True), str(asked.pages), self.form.label)

    @property
    def batch(self) -> str:
        """The same for the same command on the same machine, whatever its budgets."""
        place = socket.gethostname(), str(self.home.path), self.store, self.tenant, self.address, self.namespace
        asked = self.sources, self.output, self.settings, astuple(self.leave), bool(self.options.get("refresh"))
        return identity.batch_id(place, asked, *["watch"] * (self.at_rest is not None))

    @property
    def folder(self) -> Path:
        return self.home.batches / self.batch

    def journal_entry(self, job: str, item: SourceItem) -> JournalEntry:
        return JournalEntry(job, item.name, item.label, None if is_url(self.output) else Path(self.output), self.form)

    def dumps(self) -> bytes:
        return json.dumps(asdict(self) | {"form": self.form.model_dump()}).encode()

    @classmethod
    def loads(cls, data: bytes) -> "SyncOrder":
        fields: dict[str, Any] = json.loads(data)
        fields["form"], fields["leave"] = Form(**fields["form"]), Leave(**fields["leave"])
        return cls(**fields)
