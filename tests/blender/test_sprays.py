"""Sprays in Blender: what the modifier shows, and what is made from it."""

import bpy
import numpy as np
import pytest

from tests.blender import artist, inspection
from tests.blender.artist import nodes, ops, set_input, tubes, values, wait
from tests.blender.test_lifecycle import disabled
from tools import extension, props


@pytest.fixture
def oak():
    artist.select()
    ops.scatter(preset="ENGLISH_OAK")
    plant = bpy.context.object
    nodes(plant)["Years"].age, nodes(plant)["Strands"].triangles = 24, 20_000
    ops.grow()
    set_input(plant, "Viewport Leaves", 1.0)
    assert plant.data.sapwood.spray_wood.data.vertices
    return plant


def whole(plant):
    """What Make Mesh and the exports start from."""
    return extension.module("output.modelling").read(artist.wrapped(plant)).whole


def shown_twigs(plant):
    """The vertices of every instance of a spray's wood."""
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and "spray" in (mesh := each.object.data).attributes:
            matrix = np.array(each.matrix_world)
            found.append(values(mesh, "position") @ matrix[:3, :3].T + matrix[:3, 3])
    return found


def picture(path):
    artist.rendered_coverage(path)
    return np.array(bpy.data.images.load(str(path)).pixels[:]).reshape(-1, 4)


def test_the_modifier_and_the_mesher_put_the_twigs_in_the_same_places(oak):
    shown, wood = np.concatenate(shown_twigs(oak)), whole(oak).wood
    assert len(wood.points["position"]) > 2 * len(oak.data.points)
    assert inspection.gaps(shown[::20], wood.points["position"]).max() < 0.02


@pytest.mark.parametrize(("season", "growth"), [(0.5, 1), (0.82, 1), (1, 1), (0.5, 0.7)])
def test_a_render_is_as_that_of_every_twig_as_it_grew(oak, tmp_path, season, growth):
    nodes(oak)["Leaves"].season = season
    set_input(oak, "Growth", float(growth))
    artist.set_up_camera()
    bpy.context.scene.world = bpy.data.worlds.new("Sky")
    bpy.context.scene.world.color = (1, 1, 1)

    def total(name):
        wait()
        pixels = picture(tmp_path / f"{name}.png")
        return [*(pixels[:, 3] @ pixels[:, :3]), pixels[:, 3].sum()]

    # The choice of prototypes moves so small a tree's brightness by about 4% either way.
    draws = []
    for seed in range(5 if (season, growth) == (0.5, 1) else 1):
        nodes(oak)["Sprays"].seed = seed
        draws.append(total(seed))
    nodes(oak)["Sprays"].mute = True
    totals = np.mean(draws, axis=0), total("bypassed")
    assert oak.data.sapwood.spray_wood is None
    assert totals[0][-1] == pytest.approx(totals[1][-1], rel=0.1)
    if growth == 1:  # before that, fewer and larger leaves shade each other less
        np.testing.assert_allclose(*totals, rtol=0.1)


def test_it_renders_without_the_add_on(oak, tmp_path):
    artist.set_up_camera()
    expected = artist.rendered_coverage(tmp_path / "with.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "oak.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "oak.blend"))
        assert artist.rendered_coverage(tmp_path / "without.png") == expected > 0.05


def test_sprays_stay_on_their_limbs_in_wind(oak):
    still = np.concatenate(shown_twigs(oak))
    oak.sapwood.wind = True
    extension.module("geonodes.wind").MODIFIER.set_input(oak, "Strength", 4.0)
    bpy.context.scene.frame_set(17)
    twigs, limbs = shown_twigs(oak), values(tubes(oak), "position")
    assert np.abs(np.concatenate(twigs) - still).max() > 0.1
    assert np.percentile([inspection.gaps(each, limbs).min() for each in twigs[::10]], 90) < 0.02


