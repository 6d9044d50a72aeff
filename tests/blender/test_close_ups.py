"""Thick wood, bark, roots and the layers of foliage, in Blender."""

from collections import Counter

import bpy
import numpy as np
import pytest

from tests.blender import artist, inspection
from tests.blender.artist import nodes, ops, set_input, tubes, values, wait
from tests.blender.test_lifecycle import disabled
from tools import extension, props

LEAN = 1000  # fewer vertices than a young oak's lean surface has


def tree(preset="ENGLISH_OAK", age=20, season=0.5, triangles=60_000):
    artist.select()
    ops.scatter(preset=preset)
    own = nodes(bpy.context.object)
    own["Years"].age, own["Leaves"].season, own["Strands"].triangles = age, season, triangles
    own["Years"].sweep = 0  # or the trunk leaves the cameras' narrow view
    ops.grow()
    return bpy.context.object


def surface(plant):
    """The evaluated vertices of the thick wood."""
    mesh = tubes(plant)
    if "bark_marks" not in mesh.attributes:
        return np.empty((0, 3))
    return values(mesh, "position")[-len(plant.data.sapwood.thick_wood.data.vertices) :]


def instanced(plant):
    set_input(plant, "Viewport Leaves", 1.0)
    found = bpy.context.evaluated_depsgraph_get().object_instances
    return Counter(each.object.original.name for each in found if each.is_instance)


def pixels(path):
    artist.rendered_coverage(path)
    return np.array(bpy.data.images.load(str(path)).pixels[:]).reshape(64, 64, 4)


def look_at_the_trunk(radius=0.15):
    camera = artist.set_up_camera(height=1.2)
    camera.data.type, camera.data.ortho_scale = "ORTHO", 3 * radius
    bpy.context.scene.world = bpy.data.worlds.new("Sky")
    bpy.context.scene.world.color = (1, 1, 1)
    artist.add("Sun", bpy.data.lights.new("Sun", "SUN")).rotation_euler = (1.4, 0, 0.5)
    return camera


def test_grow_gives_the_surface_in_place_of_the_thick_tubes():
    oak = tree(triangles=400_000)
    mesh, count = tubes(oak), len(surface(oak))
    assert count > LEAN and surface(oak)[:, 2].min() < -0.2
    assert values(mesh, "thickness")[:-count].max() < 0.25 * values(mesh, "thickness").max()
    assert not {"anchor", "covered", "wood_points", "bark_v"} & set(mesh.attributes.keys())
    used = set(values(mesh, "material_index")) if "material_index" in mesh.attributes else {0}
    assert {mesh.materials[each].name for each in used} == {"Sapwood Bark"}
    assert set(bpy.context.scene.objects) == {oak, *oak.children}


def test_a_moving_slider_shows_the_surface_too():
    oak = tree()
    before = surface(oak)
    nodes(oak)["Years"].age = 22
    wait()
    assert len(surface(oak)) > LEAN and np.ptp(surface(oak)[:, 2]) != np.ptp(before[:, 2])


def test_leaves_change_without_remaking_it_and_muting_strands_removes_it():
    oak = tree()
    before = surface(oak)
    nodes(oak)["Leaves"].season = 0.9
    wait()
    assert np.array_equal(surface(oak), before)
    nodes(oak)["Strands"].mute = True
    wait()
    assert not len(surface(oak)) and not any("Thick" in each.name for each in bpy.data.objects)


def test_a_duplicate_gets_its_own_when_it_changes():
    oak = tree()
    before = surface(oak)
    bpy.ops.object.duplicate()
    wait()
    copy = bpy.context.object
    nodes(copy)["Strands"].flutes = 2
    ops.grow()
    assert np.array_equal(surface(oak), before) and len(surface(copy)) not in (0, len(before))


def test_it_moves_with_the_tubes_in_wind():
    oak = tree()
    still = surface(oak)
    oak.sapwood.wind = True
    extension.module("geonodes.wind").MODIFIER.set_input(oak, "Strength", 5.0)
    bpy.context.scene.frame_set(17)
    moved, mesh = surface(oak), tubes(oak)
    shifts = np.linalg.norm(moved - still, axis=1)
    assert shifts.max() > 0.1 and shifts[still[:, 2] < 0].max() < 0.02
    ends = moved[np.argsort(shifts)[-30:]]
    assert inspection.gaps(ends, values(mesh, "position")[: -len(moved)]).max() < 0.07


def test_growth_shows_tubes_until_the_surface_swells_out_of_them():
    oak = tree()
    widths = []
    for growth in (0.93, 0.97, 1.0):
        set_input(oak, "Growth", growth)
        points = surface(oak)
        widths.append(np.ptp(points[np.abs(points[:, 2] - 1.2) < 0.05, 0]))
    assert widths[0] < widths[1] < widths[2]
    set_input(oak, "Growth", 0.3)
    set_input(oak, "Viewport Leaves", 1.0)
    assert not len(surface(oak)) and tubes(oak)
    assert min(matrix[2, 3] for matrix, _ in artist.leaves(oak)) > 0.04  # none on the roots


