"""What has changed since the run before, and which of that run's outcomes still stand."""

from pathlib import PurePosixPath

from .manifest import Change, ManifestRow

AGAIN = "Run the same command again."

_OF_THE_BYTES = {"damaged_pages", "malformed", "empty", "unsupported", "unknown_encoding", "page_count_unknown"}
_OF_THE_BYTES |= {"too_large", "no_such_pages", "quality_budget", "incomplete_members"}
_LOCKED = {"encrypted", "copy_restricted"}
_WITHOUT_OUTCOME = ("not_started", "processing_continues")


def would_recur(row: ManifestRow, *, password: bool, vision: bool) -> bool:
    """Whether the same bytes, options and code would give this outcome again."""
    if row.reason in _LOCKED or row.reason == "doubtful_pages":
        return not (password if row.reason in _LOCKED else vision)
    return row.reason in (None, "skipped", "removed", *_OF_THE_BYTES)


def change_of(before: ManifestRow | None, row: ManifestRow, *, unreported: bool = False) -> Change:
    """With `unreported`, nobody has seen the manifest that `before` is from, so its news is still news."""
    if before is None or before.change == "removed" or (before.reason in _WITHOUT_OUTCOME and not before.text):
        return "added"
    if unreported and before.change == "added":
        return "added"
    # A row of release 0.1.0 has no change, and no digest of its text.
    same_text = before.text == row.text or before.change is None
    same_outcome = before.reason in _WITHOUT_OUTCOME or (before.job, before.reason) == (row.job, row.reason)
    news = (unreported and before.change == "changed") or row.reason in _WITHOUT_OUTCOME
    return "unchanged" if same_text and same_outcome and not news else "changed"


def removed(before: ManifestRow, *, deleted: bool) -> ManifestRow:
    step = None if deleted else "Its source has gone. `--delete` removes its outputs."
    text = None if deleted else before.text
    return before.but(change="removed", verdict=None, reason="removed", next=step, text=text, stamp=None)


def stays_inside(path: str) -> bool:
    """A manifest is a file that anyone may have edited."""
    return not (path.startswith("/") or ".." in PurePosixPath(path).parts or "\0" in path)
