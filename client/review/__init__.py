"""A local page on which a person settles the doubtful pages of an output folder."""
