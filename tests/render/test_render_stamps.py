"""A publisher's line leaves as a margin, and text that only ends in one stays."""

from unabridged.render.structure.margin_text import is_a_stamp


def test_a_stamp_says_what_it_is_near_its_start():
    notice = "© 2019 Harbour Press"
    source = "Tide tables for the eastern quays and the outer moles, as read at the spring meeting of the pilots' guild"
    assert is_a_stamp(notice) and is_a_stamp(f"Tide tables {notice}") and is_a_stamp(f"{notice} {source}")
    assert not is_a_stamp(f"{source} {notice}")
