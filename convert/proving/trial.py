"""The blocks of a page or of one zone, and the proposers that are asked in turn about those that fail the proof."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from ...contract.page.blocks import Block, Box
from ..layout.learned.trust import TRUST, is_worth_proving, sides
from ..layout.parts import by_gutters, parts_of
from ..layout.preserved import preserved, unplaceable
from ..layout.tables.entries import FoundTable
from ..layout.tables.lattice import lattices
from ..page.geometry import merged, union
from ..page.page_text import PageText
from ..page.pieces import Piece, baselines
from ..proof.appeals import overrules
from ..proof.order import out_of_order
from ..proof.proposal import Proposal
from ..proof.regions import Unproved, unproved

Proposer = Callable[[PageText], Sequence[Block] | None]
"""It gives None rather than lose a letter."""
_Offers = Mapping[Unproved, Sequence[Block]]


class Trial:
    def __init__(self, text: PageText, proposal: Proposal, proposers: Sequence[Proposer]) -> None:
        self.text, self.proposal, self.proposers, self._near = text, proposal, proposers, proposal.near
        self._settled: list[Block] = []

    @cached_property
    def regions(self) -> list[Unproved]:
        """Those that are still unproved."""
        return unproved(self.proposal)

    def question_all(self) -> None:
        """The parts of one table depend on each other, so they fail together."""
        blocks, phrases = range(len(self.proposal.blocks)), [*self.proposal.all_phrases]
        if self.proposal.is_exact(blocks):
            question = self.regions[0].question if self.regions else "table"
            self.regions = [Unproved(question, {*blocks}, phrases, union(each.box for each in phrases))]

    def ask_the_ruling(self) -> None:
        """Where rules close every cell in, they may say more than the words' places do."""
        for table in lattices(self.proposal.all_phrases, self.text.rules) if self.regions else ():
            met = {self.proposal.owner.get(each) for each in table.phrases}
            if any(met & region.blocks for region in self.regions):
                self._try(table)

    def ask_by_parts(self) -> None:
        """A part may be plain by itself. Whatever of it is not makes a smaller region."""
        offers: dict[Unproved, list[Block]] = {}
        for region in self.regions:
            parts = parts_of(region.phrases, self._near, across=True)
            if len(parts) > 1 or not any(self.proposal.blocks[at].cells for at in region.blocks):
                offers |= {region: laid} if (laid := self._laid(parts)) else {}
        if offers:
            self.proposal = self._with(offers)
            self.regions = unproved(self.proposal)

    def ask_the_others(self) -> None:
        for proposer in self.proposers[1:]:
            self._ask(proposer)

    def try_all(self, tables: Iterable[FoundTable]) -> None:
        for table in filter(is_worth_proving, tables):
            self._try(table)

    def preserve(self) -> list[list[Box]]:
        """Gives the words of each region whose positions cannot be kept. One line by itself has none to keep."""
        near, regions = self._near, [r for r in self.regions if len(r.blocks) > 1 or len(baselines(r.phrases)) > 1]
        if regions:
            parts = {region: parts_of(region.phrases, near, across=False) for region in regions}
            self.proposal = self._with({r: [preserved(each, near, r.question) for each in parts[r]] for r in regions})
        return [boxes for region in regions if (boxes := unplaceable(region.phrases, near))]

    def put_in_order(self) -> None:
        """Blocks that are sound by themselves need no other form. As few move as will do, or else all."""
        blocks, phrases = self.proposal.blocks, self.proposal.phrases
        misplaced = [*out_of_order(self.proposal)]
        for spans in (merged((min(pair), max(pair)) for pair in misplaced), [(0, len(blocks) - 1)]):
            if misplaced:
                other = self.proposal.of(by_gutters(blocks, phrases, spans, self._near))
                if len(left := [*out_of_order(other)]) < len(misplaced):
                    self.proposal, misplaced = other, left

    def only(self, phrases: Sequence[Piece]) -> PageText:
        return replace(self.text, lines=[each.line for each in phrases], is_part=True)

    def _ask(self, proposer: Proposer) -> None:
        """Its blocks are taken where they prove the whole of a region."""
        asked = ((each, self.only(sorted(each.phrases, key=lambda p: (p.order, p.x0)))) for each in self.regions)
        offers = {region: found for region, text in asked if (found := proposer(text))}
        while offers:
            regions = unproved(proposal := self._with(offers))
            failed = {phrase for region in regions for phrase in region.phrases}
            sound = {region: found for region, found in offers.items() if failed.isdisjoint(region.phrases)}
            if len(sound) == len(offers):
                self.proposal, self.regions = proposal, regions
                return
            offers = sound

    def _try(self, table: FoundTable) -> None:
        """It is taken if it is proved. What else the blocks that it meets held is laid out anew."""
        old = self.proposal
        met = {old.owner[each] for each in table.phrases if each in old.owner}
        wanted = any(met & region.blocks for region in self.regions) or overrules(table, old, met)
        if not met or not wanted or met & old.settled or not old.is_exact(met):
            return
        rest = [each for at in sorted(met) for each in old.phrases[at] if each not in table.phrases]
        laid = [self._laid(parts_of(side, self._near, across=False)) if side else [] for side in sides(table, rest)]
        if None in laid:
            return
        new = [block for side in (*laid[:2], [table.block], *laid[2:]) for block in side or ()]
        first = min(met, key=lambda at: (bool(old.blocks[at].edge), at))
        blocks = [b for at, block in enumerate(old.blocks) for b in (new if at == first else [block] * (at not in met))]
        settled = self._settled + [table.block] * TRUST.to_settle.allow(table)
        proposal = old.of(blocks, settled)
        regions, at = unproved(proposal), blocks.index(table.block)
        if proposal.is_exact([at]) and not any(at in region.blocks for region in regions):
            self.proposal, self.regions, self._settled = proposal, regions, settled

    def _laid(self, parts: Sequence[Sequence[Piece]]) -> list[Block] | None:
        laid = [self.proposers[0](self.only(sorted(part, key=self._by_passage))) or () for part in parts]
        return [block for part in laid for block in part] if all(laid) else None

    def _by_passage(self, phrase: Piece) -> tuple[float, ...]:
        """The file's own order, but with the lines of each wrapped text together."""
        return self._near.passage(phrase).lines[0].order, phrase.y1 // 2, phrase.x0

    def _with(self, offers: _Offers) -> Proposal:
        """Each region's new blocks stand where its first one stood."""
        new: dict[int, Sequence[Block]] = {at: () for region in offers for at in region.blocks}
        new |= {min(region.blocks): found for region, found in offers.items()}
        blocks = [each for at, block in enumerate(self.proposal.blocks) for each in new.get(at, (block,))]
        return self.proposal.of(blocks, self._settled)
