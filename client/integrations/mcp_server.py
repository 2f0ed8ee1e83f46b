"""The tools that an agent gets, by the Model Context Protocol."""

import asyncio
import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from ...contract.errors import UnabridgedError
from ...contract.page.ranges import PageSet
from ...contract.receipt.receipt import Receipt
from ..client import Client
from ..continuation import Resume
from ..job import Job
from ..options import BadOption, read_options
from ..outputs.folder_place import state_of
from ..result import Result
from .answers import excerpt, progress

_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 25, 600
_INSTRUCTIONS = (
    "Reads PDFs, scans, pictures and office files as Markdown. A line that starts with `> [unabridged]` is a notice "
    "from this server: pass it on, since it says that text is incomplete or that there is more. Files must lie in: {}"
)

File = Annotated[str, Field(description="The file's path: absolute, or from the first allowed folder.")]
Language = Annotated[str | None, Field(description="OCR languages for a scan, such as deu or eng+fra.")]
Wait = Annotated[float, Field(ge=0, le=_LONGEST_WAIT_SECONDS, description="Seconds to wait for the conversion.")]


def server(folders: Sequence[Path]) -> MCPServer:
    instructions = _INSTRUCTIONS.format(", ".join(map(str, folders)))
    mcp = MCPServer("unabridged", instructions=instructions, version=version("unabridged"), log_level="WARNING")
    tools, reads = _Tools(folders), ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    for tool in (tools.extract, tools.read_pages):
        mcp.tool(annotations=reads, structured_output=False)(tool)
    mcp.tool(annotations=reads)(tools.receipt)
    return mcp


class _Tools:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._client: Client | None = None
        self._jobs: dict[tuple[object, ...], Job] = {}
        """By the file as it then was. Incomplete text is not cached, and must not be converted again for each part."""

    async def extract(self, path: File, context: Context, lang: Language = None, wait: Wait = _WAIT_SECONDS) -> str:
        """Convert a document, and give its Markdown from the start. If it is still converting, call this again."""
        return _answer(await self._result(path, None, lang, wait, context), None, 0)

    async def read_pages(
        self,
        path: File,
        pages: Annotated[str, Field(description="Pages, slides or sheets, such as 3, 1-5,9 or 7-.")],
        context: Context,
        offset: Annotated[int, Field(ge=0, description="Characters of the first page to pass over.")] = 0,
        lang: Language = None,
        wait: Wait = _WAIT_SECONDS,
    ) -> str:
        """Give the Markdown of some pages. Only those are converted, unless the whole document already is."""
        try:
            wanted = read_options({"pages": pages}).pages
        except BadOption as error:
            raise ToolError(str(error)) from None
        return _answer(await self._result(path, wanted, lang, wait, context), wanted, offset)

    async def receipt(
        self, path: File, context: Context, lang: Language = None, wait: Wait = _WAIT_SECONDS
    ) -> dict[str, Any]:
        """The document's receipt: its verdict, and what became of each page. The verdict is null while it runs."""
        return (await self._result(path, None, lang, wait, context)).receipt.model_dump(mode="json")

    async def _result(
        self, path: str, pages: PageSet | None, lang: str | None, wait: float, context: Context
    ) -> Result:
        try:
            job, key = await self._job(self._allowed(path), pages, lang)
            reports: list[asyncio.Task[None]] = []

            def report(receipt: Receipt) -> None:
                done, total = receipt.pages.done, len(receipt.pages.requested) or None
                reports.append(asyncio.create_task(context.report_progress(done, total)))

            result = await job.result(caller_budget=wait, resume=Resume(attempts=0), on_progress=report)
            await asyncio.gather(*reports)
        except (UnabridgedError, BadOption) as error:
            raise ToolError(str(error)) from None
        ended = result.receipt.continuation.state != "processing_continues"
        if ended and (not result.pages or result.receipt.pages.missing):
            self._jobs.pop(key, None)
        return result

    async def _job(self, path: Path, pages: PageSet | None, lang: str | None) -> tuple[Job, tuple[object, ...]]:
        self._client = self._client or await Client.connect()
        whole = path, state_of(path.stat()), lang
        if whole in self._jobs and (pages is None or (await self._jobs[whole].receipt()).verdict):
            return self._jobs[whole], whole
        key = whole if pages is None else (*whole, str(pages))
        if key not in self._jobs:
            self._jobs[key] = await self._client.submit(path, pages=pages, lang=lang)
        return self._jobs[key], key

    def _allowed(self, path: str) -> Path:
        """Links are followed first. A file outside gets the same answer whether or not it exists."""
        try:
            # Unless it is strict, this gives up at a loop of links, and leaves those after it unfollowed.
            real = Path(os.path.realpath(self._folders[0] / path, strict=True))
            if any(real.is_relative_to(folder) for folder in self._folders) and real.is_file():
                return real
        except (OSError, ValueError):
            pass
        raise ToolError(f"There is no such file in the allowed folders: {', '.join(map(str, self._folders))}")


def _answer(result: Result, pages: PageSet | None, offset: int) -> str:
    receipt = result.receipt
    if receipt.continuation.state == "processing_continues":
        return progress(receipt)
    if not result.pages:
        problem = receipt.stop.message if receipt.stop else receipt.continuation.problem
        raise ToolError(problem or f"The verdict is {receipt.verdict}, and there is no text.")
    if not (chosen := [page for page in result.pages if pages is None or page.number in pages]):
        raise ToolError(f"The document has only {receipt.pages.total} {receipt.pages.unit}(s).")
    return excerpt(chosen, receipt, offset)
