"""The version of our own rules of conversion."""

CONVERSION_VERSION = 10
"""Raise it with any change to `convert/` or `render/` that can change a page's text or state.

Cache entries and checkpoints of a lower one are no longer used, and a sync makes their outputs again.
"""


def version_in(engines: dict[str, str]) -> int:
    found = engines.get("conversion", "")
    return int(found) if found.isdecimal() else 0
