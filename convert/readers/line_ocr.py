"""OCR of the lines whose glyphs are under suspicion: it clears them, mends them, or finds the whole layer wrong."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from ...contract.page.blocks import Box
from ...contract.page.findings import Finding, Weight
from ..formats.pdf.glyph_check import MANY_SIGNS
from ..formats.pdf.glyph_naming import is_unmapped
from ..formats.pdf.page import PdfPage
from ..formats.pdf.raster import Raster
from ..interfaces import Candidate, Context, SourcePage
from ..ocr import languages, preprocess
from ..ocr.attempt import CREDIBLE
from ..ocr.hocr import SeenWord, confidence_of, join
from ..ocr.proposal import TesseractReader
from ..ocr.strips import read_strips
from ..page.geometry import Turn
from ..page.page_text import Line, PageText, Word
from .text_layer import SUSPECT_GLYPHS, layer_candidate
from .unmapped_symbols import UNMAPPED, doubted_signs

_SAMPLE_LINES = 4
_MOST_FONTS = 12
_LINE_PIXELS = 48
_WIDEST_STRIP_PIXELS = 6000
_CONFIDENT_SAMPLE = 0.72
_SURE_WORD = 0.88
_OCR_ERROR_SHARE = 0.1
_ALIKE = str.maketrans("یىکۀ‘’“”–—−", "ييكه''\"\"---")
_WHOLE_PAGE_SHARE = 0.15
"""With this share of its glyphs wrong, a page is read from its picture and not mended line by line."""
_MANY_GLYPHS = 30
_WHOLE_LINE_SHARE, _LATIN_SHARE, _PAD_LINES = 0.3, 0.02, 0.12


@dataclass(slots=True)
class LayerFaults:
    lang: str
    """The data with which to read the page's picture."""
    wrong: bool = False
    """The layer is wrong, or cannot be confirmed, on too much of the page to be mended."""
    doubt: str | None = None
    mended: int = 0
    unconfirmed: int = 0
    signs: tuple[Finding, ...] = ()
    """The doubt about those of the unconfirmed characters that stand beside a digit."""


@dataclass(slots=True)
class _SuspectLine:
    index: int
    line: Line
    box: Box
    glyphs: NDArray[np.intp]
    characters: set[str]
    seen: list[SeenWord] = field(default_factory=list)


class LineOcrReader(TesseractReader):
    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not (isinstance(page, PdfPage) and earlier and (doubts := earlier.doubts(SUSPECT_GLYPHS))):
            return None
        faults = _verify(page, context.reading.lang)
        candidate = layer_candidate(page) if faults.mended else earlier.answered(SUSPECT_GLYPHS)
        found = doubts[0].but(kind="wrong_layer", weight=Weight.NOTE)
        findings = [
            found.but(reason=f"{faults.mended} line(s) with a wrong text layer were read from the picture")
        ] * bool(faults.mended)
        if faults.doubt:
            # This is the cause, and comes first. The check on unmapped symbols speaks again after it.
            candidate = candidate.answered(UNMAPPED)
            findings.append(found.but(reason=faults.doubt, weight=Weight.MATERIAL))
        elif faults.unconfirmed:
            findings.append(
                found.but(reason=f"{faults.unconfirmed} character(s) do not look like the text given for them")
            )
            findings += faults.signs
        return candidate.but(evidence=faults).plus(findings)


def _verify(page: PdfPage, asked: str) -> LayerFaults:
    """Mends the text layer's wrong lines in place, where they are few."""
    paint, page_text, suspect = page.paint, page.layer.shown, page.layer.glyphs.suspect
    faults = LayerFaults(asked)
    if not (by_font := _by_font(page, suspect)):
        return faults
    samples = {face: sorted(each, key=lambda line: -len(line.glyphs))[:_SAMPLE_LINES] for face, each in by_font.items()}
    sampled = [each for lines in list(samples.values())[:_MOST_FONTS] for each in lines]
    codes = languages.for_text(" ".join(each.line.text for each in sampled))
    if codes != ["eng"] and not set(codes) & set(asked.split("+")):
        # Data that the page has no use for would only add ways to misread it.
        text = "".join(line.text for line in page_text.lines)
        latin = sum(letter.isascii() and letter.isalpha() for letter in text) > _LATIN_SHARE * len(text)
        faults.lang = "+".join([*languages.usable(codes)[:1], *[asked] * latin]) or asked
    raster = Raster(page.page)
    _look_at(sampled, raster, page_text, faults.lang)

    wrong, unclear = np.zeros_like(suspect), np.zeros_like(suspect)
    for face, sample in samples.items():
        if 2 * sum(map(_unmatched, sample)) >= sum(len(each.glyphs) for each in sample):
            own = (paint.face == face) & ~paint.hidden
            confident = confidence_of([word for each in sample for word in each.seen]) >= _CONFIDENT_SAMPLE
            # Where many signs are wrong, so are some that happen to look right.
            wholesale = len(np.unique(paint.glyph[own & suspect])) >= MANY_SIGNS
            wrong |= (own if wholesale else own & suspect) & confident
            unclear |= own & suspect & (not confident)
    faults.wrong = bool((wrong | unclear).sum() >= _WHOLE_PAGE_SHARE * np.count_nonzero(~paint.hidden))
    if not faults.wrong and wrong.any():
        faulty = [each for lines in _by_font(page, wrong).values() for each in lines]
        _look_at(faulty, raster, page_text, faults.lang)
        for each in faulty:
            line = page_text.lines[each.index]
            if (text := _true_text(line, each)) != line.text.strip():
                page_text.lines[each.index] = _with_text(line, text)
                faults.mended += 1
            elif _unmatched(each) > 0:
                unclear[each.glyphs] = True
    faults.unconfirmed = int(unclear.sum())
    faults.signs = tuple(doubted_signs(page, unclear & page.layer.glyphs.unlike))
    if faults.wrong or (faults.unconfirmed >= _MANY_GLYPHS and len(np.unique(paint.glyph[unclear])) >= MANY_SIGNS):
        faults.doubt = "its text layer does not match what the page shows, and OCR could not read that; " + (
            languages.advice(codes[0]) if codes and not languages.usable(codes) else "try --lang for another language"
        )
    return faults


