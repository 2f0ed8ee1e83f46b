"""Rules about the source itself."""

import ast
import tomllib
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
FOLDERS = [path.parent for path in ROOT.glob("*/__init__.py")]
SOURCES = {path: ast.parse(path.read_bytes()) for folder in FOLDERS for path in folder.rglob("*.py")}


def test_every_folder_is_shipped():
    folders = {".".join(("unabridged", *path.parent.relative_to(ROOT).parts)) for path in SOURCES}
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == {"unabridged", *folders}


def defined_types(module):
    for node in module.body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign) and isinstance(name := node.targets[0], ast.Name):
            is_alias = isinstance(node.value, ast.Subscript | ast.BinOp) and not name.id.isupper()
            yield from [name.id] * (is_alias and name.id.lstrip("_")[:1].isupper())


def test_each_type_name_has_one_meaning():
    homes = defaultdict(list)
    for path, module in SOURCES.items():
        for name in defined_types(module):
            homes[name.lstrip("_")].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
