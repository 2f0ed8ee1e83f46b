"""Start a batch from a program."""

import asyncio
import contextlib
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from temporalio.common import WorkflowIDConflictPolicy

from ...contract.job.batch import BatchStart, ListEntry
from ...contract.receipt.batch import BatchReceipt
from ...contract.receipt.incomplete import IncompleteResult
from ...contract.request import identity
from ...render.output.formats import Form
from ..continuation import Resume
from ..intake.intake import SourceLike, is_url, label_of
from ..options import Options, read_options
from ..outputs.opening import open_place
from ..tracing import submitted
from .batch import Batch, start_batch
from .launch import launch
from .ledger import Ledger
from .listing import absolute, is_folder, items_of
from .order import Leave, SyncOrder
from .submitter import Submitter

Sources = SourceLike | Iterable[SourceLike]

_STAGED_AT_ONCE = 8


def each_of(sources: Sources) -> list[SourceLike]:
    single = isinstance(sources, str | bytes | os.PathLike) or hasattr(sources, "read")
    given: Any = [sources] if single else sources
    return list(given)


def documents_in(sources: Sources, plugins: Iterable[str] = ()) -> Iterator[SourceLike]:
    """A folder or a prefix stands for the documents in it, at any depth."""
    for source in each_of(sources):
        if isinstance(source, str | os.PathLike) and is_folder(path := os.fspath(source)):
            found = (item for item in items_of([path], None, [*plugins]) if item.kind != "skipped")
            yield from (item.source if is_url(path) else Path(path, item.name) for item in found)
        else:
            yield source


async def submit_staged(client: Submitter, sources: Iterable[SourceLike], options: Options) -> Batch:
    """Every source is stored first, so the batch needs nothing of this process or this machine."""

    async def entry(index: int, source: SourceLike) -> ListEntry:
        name = label_of(source) or getattr(source, "label", None) or str(index)
        try:
            return ListEntry(name=name, request=submitted((await client.stage(source, **options)).request))
        except IncompleteResult as stopped:
            return ListEntry(name=name, stopped=stopped.receipt)

    entries: list[ListEntry] = []
    waiting = enumerate(sources)
    while some := await asyncio.to_thread(lambda: [*islice(waiting, _STAGED_AT_ONCE)]):
        entries += await asyncio.gather(*(entry(*each) for each in some))
    jobs = [(each.name, each.request and identity.job_id(each.request)) for each in entries]
    batch = Batch(client, identity.batch_id(client.tenant, jobs, bool(options.get("refresh"))))
    await asyncio.to_thread(client.store.batch(batch.id).save_list, entries)
    start = BatchStart(
        tenant=client.tenant, receipt=BatchReceipt(batch=batch.id, total=len(entries)), length=len(entries)
    )
    await start_batch(client, start, WorkflowIDConflictPolicy.USE_EXISTING)
    return batch


async def submit_fed(
    client: Submitter, sources: Sources, output: str, options: Options, form: Form, leave: Leave
) -> Batch:
    """As the command does it."""
    named = [os.fspath(each) for each in each_of(sources) if isinstance(each, str | os.PathLike)]
    if len(named) < len(each_of(sources)):
        raise TypeError("with an output, each source is a path or a URL")
    connection, pages = client.connection, read_options(options).pages
    order = SyncOrder(
        absolute(named),
        absolute([output])[0],
        options | {"pages": pages and str(pages), "headers": dict(options.get("headers") or {})},
        form,
        leave,
        client.tenant,
        client.store.blobs.location,
        None if connection.is_local else connection.address,
        None if connection.is_local else connection.temporal.namespace,
        Resume().outage_seconds,
    )
    open_place(order.output).check()
    order.home.create()
    with contextlib.closing(Ledger(order.folder)) as ledger:
        await launch(order, ledger)
    return Batch(client, order.batch)
