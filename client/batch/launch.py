"""Start the feeder of a batch that writes outputs, or find the one that is running."""

import asyncio
import json
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator

from ...contract.errors import StackError, UnabridgedError, UsageError
from .ledger import FeederStanding, Ledger
from .order import SyncOrder

_LOOK_SECONDS = 0.05
_MOST_RESTARTS = 5


async def launch(order: SyncOrder, ledger: Ledger) -> bool:
    """Returns once the batch has begun, and says whether it had before. If so, it will list its sources again."""
    ledger.asked_again.touch()
    while ledger.is_fed():
        if not ledger.closing.exists():
            return True
        await asyncio.sleep(_LOOK_SECONDS)
    with (order.folder / "feeder.log").open("wb") as log:
        feeder = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.feeder"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        )
    assert feeder.stdin and feeder.stdout
    threading.Thread(target=feeder.wait, daemon=True).start()
    with feeder.stdin:
        feeder.stdin.write(order.dumps())
    reader = asyncio.StreamReader()
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), feeder.stdout
    )
    try:
        answer = json.loads(await reader.readline() or "null")
    finally:
        pipe.close()
    if answer is None:
        raise StackError(f"The batch's feeder ended as it started. See {order.folder / 'feeder.log'}.")
    if "error" in answer:
        raise (UsageError if answer.get("usage") else UnabridgedError)(answer["error"])
    return answer["attached"]


async def follow(order: SyncOrder, ledger: Ledger) -> AsyncGenerator[FeederStanding]:
    """The batch's standing, until its feeder has ended. One that dies is started again."""
    restarts = 0
    while True:
        fed, standing = ledger.is_fed(), ledger.standing()
        if standing:
            yield standing
        if not fed:
            if standing and standing.receipt.state != "running":
                return
            if (restarts := restarts + 1) > _MOST_RESTARTS:
                raise StackError(
                    order.home.lack_of_room() or f"The batch's feeder keeps ending. See {order.folder / 'feeder.log'}."
                )
            await launch(order, ledger)
        await asyncio.sleep(_LOOK_SECONDS)
