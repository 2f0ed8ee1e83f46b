"""Office's equations as LaTeX. anydoc can translate one, but only inside a document, so each is wrapped in one."""

from copy import deepcopy

from lxml import etree

from ..office.anydoc_blocks import parse
from ..office.package import Element, pack, relationship

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def latex_of(equation: Element) -> str:
    document = etree.fromstring(f'<document xmlns="{_WORD}"><body><p/></body></document>')
    document[0][0].append(deepcopy(equation))
    etree.strip_tags(document, "{*}ins", "{*}moveTo", "{*}sdt", "{*}sdtContent")
    parts = {"_rels/.rels": relationship("officeDocument", "word/document.xml"), "word/document.xml": document}
    blocks = parse(pack(parts), "docx").blocks
    latex = "".join(piece.text or "" for block in blocks for piece in block.content or [block])
    return latex or "".join(piece.text or "" for piece in equation.iter("{*}t"))
