"""Rules about the source itself."""

import ast
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from importlib.metadata import distribution, packages_distributions
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from unabridged.convert.engine import EXTRAS, LIBRARIES, Engine

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
FOLDERS = [path.parent for path in ROOT.glob("*/__init__.py")]
SOURCES = {path: ast.parse(path.read_bytes()) for folder in FOLDERS for path in folder.rglob("*.py")}


def imported_by(modules):
    """The top-level packages of others."""
    nodes = [node for module in modules for node in ast.walk(module)]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    return {name.partition(".")[0] for name in imported} - sys.stdlib_module_names


def test_the_wheel_holds_the_packages_folders_whole_and_nothing_else(tmp_path):
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "out", "saved")
    copy = shutil.copytree(ROOT, tmp_path / "any name", ignore=left_out)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=copy, check=True, capture_output=True)
    with zipfile.ZipFile(*copy.glob("dist/*.whl")) as wheel:
        shipped = {name.removeprefix("unabridged/") for name in wheel.namelist() if ".dist-info/" not in name}

    files = {
        str(path.relative_to(copy)) for each in FOLDERS for path in (copy / each.name).rglob("*") if path.is_file()
    }
    assert shipped == {*files, "__init__.py", "plugins.py", "py.typed", "temporal-dev.yaml"}
    assert {"tests", "bench", "examples", "training", "deploy", "docs"}.isdisjoint(each.name for each in FOLDERS)


def test_what_is_imported_is_declared_and_nothing_needless_is_installed():
    project, given_by = PROJECT["project"], packages_distributions()
    extras = [wanted for name, wanted in project["optional-dependencies"].items() if name not in ("dev", "bench")]
    declared = {canonicalize_name(Requirement(each).name) for each in chain(project["dependencies"], *extras)}
    givers = {name: set(map(canonicalize_name, given_by[name])) for name in imported_by(SOURCES.values())}
    needs = (Requirement(each) for name in declared for each in distribution(name).requires or ())
    installed_anyway = {canonicalize_name(each.name) for each in needs if each.marker is None}

    assert [name for name, found in givers.items() if found.isdisjoint(declared)] == []
    assert declared.difference(*givers.values(), installed_anyway) == set()


def test_each_declared_dependency_is_pinned_alike_in_every_list():
    lists = [set((ROOT / f"requirements{kind}.txt").read_text().splitlines()) for kind in ("", "-dev", "-bench")]
    pinned = {each.name: next(iter(each.specifier)).version for each in map(Requirement, set.intersection(*lists))}
    declared = map(Requirement, PROJECT["project"]["dependencies"])

    assert [each.name for each in declared if not each.specifier.contains(pinned.get(each.name, "0"), True)] == []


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
    packages, given_by = imported_by(inside("convert", "render").values()), packages_distributions()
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
