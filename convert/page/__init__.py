"""A page as placed words, rules and marks, and the geometry on them."""
