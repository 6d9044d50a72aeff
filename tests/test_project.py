"""The layers and the packages."""

import ast
import graphlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import sapwood
from sapwood.stages.registry import STAGES
from tools import build_zip

PROJECT = Path(__file__).parents[1]
BLENDER = {"bmesh", "bpy", "bpy_extras", "mathutils", "gpu", "gpu_extras"}


def imports(path):
    """Absolute names, with relative ones resolved."""
    package = path.relative_to(PROJECT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*start, *module, alias.name] for alias in node.names)


def imported(folder):
    names = (name for path in (PROJECT / folder).rglob("*.py") for name in imports(path))
    return {name[0] for name in names} - sys.stdlib_module_names


LAYERS = [
    "util",
    "geometry",
    "skeleton",
    "fields",
    "growth",
    "meshing",
    "wind",
    "assets",
    "analysis",
    "stages",
    "graph",
    "forest",
    "worker",
    "files",
    "plots",
    "presets",
    "cli",
]
ADDON_LAYERS = [
    *(
        "versions",
        "units",
        "undo",
        "cook",
        "runtime",
        "node_maths",
        "node_builder",
        "shading",
        "geonodes",
    ),
    *("nodes", "plant", "sources", "output", "migrations", "editing", "forest", "export", "live"),
    "ui",
]


@pytest.mark.parametrize(("top", "layers"), [("sapwood", LAYERS), ("blender_addon", ADDON_LAYERS)])
def test_each_layer_knows_only_those_below(top, layers):
    folders = {path.parent.name for path in (PROJECT / top).glob("*/__init__.py")}
    assert folders <= set(layers)
    for index, layer in enumerate(layers):
        paths = [*(PROJECT / top).glob(f"{layer}.py"), *(PROJECT / top / layer).rglob("*.py")]
        used = {name[1] for path in paths for name in imports(path) if name[0] == top}
        assert paths and used <= {"_core", *layers[: index + 1]}, layer


@pytest.mark.parametrize("top", ["sapwood", "blender_addon"])
def test_no_modules_import_each_other_in_a_cycle(top):
    paths = {
        path.relative_to(PROJECT).with_suffix("").parts: path
        for path in (PROJECT / top).rglob("*.py")
    }
    paths = {parts[:-1] if parts[-1] == "__init__" else parts: p for parts, p in paths.items()}
    needs = {
        module: {
            tuple(name if tuple(name) in paths else name[:-1])
            for name in imports(path)
            if name[-1] != "_core"
        }
        for module, path in paths.items()
    }
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 40


def test_nothing_needs_more_than_it_should():
    assert imported("sapwood") == {"numpy", "sapwood"}
    assert imported("blender_addon") <= BLENDER | {"numpy", "sapwood", "blender_addon"}
    for path in (PROJECT / "csrc" / "core").rglob("*.[ch]"):
        assert not any(word in path.read_text("utf-8") for word in ("Python.h", "numpy/", "abort("))


def test_the_add_on_names_no_stage():
    named = re.compile(rf"stages(\.|.* import .*\b)({'|'.join(STAGES)})\b|STAGES\[['\"]")
    paths = (PROJECT / "blender_addon").rglob("*.py")
    assert [found[0] for path in paths for found in named.finditer(path.read_text("utf-8"))] == []


def test_the_add_on_has_small_folders_and_typed_arguments():
    paths = list((PROJECT / "blender_addon").rglob("*.py"))
    assert max(Counter(path.parent for path in paths).values()) <= 20
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    types = [ast.unparse(e.annotation) for e in nodes if isinstance(e, ast.arg) and e.annotation]
    assert sum("Any" in each for each in types) < len(types) / 5


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_pip_installs_it_outside_the_checkout(kind, tmp_path):
    source = {
        "wheel": next((PROJECT / "dist").glob("*.whl")),
        "sdist": next((PROJECT / "dist").glob("*.tar.gz")),
        "git": f"git+{PROJECT.as_uri()}",
    }[kind]
    script = (
        "import sapwood, sys; assert sapwood.__file__.startswith(sys.prefix);"
        "assert len(sapwood.Evaluator().cook(sapwood.presets.load('CORAL'))) > 500"
    )
    for command in (
        [sys.executable, "-m", "venv", tmp_path],
        [tmp_path / "bin" / "pip", "install", "--quiet", source],
        [tmp_path / "bin" / "python", "-c", script],
        [tmp_path / "bin" / "sapwood", "grow", "-o", "leaf.svg", "--preset", "leaf_veins"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)


def test_the_package_and_its_wheel_have_one_version():
    assert sapwood.__version__ == build_zip.version()
