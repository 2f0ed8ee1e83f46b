"""`mcp`."""

from argparse import Namespace
from pathlib import Path

from ...contract.errors import UsageError
from ...contract.receipt.verdict import ExitCode
from ...store.location import open_blobs
from ...store.tenant import Store
from ...worker.local.home import Home
from ..integrations.mcp_server import server
from ..options import tenant_name


async def serve(arguments: Namespace) -> ExitCode:
    folders = [Path(folder).resolve() for folder in arguments.folders]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise UsageError(f"{missing[0]} is not a folder")
    store = Store(open_blobs(Home.from_environment().store, patient=True), tenant_name())
    await server(folders, store).run_stdio_async()
    return ExitCode.COMPLETE
