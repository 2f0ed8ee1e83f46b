"""Many documents in one command. A feeder does the work, and the command only follows it, without Temporal's SDK."""

import asyncio
import contextlib
import hashlib
import shutil
import sys
import tempfile
from argparse import Namespace
from collections import Counter

from ...contract.errors import StackError, UsageError
from ...contract.job.webhook import Webhook
from ...contract.receipt.batch import BatchReceipt
from ...render.output.formats import Form
from ...worker.local.home import Home
from ..batch.launch import follow, launch
from ..batch.ledger import Ledger
from ..batch.listing import absolute, is_folder, named_item
from ..batch.order import Leave, SyncOrder
from ..options import Options, read_options, tenant_name
from ..outputs.folder_place import write_atomically
from ..outputs.manifest import FILE_NAME, NOT_OURS
from ..outputs.naming import stem_of
from ..outputs.opening import open_place
from ..outputs.place import OutputPlace
from ..outputs.record import record_at
from . import summary
from .deliver import Deadline
from .progress import Bar
from .terminal import emit, say


def order_of(arguments: Namespace, options: Options, form: Form, deadline: Deadline) -> SyncOrder:
    names = Counter(
        "stdin" if each == "-" else named_item(each).name for each in set(arguments.sources) if not is_folder(each)
    )
    if twice := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"two sources would both be written as {twice[0]}; convert them to different folders")
    home, (output,) = Home.from_environment(), absolute([arguments.output])
    sources = absolute(_spooled(home, output) if each == "-" else each for each in arguments.sources)
    order = SyncOrder(
        sources,
        output,
        options,
        form,
        Leave(arguments.delete or arguments.force_delete, arguments.force_delete, arguments.overwrite),
        tenant_name(),
        home.store,
        None,
        None,
        deadline.policy.outage_seconds,
    )
    open_place(output).check()
    home.create()
    return order


async def sync(order: SyncOrder, arguments: Namespace, deadline: Deadline, webhook: Webhook | None) -> BatchReceipt:
    if problem := order.home.lack_of_room():
        raise StackError(problem)
    with contextlib.closing(Ledger(order.folder)) as ledger:
        try:
            if await launch(order, ledger):
                say(f"Attached to {order.batch}, which is running.")
            ledger.unreported.touch()
            if webhook:
                from ..client import Client

                await (await (await Client.connect()).batch(order.batch)).notify(webhook)
            receipt = await _follow(order, ledger, deadline, open_place(order.output) if arguments.json else None)
        except asyncio.CancelledError:
            say("Interrupted. The batch goes on.", *summary.how_to_return_to_batch(order.batch))
            raise
        ledger.unreported.unlink(missing_ok=True)
        if receipt.state == "running":
            say(*summary.of_batch(receipt))
        else:
            say(*summary.of_archive(ledger.own_rows(), receipt))
    if receipt.problem != NOT_OURS:
        say(f"The manifest is {arguments.output.removesuffix('/')}/{FILE_NAME}")
    return receipt


async def _follow(order: SyncOrder, ledger: Ledger, deadline: Deadline, receipts: OutputPlace | None) -> BatchReceipt:
    """With `receipts`, each one is printed as its document ends."""
    receipt, printed, pages = BatchReceipt(batch=order.batch), 0, read_options(order.options).pages
    with Bar("converting") as bar:
        async with contextlib.aclosing(follow(order, ledger)) as standings:
            async for standing in standings:
                bar.show_files(receipt := standing.receipt, standing.waiting)
                while receipts and (ended := ledger.ended_since(printed)):
                    found = (
                        own or ((kept := record_at(receipts, stem_of(name, pages)).receipt) and kept.model_dump_json())
                        for _, name, own in ended
                    )
                    emit(line + "\n" for line in found if line)
                    printed = ended[-1][0]
                if deadline.left == 0 and receipt.state == "running":
                    break
    return receipt


def _spooled(home: Home, output: str) -> str:
    """The feeder outlives this command's stdin, and removes this copy as it ends."""
    home.create()
    with tempfile.TemporaryFile(dir=home.path) as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
        file.seek(0)
        path = home.spool(hashlib.file_digest(file, "sha256").hexdigest(), output)
        path.parent.mkdir(parents=True, exist_ok=True)
        file.seek(0)
        write_atomically(path, iter(lambda: file.read(1 << 20), b""), path.with_suffix(".tmp"))
    return str(path)
