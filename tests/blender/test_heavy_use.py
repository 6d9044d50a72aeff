"""What goes wrong only after transforms, animation, updates and many edits."""

import math
import resource
import subprocess
import sys
import weakref
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, bits, grow, in_world, nodes, ops, select, values, wait
from tools import extension, props


@pytest.mark.parametrize("scale", [(2, 2, 2), (1, 3, 0.5)])
@pytest.mark.parametrize("has_source", [False, True])
def test_applying_a_transform_changes_nothing_that_is_seen_and_the_plant_stays_live(
    scale, has_source
):
    plant = grow(ball() if has_source else None)
    nodes(plant)["Root"].position = (0.3, 0, 0)
    plant.scale, plant.rotation_euler.z, plant.location.x = scale, 1, 4
    wait()

    def seen():
        handle = nodes(plant)["Root"].handle.matrix_world.translation
        leaves = np.array([matrix for matrix, _ in artist.leaves(plant)])
        tubes = in_world(plant, values(artist.tubes(plant), "position"))
        return np.concatenate([each.ravel() for each in (tubes, leaves, np.array(handle))])

    before = seen()
    select(plant)
    bpy.ops.object.transform_apply()
    wait()
    assert plant.scale[:] == (1, 1, 1)
    np.testing.assert_allclose(seen(), before, atol=1e-3)
    for step in (1, -1):
        nodes(plant)["Grow"].seed += step
        wait()
    assert not plant.data.sapwood.frozen
    np.testing.assert_allclose(seen(), before, atol=1e-3)


@pytest.mark.parametrize("is_handle", [False, True])
def test_a_root_at_nan_goes_back_and_can_be_moved_again(is_handle):
    root = nodes(plant := grow())["Root"]
    before = bits(plant)
    (root.handle.location if is_handle else root.position)[0] = math.nan
    wait()
    assert bits(plant) == before and not artist.state(plant).error
    root.position = (1, 0, 0)
    wait()
    assert root.handle.location[0] == artist.wood(plant)[0, 0] == 1


def swelling_ball():
    source = ball()
    source.shape_key_add()
    key = source.shape_key_add()
    for point in key.data:
        point.co.x *= 2
    for frame in (1, 3):
        key.value = frame // 3
        key.keyframe_insert("value", frame=frame)
    bpy.context.scene.frame_set(1)
    return source


def widths(plant):
    for frame in (1, 3):
        bpy.context.scene.frame_set(frame)
        yield np.ptp(artist.wood(plant)[:, 0])


@pytest.mark.parametrize("how", ["left", "asked", "keyed"])
def test_an_animated_source_regrows_on_request_or_with_a_keyed_value(how):
    plant = grow(swelling_ball())
    plant.sapwood.graph.regrows_each_frame = how == "asked"
    if how == "keyed":
        nodes(plant)["Grow"].keyframe_insert("noise", frame=1)
    first, last = widths(plant)
    assert last / first == pytest.approx(1 if how == "left" else 2, rel=0.15)


def test_a_render_regrows_in_the_animated_source_and_round_a_moving_obstacle(tmp_path):
    plant, wall = grow(swelling_ball()), props.block((6, 9, 9), (30, 0, 4))
    wall.hide_render = True
    for frame, x in ((1, 30), (3, 30), (4, 3.8)):
        wall.location.x = x
        wall.keyframe_insert("location", frame=frame)
    select(plant, wall)
    ops.direct(role="OBSTACLES")
    plant.sapwood.graph.regrows_each_frame = True
    wait()
    artist.set_up_camera()
    scene = bpy.context.scene
    scene.frame_end, scene.render.filepath = 4, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    alphas = (
        bpy.data.images.load(str(each)).pixels[:][3::4] for each in sorted(tmp_path.iterdir())
    )
    small, _, large, blocked = (np.reshape(each, (64, 64)).any(axis=0).sum() for each in alphas)
    assert large > 1.5 * small and blocked < 0.8 * large


def root_count(plant):
    return len(set(values(plant.data, "plant_id")))


def test_several_roots_can_stand_on_the_plants_own_source():
    bpy.ops.mesh.primitive_grid_add(size=6)
    source = bpy.context.object
    select(plant := grow(source, "CREEPING_ROOTS"), source)
    ops.direct(role="ROOTS")
    assert root_count(plant) == 5


@pytest.mark.parametrize(("size", "count"), [((6, 12, 0.2), 5), ((0.3, 0.3, 0.3), 2)])
def test_tiles_are_one_terrain_and_small_objects_are_markers(size, count):
    plant = grow()
    select(plant, *(props.block(size, (x, 0, 0)) for x in (-3, 3)))
    ops.direct(role="ROOTS")
    assert root_count(plant) == count


def test_a_deleted_plant_gives_its_cache_back():
    kept, plant = grow(), grow()
    cache = weakref.ref(artist.state(plant).cache)
    bpy.ops.object.delete()
    wait()
    assert cache() is None and artist.state(kept).result()


def test_switching_the_output_leaves_no_material_behind():
    output, counts = nodes(grow(count=100))["Output"], []
    for _ in range(3):
        for output.form in ("MESH", "CURVE", "SKELETON", "TUBES"):
            wait()
        counts.append((len(bpy.data.materials), len(bpy.data.meshes), len(bpy.data.curves)))
    assert counts[0] == counts[1] == counts[2]


def test_a_mesh_that_memory_cannot_hold_is_refused():
    plant = grow(count=20_000)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits, meshes = resource.getrlimit(resource.RLIMIT_AS), len(bpy.data.meshes)
    resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, limits[1]))
    try:
        with pytest.raises(RuntimeError, match=r"needs [\d.]+ GB, and Blender cannot get"):
            ops.make_mesh(leaves="FULL")
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
    assert len(bpy.data.meshes) == meshes and bpy.context.object == plant


_UPDATE = """
import sys, bpy
from pathlib import Path
from tools import extension
extension.install()
bpy.ops.sapwood.grow(preset="BUSH")
extension.install(Path(extension.script_arguments()[0]))
assert extension.PACKAGE in bpy.context.preferences.addons and bpy.types.SAPWOOD_PT_restart
try:
    extension.install(Path(extension.script_arguments()[1]))
except RuntimeError as error:
    print(error)
"""


def test_an_update_asks_for_a_restart_and_the_source_names_the_download(tmp_path):
    newer, source = tmp_path / "newer.zip", tmp_path / "source.zip"
    version = sys.modules["sapwood"].__version__
    with zipfile.ZipFile(extension.built_zip()) as old, zipfile.ZipFile(newer, "w") as new:
        for name in old.namelist():
            new.writestr(
                name,
                old.read(name).replace(f'\nversion = "{version}"'.encode(), b'\nversion = "99.0.0"')
                if name.endswith(".toml")
                else old.read(name),
            )
    with zipfile.ZipFile(source, "w") as archive:
        for path in (*extension.PROJECT.glob("*.*"), *extension.PROJECT.glob("blender_addon/*.*")):
            archive.write(path, f"sapwood-main/{path.relative_to(extension.PROJECT)}")
    (script := tmp_path / "update.py").write_text(_UPDATE)
    command = [extension.PROJECT / "tools" / "in-blender", script, newer, source]
    done = subprocess.run(command, capture_output=True, text=True, cwd=extension.PROJECT)
    printed = done.stdout + done.stderr
    assert done.returncode == 0 and "Traceback" not in printed, printed
    assert "restart Blender" in printed and "sapwood-<version>-<platform>.zip" in printed
