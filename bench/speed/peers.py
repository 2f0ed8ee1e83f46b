"""The other converters, each as its documentation would have it run. `peers.py NAME SOURCE OUT` runs one.

It prints the wall and CPU seconds of the conversion alone, so a library's import and its model's loading are free.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WARM_UP = Path(__file__).resolve().parents[2] / "examples/harbour-report.pdf"

Convert = Callable[[Path], str]


def _warmed(convert: Convert) -> Convert:
    convert(WARM_UP)
    return convert


def pymupdf4llm() -> Convert:
    from pymupdf4llm import to_markdown

    return _warmed(lambda path: to_markdown(str(path), use_ocr=False))


def liteparse() -> Convert:
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, output_format="markdown", max_pages=100_000, quiet=True)
    return _warmed(lambda path: parser.parse(str(path)).text)


def ocrmypdf() -> Convert:
    def convert(path: Path) -> str:
        options = ["--quiet", "--jobs", str(CORES), "--output-type", "none", "--sidecar", "text.txt"]
        subprocess.run([sys.executable, "-m", "ocrmypdf", *options, path, "-"], check=True)
        return Path("text.txt").read_text()

    return convert


def tesseract() -> Convert:
    """On a folder of pictures. Each core has one process, which loads the model once for its share of them."""

    def convert(folder: Path) -> str:
        pictures, running = sorted(folder.iterdir()), []
        for core in range(CORES):
            Path(f"{core}.list").write_text("".join(f"{picture}\n" for picture in pictures[core::CORES]))
            command = ["tesseract", f"{core}.list", str(core), "--dpi", "300"]
            running.append(subprocess.Popen(command, env=os.environ | {"OMP_THREAD_LIMIT": "1"}))
        if any([process.wait() for process in running]):  # noqa: C419
            raise SystemExit("Tesseract failed")
        return "".join(Path(f"{core}.txt").read_text() for core in range(CORES))

    return convert


PEERS = {"pymupdf4llm": pymupdf4llm, "LiteParse": liteparse, "OCRmyPDF": ocrmypdf, "Tesseract": tesseract}


def main(name: str, source: Path, out: Path) -> None:
    convert = PEERS[name]()
    out.mkdir(parents=True)
    os.chdir(out)
    paths = sorted(source.glob("*.pdf")) or [source]
    cpu, start = sum(os.times()[:4]), time.monotonic()
    for path in paths:
        Path(f"{path.name}.md").write_text(convert(path))
    print(json.dumps({"wall": time.monotonic() - start, "cpu": sum(os.times()[:4]) - cpu}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
