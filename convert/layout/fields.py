"""The labels with their values that a page's places show."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ...contract.page.blocks import Block, LabelledValue, Run, plain_text
from ...text.fields import field_in, is_answer, label_in
from ...text.markers import has_leader, is_sign, is_value
from ..page.channels import Geometry
from ..page.geometry import rounded, union
from ..page.neighbours import Reach
from ..page.pieces import Piece
from .inline import runs_of

_TAB_EMS = 2.0


def with_fields(blocks: Sequence[Block], phrases: Sequence[Sequence[Piece]], near: Geometry) -> list[Block]:
    """A label that is a paragraph by itself takes in the value beside it."""
    result: list[Block] = []
    before: Sequence[Piece] = ()
    for block, own in zip(blocks, phrases, strict=True):
        if (
            len(before) == 1
            and own
            and block.kind == result[-1].kind == "paragraph"
            and _answers(before[0], own[0], near)
        ):
            label = result.pop()
            box = union(each for each in (label.box, block.box) if each)
            block, own = (
                label.but(runs=(*label.runs, Run(text=" "), *block.runs), box=box, lines=block.lines),
                [*before, *own],
            )
        may_have = block.kind == "layout" or (block.kind == "paragraph" and (block.tabbed or ":" in block.text))
        fields = tuple(_fields(own, near, block)) if may_have else ()
        result.append(block.but(fields=fields) if fields else block)
        before = own
    return result


def _answers(label: Piece, value: Piece, near: Geometry) -> bool:
    if near.right.get(label) is not value or not label_in(label.text) or not near.are_bound(label, value):
        return False
    under = near.next(label, 1) if label.gap_to(value) > Reach.far_answer * label.size else None
    has_its_own = under and under.y0 - label.y1 < label.size and ":" not in under.text and under not in near.right
    return not has_its_own and is_answer(_with_its_amount(value, near)[-1].text)


def _with_its_amount(value: Piece, near: Geometry) -> list[Piece]:
    amount = near.right.get(value)
    return [value, amount] if amount and is_sign(value.text) and is_value(amount.text) else [value]


def _fields(phrases: Sequence[Piece], near: Geometry, block: Block) -> Iterator[LabelledValue]:
    own = set(phrases)
    for phrase in phrases:
        beside = near.right.get(phrase)
        if beside in own and beside and (_answers(phrase, beside, near) or _is_tabbed(phrase, beside, block)):
            wrapped = near.passage(beside).lines
            later = takewhile(
                lambda each: each in own and not _has_a_label(each, near), wrapped[wrapped.index(beside) + 1 :]
            )
            lines = [*_with_its_amount(beside, near), *later]
            yield _field(label_in(phrase.text) or phrase.text, _text(lines).lstrip(": "), [phrase, *lines])
        elif ":" in phrase.text and near.passage(phrase).lines == [phrase] and (found := field_in(_text([phrase]))):
            yield _field(*found, [phrase])


def _has_a_label(line: Piece, near: Geometry) -> bool:
    return ":" in line.text or ((before := near.left.get(line)) is not None and before.text.endswith(":"))


def _is_tabbed(label: Piece, value: Piece, block: Block) -> bool:
    alone = block.kind == "paragraph" and block.lines == 1 and not block.edge and not has_leader(block.text)
    shows = value.text[0] == ":" or (alone and is_value(value.text) and label.gap_to(value) > _TAB_EMS * label.size)
    return shows and label.text[0].isalpha() and len(value.text) > (value.text[0] == ":")


def _text(lines: Sequence[Piece]) -> str:
    return plain_text(runs_of([each.spans for each in lines])).replace("\u00ad", "-").strip()


def _field(label: str, value: str, phrases: Sequence[Piece]) -> LabelledValue:
    return LabelledValue(label=label, value=value, box=rounded(union(each.box for each in phrases)))
