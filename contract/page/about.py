"""What a document says of itself."""

from ..model import Frozen

MOST_CHARACTERS = 500
"""Of each field. The rest is cut off."""


class About(Frozen):
    title: str | None = None
    author: str | None = None
    created: str | None = None
    modified: str | None = None
    """The dates are in ISO 8601, with a time zone only if the file gives one."""
    language: str | None = None
    """A BCP 47 tag, such as `en` or `pt-BR`."""
