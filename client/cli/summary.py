"""The few plain lines that say what happened."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from ...contract.page.ranges import PageSet
from ...contract.receipt import account
from ...contract.receipt.batch import BatchReceipt
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict
from ..batch.rows import UNREAD
from ..outputs.destination import Written
from ..outputs.manifest import OUTPUT_KEPT, ManifestRow
from ..outputs.place import OutputPlace

_COPY_ENDINGS = (".pdf", ".pdf.partial")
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
        *_capped(account.notes(receipt), "the receipt"),
    ]
    if receipt.continuation.cancelled:
        lines.append(f"The job {'was' if receipt.verdict else 'is being'} cancelled, for all its callers.")
    if receipt.verdict is None and not receipt.continuation.cancelled:
        lines += how_to_return(receipt.ids.job)
    elif receipt.verdict and not receipt.stop and (step := account.next_step(receipt)):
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


def how_to_return_to_batch(batch: str) -> list[str]:
    return [
        "  Come back to it: run the same command again",
        f"  Or ask:          unabridged status {batch}",
        f"  Or cancel it:    unabridged cancel {batch}",
    ]


def of_batch(receipt: BatchReceipt) -> list[str]:
    state = {"running": "being cancelled" if receipt.cancelled else "running", "unknown": "STATE UNKNOWN"}
    words = state.get(receipt.state) or (
        "cancelled" if receipt.cancelled else "complete" if receipt.complete else "NOT ALL COMPLETE"
    )
    number, word = (receipt.whole, "complete") if receipt.cancelled else (receipt.done, "done")
    lines = [f"{receipt.batch}: {words}, {number:,} of {count(receipt.total, 'document')} {word}"]
    lines += [*_counted(Counter(receipt.verdicts)), *([f"  {receipt.problem}"] if receipt.problem else [])]
    return lines + (how_to_return_to_batch(receipt.batch) if words == "running" else [])


def of_archive(rows: Iterable[ManifestRow], receipt: BatchReceipt) -> list[str]:
    """It holds only the lines that it gives, however long the manifest is."""
    verdicts, changes, members = Counter[str](), Counter[str](), 0
    faults, skipped, kept, unread = _Excess(), _Excess(), _Excess(), _Excess()
    textless, unknown = Counter[str](), Counter[str]()
    for row in rows:
        if row.reason == "skipped":
            skipped.add(row.path)
            textless[_kind_of(row.path)] += 1
            continue
        changes[row.change or "added"] += 1
        for path in row.kept if row.reason != OUTPUT_KEPT else ():
            kept.add(path)
        if (row.next or "").startswith(UNREAD):
            unread.add(row.path)
        if row.change != "removed":
            outcome = row.reason if row.reason == OUTPUT_KEPT else row.verdict or row.reason
            verdicts[f"{outcome}{', of a range only' * (row.scope == 'range')}"] += 1
            members += row.container is not None
            unknown[_kind_of(row.path)] += row.reason == "unsupported"
            if row.reason:
                faults.add(f"{row.path}: {row.reason}. {row.next}")
    inside = f" ({members:,} inside others)" if members else ""
    before = f", of which {receipt.unchanged:,} done before" if receipt.unchanged else ""
    lines = [f"{count(verdicts.total(), 'document')}{inside}{before}:", *_counted(verdicts)]
    lines += _since_the_run_before(changes)
    lines += faults.under("Not complete:") + kept.under("Left as they are, being yours or edited:")
    lines += unread.under("No longer read, being skipped or behind a link to a folder:")
    lines += skipped.under(f"{count(skipped.count, 'other file')} skipped:")
    lines += _by_kind("Skipped, as holding no text or being a system's own", textless) + _by_kind(
        "Left unread as unsupported", +unknown
    )
    return [*lines, *filter(None, [receipt.problem, "The batch was cancelled." * receipt.cancelled])]


def _since_the_run_before(changes: Counter[str]) -> list[str]:
    counts = ", ".join(f"{number:,} {change}" for change, number in sorted(changes.items()))
    return [f"Since the run before: {counts}."] if changes.keys() - {"added"} else []


def _kind_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower() or "with no suffix"


def _by_kind(title: str, kinds: Counter[str]) -> list[str]:
    most = kinds.most_common(_MOST_LINES)
    rest = kinds.total() - sum(number for _, number in most)
    counts = [f"{number:,} {kind}" for kind, number in most] + [f"{rest:,} of other kinds"] * bool(rest)
    return [f"{title}: {', '.join(counts)}."] * bool(kinds)


def of_members(written: Sequence[Written]) -> list[str]:
    faults = (
        f"{each.name}: {account.reason(each.receipt) if each.receipt else 'skipped'}"
        for each in written
        if not (each.receipt and each.receipt.complete)
    )
    return [f"  {line}" for line in _capped([*faults], "their receipts")]


def of_outputs(
    own: Sequence[Written], written: Sequence[Written], place: OutputPlace, former: Sequence[str]
) -> list[str]:
    """Where one command's text went, and what it left alone."""
    lines = [line for each in own for line in _of_its_text(each, place)]
    for each in written:
        for path in each.kept:
            step = " The new text was NOT written: move it away, or add --overwrite." * (path in each.withheld)
            lines.append(f"{place.shown(path)} is not ours, or has been edited, and is left as it is.{step}")
    gone = [f"It no longer holds {name}, whose outputs stay. --delete removes them." for name in former]
    return [f"  {line}" for line in (*lines, *_capped(gone, place.location))]


