"""`temporal` and `tesseract`: from PATH if their version serves, or else installed once from conda-forge."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from ..caches.folder import cache_folder
from ..contract.errors import StackError

PACKAGES = {"temporal": "temporalio-cli 1.7.*", "tesseract": "tesseract 5.5.*"}
NO_INSTALL = "UNABRIDGED_NO_INSTALL"

# For each program, the words before the version that counts in its `--version`, and the oldest that serves.
_OLDEST = {
    # Short jobs take turns with long ones by the server's fairness. Some builds give the command itself no version.
    "temporal": ("Server", "1.29"),
    # The fingerprint needs the data's folder, which `--list-langs` has named since late in 5.0.0's previews.
    "tesseract": ("tesseract", "5.0.1"),
}
_VERSION_SECONDS = 30


def _prefix(package: str) -> Path:
    """Named for the version, so that a release which needs a newer one installs it."""
    return cache_folder() / "programs" / package.replace(" ", "-").removesuffix(".*")


def find(name: str, packages: Mapping[str, str] = PACKAGES) -> Path | None:
    if (on_path := shutil.which(name)) and not objection(name):
        return Path(on_path).absolute()
    prefix = _prefix(packages[name])
    return prefix / "bin" / name if (prefix / "installed").exists() else None


def objection(name: str) -> str | None:
    """Why the program of this name on PATH counts as absent. None if it serves, or if there is none."""
    if name not in _OLDEST or not (path := shutil.which(name)):
        return None
    label, oldest = _OLDEST[name]
    try:
        printed = subprocess.check_output(
            [path, "--version"], stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, timeout=_VERSION_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return f"{path} does not run"
    found = re.search(rf"{label} v?(\d+(?:\.\d+)+)", printed.decode(errors="replace"))
    if found and _numbers(found[1]) < _numbers(oldest):
        return f"{path} is too old ({found[0]}, and {oldest} or later is needed)"
    return None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def search_path(packages: Mapping[str, str] = PACKAGES) -> str:
    """A PATH on which these programs are found, installing them if need be. Call it outside an event loop."""
    folders = [os.environ.get("PATH", os.defpath)]
    for name in packages:
        program = find(name, packages) or _install(name, packages[name])
        # Our folders hold other programs too, so one goes first only to pass a program that cannot serve.
        passes_another = (on_path := shutil.which(name)) and Path(on_path).absolute() != program
        folders.insert(0 if passes_another else len(folders), str(program.parent))
    return os.pathsep.join(folders)


def install_allowed() -> bool:
    return os.environ.get(NO_INSTALL, "0") in ("", "0")


def check_install_allowed(name: str) -> None:
    if not install_allowed():
        lack = objection(name) or f"`{name}` is not on PATH"
        raise StackError(f"{lack}, and {NO_INSTALL} forbids installing ours. Install it, or unset that.")


def _install(name: str, package: str) -> Path:
    check_install_allowed(name)
    prefix = _prefix(package)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.parent / f"{name}.lock"):
        if not (prefix / "installed").exists():
            why = f"{unfit}. " if (unfit := objection(name)) else ""
            print(f"{why}Installing {name} from conda-forge into {prefix}. This happens once.", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                asyncio.run(_fetch(package, prefix))
            except Exception as error:  # Rattler's errors share no base class.
                advice = f"Check the network, or install `{name}` yourself and put it on PATH."
                raise StackError(f"Could not install {name} from conda-forge: {error}\n{advice}") from None
            (prefix / "installed").touch()
    return prefix / "bin" / name


async def _fetch(package: str, prefix: Path) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=cache_folder() / "index")
    records = await rattler.solve(["conda-forge"], [package], gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=cache_folder() / "packages", show_progress=sys.stderr.isatty())
