"""A stored result to the format that the caller wants. It runs on the client."""
