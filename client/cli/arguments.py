"""Every command and flag."""

import argparse
import math
import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

_EXIT_CODES = """exit codes:
  0 complete    1 failed (with many sources: not all complete)    2 wrong usage
  3 incomplete or unknown    4 refused by a limit    5 still running"""


_SIZE_BASES = {"": 1000, "b": 1000, "ib": 1024}


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="unabridged",
        description="PDFs, scans and office files to Markdown, with a receipt for every page.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    root.add_argument("--version", action="version", version=f"unabridged {version('unabridged')}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, handler: str, summary: str, prints: str | None, under: Any = commands
    ) -> argparse.ArgumentParser:
        sub = under.add_parser(name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False)
        sub.set_defaults(handler=handler)
        if prints:
            sub.add_argument("--json", action="store_true", help=f"print {prints} as JSON on stdout")
        return sub

    extract = command("extract", "extract:extract", "convert documents", "the receipt")
    extract.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a file, folder, URL, s3:// key or prefix, or - for stdin"
    )
    _output_flags(extract)
    extract.add_argument("--delete", action="store_true", help="remove the outputs of sources that have gone")
    extract.add_argument(
        "--force-delete", action="store_true", help="the same, even if a source is absent or has lost most of its files"
    )
    extract.add_argument("--watch", action="store_true", help="keep the output in step with a folder, until Ctrl-C")
    extract.add_argument(
        "--webhook", metavar="URL", help="post to it at the end, signed with UNABRIDGED_WEBHOOK_SECRET"
    )
    _reading_flags(extract)
    _budget_flags(extract, waits=True)

    estimate = command("estimate", "extract:estimate", "inspect a document and say what it would cost", "the estimate")
    estimate.add_argument("source", metavar="SOURCE", help="a file, a URL, or - for stdin")
    _reading_flags(estimate)
    _budget_flags(estimate, waits=False)

    status = command("status", "jobs:status", "show the state of a job or a batch", "the receipt")
    resume = command("resume", "jobs:resume", "wait for a job, converting what it lacks", "the receipt")
    cancel = command("cancel", "jobs:cancel", "cancel a job or a batch, and keep its finished pages", "the receipt")
    explain = command("explain", "explain:explain", "say what changed a job's text, and what to do", "the findings")
    explain.add_argument("--html", metavar="FILE", help="also write a page with the timeline and the pages at fault")
    explain.add_argument("--pages", metavar="RANGE", help="with --html, draw these pages' regions too")
    for sub in (status, resume, cancel, explain):
        sub.add_argument("job", metavar="JOB")
    _output_flags(resume)
    _budget_flags(resume, waits=True)
    jobs = command("jobs", "jobs:jobs", "list the open and the latest jobs", "the list")
    jobs.add_argument("--limit", type=_count, default=20, metavar="N", help="how many of the latest (default: 20)")

    review = command("review", "review:review", "settle an output folder's doubtful pages in a browser", None)
    review.add_argument("output", metavar="OUT", help="what `extract` was given with -o")
    review.add_argument("--by", metavar="NAME", help="who reviews, for the receipts (default: your account's name)")
    review.add_argument("--port", type=int, default=0, metavar="P", help="on 127.0.0.1 (default: a free one)")
    review.add_argument("--no-browser", action="store_true", help="print the page's address, and open nothing")
    forget = command(
        "forget", "forget:forget", "remove a document's source, text and reviews from the store", "what went"
    )
    forget.add_argument(
        "documents", nargs="+", metavar="DOCUMENT", help="a file's path or URL, a job's id, or a SHA-256"
    )
    for sub in (resume, review, forget):
        _password_flag(sub.add_argument)
    changes = command(
        "changes", "changes:list_changes", "list what has changed in an output folder, as JSON Lines", None
    )
    changes.add_argument("output", metavar="OUT", help="what `extract` was given with -o")
    changes.add_argument("--since", metavar="FILE", help="the lines that this command has given before, in their order")

    cache = commands.add_parser("cache", help="list, verify, quarantine or prune what is stored")
    actions = cache.add_subparsers(required=True, metavar="ACTION")
    command("list", "cache:list_entries", "list the cache's entries", "the list", actions)
    command("verify", "cache:verify", "check every entry against its digest and the gate", "the faults", actions)
    _quarantine_flags(command("quarantine", "cache:quarantine", "withdraw entries for good", "the outcome", actions))
    prune = command("prune", "cache:prune", "free space, safely beside running jobs", "the bytes freed", actions)
    prune.add_argument(
        "--older-than", type=_age, metavar="AGE", help="remove what is unused this long, as in 30d or 12h"
    )
    prune.add_argument("--max-size", type=_size, metavar="SIZE", help="remove down to this size, as in 500MB or 20GB")

    command("up", "stack:up", "start the local stack and keep it running", "its addresses")
    command("down", "stack:down", "stop the local stack; open jobs go on at its next start", None)
    command("doctor", "doctor:doctor", "check the programs, the store, the server and its workers", "the checks")
    _worker_flags(command("worker", "worker:worker", "run a worker for the server that TEMPORAL_ADDRESS names", None))
    _serve_flags(command("serve", "serve:serve", "answer HTTP requests, Firecrawl's among them", None))
    mcp = command("mcp", "mcp:serve", "serve an agent over stdio, by the Model Context Protocol", None)
    mcp.add_argument("folders", nargs="+", metavar="FOLDER", help="the agent may read the files in it, and no others")
    return root