def test_an_own_leaf_is_instanced_on_the_sprays_and_is_in_the_mesh(oak):
    own = props.block((1, 1, 1), (9, 0, 0))
    own.active_material = bpy.data.materials.new("Own")
    nodes(oak)["Fruit"].mute = nodes(oak)["Litter"].mute = True
    wait()
    set_input(oak, "Leaf Object", own)
    places = [
        np.array(each.matrix_world.translation)
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.object.original == own
    ]
    leaves = whole(oak).leaves["position"]
    assert len(places) == len(leaves) > 1000
    assert inspection.gaps(np.array(places)[::10], leaves).max() < 1e-3
    artist.select(oak)
    ops.make_mesh()
    mesh = bpy.context.object.data
    slot = list(mesh.materials).index(own.active_material)
    assert np.sum(values(mesh, "material_index") == slot) == 12 * len(places)


def test_the_documented_attributes_are_on_the_tubes_and_the_twigs(oak):
    names = {"thickness", "root_distance", "growth_time", "birth", "branch_order", "UVMap"}
    assert names | {"plant_id", "tint", "year", "light"} <= set(tubes(oak).attributes.keys())
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    meshes = (each.object.data for each in instances if each.is_instance)
    assert names <= set(next(e for e in meshes if "spray" in e.attributes).attributes.keys())


def test_a_copy_and_a_deleted_plant_leave_no_part_shared_or_behind(oak):
    before = artist.bits(oak)
    bpy.ops.object.duplicate()
    wait()
    copy = bpy.context.object
    nodes(copy)["Sprays"].seed = 3
    wait()
    assert artist.bits(oak) == before != artist.bits(copy)
    nodes(copy)["Sprays"].mute = True
    wait()
    assert sum("Spray" in each.name for each in bpy.data.objects) == 2


@pytest.mark.parametrize("is_growing", [False, True])
def test_film_usd_in_wind_has_every_leaf_and_twig(oak, tmp_path, is_growing):
    """Keyed Growth changes the prototypes, so that file has none."""
    oak.sapwood.wind, bpy.context.scene.frame_end = True, 2
    if is_growing:
        artist.key_input(oak, "Growth", 0.5, 1)
        artist.key_input(oak, "Growth", 1.0, 2)
    ops.export(filepath=str(path := tmp_path / "oak.usdc"), target="USD")
    pxr = extension.module("export.film").pxr
    stage, count = pxr("Usd").Stage.Open(str(path)), 0

    def instancer(at):
        return pxr("UsdGeom").PointInstancer(stage.GetPrimAtPath(at))

    if sprays := instancer("/root/Sprays"):
        inner = map(instancer, sprays.GetPrototypesRel().GetTargets())
        sizes = np.array([len(e.GetPositionsAttr().Get()) if e else 0 for e in inner])
        count = sizes[np.array(sprays.GetProtoIndicesAttr().Get(2))].sum()
        first, second = (np.array(sprays.GetPositionsAttr().Get(each)) for each in (1, 2))
        assert 0 < np.abs(second - first).max() < 0.5
    count += len(instancer("/root/Leaves").GetPositionsAttr().Get(2))
    assert bool(sprays) != is_growing and count == len(whole(oak).leaves)
    (wood,) = stage.GetPrimAtPath("/root/Wood").GetChildren()
    points = len(pxr("UsdGeom").Mesh(wood).GetPointsAttr().Get(2))
    assert (points > 2 * len(tubes(oak).vertices)) == is_growing


def test_an_alembic_cache_has_the_twigs(oak, tmp_path):
    top = np.concatenate(shown_twigs(oak))[:, 2].max()
    ops.export(filepath=str(path := tmp_path / "oak.abc"), target="ALEMBIC")
    bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
    wood = next(each for each in bpy.context.selected_objects if each.name.startswith("Wood"))
    assert artist.in_world(wood, values(wood.data, "position"))[:, 2].max() == pytest.approx(
        top, abs=0.01
    )
