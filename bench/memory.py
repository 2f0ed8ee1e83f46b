"""The local stack's peak memory (PSS) while it converts a folder, beside that of an earlier checkout."""

import argparse
import contextlib
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil
from short_jobs import own_stack, role_of, stack_of

_SAMPLE_SECONDS = 0.3


def peak(source: Path, folder: Path, checkout: Path | None) -> Counter[str]:
    """Megabytes by role, at the moment when they were most together."""
    most: Counter[str] = Counter()
    with own_stack(folder, checkout) as run, ThreadPoolExecutor() as pool:
        run("up")
        work = pool.submit(run, "extract", source, "-o", folder / "out", check=False)
        while not wait([work], _SAMPLE_SECONDS).done:
            now: Counter[str] = Counter()
            for process in stack_of(folder / "home"):
                with contextlib.suppress(psutil.Error):
                    now[role_of(process)] += process.memory_full_info().pss // 10**6
            most = max(most, now, key=Counter.total)
    print(f"{folder.name}: {most.total()} MB, {dict(most)}; {len([*folder.glob('out/**/*.md')])} complete")
    return most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("checkout", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ours = peak(arguments.folder, Path(scratch, "now"), None)
        earlier = peak(arguments.folder, Path(scratch, "earlier"), arguments.checkout)
    print(f"{ours.total() / earlier.total():.2f} of the memory")


if __name__ == "__main__":
    main()
