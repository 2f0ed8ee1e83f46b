"""Symbols that a text layer shows, and for which its fonts give no character."""

from collections.abc import Iterator

from ...contract.page.findings import Finding
from ..interfaces import Candidate, Check, SourcePage
from .glyph_check import is_unmapped


class UnmappedSymbols(Check):
    def examine(self, page: SourcePage, candidate: Candidate) -> Iterator[Finding]:
        if (layer := candidate.text) is None or layer.scanned:
            return
        text = "".join([line.text for line in layer.lines])
        if text.isprintable() and "\ufffd" not in text:
            return
        kept = "".join(block.text for block in candidate.blocks or ())
        if count := sum(kept.count(sign) for sign in set(kept) if is_unmapped(sign)):
            region = layer.region_of(line.box for line in layer.lines if any(map(is_unmapped, line.text)))
            yield Finding(kind="unmapped", reason=f"{count} symbol(s) have no text in the file", region=region)
