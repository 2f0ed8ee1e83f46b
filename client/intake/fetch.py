"""Download a URL that the user named: one request for each hop, and no second try."""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime
from email.message import Message
from pathlib import Path, PurePosixPath
from weakref import WeakValueDictionary

import httpx

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_REDIRECTS, MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stopped, StopReason
from ...contract.request import media
from ...network.addresses import AddressRule
from ...network.pinned import UNREACHABLE, PrivateAddress, session_under
from ...store.tenant import Store
from . import responses
from .inflation import Inflation

_PORTS = range(1, 65536)
_TIMEOUT = httpx.Timeout(60, connect=15)
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/csv": ".csv", "application/pdf": ".pdf"}
_SUFFIXES |= {media.TEXT: ".txt", media.MARKDOWN: ".md", media.MAIL: ".eml", media.MBOX: ".mbox"}


class Fetcher:
    def __init__(self, store: Store, rule: AddressRule | None = None) -> None:
        """With a `rule`, only the addresses that it allows are connected to."""
        self._store, self._rule = store, rule
        # One request at a time waits for an origin's answer, so that a rate limit is known before the next is sent.
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def download(self, url: str, headers: Mapping[str, str], into: Path) -> tuple[str, str | None]:
        """Write the body to `into`, and return the suffix that says what it should be, and its declared charset."""
        try:
            async with session_under(self._rule, _TIMEOUT) as session:
                response = await self._follow(session, httpx.URL(url), headers)
                try:
                    return await _save(response, httpx.URL(url), into), response.charset_encoding
                finally:
                    await response.aclose()
        except PrivateAddress:
            raise Stopped.of(responses.PRIVATE_ADDRESS) from None
        except UNREACHABLE as error:
            # The library's message may hold the URL, and so a signature.
            message = (
                f"The server could not be reached ({type(error).__name__}). Check the URL, the network and any proxy."
            )
            raise Stopped(StopReason.UNREACHABLE, message) from None

    async def _follow(self, session: httpx.AsyncClient, url: httpx.URL, headers: Mapping[str, str]) -> httpx.Response:
        origin = _origin(url)
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https"):
                raise Stopped.of(responses.NOT_THE_WEB)
            if not url.host or (url.port is not None and url.port not in _PORTS):
                raise httpx.InvalidURL("no host, or no such port")
            # Any of the user's headers may be a credential, so none goes to another origin. Nor does a cookie.
            if _origin(url) != origin:
                origin, headers = _origin(url), {}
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
                raise Stopped.of(responses.rate_limited(paused))
            response = await session.send(request, stream=True)
            stop = responses.status_stop(response.status_code, response.headers.get("Retry-After"), datetime.now(UTC))
            if stop is None or response.next_request is not None:
                return response
            await response.aclose()
            if stop.retry_at:
                await asyncio.to_thread(self._store.pause, origin, stop.retry_at)
            raise Stopped.of(stop)


async def _save(response: httpx.Response, named: httpx.URL, into: Path) -> str:
    disposition = Message()
    disposition["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    suffixes = [PurePosixPath(name).suffix.lower() for name in (named.path, disposition.get_filename(""))]
    named_suffix = next((suffix for suffix in suffixes if suffix in media.DOCUMENT_SUFFIXES), "")
    served = _SUFFIXES.get(response.headers.get("Content-Type", "").partition(";")[0].strip().lower(), "")
    if served == ".html" and named_suffix in media.PLAIN_SUFFIXES:
        # A site that shows a text file in a page of its own keeps the file's name.
        named_suffix = ""
    announced = response.headers.get("Content-Length", "")
    if announced.isdecimal() and int(announced) > MAX_SOURCE_BYTES:
        raise Stopped.of(TOO_MANY_BYTES)
    # Some servers compress though asked not to.
    inflation = Inflation(response.headers.get("Content-Encoding"))
    with into.open("w+b") as file:
        try:
            async for chunk in response.aiter_raw():
                await asyncio.to_thread(file.writelines, inflation.pieces(chunk))
        except httpx.TransportError:
            raise Stopped.of(responses.CUT_SHORT) from None
        inflation.end()
        size = file.tell()
        file.seek(max(0, size - media.HEAD_BYTES))
        tail = file.read()
        file.seek(0)
        head = file.read(responses.PAGE_BYTES)
    framing = response.headers.get("Transfer-Encoding", "") + response.headers.get("Content-Encoding", "")
    delimited = bool(announced) or any(word in framing.lower() for word in ("chunked", "gzip", "deflate"))
    moved = response.url.path != named.path
    if stop := responses.body_stop(head, tail, named=named_suffix, served=served, delimited=delimited, moved=moved):
        raise Stopped.of(stop)
    return named_suffix or served


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.host}:{url.port or ''}"
