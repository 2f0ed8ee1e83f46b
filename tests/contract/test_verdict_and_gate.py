import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import jobs

from unabridged import PageSet, PageState, StopReason, Verdict
from unabridged.contract.job import report
from unabridged.contract.page.coverage import Coverage
from unabridged.contract.page.records import PageStatus
from unabridged.contract.receipt.cache import Assembled, may_serve
from unabridged.contract.receipt.stop import Stop
from unabridged.contract.receipt.verdict import decide, exit_code
from unabridged.contract.request.profile import Fallback, Profile

KINDS = {
    "a": {"state": "accepted", "route": "text"},
    "b": {"state": "blank"},
    "f": {"state": "fallback", "fallback": Fallback.PLAIN_TEXT},
    "q": {"state": "fallback", "fallback": Fallback.QUICK_OCR},
    "?": {"state": "doubtful"},
    "Q": {"state": "doubtful", "fallback": Fallback.QUICK_OCR},
    "x": {"state": "damaged"},
    "-": {"state": "missing"},
}


def coverage(letters):
    """One letter a page; a space is a page of which nothing is known."""
    return Coverage.of(PageStatus(number=n, **KINDS[letter]) for n, letter in enumerate(letters, 1) if letter != " ")


def finished(letters, **profile):
    pages = coverage(letters)
    job = jobs.job(len(letters), profile=Profile(**profile))
    return job.but(coverage=pages, result=Assembled(digest="d", coverage=pages), finished=jobs.NOW)


@pytest.mark.parametrize(
    ("letters", "verdict", "code", "admission", "refusal"),
    [
        ("aab", "complete_declared_quality", 0, "canonical", None),
        ("aaf", "complete_with_declared_fallback", 0, "fallback", None),
        ("a" * 18 + "ff", "complete_with_declared_fallback", 0, "fallback", None),
        ("a" * 17 + "ff", "unknown", 3, "refused", "quality_unknown"),
        ("aa?", "unknown", 3, "refused", "quality_unknown"),
        ("a?q", "deadline_degraded", 3, "refused", "deadline_degraded"),
        ("aaQ", "deadline_degraded", 3, "refused", "deadline_degraded"),
        ("qx?", "failed", 1, "refused", "partial"),
        ("qx-", "partial_resumable", 3, "refused", "partial"),
        ("a a", "partial_resumable", 3, "refused", "partial"),
    ],
)
def test_the_first_rule_that_applies_wins(letters, verdict, code, admission, refusal):
    receipt = report.receipt_of(finished(letters), "run")

    assert (receipt.verdict, exit_code(receipt.verdict)) == (verdict, code)
    assert (receipt.cache.admission, receipt.cache.reason) == (admission, refusal)


@pytest.mark.parametrize("reason", StopReason)
def test_no_stop_is_complete_whatever_the_pages_say(reason):
    job = finished("aaa").but(stop=Stop(reason=reason, message=""))
    published = report.publication(job, "run")

    assert (published.receipt.complete, published.entry, published.receipt.ids.result) == (False, None, None)


def test_pages_that_were_never_joined_or_counted_are_not_complete():
    assert decide(PageSet.span(1, 2), coverage("aa"), Profile(), assembled=False) is Verdict.PARTIAL_RESUMABLE
    assert decide(PageSet(), Coverage(), Profile()) is Verdict.UNKNOWN
    assert report.receipt_of(finished("a").but(shape=None), "run").cache.reason == "page_range_unknown"


deliveries = st.lists(st.text([*KINDS, " "], max_size=40), max_size=5)


@given(deliveries, st.sets(st.integers(1, 50)))
def test_page_states_partition_the_requested_range(batches, numbers):
    requested, pages = PageSet.of(numbers), Coverage()
    for letters in batches:
        pages = pages.plus(coverage(letters))
    closed = pages.closed(requested)

    assert sorted(number for state in PageState for number in closed.having(state)) == sorted(numbers)
    for number in numbers:
        said = [letters[number - 1] for letters in batches if letters[number - 1 : number].strip()]
        assert number in closed.having(PageState(KINDS[said[-1] if said else "-"]["state"]))


mostly_good = st.lists(st.sampled_from([*"aaaaaaaaab" * 4, *KINDS, " "]), min_size=1, max_size=20).map("".join)


@given(mostly_good, st.sampled_from([0, 0.1, 1]), st.booleans())
def test_the_canonical_cache_takes_exactly_the_results_whose_pages_are_all_accepted(letters, share, degrade):
    published = report.publication(finished(letters, max_fallback=share, degrade_on_deadline=degrade), "run")
    pages, entry = published.receipt.pages, published.entry

    assert (entry is not None and entry.cache_class == "canonical") == (set(letters) <= set("ab"))
    assert entry is None or set(letters) <= set("abf")
    lesser = letters.count("f") + letters.count("q")
    assert pages.accepted + lesser + len(pages.missing) + len(pages.doubtful) + len(pages.damaged) == len(letters)


def test_an_entry_is_served_on_its_pages_and_not_on_its_label():
    entry = report.publication(finished("aaf"), "run").entry

    assert may_serve(entry, Profile())
    assert not may_serve(entry, Profile(max_fallback=0))
    assert not may_serve(entry.but(cache_class="canonical"), Profile())
