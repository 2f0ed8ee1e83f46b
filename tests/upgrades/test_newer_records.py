"""What this release makes of records that a newer one stored."""

import hashlib
import json
import shutil
import zlib
from pathlib import Path

import pytest
from support import documents

from unabridged import Receipt, Result, UnabridgedError, Verdict
from unabridged.contract.job.state import JobState
from unabridged.render.output.formats import Form

SAVED = Path(__file__).parents[1] / "saved/1"
JOB = json.loads((SAVED / "expected.json").read_text())["complete-then-cached"]["job"]
RECEIPT = json.loads((SAVED / f"store/default/jobs/{JOB}/latest.receipt.json").read_text())
UPGRADE = "A newer release of unabridged wrote this: .* 99 .* Upgrade"

HARMLESS = {
    "profile": {"name": "novel"},
    "classification": "novel",
    "objective": {"if_busy": "novel"},
    "continuation": {"stage": "novel", "adoption": "novel"},
    "pages": {"unit": "novel", "classes": {"novel": "1-3"}},
    "fallbacks": [{"reason": "novel", "cause": "novel", "pages": "1", "count": 1}],
    "cache": dict.fromkeys(("lookup", "candidate_verdict", "admission", "reason"), "novel"),
}
NOT_COMPLETE = {
    "verdict": {"verdict": "novel"},
    "scope": {"scope": "novel"},
    "state": {"continuation": {"state": "novel"}},
    "stop": {"verdict": "novel", "stop": {"reason": "novel", "message": "Do something new."}},
    "clock": {
        "verdict": "partial_resumable",
        "timeout": {"source": "novel", "stage": "novel"},
        "pages": {"faults": [{"pages": "1", "state": state, "reason": None} for state in ("novel", "missing")]},
    },
}


def merged(record, changes):
    if isinstance(record, dict) and isinstance(changes, dict):
        return record | {name: merged(record.get(name), value) for name, value in changes.items()}
    return changes


def rewrite(path, changes):
    path.write_text(json.dumps(merged(json.loads(path.read_text()), changes)))


@pytest.fixture
def job_folder(bare_rig):
    """A finished job that only the store remembers."""
    shutil.copytree(SAVED / "store/default", bare_rig.root / bare_rig.store.tenant)
    return bare_rig.root / bare_rig.store.tenant / "jobs" / JOB


@pytest.mark.parametrize("changes", [HARMLESS, *NOT_COMPLETE.values()], ids=["harmless", *NOT_COMPLETE])
def test_new_words_are_kept_and_only_known_ones_make_a_receipt_complete(changes):
    written = merged(RECEIPT, changes)
    receipt = Receipt.model_validate_json(json.dumps(written))
    again = json.loads(receipt.but(output=None).model_dump_json(warnings="error"))

    assert merged(again, written) == again
    assert Receipt.model_validate(again) == receipt
    assert (receipt.complete, receipt.exit_code) == ((True, 0) if changes is HARMLESS else (False, 3))
    assert isinstance(receipt.verdict, Verdict) == (written["verdict"] != "novel")


@pytest.mark.parametrize("case", NOT_COMPLETE)
async def test_commands_show_a_receipt_with_new_words(bare_rig, job_folder, case):
    rewrite(job_folder / "latest.receipt.json", merged(HARMLESS, NOT_COMPLETE[case]))
    rewrite(job_folder / "request.json", {"profile": {"name": "novel"}})
    status = await bare_rig.command("status", JOB)
    explained = await bare_rig.command("explain", JOB, "--html", "job.html")

    assert (status.code, explained.code) == (3, 0)
    assert ": complete" not in status.out + status.err
    assert "It can be published" not in explained.out


async def test_a_profile_that_we_do_not_have_is_never_run(bare_rig, job_folder):
    rewrite(job_folder / "request.json", {"profile": {"name": "novel"}})
    with pytest.raises(UnabridgedError, match=r"newer release.*'novel'"):
        await bare_rig.client.resume(JOB)
    with pytest.raises(ValueError, match="profile: "):
        await bare_rig.client.submit(documents.pdf(1), profile="novel")


@pytest.mark.parametrize(("name", "field"), [("request.json", "format"), ("latest.receipt.json", "schema_version")])
async def test_a_newer_format_is_named_as_the_cause(bare_rig, job_folder, name, field):
    rewrite(job_folder / name, {field: 99, "profile": "of another shape"})
    with pytest.raises(UnabridgedError, match=UPGRADE):
        await (await bare_rig.client.job(JOB)).result()
    ran = await bare_rig.command("status", JOB)

    assert (ran.code, f"{field} 99" in ran.err) == (1, True)


def test_a_newer_result_or_job_state_is_refused():
    with pytest.raises(UnabridgedError, match=UPGRADE):
        Result(Receipt.model_validate(RECEIPT), b'{"format": 99}\n').to_markdown()
    with pytest.raises(UnabridgedError, match=UPGRADE):
        JobState.model_validate({"format": 99})


def test_a_result_with_new_words_gives_its_text_as_partial():
    header = {"scope": "document", "unit": "novel", "total": 1, "requested": "1"}
    page = {"number": 1, "state": "novel", "fallback": "novel", "parts": [{"markdown": "Some words."}]}
    result = Result(
        Receipt.model_validate(RECEIPT | {"verdict": "novel"}), "\n".join(map(json.dumps, [header, page])).encode()
    )

    for form in ("markdown", "json", "chunks"):
        assert "Some words." in "".join(result.stream(Form(format=form), partial=True))
    with pytest.raises(UnabridgedError, match="newer release"):
        result.to_markdown()


@pytest.mark.parametrize(
    ("ours", "newer"),
    [(b'"format":1', b'"format":99'), (b'"fallback":null', b'"fallback":"novel"')],
    ids=["format", "fallback"],
)
async def test_a_newer_cache_entry_or_checkpoint_is_not_used(rig, ours, newer):
    data, blobs = documents.pdf(2), rig.store.blobs
    first = await rig.client.extract(data)
    for entry in rig.cache_entries():
        blobs.put(entry.key, blobs.get(entry.key).replace(ours, newer))
    for key, *_ in list(rig.store.checkpoint_packs()):
        pack = zlib.compress(zlib.decompress(blobs.get(key)).replace(ours, newer))
        blobs.put(f"{key.rpartition('.')[0]}.{hashlib.sha256(pack).hexdigest()[:32]}", pack)
        blobs.delete(key)
    again = await rig.client.extract(data)

    assert (again.receipt.cache.lookup, again.receipt.pages.reused) == ("corrupt", 0)
    assert again.markdown == first.markdown
