"""Words written into a PDF's pages without ink, in a font that has any character and no shapes."""

import math
import re
import textwrap
import unicodedata
import zlib
from base64 import b64decode
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

import pymupdf
from pymupdf import mupdf

from ....contract.page.blocks import Box
from ....contract.page.words import PlacedWord, TextOverlay, direction_of
from ....text.wording import space_between
from .text_removal import shown_matrix

_GLYPHLESS = (
    "eNpjYGRgYOBiaGBgZlDwD9Y3Crt3YgoDA6MGUDQhOTexAChnAuRPAPLl0nMq00SVHFWA/B1AvkRGamIKd8XHVCB7DRCbZQAFeJhYmIDsJ0CskpFb"
    "UsHCAAKMHUCCIyc/OZGBB8zfACTYchMrChhYGFiBfA4gXyEvMTf102uxW0D+BSDfuyC/uISBEQgZmGRA8iAWCG+YUigQz2/zlYWdA2z6+Vl/8kD0"
    "lcPLP4FoFgawuAADEwMEAPVwMPz/D5KByINNQgZMYBEmoBQjTAcaYAaHAisDDsAKcSgW4O7v787gADEV5AaQwgZUJVCNLMhuYWAQAdkJptmAsYAM"
    "eGB6wD4FqjJUFFRkYfgD8TczgxbEvUBHicFNZ2XgBvKYGRhZOKHiYQypDEUMxQyZDPkMecDQNWTQYzAISy0qzszPUzDUM0APBQzvAQCASzme"
)
"""Tesseract's `pdf.ttf`, under the Apache License 2.0, compressed. Its one glyph is half an em wide and one high."""
_ADVANCE_EMS = 0.5
_NAME = "Unabridged"
_SPACE_EMS = 1.0
"""A wider gap parts two runs of words."""
_LEVEL_EMS = 0.3
_STRETCH_STEP = 5
_MOST_ENTRIES = 100
_DRIFT_EMS = 0.2
_RIGHT_TO_LEFT = ("R", "AL")
_KEEPS_ITS_ORDER = re.compile(r"\d+(?:[.,:/-]\d+)*%?|[A-Za-z]+|[\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]+|.", re.DOTALL)
"""A number, a Latin word, or the vowel points of one letter."""
_MIRRORED = str.maketrans("()[]{}<>", ")(][}{><")


