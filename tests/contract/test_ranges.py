import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged import PageSet

numbers = st.sets(st.integers(1, 300))


@given(numbers, numbers, st.integers(0, 20))
def test_a_page_set_behaves_as_a_set_and_survives_being_written(one, other, count):
    a, b = PageSet.of(one), PageSet.of(other)

    assert (set(a | b), set(a & b), set(a - b), len(a)) == (one | other, one & other, one - other, len(one))
    assert list(a.take(count)) == sorted(one)[:count]
    assert PageSet.parse(str(a)) == a


@pytest.mark.parametrize(("typed", "meant"), [("9, 1-3,2", "1-3,9"), (" 4 – 6 ", "4-6"), ("7-", "7-"), ("007", "7")])
def test_ranges_are_read_as_people_type_them(typed, meant):
    assert str(PageSet.parse(typed)) == meant


@pytest.mark.parametrize("typed", ["0", "5-3", "-3", "a", "1,,2", "1-2-3", "9" * 30])
def test_what_is_no_range_is_named(typed):
    with pytest.raises(ValueError, match="is not a page range"):
        PageSet.parse(typed)
