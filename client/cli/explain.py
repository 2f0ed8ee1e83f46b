"""`explain`."""

from argparse import Namespace
from pathlib import Path

from ...contract.errors import UsageError
from ...contract.page.ranges import NO_PAGES
from ...contract.receipt import account
from ...contract.receipt.verdict import ExitCode
from ..client import Client
from ..explaining import explanation_page
from ..journal import open_journal
from ..options import read_options
from ..outputs.folder_place import write_atomically
from ..outputs.naming import draft_of, stem_of
from .terminal import emit, printable, say, show

_MOST_FINDINGS = 10


async def explain(arguments: Namespace) -> ExitCode:
    if (asked := read_options({"pages": arguments.pages}).pages) and not arguments.html:
        raise UsageError("--pages says which pages --html draws: add --html FILE")
    job = await (await Client.connect(lazy=True)).job(arguments.job)
    explanation = await job.explain()
    receipt, (first, *later) = explanation.receipt, explanation.findings
    if arguments.html:
        finished = receipt.continuation.state == "finished"
        result = await job.result() if finished else None
        with open_journal() as journal:
            name = next((printable(entry.name) for entry in journal.of_job(arguments.job)), None)
        try:
            page = map(str.encode, explanation_page(explanation, result, name, asked or NO_PAGES))
            write_atomically(Path(arguments.html), page, Path(draft_of(stem_of(arguments.html, None))))
        except (OSError, ValueError) as error:
            raise UsageError(
                f"--html: {arguments.html} cannot be written: {getattr(error, 'strerror', error)}"
            ) from None
        say(f"Written to {arguments.html}")
    if arguments.json:
        emit([explanation.model_dump_json(indent=2), "\n"])
        return ExitCode.COMPLETE
    show(f"{receipt.ids.job}: {receipt.verdict or 'still running'}")
    for label, finding in [("First cause", first), *(("Then", finding) for finding in later[:_MOST_FINDINGS])]:
        show(f"{label}: {finding.cause}", f"  {finding.what}", f"  {finding.action}")
    show(*account.notes(receipt)[:_MOST_FINDINGS])
    if later[_MOST_FINDINGS:]:
        show(f"... and {len(later) - _MOST_FINDINGS:,} more with --json or --html.")
    return ExitCode.COMPLETE
