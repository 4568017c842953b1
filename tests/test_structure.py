"""The packages form layers. Imports inside functions count too."""

import ast
import graphlib
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LAYERS = ["theory", "numerics", "figures", "paper_checks", "cli"]
SOURCES = sorted(
    path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")
)
TOP_LEVEL = "cli.top_level"  # This folder is installed as the package cascadelab itself.


def module_at(parts):
    for path in (Path(*parts).with_suffix(".py"), Path(*parts, "__init__.py")) if parts else ():
        if (ROOT / path).exists():
            return path
    return None


@cache
def imports(path):
    """The module that each name imported by this file comes from."""
    found = {}
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            package = path.parts[: len(path.parts) - node.level]
            source = (*package, *filter(None, (node.module or "").split(".")))
            for alias in node.names:
                stub = Path(*source, "__init__.pyi")
                public = (
                    imports(stub).get(alias.name)
                    if stub != path and (ROOT / stub).exists()
                    else None
                )
                module = public or module_at((*source, alias.name)) or module_at(source)
                assert module, f"{path} imports from a module that does not exist"
                found[alias.asname or alias.name] = module
    return found


def unit(path):
    """A sub-package, or a module that stands directly in a layer."""
    return path if len(path.parts) == 2 else path.parent


@pytest.mark.parametrize("path", SOURCES, ids=str)
def test_imports_point_down(path):
    used = {module.parts[0] for module in imports(path).values()}
    assert used <= set(LAYERS[: LAYERS.index(path.parts[0]) + 1])


@pytest.mark.parametrize("group", [unit, Path], ids=["packages", "modules"])
def test_there_are_no_import_cycles(group):
    needs = defaultdict(set)
    for path in SOURCES:
        needs[group(path)] |= {group(module) for module in imports(path).values()} - {group(path)}
    order = list(graphlib.TopologicalSorter(needs).static_order())
    assert len(order) >= len(needs) > len(LAYERS)


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    packages = {".".join(path.parent.parts) for path in SOURCES}
    assert set(listed) == {"cascadelab"} | {f"cascadelab.{name}" for name in packages - {TOP_LEVEL}}
