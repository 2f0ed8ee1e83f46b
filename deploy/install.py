"""Install programs into PREFIX/bin and the OCR models into PREFIX/models, so that an image downloads nothing later."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from unabridged.contract.errors import StackError
from unabridged.contract.models import FILES, FOLDER_VARIABLE
from unabridged.worker import models, programs

PACKAGES = programs.PACKAGES | {"minio": "minio-server 2025.*"}


def install_program(prefix: Path, name: str) -> None:
    """It is not moved afterwards, since conda writes the place of a package into its files."""
    os.environ["UNABRIDGED_CACHE"] = str(prefix)
    program = shutil.which(name, path=programs.search_path({name: PACKAGES[name]}))
    (prefix / "bin").mkdir(parents=True, exist_ok=True)
    (prefix / "bin" / name).symlink_to(program or name)
    for downloads in ("index", "packages"):
        shutil.rmtree(prefix / downloads, ignore_errors=True)


def install_models(prefix: Path) -> None:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["UNABRIDGED_CACHE"] = cache
        found: dict[str, str] = {}
        models.hand_to(found)
        if FOLDER_VARIABLE not in found:
            raise StackError("The image needs the OCR models. Name a folder of them with --build-arg MODELS=FOLDER.")
        for name in FILES:
            (prefix / "models" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(found[FOLDER_VARIABLE], name), prefix / "models" / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("names", nargs="+", choices=[*PACKAGES, "models"])
    arguments = parser.parse_args()
    prefix = arguments.prefix.absolute()
    try:
        for name in arguments.names:
            install_models(prefix) if name == "models" else install_program(prefix, name)
    except StackError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
