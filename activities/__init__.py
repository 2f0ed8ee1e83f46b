"""Thin Temporal activities, and the pool of child processes that they run in."""
