"""Seeded documents with known values, and a scorer that looks for each value under its label in Markdown."""
