"""The checks on a proposed text, and the judge that turns their findings into a page's state."""
