"""A worker's `/healthz`, `/readyz` and `/metrics`. Threads answer, so that a stalled event loop is reported."""

import asyncio
import socket
import threading
from collections.abc import Callable, Coroutine, Generator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from ..telemetry import prometheus

ProbeCheck = Callable[[], Coroutine[Any, Any, str | None]]
"""Gives the code of what is wrong, or None."""

_ANSWER_SECONDS = 8.0
_IDLE_SECONDS = 10.0
_STOP_CHECK_SECONDS = 0.2


@contextmanager
def answering(listener: socket.socket, why_not_ready: ProbeCheck) -> Generator[None]:
    with _Server(listener, why_not_ready) as server:
        threading.Thread(target=server.serve_forever, args=(_STOP_CHECK_SECONDS,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, listener: socket.socket, why_not_ready: ProbeCheck) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self._loop = listener, asyncio.get_running_loop()
        self.probes: dict[str, ProbeCheck] = {"/healthz": lambda: asyncio.sleep(0), "/readyz": why_not_ready}

    def objection(self, path: str) -> str | None:
        asked = asyncio.run_coroutine_threadsafe(self.probes[path](), self._loop)
        try:
            return asked.result(_ANSWER_SECONDS)
        except TimeoutError:
            asked.cancel()
            return "stalled"

    def handle_error(self, request: object, client_address: object) -> None:
        """A prober that hangs up would put a traceback among the log's JSON lines."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server  # pyright: ignore[reportIncompatibleVariableOverride]
    timeout = _IDLE_SECONDS

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._answer(HTTPStatus.OK, prometheus.exposition(), prometheus.MEDIA_TYPE)
        elif path not in self.server.probes:
            self._answer(HTTPStatus.NOT_FOUND, b"not_found\n")
        elif objection := self.server.objection(path):
            self._answer(HTTPStatus.SERVICE_UNAVAILABLE, f"{objection}\n".encode())
        else:
            self._answer(HTTPStatus.OK, b"ok\n")

    def _answer(self, status: HTTPStatus, body: bytes, media_type: str = "text/plain") -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
