"""The docs' links work, their examples run, and they declare the public interface."""

import functools
import inspect
import re
import shlex
import subprocess
import sys

import laspy
import numpy as np
import pytest
import trimesh
from PIL import Image

import sapwood
from sapwood.stages.registry import STAGES
from tests import pictures
from tests.doc_pages import PAGES, PROJECT, examples, needs_blender
from tools import node_reference


def each_page(is_wanted=bool):
    return pytest.mark.parametrize("page", [*filter(is_wanted, PAGES)], ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@each_page()
def test_links_lead_to_files_and_headings_that_exist(page):
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_the_node_reference_is_current():
    page = (PROJECT / "docs" / "nodes.md").read_text("utf-8")
    assert page == node_reference.page(), "make reference"


def declared(module, path):
    """By module, without the modules themselves."""
    inner = {name for name in module.__all__ if inspect.ismodule(getattr(module, name))}
    found = {path: set(module.__all__) - inner - set(STAGES)}
    for name in inner:
        found |= declared(getattr(module, name), f"{path}.{name}")
    return {key: names for key, names in found.items() if names}


def test_the_public_interface_is_what_the_docs_list():
    rows = re.findall(
        r"^\| `(sapwood[\w.]*)` \|(.*)", (PROJECT / "docs/python.md").read_text(), re.M
    )
    listed = {module: set(re.findall(r"`(\w+)`", names)) for module, names in rows}
    assert declared(sapwood, "sapwood") == listed
    assert set(STAGES) <= set(sapwood.stages.__all__)


@each_page()
def test_every_name_that_a_page_shows_is_public(page):
    text = re.sub(r"bpy\.ops\.sapwood|[.\w\"]sapwood", "", page.read_text("utf-8"))
    for dotted in re.findall(r"\bsapwood\.([\w.]*\w)", text):
        names = dotted.split(".")
        if names[0] not in ("wind", "output", "graph", "cook"):  # of a plant in Blender
            owner = functools.reduce(getattr, names[:-1], sapwood)
            assert not inspect.ismodule(owner) or names[-1] in owner.__all__, dotted


@pytest.mark.slow
@each_page(lambda page: examples(page, "python") and not needs_blender(page))
def test_python_examples_run(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(examples(page, "python")), "utf-8")
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)


@each_page(lambda page: examples(page, "json"))
def test_json_examples_grow(page, tmp_path):
    for text in examples(page, "json"):
        (tmp_path / "graph.json").write_text(text, "utf-8")
        assert len(sapwood.Evaluator().cook(sapwood.graph_json.load(tmp_path / "graph.json"))) > 100


def add_users_files(folder):
    for name in ("crown.obj", "crown.stl"):
        trimesh.creation.icosphere(radius=3).apply_translation((0, 0, 5)).export(folder / name)
    wood = sapwood.meshing.wood(sapwood.flow_tree(ticks=300).skeleton())
    points = sapwood.scatter(wood.vertices, wood.triangles, 20_000, "surface")
    np.savetxt(folder / "scan.xyz", points)
    np.savetxt(folder / "points.csv", points[:2000], delimiter=",")
    scan = laspy.create()
    scan.header.scales, scan.xyz = [0.001] * 3, points
    scan.write(folder / "scan.laz")
    for name in ("leaf", "bark"):
        Image.fromarray(getattr(pictures, name)()[::-1]).save(folder / f"{name}.png")
    trees = "".join(f"{5 * size},{size},{size}\n" for size in range(2, 8))
    (folder / "plan.csv").write_text("species,x,y\nHazel,0,0\nBox,3,1\n")
    (folder / "trees.csv").write_text(f"trunk_cm,height_m,crown_m\n{trees}")
    sapwood.graph_json.save(sapwood.presets.load("BUSH"), folder / "mine.json")


@pytest.mark.slow
@each_page(lambda page: examples(page, "sh"))
def test_commands_run(page, tmp_path):
    """The README's must need no files. Those that build and test are what CI runs."""
    if page.name != "README.md":
        add_users_files(tmp_path)
    for line in "".join(examples(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "sapwood":
            subprocess.run([sys.executable, "-m", program, *words], cwd=tmp_path, check=True)
        elif program == "make":
            subprocess.run([program, "--dry-run", *words], cwd=PROJECT, check=True)
        else:
            assert all((PROJECT / each).exists() for each in words), line