def test_it_is_refitted_to_wood_that_was_turned_or_subdivided_by_hand():
    oak = tree()
    turned = values(oak.data, "position")[:, [0, 2, 1]] * (1, -1, 1)
    oak.data.attributes["position"].data.foreach_set("vector", turned.ravel())
    oak.data.update_tag()
    wait()
    is_section = (np.abs(surface(oak) - (0, -1.2, 0)) < (0.2, 0.05, 0.2)).all(axis=1)
    width, _, depth = np.ptp(surface(oak)[is_section], axis=0)
    assert depth == pytest.approx(width, rel=0.25)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curves.select_all(action="SELECT")
    bpy.ops.curves.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not len(surface(oak)) and values(tubes(oak), "thickness").max() > 0.1
    wait()
    assert len(surface(oak)) > LEAN


def test_a_render_has_real_relief_and_needs_no_add_on(tmp_path):
    oak = tree(age=45)
    look_at_the_trunk(0.3)
    set_input(oak, "Hide Leaves", True)
    with_relief = pixels(tmp_path / "relief.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "oak.blend"))
    oak.material_slots[0].material = bpy.data.materials.new("Own")
    wait()
    outlines = np.abs(pixels(tmp_path / "own.png") - with_relief)[..., 3]
    assert 0.05 < outlines.max(axis=1).mean() < 1
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "oak.blend"))
        assert np.abs(pixels(tmp_path / "without.png") - with_relief).mean() < 0.002


def test_each_kind_of_bark_and_moss_and_lichen_look_different(tmp_path):
    oak = tree(season=1)
    look_at_the_trunk()
    colour, seen = nodes(oak)["Colour"], {}
    kinds = [{"bark": each.identifier} for each in colour.bl_rna.properties["bark"].enum_items]
    for settings in (*kinds, {"moss": 1}, {"lichen": 1}):
        for name, value in ({"moss": 0, "lichen": 0, "marks": 0.5} | settings).items():
            setattr(colour, name, value)
        artist.select(oak)
        ops.grow()
        picture = pixels(tmp_path / f"{len(seen)}.png")[:, 24:40, :3]
        assert all(np.abs(picture - other).mean() > 0.008 for other in seen.values()), settings
        seen[next(iter(settings.values())) if "bark" in settings else next(iter(settings))] = (
            picture
        )
    green, plain = (seen[name].mean(axis=(0, 1)) for name in ("moss", "FIBROUS"))
    assert green[1] / green[0] > 1.05 * plain[1] / plain[0] and seen["lichen"].mean() > plain.mean()


def test_tube_uvs_wrap_in_whole_tiles():
    mesh = tubes(artist.grow())
    us = values(mesh, "UVMap")[:, 0]
    vertices = np.array([each.vertex_index for each in mesh.loops])
    is_side = np.repeat(*[[face.loop_total for face in mesh.polygons]] * 2) == 4
    is_side &= values(mesh, "thickness")[vertices] > 0.03
    lows, highs = np.full(len(mesh.vertices), np.inf), np.full(len(mesh.vertices), -np.inf)
    np.minimum.at(lows, vertices[is_side], us[is_side])
    np.maximum.at(highs, vertices[is_side], us[is_side])
    jumps = (highs - lows)[np.isfinite(lows)]
    assert jumps.max() >= 1 and np.abs(jumps - np.rint(jumps)).max() < 1e-4


def test_the_ground_is_picked_like_any_other_direction_and_outlasts_a_preset():
    oak = tree()
    crown = artist.wood(oak)[:, 2].max()
    artist.select(oak, props.block((9, 9, 1), (0, 0, -1.5)))
    ops.direct(role="GROUND")
    assert surface(oak)[:, 2].min() < -1.2 and artist.wood(oak)[:, 2].max() == crown
    ops.grow(preset="HAZEL")
    assert artist.wood(oak)[:, 2].min() < -1


@pytest.mark.parametrize(("name", "season"), [("Blossom", 0.15), ("Fruit", 0.5), ("Litter", 0.88)])
def test_an_own_object_replaces_one_layer_in_the_viewport_and_in_the_mesh(name, season):
    cherry = tree("CHERRY", 12, season)
    nodes(cherry)["Sprays"].mute = True
    wait()
    before = instanced(cherry)
    assert sum(each.startswith("Sapwood Leaf") for each in before) == 6
    own = props.block((1, 1, 1), (9, 0, 0))
    own.active_material = bpy.data.materials.new("Own")
    set_input(cherry, f"{name} Object", own)
    after = instanced(cherry)
    assert after.total() == before.total() and len(after) == len(before) - 2
    artist.select(cherry)
    ops.make_mesh()
    mesh = bpy.context.object.data
    slot = list(mesh.materials).index(own.active_material)
    assert np.sum(values(mesh, "material_index") == slot) == 12 * after[own.name]


def test_make_mesh_welds_it_into_one_piece_whose_faces_agree_with_blenders_normals():
    tree()
    ops.make_mesh(welded=True, leaves="NONE")
    mesh = bpy.context.object.data
    assert (np.bincount(values(mesh, ".corner_edge")) == 2).all()
    assert {"grain", "bark_marks", "bark_look"} <= set(mesh.attributes.keys())
    faces, corners = np.empty((len(mesh.polygons), 3), "f"), np.empty((len(mesh.loops), 3), "f")
    mesh.polygon_normals.foreach_get("vector", faces.ravel())
    mesh.corner_normals.foreach_get("vector", corners.ravel())
    assert np.einsum("ij,ikj->ik", faces, corners.reshape(-1, 3, 3)).min() > 0
