"""Make documents with known values, extract them on a stack of their own, and score them: `./run generated`.

The steps also run apart: `make DIR`, then any converter from DIR to OUT, then `score DIR OUT`.
"""

# ruff: noqa: E402
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# Python runs a folder with the folder itself on the path, where the package needs its parent.
sys.path[0] = str(Path(__file__).resolve().parent.parent)

from generated import report
from generated.make import DOCUMENTS_FOLDER, MAKERS, make
from generated.truth import TRUTH_FILE

_COMMAND = Path(sys.executable).with_name("unabridged")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./run generated", description=__doc__)
    parser.add_argument("step", nargs="?", choices=["make", "score"], help="only this step")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="the documents and their known values")
    parser.add_argument("out", nargs="?", type=Path, metavar="OUT", help="the extractions, laid out as DIR is")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--maker", action="append", choices=list(MAKERS), help="only this maker; may be repeated")
    parser.add_argument("-o", "--output", type=Path, help="with no step: keep the documents and extractions here")
    parser.add_argument("--only", default="", metavar="TEXT", help="score only documents with this in their name")
    parser.add_argument("--wrong", type=int, default=3, metavar="N", help="list N wrong values of each document")
    parser.add_argument("--traits", action="store_true", help="give the figures for each variation too")
    return parser


def _make(folder: Path, arguments: argparse.Namespace) -> None:
    if any((folder / DOCUMENTS_FOLDER).glob("*")):
        raise SystemExit(f"{folder} already holds documents. Name a new folder.")
    truths = make(folder, arguments.seed, arguments.count, arguments.maker or list(MAKERS))
    print(f"Made {len(truths)} documents with {sum(len(t.values) for t in truths)} values in {folder}", file=sys.stderr)


def _extract(folder: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        # A new home has no cache, which would hide a change made without a new conversion version.
        environment = os.environ | {"UNABRIDGED_HOME": home}
        extract = [_COMMAND, "extract", folder / DOCUMENTS_FOLDER, "-o", out / DOCUMENTS_FOLDER, "--refresh"]
        try:
            # 1 says only that not every document was complete.
            if (code := subprocess.run(extract, env=environment, stdout=sys.stderr, check=False).returncode) > 1:
                raise SystemExit(code)
        finally:
            subprocess.run([_COMMAND, "down"], env=environment, capture_output=True, check=False)


def _score(folder: Path, out: Path, arguments: argparse.Namespace) -> None:
    for path in (folder / TRUTH_FILE, out / DOCUMENTS_FOLDER):
        if not path.exists():
            raise SystemExit(f"{path} does not exist.")
    if not (results := report.score(folder, out, arguments.only)):
        raise SystemExit(f"No document has {arguments.only!r} in its name.")
    print(*report.wrong_lines(results, arguments.wrong), *report.figures(results, arguments.traits), sep="\n")


def main() -> None:
    parser = _parser()
    arguments = parser.parse_intermixed_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    if arguments.step == "make":
        _make(arguments.folder or parser.error("make needs DIR"), arguments)
    elif arguments.step == "score":
        _score(arguments.folder, arguments.out or parser.error("score needs DIR and OUT"), arguments)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            folder = arguments.output or Path(scratch)
            _make(folder, arguments)
            _extract(folder, folder / "out")
            _score(folder, folder / "out", arguments)


if __name__ == "__main__":
    main()
