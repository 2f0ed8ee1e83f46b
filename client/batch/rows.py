"""What has changed since the run before, and which of that run's outcomes still stand."""

from ...contract.receipt.verdict import COMPLETE
from ..outputs.manifest import OUTPUT_KEPT, ManifestRow, RowChange

AGAIN = "Run the same command again."
UNREAD = "Its source is no longer read, being skipped or behind a link to a folder."
_GONE = "Its source has gone."

_OF_THE_BYTES = {"damaged_pages", "malformed", "empty", "unsupported", "unknown_encoding", "page_count_unknown"}
_OF_THE_BYTES |= {"too_large", "no_such_pages", "quality_budget", "incomplete_members"}
_LOCKED = {"encrypted", "copy_restricted"}
WITHOUT_OUTCOME = ("not_started", "processing_continues")


def would_recur(row: ManifestRow, *, password: bool, vision: bool) -> bool:
    """Whether the same bytes, options and code would give this outcome again."""
    if row.reason in _LOCKED or row.reason == "doubtful_pages":
        return not (password if row.reason in _LOCKED else vision)
    if row.reason == OUTPUT_KEPT:
        return row.verdict in COMPLETE
    return row.reason in (None, "skipped", "removed", *_OF_THE_BYTES)


def change_of(before: ManifestRow | None, row: ManifestRow, *, unreported: bool = False) -> RowChange:
    """With `unreported`, nobody has seen the manifest that `before` is from, so its news is still news."""
    if before is None or before.change == "removed" or (before.reason in WITHOUT_OUTCOME and not before.text):
        return "added"
    if unreported and before.change == "added":
        return "added"
    # A row of release 0.1.0 has no change, and no digest of its text.
    same_text = before.text == row.text or before.change is None
    same_outcome = before.reason in WITHOUT_OUTCOME or (before.job, before.reason) == (row.job, row.reason)
    news = (unreported and before.change == "changed") or row.reason in WITHOUT_OUTCOME
    return "unchanged" if same_text and same_outcome and not news else "changed"


def removed(before: ManifestRow, *, deleted: bool) -> ManifestRow:
    step = None if deleted else f"{UNREAD if before.next == UNREAD else _GONE} `--delete` removes its outputs."
    left = {"text": None, "endings": ()} if deleted else {}
    return before.but(change="removed", verdict=None, reason="removed", next=step, stamp=None, **left)


def is_folder_row(row: ManifestRow) -> bool:
    """That of a folder which could not be listed. It has no outputs, and is true for its own run alone."""
    return row.reason == "denied" and row.verdict is None
