"""Formats recognise bytes, and open them as pages, slides or sheets."""
