"""Which of a forest's trees a render has whole, and how the next become stand-ins."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ops
from tests.blender.test_forests import levels, set_input, settings, young_birches
from tools import extension


def one_birch():
    bpy.ops.mesh.primitive_grid_add(size=0.01)
    forest = young_birches(1)
    settings(forest).ages = (22, 22)
    ops.cook()
    set_input(forest, "Render Trees", 10)
    artist.set_up_camera(height=0).location.y = -100
    return forest


def rendered_leaves(forest):
    """The area of those of sprays and of stand-ins, and the latter's number of faces."""

    def look(depsgraph):
        found, known = np.zeros(3), {}
        for each in artist.instances(forest, depsgraph):
            if each.object.type == "MESH":
                mesh = each.object.data
                if (key := mesh.as_pointer()) not in known:
                    leafy = [bool(m and "Leaf" in m.name) for m in mesh.materials] or [False]
                    areas = [face.area for face in mesh.polygons if leafy[face.material_index]]
                    is_large = "leaves_in_one" in mesh.attributes
                    known[key] = (0, sum(areas), len(areas)) if is_large else (sum(areas), 0, 0)
                found += known[key] * each.matrix_world.median_scale ** np.array([2, 2, 0])
        return found

    return artist.in_a_render(look)


def test_in_a_render_a_tree_fades_into_its_stand_in():
    forest, areas = one_birch(), []
    for progress in (-0.1, 0.25, 0.75, 1.1):
        set_input(forest, "Detail Distance", 100 / (1 + 0.2 * progress))
        areas.append(rendered_leaves(forest))
    sprays, large, faces = np.array(areas).T
    assert sprays / sprays[0] == pytest.approx([1, 0.75, 0.25, 0], abs=0.07)
    assert large / large[-1] == pytest.approx([0, 0.25, 0.75, 1], abs=0.02)
    stored = [face.area for face in bpy.data.objects["Forest Near 1"].data.polygons]
    assert faces[-1] > 3 * len(stored) and large[-1] == pytest.approx(sprays[0], rel=0.25)
    assert levels(forest) == {"Near": 1}


def test_a_later_shots_panorama_counts_too():
    bpy.ops.mesh.primitive_grid_add(size=10)
    forest, modifier = young_birches(1), extension.module("geonodes.forest").MODIFIER
    later = artist.set_up_camera()
    later.data.type = "PANO"
    artist.set_up_camera()
    ops.cook()
    assert modifier.get_input(forest, "Looks Ahead")
    bpy.context.scene.timeline_markers.new("Later", frame=50).camera = later
    ops.cook()
    assert not modifier.get_input(forest, "Looks Ahead")


@pytest.mark.parametrize(("kind", "share_ahead"), [("PERSP", (0.75, 1)), ("PANO", (0.3, 0.7))])
def test_a_render_keeps_the_trees_in_view_whole(kind, share_ahead):
    bpy.ops.mesh.primitive_grid_add(size=100)
    forest = young_birches(300)
    set_input(forest, "Render Trees", 30)
    camera = artist.set_up_camera()
    camera.location.y, camera.data.type = 0, kind

    def places(depsgraph):
        whole = (
            each for each in artist.instances(forest, depsgraph) if each.object.type == "CURVES"
        )
        return {each.matrix_world.translation.to_tuple(2) for each in whole}

    ys = np.array([*artist.in_a_render(places)])[:, 1]
    assert len(ys) == 30 and share_ahead[0] < np.mean(ys > 0) <= share_ahead[1]


def test_few_trees_fade_at_once_when_all_are_just_past_the_detail_distance():
    bpy.ops.mesh.primitive_grid_add(size=10)
    forest = young_birches(80)
    set_input(forest, "Render Trees", 50)
    artist.set_up_camera().location.y = -160

    def own_meshes(depsgraph):
        meshes = (each.object.data for each in artist.instances(forest, depsgraph))
        return {e.as_pointer() for e in meshes if "leaves_in_one" in e.attributes}

    assert len(artist.in_a_render(own_meshes)) == 10 + 1


def test_blenders_own_exporter_gets_the_stand_ins(tmp_path):
    bpy.ops.mesh.primitive_grid_add(size=10)
    young_birches(3)
    path = str(tmp_path / "a.abc")
    bpy.ops.wm.alembic_export(filepath=path, start=1, end=1, as_background_job=False)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.alembic_import(filepath=path, as_background_job=False)
    assert sum(len(e.data.polygons) > 5000 for e in bpy.data.objects if e.type == "MESH") == 3
