"""Formulas as LaTeX, from glyphs with their places, sizes and fonts. Nothing here knows a file format.

`signs` puts built-up signs and words together, `bars` and `rows` build what stands over, under and beside other things,
`extent` decides where a formula starts and ends in its line, and `find` holds each one against its glyphs.
"""
