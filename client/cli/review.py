"""`review`."""

import asyncio
import getpass
import logging
import secrets
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

import uvicorn

from ...contract.errors import UsageError
from ...contract.receipt.verdict import ExitCode
from ..client import Client
from ..intake.intake import is_url
from ..review.app import application
from ..review.desk import Desk
from .flags import password_of
from .listener import listener_on
from .summary import count
from .terminal import say, show

_LONGEST_NAME = 100


async def review(arguments: Namespace) -> ExitCode:
    by = (arguments.by or getpass.getuser()).strip()
    if not (is_url(arguments.output) or Path(arguments.output).is_dir()):
        raise UsageError(f"{arguments.output} is not a folder. Give what `extract` was given with -o")
    if not (0 < len(by) <= _LONGEST_NAME and by.isprintable()):
        raise UsageError(f"--by: a name is one line of up to {_LONGEST_NAME} characters")
    password = password_of(arguments)
    desk = await asyncio.to_thread(Desk, await Client.connect(), arguments.output, by, password)
    if not desk.queue:
        say(f"No page in {arguments.output} is in doubt.")
        return ExitCode.COMPLETE
    with listener_on("127.0.0.1", arguments.port) as listener:
        secret = secrets.token_hex(16)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/"
        earlier = f", and {done:,} reviewed already" if (done := sum(desk.settled)) else ""
        say(f"{count(len(desk.queue) - done, 'page')} to review{earlier}. Answers are saved at once. Ctrl-C ends it.")
        show(address)
        if not arguments.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        logging.getLogger("uvicorn").addHandler(logging.NullHandler())
        config = uvicorn.Config(
            application(desk, secret), log_config=None, server_header=False, ws="none", timeout_graceful_shutdown=30
        )
        try:
            await uvicorn.Server(config).serve([listener])
        finally:
            for file in (file for file in desk.outputs.files if file.problem):
                say(f"{file.places[0][0]}: its answers are saved, and not yet in its outputs. {file.problem}")
    return ExitCode.COMPLETE
