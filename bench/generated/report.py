"""Scores a folder of extractions against the known values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from . import truth
from .checks import wrong_values
from .reading import read
from .truth import Truth, Value


@dataclass(frozen=True)
class Result:
    truth: Truth
    complete: bool
    wrong: list[Value]


def score(folder: Path, out: Path, only: str = "") -> list[Result]:
    """`out` mirrors `folder`, with NAME.md for a complete document and NAME.md.partial for any other."""
    results: list[Result] = []
    for known in truth.load(folder):
        if only in known.path:
            complete, partial = out / f"{known.path}.md", out / f"{known.path}.md.partial"
            markdown = next((path.read_text(encoding="utf-8") for path in (complete, partial) if path.exists()), "")
            results.append(Result(known, complete.exists(), wrong_values(known.values, read(markdown))))
    return results


def _figures(name: str, results: list[Result]) -> str:
    values, wrong = sum(len(r.truth.values) for r in results), sum(len(r.wrong) for r in results)
    complete, silent = sum(r.complete for r in results), sum(r.complete and bool(r.wrong) for r in results)
    return (
        f"{name:42}{len(results):10}{values:8}{1 - wrong / values:14.4f}{complete / len(results):10.3f}"
        f"{silent:12} ({silent / len(results):.3f})"
    )


def figures(results: list[Result], by_trait: bool = False) -> Iterable[str]:
    yield f"{'':42}{'documents':>10}{'values':>8}{'values right':>14}{'complete':>10}{'complete and wrong':>20}"
    yield _figures("all", results)
    groupings: list[Callable[[Truth], list[str]]] = [lambda known: [known.kind], lambda known: [known.maker]]
    for names in groupings + [lambda known: known.traits] * by_trait:
        yield ""
        for name in sorted({name for result in results for name in names(result.truth)}):
            yield _figures(name, [result for result in results if name in names(result.truth)])
    yield ""
    for name in sorted({value.type for result in results for value in result.truth.values}):
        count = sum(value.type == name for result in results for value in result.truth.values)
        wrong = sum(value.type == name for result in results for value in result.wrong)
        yield f"{name:52}{count:8}{1 - wrong / count:14.4f}"


def wrong_lines(results: list[Result], most: int) -> Iterable[str]:
    for result in results:
        if result.wrong and most:
            state = "complete" if result.complete else "not complete"
            yield f"{result.truth.path}: {state}, {len(result.wrong)} of {len(result.truth.values)} wrong"
            for value in result.wrong[:most]:
                under = f" under {value.label!r}" if value.label else ""
                yield f"    {value.type} {value.text!r}{under}" + f" in row {value.key!r}" * (value.type == "cell")
