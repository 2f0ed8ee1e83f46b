"""Print real digital pages, scan or photograph the prints, and hold what is read against the pages' own text.

    python bench/printed.py PDF... -o DIR

DIR/scans then has the pictures and DIR/out their extractions, for any other scoring. Nothing is made twice.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

import pymupdf

from unabridged.bench.degrade import degrade

_COMMAND = Path(sys.executable).with_name("unabridged")
_NUMBER = re.compile(r"\d(?:[.,]?\d)+")
"""Of two figures or more, since single ones also number lists and notes."""
_TAG = re.compile(r"</?\w+[^<>]*>")


def print_and_scan(source: Path, folder: Path) -> Path:
    if made := next(folder.glob(f"{source.stem}.*"), None):
        return made
    return degrade(Path(shutil.copy(source, folder)), Random(source.stem))[0]


def numbers_missed(source: Path, text: str) -> tuple[int, Counter[str]]:
    """How many numbers the pages have, and those that the text lacks or has otherwise."""
    with pymupdf.open(source) as pdf:
        true = Counter(_NUMBER.findall(" ".join(str(page.get_text()) for page in pdf)))
    return true.total(), true - Counter(_NUMBER.findall(_TAG.sub(" ", text).replace("\\", "")))


def _extract(scans: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"UNABRIDGED_HOME": home}
        try:
            for form in ("json", "markdown"):
                command = [_COMMAND, "extract", scans, "-o", out, "--format", form]
                subprocess.run(command, env=environment, stdout=sys.stderr, check=False)
        finally:
            subprocess.run([_COMMAND, "down"], env=environment, capture_output=True, check=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path, metavar="PDF")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    (scans := arguments.output / "scans").mkdir(parents=True, exist_ok=True)
    made = {source: print_and_scan(source, scans) for source in arguments.sources}
    _extract(scans, out := arguments.output / "out")
    numbers = missed = complete = 0
    doubts: list[int] = []
    for source, scan in made.items():
        whole = out / f"{scan.name}.json"
        if not (path := whole if whole.exists() else whole.with_name(f"{whole.name}.partial")).exists():
            continue
        pages = json.loads(path.read_bytes())["pages"]
        if path == whole:
            count, lacking = numbers_missed(source, " ".join(f"{page['markdown']} {page['margins']}" for page in pages))
            numbers, missed, complete = numbers + count, missed + lacking.total(), complete + 1
            if lacking:
                print(f"missed: {scan.name}: {' '.join(lacking.elements())}")
        material = (sum(each["weight"] == "material" for each in page["findings"]) for page in pages)
        doubts += filter(None, material)
    figures = {"documents": len(made), "complete": complete, "numbers_in_complete": numbers, "numbers_missed": missed}
    print(json.dumps(figures | {"median_doubts_on_a_doubtful_page": median(doubts or [0])}))


if __name__ == "__main__":
    main()
