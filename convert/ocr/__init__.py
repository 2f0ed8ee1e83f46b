"""Pictures to positioned lines of text."""
