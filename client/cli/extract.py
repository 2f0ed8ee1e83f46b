"""`extract` and `estimate`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ...contract.errors import UsageError
from ...contract.receipt.verdict import ExitCode
from ..batch.listing import is_folder, named_item
from ..intake.intake import SourceLike, is_url
from ..journal import JournalEntry, open_journal
from ..outputs.opening import open_place
from . import archive, summary, watching
from .deliver import Deadline, deliver, wait_for
from .flags import form_of, options_of, webhook_of
from .loading import for_good
from .terminal import emit_receipt, show

if TYPE_CHECKING:
    from ..client import Client


async def extract(arguments: Namespace) -> ExitCode:
    deadline, form, output = Deadline(arguments.wait), form_of(arguments), arguments.output
    many = _is_a_sync(arguments)
    webhook, options = webhook_of(arguments), options_of(arguments)
    if many:
        order = archive.order_of(arguments, options, form, deadline)
        if arguments.watch:
            await watching.watch(order, arguments, webhook)
        receipt = await archive.sync(order, arguments, deadline, webhook)
        return ExitCode.FAILED if receipt.state == "unknown" else receipt.exit_code
    source, name, label = _one(arguments.sources[0])
    if place := open_place(output) if output else None:
        place.check()
    client = await _connect(lazy=True)
    job = await client.submit(source, resume=deadline.policy, **options)
    if job.id:
        with open_journal() as journal:
            journal.record(
                JournalEntry(job.id, name, label, Path(output) if output and not is_url(output) else None, form)
            )
    if webhook:
        await job.notify(webhook)
    result = await wait_for(job, name, deadline)
    return deliver(result, [name], place, client.store, form, arguments, label)


async def _connect(*, lazy: bool) -> "Client":
    """Temporal's SDK is half of a command's start, and a folder's command leaves it to the feeder."""
    with for_good():
        from ..client import Client

    return await Client.connect(lazy=lazy)


def _is_a_sync(arguments: Namespace) -> bool:
    """And not one document. Raises `UsageError` for sources and flags that do not go together."""
    if "-" in arguments.sources and sys.stdin.isatty():
        raise UsageError("- reads a document from stdin, and nothing is piped in")
    if arguments.watch:
        watching.check(arguments)
    deleting = arguments.delete or arguments.force_delete
    many = len(set(arguments.sources)) > 1 or deleting or is_folder(arguments.sources[0])
    if many and not arguments.output:
        raise UsageError(
            f"{'--delete needs' if deleting else 'a folder or several sources need'} an output folder: add -o DIR"
        )
    return many


async def estimate(arguments: Namespace) -> ExitCode:
    (source, name, _), options = _one(arguments.source), options_of(arguments)
    receipt = await (await _connect(lazy=False)).estimate(source, **options)
    if arguments.json:
        emit_receipt(receipt)
    else:
        show(*summary.of_estimate(name, receipt))
    return receipt.exit_code if receipt.verdict else ExitCode.COMPLETE


def _one(source: str) -> tuple[SourceLike, str, str]:
    """With its name and its label."""
    if source != "-":
        return source, named_item(source).name, named_item(source).label
    if sys.stdin.isatty():
        raise UsageError("- reads a document from stdin, and nothing is piped in")
    return sys.stdin.buffer, "stdin", "stdin"
