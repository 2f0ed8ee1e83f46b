"""A review never puts old text over new, is never dropped in silence, and outlasts a new conversion."""

import json

from support import documents
from support.archive import Archive
from support.reviewing import Reviewer


def doubtful(title):
    return documents.pdf(2, script={"faults": {2: "doubtful"}}, title=title)


async def test_a_page_whose_source_has_changed_or_gone_is_out_of_date(archive):
    for name in ("changed", "deleted", "left"):
        archive.sources.put(f"{name}.pdf", doubtful(name))
    await archive.sync()
    async with Reviewer.of(archive.rig, archive.out.location) as reviewer:
        archive.sources.put("changed.pdf", documents.pdf(1))
        archive.sources.delete("deleted.pdf")
        await archive.sync("--delete")
        archive.sources.delete("left.pdf")
        await archive.sync()
        before = archive.out.contents()
        answers = [await reviewer.settle(f"{name}.pdf") for name in ("changed", "deleted", "left")]

    assert ["out of date" in answer["error"] for answer in answers] == [True] * 3
    assert archive.out.contents() == before


async def test_a_correction_that_comes_second_is_refused_and_an_edited_text_is_not_replaced(local):
    rig, other = local.rig, local.place("other")
    for name in "ab":
        local.sources.put(f"{name}.pdf", doubtful(name))
    await local.sync()
    await rig.command("extract", "in", "-o", "other")
    other.put("b.pdf.md", "mine")
    async with Reviewer.of(rig, "out") as first, Reviewer.of(rig, "other", by="Bo") as second:
        assert (await first.settle("a.pdf"))["complete"]
        assert "not saved: Ada had accepted" in (await second.settle("a.pdf", "Paid 41.50"))["error"]
        assert (await second.settle("b.pdf", "Paid 7"))["withheld"] == ["b.pdf.md"]
        assert (other.get("a.pdf.md"), other.get("b.pdf.md")) == (local.out.get("a.pdf.md"), b"mine")
        await first.settle("a.pdf", "Paid 8")

    await rig.command("extract", "in", "-o", "other")
    assert other.get("a.pdf.md").endswith(b"Paid 8\n")


async def test_a_new_conversion_reaches_every_output_but_for_edits_and_reviewed_pages(bare_rig):
    archive = Archive(bare_rig)
    for name in ("accepted", "corrected", "late"):
        archive.sources.put(f"{name}.pdf", doubtful(name))
    for name in ("plain", "edited"):
        archive.sources.put(f"{name}.pdf", documents.pdf(1, title=name))
    async with bare_rig.worker():
        await archive.sync()
        async with Reviewer.of(bare_rig, "out") as reviewer:
            await reviewer.settle("accepted.pdf")
            await reviewer.settle("corrected.pdf", "Paid 41.50")
    archive.out.put("edited.pdf.md", "mine")
    for key, *_ in [*bare_rig.store.checkpoint_packs()]:
        bare_rig.store.blobs.delete(key)

    async with bare_rig.worker(engine="Mended"):
        async with Reviewer.of(bare_rig, "out") as reviewer:
            assert (await reviewer.settle("late.pdf", "Paid 9"))["complete"]
        ran = await archive.sync()
        other_options = await bare_rig.client.extract(doubtful("corrected"), keep_hidden=True)
    text = {
        name: archive.out.get(f"{name}.pdf.md").decode()
        for name in ("accepted", "corrected", "late", "plain", "edited")
    }

    assert (ran.code, text.pop("edited"), "edited.pdf.md is not ours" in ran.err) == (1, "mine", True)
    assert all("opening of folio number 1" in each for each in text.values())
    assert documents.marker(2) in text["accepted"]
    assert (text["corrected"].endswith("Paid 41.50\n"), text["late"].endswith("Paid 9\n")) == (True, True)
    assert [each["by"] for each in json.loads(archive.out.get("accepted.pdf.receipt.json"))["reviews"]] == ["Ada"]
    assert "folio number 2" in other_options.markdown


async def test_a_sync_brings_back_a_doubtful_document_that_has_left_the_store(local):
    local.sources.put("a.pdf", doubtful("pruned"))
    await local.sync()
    await local.rig.command("cache", "prune", "--max-size", "0MB")
    await local.sync()

    async with Reviewer.of(local.rig, "out") as reviewer:
        answer = await reviewer.settle("a.pdf")
        await local.rig.client.forget(local.rig.folder / "in/a.pdf")
        assert "forgotten" in (await reviewer.settle("a.pdf", "Paid 7"))["error"]
    assert answer.get("complete"), answer
