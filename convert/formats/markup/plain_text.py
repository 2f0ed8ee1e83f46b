"""Plain text and Markdown."""

import re

from ....contract.page.blocks import Block, Run
from ..office.content import Content, plain

_BLANK_LINES = re.compile(r"\n(?:[ \t\f]*\n)+")
_SET_OUT = re.compile(r"\S(?: {3,}|\t+)\S|[^\s.:?!] {2}\S|^(?: {2,}|\t)\S", re.MULTILINE)
"""Spaces that set a word in a column or indent a line."""


def read(text: str) -> Content:
    """Lines stay as they are. A paragraph that is set out with spaces is code, which alone keeps them."""
    content = Content()
    for paragraph in _BLANK_LINES.split(re.sub(r"\r\n?", "\n", text)):
        if paragraph.strip():
            content.charge(1)
            set_out = _SET_OUT.search(paragraph.strip())
            content.items.append(
                plain("code", paragraph.rstrip()) if set_out else plain("paragraph", paragraph.strip())
            )
    return content


def read_markdown(text: str) -> Content:
    content = Content([Block(kind="paragraph", runs=(Run(text=text),), verbatim=True)] if text.strip() else [])
    content.charge(text.count("\n\n"))
    return content
