"""`cache list`, `verify`, `quarantine` and `prune`."""

import asyncio
import time
from argparse import Namespace
from datetime import UTC, datetime
from typing import Any

from ...contract import names
from ...contract.errors import UsageError
from ...contract.receipt.cache import CacheEntry, Quarantine, QuarantineTarget, may_serve
from ...contract.receipt.verdict import ExitCode
from ...contract.request.profile import Profile
from ...store.location import open_blobs
from ...store.prune import Stock, prune_links
from ...store.pruning import HoldingKind, to_remove
from ...store.quarantine import quarantine as withdraw
from ...store.tenant import Store
from ...worker.local.home import Home
from ..client import Client
from ..options import tenant_name
from .flags import digest_named
from .summary import count
from .terminal import emit_json, show


def _store() -> Store:
    """These commands need no Temporal, but for `prune`, which must know the open jobs."""
    return Store(open_blobs(Home.from_environment().store), tenant_name())


def list_entries(arguments: Namespace) -> ExitCode:
    rows = [_row(key, entry) for key, entry in _store().cache.entries()]
    if arguments.json:
        emit_json(rows)
    else:
        show(*map(_line, rows) if rows else ["The cache is empty."])
    return ExitCode.COMPLETE


def verify(arguments: Namespace) -> ExitCode:
    store = _store()
    entries = [(key, entry) for key, entry in store.cache.entries() if not (entry and entry.quarantine)]
    corrupt = [_row(key, entry) | {"problem": problem} for key, entry in entries if (problem := _problem(store, entry))]
    if arguments.json:
        emit_json({"checked": len(entries), "corrupt": corrupt})
    else:
        show(*(f"{row.get('artifact') or row['key']}: {row['problem']}" for row in corrupt))
        advice = " They are never served, and the next request converts them again." if corrupt else ""
        show(f"{len(entries):,} checked, {len(corrupt):,} corrupt.{advice}")
    return ExitCode.FAILED if corrupt else ExitCode.COMPLETE


def quarantine(arguments: Namespace) -> ExitCode:
    source = arguments.source and digest_named(arguments.source)
    suspicion = QuarantineTarget(artifact=arguments.artifact, source=source, engine=arguments.engine)
    if not any(suspicion.model_dump().values()):
        raise UsageError("name an artifact, a source or an engine")
    entries, packs = withdraw(_store(), suspicion, Quarantine(reason=arguments.reason, at=datetime.now(UTC)))
    if arguments.json:
        emit_json({"artifacts": [entry.artifact for entry in entries], "checkpoints": packs})
    elif entries or packs:
        show(*(f"Quarantined {entry.artifact}" for entry in entries), f"Removed {count(packs, 'checkpoint')}.")
    else:
        show("Nothing that can still be served matches. `unabridged cache list` shows what there is.")
    return ExitCode.COMPLETE if entries or packs else ExitCode.FAILED


async def prune(arguments: Namespace) -> ExitCode:
    if arguments.older_than is None and arguments.max_size is None:
        raise UsageError("give --older-than, --max-size or both")
    client = await Client.connect()
    stock = await asyncio.to_thread(Stock, _store())
    busy, holdings = stock.store.sources_of(await client.connection.listed(names.OPEN_WORK)), list(stock.holdings())
    chosen = to_remove(holdings, busy, time.time(), older_than=arguments.older_than, max_bytes=arguments.max_size)
    freed = stock.remove(chosen)
    prune_links(stock.store, time.time())
    left = sum(holding.size for holding in holdings) - freed.total()
    if arguments.json:
        emit_json({"freed": {kind.name.lower(): freed[kind] for kind in HoldingKind}, "left": left})
    else:
        show(
            "Freed "
            + ", ".join(f"{_size(freed[kind])} of {kind.name.lower()}" for kind in HoldingKind)
            + f"; {_size(left)} left."
        )
        if arguments.max_size is not None and left > arguments.max_size:
            show("The rest belongs to jobs that are open, or were used too recently to be safe to remove.")
    return ExitCode.COMPLETE


def _problem(store: Store, entry: CacheEntry | None) -> str | None:
    if entry is None:
        return "the entry cannot be read"
    if not may_serve(entry, Profile(max_fallback=1)):
        return "its pages do not earn its class"
    return None if store.results.is_sound(entry.result.digest) else "its result is gone or does not match its digest"


def _row(key: str, entry: CacheEntry | None) -> dict[str, Any]:
    if entry is None:
        return {"key": key, "class": "corrupt"}
    return {
        "key": key,
        "class": "quarantined" if entry.quarantine else entry.cache_class,
        "pages": str(entry.requested),
        **entry.model_dump(mode="json", include={"artifact", "verdict", "source", "fingerprint", "run", "quarantine"}),
    }


def _line(row: dict[str, Any]) -> str:
    if "artifact" not in row:
        return f"{row['key']}  corrupt"
    why = f"  ({row['quarantine']['reason']})" if row["quarantine"] else ""
    made = f"source {row['source'][:12]}  engine {row['fingerprint']}  pages {row['pages']}"
    return f"{row['artifact']}  {row['class']:11}  {made}{why}"


def _size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
