"""Each member is a document of its own, and a container is complete only if its members are."""

import gzip
import json

import pymupdf
from support import documents
from support.containers import mail, zip_of
from support.waiting import eventually

from unabridged.contract import limits
from unabridged.contract.request import identity
from unabridged.contract.request.members import Nesting


async def test_a_zip_of_a_mail_of_a_damaged_pdf_gives_three_receipts_and_the_mails_text(rig):
    inner = mail(attached={"../../bill.pdf": documents.pdf(2, damaged=[2])}).as_bytes()
    shell = rig.shell
    ran = await rig.command("extract", shell.write("a.zip", zip_of({"../post.eml": inner})), "-o", "out")

    receipts = {name: json.loads(shell.read(f"out/{name}")) for name in shell.files("out") if name.endswith(".json")}
    assert {name.removesuffix(".receipt.json"): each["verdict"] for name, each in receipts.items()} == dict.fromkeys(
        ("a.zip", "a.zip/post.eml", "a.zip/post.eml/bill.pdf"), "failed"
    )
    assert (ran.code, [name for name in shell.files("out") if name.endswith(".md")]) == (1, [])
    assert "The roof needs new slates." in shell.read("out/a.zip/post.eml.md.partial")
    assert rig.cache_entries() == []
    for receipt in receipts.values():
        (history,) = await rig.histories(receipt["ids"]["job"])
        assert not any(
            name in event.SerializeToString() for event in history.events for name in (b"post.eml", b"bill.pdf")
        )


async def test_a_sound_container_is_complete_from_the_cache_too_and_its_members_follow_it_on_stdout(rig):
    with pymupdf.open(stream=documents.pdf(1)) as pdf:
        pdf.embfile_add("tides.txt", b"high water")
        pdf[0].add_file_annot((400, 400), b"low water", "ebb.txt")
        data = zip_of(
            {"a.pdf": pdf.tobytes(), "same.md": "# Twice", "again.md": "# Twice", "tool.exe": "MZ", "~$a.docx": "x"}
        )
    for lookup in ("miss", "hit"):
        result = await rig.client.extract(data)
        assert (result.complete, result.receipt.cache.lookup, result.skipped) == (
            True,
            lookup,
            ["tool.exe", "~$a.docx"],
        )
        texts = {each.source: each.markdown for each in result.walk()}
        assert [*texts] == [None, "a.pdf", "a.pdf/tides.txt", "a.pdf/ebb.txt", "same.md", "again.md"]
        assert (texts["a.pdf/ebb.txt"], texts["again.md"]) == ("low water\n", "# Twice\n")

    assert (
        "\n# a.zip/a.pdf/tides.txt\n\nhigh water\n"
        in (await rig.command("extract", rig.shell.write("a.zip", data))).out
    )


async def test_a_portfolio_names_its_files_and_a_member_that_is_cut_or_empty_counts_against_it(rig):
    with pymupdf.open(stream=documents.pdf(1)) as pdf:
        pdf.embfile_add("inner.pdf", documents.pdf(2))
        pdf.xref_set_key(pdf.pdf_catalog(), "Collection", "<</View/T>>")
        portfolio = await rig.client.extract(pdf.tobytes())
    assert portfolio.markdown.endswith("- inner.pdf\n")
    assert documents.marker(2) in next(portfolio.members()).markdown

    rotten = bytearray(zip_of({"a.txt": "words " * 50, "b.pdf": b""}))
    rotten[40] ^= 0xFF
    result = await rig.client.extract(bytes(rotten))
    assert (result.receipt.verdict, [each.receipt.stop.reason for each in result.members()]) == (
        "failed",
        ["malformed", "empty"],
    )
    assert (await rig.client.extract(zip_of({"tool.exe": "MZ"}))).receipt.stop.reason == "unsupported"


async def test_a_members_bytes_say_whether_it_may_hold_text(rig):
    mailbox = b"From ana@example.org Tue Mar  4 09:30:00 2025\n" + mail().as_bytes()
    read = await rig.client.extract(zip_of({"Inbox": mailbox, "tools.zip": zip_of({"tool.exe": "MZ"})}))
    assert (read.complete, [each.source for each in read.walk()]) == (
        True,
        [None, "Inbox", "Inbox/000001.eml", "tools.zip"],
    )

    packed = {
        "bill.pdf.gz": gzip.compress(documents.pdf(1)),
        "SCAN0001": documents.pdf(1, title="scan"),
        "notes.log": b"High water",
        "song.mp3": b"ID3\x04" + bytes(40),
        "letter.wpd": b"\xffWPC\x10\0\0\0",
    }
    closed = await rig.client.extract(mail(attached=packed).as_bytes())
    assert (closed.complete, closed.skipped) == (False, ["song.mp3"])
    assert {each.source: each.complete for each in closed.members()} == {
        **dict.fromkeys(("bill.pdf.gz", "SCAN0001", "notes.log"), True),
        "letter.wpd": False,
    }


async def test_nesting_count_and_size_have_limits(rig):
    staged = await rig.client.stage(zip_of({"in.zip": zip_of({"a.txt": "a" * 5000, "b.txt": "b"})}))

    async def stops(**nesting):
        request = staged.request.but(caller=staged.request.caller.but(nesting=Nesting(**nesting)))
        result = await (await rig.client.start(staged.but(request=request))).result()
        return [each.receipt.stop and each.receipt.stop.reason for each in result.walk()], result.complete

    for nesting in ({"within": ("x",) * (limits.MAX_NESTING - 1)}, {"count": 2}, {"size": 4000}):
        assert await stops(**nesting) == ([None, "too_large"], False)
    assert await stops() == ([None] * 4, True)


async def test_a_container_has_the_same_outcome_alone_and_beside_one_that_holds_it(rig):
    slow = rig.scripted(1, faults={1: "hang"})
    inner = zip_of({"slow.pdf": slow.data})
    for _ in range(limits.MAX_NESTING - 2):
        inner = zip_of({"in.zip": inner})
    deepest = zip_of({"in.zip": inner, "slow.pdf": slow.data})
    too_deep = zip_of({"in.zip": deepest})
    batch = await rig.client.submit_batch([deepest, too_deep])

    async def both_wait_for_one_job():
        return any(
            each.HasField("workflow_execution_signaled_event_attributes")
            for history in await rig.histories(job)
            for each in history.events
        )

    job = identity.job_id((await rig.client.stage(deepest)).request)
    await slow.reached(1)
    await eventually(both_wait_for_one_job)
    slow.open_gate()
    alone, around = [each async for each in batch.results()]

    assert [each.complete for each in alone.walk()] == [True] * (limits.MAX_NESTING + 2)
    assert (around.complete, [each.receipt.stop.reason for each in around.walk() if each.receipt.stop]) == (
        False,
        ["too_large"],
    )
