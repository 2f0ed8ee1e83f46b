"""We touch only what we wrote, and all that we leave of a document is of one version."""

import asyncio
import json

import pytest
from support import documents
from support.containers import zip_of

from unabridged.client.outputs.destination import Destination
from unabridged.client.outputs.folder_place import FolderPlace
from unabridged.client.outputs.manifest import FILE_NAME, Manifest, ManifestRow
from unabridged.client.outputs.plan import plan
from unabridged.render.output.formats import Form

PRICES = "item,sum\nrope,{}\n"


async def test_the_users_own_files_stay_and_are_named_until_the_user_says_otherwise(archive):
    own = {"a.txt.md": b"typed by me", "b.txt.json": b'{"by": "me"}', "c.txt.receipt.json": b"{}"}
    own["manifest.jsonl"] = b'{"path": "my own list"}\n'
    for name in "abcd":
        archive.sources.put(f"{name}.txt", f"words of {name}")
    for name, data in own.items():
        archive.out.put(name, data)

    text, as_json = await asyncio.gather(archive.extract("a.txt"), archive.extract("b.txt", "--format", "json"))
    assert (text.code, "a.txt.md is not ours" in text.err, "Written to" in text.err) == (1, True, False)
    assert (as_json.code, "b.txt.json is not ours" in as_json.err) == (1, True)
    ran = await archive.sync("--delete")
    assert (ran.code, [f"{name} is not ours" in ran.err for name in own]) == (1, [True, False, True, True])
    assert {name: archive.out.get(name) for name in own} == own
    assert (archive.out.get("b.txt.md"), archive.out.get("d.txt.md")) == (b"words of b\n", b"words of d\n")

    assert (await archive.sync("--overwrite")).code == 0
    assert [archive.out.get(name) for name in ("a.txt.md", "c.txt.md")] == [b"words of a\n", b"words of c\n"]
    assert (archive.out.get("b.txt.json"), set(archive.out.rows("reason").values())) == (own["b.txt.json"], {None})


async def test_an_edit_stays_and_fails_the_run_only_once_there_is_new_text_for_its_place(archive):
    out = archive.out
    archive.sources.put("a.csv", PRICES.format(12))
    await archive.sync("--tables")
    original = out.get("a.csv.md")
    out.put("a.csv.md", edit := original.replace(b"rope", b"cord"))

    for _ in range(2):
        ran = await archive.sync("--tables")
        assert (ran.code, "being yours or edited:\n  a.csv.md" in ran.err, out.get("a.csv.md")) == (0, True, edit)
    archive.sources.put("a.csv", PRICES.format(99))
    for _ in range(2):
        ran = await archive.sync("--tables")
        assert (ran.code, out.rows("reason"), out.get("a.csv.md")) == (1, {"a.csv": "output_kept"}, edit)
    assert b"99" in out.get("a.csv.tables/1.csv")
    assert json.loads(out.get("a.csv.receipt.json"))["files"]["withheld"] == [".md"]

    out.put("a.csv.md", original)
    assert ((await archive.sync("--tables")).code, b"99" in out.get("a.csv.md")) == (0, True)


async def test_an_edited_table_receipt_or_manifest_stays_too(local):
    out = local.out
    for name in "ab":
        local.sources.put(f"{name}.csv", PRICES.format(1))
    await local.sync("--tables")
    edits = {
        "a.csv.tables/1.csv": b"mine",
        "b.csv.receipt.json": out.get("b.csv.receipt.json").replace(b'"scope": "document"', b'"scope": "range"'),
        "manifest.jsonl": out.get("manifest.jsonl").replace(b'"next": null', b'"next": "ask Bo"', 1),
    }
    for name, data in edits.items():
        out.put(name, data)
    for name in "ab":
        local.sources.put(f"{name}.csv", PRICES.format(2))
    ran = await local.sync("--tables")

    assert (ran.code, [f"{name} is not ours" in ran.err for name in edits]) == (1, [True] * 3)
    assert {name: out.get(name) for name in edits} == edits


async def test_no_format_table_or_range_of_an_old_version_stays(archive):
    out = archive.out
    for name in ("a", "b", "stays", "too"):
        archive.sources.put(f"{name}.csv", PRICES.format(1) + f"{name},2\n")
    await archive.sync("--tables")
    await asyncio.gather(*(archive.extract(f"{name}.csv", "--pages", "1") for name in "ab"))
    await archive.sync("--format", "chunks")
    assert [name for name in out.names() if name.startswith("a.")] == [
        f"a.csv.{ending}"
        for ending in ("chunks.jsonl", "md", "p1.md", "p1.receipt.json", "receipt.json", "tables/1.csv")
    ]

    archive.sources.put("a.csv", PRICES.format(7))
    archive.sources.delete("b.csv")
    assert (await archive.sync("--format", "json", "--delete")).code == 0
    assert [name for name in out.names() if name.startswith(("a.", "b."))] == ["a.csv.json", "a.csv.receipt.json"]


