import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import jobs

from unabridged import PageSet
from unabridged.contract.page.records import PageRecord
from unabridged.contract.request.request import Caller
from unabridged.store.blobs import Corrupt
from unabridged.store.location import open_blobs
from unabridged.store.tenant import Store

EVERY = PageSet.span(1, 99)


@pytest.fixture(params=["folder", "minio"])
def store(request, tmp_path):
    """Every test here is the contract of both stores."""
    if request.param == "folder":
        return Store(open_blobs(str(tmp_path)), "default")
    return Store(open_blobs(f"s3://{request.getfixturevalue('minio').new_bucket()}/some/prefix/"), "default")


def save(store, epoch, numbers, route, **state):
    records = [PageRecord(number=number, route=route, **{"state": "accepted", **state}) for number in numbers]
    store.checkpoints(jobs.request(), "engines", epoch).save([(r, r.model_dump_json().encode()) for r in records])


def seen(store, epoch, *, refresh=False, engines="engines"):
    checkpoints = store.checkpoints(jobs.request(caller=Caller(operation="", refresh=refresh)), engines, epoch)
    selection = checkpoints.select(EVERY)
    return [(record.number, record.route) for record in checkpoints.records(selection)], selection.duplicates


def test_overlapping_packs_give_each_page_once_in_order(store):
    save(store, "job", [9, 1, 5], "first")
    save(store, "job", [5, 6], "second")

    assert seen(store, "job") == ([(1, "first"), (5, "second"), (6, "second"), (9, "first")], 1)
    assert seen(store, "later")[1] == 0


def test_a_record_that_a_clock_shaped_serves_only_its_own_job(store):
    save(store, "earlier", [1], "full")
    save(store, "hurried", [1, 2], "quick", state="fallback", fallback="quick_text")

    assert seen(store, "hurried")[0] == [(1, "full"), (2, "quick")]
    assert seen(store, "later")[0] == [(1, "full")]


def test_a_refresh_and_other_engines_see_no_earlier_records(store):
    save(store, "earlier", [1], "full")

    assert seen(store, "later", refresh=True)[0] == seen(store, "later", engines="others")[0] == []


def test_a_cut_pack_is_ignored_and_a_changed_result_is_refused(store):
    save(store, "job", [1], "full")
    digest = store.results.write([b"text"])
    for blob in list(store.blobs.walk("default")):
        store.blobs.put(blob.key, store.blobs.get(blob.key)[:-1])

    assert seen(store, "job")[0] == []
    with pytest.raises(Corrupt):
        store.results.read(digest)


def test_a_conditional_write_has_one_winner(store):
    with ThreadPoolExecutor(8) as threads:
        won = list(threads.map(lambda number: store.blobs.create("default/key", b"%d" % number), range(32)))

    assert store.blobs.get("default/key") == b"%d" % won.index(True)
    assert sum(won) == 1


def test_blobs_are_written_listed_and_deleted(store):
    blobs = store.blobs
    for key in ("default/a/1", "default/a/b/2", "default/ab", "other/3"):
        blobs.put(key, key.encode())
    blobs.put("default/a/1", b"replaced")

    assert (blobs.names(""), blobs.names("default/a"), blobs.names("absent")) == (["default", "other"], ["1", "b"], [])
    assert sorted(blob[:2] for blob in blobs.walk("default/a")) == [("default/a/1", 8), ("default/a/b/2", 13)]
    assert blobs.stat("default/ab").modified == pytest.approx(time.time(), abs=600)
    for _ in range(2):
        blobs.delete("default/a/b/2")
    assert blobs.names("default/a") == ["1"]
    for read in (blobs.get, blobs.stat, blobs.local_path):
        with pytest.raises(FileNotFoundError):
            read("default/a/b/2")


def test_a_source_of_several_parts_comes_back_whole_as_a_local_file(store):
    chunks = [bytes([number]) * 1_000_000 for number in range(20)]
    digest = store.sources.write(chunks)

    assert store.sources.path(digest).read_bytes() == b"".join(chunks)