def _of_its_text(written: Written, place: OutputPlace) -> Iterator[str]:
    if written.text and written.text not in written.kept and (receipt := written.receipt):
        yield f"{'Written to' if receipt.complete else 'The incomplete text is in'} {place.shown(written.text)}"
        if receipt.output and "+searchable" in receipt.output.form:
            copy = next((name for name in receipt.output.beside if name.endswith(_COPY_ENDINGS)), None)
            yield f"Its searchable copy is {copy}" if copy else "It has no scanned page, and so no copy."
    elif written.digest and not (written.stands or written.kept):
        yield f"The text of {written.name} that was in {place.location} before is left as it is."


class _Excess:
    """The first few of many lines."""

    def __init__(self) -> None:
        self.count, self._first = 0, list[str]()

    def add(self, line: str) -> None:
        self.count += 1
        self._first += [line] * (self.count <= _MOST_LINES)

    def under(self, title: str) -> list[str]:
        rest = [f"... and {self.count - _MOST_LINES:,} more in the manifest."] * (self.count > _MOST_LINES)
        return [title, *(f"  {line}" for line in (*self._first, *rest))] if self.count else []


def _counted(verdicts: Counter[str]) -> list[str]:
    return [f"  {number:>7,}  {verdict}" for verdict, number in verdicts.most_common()]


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
    read = (
        "" if not routes else f" ({routes})" if pages.accepted == pages.done else f", of {pages.done:,} read ({routes})"
    )
    lines = [f"{pages.accepted:,} of {count(wanted, pages.unit)} accepted{read}."]
    for review in receipt.reviews[:_MOST_LINES]:
        page = account.name_pages(PageSet.of([review.page]), pages.unit).capitalize()
        lines.append(f"{page} was {review.action} by {review.by} on {review.at:%Y-%m-%d}.")
    if members := receipt.members:
        lines.append(f"It holds {count(members.total, 'document')} and {count(members.skipped, 'other file')}.")
    if receipt.cache.lookup == "hit":
        return [*lines, "Served from the cache."]
    reused = f" {count(pages.reused, pages.unit)} came from earlier work." if pages.reused else ""
    return [*lines, f"Queued {duration(times.queue_seconds)}, processed {duration(times.processing_seconds)}.{reused}"]


def _capped(lines: list[str], rest_in: str) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return lines if rest <= 1 else [*lines[:_MOST_LINES], f"... and {rest:,} more in {rest_in}."]
