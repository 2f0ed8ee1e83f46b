"""MathML as LaTeX. anydoc can translate it, but only inside a document, so each formula is wrapped in one."""

import re
from collections.abc import Mapping
from xml.sax.saxutils import escape, quoteattr

from ..office.anydoc_blocks import parse
from ..office.package import pack

_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_NAME = re.compile(r"[a-z][a-z-]*")


class Formula:
    """Takes the parser's events from a `math` element's start to its end."""

    def __init__(self) -> None:
        self._markup: list[str] = []
        self._open: list[str] = []
        self._text: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition(":")[2]
        self._open.append(name if _NAME.fullmatch(name) else "mrow")
        kept = (
            f" {key}={quoteattr(value)}" for key, value in attributes.items() if _NAME.fullmatch(key) and key != "xmlns"
        )
        self._markup.append(f"<{self._open[-1]}{''.join(kept)}>")

    def data(self, text: str) -> None:
        self._markup.append(escape(text))
        self._text.append(text)

    def end(self) -> str | None:
        """The formula, once its last element is closed."""
        self._markup.append(f"</{self._open.pop()}>")
        if self._open:
            return None
        document = (
            f'<o:document-content xmlns:o="{_ODF}:office:1.0" xmlns:t="{_ODF}:text:1.0" xmlns:d="{_ODF}:drawing:1.0" '
            'xmlns="http://www.w3.org/1998/Math/MathML"><o:body><o:text><t:p><d:frame>'
            f"<d:object>{''.join(self._markup)}</d:object></d:frame></t:p></o:text></o:body></o:document-content>"
        )
        blocks = parse(pack({"content.xml": document}), "odt").blocks
        latex = "".join(piece.text or "" for block in blocks for piece in block.content or [block])
        return latex or " ".join("".join(self._text).split()) or " "
