"""The docs' scripts and steps, in Blender."""

import re

import bpy
import numpy as np

from tests.blender import artist, inspection
from tests.blender.artist import nodes, ops
from tests.doc_pages import PAGES, PROJECT, examples, needs_blender
from tools import demo, extension, first_scene


def run(name, **names):
    (page,) = (each for each in filter(needs_blender, PAGES) if each.name == name)
    (script,) = examples(page, "python")
    exec(script, names := {"bpy": bpy, **names})
    return names


def test_each_page_with_a_script_has_a_test_here():
    names = [each.name for each in filter(needs_blender, PAGES)]
    assert names == ["CONTRIBUTING.md", "plants.md", "sites.md"]


def test_the_script_of_a_plant():
    run("plants.md")
    assert "30,000" in nodes(bpy.context.object)["Scatter"].summary


def test_the_script_of_a_forest():
    bpy.ops.mesh.primitive_plane_add(size=300)
    assert len(run("sites.md")["forest"].id_data.vertices) == 500


def test_the_button_of_the_guide_for_contributors():
    button = run("CONTRIBUTING.md", __package__=f"{extension.PACKAGE}.ui")["SAPWOOD_OT_year_on"]
    bpy.utils.register_class(button)
    try:
        ops.grow(preset="HAZEL")
        plant = bpy.context.object
        age, before = nodes(plant)["Years"].age, artist.bits(plant)
        ops.year_on()
        assert nodes(plant)["Years"].age == age + 1 and artist.bits(plant) != before
    finally:
        bpy.utils.unregister_class(button)


def test_the_first_scene():
    bpy.ops.wm.read_homefile()
    page, steps = (PROJECT / "docs" / "first-scene.md").read_text("utf-8"), first_scene.steps()
    assert re.findall(r"^\d\. (.*)", page, re.M) == [text for text, _ in steps]
    for _, step in steps:
        step()
        artist.wait()
    wall, oak, ivy = (bpy.data.objects[each] for each in ("Cube", "English Oak", "English Ivy"))
    assert oak.sapwood.wind and not inspection.crossings(oak, wall) and not wall.hide_render
    assert np.median(inspection.distances(artist.in_world(ivy)[::20], wall)) < 0.1


def test_the_demo(tmp_path):
    demo.write(tmp_path / "demo", pixels=48)
    assert "English Oak" in bpy.data.objects
    assert {each.name for each in tmp_path.iterdir()} == {"demo.png", "demo.blend"}
