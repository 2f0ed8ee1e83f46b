"""The way of a page: readers propose, layouts arrange, checks find, and the judge decides."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ..contract.page.about import About
from ..contract.page.blocks import Block
from ..contract.page.findings import Finding, Weight
from ..contract.page.ranges import PageSet
from ..contract.page.records import PageRecord
from ..contract.page.survey import Shape, Survey
from ..contract.request.profile import Fallback, Reading
from .formats.picture.document import embedded_page
from .interfaces import Candidate, Damaged, Document, Enclosure, Layout, SourcePage
from .layout.arrange import plain
from .layout.layouts import ModelLayout
from .layout.tables.table_continuation import with_phrases
from .page.page_text import PageText
from .placing import placed, words_of
from .proof.judge import judge, succeeding
from .proof.letter_count import LETTERS, fault_in
from .proving.page import OVERPRINTED, proved
from .registry import Parts, blaming_plugins

_LAYOUT_ERRORS = (ArithmeticError, LookupError, RecursionError, ValueError)


class Pipeline:
    """One open document, and the parts that its plan names."""

    def __init__(self, document: Document, parts: Parts, reading: Reading) -> None:
        self._document, self._parts, self._reading = document, parts, reading
        self.shape: Shape = document.shape
        about: About = getattr(document, "about", About())
        self._about = about if about != About() else None
        self._pictures: dict[bytes, PageRecord | None] = {}
        """What the pictures inside its pages have read as, by their digests. A logo comes on every slide."""

    def survey(self, pages: PageSet) -> Survey:
        with blaming_plugins():
            return self._document.survey(pages)

    def read(self, number: int, *, quick: bool = False) -> PageRecord:
        """Convert one page. `quick` takes the deadline's route, and the record says so."""
        way, candidate = _PageWay(self._parts, self._reading, quick, {} if quick else self._pictures), None
        scale, sheet, words = (1.0, 1.0), None, {}
        try:
            with blaming_plugins(), self._document.page(number) as page:
                candidate = way.best_candidate(page)
                hidden = page.hidden_blocks() if candidate and self._reading.keep_hidden else ()
                if candidate and (added := (*hidden, *page.closing_blocks())):
                    candidate = candidate.but(blocks=(*(candidate.blocks or ()), *added), blank=False)
                findings, scale, sheet = [*page.findings()], page.shown_scale(), page.sheet_name()
                words = words_of(candidate) if candidate else {}
        except Damaged as damaged:
            findings = [Finding(kind="damage", reason=str(damaged), weight=Weight.DAMAGE)]
        record = judge(number, candidate, findings, ocr_asked=way.ocr_asked)
        record = placed(record, candidate.text if candidate else None, scale)
        return record.but(about=self._about, sheet=sheet, **words) if self._about or sheet or words else record

    def members(self) -> Sequence[Enclosure]:
        with blaming_plugins():
            return getattr(self._document, "members", tuple)()

    def close(self) -> None:
        self._document.close()


@dataclass
class _PageWay:
    """One page on its way. It is also the readers' `Context`."""

    parts: Parts
    reading: Reading
    quick: bool
    pictures: dict[bytes, PageRecord | None]
    ocr_asked: bool = False

    def best_candidate(self, page: SourcePage) -> Candidate | None:
        """Each reader in turn, until a candidate has no material finding against it."""
        best = None
        for reader in self.parts.readers:
            self.ocr_asked |= reader in self.parts.ocr_readers
            if candidate := reader.read(page, best, self):
                candidate = self._enriched(page, self.lay_out(page, candidate))
                best = succeeding(best, self._checked(page, candidate, of_layout=False))
                if not best.doubts():
                    break
        return best

    def read_picture(self, data: bytes) -> PageRecord | None:
        self.ocr_asked = True
        if (digest := hashlib.sha256(data).digest()) not in self.pictures:
            page = embedded_page(data)
            self.pictures[digest] = page and judge(
                page.number, self.best_candidate(page), [*page.findings()], ocr_asked=True
            )
        return self.pictures[digest]

    def lay_out(self, page: SourcePage, candidate: Candidate) -> Candidate:
        """Each layout in turn, until the checks hold. Else the first that kept the letters, with its doubts."""
        if candidate.blocks is not None or (text := candidate.text) is None:
            return candidate
        if self.quick:
            hurried = Fallback.QUICK_OCR if text.scanned else Fallback.QUICK_TEXT
            return _in_order(candidate, text, hurried, "the deadline left time only for a quick reading")
        best, fault = None, "its layout could not be worked out"
        for laid in self._layouts(page, candidate.but(findings=()), text):
            if laid.doubts() == laid.doubts(OVERPRINTED):
                best = laid
                break
            if spoilt := laid.doubts(LETTERS):
                fault = spoilt[0].reason
            else:
                best = best or laid
        if best is None:
            return _in_order(candidate, text, Fallback.PLAIN_TEXT, f"{fault}, so its words are given in order")
        return candidate.but(blocks=best.blocks).plus(best.findings)

    def _proposal(self, layout: Layout, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        with suppress(*_LAYOUT_ERRORS):
            blocks = layout.arrange(page, text)
            return blocks if blocks and all(block.box for block in blocks) and not fault_in(blocks, text) else None
        return None

    def _layouts(self, page: SourcePage, candidate: Candidate, text: PageText) -> Iterator[Candidate]:
        """A page's blocks are proved, and the layouts after the first are asked about what fails."""
        model = next((each.opinion for each in self.parts.layouts if isinstance(each, ModelLayout)), None)
        for at, layout in enumerate(self.parts.layouts):
            try:
                blocks, doubts = layout.arrange(page, text), []
                if blocks is not None:
                    proposers = [partial(self._proposal, each, page) for each in self.parts.layouts[at:]]
                    blocks, doubts = proved(text, blocks, proposers, model)
            except _LAYOUT_ERRORS:
                continue
            if blocks is not None:
                laid = candidate.but(blocks=with_phrases(blocks, text)).plus(doubts)
                yield self._checked(page, laid, of_layout=True)

    def _enriched(self, page: SourcePage, candidate: Candidate) -> Candidate:
        for enricher in self.parts.enrichers:
            candidate = candidate.but(blocks=tuple(enricher.enrich(page, block) for block in candidate.blocks or ()))
        return candidate

    def _checked(self, page: SourcePage, candidate: Candidate, *, of_layout: bool) -> Candidate:
        checks = (check for check in self.parts.checks if check.of_layout == of_layout)
        return candidate.plus(finding for check in checks for finding in check.examine(page, candidate))


def _in_order(candidate: Candidate, text: PageText, fallback: Fallback, reason: str) -> Candidate:
    return candidate.but(blocks=plain(text)).plus([Finding(kind="layout", reason=reason, fallback=fallback)])
