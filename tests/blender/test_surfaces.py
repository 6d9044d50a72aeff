"""Growth on surfaces, and painted density."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import bits, grow, in_world, nodes, ops, wait
from tests.blender.inspection import attractors, bvh, crossings, distances, gaps
from tools import props


def everywhere(host, count=3000):
    """Ivy that is asked to cover all of its host."""
    plant = grow(host, "IVY", count)
    scatter = nodes(plant)["Scatter"]
    scatter.gaps, scatter.top_density = 0, 1
    wait()
    return plant


def suzanne():
    bpy.ops.mesh.primitive_monkey_add(size=3)
    return bpy.context.object


HOSTS = {
    "box": lambda: props.block((3, 2, 2), (1, 2, 1)),
    "thin wall": lambda: props.block((5, 0.01, 3), (0, 0, 1.5)),
    "house": props.house,
    "suzanne": suzanne,
}


@pytest.mark.parametrize("is_flipped", [False, True])
@pytest.mark.parametrize("host", HOSTS)
def test_ivy_lies_on_its_host_and_never_passes_through(host, is_flipped):
    wall = HOSTS[host]()
    if is_flipped:
        wall.data.flip_normals()
    plant = everywhere(wall)
    cling = nodes(plant)["Cling"]
    assert not cling.warning and wall.display_type != "WIRE"
    assert np.median(distances(in_world(plant), wall)) == pytest.approx(cling.offset, rel=0.05)
    assert np.mean(gaps(attractors(plant), in_world(plant)) < 2 * cling.kill_distance) > 0.95
    assert crossings(plant, wall) == 0
    smooth = nodes(plant)["Smooth"]
    smooth.decimate, smooth.relax, smooth.subdivide = 4, 30, 3
    wait()
    assert crossings(plant, wall) == 0


@pytest.mark.parametrize("host", ["box", "thin wall"])
def test_ivy_from_one_root_reaches_every_side_from_that_side(host):
    wall = HOSTS[host]()
    plant = everywhere(wall)
    cling, half = nodes(plant)["Cling"], np.array(wall.dimensions) / 2
    points, wood = (each - wall.location for each in (attractors(plant), in_world(plant)))
    assert np.sum(artist.state(plant).result().parents < 0) == 1
    for axis in [1] if host == "thin wall" else range(3):
        for way in (1, -1):
            own = points[np.abs(way * points[:, axis] - half[axis]) < 1e-5]
            near = gaps(own, wood[way * wood[:, axis] > half[axis]])
            assert len(own) > 100 and np.mean(near < cling.kill_distance + cling.step) >= 0.95


def test_ivy_covers_both_sides_of_a_wall_with_no_thickness():
    bpy.ops.mesh.primitive_plane_add(size=4, rotation=(np.pi / 2, 0, 0))
    plant = everywhere(wall := bpy.context.object)
    assert 0.35 < np.mean(in_world(plant)[:, 1] > 0) < 0.65
    assert crossings(plant, wall) == 0


def test_ivy_covers_a_million_triangles():
    plant = everywhere(scan := props.boulder(1000), 8000)
    assert len(scan.data.loop_triangles) == 1_000_000
    assert np.mean(artist.state(plant).result().reached_by >= 0) > 0.99
    assert crossings(plant, scan) == 0


@pytest.mark.parametrize("is_flipped", [False, True])
def test_leaves_face_away_from_the_wall(is_flipped):
    wall = HOSTS["box"]()
    outward = bvh(wall)
    if is_flipped:
        wall.data.flip_normals()
    matrices = [matrix for matrix, _ in artist.leaves(grow(wall, "IVY", 2500))]
    facing = np.array(
        [m[:3, 2] @ outward.find_nearest(m[:3, 3])[1] / np.linalg.norm(m[:3, 2]) for m in matrices]
    )
    assert len(facing) > 500 and np.mean(facing > 0) > 0.97 and np.median(facing) > 0.7


def test_ivy_follows_its_host_without_regrowing():
    plant = grow(wall := HOSTS["box"](), "IVY")
    before, stamp = bits(plant), plant.data.sapwood.stamp
    wall.location, wall.rotation_euler = (30, -7, 2), (0.3, 0.1, 2)
    wait()
    assert (bits(plant), plant.data.sapwood.stamp) == (before, stamp)
    assert np.median(distances(in_world(plant), wall)) < 0.03


def grid():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=20, y_subdivisions=20, size=4)
    return bpy.context.object


def weight_at(x):
    """None on the left, and three times as much on the far right as in between."""
    return 0 if x < 0.01 else 0.3 if x < 1.01 else 0.9


def paint_group(ground, node):
    ground.vertex_groups.new(name="Other").add(range(len(ground.data.vertices)), 1, "REPLACE")
    group = ground.vertex_groups.new(name="Ivy")
    for vertex in ground.data.vertices:
        if vertex.co.x > -1:
            group.add([vertex.index], weight_at(vertex.co.x), "REPLACE")
    node.density = "VERTEX_GROUP"


def paint_faces(ground, node):
    ground.data.attributes.new("moss", "FLOAT", "FACE")
    weights = [weight_at(face.center.x) for face in ground.data.polygons]
    ground.data.attributes["moss"].data.foreach_set("value", weights)
    node.density, node.density_name = "ATTRIBUTE", "moss"


def paint_colours(ground, node):
    mesh = ground.data
    mesh.color_attributes.active_color = mesh.color_attributes.new("Col", "BYTE_COLOR", "CORNER")
    for loop, item in zip(mesh.loops, mesh.color_attributes["Col"].data, strict=True):
        item.color = (*[weight_at(mesh.vertices[loop.vertex_index].co.x)] * 3, 1)
    node.density = "ATTRIBUTE"


def paint_image(ground, node):
    image = bpy.data.images.new("Mask", 8, 2, float_buffer=True)
    image.pixels = [v for x in np.arange(-1.75, 2, 0.5) for v in (*[weight_at(x)] * 3, 1)] * 2
    node.density, node.density_image = "IMAGE", image


@pytest.mark.parametrize("is_hidden", [False, True])
@pytest.mark.parametrize("paint", [paint_group, paint_faces, paint_colours, paint_image])
def test_attractors_follow_the_paint_and_zero_gets_none(paint, is_hidden):
    ground = grid()
    ground.modifiers.new("Finer", "SUBSURF").subdivision_type = "SIMPLE"
    plant = everywhere(ground, 4000)
    ground.hide_viewport = is_hidden
    paint(ground, nodes(plant)["Object"])
    xs = attractors(plant)[:, 0]
    assert len(xs) == 4000 and xs.min() >= -1e-6
    assert np.sum(xs > 1.2) / np.sum((xs > 0.2) & (xs < 1)) == pytest.approx(3, rel=0.15)


def test_the_plant_keeps_up_while_weights_are_painted():
    plant = everywhere(ground := grid())
    paint_group(ground, nodes(plant)["Object"])
    artist.select(ground)
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    wait()
    assert in_world(plant)[:, 0].min() > -0.3
    ground.vertex_groups["Ivy"].add(range(len(ground.data.vertices)), 1, "REPLACE")
    wait()
    assert in_world(plant)[:, 0].min() < -1.7 and ground.mode == "WEIGHT_PAINT"
    bpy.ops.object.mode_set(mode="OBJECT")


def test_paint_that_is_missing_or_all_zero_is_named_and_the_plant_stays():
    plant = everywhere(ground := grid())
    before, node = bits(plant), nodes(plant)["Object"]
    ground.vertex_groups.new(name="Empty")
    for density, name, cause in (
        ("VERTEX_GROUP", "Lost", "no vertex group named 'Lost'"),
        ("ATTRIBUTE", "Lost", "no attribute named 'Lost'"),
        ("ATTRIBUTE", "UVMap", "must be a number or a colour"),
        ("VERTEX_GROUP", "Empty", "zero everywhere"),
    ):
        node.density, node.density_name = density, name
        with pytest.raises(RuntimeError, match=cause):
            ops.cook()
        assert bits(plant) == before
