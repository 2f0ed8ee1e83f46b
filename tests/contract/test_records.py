import pytest
from pydantic import ValidationError

from unabridged import BatchReceipt, PageState
from unabridged.contract.job import labels
from unabridged.contract.page.records import PageRecord

RECORD = PageRecord(number=1, state=PageState.ACCEPTED, route="text")


def test_a_copy_has_the_changes_and_the_other_fields():
    assert RECORD.but(state="blank") == PageRecord(number=1, state=PageState.BLANK, route="text")
    assert RECORD.but(state="blank").state is PageState.BLANK


def test_a_copy_refuses_a_field_that_does_not_exist():
    with pytest.raises(TypeError, match="PageRecord has no field 'stat'"):
        RECORD.but(stat=PageState.DAMAGED)


@pytest.mark.parametrize("changes", [{"state": "fine"}, {"state": PageState.FALLBACK}, {"number": None}], ids=str)
def test_a_copy_refuses_what_a_new_record_would(changes):
    with pytest.raises(ValidationError):
        RECORD.but(**changes)


def test_a_cancelled_batch_counts_only_its_complete_documents():
    verdicts = {"complete_declared_quality": 2, "partial_resumable": 4}
    batch = BatchReceipt(batch="b", state="finished", total=6, verdicts=verdicts, cancelled=True)

    assert labels.of_many(batch).startswith("**cancelled, finished: 2 of 6 documents complete")
