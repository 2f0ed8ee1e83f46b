"""Bytes to page records. Runs only in child processes."""
