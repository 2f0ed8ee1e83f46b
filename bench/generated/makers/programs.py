"""Finds the outside programs."""

import shutil


def find(names: tuple[str, ...]) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise SystemExit(f"None of {', '.join(names)} is on PATH. Install one, or name the other makers with --maker.")
