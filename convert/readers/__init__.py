"""Readers propose a page's text. None of them decides whether it is good enough."""
