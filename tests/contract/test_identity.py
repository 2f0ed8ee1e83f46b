from hypothesis import given, settings
from hypothesis import strategies as st
from support import jobs

from unabridged import PageSet
from unabridged.contract.page.coverage import Coverage
from unabridged.contract.page.records import PageStatus
from unabridged.contract.request import identity
from unabridged.contract.request.budgets import Budgets
from unabridged.contract.request.plan import PLANS, Inventory, Plan
from unabridged.contract.request.profile import Fallback, Profile, Reading
from unabridged.contract.request.request import Caller, Request, Source

PARTS = {
    "tenant": st.from_regex("[a-z]{1,6}", fullmatch=True),
    "digest": st.binary(min_size=32, max_size=32).map(bytes.hex),
    "media_type": st.sampled_from(["application/pdf", "image/png", "text/csv"]),
    "pages": st.none() | st.sets(st.integers(1, 30), min_size=1).map(PageSet.of),
    "name": st.sampled_from(["standard", "fast", "ocr"]),
    "lang": st.sampled_from(["eng", "deu", "eng+deu", "deu+eng"]),
    "encoding": st.sampled_from([None, "cp1252", "shift_jis"]),
    "keep_hidden": st.booleans(),
    "plugins": st.sampled_from([(), ("a",), ("a", "b"), ("b", "a")]),
    "vision": st.sampled_from([None, "small", "large"]),
    "max_fallback": st.integers(0, 100).map(lambda percent: percent / 100),
    "engines": st.dictionaries(st.sampled_from(["pymupdf", "tesseract"]), st.text("0123.", max_size=4)),
    "budgets": st.integers(1, 9),
    "output": st.integers(1, 9),
    "key": st.integers(1, 9),
}


def key_of(parts):
    request = Request(source=Source(size=1, **parts), profile=Profile(**parts), caller=Caller(operation=""), **parts)
    return identity.cache_key(request, identity.fingerprint(parts["engines"]), identity.Policy(**parts))


@settings(max_examples=30)
@given(st.fixed_dictionaries(PARTS), st.data())
def test_each_part_of_the_cache_key_changes_it(parts, data):
    for name, values in PARTS.items():
        other = data.draw(values.filter(lambda value, name=name: value != parts[name]), label=name)
        assert key_of(parts | {name: other}) != key_of(parts), name


def keys(request):
    return identity.job_id(request), identity.cache_key(request, "e"), identity.checkpoint_key(request, "e")


def test_every_field_of_a_profile_is_accounted_for():
    assert Profile.model_fields.keys() - PARTS.keys() == {"degrade_on_deadline"}
    for name, value in {
        "name": "ocr",
        "lang": "deu",
        "encoding": "cp1252",
        "keep_hidden": True,
        "plugins": ("srt",),
    }.items():
        assert set(keys(jobs.request(profile=Profile(**{name: value})))).isdisjoint(keys(jobs.request())), name


def test_a_vision_model_makes_another_job_on_the_same_checkpoints():
    (*asked, checkpoints), (*plain, same) = keys(jobs.request(profile=Profile(vision="small"))), keys(jobs.request())

    assert set(asked).isdisjoint(plain)
    assert checkpoints == same


def test_an_option_added_later_is_in_every_key_once_it_is_set():
    class Later(Profile):
        dialect: str = "plain"

    assert keys(jobs.request(profile=Later())) == keys(jobs.request())
    assert set(keys(jobs.request(profile=Later(dialect="rich")))).isdisjoint(keys(jobs.request()))


def test_a_conversion_follows_its_plan_and_the_versions_that_can_shape_its_text(monkeypatch):
    users = {"tessdata": ("page_ocr",), "plugin:srt": ("srt",)}
    before = Inventory(versions={"numpy": "1", "tessdata": "1", "plugin:srt": "1"}, users=users)

    def changed(upgraded, reading, ocr_asked):
        after = before.but(versions=before.versions | {upgraded: "2"})
        return len({identity.conversion(reading, each, ocr_asked=ocr_asked) for each in (before, after)}) == 2

    for reading, ocr_asked, shaping in [
        (Reading(), False, ["numpy"]),
        (Reading(), True, ["numpy", "tessdata"]),
        (Reading(plugins=("srt",)), False, ["numpy", "plugin:srt"]),
    ]:
        assert [name for name in before.versions if changed(name, reading, ocr_asked)] == shaping
    standard = identity.conversion(Reading(), before, ocr_asked=False)
    monkeypatch.setitem(PLANS, "standard", Plan(checks=()))
    assert identity.conversion(Reading(), before, ocr_asked=False) != standard


def test_budgets_are_no_part_of_any_identity_and_degrading_is_part_of_the_jobs_alone():
    plain = jobs.request()
    hurried = plain.but(caller=Caller(operation="other", budgets=Budgets(processing_seconds=1), refresh=True))
    degrading = plain.but(profile=Profile(degrade_on_deadline=True))

    assert identity.job_id(hurried) == identity.job_id(plain) != identity.job_id(degrading)
    assert len({identity.cache_key(request, "e") for request in (plain, hurried, degrading)}) == 1


def test_a_fallback_its_pages_the_class_and_the_processed_range_each_change_the_artifact():
    def artifact(*fallbacks, classification="digital"):
        states = [{"state": "fallback", "fallback": name} if name else {"state": "accepted"} for name in fallbacks]
        pages = Coverage.of(PageStatus(number=number, **state) for number, state in enumerate(states, 1))
        return identity.artifact_id("key", classification, pages)

    plain, quick = Fallback.PLAIN_TEXT, Fallback.QUICK_TEXT
    ids = [artifact(None, None), artifact(None, plain), artifact(plain, None), artifact(None, quick), artifact(None)]
    assert len({*ids, artifact(None, None, classification="mixed")}) == 6
