"""Rules about the source itself."""

import ast
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

from unabridged.convert.engine import EXTRAS, LIBRARIES, Engine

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


def inside(*folders):
    return {path: module for path, module in SOURCES.items() if path.relative_to(ROOT).parts[0] in folders}


def test_the_fingerprint_holds_every_library_that_conversion_imports():
    nodes = [node for module in inside("convert", "render").values() for node in ast.walk(module)]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    packages, given_by = (
        {name.partition(".")[0] for name in imported} - sys.stdlib_module_names,
        packages_distributions(),
    )
    held = {distribution(name).name for name in Engine().inventory().versions.keys() & {*LIBRARIES, *EXTRAS}}

    assert {"numpy", "rapidfuzz"} <= packages
    assert [name for name in packages if held.isdisjoint(given_by[name])] == []


def test_only_the_judge_gives_a_page_its_state():
    def sets_a_state(node):
        makes = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("PageRecord", "PageStatus")
        return (
            makes or getattr(node, "id", "") == "PageState" or (isinstance(node, ast.keyword) and node.arg == "state")
        )

    assert [path.name for path, module in inside("convert").items() if any(map(sets_a_state, ast.walk(module)))] == [
        "judge.py"
    ]
