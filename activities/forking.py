"""The template process's loop: fork a child for each request, and tell the worker how each one ends."""

import json
import os
import signal
import socket
from contextlib import suppress
from typing import NamedTuple

REQUEST_BYTES = 2048


class Forked(NamedTuple):
    role: str
    scratch: str
    channel: int
    """The socket for its orders and replies."""


def fork_on_request(requests: socket.socket) -> Forked | None:
    """Returns in each child, and with None in the template once the worker has gone."""
    reports: dict[int, int] = {}

    def reap(*_: object) -> None:
        for pid in list(reports):
            with suppress(OSError, KeyError):
                if (ended := os.waitpid(pid, os.WNOHANG))[0]:
                    with os.fdopen(reports.pop(pid), "w") as report:
                        report.write(f"{os.waitstatus_to_exitcode(ended[1])}\n")

    signal.signal(signal.SIGCHLD, reap)
    while True:
        request, handed, *_ = socket.recv_fds(requests, REQUEST_BYTES, 2, socket.MSG_WAITALL)
        if not request:
            return None
        channel, report = handed
        if (pid := os.fork()) == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.setpgid(0, 0)
            for other in (requests.detach(), report, *reports.values()):
                with suppress(OSError):
                    os.close(other)
            os.set_inheritable(channel, False)
            role, scratch = json.loads(request)
            return Forked(role, scratch, channel)
        os.close(channel)
        # Here too, since the worker may signal the group before the child has run at all.
        with suppress(OSError):
            os.setpgid(pid, pid)
        with suppress(OSError):
            os.write(report, f"{pid}\n".encode())
        reports[pid] = report
        reap()
