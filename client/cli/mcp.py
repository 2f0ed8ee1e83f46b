"""`mcp`."""

from argparse import Namespace
from pathlib import Path

from ...contract.errors import UsageError
from ...contract.receipt.verdict import ExitCode
from ..integrations.mcp_server import server


async def serve(arguments: Namespace) -> ExitCode:
    folders = [Path(folder).resolve() for folder in arguments.folders]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise UsageError(f"{missing[0]} is not a folder")
    await server(folders).run_stdio_async()
    return ExitCode.COMPLETE
