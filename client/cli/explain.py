"""`explain`."""

from argparse import Namespace
from pathlib import Path

from ...contract.receipt.verdict import ExitCode
from ...render.output.explanation import explanation_html
from ..client import Client
from .arguments import UsageError
from .outputs import write_atomically
from .terminal import emit, say, show

_MOST_FINDINGS = 10


async def explain(arguments: Namespace) -> ExitCode:
    job = await (await Client.connect(lazy=True)).job(arguments.job)
    explanation = await job.explain()
    receipt, (first, *later) = explanation.receipt, explanation.findings
    if arguments.html:
        finished = receipt.continuation.state == "finished"
        pages = (await job.result()).pages if finished else ()
        try:
            write_atomically(Path(arguments.html), explanation_html(explanation, pages))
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
    if later[_MOST_FINDINGS:]:
        show(f"... and {len(later) - _MOST_FINDINGS:,} more with --json or --html.")
    return ExitCode.COMPLETE
