"""`temporal-dev.yaml`, and the server's command line that it stands for."""

import json
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from ...contract import names
from ...contract.errors import StackError
from .home import PACKAGE, Home

FILE_NAME = "temporal-dev.yaml"

_Port = Annotated[int, Field(ge=1, le=65535)] | None


class StackConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1]
    port: _Port
    ui_port: _Port
    retention_hours: float = Field(ge=1, le=24 * 365)
    closed_runs: Annotated[int, Field(ge=1)] | None
    idle_minutes: float = Field(gt=0)
    store_gigabytes: Annotated[float, Field(gt=0)] | None
    prune_minutes: float = Field(gt=0)
    sqlite_pragmas: dict[str, str | int]
    dynamic_config: dict[str, JsonValue]

    @classmethod
    def load(cls, home: Home) -> "StackConfig":
        """The shipped settings, with the home's own laid over them."""
        settings, own = yaml.safe_load((PACKAGE / FILE_NAME).read_bytes()), home.path / FILE_NAME
        try:
            changes = (yaml.safe_load(own.read_bytes()) if own.exists() else None) or {}
            if not isinstance(changes, dict):
                raise StackError(f"{own} must be a mapping of settings.")
            for name, value in changes.items():
                both_maps = isinstance(value, dict) and isinstance(settings.get(name), dict)
                settings[name] = settings[name] | value if both_maps else value
            return cls.model_validate(settings)
        except yaml.YAMLError as error:
            raise StackError(f"{own} is not valid YAML: {error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            raise StackError(f"{own}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None

    def server_arguments(self, database: Path, port: int, ui_port: int) -> list[str]:
        """As flags, because the server's own `--env-file` takes a single dynamic value and ignores unknown keys."""
        arguments = ["server", "start-dev", "--ip=127.0.0.1", f"--port={port}", f"--ui-port={ui_port}"]
        arguments += [f"--db-filename={database}", "--log-level=error", "--disable-config-file", "--disable-config-env"]
        arguments += [f"--sqlite-pragma={name}={value}" for name, value in self.sqlite_pragmas.items()]
        arguments += [f"--search-attribute={name}=Keyword" for name in names.SEARCH_ATTRIBUTES]
        return arguments + [f"--dynamic-config-value={k}={json.dumps(v)}" for k, v in self.dynamic_config.items()]
