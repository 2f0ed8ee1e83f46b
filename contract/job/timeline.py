"""Queue time: the wall time in which a job had work waiting and none running. Waiting behind itself does not count."""

from datetime import datetime

from ..model import Frozen

_Spans = tuple[tuple[float, float], ...]


class Timeline(Frozen):
    queued: datetime | None = None
    claimed: datetime | None = None
    processing_started: datetime | None = None
    open_spans: _Spans = ()
    busy_spans: _Spans = ()
    folded_seconds: float = 0.0

    @property
    def queue_seconds(self) -> float:
        return self.folded_seconds + max(0.0, _length(self.open_spans) - _length(self.busy_spans))

    def noting(self, scheduled: datetime, claimed: datetime | None, ended: datetime) -> "Timeline":
        """One piece of work. `claimed` is None when no child ever took it."""
        start, end = scheduled.timestamp(), ended.timestamp()
        busy = self.busy_spans
        if claimed is not None:
            busy = _with(busy, min(max(claimed.timestamp(), start), end), end)
        return self.but(
            queued=earliest(self.queued, scheduled),
            claimed=earliest(self.claimed, claimed),
            open_spans=_with(self.open_spans, start, end),
            busy_spans=busy,
        )

    def folded(self) -> "Timeline":
        """The same total in constant space. It is only right while no work is out."""
        return self.but(open_spans=(), busy_spans=(), folded_seconds=self.queue_seconds)


def earliest(one: datetime | None, other: datetime | None) -> datetime | None:
    return min(filter(None, (one, other)), default=None)


def _with(spans: _Spans, start: float, end: float) -> _Spans:
    touching = [span for span in spans if span[0] <= end and start <= span[1]]
    merged = (min([start, *(span[0] for span in touching)]), max([end, *(span[1] for span in touching)]))
    return (*(span for span in spans if span not in touching), merged)


def _length(spans: _Spans) -> float:
    return sum(end - start for start, end in spans)
