"""Prove it, or preserve it: a region that fails the proof goes to the next proposer, and then keeps its positions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ..contract.page.blocks import Block, Box
from ..contract.page.findings import Finding
from .layout.charts import charts_of, with_charts, without_charts
from .layout.fields import with_fields
from .layout.figure_frames import figures_of, labelled
from .layout.learned.opinion import Opinion
from .layout.learned.trust import TRUST, are_apart, bands_around, is_worth_proving, may_be_a_table, sides
from .layout.parts import by_gutters, parts_of
from .layout.preserved import preserved, unplaceable
from .layout.tables.entries import FoundTable
from .layout.tables.lattice import lattices
from .layout.threads import threaded
from .page.channels import Geometry
from .page.geometry import merged
from .page.page_text import PageText
from .page.phrases import Walls, phrases_of
from .page.pieces import Piece, baselines
from .proof.appeals import open_to_question, overrules
from .proof.order import out_of_order
from .proof.proposal import Proposal
from .proof.regions import Unproved, unproved
from .proof.structure import structure_finding

OVERPRINTED = "overprinted"
"""The kind of doubt that no other layout can answer."""
_CANNOT_BE_KEPT = "print stands over print or at a slant, so that not even its positions can be kept"

Proposer = Callable[[PageText], Sequence[Block] | None]
"""It gives None rather than lose a letter."""
Model = Callable[[Sequence[Piece], Sequence[Box]], Opinion | None]
_Offers = Mapping[Unproved, Sequence[Block]]


def proved(
    text: PageText, blocks: Sequence[Block], proposers: Sequence[Proposer], model: Model | None = None
) -> tuple[list[Block], list[Finding]]:
    """The first of the proposers has made these blocks."""
    figures = figures_of(blocks, text)
    page = _Proving(text, labelled(blocks, figures))
    if charts := charts_of(page.phrases, blocks, figures):
        rest = without_charts(text, charts)
        if (others := proposers[0](rest) if rest.lines else ()) is None:
            charts = []
        else:
            page = _Proving(rest, labelled(others, figures))
    page.ask_the_ruling(proposers[0])
    page.ask_all(proposers)
    if model:
        page.consult(model, proposers)
    doubts = page.preserve()
    page.put_in_order()
    return with_charts(page.blocks(), charts), doubts


class _Proving:
    """A page's blocks as they stand, and the regions among them that are still unproved."""

    def __init__(self, text: PageText, blocks: Sequence[Block]) -> None:
        walls, listings = Walls(text.rules), [block.box for block in blocks if block.box and block.kind == "code"]
        self._text, self.phrases = text, phrases_of(text, walls, listings)
        self._near = Geometry(self.phrases, text.rules, walls)
        self._proposal = Proposal(blocks, self.phrases, self._near)
        self._regions = unproved(self._proposal)
        self._settled: list[Block] = []

    def ask_all(self, proposers: Sequence[Proposer]) -> None:
        self.ask_by_parts(proposers[0])
        for proposer in proposers[1:]:
            self.ask(proposer)

    def ask_the_ruling(self, proposer: Proposer) -> None:
        """Where rules close every cell in, they may say more than the words' places do."""
        for table in lattices(self.phrases, self._text.rules) if self._regions else ():
            met = {self._proposal.owner.get(each) for each in table.phrases}
            if any(met & region.blocks for region in self._regions):
                self._try(table, proposer)

    def ask_by_parts(self, proposer: Proposer) -> None:
        """A part may be plain by itself. Whatever of it is not makes a smaller region."""
        offers: dict[Unproved, list[Block]] = {}
        for region in self._regions:
            parts = parts_of(region.phrases, self._near, across=True)
            if len(parts) > 1 or not any(self._proposal.blocks[at].cells for at in region.blocks):
                laid = [proposer(self._only(sorted(part, key=self._by_passage))) or () for part in parts]
                offers |= {region: [block for part in laid for block in part]} if all(laid) else {}
        if offers:
            self._regions = unproved(proposal := self._with(offers))
            self._proposal = proposal

    def ask(self, proposer: Proposer) -> None:
        """Its blocks are taken where they prove the whole of a region."""
        asked = ((each, self._only(sorted(each.phrases, key=lambda p: (p.order, p.x0)))) for each in self._regions)
        offers = {region: found for region, text in asked if (found := proposer(text))}
        while offers:
            regions = unproved(proposal := self._with(offers))
            failed = {phrase for region in regions for phrase in region.phrases}
            sound = {region: found for region, found in offers.items() if failed.isdisjoint(region.phrases)}
            if len(sound) == len(offers):
                self._proposal, self._regions = proposal, regions
                return
            offers = sound

    def consult(self, model: Model, proposers: Sequence[Proposer]) -> None:
        """A region may have missed a table's heads, or hold several tables, so the model sees more than the region."""
        seen: set[tuple[Piece, ...]] = set()
        for ems in TRUST.views_ems:
            boxes = [each.box for each in self._regions if may_be_a_table(each.phrases)]
            boxes += [*open_to_question(self._proposal)] if not seen else []
            for band in (each for each in bands_around(boxes, self.phrases, ems) if each not in seen):
                seen.add(band)
                if opinion := model(band, self._text.rules):
                    self._heed(opinion, proposers)

    def _heed(self, opinion: Opinion, proposers: Sequence[Proposer]) -> None:
        if parted := self._near.add_gutters(partial(are_apart, opinion)):
            self._regions = unproved(self._proposal)
        for table in filter(is_worth_proving, opinion.tables()):
            self._try(table, proposers[0])
        if parted:
            self.ask_all(proposers)

    def _try(self, table: FoundTable, proposer: Proposer) -> None:
        """It is taken if it is proved. What else the blocks that it meets held is laid out anew."""
        old = self._proposal
        met = {old.owner[each] for each in table.phrases if each in old.owner}
        wanted = any(met & region.blocks for region in self._regions) or overrules(table, old, met)
        if not met or not wanted or met & old.settled or not old.is_exact(met):
            return
        rest = [each for at in sorted(met) for each in old.phrases[at] if each not in table.phrases]
        laid = [self._by_parts(side, proposer) if side else [] for side in sides(table, rest)]
        if None in laid:
            return
        new = [block for side in (*laid[:2], [table.block], *laid[2:]) for block in side or ()]
        first = min(met, key=lambda at: (bool(old.blocks[at].edge), at))
        blocks = [b for at, block in enumerate(old.blocks) for b in (new if at == first else [block] * (at not in met))]
        settled = self._settled + [table.block] * TRUST.to_settle.allow(table)
        proposal = Proposal(blocks, self.phrases, self._near, settled)
        regions, at = unproved(proposal), blocks.index(table.block)
        if proposal.is_exact([at]) and not any(at in region.blocks for region in regions):
            self._proposal, self._regions, self._settled = proposal, regions, settled

    def _by_parts(self, phrases: Sequence[Piece], proposer: Proposer) -> list[Block] | None:
        parts = parts_of(phrases, self._near, across=False)
        laid = [proposer(self._only(sorted(part, key=self._by_passage))) or () for part in parts]
        return [block for part in laid for block in part] if all(laid) else None

    def preserve(self) -> list[Finding]:
        """One line by itself has no positions to keep."""
        near, regions = self._near, [r for r in self._regions if len(r.blocks) > 1 or len(baselines(r.phrases)) > 1]
        if regions:
            parts = {region: parts_of(region.phrases, near, across=False) for region in regions}
            self._proposal = self._with({r: [preserved(each, near, r.question) for each in parts[r]] for r in regions})
        lost = (unplaceable(region.phrases, near) for region in regions)
        return [structure_finding(OVERPRINTED, _CANNOT_BE_KEPT, self._text, boxes) for boxes in lost if boxes]

    def put_in_order(self) -> None:
        """Blocks that are sound by themselves need no other form. As few move as will do, or else all."""
        blocks, phrases = self._proposal.blocks, self._proposal.phrases
        misplaced = [*out_of_order(self._proposal)]
        for spans in (merged((min(pair), max(pair)) for pair in misplaced), [(0, len(blocks) - 1)]):
            if misplaced:
                other = Proposal(by_gutters(blocks, phrases, spans, self._near), self.phrases, self._near)
                if len(left := [*out_of_order(other)]) < len(misplaced):
                    self._proposal, misplaced = other, left

    def blocks(self) -> list[Block]:
        blocks, phrases = self._proposal.blocks, self._proposal.phrases
        order = threaded(blocks, phrases)
        return with_fields([blocks[at] for at in order], [phrases[at] for at in order], self._near)

    def _by_passage(self, phrase: Piece) -> tuple[float, ...]:
        """The file's own order, but with the lines of each wrapped text together."""
        return self._near.passage(phrase).lines[0].order, phrase.y1 // 2, phrase.x0

    def _only(self, phrases: Sequence[Piece]) -> PageText:
        return replace(self._text, lines=[each.line for each in phrases], is_part=True)

    def _with(self, offers: _Offers) -> Proposal:
        """Each region's new blocks stand where its first one stood."""
        new: dict[int, Sequence[Block]] = {at: () for region in offers for at in region.blocks}
        new |= {min(region.blocks): found for region, found in offers.items()}
        blocks = [each for at, block in enumerate(self._proposal.blocks) for each in new.get(at, (block,))]
        return Proposal(blocks, self.phrases, self._near, self._settled)
