"""A page as a person settles it: where its words and doubts stand, how it is shown, and what an answer changes."""
