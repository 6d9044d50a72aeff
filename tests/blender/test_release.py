"""Scripts and files that were made with a release."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from sapwood.graph.migrations import FORMAT_VERSION
from tests.blender import artist, inspection
from tests.blender.artist import nodes, ops
from tests.blender.test_close_ups import look_at_the_trunk, pixels
from tests.blender.test_lifecycle import disabled
from tests.release.pins import each_release, pinned
from tools import blender_surface, extension

FIXTURES = Path(__file__).parents[1] / "fixtures"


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


def seen_without_the_add_on(path, look):
    """What `look` gives in the file as it was saved. The file is then open, and converted."""
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(path))
        seen = look()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return seen


def looks(name, frames=(1,)):
    plant, seen = bpy.data.objects[name], []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        tubes, leaves = artist.tubes(plant), artist.leaves(plant)
        seen += [artist.values(tubes, each) for each in ("position", "thickness", "tint")]
        seen += [[matrix for matrix, _ in leaves], [faces for _, faces in leaves]]
        seen += filter(len, [artist.dots(plant)])
    return seen


def assert_alike(now, before, tolerance):
    for one, other in zip(now, before, strict=True):
        assert len(other)
        np.testing.assert_allclose(one, other, atol=tolerance)


@pytest.mark.parametrize("name", ["format_1.blend", "format_2.blend"])
def test_a_file_of_each_format_is_converted_on_opening_and_regrows_as_it_was(name):
    saved = seen_without_the_add_on(FIXTURES / name, lambda: looks("Oak"))
    plant = bpy.data.objects["Oak"]
    assert nodes(plant)["Grow"].seed == 7 and nodes(plant)["Object"].source.name == "Suzanne"
    assert not artist.values(plant.data, "part").any() and "leaf_lot" not in plant.data.attributes
    assert plant.sapwood.graph.format_version == FORMAT_VERSION
    assert_alike(looks("Oak"), saved, 1e-5)
    artist.regrown_bits(plant)
    assert_alike(looks("Oak"), saved, 1e-5)


@pytest.mark.parametrize("name", ["format_1.blend", "format_2.blend"])
def test_a_linked_plant_of_an_old_format_makes_the_same_mesh(name):
    counts = []
    for open_it in (
        lambda: bpy.ops.wm.link(directory=f"{FIXTURES / name}/Object/", filename="Oak"),
        lambda: bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / name)),
    ):
        open_it()
        artist.select(bpy.data.objects["Oak"])
        ops.make_mesh()
        counts.append(len(bpy.context.object.data.polygons))
        assert len(artist.plants()) == 1
    assert counts[0] == counts[1] > 1000


def garden():
    meshed = bpy.data.objects["Beech Mesh"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    trees = [each for each in instances if each.is_instance and each.parent.name == "Forest"]
    return [len(meshed.data.polygons), len(trees) > 0]


def test_species_with_keys_wind_a_mesh_and_a_forest_open_and_regrow_as_they_were():
    def look():
        """Later winds move wood otherwise."""
        wind = bpy.data.objects["Cherry"].modifiers[0]
        windy, wind.show_viewport = looks("Cherry", (10,))[0], False
        seen, wind.show_viewport = looks("Cherry", (6, 10)), True
        assert 0.003 < np.abs(windy - seen[len(seen) // 2]).max() < 1
        return seen, garden()

    cherry, rest = seen_without_the_add_on(FIXTURES / "format_2_garden.blend", look)
    forest = bpy.data.objects["Forest"]
    places = artist.values(forest.data, "position")
    # A cook makes the mesh again, to the same budget.
    for step, share in ((artist.wait, 0), (ops.cook, 0.05)):
        step()
        now = look()
        assert_alike(now[0], cherry, 5e-3)
        assert now[1] == [pytest.approx(rest[0], rel=share), True]
        assert np.array_equal(artist.values(forest.data, "position"), places)
    assert not any(each.data.sapwood.frozen for each in artist.plants())
    forest.data.sapwood_forest.count = 4
    artist.wait()
    assert len(forest.data.vertices) == 4


@each_release
def test_a_plant_of_every_stage_opens_and_regrows_as_it_was(release):
    def still():
        """Later skins give thin wood fewer sides, and later winds flutter otherwise."""
        wind = bpy.data.objects["Every Stage"].modifiers[0]
        wind.show_viewport = False
        wood, radii, _, *instances = looks("Every Stage", (7,))
        wind.show_viewport = True
        return wood, radii, instances

    wood, radii, instances = seen_without_the_add_on(release / "scene.blend", still)
    plant, (now, _, converted) = bpy.data.objects["Every Stage"], still()
    assert len({node.bl_idname for node in nodes(plant)}) >= 27
    assert nodes(plant)["Obstacles"].object.name == "Cube"
    assert_alike(converted, instances, 5e-3)
    assert (inspection.gaps(wood, now) < 1.1 * radii + 1e-4).all()
    saved = looks(plant.name, (7, 10))
    artist.regrown_bits(plant)
    assert_alike(looks(plant.name, (7, 10)), saved, 5e-3)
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
    def look():
        plant = bpy.data.objects["Every Stage"]
        plant.modifiers[0].show_render = False  # later winds move wood otherwise
        for each in bpy.data.objects:
            each.hide_render = each != plant
        bpy.context.scene.frame_set(10)
        limbs = artist.values(plant.data, "radius")[: len(artist.wood(plant))]
        camera = look_at_the_trunk(float(limbs.max()))
        camera.location = artist.in_world(plant)[np.argmax(limbs) + 1] - (0, 12, 0)
        return pixels(tmp_path / "bark.png")

    before = seen_without_the_add_on(release / "scene.blend", look)
    assert "grain" in artist.tubes(bpy.data.objects["Every Stage"]).attributes
    assert before[..., :3].std() > 0.02 and np.abs(look() - before).mean() < 0.004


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
