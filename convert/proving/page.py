"""A page's blocks, proved. Where the rules' own leave a question open, the model cuts the page into zones."""

from collections.abc import Sequence

from ...contract.page.blocks import Block
from ...contract.page.findings import Finding
from ..layout.charts import charts_of, with_charts, without_charts
from ..layout.fields import with_fields
from ..layout.figure_frames import figures_of, labelled
from ..layout.threads import threaded
from ..page.channels import Geometry
from ..page.page_text import PageText
from ..page.phrases import Walls, phrases_of
from ..proof.proposal import Proposal
from ..proof.structure import structure_finding
from .by_zones import Model, by_zones
from .trial import Proposer, Trial

OVERPRINTED = "overprinted"
"""The kind of doubt that no other layout can answer."""
_CANNOT_BE_KEPT = "print stands over print or at a slant, so that not even its positions can be kept"


def proved(
    text: PageText, blocks: Sequence[Block], proposers: Sequence[Proposer], model: Model | None = None
) -> tuple[list[Block], list[Finding]]:
    """The first of the proposers has made these blocks."""
    figures = figures_of(blocks, text)
    first = _proposal(text, labelled(blocks, figures))
    if charts := charts_of(first.all_phrases, blocks, figures):
        rest = without_charts(text, charts)
        if (others := proposers[0](rest) if rest.lines else ()) is None:
            charts = []
        else:
            text, first = rest, _proposal(rest, labelled(others, figures))
    page = Trial(text, first, proposers)
    page.ask_the_ruling()
    if model and (zones := by_zones(page, model, figures)):
        lost = [boxes for zone in zones for boxes in zone.preserve()]
        final = first.of([block for zone in zones for block in zone.proposal.blocks])
    else:
        page.ask_by_parts()
        page.ask_the_others()
        lost = page.preserve()
        page.put_in_order()
        final = page.proposal
    order = threaded(final.blocks, final.phrases)
    blocks = with_fields([final.blocks[at] for at in order], [final.phrases[at] for at in order], final.near)
    return with_charts(blocks, charts), [structure_finding(OVERPRINTED, _CANNOT_BE_KEPT, text, each) for each in lost]


def _proposal(text: PageText, blocks: Sequence[Block]) -> Proposal:
    walls, listings = Walls(text.rules), [block.box for block in blocks if block.box and block.kind == "code"]
    phrases = phrases_of(text, walls, listings)
    return Proposal(blocks, phrases, Geometry(phrases, text.rules, walls))
