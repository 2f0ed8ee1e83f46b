"""Extract a corpus on a stack of its own, and print its yardstick's figures: `./run score CORPUS [FOLDER...]`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_COMMAND = Path(sys.executable).with_name("unabridged")
_PEERS = Path(__file__).parent / "speed" / "peers.py"
_NOT_DOCUMENTS = {"licences"}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./run score", description=__doc__, epilog="Other flags, such as --keep-margins, go to `extract`."
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="only these folders of the corpus")
    parser.add_argument("-o", "--output", type=Path, help="keep the extractions here")
    parser.add_argument("--yardstick", type=Path, help="the scoring script (default: CORPUS/../yardstick/score)")
    parser.add_argument("--peer", choices=("pymupdf4llm", "LiteParse"), help="score this converter in our place")
    arguments, flags = parser.parse_known_args()
    corpus = arguments.corpus.resolve()
    yardstick = arguments.yardstick or corpus.parent / "yardstick" / "score"
    for path in (corpus, yardstick, *(corpus / folder for folder in arguments.folders)):
        if not path.exists():
            parser.error(f"{path} does not exist")
    folders = arguments.folders or sorted({path.name for path in corpus.iterdir() if path.is_dir()} - _NOT_DOCUMENTS)
    with tempfile.TemporaryDirectory() as home:
        out = (arguments.output or Path(home, "out")).resolve()
        if arguments.peer:
            _convert_by(arguments.peer, corpus, folders, out)
        elif code := _extract(corpus, folders, out, flags, home):
            return code
        return subprocess.run([sys.executable, yardstick, corpus, out, *arguments.folders], check=False).returncode


def _extract(corpus: Path, folders: list[str], out: Path, flags: list[str], home: str) -> int:
    """A new home has no cache, which would hide a change made without a new conversion version."""
    environment = os.environ | {"UNABRIDGED_HOME": home}
    try:
        for folder in folders:
            extract = [_COMMAND, "extract", corpus / folder, "-o", out / folder, "--refresh", *flags]
            # 1 says only that not every document was complete.
            if (code := subprocess.run(extract, env=environment, stdout=sys.stderr, check=False).returncode) > 1:
                return code
    finally:
        subprocess.run([_COMMAND, "down"], env=environment, capture_output=True, check=False)
    return 0


def _convert_by(peer: str, corpus: Path, folders: list[str], out: Path) -> None:
    """A peer gives no verdict, so whatever it writes counts as complete."""
    for folder in folders:
        subprocess.run([sys.executable, _PEERS, peer, corpus / folder, out / folder], stdout=sys.stderr, check=True)
        for text in (out / folder).glob("*.md"):
            text.with_suffix(".receipt.json").write_text(json.dumps({"verdict": "complete_declared_quality"}))


if __name__ == "__main__":
    sys.exit(main())
