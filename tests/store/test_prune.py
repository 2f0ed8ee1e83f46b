import pytest

from unabridged.store.pruning import Holding, HoldingKind, to_remove

DAY = 86400
NOW = 100 * DAY


def holding(name, kind, age, *, settled=True):
    return Holding(kind, (name,), 10, NOW - age, frozenset([name]), settled)


HOLDINGS = [
    holding("old receipt", HoldingKind.RECEIPTS, 9 * DAY),
    holding("old result", HoldingKind.RESULTS, 9 * DAY),
    holding("new result", HoldingKind.RESULTS, DAY),
    holding("result being collected", HoldingKind.RESULTS, 5),
    holding("checkpoints", HoldingKind.CHECKPOINTS, 5),
    holding("new source", HoldingKind.SOURCES, 5),
    holding("old source", HoldingKind.SOURCES, 9 * DAY),
    holding("source not yet submitted", HoldingKind.SOURCES, 5, settled=False),
    holding("source of an open job", HoldingKind.SOURCES, 9 * DAY),
]
IN_ORDER = ["old source", "new source", "checkpoints", "old result", "new result", "old receipt"]


@pytest.mark.parametrize(
    ("older_than", "max_bytes", "removed"),
    [
        (None, 90, []),
        (None, 75, IN_ORDER[:2]),
        (None, 0, IN_ORDER),
        (7 * DAY, None, ["old source", "old result", "old receipt"]),
        (7 * DAY, 50, ["old source", "old result", "old receipt", "new source"]),
    ],
)
def test_sources_of_finished_jobs_go_first_and_what_is_in_use_never(older_than, max_bytes, removed):
    chosen = to_remove(HOLDINGS, {"source of an open job"}, NOW, older_than=older_than, max_bytes=max_bytes)

    assert [each.keys[0] for each in chosen] == removed
