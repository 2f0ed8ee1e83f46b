"""The few plain lines that say what happened."""

from collections import Counter

from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict
from .manifest import ManifestRow

_MOST_LINES = 8
_HEADLINES = {
    Verdict.COMPLETE_DECLARED_QUALITY: "complete",
    Verdict.COMPLETE_WITH_DECLARED_FALLBACK: "complete, with a declared fallback",
    Verdict.PARTIAL_RESUMABLE: "INCOMPLETE, and can be resumed",
    Verdict.DEADLINE_DEGRADED: "DEGRADED to meet the deadline",
    Verdict.REJECTED_LIMIT: "REFUSED",
    Verdict.FAILED: "FAILED",
    Verdict.UNKNOWN: "NOT VERIFIED",
}


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def of_receipt(name: str, receipt: Receipt) -> list[str]:
    lines = [
        *_pages(receipt),
        *_capped(account.faults(receipt), "the receipt"),
        *_capped(_notes(receipt), "the receipt"),
    ]
    if receipt.continuation.cancelled:
        lines.append("The job was cancelled, for all its callers.")
    if receipt.verdict is None:
        lines += how_to_return(receipt.ids.job)
    elif not receipt.stop and (step := account.next_step(receipt)):
        lines.append(f"Next: {step}")
    return [f"{name}: {_headline(receipt)}", *(f"  {line}" for line in lines)]


def how_to_return(job: str | None) -> list[str]:
    return [f"Come back to it: unabridged resume {job}", f"Or cancel it:    unabridged cancel {job}"]


def of_estimate(name: str, receipt: Receipt) -> list[str]:
    estimate, pages = receipt.estimate, receipt.pages
    if estimate.seconds is None:
        return of_receipt(name, receipt)
    classes = ", ".join(f"{len(members):,} {page_class}" for page_class, members in pages.classes.items())
    wall = duration(estimate.remaining_wall_seconds or 0.0)
    lines = [
        f"{name}: {count(len(pages.requested), pages.unit)} ({classes})",
        f"  About {duration(estimate.seconds)} of processing; about {wall} on idle workers.",
    ]
    if receipt.times.scheduled_for:
        lines.append(f"  The backlog would put its start at {receipt.times.scheduled_for.astimezone():%X}.")
    return lines + ([f"  It would be refused. {receipt.stop.message}"] if receipt.stop else [])


def of_archive(rows: list[ManifestRow], unchanged: int, skipped: list[str]) -> list[str]:
    verdicts = Counter(f"{row.verdict or row.reason}{', of a range only' * (row.scope == 'range')}" for row in rows)
    lines = [f"{count(len(rows), 'document')}" + (f", of which {unchanged:,} done before" if unchanged else "") + ":"]
    lines += [f"  {number:>7,}  {verdict}" for verdict, number in verdicts.most_common()]
    if faults := [f"{row.path}: {row.reason}. {row.next}" for row in rows if row.reason]:
        lines += ["Not complete:", *(f"  {line}" for line in _capped(faults, "the manifest"))]
    if skipped:
        lines.append(f"{count(len(skipped), 'other file')} skipped:")
        lines += [f"  {line}" for line in _capped(skipped, "the manifest")]
    return lines


def _headline(receipt: Receipt) -> str:
    if receipt.verdict is None:
        if receipt.continuation.server_state == "scheduled" and receipt.times.scheduled_for:
            return f"scheduled to start by {receipt.times.scheduled_for.astimezone():%X}"
        return f"still {receipt.continuation.server_state}"
    understood = account.reason(receipt) != "newer_release"
    words = _HEADLINES.get(receipt.verdict if understood else Verdict.UNKNOWN, _HEADLINES[Verdict.UNKNOWN])
    if receipt.continuation.state == "unknown":
        words = "STATE UNKNOWN"
    if receipt.complete and receipt.scope == "range":
        words = f"{account.name_pages(receipt.pages.requested, receipt.pages.unit)} of {receipt.pages.total} only"
    return f"{words} ({receipt.verdict}{f': {receipt.stop.reason}' if receipt.stop else ''})"


def _pages(receipt: Receipt) -> list[str]:
    pages, times = receipt.pages, receipt.times
    wanted = len(pages.requested) or pages.total
    if not wanted or (receipt.stop and not pages.done):
        return []
    if receipt.continuation.state != "finished":
        left = receipt.estimate.remaining_wall_seconds
        return [
            f"{pages.done:,} of {count(wanted, pages.unit)} done" + (f"; about {duration(left)} left." if left else ".")
        ]
    routes = ", ".join(f"{len(members):,} by {route}" for route, members in pages.routes.items())
    lines = [f"{pages.accepted:,} of {count(wanted, pages.unit)} accepted" + (f" ({routes})." if routes else ".")]
    if receipt.cache.lookup == "hit":
        return [*lines, "Served from the cache."]
    reused = f" {count(pages.reused, pages.unit)} came from earlier work." if pages.reused else ""
    return [*lines, f"Queued {duration(times.queue_seconds)}, processed {duration(times.processing_seconds)}.{reused}"]


def _notes(receipt: Receipt) -> list[str]:
    unit = receipt.pages.unit
    return [f"Note on {account.name_pages(pages, unit)}: {note}." for note, pages in receipt.pages.notes.items()]


def _capped(lines: list[str], rest_in: str) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return lines if rest <= 1 else [*lines[:_MOST_LINES], f"... and {rest:,} more in {rest_in}."]
