"""What may be done to a document's files. One that is not ours, or has been edited, stays without the user's word."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from .record import Claims


@dataclass
class WritePlan:
    """Each file goes by its ending."""

    write: list[str] = field(default_factory=list[str])
    remove: list[str] = field(default_factory=list[str])
    kept: list[str] = field(default_factory=list[str])
    """The user's files, which stand where ours would or did."""
    withheld: list[str] = field(default_factory=list[str])
    """Those of them for which there is new text."""
    ours: dict[str, str] = field(default_factory=dict[str, str])
    """The digest of what we will last have put in each place."""


def plan(
    claims: Claims,
    found: Mapping[str, str | None],
    wanted: Mapping[str, str],
    *,
    current: Collection[str] = (),
    overwrite: bool = False,
) -> WritePlan:
    """`current` are files of the same version in other formats, which stay although they are not asked for now."""
    chosen = WritePlan()
    for ending in sorted(claims.keys() | wanted.keys()):
        has, want, known = found.get(ending), wanted.get(ending), claims.get(ending, [])
        untouched = has is None or has in known or (bool(known) and has == want)
        if want is not None and (untouched or overwrite):
            chosen.ours[ending] = want
            chosen.write += [ending] * (has != want)
        elif has is None:
            continue
        elif want is None and (untouched or overwrite) and ending not in current:
            chosen.remove.append(ending)
        else:
            chosen.ours |= {ending: known[0]} if known else {}
            chosen.kept += [ending] * (not untouched)
            chosen.withheld += [ending] * (want not in (None, has, *known[:1]))
    return chosen
