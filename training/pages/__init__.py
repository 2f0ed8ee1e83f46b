"""Invented pages, as placed words and rules whose structure is known. Lengths are in ems of a page's usual type."""
