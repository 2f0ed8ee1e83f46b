"""Time unabridged and its peers on the same documents, turn about, and print the medians as Markdown."""

import argparse
import compileall
import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import plot
import runs
from inputs import BOOKS, DEBIAN_REFERENCE, POLICY, R_INTRO, R_REFERENCE, TABLES, Inputs, pages_in
from interfaces import INTERFACES, seconds_through
from meter import Cost, medians
from peers import CORES
from table_score import mean_f1

from unabridged.contract.models import FOLDER_VARIABLE
from unabridged.worker import programs
from unabridged.worker.local.home import PACKAGE

Run = Callable[[Path], Cost]
"""It writes its Markdown into the folder that it is given."""

_LATENCY_FILES = 11
_HEAD = """
| work | converter | wall s | CPU s | peak MB | pages a second | our speed over theirs |
|---|---|---|---|---|---|---|"""


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self._arguments, self._corpus = arguments, arguments.corpus.resolve()
        self._inputs = Inputs(self._corpus, scratch)
        self._outputs = (scratch / f"out-{number}" for number in itertools.count())

    def manuals(self) -> None:
        """The speeds in the plot are those on three manuals together, and the qualities those on the tables."""
        walls, pages = dict.fromkeys(_digital(self._corpus), 0.0), 0
        for source in (self._corpus / name for name in (POLICY, R_INTRO, DEBIAN_REFERENCE)):
            pages += pages_in(source)
            for name, cost in self._compare(source.name, pages_in(source), _digital(source)).items():
                walls[name] += cost.wall
        points = {}
        for name, run in _digital(self._inputs.tables).items():
            run(out := next(self._outputs))
            points[name] = pages / walls[name], mean_f1(self._corpus / TABLES, out)
        print("\n| converter | pages a second on the three manuals | table F1 |\n|---|---|---|")
        print(*(f"| {name} | {speed:.1f} | {f1:.3f} |" for name, (speed, f1) in points.items()), sep="\n")
        if self._arguments.plot:
            plot.draw(points, CORES, self._arguments.plot)

    def reference(self) -> None:
        source = self._corpus / R_REFERENCE
        every = _digital(source)
        self._compare(source.name, pages_in(source), {name: every[name] for name in ("unabridged fast", "LiteParse")})

    def scans(self) -> None:
        for book in sorted(self._corpus.glob(f"{BOOKS}/*.pdf")):
            every = {
                "unabridged": partial(runs.ours, book),
                "OCRmyPDF": partial(runs.peer, "OCRmyPDF", book),
                "Tesseract": partial(runs.peer, "Tesseract", self._inputs.pictures_of(book)),
            }
            self._compare(book.name, pages_in(book), every)

    def folder(self) -> None:
        source = (self._arguments.folder or self._inputs.one_page_files).resolve()
        self._compare("one-page files", pages_in(source), _digital(source))

    def growth(self) -> None:
        sizes = (2_000, 20_000)
        small, large = self._medians(
            {size: partial(runs.ours, self._inputs.stretched(size)) for size in sizes}
        ).values()
        print("\n| pages | wall s | CPU s | peak MB | of the largest child |\n|---|---|---|---|---|")
        for size, cost in zip(sizes, (small, large), strict=True):
            print(f"| {size:,} | {_cells(cost)} | {cost.child_memory / 1e6:,.0f} |")
        print("| ratio |", " | ".join(f"{vars(large)[name] / value:.2f}" for name, value in vars(small).items()), "|")

    def latency(self) -> None:
        pages = sorted(self._inputs.one_page_files.iterdir())[100:][:_LATENCY_FILES]
        turns = range(self._arguments.rounds)
        print(f"\nA first result from a stopped stack: {median(runs.first_result(pages[0]) for _ in turns):.1f} s\n")
        for at, (name, interface) in enumerate(INTERFACES.items()):
            rounds = [seconds_through(interface, pages, self._corpus / R_INTRO) for _ in turns]
            if not at:
                print("| ms through |", " | ".join(rounds[0]), "|\n|---|" + "---|" * len(rounds[0]))
            cells = (f"{1000 * median(each[what] for each in rounds):,.0f}" for what in rounds[0])
            print(f"| {name} |", " | ".join(cells), "|")

    def _compare(self, work: str, pages: int, every: dict[str, Run]) -> dict[str, Cost]:
        """The first of them is the one that the peers are set against."""
        costs = self._medians(every)
        ours = next(iter(costs.values()))
        print(_HEAD)
        for name, cost in costs.items():
            ratio = "" if name.startswith("unabridged") else f"{cost.wall / ours.wall:.2f}"
            print(f"| {work}, {pages:,} pages | {name} | {_cells(cost)} | {pages / cost.wall:.1f} | {ratio} |")
        return costs

    def _medians(self, every: dict) -> dict:
        """In turn, so that a machine whose speed drifts is fair to all."""
        rounds = [[run(next(self._outputs)) for run in every.values()] for _ in range(self._arguments.rounds)]
        return dict(zip(every, map(medians, zip(*rounds, strict=True)), strict=True))


def _digital(source: Path) -> dict[str, Run]:
    return {
        "unabridged": partial(runs.ours, source),
        "unabridged fast": partial(runs.ours, source, profile="fast"),
        "pymupdf4llm": partial(runs.peer, "pymupdf4llm", source),
        "LiteParse": partial(runs.peer, "LiteParse", source),
    }


def _cells(cost: Cost) -> str:
    return f"{cost.wall:.1f} | {cost.cpu:.1f} | {cost.memory / 1e6:,.0f}"


def main() -> None:
    parts = ("manuals", "reference", "scans", "folder", "growth", "latency")
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder of documents that docs/speed.md lists")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=3, metavar="N")
    parser.add_argument("--folder", type=Path, help="digital PDFs for `folder` (default: pages of the manuals)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="where to draw speed against table quality")
    arguments = parser.parse_args()
    if not (arguments.corpus / R_REFERENCE).is_file():
        parser.error(f"{arguments.corpus} has no {R_REFERENCE}; docs/speed.md lists what it must hold")
    for name in [name for name in os.environ if name.startswith(("UNABRIDGED_", "TEMPORAL_", "OTEL_"))]:
        if name != FOLDER_VARIABLE:
            del os.environ[name]
    os.environ.update(PATH=programs.search_path(), TEMPORAL_CONFIG_FILE=os.devnull)
    # As an installation does. Where Python may write no bytecode, every start would compile the package anew.
    for module in PACKAGE.glob("*/__init__.py"):
        compileall.compile_dir(module.parent, quiet=2)
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        for part in arguments.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
