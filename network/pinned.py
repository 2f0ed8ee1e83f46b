"""A session that connects only to addresses that it has checked."""

import asyncio
import contextlib
import socket
import ssl
from functools import cache
from ipaddress import ip_address

import httpx

from .addresses import AddressRule

UNREACHABLE = (httpx.HTTPError, httpx.InvalidURL, ValueError)
"""The last is for a name that cannot be encoded, and for a proxy of an unknown kind."""


class PrivateAddress(Exception):
    pass


def session_under(rule: AddressRule | None, timeout: httpx.Timeout) -> httpx.AsyncClient:
    headers = {"User-Agent": "unabridged", "Accept-Encoding": "identity"}
    if rule is None:
        return httpx.AsyncClient(timeout=timeout, headers=headers, verify=_trust())
    # A proxy from the environment would resolve the name itself, out of the rule's sight.
    return httpx.AsyncClient(
        timeout=timeout, headers=headers, transport=PinnedTransport(rule, _trust()), trust_env=False
    )


async def allowed_addresses(url: httpx.URL, rule: AddressRule) -> list[str]:
    """All that its name resolves to. Raises `PrivateAddress` unless the rule allows each of them."""
    try:
        name = url.raw_host.decode("ascii")
        answers = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except OSError:
        raise httpx.ConnectError("the name does not resolve") from None
    addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    if not all(rule(ip_address(address)) for address in addresses):
        raise PrivateAddress
    return addresses


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class PinnedTransport(httpx.AsyncHTTPTransport):
    """Each request resolves its name once and connects to that answer, so a second answer has no say."""

    def __init__(self, rule: AddressRule, trust: ssl.SSLContext) -> None:
        # Connections are pooled by address, so a kept one could serve a name that its certificate does not cover.
        super().__init__(verify=trust, limits=httpx.Limits(max_keepalive_connections=0))
        self._rule = rule

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        name = request.url.raw_host.decode("ascii")
        *others, last = await allowed_addresses(request.url, self._rule)
        for address in others:
            with contextlib.suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._send(request, name, address)
        return await self._send(request, name, last)

    async def _send(self, request: httpx.Request, name: str, address: str) -> httpx.Response:
        """`Host` is among the headers already, and the certificate is checked against `sni_hostname`."""
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": name},
        )
        return await super().handle_async_request(pinned)
