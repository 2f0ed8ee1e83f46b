"""`changes`."""

import json
from argparse import Namespace
from pathlib import Path

from ...contract.errors import UsageError
from ...contract.receipt.verdict import ExitCode
from ..outputs.changes import changes
from .terminal import emit

_FIELDS = ("path", "change", "version", "file", "complete", "edited")


def list_changes(arguments: Namespace) -> ExitCode:
    found = changes(arguments.output, _known(Path(arguments.since)) if arguments.since else {})
    emit(json.dumps({"format": 1} | {name: getattr(each, name) for name in _FIELDS}) + "\n" for each in found)
    return ExitCode.COMPLETE


def _known(path: Path) -> dict[str, str]:
    """A later line takes an earlier one's place."""
    try:
        with path.open("rb") as file:
            versions = {(line := json.loads(each))["path"]: line["version"] for each in file if each.strip()}
    except OSError as error:
        raise UsageError(
            f"--since: {path} cannot be read: {error.strerror}. The first time, give an empty file"
        ) from None
    except (ValueError, LookupError, TypeError):
        raise UsageError(f"--since: {path} holds something other than this command's lines") from None
    return {name: version for name, version in versions.items() if isinstance(version, str)}
