"""A cut or partly zeroed file is complete only with all its words."""

import random

import numpy as np
import pytest
from damage_files import PICTURED, WITH_TEXT, words_if_complete, zeroed
from office_files import SECTOR, Files

from unabridged.contract.receipt.stop import Stopped
from unabridged.convert.interfaces import Damaged

SEED, CUTS, ZEROINGS = 1, 8, 16


def injuries(name, data):
    """By what was done: the file cut anywhere, or with a sector, a few, or all from one on zeroed."""
    chance = random.Random(f"{SEED} {name}")
    for length in chance.sample(range(1, len(data)), CUTS):
        if shows_a_cut(name, data[:length]):
            yield f"cut at {length}", data[:length]
    for start in chance.choices(range(0, len(data), SECTOR), k=ZEROINGS):
        length = chance.choice([SECTOR, SECTOR, SECTOR, 8 * SECTOR, len(data)])
        yield f"{length} zeros at {start}", zeroed(data, start, length)


def shows_a_cut(name, data):
    """A file cut at the end of a revision or an element, or in a row's first or last field, is a sound shorter one."""
    if name.endswith(".csv"):
        return data.count(b"\n") > 5 and 0 < data.rpartition(b"\n")[2].count(b",") < 4
    if name in ("amended.pdf", "filled-later.pdf"):
        return b"%%EOF" in data[:-8] or not data.rpartition(b"endobj")[2].lstrip().startswith(b"x")
    return not name.endswith(".html") or (b"</head>" in data and not data.endswith((b"</p>", b"</head>", b"</div>")))


@pytest.mark.parametrize("name", WITH_TEXT)
def test_a_damaged_file_is_complete_only_with_all_its_words(tmp_path, name):
    data, suffix = WITH_TEXT[name](tmp_path), name[name.index(".") :]
    whole = words_if_complete(tmp_path, data, suffix)
    assert whole is not None
    assert len(whole) >= 200
    lossy = [
        injury
        for injury, damaged in injuries(name, data)
        if (words := words_if_complete(tmp_path, damaged, suffix)) is not None and whole - words
    ]
    assert lossy == []


def pixels_if_sound(folder, data):
    """What OCR would be given for each page, or None if the file is found damaged without OCR."""
    try:
        document = Files(folder).open(data)._document
    except Stopped:
        return None
    try:
        pictures = []
        for number in range(1, document.shape.total + 1):
            with document.page(number) as page:
                pictures.append(page.picture().grey.astype(int))
                if any(finding.kind == "damage" for finding in page.findings()):
                    return None
        return pictures
    except (Damaged, Stopped):
        return None
    finally:
        document.close()


@pytest.mark.parametrize("name", PICTURED)
def test_a_damaged_scan_goes_to_ocr_only_with_all_its_pixels(tmp_path, name):
    whole = pixels_if_sound(tmp_path, data := PICTURED[name]())
    assert whole
    lossy = [
        injury
        for injury, damaged in injuries(name, data)
        if (pictures := pixels_if_sound(tmp_path, damaged)) is not None and not look_alike(pictures, whole)
    ]
    assert lossy == []


def look_alike(some, others):
    """The last passes of a progressive JPEG only refine its greys."""
    return [each.shape for each in some] == [each.shape for each in others] and all(
        np.abs(one - other).max() < 64 for one, other in zip(some, others, strict=True)
    )
