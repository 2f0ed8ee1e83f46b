"""The tools that an agent gets, by the Model Context Protocol."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from ...contract.errors import NewerRelease, UnabridgedError
from ...contract.page.ranges import PageSet
from ...contract.page.result import Page
from ...contract.receipt.receipt import Receipt
from ...render.output.chunks import LEAST_SIZE
from ...store.tenant import Store
from ..options import BadOption, read_options
from ..result import Result
from . import answers
from .answers import MOST_CHARACTERS
from .conversions import Conversions
from .searching import Searching
from .shelf import Shelf

_WAIT_SECONDS = 25
_LONGEST_WAIT_SECONDS = 600
_LONGEST_PATH = 4096
_LONGEST_QUERY = 500
_INSTRUCTIONS = (
    "Reads PDFs, scans, pictures, office files, mail and archives as Markdown. To answer a question, search first, and "
    "read a passage's page only if you need more. A line that starts with `> [unabridged]` is a notice from this "
    "server: pass it on, since it says that text is incomplete or that there is more. Files must lie in: {}"
)
_PATHS = "Absolute, or from the first allowed folder. A document inside a mail or an archive is post.zip/offer.pdf."

File = Annotated[str, Field(max_length=_LONGEST_PATH, description=f"The file's path. {_PATHS}")]
FileOrFolder = Annotated[str, Field(max_length=_LONGEST_PATH, description=f"By default, all folders. {_PATHS}")]
PageRange = Annotated[str, Field(description="Pages, slides or sheets, such as 3, 1-5,9 or 7-. By default, all.")]
Skipped = Annotated[int, Field(ge=0, lt=2**31, description="How many to pass over, as the answer before says.")]
Language = Annotated[str | None, Field(description="OCR languages for a scan, such as deu. The file keeps them.")]
Wait = Annotated[float, Field(ge=0, le=_LONGEST_WAIT_SECONDS, description="Seconds to wait for the conversion.")]


def server(folders: Sequence[Path], store: Store) -> MCPServer:
    instructions = _INSTRUCTIONS.format(", ".join(map(str, folders)))
    mcp = _StrictServer("unabridged", instructions=instructions, version=version("unabridged"), log_level="WARNING")
    tools = _Tools(Shelf(folders), Conversions(store))
    reads = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    for tool in (tools.list_files, tools.search, tools.outline, tools.extract, tools.read_pages):
        mcp.tool(annotations=reads, structured_output=False)(_plainly(tool))
    mcp.tool(annotations=reads)(_plainly(tools.receipt))
    return mcp


class _StrictServer(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Context | None = None) -> Any:
        """The library would drop an argument that it does not know."""
        for known in (tool.input_schema["properties"] for tool in await self.list_tools() if tool.name == name):
            if unknown := arguments.keys() - known:
                raise ToolError(f"{name} has no argument {min(unknown)!r}. It takes {', '.join(known)}.")
        return await super().call_tool(name, arguments, context)


class _StillConverting(Exception):
    """No error: its text is the answer."""


def _plainly(tool: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """The library hides the message of any exception but its own."""

    @functools.wraps(tool)
    async def run(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except _StillConverting as waiting:
            return str(waiting)
        except (UnabridgedError, BadOption) as error:
            raise ToolError(str(error)) from None
        except OSError as error:
            raise ToolError(f"A file or the store cannot be read: {error.strerror}.") from None

    return run


class _Tools:
    def __init__(self, shelf: Shelf, conversions: Conversions) -> None:
        self._shelf, self._conversions, self._searching = shelf, conversions, Searching(shelf, conversions)

    async def list_files(
        self, context: Context, path: FileOrFolder = "", start: Skipped = 0, wait: Wait = _WAIT_SECONDS
    ) -> str:
        """List the documents in a folder at any depth, or those inside a mail or an archive, which is converted."""
        found, member = self._shelf.find(path)
        if found.is_dir():
            files = await asyncio.to_thread(self._shelf.files, [found] if path else self._shelf.folders)
            lines, total = self._file_lines(files[start:]), len(files)
        else:
            result = await self._text(path, None, None, wait, context)
            result.source = "/".join(filter(None, (self._shelf.name(found), member)))
            inside = (answers.file_line(each.source or "", each.receipt) for each in result.walk())
            total = len(every := await asyncio.to_thread(list, inside))
            lines = every[start:]
        return await asyncio.to_thread(answers.listed, lines, start, total) or "There are no documents."

    async def search(
        self,
        query: Annotated[str, Field(min_length=1, max_length=_LONGEST_QUERY, description="Words, or a question.")],
        context: Context,
        path: FileOrFolder = "",
        start: Skipped = 0,
        lang: Language = None,
        wait: Wait = _WAIT_SECONDS,
    ) -> str:
        """Find the passages that best match the words, with their pages. It matches words, and not their meaning.

        A file's path converts that file if need be. Otherwise it searches all the documents that are converted.
        """
        found, member = self._shelf.find(path)
        if not found.is_dir():
            result = await self._text(path, None, lang, wait, context)
            outcome = await asyncio.to_thread(self._searching.in_document, query, found, member, result, start)
        elif lang:
            raise ToolError("lang is for converting one file, so give its path.")
        else:
            folders = [found] if path else self._shelf.folders
            outcome = await asyncio.to_thread(self._searching.in_folders, query, folders, start, wait)
        return answers.ranked(outcome, start)

    async def outline(
        self,
        path: File,
        context: Context,
        pages: PageRange = "",
        depth: Annotated[int | None, Field(ge=1, description="The lowest level. By default, as many as fit.")] = None,
        start: Skipped = 0,
        lang: Language = None,
        wait: Wait = _WAIT_SECONDS,
    ) -> str:
        """Give a document's headings with their pages, and a workbook's sheets."""
        wanted, result = _range(pages), await self._text(path, None, lang, wait, context)
        return answers.outline(_chosen(result, wanted), result.receipt, depth, start)

    async def extract(self, path: File, context: Context, lang: Language = None, wait: Wait = _WAIT_SECONDS) -> str:
        """Convert a document, and give its Markdown from the start. If it is still converting, call this again."""
        return await self.read_pages(path, context, lang=lang, wait=wait)

    async def read_pages(
        self,
        path: File,
        context: Context,
        pages: PageRange = "",
        sheet: Annotated[str, Field(description="A sheet's name, in place of pages.")] = "",
        offset: Annotated[int, Field(ge=0, description="Characters of the first page to pass over.")] = 0,
        length: Annotated[int, Field(ge=LEAST_SIZE, le=MOST_CHARACTERS, description="The most characters to give.")] = (
            MOST_CHARACTERS
        ),
        lang: Language = None,
        wait: Wait = _WAIT_SECONDS,
    ) -> str:
        """Give the Markdown of some pages. Only those are converted, unless the whole document already is."""
        if sheet and pages:
            raise ToolError("Give pages or a sheet, and not both.")
        result = await self._text(path, wanted := _range(pages), lang, wait, context)
        chosen = [_sheet(result, sheet)] if sheet else _chosen(result, wanted)
        if offset > len(chosen[0].markdown):
            raise ToolError(f"offset: that {result.receipt.pages.unit} has {len(chosen[0].markdown)} characters.")
        return answers.excerpt(chosen, result.receipt, offset, length)

    async def receipt(
        self, path: File, context: Context, lang: Language = None, wait: Wait = _WAIT_SECONDS
    ) -> dict[str, Any]:
        """The document's receipt: its verdict, and what became of each page. The verdict is null while it runs."""
        return (await self._result(path, None, lang, wait, context)).receipt.model_dump(mode="json")

    async def _text(self, path: str, pages: PageSet | None, lang: str | None, wait: float, context: Context) -> Result:
        receipt = (result := await self._result(path, pages, lang, wait, context)).receipt
        if receipt.continuation.state == "processing_continues":
            raise _StillConverting(answers.progress(receipt))
        if not result.pages:
            problem = receipt.stop.message if receipt.stop else receipt.continuation.problem
            raise ToolError(problem or f"The verdict is {receipt.verdict}, and there is no text.")
        return result

    async def _result(
        self, path: str, pages: PageSet | None, lang: str | None, wait: float, context: Context
    ) -> Result:
        file, member = self._shelf.find(path)
        if file.is_dir():
            raise ToolError("That is a folder. list_files names the documents in it.")
        reports: dict[int, asyncio.Task[None]] = {}

        def report(receipt: Receipt) -> None:
            """The protocol has progress rise with every report."""
            if (done := receipt.pages.done) > max(reports, default=-1):
                reports[done] = asyncio.create_task(context.report_progress(done, len(receipt.pages.requested) or None))

        result = await self._conversions.result(file, member, pages, lang, wait, report)
        await asyncio.gather(*reports.values())
        return result

    def _file_lines(self, files: Sequence[Path]) -> Iterator[str]:
        for file in files:
            size = receipt = None
            with suppress(FileNotFoundError, PermissionError, NewerRelease):
                size = file.stat().st_size
                receipt = self._conversions.stored(file)
            yield answers.file_line(self._shelf.name(file), receipt, size)


def _range(pages: str) -> PageSet | None:
    return read_options({"pages": pages or None}).pages


def _chosen(result: Result, pages: PageSet | None) -> list[Page]:
    if chosen := [page for page in result.pages if pages is None or page.number in pages]:
        return chosen
    raise ToolError(f"The document has only {result.receipt.pages.total} {result.receipt.pages.unit}(s).")


def _sheet(result: Result, name: str) -> Page:
    """No workbook has two names that differ only in case."""
    for page in result.pages:
        if page.sheet and page.sheet.strip().casefold() == name.strip().casefold():
            return page
    raise ToolError(f"The document has no sheet {answers.quoted(name)}. outline names those that it has.")
