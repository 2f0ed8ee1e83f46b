"""The entry point: parse, load only the command that was asked for, and turn errors into exit codes."""

import asyncio
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence

from .arguments import parser
from .loading import for_good

_USAGE = 2
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    # Imported after parsing, so that --help and a mistyped flag answer at once.
    with for_good():
        from ...contract.errors import UnabridgedError, UsageError
        from .terminal import OutageNotices, say

        handler = pkgutil.resolve_name(f"{__package__}.{arguments.handler}")

    if arguments.command != "worker":
        logging.getLogger("unabridged").addHandler(logging.NullHandler())
        logging.getLogger("unabridged.client").addHandler(OutageNotices())
    try:
        code = handler(arguments)
        code = asyncio.run(code) if asyncio.iscoroutine(code) else code
        sys.stdout.flush()
        return int(code)
    except UsageError as error:
        say(f"unabridged {arguments.command}: {error}")
        return _USAGE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has all it wants, as `head` does. Python would report the pipe again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except UnabridgedError as error:
        say(*f"unabridged: {error}".splitlines())
        return 1
    except OSError as error:
        say(f"unabridged: {error.filename or 'cannot write'}: {error.strerror}.")
        return 1
