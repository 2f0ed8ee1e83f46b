"""Pages: their numbers, blocks, records and results."""
