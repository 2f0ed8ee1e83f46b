"""Formats that are plain text: HTML, EPUB's chapters, CSV and TSV."""
