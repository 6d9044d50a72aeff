"""The layers, the packages and the generated reference."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tools import node_reference

PROJECT = Path(__file__).parents[1]
BLENDER = {"bpy", "bpy_extras", "mathutils", "gpu", "gpu_extras"}


def imports(path):
    """Absolute names, with relative ones resolved."""
    package = path.relative_to(PROJECT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*start, *module, alias.name] for alias in node.names)


def imported(folder, depth=0):
    names = (name for path in (PROJECT / folder).rglob("*.py") for name in imports(path))
    inside = (name for name in names if depth == 0 or name[0] == folder.split("/")[0])
    return {name[depth] for name in inside} - (sys.stdlib_module_names if depth == 0 else set())


def test_each_layer_knows_only_those_below():
    assert imported("sapwood") == {"numpy", "sapwood", "matplotlib"}
    assert imported("blender_addon") <= BLENDER | {"numpy", "sapwood", "blender_addon"}
    for layer in ("scene", "nodes"):
        assert imported(f"blender_addon/{layer}", 1) == {layer, "versions"}
    assert imported("blender_addon/plants", 1) == {"plants", "scene", "nodes", "versions"}
    for path in (PROJECT / "csrc" / "core").iterdir():
        assert not any(word in path.read_text() for word in ("Python.h", "numpy/", "abort("))


def test_the_node_reference_is_current():
    assert (PROJECT / "docs" / "nodes.md").read_text() == node_reference.page(), "make reference"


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


@pytest.mark.parametrize(
    "page", [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_the_docs_link_only_to_files_that_exist(page):
    links = re.findall(r"\]\(([^):#]+)[)#]", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
