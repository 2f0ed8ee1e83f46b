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


@pytest.mark.parametrize("damage", [lambda data: data[:5000], lambda data: data[:128].ljust(len(data), b"\x7f")])
def test_it_is_unpacked_once_and_again_if_a_file_is_damaged(answers, tmp_path, damage):
    assert answers() == TEXTS
    files = {path: path.stat() for path in tmp_path.glob("cache/models/*/*")}
    assert answers() == TEXTS
    assert {path: path.stat().st_ino for path in files} == {path: found.st_ino for path, found in files.items()}

    largest = max(files, key=lambda path: files[path].st_size)
    sound = largest.read_bytes()
    largest.write_bytes(damage(sound))
    assert answers() == TEXTS
    assert hash(largest.read_bytes()) == hash(sound)


def test_a_cache_that_cannot_be_written_changes_no_answer(answers, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder would be")

    assert answers() == TEXTS
