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
    assert "'Zelkova' (1) is not known" in bpy.data.texts["Yard Notes"].as_string()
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
