"""Download a URL that the user named: one request for each hop, and no second try."""

import asyncio
import ssl
import zlib
from collections.abc import AsyncIterator, Mapping
from datetime import UTC, datetime
from email.message import Message
from functools import cache
from pathlib import Path, PurePosixPath
from weakref import WeakValueDictionary

import httpx

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_REDIRECTS, MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stopped, StopReason
from ...contract.request import media
from ...store.tenant import Store
from . import responses
from .addresses import AddressRule
from .pinned import PinnedTransport

_INFLATED_BYTES = 1 << 20
_PORTS = range(1, 65536)
_TIMEOUT = httpx.Timeout(60, connect=15)
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/csv": ".csv", "application/pdf": ".pdf"}
_SUFFIXES |= {media.TEXT: ".txt", media.MARKDOWN: ".md", media.MAIL: ".eml", media.MBOX: ".mbox"}
_DEFAULT_HEADERS = {"User-Agent": "unabridged", "Accept-Encoding": "identity"}


class Fetcher:
    def __init__(self, store: Store, rule: AddressRule | None = None) -> None:
        """With a `rule`, only the addresses that it allows are connected to."""
        self._store, self._rule = store, rule
        # One request at a time waits for an origin's answer, so that a rate limit is known before the next is sent.
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def download(self, url: str, headers: Mapping[str, str], into: Path) -> tuple[str, str | None]:
        """Write the body to `into`, and return the suffix that says what it should be, and its declared charset."""
        try:
            async with self._session() as session:
                response = await self._follow(session, httpx.URL(url), headers)
                try:
                    return await _save(response, httpx.URL(url), into), response.charset_encoding
                finally:
                    await response.aclose()
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # The library's message may hold the URL, and so a signature.
            message = f"The server could not be reached ({type(error).__name__}). Check the URL and the network."
            raise Stopped(StopReason.UNREACHABLE, message) from None

    def _session(self) -> httpx.AsyncClient:
        if self._rule is None:
            return httpx.AsyncClient(timeout=_TIMEOUT, headers=_DEFAULT_HEADERS, verify=_trust())
        # A proxy from the environment would resolve the name itself, out of the rule's sight.
        transport = PinnedTransport(self._rule, _trust())
        return httpx.AsyncClient(timeout=_TIMEOUT, headers=_DEFAULT_HEADERS, transport=transport, trust_env=False)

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
    with into.open("w+b") as file:
        try:
            async for chunk in _decoded(response):
                if file.tell() + len(chunk) > MAX_SOURCE_BYTES:
                    raise Stopped.of(TOO_MANY_BYTES)
                await asyncio.to_thread(file.write, chunk)
        except (httpx.TransportError, zlib.error):
            raise Stopped.of(responses.CUT_SHORT) from None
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


async def _decoded(response: httpx.Response) -> AsyncIterator[bytes]:
    """Some servers compress though asked not to. httpx would pass a compressed stream that is cut short as whole."""
    encoding = response.headers.get("Content-Encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "deflate"):
        raise Stopped(StopReason.UNSUPPORTED, "The server compresses in a way not asked for. Download the file first.")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    async for chunk in response.aiter_raw():
        while chunk and encoding != "identity":
            inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if inflater.eof else inflater
            yield inflater.decompress(chunk, _INFLATED_BYTES)
            chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        yield chunk
    if encoding != "identity" and not inflater.eof:
        raise Stopped.of(responses.CUT_SHORT)


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.host}:{url.port or ''}"


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
