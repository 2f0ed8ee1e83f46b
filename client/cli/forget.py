"""`forget`."""

import asyncio
import shutil
from argparse import Namespace

from ...contract.errors import UnabridgedError
from ...contract.receipt.verdict import ExitCode
from ...contract.request import identity
from ...store.forget import traces_of
from ...worker.local.home import Home
from ..client import Client
from ..journal import open_journal
from .flags import digest_named
from .summary import count
from .terminal import emit_json, say, show


async def forget(arguments: Namespace) -> ExitCode:
    client = await Client.connect()
    store, found = client.store, []
    for named in arguments.documents:
        request = store.request(named) if identity.is_job_id(named) else None
        source = request.source.digest if request else "" if identity.is_job_id(named) else digest_named(named)
        if source and (traces := await asyncio.to_thread(traces_of, store, source)).keys:
            found.append(traces)
        else:
            say(f"The store holds nothing of {named}. A file that needed a password is known by its job's id.")
    jobs = {job for traces in found for job in traces.jobs}
    if running := [job for job in sorted(jobs) if await client.connection.is_open(job)]:
        raise UnabridgedError(f"Nothing was removed, since a job is open. End it first: unabridged cancel {running[0]}")
    for key in (keys := [key for traces in found for key in traces.keys]):
        store.blobs.delete(key)
    with open_journal() as journal:
        for job in jobs:
            journal.forget(job)
            shutil.rmtree(Home.from_environment().partial_texts / job, ignore_errors=True)
    sources = sorted({source for traces in found for source in traces.sources})
    if arguments.json:
        emit_json({"sources": sources, "jobs": sorted(jobs), "removed": len(keys)})
    elif found:
        show(f"Forgot {count(len(sources), 'document')}: {count(len(keys), 'file')} left the store.")
    return ExitCode.COMPLETE if len(found) == len(arguments.documents) else ExitCode.FAILED
