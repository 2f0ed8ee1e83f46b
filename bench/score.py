"""Extract a corpus on a stack of its own, and print its yardstick's figures: `./run score CORPUS [FOLDER...]`."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_COMMAND = Path(sys.executable).with_name("unabridged")
_NOT_DOCUMENTS = {"licences"}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./run score", description=__doc__, epilog="Other flags, such as --keep-margins, go to `extract`."
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="only these folders of the corpus")
    parser.add_argument("-o", "--output", type=Path, help="keep the extractions here")
    parser.add_argument("--yardstick", type=Path, help="the scoring script (default: CORPUS/../yardstick/score)")
    arguments, flags = parser.parse_known_args()
    corpus = arguments.corpus.resolve()
    yardstick = arguments.yardstick or corpus.parent / "yardstick" / "score"
    for path in (corpus, yardstick, *(corpus / folder for folder in arguments.folders)):
        if not path.exists():
            parser.error(f"{path} does not exist")
    folders = arguments.folders or sorted({path.name for path in corpus.iterdir() if path.is_dir()} - _NOT_DOCUMENTS)
    with tempfile.TemporaryDirectory() as home:
        # A new home has no cache, which would hide a change made without a new conversion version.
        environment, out = os.environ | {"UNABRIDGED_HOME": home}, arguments.output or Path(home, "out")
        try:
            for folder in folders:
                extract = [_COMMAND, "extract", corpus / folder, "-o", out / folder, "--refresh", *flags]
                # 1 says only that not every document was complete.
                if (code := subprocess.run(extract, env=environment, stdout=sys.stderr, check=False).returncode) > 1:
                    return code
        finally:
            subprocess.run([_COMMAND, "down"], env=environment, capture_output=True, check=False)
        return subprocess.run([sys.executable, yardstick, corpus, out, *arguments.folders], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
