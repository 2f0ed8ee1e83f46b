"""Which of a watched folder's files are at rest, and whether that calls for a sync."""

from collections.abc import Callable, Collection, Mapping

QUIET_SECONDS = 2.0
OPEN_SECONDS = 300.0
"""Some programs never close a file that they have finished writing."""

_GONE = ""


class RestingFiles:
    """Time is the watcher's own, since a share's clock may be another."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[str, float]] = {}
        self._synced: dict[str, str] | None = None
        self.at_rest: dict[str, str] = {}
        """The states of the files that were at rest at the last look, by their paths."""

    def look(self, states: Mapping[str, str], now: float, open_among: Callable[[set[str]], Collection[str]]) -> bool:
        """Whether a sync is due. `open_among` says which paths are open for writing, and is asked only about news."""
        synced = self._synced or {}
        self._see(dict.fromkeys(synced, _GONE) | dict(states), now)
        quiet = {path: state for path, (state, since) in self._seen.items() if now - since >= QUIET_SECONDS}
        news = {path for path, state in quiet.items() if state != synced.get(path)}
        doubted = {path for path in news if now - self._seen[path][1] < OPEN_SECONDS}
        held = set(open_among(doubted) if doubted else ())
        self.at_rest = {path: state for path, state in quiet.items() if path not in held}
        return bool(news - held) or (self._synced is None and not states)

    def _see(self, states: Mapping[str, str], now: float) -> None:
        """Each keeps the time at which its state was first seen."""
        self._seen = {
            path: before if (before := self._seen.get(path)) and before[0] == state else (state, now)
            for path, state in states.items()
        }

    def note_sync(self) -> None:
        synced = (self._synced or {}) | self.at_rest
        self._synced = {path: state for path, state in synced.items() if self._seen[path][0] != _GONE}
