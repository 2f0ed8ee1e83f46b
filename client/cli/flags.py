"""From parsed flags to the SDK's options."""

import getpass
import os
import re
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any, cast

from ...contract.errors import UnabridgedError, UsageError
from ...contract.job.webhook import Webhook
from ...render.output.formats import Form
from ...store.content import digest_of
from ..forms import read_form
from ..options import BadOption, Options, read_options

_WEBHOOK_SECRET = "UNABRIDGED_WEBHOOK_SECRET"


def options_of(arguments: Namespace) -> Options:
    """Checked here, so that a wrong flag is reported before anything starts."""
    flags: dict[str, Any] = vars(arguments)
    options = cast(Options, {name: flags[name] for name in Options.__annotations__ if name in flags})
    if headers := flags.get("header"):
        if not all(":" in header for header in headers):
            raise UsageError("--header: a header is `Name: value` on one line")
        options["headers"] = dict(header.split(":", 1) for header in headers)
    try:
        read_options(options)
    except BadOption as error:
        flag = {"headers": "header", "plugins": "plugin"}.get(error.option, error.option.replace("_", "-"))
        raise UsageError(f"--{flag}: {error.problem}") from None
    if (password := password_of(arguments)) is not None:
        options["password"] = password
    return options


def password_of(arguments: Namespace) -> str | None:
    flags: dict[str, Any] = vars(arguments)
    piped = "-" in flags.get("sources", [flags.get("source")])
    return _ask_password(stdin_is_taken=piped) if arguments.ask_password else None


def webhook_of(arguments: Namespace) -> Webhook | None:
    if arguments.webhook is None:
        return None
    if not (secret := os.environ.get(_WEBHOOK_SECRET)):
        raise UsageError(f"--webhook: set {_WEBHOOK_SECRET}, as to whsec_$(openssl rand -base64 32)")
    return Webhook(arguments.webhook, secret)


def _ask_password(*, stdin_is_taken: bool) -> str:
    """With no terminal, getpass warns and reads stdin, which must not cost a piped document its first line."""
    with warnings.catch_warnings(action="error" if stdin_is_taken else "default", category=getpass.GetPassWarning):
        try:
            return getpass.getpass("Password: ")
        except (EOFError, getpass.GetPassWarning):
            raise UsageError("--ask-password: there is no terminal to ask at; set UNABRIDGED_PASSWORD") from None


def form_of(arguments: Namespace, earlier: Form | None = None) -> Form:
    try:
        form = read_form(vars(arguments), earlier)
    except BadOption as error:
        raise UsageError(f"--{error.option.replace('_', '-')}: {error.problem}") from None
    except UnabridgedError as error:
        raise UsageError(str(error)) from None
    if (form.figures or form.tables) and not (arguments.output or earlier):
        raise UsageError("--figures and --tables write files: add -o DIR")
    if form.searchable and not (arguments.output or earlier):
        raise UsageError("--searchable writes a file: add -o DIR")
    if arguments.partial and arguments.json:
        raise UsageError("--partial and --json both want stdout; choose one")
    return form


def digest_named(source: str) -> str:
    """A source's digest, from the id in a receipt, from the digest itself, or from the file."""
    if match := re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})(?:;.*)?", source):
        return match[1]
    if not Path(source).is_file():
        raise UsageError(f"{source} is not a file, a whole SHA-256, or the source id from a receipt")
    return digest_of(Path(source))