def _by_font(page: PdfPage, suspect: NDArray[np.bool_]) -> dict[int, list[_SuspectLine]]:
    """The fonts with the most suspect glyphs come first."""
    paint, page_text = page.paint, page.layer.shown
    to_page = Turn(-page_text.turn % 360, page_text.width, page_text.height)
    found: dict[int, list[_SuspectLine]] = defaultdict(list)
    for index, line in enumerate(page_text.lines):
        glyphs = paint.within(box := to_page(line.box))
        glyphs = glyphs[suspect[glyphs]]
        for face in np.unique(paint.face[glyphs]).tolist():
            own = glyphs[paint.face[glyphs] == face]
            characters = set(_folded("".join(map(chr, page.layer.glyphs.code[own].tolist()))))
            # A file may give the true text beside the glyphs, and then the line does not hold their characters.
            if not characters or characters & set(_folded(line.text)):
                found[face].append(_SuspectLine(index, line, box, own, characters))
    return dict(sorted(found.items(), key=lambda item: -sum(len(each.glyphs) for each in item[1])))


def _look_at(suspects: list[_SuspectLine], raster: Raster, page_text: PageText, lang: str) -> None:
    strips: list[preprocess.Pixels] = []
    for each in suspects:
        left, top, right, bottom = each.box
        short, long = sorted((max(right - left, 1), max(bottom - top, 1)))
        pad = _PAD_LINES * short
        zoom = min(_LINE_PIXELS / short, _WIDEST_STRIP_PIXELS / long)
        strip = preprocess.turned(raster.draw((left - pad, top - pad, right + pad, bottom + pad), zoom), page_text.turn)
        strips.append(
            preprocess.stretched(
                strip if each.line.upright else preprocess.turned(strip, 90 * (len(strip) > len(strip.T)))
            )
        )
    for each, words in zip(suspects, read_strips(strips, lang), strict=True):
        each.seen = words


def _folded(text: str) -> str:
    text = "".join("\ufffd" if is_unmapped(character) else character for character in text)
    return "".join(unicodedata.normalize("NFKC", text).casefold().translate(_ALIKE).split())


def _unmatched(suspect: _SuspectLine) -> float:
    """How many of the line's suspect characters OCR did not see in their places."""
    claimed, seen = _folded(suspect.line.text), _folded("".join(word.text for word in suspect.seen))
    if not suspect.characters:
        return max(0, len(seen) - len(claimed))
    edits = Levenshtein.editops(claimed, seen)
    missed = sum(edit.tag != "insert" and claimed[edit.src_pos] in suspect.characters for edit in edits)
    # A character may have sound glyphs too, and OCR misses some of those.
    sound = sum(character in suspect.characters for character in claimed) - len(suspect.glyphs)
    return min(missed - _OCR_ERROR_SHARE * max(sound, 0), len(suspect.glyphs))


def _true_text(line: Line, suspect: _SuspectLine) -> str:
    """OCR's text, or in a line that is mostly sound, only what OCR sees in place of the suspect characters."""
    claimed, seen = line.text.strip(), join(suspect.seen)
    if confidence_of(suspect.seen) < CREDIBLE:
        return claimed
    if not suspect.characters or len(suspect.glyphs) >= _WHOLE_LINE_SHARE * len(claimed):
        return seen
    sureness = [word.confidence for word in suspect.seen for _ in word.text]
    parts: list[str] = []
    old = new = 0
    for block in Levenshtein.opcodes(claimed, seen).as_matching_blocks():
        theirs, ours = claimed[old : block.a], seen[new : block.b]
        start = len(seen[:new].replace(" ", ""))
        # A character that the file does give is overruled only by a word of which OCR is sure.
        sure = ours.isalnum() and min(sureness[start : start + len(ours)], default=0) >= _SURE_WORD
        faulty = suspect.characters & set(_folded(theirs))
        parts.append(ours if faulty and (sure or ("\ufffd" in faulty and ours.strip())) else theirs)
        old, new = block.a + block.size, block.b + block.size
        parts.append(claimed[block.a : old])
    return "".join(parts)


def _with_text(line: Line, text: str) -> Line:
    left, top, right, bottom = line.box
    words: list[Word] = []
    start = 0
    for word in text.split(" "):
        sides = [left + (right - left) * place / len(text) for place in (start, start + len(word))]
        words += [Word(word, (sides[0], top, sides[1], bottom))] if word else []
        start += len(word) + 1
    style = max(line.spans, key=lambda span: len(span.text))
    return replace(line, spans=[replace(style, text=text, box=line.box)], words=words)
