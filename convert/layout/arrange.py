"""A sheet to blocks in reading order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import pymupdf
from PIL import Image

from ...contract.blocks import Block, Run
from .sheet import Sheet


@dataclass(frozen=True, slots=True)
class Arrangement:
    blocks: tuple[Block, ...]
    used_model: bool = False


def arrange(
    sheet: Sheet,
    *,
    page: pymupdf.Page | None = None,
    picture: Image.Image | None = None,
    outline: Sequence[tuple[int, str]] = (),
    use_model: bool = True,
) -> Arrangement:
    return Arrangement(plain(sheet))


def plain(sheet: Sheet) -> tuple[Block, ...]:
    groups = groupby(sheet.lines, key=lambda line: line.group)
    texts = (" ".join("".join(span.text for span in line.spans) for line in lines) for _, lines in groups)
    return tuple(Block(kind="paragraph", runs=(Run(text=text),)) for text in texts)


def needs_model(sheet: Sheet) -> bool:
    return False
