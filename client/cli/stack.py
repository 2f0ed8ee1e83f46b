"""`up` and `down`."""

from argparse import Namespace

from ...contract.receipt.verdict import ExitCode
from ...worker.local import stack
from ...worker.local.home import Home
from ..connection import configured
from .terminal import emit_json, say, show


def up(arguments: Namespace) -> ExitCode:
    home = Home.from_environment()
    record = stack.ensure(home, pin=True)
    if arguments.json:
        emit_json({"address": record.address, "ui": record.ui, "home": str(home.path), "pid": record.pid})
    else:
        show(f"Temporal: {record.address}", f"UI:       {record.ui}", f"Home:     {home.path}")
    if settings := configured():
        say(f"Note: Temporal's settings name {settings['target_host']}, which other commands will use.")
    return ExitCode.COMPLETE


def down(_: Namespace) -> ExitCode:
    say("The local stack is stopped." if stack.stop(Home.from_environment()) else "The local stack was not running.")
    return ExitCode.COMPLETE
