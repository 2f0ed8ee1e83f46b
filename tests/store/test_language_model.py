"""The language model gives the same answers from the package, from the cache, and past a cache that fails."""

import pytest

from unabridged.caches import language_model

TEXTS = {
    "le bac quitte le quai nord chaque matin et revient avant la marée du soir avec les passagers": "fr",
    "το πλοίο φεύγει από τη βόρεια προβλήτα κάθε πρωί και επιστρέφει πριν από το βράδυ": "el",
    "ab": None,
}


@pytest.fixture
def answers(tmp_path, monkeypatch):
    def of_a_new_process():
        language_model._identifier.cache_clear()
        return {text: language_model.certain_language(text) for text in TEXTS}

    monkeypatch.setenv("UNABRIDGED_CACHE", str(tmp_path / "cache"))
    yield of_a_new_process
    language_model._identifier.cache_clear()


def test_it_is_unpacked_once_and_again_if_a_file_is_cut_short(answers, tmp_path):
    assert answers() == TEXTS
    files = {path: path.stat() for path in tmp_path.glob("cache/models/*/*")}
    assert answers() == TEXTS
    assert {path: path.stat().st_ino for path in files} == {path: found.st_ino for path, found in files.items()}

    largest = max(files, key=lambda path: files[path].st_size)
    largest.write_bytes(largest.read_bytes()[:5000])
    assert answers() == TEXTS
    assert largest.stat().st_size == files[largest].st_size


def test_a_cache_that_cannot_be_written_changes_no_answer(answers, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder would be")

    assert answers() == TEXTS
