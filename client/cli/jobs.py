"""`status`, `resume`, `cancel` and `jobs`."""

import asyncio
from argparse import Namespace
from datetime import datetime
from typing import Any, cast

from ...contract.errors import JobNotFound, UsageError
from ...contract.receipt import account
from ...contract.receipt.batch import BatchReceipt
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import ExitCode
from ...contract.request.identity import is_batch_id, is_job_id
from ..batch.batch import Batch
from ..client import Client
from ..job import Job
from ..journal import JournalEntry, open_journal
from ..outputs.naming import stem_of
from ..outputs.opening import open_place
from ..outputs.place import OutputPlace
from ..outputs.record import record_at
from . import summary
from .deliver import Deadline, deliver, wait_for
from .flags import form_of, options_of
from .terminal import emit_json, emit_receipt, say, show

_ASKED_AT_ONCE = 16


async def status(arguments: Namespace) -> ExitCode:
    receipt = await (await _named(arguments.job)).receipt()
    _report(receipt, arguments)
    return receipt.exit_code


async def cancel(arguments: Namespace) -> ExitCode:
    receipt = await (await _named(arguments.job)).cancel()
    _report(receipt, arguments)
    state = receipt.state if isinstance(receipt, BatchReceipt) else receipt.continuation.state
    return ExitCode.INCOMPLETE if state == "unknown" else ExitCode.COMPLETE


async def _named(name: str) -> Job | Batch:
    client = await Client.connect(lazy=True)
    return await (client.batch(name) if is_batch_id(name) else client.job(name))


async def resume(arguments: Namespace) -> ExitCode:
    if is_batch_id(arguments.job):
        raise UsageError("a batch is resumed by the command that started it; run that again")
    deadline, entries = Deadline(arguments.wait), _entries(arguments.job)
    latest = entries[0] if entries else None
    form, options = form_of(arguments, latest.form if latest else None), options_of(arguments)
    output = arguments.output or (str(latest.folder) if latest and latest.folder else None)
    if place := open_place(output) if output else None:
        place.check()
    names = _latest_names(entries) or [arguments.job]
    client = await Client.connect(lazy=True)
    job = await client.resume(arguments.job, resume=deadline.policy, **cast(Any, options))
    result = await wait_for(job, names[0], deadline)
    if place and not arguments.output:
        left = _not_taken_over(names, place, job.id, result.receipt, output)
        names, place = (left, place) if left else (names, None)
    return deliver(result, names, place, client.store, form, arguments)


def _latest_names(entries: list[JournalEntry]) -> list[str]:
    """Those that the job has in the folder to which it was last written."""
    return [*dict.fromkeys(each.name for each in entries if each.folder == entries[0].folder)]


def _not_taken_over(
    names: list[str], place: OutputPlace, job: str | None, receipt: Receipt, shown: str | None
) -> list[str]:
    standing = {name: record_at(place, stem_of(name, receipt.pages.asked)).receipt for name in names}
    taken = [name for name, found in standing.items() if found and found.ids.job not in (None, job)]
    say(*(f"{shown}/{name} has since been written by another job, and is left as it is." for name in taken))
    return [name for name in names if name not in taken]


async def jobs(arguments: Namespace) -> ExitCode:
    client = await Client.connect()
    with open_journal() as journal:
        known: dict[str, JournalEntry | None] = {
            job: next(iter(journal.of_job(job)), None) for job in await client.open_jobs()
        }
        for entry in journal.latest(arguments.limit):
            known.setdefault(entry.job, entry)
    turns = asyncio.Semaphore(_ASKED_AT_ONCE)

    async def ask(job: str) -> Receipt | None:
        async with turns:
            try:
                return await (await client.job(job)).receipt()
            except JobNotFound:
                return None  # It is another tenant's, or another store's.

    receipts = await asyncio.gather(*map(ask, known))
    rows = [_row(receipt, entry) for receipt, entry in zip(receipts, known.values(), strict=True) if receipt]
    if arguments.json:
        emit_json(rows)
    else:
        batches = [await (await client.batch(each)).receipt() for each in await client.open_batches()]
        show(*[*(summary.of_batch(each)[0] for each in batches), *map(_line, rows)] or ["There are no jobs yet."])
    return ExitCode.COMPLETE


def _row(receipt: Receipt, entry: JournalEntry | None) -> dict[str, Any]:
    submitted = receipt.times.submitted
    return {
        "job": receipt.ids.job,
        "source": entry.label if entry else None,
        "output": str(entry.folder) if entry and entry.folder else None,
        "submitted": submitted.isoformat() if submitted else None,
        "state": receipt.continuation.server_state,
        "verdict": receipt.verdict,
        "reason": account.reason(receipt),
        "pages_done": receipt.pages.done,
        "pages_requested": len(receipt.pages.requested),
    }


def _line(row: dict[str, Any]) -> str:
    when = f"{datetime.fromisoformat(row['submitted']).astimezone():%m-%d %H:%M}" if row["submitted"] else ""
    pages = f"{row['pages_done']}/{row['pages_requested'] or '?'}"
    return f"{row['job']}  {when:11}  {row['verdict'] or row['state']:31} {pages:>11}  {row['source'] or ''}"


def _entries(job: str) -> list[JournalEntry]:
    with open_journal() as journal:
        return journal.of_job(job) if is_job_id(job) else []


def _report(receipt: Receipt | BatchReceipt, arguments: Namespace) -> None:
    if arguments.json:
        emit_receipt(receipt)
    elif isinstance(receipt, BatchReceipt):
        show(*summary.of_batch(receipt))
    else:
        entries = _entries(arguments.job)
        show(*summary.of_receipt(entries[0].name if entries else arguments.job, receipt))
