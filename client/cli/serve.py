"""`serve`."""

import asyncio
import gc
import logging
import os
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import uvicorn

from ...contract.errors import UsageError
from ...contract.receipt.verdict import ExitCode
from ...telemetry.export import export_if_asked
from ...telemetry.logs import event, log_to_stderr
from ..client import Client
from ..http.app import application
from ..http.connections import ImpatientProtocol
from ..http.keys import Keys
from ..http.service import Service
from ..tokens import counter
from .listener import announce, listener_on

_KEYS = "UNABRIDGED_API_KEYS"
_NEEDS_KEYS = f"any address but loopback needs API keys; set {_KEYS} or --keys-file"
_SPARE_THREADS = 32
_DRAIN_SECONDS = 10
# Longer than the idle time of the usual load balancers, which answer 502 when they lose that race.
_KEEP_ALIVE_SECONDS = 75


async def serve(arguments: Namespace) -> ExitCode:
    keys = _keys(arguments.keys_file)
    for name in arguments.tokenizer:
        counter(name)
    with listener_on(arguments.host, arguments.port, only_loopback=None if keys else _NEEDS_KEYS) as listener:
        export_if_asked("unabridged-serve", scraped=True)
        client = await Client.connect(lazy=True)
        # A silent server may come back, but a wrong namespace or credential raises here.
        await client.connection.answers()
        tenants = keys.tenants if keys else {client.tenant}
        # A thread for every submission that may be copying or hashing, so that a status never waits behind them.
        threads = ThreadPoolExecutor(len(tenants) * arguments.max_requests + _SPARE_THREADS)
        asyncio.get_running_loop().set_default_executor(threads)
        service = Service(
            client,
            tenants,
            private_urls=arguments.allow_private_urls,
            max_requests=arguments.max_requests,
            tokenizers=arguments.tokenizer,
        )
        config = uvicorn.Config(
            application(service, keys, client.tenant),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            http=ImpatientProtocol,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        _log_as_json()
        # A full collection over all that was imported would hold up every open request.
        gc.freeze()
        announce(listener)
        await uvicorn.Server(config).serve([listener])
    return ExitCode.COMPLETE


def _keys(file: str | None) -> Keys | None:
    # Taken out of the environment, which the local stack and its converters would inherit.
    text = os.environ.pop(_KEYS, None)
    try:
        text = Path(file).read_text("utf-8-sig", errors="replace") if file is not None else text
        return None if text is None else Keys(text)
    except OSError as error:
        raise UsageError(f"--keys-file: it cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{'--keys-file' if file else _KEYS}: {error}") from None


class _Outages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        event("http.outage", logging.WARNING, problem=getattr(record, "problem", None))


def _log_as_json() -> None:
    log_to_stderr()
    outages = logging.getLogger("unabridged.client")
    outages.handlers, outages.propagate = [_Outages()], False