class InvisibleText:
    def __init__(self, pdf: pymupdf.Document) -> None:
        self._pdf = pdf
        self._font = self._new("<<>>")
        self._codes: dict[str, int] = {}

    def lay(self, page: pymupdf.Page, overlay: TextOverlay, size: tuple[float, float] | None) -> None:
        """`size` is the page's in the units of the words, if those are not points."""
        width, height = size or (page.rect.width, page.rect.height)
        placed = [(text, box) for text, box in overlay.passages if box]
        placed.append((" ".join(text for text, box in overlay.passages if not box), (0, 0, width, height)))
        words = [*overlay.words, *(line for text, box in placed for line in _spread(text, box))]
        across, down = page.rect.width / width, page.rect.height / height
        to_page = pymupdf.Matrix(across, down) * ~shown_matrix(page)
        runs = b"".join(self._operators(words, to_page))
        ours = [self._new("<<>>", each) for each in (b"q\n", b"\nQ BT 3 Tr\n" + runs + b"\nET")]
        page.wrap_contents()
        streams = " ".join(f"{xref} 0 R" for xref in (ours[0], *page.get_contents(), ours[1]))
        self._pdf.xref_set_key(page.xref, "Contents", f"[{streams}]")
        self._name_font(mupdf.pdf_page_from_fz_page(page.this))

    def finish(self) -> None:
        """The font, which can be written once all its characters are known."""
        pairs = [f"<{code:04x}><{each.encode('utf-16-be').hex()}>" for each, code in self._codes.items()]
        parts = (pairs[at : at + _MOST_ENTRIES] for at in range(0, len(pairs), _MOST_ENTRIES))
        table = "".join(f"{len(part)} beginbfchar {''.join(part)} endbfchar\n" for part in parts)
        meanings = (
            "/CIDInit/ProcSet findresource begin 12 dict begin begincmap/CMapName/Adobe-Identity-UCS def/CMapType 2 def"
            f"\n1 begincodespacerange<0000><ffff>endcodespacerange\n{table}"
            "endcmap CMapName currentdict/CMap defineresource pop end end"
        )
        program = zlib.decompress(b64decode(_GLYPHLESS))
        descriptor = self._new(
            f"<</Type/FontDescriptor/FontName/{_NAME}/Flags 5/FontBBox[0 0 500 1000]/ItalicAngle 0/Ascent 1000"
            "/Descent -1/CapHeight 1000/StemV 80"
            f"/FontFile2 {self._new(f'<</Length1 {len(program)}>>', program)} 0 R>>",
        )
        glyphs = self._new("<<>>", b"\0\1" * (len(self._codes) + 1))
        face = self._new(
            f"<</Type/Font/Subtype/CIDFontType2/BaseFont/{_NAME}/DW 500/FontDescriptor {descriptor} 0 R"
            f"/CIDToGIDMap {glyphs} 0 R/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>",
        )
        self._pdf.update_object(
            self._font,
            f"<</Type/Font/Subtype/Type0/BaseFont/{_NAME}/Encoding/Identity-H/DescendantFonts[{face} 0 R]"
            f"/ToUnicode {self._new('<<>>', meanings.encode())} 0 R>>",
        )

    def _new(self, source: str, stream: bytes | None = None) -> int:
        self._pdf.update_object(xref := self._pdf.get_new_xref(), source)
        if stream is not None:
            self._pdf.update_stream(xref, stream)
        return xref

    def _name_font(self, page: mupdf.PdfPage) -> None:
        resources = mupdf.pdf_page_resources(page)
        if not resources.pdf_is_dict():
            resources = page.obj().pdf_dict_put_dict(mupdf.pdf_new_name("Resources"), 1)
        if not (fonts := resources.pdf_dict_gets("Font")).pdf_is_dict():
            fonts = resources.pdf_dict_put_dict(mupdf.pdf_new_name("Font"), 1)
        fonts.pdf_dict_puts(self._font_name, mupdf.pdf_new_indirect(page.doc(), self._font, 0))

    @property
    def _font_name(self) -> str:
        """A copy of a copy has a font of ours already."""
        return f"U{self._font}"

    def _operators(self, words: Sequence[PlacedWord], to_page: pymupdf.Matrix) -> Iterator[bytes]:
        """In whole points from the run before, and with nothing said twice, which keeps the file small."""
        usual, points = direction_of(words), math.hypot(to_page.a, to_page.b)
        way, size, at = 0j, 0, 0j
        for run in _runs(words):
            along, em = direction_of(run), median(word.height for word in run)
            along = usual if abs((along - usual) * (run[-1].end - run[0].start)) < _DRIFT_EMS * em else along
            if along != way:
                way, at, axis = along, 0j, along / points
                matrix = pymupdf.Matrix(axis.real, axis.imag, axis.imag, -axis.real, 0, 0) * to_page
                yield f"{' '.join(f'{each:.4f}' for each in matrix)} Tm ".encode()
            if size != (size := max(round(em * points), 1)):
                yield f"/{self._font_name} {size} Tf ".encode()
            foot = run[0].start / along * points + 0.5j * size
            step = complex(round((foot - at).real), round((foot - at).imag))
            at += step
            yield b"%d %d Td " % (step.real, -step.imag)
            ends = [*(word.start for word in run[1:]), run[-1].end]
            yield from self._stretched(run, [(end / along * points - at).real / size for end in ends])

    def _stretched(self, run: Sequence[PlacedWord], ends: Sequence[float]) -> Iterator[bytes]:
        """Each word, with its space, reaches to its end, which is in ems."""
        spaces, at = [*(space_between(one.text, other.text) for one, other in pairwise(run)), ""], 0.0
        for word, space, end in zip(run, spaces, ends, strict=True):
            text = _as_printed(word.text) + space
            unit = len(text) * _ADVANCE_EMS / 100
            stretch = max(round((end - at) / unit / _STRETCH_STEP), 1) * _STRETCH_STEP
            codes = b"".join(self._codes.setdefault(each, len(self._codes) + 1).to_bytes(2) for each in text)
            yield b"%d Tz(%s)Tj " % (stretch, re.sub(rb"[()\\]", rb"\\\g<0>", codes).replace(b"\r", b"\\r"))
            at += stretch * unit


def _runs(words: Sequence[PlacedWord]) -> Iterator[list[PlacedWord]]:
    """The words that stand side by side, from the left."""
    run: list[PlacedWord] = []
    for word in (word for word in words if word.height > 0):
        if run and _follows(run[-1], word):
            run.append(word)
        elif run and _follows(word, run[0]):
            run.insert(0, word)
        else:
            yield from [run] if run else ()
            run = [word]
    yield from [run] if run else ()


def _follows(one: PlacedWord, other: PlacedWord) -> bool:
    gap = (other.start - one.end) / direction_of([one, other]) / one.height
    alike = abs(other.height / one.height - 1) < _LEVEL_EMS and abs(other.down - one.down) < _LEVEL_EMS * one.height
    return alike and -_LEVEL_EMS < gap.real < _SPACE_EMS and abs(gap.imag) < _DRIFT_EMS


def _as_printed(text: str) -> str:
    """A PDF holds characters from the left, and its readers turn Hebrew and Arabic back."""
    if not any(unicodedata.bidirectional(each) in _RIGHT_TO_LEFT for each in text):
        return text
    return "".join(reversed(_KEEPS_ITS_ORDER.findall(text))).translate(_MIRRORED)


def _spread(text: str, box: Box) -> Iterator[PlacedWord]:
    """As lines that fill the box."""
    width, height = max(box[2] - box[0], 1), max(box[3] - box[1], 1)
    count = max(round(math.sqrt(len(text) * _ADVANCE_EMS * height / width)), 1)
    lines = textwrap.wrap(text, math.ceil(len(text) / count) + 1, break_long_words=False, break_on_hyphens=False)
    for at, line in enumerate(lines):
        top, step = box[1] + at * height / len(lines), height / len(lines)
        yield PlacedWord.filling(line, (box[0], top, box[2], top + step))
