"""A page cut into zones, each of which is read by itself: a table, a paragraph, an address, a box of a form."""
