"""The one place that runs Temporal's development server."""

import contextlib
import os
import random
import socket
import subprocess
from pathlib import Path

from .config import StackConfig

# Below the ports that the system lends to outgoing connections, one of which could take ours during a restart.
_PORTS = range(10_000, 30_000)


def free_ports(*preferred: int | None) -> list[int]:
    """Each preferred port if it is free, and else any that is."""
    sockets = [socket.socket() for _ in preferred]
    try:
        for held, port in zip(sockets, preferred, strict=True):
            held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            for candidate in filter(None, [port, *random.sample(_PORTS, 200)]):
                with contextlib.suppress(OSError):
                    held.bind(("127.0.0.1", candidate))
                    break
            held.listen()
        return [held.getsockname()[1] for held in sockets]
    finally:
        for held in sockets:
            held.close()


def start_server(config: StackConfig, database: Path, port: int, ui_port: int) -> "subprocess.Popen[bytes]":
    # The server would otherwise ask Temporal's site for its latest version.
    offline = {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
    return subprocess.Popen(
        ["temporal", *config.server_arguments(database, port, ui_port)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env=os.environ | offline,
        process_group=0,
    )