async def test_a_member_that_has_left_its_container_is_named_and_goes_with_delete(local):
    local.sources.put("z.zip", zip_of({"a.txt": "one", "b.txt": "two"}))
    await local.extract("z.zip")
    local.sources.put("z.zip", zip_of({"a.txt": "one"}))

    assert "no longer holds z.zip/b.txt" in (await local.extract("z.zip")).err
    assert (await local.extract("z.zip", "--delete")).code == 0
    assert [name for name in local.out.names() if name.endswith(".md")] == ["z.zip.md", "z.zip/a.txt.md"]


async def test_a_run_without_the_password_takes_no_text_away_unless_the_file_has_changed(local):
    local.sources.put("a.pdf", documents.locked())
    await local.extract("a.pdf", UNABRIDGED_PASSWORD="sesame")
    for settings in ({}, {"UNABRIDGED_PASSWORD": "wrong"}):
        assert ((await local.extract("a.pdf", **settings)).code, "a.pdf.md" in local.out.names()) == (1, True)

    local.sources.put("a.pdf", documents.locked(pages=1))
    await local.extract("a.pdf")
    assert local.out.names() == ["a.pdf.receipt.json"]


class _Dying(FolderPlace):
    """It does so many things, and then nothing more, as a process that is killed."""

    def __init__(self, location, steps):
        super().__init__(location)
        self.steps = steps

    def _step(self):
        self.steps -= 1
        if self.steps < 0:
            raise InterruptedError

    def put(self, path, chunks, draft):
        self._step()
        super().put(path, chunks, draft)
        self._step()

    def delete(self, path):
        self._step()
        super().delete(path)


async def test_after_a_crash_at_any_step_the_next_write_or_removal_leaves_nothing_of_it(rig):
    tables = "<html><body>" + "<table><tr><th>a</th><th>b</th></tr><tr><td>{0}</td><td>2</td></tr></table><p>x</p>" * 2
    first, second = [await rig.client.extract(tables.format(word).encode()) for word in ("first", "second")]
    third = await rig.client.extract(b"<html><body><p>third</p>")
    for steps in range(11):
        for removing in (False, True):
            folder = rig.folder / f"{steps}-{removing}"
            sound = Destination(FolderPlace(str(folder)), rig.store, None, Form(tables=True))
            [*sound.write_all("a", first)]
            dying = Destination(_Dying(str(folder), steps - 1), rig.store, None, Form(format="json", tables=True))
            with pytest.raises(InterruptedError):
                next(dying.write_all("a", second))
            kept = sound.remove("a") if removing else next(sound.write_all("a", third)).kept
            left = sorted(path.name for path in folder.rglob("*"))
            assert (list(kept), left) == ([], [] if removing else ["a.md", "a.receipt.json"])


@pytest.mark.parametrize(
    ("claimed", "found", "wanted", "overwrite", "done"),
    [
        (None, None, "new", False, "write"),
        ("old", "old", "new", False, "write"),
        ("old", "old", "old", False, ""),
        ("old", "old", None, False, "remove"),
        (None, "mine", "new", False, "kept withheld"),
        (None, "new", "new", False, "kept"),
        (None, "mine", None, True, ""),
        ("old", "edit", "old", False, "kept"),
        ("old", "edit", "new", False, "kept withheld"),
        ("old", "edit", None, False, "kept"),
        ("old", "edit", "old", True, "write"),
        ("old", "edit", None, True, "remove"),
    ],
)
def test_what_is_done_to_a_file_follows_from_whose_it_is(claimed, found, wanted, overwrite, done):
    chosen = plan(
        {".md": [claimed]} if claimed else {}, {".md": found}, {".md": wanted} if wanted else {}, overwrite=overwrite
    )

    assert [step for step in ("write", "remove", "kept", "withheld") if getattr(chosen, step)] == done.split()


def test_a_manifest_is_written_again_only_for_other_rows_or_after_anothers_write(tmp_path):
    manifest, (a, b, c) = Manifest(FolderPlace(str(tmp_path))), (ManifestRow(path=name).line for name in "abc")
    assert not manifest.holds([])
    manifest.save([a, b])

    assert [manifest.holds(lines) for lines in ([a, b], [a], [a, c], [a, b, c])] == [True, False, False, False]
    (tmp_path / FILE_NAME).unlink()
    assert not manifest.holds([a, b])
