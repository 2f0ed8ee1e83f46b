"""Whatever has happened, a finished sync leaves what a fresh run would. `bench/syncs.py` goes on for longer."""

from support.sync_machine import STEPS, SyncMachine


async def test_a_mix_of_changes_reviews_and_kills_loses_nothing_and_leaves_nothing_stale(rig, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_HOME", str(rig.folder / "home"))
    machine = SyncMachine(rig, seed=1)
    await machine.run(40, first=["sync", "open_review", "answer"])

    assert machine.done.keys() >= STEPS.keys()
