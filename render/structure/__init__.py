"""Page records to pages of Markdown. It runs on the worker.

`convert.layout` describes each page by itself. This package sees the whole document, and decides which blocks are
headings, which lines are margins, which paragraphs join across columns and pages, and which line-end hyphens stay.
"""
