"""The vocabulary and every decision, as frozen models and pure functions."""
