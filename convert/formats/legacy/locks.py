"""Workbooks that are encrypted and yet have no password."""

import io
from typing import IO, Any

import msoffcrypto

_EXCELS_OWN_PASSWORD = "VelvetSweatshop"
"""Excel encrypts a workbook whose structure is protected with this published password, and opens it without asking."""


def opened_without_password(file: IO[bytes]) -> bytes | None:
    """The decrypted workbook, if anyone may open it."""
    plain = io.BytesIO()
    # The library has no one error for a file that it cannot parse.
    try:
        locked: Any = msoffcrypto.OfficeFile(file)
        locked.load_key(
            password=_EXCELS_OWN_PASSWORD, **({"verify_password": True} if locked.format == "ooxml" else {})
        )
        locked.decrypt(plain)
    except MemoryError:
        raise
    except Exception:
        return None
    return plain.getvalue()