def _output_flags(sub: argparse.ArgumentParser) -> None:
    add = sub.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        metavar="DIR",
        help="write DIR/NAME.md and DIR/NAME.receipt.json; DIR may be s3://BUCKET/PREFIX",
    )
    add("--overwrite", action="store_true", help="also replace files that are not ours, or have been edited")
    add("--format", choices=("markdown", "json", "chunks"), help="default: markdown")
    add("--page-markers", action="store_true", default=None, help="put <!-- page N --> before each page")
    add("--keep-margins", action="store_true", default=None, help="keep running headers and page numbers in the text")
    add("--chunk-size", type=_count, metavar="N", help="the most characters in a chunk (default: 2000)")
    add("--tokenizer", metavar="NAME", help="count chunks in tokens: a Hugging Face model, or a tokenizer.json")
    add("--max-tokens", type=_count, metavar="N", help="the most tokens in a chunk (default: 256)")
    add("--overlap", type=int, metavar="N", help="the most characters or tokens that a chunk repeats (default: 0)")
    add("--figures", action="store_true", default=None, help="write each figure to DIR/NAME.figures, and link it")
    add("--tables", action="store_true", default=None, help="write each table to DIR/NAME.tables as CSV")
    add("--searchable", action="store_true", default=None, help="write a scan with our words in it, as a PDF")
    add("--partial", action="store_true", help="print incomplete text to stdout, with its notices")


def _reading_flags(sub: argparse.ArgumentParser) -> None:
    add = sub.add_argument_group("reading").add_argument
    add("--pages", metavar="RANGE", help="only these pages, as in 1-5,9 or 7-")
    add("--profile", choices=("standard", "fast", "ocr"), help="fast uses no layout model; ocr reads only pictures")
    add("--lang", metavar="L", help="OCR languages, as in deu or eng+fra (default: eng)")
    add("--encoding", metavar="E", help="the encoding of a text, CSV or HTML file that does not declare it")
    add("--keep-hidden", action="store_true", help="keep text that a viewer does not show, as [hidden: ...]")
    add("--plugin", dest="plugins", action="append", metavar="NAME", help="also use this part from another package")
    add("--vision", metavar="MODEL", help="ask this model about doubtful pages, at UNABRIDGED_VISION_URL")
    add("--max-fallback", type=float, metavar="SHARE", help="the share of pages that may fall back (default: 0.1)")
    add("--degrade-on-deadline", action="store_true", help="take quicker, worse routes when the budget runs out")
    add("--header", action="append", default=[], metavar="'NAME: VALUE'", help="send this to the URL's own origin")
    _password_flag(add)


def _password_flag(add: Callable[..., object]) -> None:
    add("--ask-password", action="store_true", help="prompt for a password (or set UNABRIDGED_PASSWORD)")


def _budget_flags(sub: argparse.ArgumentParser, *, waits: bool) -> None:
    add = sub.add_argument_group("budgets, in seconds").add_argument
    if waits:
        add("--wait", type=_seconds, metavar="S", help="then exit 5 and leave the job running (default: to the end)")
        add("--refresh", action="store_true", help="convert again, past the cache and the checkpoints")
    add("--queue-budget", type=float, metavar="S", help="how long work may wait for a converter (default: 900)")
    add("--processing-budget", type=float, metavar="S", help="converters' time (default: 600 + 20 x the estimate)")
    add("--objective", type=float, metavar="S", help="when the result is wanted; it informs admission")
    add("--if-busy", choices=("schedule", "reject"), help="when the backlog is too long (default: schedule)")


def _worker_flags(sub: argparse.ArgumentParser) -> None:
    sub.epilog = "SIGTERM stops it. SIGUSR1 drains it: it takes no new job, and exits once its jobs have ended."
    add = sub.add_argument
    add("--adopt", action="store_true", help="convert again the open jobs of other engines, whose workers are gone")
    add("--port", type=int, metavar="P", help="answer /healthz, /readyz and /metrics on it; 0 takes a free one")
    add("--host", metavar="H", help="the address of that port (default: 127.0.0.1)")


def _serve_flags(sub: argparse.ArgumentParser) -> None:
    add = sub.add_argument
    add("--host", default="127.0.0.1", metavar="H", help="any address but loopback needs API keys (default: 127.0.0.1)")
    add("--port", type=int, default=3002, metavar="P", help="0 takes a free one (default: 3002)")
    add("--keys-file", metavar="FILE", help="API keys, one TENANT:KEY a line (or set UNABRIDGED_API_KEYS)")
    add("--allow-private-urls", action="store_true", help="also fetch from private, loopback and link-local addresses")
    add("--max-requests", type=_count, default=64, metavar="N", help="a tenant's submissions at once (default: 64)")
    add("--tokenizer", action="append", default=[], metavar="NAME", help="let callers count chunks with this one")


def _quarantine_flags(sub: argparse.ArgumentParser) -> None:
    add = sub.add_mutually_exclusive_group(required=True).add_argument
    add("--artifact", metavar="ID", help="one artifact")
    add("--source", metavar="SOURCE", help="all that was made from this file, SHA-256 or source id")
    add("--engine", metavar="ENGINE", help="all that was made by this fingerprint, or by NAME=VERSION")
    sub.add_argument("--reason", required=True, help="why; it is kept with the entries")


def _measure(text: str, units: dict[str, int], example: str) -> float:
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([a-z]*)", text.lower())
    if match is None or (match[2] not in units and float(match[1])):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number and a unit, as in {example}")
    return float(match[1]) * units.get(match[2], 0)


def _age(text: str) -> float:
    return _measure(text, {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}, "30d or 12h")


def _size(text: str) -> int:
    scales = [
        (letter + end, base**power) for power, letter in enumerate("kmgt", 1) for end, base in _SIZE_BASES.items()
    ]
    return int(_measure(text, {"": 1, "b": 1, **dict(scales)}, "500MB or 20GB"))


def _seconds(text: str) -> float:
    try:
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")


def _count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**31):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
