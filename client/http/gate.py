"""What every request passes before any of its body is read: who may ask, and as which tenant. It also keeps the log."""

import contextlib
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...telemetry import metrics, traces
from ...telemetry.logs import event
from ..intake.addresses import from_another_site
from .errors import error_response
from .failures import Failure
from .keys import Keys

DOCS_FILES = "/docs/files"

_PROBES = ("/healthz", "/readyz", "/metrics")
_OPEN = (*_PROBES, "/", "/docs", "/openapi.json")
_POLICY = b"default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Gatekeeper:
    def __init__(self, app: ASGIApp, keys: Keys | None, tenant: str) -> None:
        """Without `keys` the listener is on loopback, and every caller is `tenant`."""
        self._app, self._keys, self._tenant = app, keys, tenant

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status, headers = time.monotonic(), None, Headers(scope=scope)

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message = message["status"], {**message, "headers": [*message["headers"], *_HEADERS]}
            await send(message)

        try:
            scope["tenant"] = self._admit(scope, headers)
            # Polls would bury the spans of the work.
            traced = scope["method"] == "POST"
            with traces.span("request", headers.get("traceparent")) if traced else contextlib.nullcontext():
                await self._app(scope, receive, answer)
        except Exception as error:
            if status is not None:
                # The server then drops the connection, so that text which was cut short cannot pass as whole.
                raise
            await error_response(error)(scope, receive, answer)
        finally:
            _record(scope, status, time.monotonic() - start)

    def _admit(self, scope: Scope, headers: Headers) -> str | None:
        if self._keys is None:
            if from_another_site(scope["method"], headers):
                message = "Without API keys, only programs on this machine may ask, at a loopback address."
                raise Failure(403, "cross_site", message)
            return self._tenant
        # A browser never adds a key by itself, so with keys no page can borrow its user's rights.
        if scope["path"] in _OPEN or scope["path"].startswith(f"{DOCS_FILES}/"):
            return None
        if tenant := self._keys.tenant_of(headers.get("authorization", "")):
            return tenant
        raise Failure(401, "unauthorized", "Send a valid API key as `Authorization: Bearer KEY`.")


def _record(scope: Scope, status: int | None, seconds: float) -> None:
    """The route's pattern stands for the path, since a caller can put anything into a path or a query."""
    route = getattr(scope.get("route"), "path", None)
    metrics.request_answered(scope["method"], route, status, seconds)
    if scope["path"] in _PROBES:
        return
    event(
        "http.request",
        method=scope["method"],
        route=route,
        status=status,
        tenant=scope.get("tenant"),
        job=scope.get("job"),
        seconds=round(seconds, 4),
    )
