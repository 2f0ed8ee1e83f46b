"""A receipt in plain words: what went wrong, and what to do next."""

from ..page.ranges import PageSet
from ..page.records import PageState, Unit
from .receipt import Receipt
from .verdict import Verdict

UPGRADE = "Upgrade unabridged."
FROM_A_NEWER_RELEASE = "The receipt is from a newer release, and this one cannot tell that the text is complete."

_MOST_SPANS = 12
_STATES = {PageState.FALLBACK: "read by a lesser route"}


def name_pages(pages: PageSet, unit: Unit) -> str:
    """As in `page 3` or `slides 1-5,9`."""
    if unit == "file":
        return "the file"
    spans = str(pages).split(",")
    listed = ",".join(spans[:_MOST_SPANS]) + (f" and more ({len(pages):,} in all)" if spans[_MOST_SPANS:] else "")
    return f"{unit}{'s' if len(pages) != 1 else ''} {listed}"


def fault_line(pages: PageSet, unit: Unit, state: PageState, reason: str | None) -> str:
    verb = "is" if len(pages) == 1 else "are"
    because = f": {reason.rstrip('.')}" if reason else ""
    return f"{name_pages(pages, unit).capitalize()} {verb} {_STATES.get(state, state)}{because}."


def faults(receipt: Receipt) -> list[str]:
    """One sentence for each thing that keeps the result from declared quality."""
    if receipt.stop:
        return [receipt.stop.message]
    if receipt.continuation.problem:
        return [receipt.continuation.problem]
    if receipt.verdict is None:
        return []
    lines = [fault_line(fault.pages, receipt.pages.unit, fault.state, fault.reason) for fault in receipt.pages.faults]
    if (members := receipt.members) and members.whole < members.total:
        lines.append(f"Not all of the documents in it are complete: {members.whole:,} of {members.total:,} are.")
    if lines or receipt.complete:
        return lines
    if reason(receipt) == "newer_release":
        return [FROM_A_NEWER_RELEASE]
    if receipt.timeout:
        return [f"The {receipt.timeout.source} budget ran out at the {receipt.timeout.stage} stage."]
    return ["The job was cancelled." if receipt.continuation.cancelled else "The workers or the store kept failing."]


def notes(receipt: Receipt) -> list[str]:
    return [f"Note on {name_pages(pages, receipt.pages.unit)}: {note}." for note, pages in receipt.pages.notes.items()]


def reason(receipt: Receipt) -> str | None:
    """One word for why a result is not complete."""
    if receipt.complete:
        return None
    if receipt.stop:
        return receipt.stop.reason
    if receipt.continuation.state not in ("finished", "processing_continues", "unknown"):
        return "newer_release"
    if receipt.continuation.state != "finished":
        return "processing_continues" if receipt.verdict is None else "state_unknown"
    if receipt.verdict is Verdict.PARTIAL_RESUMABLE:
        if receipt.continuation.cancelled:
            return "cancelled"
        return f"{receipt.timeout.source}_budget" if receipt.timeout else "missing_pages"
    return _reason_in_content(receipt)


def _reason_in_content(receipt: Receipt) -> str:
    """For a job that has run to its end."""
    pages, members = receipt.pages, receipt.members
    if members and members.whole < members.total and not (pages.doubtful or pages.damaged):
        return "incomplete_members"
    if receipt.verdict is Verdict.UNKNOWN:
        return "doubtful_pages" if receipt.pages.doubtful else "quality_budget"
    reasons = {Verdict.FAILED: "damaged_pages", Verdict.DEADLINE_DEGRADED: "deadline_fallback"}
    return reasons.get(receipt.verdict or Verdict.UNKNOWN, "newer_release")


def next_step(receipt: Receipt) -> str | None:
    if receipt.complete:
        return None
    if receipt.stop:
        return receipt.stop.message
    resume = f"unabridged resume {receipt.ids.job}"
    sound = receipt.pages.requested - receipt.pages.damaged
    take_the_rest = f", or take the sound pages with --pages {sound}" if sound else ""
    steps = {
        "doubtful_pages": "Settle them with `unabridged review` on the output folder, or act on their reasons.",
        "incomplete_members": "See the receipts of the documents in it.",
        "quality_budget": "Allow these fallbacks with a higher --max-fallback, if they will do.",
        "newer_release": UPGRADE,
        "damaged_pages": f"Get a sound copy of the file{take_the_rest}.",
    }
    return steps.get(reason(receipt) or "", resume)
