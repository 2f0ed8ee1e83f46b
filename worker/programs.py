"""`temporal` and `tesseract`: from PATH, or else installed once from conda-forge."""

import asyncio
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from ..contract.errors import StackError
from ..store.location import cache_folder

PACKAGES = {"temporal": "temporalio-cli 1.7.*", "tesseract": "tesseract 5.5.*"}
NO_INSTALL = "UNABRIDGED_NO_INSTALL"


def _prefix(package: str) -> Path:
    """Named for the version, so that a release which needs a newer one installs it."""
    return cache_folder() / "programs" / package.replace(" ", "-").removesuffix(".*")


def find(name: str, packages: Mapping[str, str] = PACKAGES) -> Path | None:
    if on_path := shutil.which(name):
        return Path(on_path).absolute()
    prefix = _prefix(packages[name])
    return prefix / "bin" / name if (prefix / "installed").exists() else None


def search_path(packages: Mapping[str, str] = PACKAGES) -> str:
    """A PATH on which these programs are found, installing them if need be. Call it outside an event loop."""
    folders = [str((find(name, packages) or _install(name, packages[name])).parent) for name in packages]
    return os.pathsep.join([os.environ.get("PATH", os.defpath), *folders])


def check_install_allowed(name: str) -> None:
    if os.environ.get(NO_INSTALL, "0") not in ("", "0"):
        raise StackError(f"`{name}` is not on PATH, and {NO_INSTALL} forbids installing it. Install it, or unset that.")


def _install(name: str, package: str) -> Path:
    check_install_allowed(name)
    prefix = _prefix(package)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.parent / f"{name}.lock"):
        if not (prefix / "installed").exists():
            print(f"Installing {name} from conda-forge into {prefix}. This happens once.", file=sys.stderr)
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
