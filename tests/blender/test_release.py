"""Scripts and files that were made with a release."""

import bpy
import numpy as np

from tests.blender import artist
from tests.blender.artist import nodes, ops
from tests.blender.test_close_ups import look_at_the_trunk, pixels
from tests.release.pins import each_release, pinned
from tools import blender_surface, extension


def keeps(old, new):
    low, high = old.get("limits", (0, 0))
    new_low, new_high = new.get("limits", (0, 0))
    return (
        all(new.get(key) == old[key] for key in old.keys() - {"limits", "items"})
        and old.get("items", {}).items() <= new.get("items", {}).items()
        and new_low <= low
        and new_high >= high
    )


@each_release
def test_operators_properties_and_sockets_stay(release):
    now, then = blender_surface.blender_surface(), pinned(release, "blender")
    assert [key for key, old in then.items() if key not in now or not keeps(old, now[key])] == []


def looks(plant):
    places = np.array([matrix[:3, 3] for matrix, _ in artist.leaves(plant)])
    return artist.values(artist.tubes(plant), "position"), places, artist.dots(plant)


@each_release
def test_a_plant_of_every_stage_opens_and_regrows_as_it_was(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "scene.blend"))
    plant = bpy.data.objects["Every Stage"]
    assert len({node.bl_idname for node in nodes(plant)}) >= 27
    assert nodes(plant)["Obstacles"].object.name == "Cube"
    saved = {}
    for frame in (7, 10):
        bpy.context.scene.frame_set(frame)
        saved[frame] = looks(plant)
    artist.regrown_bits(plant)
    for frame, expected in saved.items():
        bpy.context.scene.frame_set(frame)
        for now, before in zip(looks(plant), expected, strict=True):
            assert len(before)
            np.testing.assert_allclose(now, before, atol=5e-3)
    assert extension.module("geonodes.skin").get_input(plant, "Viewport Sides") == 5
    assert extension.module("geonodes.wind").MODIFIER.get_input(plant, "Strength") == 2
    assert [each.node_group.name for each in plant.modifiers] == ["Sapwood Wind", "Sapwood Skin"]


@each_release
def test_hand_edits_and_mesh_outputs_survive_a_cook(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "scene.blend"))
    edited, meshed = bpy.data.objects["Edited"], bpy.data.objects["Meshed"]
    before, faces = artist.bits(edited), len(meshed.sapwood.output.data.polygons)
    ops.cook()
    assert artist.bits(edited) == before and artist.leaves(edited)
    assert not meshed.data.sapwood.frozen and len(meshed.sapwood.output.data.polygons) == faces
    artist.select(edited)
    ops.make_mesh()
    assert len(bpy.context.object.data.materials) == 2


@each_release
def test_a_frozen_plant_takes_the_current_wind(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "scene.blend"))
    edited = bpy.data.objects["Edited"]
    still = np.array([matrix for matrix, _ in artist.leaves(edited)])
    edited.sapwood.wind = True
    change = np.abs([matrix for matrix, _ in artist.leaves(edited)] - still)
    assert change[:, :3, :3].max() > 1e-3 and change[:, :3, 3].max() > 1e-3


@each_release
def test_released_bark_looks_the_same_on_the_new_uvs(release, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(release / "scene.blend"))
    plant = bpy.data.objects["Every Stage"]
    for each in bpy.data.objects:
        each.hide_render = each != plant
    bpy.context.scene.frame_set(10)
    thickest = artist.in_world(plant)[np.argmax(artist.values(plant.data, "radius")) + 1]
    camera = look_at_the_trunk(float(artist.values(plant.data, "radius").max()))
    camera.location = thickest - (0, 12, 0)
    before = pixels(tmp_path / "before.png")
    artist.regrown_bits(plant)
    assert "grain" in artist.tubes(plant).attributes and before[..., :3].std() > 0.02
    assert np.abs(pixels(tmp_path / "after.png") - before).mean() < 0.004


@each_release
def test_a_released_plant_that_becomes_a_species_gets_materials_that_can_draw_it(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "scene.blend"))
    plant = bpy.data.objects["Every Stage"]
    old = [slot.material for slot in plant.material_slots]
    artist.select(plant)
    ops.scatter(preset="HAZEL")
    assert extension.module("shading.materials").is_current_bark(plant.material_slots[0].material)
    assert plant.material_slots[1].material != old[1] and all(each.use_fake_user for each in old)


@each_release
def test_the_bark_of_a_released_mesh_output_reads_the_grain_once_it_regrows(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "scene.blend"))
    meshed = bpy.data.objects["Meshed"]
    artist.select(meshed)
    ops.new_seed()
    mesh = meshed.sapwood.output.data
    read = {getattr(node, "attribute_name", "") for node in mesh.materials[0].node_tree.nodes}
    assert "grain" in read and "grain" in mesh.attributes
