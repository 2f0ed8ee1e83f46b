"""`extract` and `estimate`."""

from argparse import Namespace
from pathlib import Path

from ...contract.receipt.verdict import ExitCode
from ..client import Client
from ..options import read_options
from . import summary
from .archive import Archive
from .arguments import UsageError
from .deliver import Deadline, deliver, wait_for
from .flags import form_of, options_of
from .journal import JournalEntry, open_journal
from .outputs import output_folder
from .sources import list_sources, named_item
from .terminal import emit_receipt, show


async def extract(arguments: Namespace) -> ExitCode:
    deadline, form = Deadline(arguments.wait), form_of(arguments)
    listing = list_sources(
        arguments.sources, Path(arguments.output) if arguments.output else None, arguments.plugins or ()
    )
    many = listing.has_folder or len(listing.items) > 1
    if many and not arguments.output:
        raise UsageError("a folder or several sources need an output folder: add -o DIR")
    options = options_of(arguments)
    folder = output_folder(arguments.output)
    client = await Client.connect(lazy=True)
    with open_journal() as journal:
        if many and folder:
            archive = Archive(client, journal, folder, options, form, deadline, print_receipts=arguments.json)
            return await archive.convert(listing)
        (item,) = listing.items
        job = await client.submit(item.source, resume=deadline.policy, **options)
        if job.id:
            journal.record(JournalEntry(job.id, item.name, item.label, folder, form))
    result = await wait_for(job, item.name, deadline)
    return deliver(result, [item.name], folder, read_options(options).pages, form, arguments)


async def estimate(arguments: Namespace) -> ExitCode:
    item, options = named_item(arguments.source), options_of(arguments)
    receipt = await (await Client.connect()).estimate(item.source, **options)
    if arguments.json:
        emit_receipt(receipt)
    else:
        show(*summary.of_estimate(item.name, receipt))
    return receipt.exit_code if receipt.verdict else ExitCode.COMPLETE
