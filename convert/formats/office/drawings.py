"""A picture that is drawn, and so holds its text as text."""

import re
from functools import partial

from ....contract.receipt.stop import Stopped
from ..markup import decoding, html
from . import metafiles
from .content import Content, EmbeddedPicture, Item, Noted, paragraphs

_SVG = re.compile(rb"[^<]{0,8}(?:<[?!][^>]*>\s*)*<svg\b")


def items_of(data: bytes, content: Content) -> list[Item] | None:
    """None for a picture of another kind."""
    if _SVG.match(data):
        try:
            page = decoding.decode_page(data, None)
        except Stopped:
            return [content.unread(Noted.DRAWING)]
        return content.absorb(html.read(page, html.PageFiles()))
    if not metafiles.is_metafile(data):
        return None
    if (found := metafiles.contents(data)) is None:
        return [content.unread(Noted.DRAWING)]
    lines, bitmaps = found
    return [*paragraphs(["\n".join(lines)]), *(EmbeddedPicture(partial(bytes, each)) for each in bitmaps)]
