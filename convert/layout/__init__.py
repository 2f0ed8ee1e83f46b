"""Positioned lines of text to blocks in reading order, for digital and scanned pages alike."""
