"""`extract --watch`."""

import asyncio
import signal

import psutil
import pytest
from support.commands import finish
from support.waiting import eventually

from unabridged.client.batch.resting import OPEN_SECONDS, QUIET_SECONDS, RestingFiles
from unabridged.client.cli.arguments import parser
from unabridged.client.cli.watching import check
from unabridged.contract.errors import UsageError


def syncs(looks, *, written=()):
    """The files at rest for each look that calls for a sync, by its time."""
    files, due = RestingFiles(), {}
    for now, states in looks.items():
        if files.look(states, now, lambda paths: paths & set(written)):
            due[now] = sorted(path for path in files.at_rest if path in states)
            files.note_sync()
    return due


def test_a_growing_file_waits_and_holds_up_no_other():
    looks = {now: {"done": "1", "growing": str(min(now, 5))} for now in range(12)}
    assert syncs(looks) == {QUIET_SECONDS: ["done"], 5 + QUIET_SECONDS: ["done", "growing"]}


def test_a_file_that_stays_open_waits_longer_but_not_for_ever():
    assert syncs({now: {"a": "1"} for now in (0, 9, OPEN_SECONDS)}, written={"a"}) == {OPEN_SECONDS: ["a"]}


def test_a_file_that_goes_or_returns_calls_for_a_sync_and_a_moment_away_does_not():
    here = {"a": "1"}
    looks = {0: here, 2: here, 3: {}, 4: here, 7: here, 8: {}, 10: {}, 13: {}, 14: here, 16: here}
    assert syncs(looks) == {2: ["a"], 10: [], 16: ["a"]}


@pytest.mark.parametrize("words", ["no-folder", "s3://bucket/in/", ". --refresh", ". --wait 0"])
def test_a_watch_that_cannot_work_is_wrong_usage(words):
    with pytest.raises(UsageError, match="--watch"):
        check(parser().parse_args(["extract", "--watch", "-o", "out", *words.split()]))


def test_a_refused_url_is_named_without_its_credentials():
    with pytest.raises(UsageError, match=r" https://example\.org/a is none"):
        check(parser().parse_args(["extract", "--watch", "-o", "out", "https://ann:secret@example.org/a?key=1"]))


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux shows that a file is open for writing")
async def test_a_watch_follows_its_folder_and_waits_for_a_file_that_is_being_written(local, rig):
    def texts():
        rows = local.out.rows("reason") if (local.out.path / "manifest.jsonl").exists() else {}
        return sorted(path for path, reason in rows.items() if reason is None)

    for name in ("changes", "goes"):
        local.sources.put(f"{name}.txt", f"It {name}.")
    with (local.sources.path / "slow.txt").open("w") as slow:
        print("First half,", file=slow, flush=True)
        command = rig.shell.start("extract", "in", "-o", "out", "--watch", "--delete", **rig.environment)
        try:
            await eventually(lambda: texts() == ["changes.txt", "goes.txt"])
            assert not [name for name in local.out.names() if "slow" in name]
            local.sources.put("changes.txt", "It has changed.")
            local.sources.delete("goes.txt")
            print("second half.", file=slow)
            slow.close()
            await eventually(lambda: texts() == ["changes.txt", "slow.txt"])
            await eventually(lambda: b"changed" in local.out.get("changes.txt.md"))
        finally:
            command.send_signal(signal.SIGINT)
            ran = await asyncio.to_thread(finish, command)

    assert b"second half" in local.out.get("slow.txt.md") and "goes.txt.md" not in local.out.names()
    assert (ran.code, ran.err.splitlines()[-1]) == (130, "Stopped watching.")
