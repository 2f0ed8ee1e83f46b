"""The model that tells a text's language, unpacked once into files that every process maps.

Unpacking it in each process would cost half a second and 75 MB.
"""

import tempfile
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from .folder import cache_folder

_CERTAIN_PROBABILITY = 0.98
_TABLES = "nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row"
_CHECKSUM = "crc32"


def certain_language(text: str) -> str | None:
    """Its ISO 639 code, unless the model is unsure."""
    language, probability = _identifier().classify(text)
    return language if probability >= _CERTAIN_PROBABILITY else None


@cache
def _identifier() -> LanguageIdentifier:
    folder = cache_folder() / "models" / f"py3langid-{version('py3langid')}.1"
    with suppress(OSError):
        if (folder / _CHECKSUM).read_bytes() == _checksum_of(folder):
            return _mapped(folder)
    unpacked = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    with suppress(OSError):
        _save(unpacked, folder)
    return unpacked


def _mapped(folder: Path) -> LanguageIdentifier:
    weights, priors, languages, moves, features, rows = (np.load(folder / f"{name}.npy", "r") for name in _TABLES)
    return LanguageIdentifier(
        np.asarray(weights), np.asarray(priors), languages.tolist(), moves.data, features.data, True, tk_row=rows.data
    )


def _save(identifier: LanguageIdentifier, folder: Path) -> None:
    """Each file takes its place whole, since another process may have the one before it mapped."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as drafts:
        for name in _TABLES:
            np.save(Path(drafts, f"{name}.npy"), getattr(identifier, name))
        checksum = _checksum_of(Path(drafts))
        for draft in [*Path(drafts).iterdir()]:
            draft.replace(folder / draft.name)
    (folder / _CHECKSUM).write_bytes(checksum)


def _checksum_of(folder: Path) -> bytes:
    """The model chooses OCR's language, so a damaged copy would change the text."""
    crc = 0
    for name in _TABLES:
        with (folder / f"{name}.npy").open("rb") as file:
            while piece := file.read(1 << 18):
                crc = zlib.crc32(piece, crc)
    return b"%d" % crc
