"""A page that the rules could not settle, laid out and proved one zone at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from ...contract.page.blocks import Block, Box, FigureFrame
from ...text.markers import is_caption
from ..layout.figure_frames import labelled
from ..layout.figure_text import is_prose
from ..layout.learned.opinion import Opinion
from ..layout.learned.trust import TRUST, may_be_a_table, views_of
from ..layout.typewriting import is_typewritten, untyped
from ..layout.zones.cutting import Proved, zones_of
from ..layout.zones.order import in_order
from ..layout.zones.settings import ZONING
from ..layout.zones.stacks import as_one_block
from ..layout.zones.zone import Zone
from ..page.pieces import Piece, baselines
from ..proof.appeals import is_ruled, open_to_question
from ..proof.order import out_of_order
from ..proof.proposal import Proposal
from .trial import Trial

Model = Callable[[Sequence[Piece], Sequence[Box]], Opinion | None]
_RANKS = {"top": -1, "bottom": 1, "side": 2}


@dataclass(slots=True)
class _LaidZone:
    """The blocks of one zone, or of several that a paragraph runs through."""

    first: int
    last: int
    blocks: list[Block]
    phrases: list[Piece]
    is_table: bool = False


def by_zones(page: Trial, model: Model, figures: Sequence[FigureFrame]) -> list[Trial] | None:
    """The zones in reading order. None if the page has no need of them, or the model no opinion."""
    first = page.proposal
    tables = [block.box for block in first.blocks if block.cells and block.box]
    views = views_of(first.all_phrases, tables) if _is_open(page) else ()
    if not (opinions := [each for view in views if (each := model(view, page.text.rules))]):
        return None
    rank = partial(_rank, first=first)
    zones = sorted(zones_of(first.all_phrases, opinions, first.near, _proved(page)), key=rank)
    zones = [zone for _, own in groupby(zones, rank) for zone in in_order([*own], first.near)]
    if (parts := _parts(page, zones, figures)) is None:
        return None
    trials = [_trial(page, part) for part in parts]
    # Where print runs into print, a phrase may have been counted to another zone's block, and would be given twice.
    if any(each.regions and not each.proposal.is_exact(range(len(each.proposal.blocks))) for each in trials):
        return None
    return [_settled(trial, part, opinions, model) for trial, part in zip(trials, parts, strict=True)]


def _is_open(page: Trial) -> bool:
    unproved = any(may_be_a_table(each.phrases) for each in page.regions)
    return unproved or any(open_to_question(page.proposal)) or any(out_of_order(page.proposal))


def _proved(page: Trial) -> list[Proved]:
    first, failed = page.proposal, {at for region in page.regions for at in region.blocks}
    return [
        Proved(own, bool(block.cells), bool(block.cells) and is_ruled(first, at), not block.cells and is_prose(block))
        for at, (block, own) in enumerate(zip(first.blocks, first.phrases, strict=True))
        if at not in failed
    ]


def _rank(zone: Zone, first: Proposal) -> int:
    """Running heads come before the body, and feet after it."""
    edges = {first.blocks[first.owner[each]].edge if each in first.owner else None for each in zone.phrases}
    return _RANKS.get(edges.pop() or "", 0) if len(edges) == 1 and not zone.is_table else 0


def _parts(page: Trial, zones: Sequence[Zone], figures: Sequence[FigureFrame]) -> list[_LaidZone] | None:
    """Each table is laid out by itself. The rest is laid out as one page, which knows its usual type and its notes."""
    parts: list[_LaidZone] = []
    rest: dict[Piece, int] = {}
    for at, zone in enumerate(zones):
        if zone.is_table and (blocks := _table_blocks(page, zone)):
            parts.append(_LaidZone(at, at, [*blocks], zone.phrases, is_table=True))
        elif not _rank(zone, page.proposal) and (block := as_one_block(zone.phrases)):
            parts.append(_LaidZone(at, at, [*labelled([block], figures)], zone.phrases))
        else:
            lines = baselines(zone.phrases)
            is_one_column = len(lines) == len(zone.phrases)
            rest |= dict.fromkeys([line[0] for line in lines] if is_one_column else zone.phrases, at)
    lines = [*(replace(each.line, zone=at) for each, at in rest.items()), *(e for e in page.text.lines if e.overlay)]
    lines = untyped(lines) if is_typewritten(page.text.lines) else lines
    if (blocks := page.proposers[0](replace(page.text, lines=lines)) if lines else ()) is None:
        return None
    texts = Proposal(labelled(blocks, figures), [*rest], page.proposal.near)
    return sorted([*parts, *_text_parts(texts, rest, len(zones))], key=lambda part: part.first)


def _table_blocks(page: Trial, zone: Zone) -> Sequence[Block] | None:
    """Those that the rules made of it before, if they made a table. None if they proved it to be text."""
    first = page.proposal
    met = sorted({first.owner[each] for each in zone.phrases if each in first.owner})
    if not any(first.blocks[at].cells for at in met):
        failed = {each for region in page.regions for each in region.phrases}
        if len(failed.intersection(zone.phrases)) <= ZONING.failed_share * len(zone.phrases):
            return None
    elif {each for at in met for each in first.phrases[at]} == {*zone.phrases} and first.is_exact(met):
        return [first.blocks[at] for at in met]
    return page.proposers[0](page.only(zone.phrases))


def _text_parts(texts: Proposal, zone_of: dict[Piece, int], count: int) -> list[_LaidZone]:
    """What is turned or stands in a side margin comes after all `count` zones."""
    parts: list[_LaidZone] = []
    for block, own in zip(texts.blocks, texts.phrases, strict=True):
        is_aside = block.edge == "side" or (own and not own[0].line.upright)
        places = [count] if is_aside else [zone_of[each] for each in own] or [parts[-1].last if parts else 0]
        if not parts or is_aside or not (parts[-1].first <= max(places) and min(places) <= parts[-1].last):
            parts.append(_LaidZone(min(places), max(places), [], []))
        parts[-1].last = max(parts[-1].last, *places)
        parts[-1].blocks.append(block)
        parts[-1].phrases += own
    return parts


def _trial(page: Trial, part: _LaidZone) -> Trial:
    near = page.proposal.near.among(part.phrases, is_one_table=part.is_table)
    return Trial(page.text, Proposal(part.blocks, part.phrases, near), page.proposers)


def _settled(trial: Trial, part: _LaidZone, opinions: Sequence[Opinion], model: Model) -> Trial:
    has_table = any(each.cells for each in part.blocks)
    if part.is_table and (trial.regions or not has_table or any(map(_is_left_over, part.blocks))):
        trial.question_all()
    if not (trial.regions or any(open_to_question(trial.proposal))):
        return trial
    opinion = next(filter(None, (each.among(part.phrases) for each in opinions)), None)
    if opinion and not (part.is_table or has_table) and opinion.has_no_cells(trial.proposal.near.pairs):
        trial.regions = [each for each in trial.regions if each.question != "paragraph"]
    trial.ask_the_ruling()
    if opinion:
        trial.try_all((opinion.as_a_table() if trial.regions and not part.is_table else opinion).tables())
    if part.is_table:
        trial.ask_the_others()
    else:
        trial.ask_by_parts()
    # Some tables are plainer by themselves than in their page.
    if len(part.phrases) >= TRUST.fewest_cells and any(may_be_a_table(each.phrases) for each in trial.regions):
        trial.try_all(alone.tables() if (alone := model(part.phrases, trial.text.rules)) else ())
    return trial


def _is_left_over(block: Block) -> bool:
    """Within a table's zone, it may be a row or a head that the table has missed."""
    return not (block.cells or block.edge or is_caption(block.text) or is_prose(block))
