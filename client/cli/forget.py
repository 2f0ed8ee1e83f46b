"""`forget`."""

from argparse import Namespace
from pathlib import Path

from ...contract.errors import UsageError
from ...contract.receipt.verdict import ExitCode
from ..client import Client
from .flags import password_of
from .summary import count
from .terminal import emit_json, say, show


async def forget(arguments: Namespace) -> ExitCode:
    if folders := [named for named in arguments.documents if Path(named).is_dir()]:
        raise UsageError(f"{folders[0]} is a folder. Name the files in it")
    gone = await (await Client.connect()).forget(*arguments.documents, password=password_of(arguments))
    say(*(f"The store holds nothing of {named}." for named in gone.unknown))
    if arguments.json:
        emit_json(gone.model_dump())
    elif gone.removed:
        show(f"Forgot {count(len(gone.sources), 'document')}: {count(gone.removed, 'file')} left the store.")
    say(*(f"It is still inside {name}. Forget that too, or it can be converted again." for name in gone.containers))
    say(*(f"An earlier version or a member stays, since it also belongs to {name}." for name in gone.shared_with))
    return ExitCode.COMPLETE if gone.whole else ExitCode.FAILED
