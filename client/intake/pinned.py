"""A transport that connects only to addresses that it has checked."""

import asyncio
import contextlib
import socket
import ssl
from ipaddress import ip_address

import httpx

from ...contract.receipt.stop import Stopped
from . import responses
from .addresses import AddressRule


class PinnedTransport(httpx.AsyncHTTPTransport):
    """Each request resolves its name once and connects to that answer, so a second answer has no say."""

    def __init__(self, rule: AddressRule, trust: ssl.SSLContext) -> None:
        # Connections are pooled by address, so a kept one could serve a name that its certificate does not cover.
        super().__init__(verify=trust, limits=httpx.Limits(max_keepalive_connections=0))
        self._rule = rule

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        name = request.url.raw_host.decode("ascii")
        try:
            answers = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
        except OSError:
            raise httpx.ConnectError("the name does not resolve") from None
        *others, last = addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
        if not all(self._rule(ip_address(address)) for address in addresses):
            raise Stopped.of(responses.PRIVATE_ADDRESS)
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
