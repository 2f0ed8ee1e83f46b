"""The socket that `--host` and `--port` name."""

import socket

from ...contract.errors import StackError, UsageError
from ..intake.addresses import is_loopback
from .terminal import show

_LAST_PORT = 65535


def listener_on(host: str, port: int, *, only_loopback: str | None = None) -> socket.socket:
    """`only_loopback` is the reason why any other address is refused."""
    if not 0 <= port <= _LAST_PORT:
        raise UsageError(f"--port: a port is a number up to {_LAST_PORT}")
    try:
        # IPv4 first, for a name such as localhost that has both.
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise UsageError(f"--host: {host!r} is not an address or a known name") from None
    if only_loopback and not is_loopback(str(address[0])):
        raise UsageError(f"--host: {only_loopback}")
    # With the protocol named, asyncio turns off Nagle's algorithm, which would add 40 ms to an answer.
    listener = socket.socket(family, kind, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        raise StackError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    return listener


def announce(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    show(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
