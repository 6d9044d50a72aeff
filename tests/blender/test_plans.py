"""Planting plans in Blender."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ops, select, values, wait
from tests.blender.test_forests import error, settings, shown

PLAN = "Name;X;Y;Height\nSilver birch;0;0;3\nSilver birch;6;2;3\nZelkova;-5;4;1\n"


def imported(tmp_path, text=PLAN, **options):
    (path := tmp_path / "Yard.csv").write_text(text)
    ops.import_plan(filepath=str(path), **options)
    path.unlink()
    return bpy.context.object


def heights(site):
    """Of what is shown, from west to east."""
    found = sorted(shown(site), key=lambda each: each[0][0, 3])
    tops = (values(bpy.data.objects[name].data, "position")[:, 2].max() for _, name in found)
    return np.array([top * matrix[2, 2] for top, (matrix, _) in zip(tops, found, strict=True)])


def test_a_plan_stands_on_the_terrain_and_grows_after_reopening(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=30, rotation=(0.2, 0, 0))
    site = imported(tmp_path)
    wanted = [(x, y, np.tan(0.2) * y) for x, y in ((0, 0), (6, 2), (-5, 4))]
    np.testing.assert_allclose(values(site.data, "position"), wanted, atol=1e-4)
    assert [each.graph.name for each in settings(site).mix] == [
        "Silver Birch",
        "Zelkova (stand-in)",
    ]
    assert "'Zelkova' (1) was not known" in bpy.data.texts["Yard Notes"].as_string()
    assert heights(site) == pytest.approx([1, 3, 3], rel=0.2)
    site.data.vertices[1].co.x = 9
    artist.reopen(tmp_path / "a.blend")
    select(site := bpy.data.objects["Yard"])
    settings(site).years_on = 10
    wait()
    assert heights(site)[1:].min() > 6 and values(site.data, "position")[:, 0].max() == 9
    settings(site).mix[1].preset = "HAZEL"
    wait()
    assert {each.sapwood.graph.preset for each in settings(site).trees.objects} == {
        "SILVER_BIRCH",
        "HAZEL",
    }
    assert not error(site) and len(shown(site)) == 3


def test_a_plan_is_in_metres_in_a_scene_in_centimetres(tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.01
    site = imported(tmp_path)
    assert values(site.data, "position")[1] == pytest.approx((600, 200, 0))
    assert heights(site) == pytest.approx([100, 300, 300], rel=0.2)


def test_a_bad_row_is_named_and_nothing_is_added(tmp_path):
    with pytest.raises(RuntimeError, match=r"Yard\.csv: line 5: 'tall' is not the height"):
        imported(tmp_path, PLAN + "Ash;1;1;tall")
    assert not (bpy.data.objects or bpy.data.texts or bpy.data.node_groups)


def test_moved_plants_stay_and_follow_the_ground(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=200)
    ground, site = bpy.context.object, imported(tmp_path)
    site.data.vertices[0].co.y = 7
    ground.location.z = 2
    wait()
    wanted = np.array([(0, 7, 2), (6, 2, 2), (-5, 4, 2)])
    np.testing.assert_allclose(values(site.data, "position"), wanted, atol=1e-3)
    site.location.x = 30
    bpy.ops.object.transform_apply()
    settings(site).years_on = 2
    wait()
    np.testing.assert_allclose(values(site.data, "position") - (30, 0, 0), wanted, atol=1e-3)


def test_a_plan_on_a_map_grid_stays_on_a_terrain_that_is_on_it_too(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=50, location=(6000, 6000, 0), rotation=(0.2, 0, 0))
    site = imported(tmp_path, "species,x,y\nBox,6001,6010\nBox,6005,6002")
    wanted = [(6001, 6010, 10 * np.tan(0.2)), (6005, 6002, 2 * np.tan(0.2))]
    np.testing.assert_allclose(
        artist.in_world(site, values(site.data, "position")), wanted, atol=0.01
    )


def test_a_keyed_season_is_that_of_every_species(tmp_path):
    site = imported(tmp_path, "species,x,y,age\nBeech,0,0,6\nHazel,3,0,6")
    leaves = settings(site).mix[0].graph.nodes["Leaves"]
    for frame, leaves.season in ((1, 0.5), (2, 1.0)):
        leaves.keyframe_insert("season", frame=frame)
    wait()
    for frame in (1, 2):
        bpy.context.scene.frame_set(frame)
        holders = (each.data.sapwood.instances.data for each in settings(site).trees.objects)
        assert [artist.are_leaves(each).any() for each in holders] == [frame == 1] * 2
    leaves.id_data.animation_data.action = None
    ops.cook()
    assert not settings(site).mix[1].graph.animation_data.drivers
