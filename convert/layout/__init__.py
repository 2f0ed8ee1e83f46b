"""Positioned lines of text to blocks in reading order, for digital and scanned pages alike.

Layout sees one page and describes it: each block's place and type, whether it stands at an edge or fills its column,
where a hyphen ended a line, and the headings that the file itself declares. `render.structure` decides from that what
is a heading, a margin or a join. The patterns that both need are in `contract.page.wording`.

An em is the size of the type at hand. A `_SHARE` is a part of a whole, and a `_RATIO` one measure over another.
"""
