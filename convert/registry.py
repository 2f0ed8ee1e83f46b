"""The parts that are installed, by entry point, and those that a plan names."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from traceback import walk_tb
from typing import TypeVar

from ..contract.receipt.stop import Stopped, StopReason
from ..contract.request.plan import Plan
from .interfaces import Check, Damaged, Enricher, Format, Layout, PipelinePart, Reader, Unavailable

GROUP = "unabridged.parts"

_Wanted = TypeVar("_Wanted", bound=PipelinePart)


@dataclass(frozen=True)
class Parts:
    """A plan's parts, ready to use."""

    formats: list[Format]
    readers: list[Reader]
    ocr_readers: list[Reader]
    layouts: list[Layout]
    enrichers: list[Enricher]
    checks: list[Check]

    @classmethod
    def of(cls, plan: Plan) -> "Parts":
        def loaded(kind: type[_Wanted], *names: str) -> list[_Wanted]:
            return [part for part in map(load, dict.fromkeys(names)) if isinstance(part, kind)]

        return cls(
            formats=loaded(Format, *plan.plugins, *plan.formats),
            readers=loaded(Reader, *plan.readers, *plan.ocr_readers, *plan.plugins),
            ocr_readers=loaded(Reader, *plan.ocr_readers),
            layouts=loaded(Layout, *plan.layouts, *plan.plugins),
            enrichers=loaded(Enricher, *plan.enrichers, *plan.plugins),
            checks=loaded(Check, *plan.checks, *plan.plugins),
        )


@cache
def _offers() -> dict[str, list[EntryPoint]]:
    """By name. Another package cannot take the name of one of our parts."""
    offers: dict[str, list[EntryPoint]] = defaultdict(list)
    for entry in entry_points(group=GROUP):
        offers[entry.name].append(entry)
    return {name: [*filter(_is_ours, entries)] or entries for name, entries in offers.items()}


def _is_ours(entry: EntryPoint) -> bool:
    return entry.dist is not None and entry.dist.name == "unabridged"


def plugins() -> dict[str, str]:
    """The package and version behind each outside part. None of their code runs until a plan names it."""
    return {
        name: ", ".join(sorted(f"{entry.dist.name} {entry.dist.version}" for entry in entries if entry.dist))
        for name, entries in sorted(_offers().items())
        if not _is_ours(entries[0])
    }


@cache
def load(name: str) -> PipelinePart:
    entries = _offers().get(name, [])
    if len(entries) > 1:
        raise _unusable(name, f"several packages give it ({plugins()[name]}). Uninstall all but one")
    if not entries:
        raise _unusable(name, "no package gives it where the worker runs. Install it there, and restart the worker")
    try:
        part = entries[0].load()()
    except Exception as error:
        if _is_ours(entries[0]):
            raise
        raise _unusable(name, f"loading it raised {type(error).__name__}. Mend or upgrade its package") from None
    if not isinstance(part, Format | Reader | Layout | Enricher | Check):
        raise _unusable(name, "it is no Format, Reader, Layout, Enricher or Check. Mend or upgrade its package")
    return part


@contextmanager
def blaming_plugins() -> Iterator[None]:
    """An error in another package's code stops the job by that plugin's name, and is never taken for a damaged file."""
    try:
        yield
    except (Stopped, Unavailable, Damaged, MemoryError):
        raise
    except Exception as error:
        packages = {frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in walk_tb(error.__traceback__)}
        if not (names := [name for name in plugins() if _offers()[name][0].module.partition(".")[0] in packages]):
            raise
        if isinstance(error, ConnectionError | TimeoutError):
            raise Unavailable from None
        raise _unusable(" or ".join(names), f"it raised {type(error).__name__}. Mend or upgrade its package") from None


def _unusable(name: str, why: str) -> Stopped:
    return Stopped(StopReason.UNSUPPORTED, f"The plugin {name} cannot be used: {why}.")
