"""Cached results are reused for as long as the engine fingerprint stands, so output may not change under it."""

import pytest
from golden_documents import DOCUMENTS
from golden_records import changed_under_its_version, converted, recorded

from unabridged import PageState
from unabridged.contract.conversion import CONVERSION_VERSION

ADVICE = "If that is meant, raise CONVERSION_VERSION in contract/conversion.py and run tests/golden/golden_records.py."


@pytest.mark.parametrize("name", DOCUMENTS)
def test_output_changes_only_with_the_conversion_version(name, tmp_path):
    assert converted(name, tmp_path) == recorded()["documents"][name], f"The output has changed. {ADVICE}"


def test_the_records_are_of_this_version():
    assert recorded()["conversion"] == CONVERSION_VERSION, "Run tests/golden/golden_records.py."


def test_the_records_cover_every_route_and_every_state_that_a_reading_can_earn():
    pages = [page for pages in recorded()["documents"].values() for page in pages]

    assert {page.get("route") for page in pages} >= {"text", "ocr", "text+ocr", "office", "office+ocr"}
    assert {page.get("fallback") for page in pages} >= {"quick_text", "quick_ocr", "embedded_ocr"}
    assert {page["state"] for page in pages} == set(PageState) - {PageState.MISSING}


def test_changed_output_is_recorded_only_under_a_new_version():
    old = {"conversion": 1, "documents": {"a.pdf": ["before"]}}
    new = {"conversion": 1, "documents": {"a.pdf": ["after"], "b.pdf": ["added"]}}

    assert changed_under_its_version(old, new) == ["a.pdf"]
    assert changed_under_its_version(old, new | {"conversion": 2}) == []
