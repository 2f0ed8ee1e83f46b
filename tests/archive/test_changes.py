"""An index asks what has changed since it last looked."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import documents
from support.reviewing import Reviewer

from unabridged import UnabridgedError, changes

EXAMPLE = Path(__file__).parents[2] / "examples/keep_an_index.py"


async def test_an_index_that_missed_runs_and_reviews_is_told_all_of_them_once(archive):
    rig, sources, out = archive.rig, archive.sources, archive.out
    for name in ("same", "changed", "deleted", "left", "edited"):
        sources.put(f"{name}.txt", f"first {name}")
    sources.put("doubted.pdf", documents.pdf(1, script={"faults": {1: "doubtful"}}))
    await archive.sync()

    def indexed(words):
        command = [sys.executable, EXAMPLE, out.location, rig.folder / "index.db", words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()

    seen = (await rig.command("changes", out.location)).out
    assert (indexed("leaf"), len(indexed("first"))) == (["6 added"], 6)

    sources.put("changed.txt", "second version")
    sources.delete("deleted.txt")
    await archive.sync("--delete")
    async with Reviewer.of(rig, out.location) as reviewer:
        await reviewer.settle("doubted.pdf", "Paid in full")
    sources.delete("left.txt")
    sources.put("same.txt", "first same")
    await archive.sync()
    out.put("edited.txt.md", "my words")
    sources.put("alone.txt", "by itself")
    await archive.extract("alone.txt")

    news = (await rig.command("changes", out.location, "--since", rig.shell.write("seen", seen.encode()))).out
    assert {
        (row := json.loads(line))["path"]: (row["change"], row["complete"], row["edited"]) for line in news.splitlines()
    } == {
        "alone.txt": ("added", True, False),
        "changed.txt": ("changed", True, False),
        "doubted.pdf": ("changed", True, False),
        "edited.txt": ("changed", True, True),
        "deleted.txt": ("removed", False, False),
        "left.txt": ("removed", False, False),
    }
    assert indexed("paid") == ["1 added, 3 changed, 2 removed", "'doubted.pdf': [Paid] in full"]
    assert indexed("first") == ["No change", "'same.txt': [first] same"]
    assert (
        await rig.command("changes", out.location, "--since", rig.shell.write("seen", (seen + news).encode()))
    ).out == ""


async def test_a_copy_of_the_outputs_is_no_change_and_an_empty_mount_is_an_error(local):
    local.sources.put("a.txt", "words")
    await local.sync()
    known = {each.path: each.version for each in changes(local.out.path)}

    assert [*changes(shutil.copytree(local.out.path, local.rig.folder / "copy"), known)] == []
    local.out.empty()
    with pytest.raises(UnabridgedError, match="mounted"):
        next(changes(local.out.path, known))


async def test_an_edited_receipt_vouches_for_no_text(local):
    local.sources.put("a.txt", "first")
    await local.sync()
    known = {each.path: each.version for each in changes(local.out.location)}
    local.out.put("a.txt.receipt.json", local.out.get("a.txt.receipt.json") + b"\n")

    for asked, news in ((known, "changed"), ({}, "added")):
        assert [(each.change, each.complete) for each in changes(local.out.location, asked)] == [(news, False)]
