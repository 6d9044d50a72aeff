"""Whatever the artist selects becomes a plant, or gets one sentence."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

import sapwood
from tests.blender import artist
from tests.blender.artist import ball, bits, grow, in_world, nodes, ops, select, wait
from tools import extension


def crown_bounds(plant):
    points = in_world(plant, artist.state(plant).result("Scatter").positions)
    return np.array([points.min(axis=0), points.max(axis=0)])


def test_the_core_under_test_comes_from_the_zip():
    assert not sapwood.__file__.startswith(str(extension.PROJECT / "sapwood"))


def test_scatter_shows_the_attractors_and_grow_makes_the_plant():
    source = ball()
    assert ops.scatter() == {"FINISHED"}
    plant = bpy.context.object
    dots = in_world(plant, artist.dots(plant))
    assert len(dots) == nodes(plant)["Scatter"].count
    assert np.linalg.norm(dots - source.location, axis=1).max() <= 2
    assert artist.tubes(plant) is None

    assert ops.grow() == {"FINISHED"}
    assert artist.plants() == [plant] == [bpy.context.object]
    assert len(artist.dots(plant)) == 0
    assert len(artist.tubes(plant).polygons) > 10_000
    np.testing.assert_allclose(in_world(plant)[0], (0, 0, 0), atol=1e-5)


def test_with_nothing_selected_a_built_in_crown_grows_at_the_cursor():
    bpy.context.scene.cursor.location = (5, 6, 7)
    points = in_world(grow())
    np.testing.assert_allclose(points[0], (5, 6, 7))
    assert np.ptp(points, axis=0).min() > 8


def test_a_second_grow_on_the_source_updates_its_plant():
    source = ball()
    plant = grow(source)
    before = bits(plant)
    nodes(plant)["Grow"].seed = 5
    select(source)
    ops.grow()
    assert artist.plants() == [plant] == [bpy.context.object]
    assert bits(plant) != before


def test_suzannes_volume_is_filled_and_nothing_else():
    bpy.ops.mesh.primitive_monkey_add()
    mesh = bpy.context.object.data
    vertices = artist.values(mesh, "position")
    triangles = [tuple(triangle.vertices) for triangle in mesh.loop_triangles]
    a, b, c = vertices[triangles].transpose(1, 0, 2).astype(float)

    def winding(point):
        (x, lx), (y, ly), (z, lz) = (
            (v - point, np.linalg.norm(v - point, axis=1)) for v in (a, b, c)
        )
        below = lx * ly * lz + (x * y).sum(1) * lz + (y * z).sum(1) * lx + (z * x).sum(1) * ly
        return np.arctan2((x * np.cross(y, z)).sum(1), below).sum() / (2 * np.pi)

    points = sapwood.scatter(vertices, triangles, 3000)
    assert np.mean([winding(point) > 0.5 for point in points]) > 0.995
    probes = np.random.default_rng(0).uniform(vertices.min(0), vertices.max(0), (9000, 3))
    inside = probes[[winding(probe) > 0.5 for probe in probes]]
    for region in (
        lambda p: abs(p[:, 0]) > 0.8,
        lambda p: p[:, 2] < -0.3,
        lambda p: p[:, 1] < -0.5,
    ):
        assert region(points).mean() == pytest.approx(region(inside).mean(), abs=0.025)


@pytest.mark.parametrize("hide", ["", "hide_viewport", "hide_set"])
def test_the_source_is_the_evaluated_object_in_world_space(hide):
    bpy.ops.mesh.primitive_cube_add(location=(10, 0, 5), rotation=(0, 0, np.pi / 2))
    source = bpy.context.object
    source.scale = (1, -2, 1.5)
    source.modifiers.new("Twice", "ARRAY")
    if hide == "hide_viewport":
        source.hide_viewport = True
    elif hide:
        source.hide_set(True)
    ops.grow(preset="HEDGE")
    np.testing.assert_allclose(
        crown_bounds(bpy.context.object), [(8, -1, 3.5), (12, 3, 6.5)], atol=0.05
    )


def test_a_hidden_source_regrows_the_same_after_reopening(tmp_path):
    source = ball((4, 5, 3))
    source.scale.x = 2
    source.modifiers.new("Twice", "ARRAY")
    plant = grow(source)
    source.hide_viewport = True
    before, place, name = bits(plant), in_world(plant), plant.name
    artist.reopen(tmp_path / "hidden.blend")
    plant = bpy.data.objects[name]
    assert artist.regrown_bits(plant) == before
    np.testing.assert_allclose(in_world(plant), place, atol=1e-4)
    nodes(plant)["Grow"].seed = 3
    wait()
    nodes(plant)["Grow"].seed = 0
    wait()
    assert bits(plant) == before


def test_grow_in_edit_mode_uses_the_edits():
    ball()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(7, 0, 0))
    ops.grow()
    assert crown_bounds(bpy.context.object).mean(axis=0)[0] == pytest.approx(7, abs=0.2)


def cloud():
    return np.random.default_rng(0).uniform((-1, -1, 2), (1, 1, 4), (400, 3))


def test_bare_vertices_are_the_attractors():
    plant = grow(artist.bare_vertices(cloud()))
    assert nodes(plant)["Scatter"].summary.startswith("400 points")
    assert in_world(plant)[:, 2].max() > 3.7


def test_a_point_cloud_is_read():
    source = artist.bare_vertices(cloud())
    group = bpy.data.node_groups.new("Points", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    b = extension.module("node_builder").Builder(group)
    b.node("NodeGroupOutput", {0: b.add("GeometryNodeMeshToPoints", {0: b.add("NodeGroupInput")})})
    source.modifiers.new("Points", "NODES").node_group = group
    if bpy.app.version >= (4, 5):  # before that, only nodes can make one
        assert nodes(grow(source))["Scatter"].summary.startswith("400 points")
        source = artist.bare_vertices(cloud())
        bpy.ops.object.convert(target="POINTCLOUD")
        assert source.type == "POINTCLOUD"
    assert nodes(grow(source))["Scatter"].summary.startswith("400 points")


@pytest.mark.parametrize("has_rider", [False, True])
def test_a_curve_is_followed_and_its_path_does_not_carry_the_plant_off(has_rider):
    bpy.ops.curve.primitive_bezier_circle_add(radius=2, location=(0, 0, 3))
    circle = bpy.context.object
    if has_rider:
        artist.add("Rider").parent = circle
    plant = grow(circle, "HEDGE")
    nodes(plant)["Scatter"].mode = "EDGES"
    wait()
    np.testing.assert_allclose(crown_bounds(plant), [(-2, -2, 3), (2, 2, 3)], atol=0.05)
    assert circle.data.use_path == has_rider


def test_flat_text_is_grown_on_and_says_so():
    bpy.ops.object.text_add(rotation=(np.pi / 2, 0, 0))
    text = bpy.context.object
    plant = grow(text)
    assert "flat" in nodes(plant)["Scatter"].warning
    assert np.ptp(in_world(plant)[:, 0]) > 1.5
    assert (text.display_type, text.hide_render) == ("TEXTURED", False)


def test_a_crown_turns_to_wireframe_and_back():
    source = ball()
    source.display_type = "SOLID"
    plant = grow(source)
    assert (source.display_type, source.hide_render) == ("WIRE", True)
    nodes(plant)["Scatter"].mode = "SURFACE"
    wait()
    assert (source.display_type, source.hide_render) == ("SOLID", False)
    nodes(plant)["Scatter"].mode = "VOLUME"
    wait()
    source.sapwood.is_crown = False
    ops.new_seed()
    assert (source.display_type, source.hide_render) == ("SOLID", False)


def test_a_trunk_reaches_a_crown_that_is_out_of_reach():
    source = ball()
    plant = grow(source)
    nodes(plant)["Trunk"].mute = True
    nodes(plant)["Grow"].waves = 1
    nodes(plant)["Grow"].influence_distance = 1
    nodes(plant)["Root"].position = (9, 0, -9)
    ops.cook()
    tree = BVHTree.FromObject(source, bpy.context.evaluated_depsgraph_get())
    gaps = [tree.find_nearest(Vector(point) - source.location)[3] for point in in_world(plant)]
    assert gaps[0] > 10 and np.median(gaps) < 1.5


def light():
    return artist.add("Lamp", bpy.data.lights.new("Lamp", "POINT"))


def with_nan():
    source = ball()
    source.data.vertices[3].co.x = float("nan")
    return source


def squashed():
    source = ball()
    source.scale.z = 0
    return source


BAD_SOURCES = [
    (light, "'Lamp' has no geometry.*Light"),
    (lambda: artist.add("Nothing"), "'Nothing' has no geometry"),
    (lambda: artist.bare_vertices([]), "'Dots' has no points"),
    (with_nan, "NaN"),
    (squashed, "scaled to zero"),
]


@pytest.mark.parametrize(("make", "cause"), BAD_SOURCES)
def test_a_bad_source_gets_a_sentence_and_leaves_nothing_behind(make, cause):
    source = make()
    with pytest.raises(RuntimeError, match=cause):
        ops.grow()
    assert bpy.data.objects[:] == [source]
    assert not bpy.data.hair_curves and not bpy.data.node_groups


@pytest.mark.parametrize(("make", "cause"), BAD_SOURCES)
def test_picking_a_bad_source_keeps_the_plant(make, cause):
    source = ball()
    plant = grow(source)
    before, place = bits(plant), in_world(plant)
    nodes(plant)["Object"].source = make()
    with pytest.raises(RuntimeError, match=cause):
        ops.cook()
    assert bits(plant) == before and nodes(plant)["Object"].error
    nodes(plant)["Object"].source = source
    assert artist.regrown_bits(plant) == before
    np.testing.assert_array_equal(in_world(plant), place)


@pytest.mark.parametrize(
    ("node", "name", "value", "cause"),
    [("Grow", "step", 0, "Step must be above zero"), ("Scatter", "count", 0, "no points")],
)
def test_a_bad_value_is_named_and_keeps_the_plant(node, name, value, cause):
    plant = grow()
    before = bits(plant)
    setattr(nodes(plant)[node], name, value)
    with pytest.raises(RuntimeError, match=cause):
        ops.grow()
    assert cause in nodes(plant)[node].error
    assert bits(plant) == before
