"""A forest's floor, its obstacles and its export."""

from collections import Counter

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ops, select, values, wait
from tests.blender.test_forests import error, replay, settings, shown, small_forest
from tests.blender.test_lifecycle import disabled
from tools import extension, props


def young_wood(size=40):
    bpy.ops.mesh.primitive_grid_add(size=size, rotation=(0.2, 0, 0))
    bpy.context.scene.sapwood_preset = "HAZEL"
    ops.forest(count=10**6)
    own = settings(forest := bpy.context.object)
    own.ages, own.variants, own.place_by = (12, 12), 1, "CROWNS"
    artist.set_up_camera().location = (0, 0, 2)
    select(forest)
    ops.cook()
    return forest


def floor(forest, depsgraph=None):
    """The place of each of its plants, and their presets."""
    own = extension.module("plant.forest").Forest(forest)
    presets = {number: each.tree.preset for number, each in enumerate(own.trees, 1)}
    found = {
        each.matrix_world.translation[:]: number
        for each in (depsgraph or bpy.context.evaluated_depsgraph_get()).object_instances
        if each.is_instance and each.object.name.startswith(("Forest Near", "Forest Tree"))
        if each.object.type == each.instance_object.original.type
        if (number := int(each.object.name.split()[2].split(".")[0])) > len(own.canopy)
    }
    return np.array(list(found)).reshape(-1, 3), Counter(map(presets.get, found.values()))


def test_the_floor_lies_on_the_ground_and_thins_away_from_the_camera(tmp_path):
    forest = young_wood(120)
    assert [each.graph.preset for each in settings(forest).mix] == ["HAZEL"]
    places, kinds = floor(forest)
    assert {"FERN", "LEAF_LITTER", "FALLEN_WOOD", "MEADOW_GRASS", "HAZEL"} <= kinds.keys()
    np.testing.assert_allclose(places[:, 2], np.tan(0.2) * places[:, 1], atol=1e-3)
    away = np.hypot(*places[:, :2].T)
    assert np.sum(away < 3) / 9 > 5 * np.sum((away > 20) & (away < 30)) / 500 > 0
    bpy.context.scene.camera.location.x = 0.7
    moved = {*map(tuple, floor(forest)[0].round(3))}
    assert {*map(tuple, places[away < 2].round(3))} <= moved, "no plant moves with the camera"
    count = len(shown(forest))
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "a.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(path))
        assert len(shown(bpy.data.objects["Forest"])) == count


def test_the_floor_follows_the_season_and_goes_without_a_trace():
    own = settings(forest := young_wood())
    own.mix[0].graph.nodes["Leaves"].season = 0.8
    fern = next(each.graph for each in own.floor_mix if each.graph.preset == "FERN")
    assert extension.module("editing.sharing").season_node(fern).season == pytest.approx(0.8)
    own.has_floor = False
    ops.cook()
    assert len(shown(forest)) == len(forest.data.vertices) and own.light is None
    assert not any(each.name.startswith("Forest Light") for each in bpy.data.objects)
    own.has_floor = True
    wait()
    assert all(each.data.polygons for each in own.near.objects)
    assert len(floor(forest)[0]) > 100 and len(bpy.context.scene.objects) == 3


def test_a_forest_keeps_clear_of_an_obstacle_that_moves():
    forest, house = young_wood(), props.block((6, 6, 12), (0, 0, 2))
    select(forest, house)
    ops.direct(role="OBSTACLES")
    for house.location.x in (0, 8):
        wait()
        places = (values(forest.data, "position"), floor(forest)[0])
        trees, plants = (np.abs(e[:, :2] - (house.location.x, 0)).max(1).min() for e in places)
        assert 4 < trees < 8 and 2.8 < plants < 4.5
    bpy.data.objects.remove(house)
    wait()
    assert np.abs(values(forest.data, "position")[:, :2] - (8, 0)).max(1).min() < 3


def test_a_forest_path():
    replay("forest_path")
    forest = bpy.context.object
    assert not error(forest)
    x, y, _ = values(forest.data, "position").T
    assert len(x) > 300 and np.abs(x - 4 * np.sin(y / 9 + 3.3))[np.abs(y) < 68].min() > 2.2


@pytest.mark.parametrize("suffix", ["usdc", "glb"])
def test_a_forest_is_exported_as_instances_where_it_stands(tmp_path, suffix):
    forest = small_forest()
    settings(forest).variants, forest.location.x = 1, 5
    path = tmp_path / f"wood.{suffix}"
    ops.export(filepath=str(path), target="USD" if suffix == "usdc" else "GODOT")
    wanted = artist.in_world(forest, values(forest.data, "position"))
    if suffix == "usdc":
        from pxr import Usd, UsdGeom

        stage = Usd.Stage.Open(str(path))
        plants = UsdGeom.PointInstancer(stage.GetDefaultPrim().GetChild("Plants"))
        places, count = plants.GetPositionsAttr().Get(), len(plants.GetPrototypesRel().GetTargets())
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
        trees = [each for each in bpy.context.selected_objects if each.type == "MESH"]
        places, count = [e.matrix_world.translation for e in trees], len({e.data for e in trees})
    assert count == 2
    np.testing.assert_allclose(np.sort(places, axis=0), np.sort(wanted, axis=0), atol=1e-4)
