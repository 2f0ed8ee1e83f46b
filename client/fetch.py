"""Download a URL that the user named: one request for each hop, and no second try."""

import asyncio
import ssl
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path, PurePosixPath

import httpx

from ..contract import http, media
from ..contract.admission import TOO_MANY_BYTES
from ..contract.limits import MAX_REDIRECTS, MAX_SOURCE_BYTES
from ..contract.stop import Stopped, StopReason
from ..store.tenant import Store

_PAGE_BYTES = 256 * 1024
_TIMEOUT = httpx.Timeout(60, connect=15)
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/csv": ".csv", "application/pdf": ".pdf"}
_DEFAULT_HEADERS = {"User-Agent": "unabridged", "Accept-Encoding": "identity"}


class Fetcher:
    def __init__(self, store: Store) -> None:
        self._store = store
        # One request at a time waits for an origin's answer, so that a rate limit is known before the next is sent.
        self._turns: dict[str, asyncio.Lock] = {}

    async def download(self, url: str, headers: Mapping[str, str], into: Path) -> str:
        """Write the body to `into`, and return the suffix that says what it should be."""
        try:
            async with httpx.AsyncClient(timeout=_TIMEOUT, headers=_DEFAULT_HEADERS, verify=_trust()) as session:
                response = await self._follow(session, httpx.URL(url), headers)
                try:
                    return await _save(response, PurePosixPath(httpx.URL(url).path).suffix.lower(), into)
                finally:
                    await response.aclose()
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # The library's message may hold the URL, and so a signature.
            message = f"The server could not be reached ({type(error).__name__}). Check the URL and the network."
            raise Stopped(StopReason.UNREACHABLE, message) from None

    async def _follow(self, session: httpx.AsyncClient, url: httpx.URL, headers: Mapping[str, str]) -> httpx.Response:
        named = _origin(url)
        for _ in range(MAX_REDIRECTS + 1):
            # Any of the user's headers may be a credential, so none goes to another origin. Nor does a cookie.
            if _origin(url) != named:
                headers = {}
                session.cookies.clear()
            request = session.build_request("GET", url, headers={k: v.encode() for k, v in headers.items()})  # pyright: ignore[reportArgumentType]
            response = await self._ask(session, request)
            if response.next_request is None:
                return response
            await response.aclose()
            url = response.next_request.url
        raise Stopped(StopReason.UNREACHABLE, f"The server redirects more than {MAX_REDIRECTS} times. Check the URL.")

    async def _ask(self, session: httpx.AsyncClient, request: httpx.Request) -> httpx.Response:
        origin = _origin(request.url)
        async with self._turns.setdefault(origin, asyncio.Lock()):
            paused = await asyncio.to_thread(self._store.paused_until, origin)
            if paused and paused > datetime.now(UTC):
                raise Stopped.of(http.rate_limited(paused))
            response = await session.send(request, stream=True)
            stop = http.status_stop(response.status_code, response.headers.get("Retry-After"), datetime.now(UTC))
            if stop is None or response.next_request is not None:
                return response
            await response.aclose()
            if stop.retry_at:
                await asyncio.to_thread(self._store.pause, origin, stop.retry_at)
            raise Stopped.of(stop)


async def _save(response: httpx.Response, named_suffix: str, into: Path) -> str:
    announced = response.headers.get("Content-Length", "")
    if announced.isdecimal() and int(announced) > MAX_SOURCE_BYTES:
        raise Stopped.of(TOO_MANY_BYTES)
    with into.open("w+b") as file:
        try:
            async for chunk in response.aiter_bytes():
                if file.tell() + len(chunk) > MAX_SOURCE_BYTES:
                    raise Stopped.of(TOO_MANY_BYTES)
                file.write(chunk)
        except (httpx.TransportError, httpx.DecodingError):
            raise Stopped.of(http.CUT_SHORT) from None
        size = file.tell()
        file.seek(max(0, size - media.HEAD_BYTES))
        tail = file.read()
        file.seek(0)
        head = file.read(_PAGE_BYTES)
    served = _SUFFIXES.get(response.headers.get("Content-Type", "").partition(";")[0].strip().lower(), "")
    delimited = bool(announced) or "chunked" in response.headers.get("Transfer-Encoding", "")
    if stop := http.body_stop(head, tail, named=named_suffix, served=served, delimited=delimited):
        raise Stopped.of(stop)
    return named_suffix if named_suffix in media.DOCUMENT_SUFFIXES else served


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.host}:{url.port or ''}"


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
