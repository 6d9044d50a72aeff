"""The tubes, leaves, materials and growth that Geometry Nodes make of a plant."""

import bmesh
import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, grow, leaves, nodes, ops, set_input, tubes, values, wait


@pytest.fixture
def plant():
    return grow(ball(), count=300)


def volume(mesh):
    shape = bmesh.new()
    shape.from_mesh(mesh)
    return shape.calc_volume(signed=True)


def test_tubes_are_closed_smooth_and_as_thick_as_the_radii(plant):
    mesh = tubes(plant)
    shape = bmesh.new()
    shape.from_mesh(mesh)
    assert all(edge.is_manifold for edge in shape.edges)
    assert all(face.smooth for face in shape.faces if len(face.verts) == 4)
    assert volume(mesh) > 0
    foot = values(mesh, "position")[values(mesh, "root_distance") == 0]
    np.testing.assert_allclose(np.linalg.norm(foot, axis=1), values(plant.data, "radius")[0], 1e-4)


def test_tubes_do_not_twist(plant):
    mesh = tubes(plant)
    quads = np.array([face.vertices[:] for face in mesh.polygons if len(face.vertices) == 4])
    a, b, c, d = values(mesh, "position")[quads].transpose(1, 0, 2)
    near, far, along = b - a, c - d, c + d - a - b
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    near, far = (np.cross(edge, along) for edge in (near, far))
    cosines = (near * far).sum(1) / np.linalg.norm(near, axis=1) / np.linalg.norm(far, axis=1)
    assert np.quantile(cosines, 0.01) > np.cos(np.radians(10))


def test_the_grain_keeps_one_scale_and_uvs_their_proportions_from_trunk_to_twig(plant):
    mesh = tubes(plant)
    loops = np.array([face.loop_indices[:] for face in mesh.polygons if len(face.vertices) == 4])
    vertices = values(mesh, ".corner_vert")[loops]

    def sides(corners):
        return np.linalg.norm(corners[:, (1, 3)] - corners[:, :1], axis=2)

    on_wood = sides(values(mesh, "position")[vertices])
    round_it, along = (sides(values(mesh, "grain")[vertices]) / on_wood).T
    assert np.abs(round_it - 1).max() < 0.01 and np.median(along) == pytest.approx(1, abs=0.05)
    round_it, along = (sides(values(mesh, "UVMap")[loops]) / on_wood).T
    # A face that tapers cannot keep its proportions at both ends.
    thickness = values(mesh, "thickness")[vertices]
    ratios = (round_it / along)[thickness[:, 3] > 0.95 * thickness[:, 0]]
    assert np.percentile(ratios, [10, 90]) == pytest.approx([1.1, 1.1], abs=0.15)


def test_attributes_reach_the_tubes_for_shaders(plant):
    mesh = tubes(plant)
    for name in ("birth", "branch_order", "root_distance"):
        assert values(mesh, name).min() == 0
        assert values(mesh, name).max() == values(plant.data, name).max() > 1


def test_the_viewport_is_lighter_than_the_render(plant, tmp_path):
    artist.set_up_camera()
    total = np.sum(artist.are_leaves(plant.data.sapwood.instances.data))
    assert len(leaves(plant)) == pytest.approx(0.4 * total, rel=0.2)
    faces, picture = len(tubes(plant).polygons), artist.rendered_coverage(tmp_path / "a.png")
    set_input(plant, "Viewport Leaves", 0.0)
    set_input(plant, "Viewport Sides", 3)
    assert not leaves(plant) and len(tubes(plant).polygons) < faces
    assert artist.rendered_coverage(tmp_path / "b.png") == picture


def test_growth_extends_and_thickens_without_regrowing(plant):
    artist.key_input(plant, "Growth", 0.0, frame=1)
    artist.key_input(plant, "Growth", 1.0, frame=41)
    reports, volumes, heights, sizes = artist.state(plant).reports, [], [], []
    for frame in range(1, 42):
        bpy.context.scene.frame_set(frame)
        wait()
        mesh = tubes(plant)
        volumes.append(volume(mesh) if mesh else 0)
        heights.append(values(mesh, "position")[:, 2].max() if mesh else 0)
        sizes.append(sum(np.linalg.norm(matrix[:3, 0]) for matrix, _ in leaves(plant)))
    assert artist.state(plant).reports is reports
    assert volumes[0] == sizes[0] == 0
    assert (np.diff(volumes) > 0).all() and (np.diff(sizes) >= 0).all()
    assert np.diff(heights).max() < 0.1 * heights[-1]
    assert np.diff(volumes).max() < 0.1 * volumes[-1]
    assert sizes[-2] == pytest.approx(sizes[-1], rel=0.01)


def test_leaves_stay_put_when_other_values_change(plant):
    before = [matrix[:3, 3] for matrix, _ in leaves(plant)]
    nodes(plant)["Thickness"].exponent = 3
    nodes(plant)["Leaves"].size = 0.3
    nodes(plant)["Leaves"].shape = "NARROW"
    wait()
    np.testing.assert_array_equal([matrix[:3, 3] for matrix, _ in leaves(plant)], before)


def test_the_artists_object_or_collection_replaces_the_leaves(plant):
    count = len(leaves(plant))
    bpy.ops.mesh.primitive_cube_add(location=(50, 0, 0))
    cube = bpy.context.object
    set_input(plant, "Leaf Object", cube)
    assert [triangles for _, triangles in leaves(plant)] == [12] * count
    assert max(matrix[0, 3] for matrix, _ in leaves(plant)) < 3

    bpy.ops.mesh.primitive_plane_add()
    kinds = bpy.data.collections.new("Kinds")
    for each in (cube, bpy.context.object):
        kinds.objects.link(each)
    set_input(plant, "Leaf Object", None)
    set_input(plant, "Leaf Collection", kinds)
    triangles = [each for _, each in leaves(plant)]
    assert triangles.count(2) + triangles.count(12) == count
    assert triangles.count(2) == pytest.approx(count / 2, rel=0.25)


def test_leaves_face_the_camera_wherever_it_goes(plant):
    camera = artist.set_up_camera()
    nodes(plant)["Leaves"].facing = "CAMERA"
    wait()
    for place in ((0, -12, 3), (20, 5, 9)):
        camera.location = place
        for matrix, _ in leaves(plant):
            sight, normal = place - matrix[:3, 3], matrix[:3, 2]
            assert sight @ normal > 0.999 * np.linalg.norm(sight) * np.linalg.norm(normal)


def test_an_assigned_material_is_used_and_survives_regrowing(plant):
    assert tubes(plant).materials[tubes(plant).polygons[0].material_index].name == "Sapwood Bark"
    plant.material_slots[0].material = bpy.data.materials.new("Gold")
    ops.new_seed()
    ops.grow(preset="BIRCH")
    mesh = tubes(plant)
    assert {mesh.materials[face.material_index].name for face in mesh.polygons} == {"Gold"}


def test_leaves_render_green_and_bark_brown(plant, tmp_path):
    def colour(name):
        artist.rendered_coverage(tmp_path / name)
        pixels = np.reshape(bpy.data.images.load(str(tmp_path / name)).pixels[:], (-1, 4))
        return np.average(pixels[:, :3], axis=0, weights=pixels[:, 3])

    artist.set_up_camera()
    artist.add("Sun", bpy.data.lights.new("Sun", "SUN")).rotation_euler.x = 1
    nodes(plant)["Leaves"].size = 0.2
    wait()
    red, green, blue = colour("leafy.png")
    assert green > red > blue
    nodes(plant)["Leaves"].mute = True
    wait()
    red, green, blue = colour("bare.png")
    assert red > green > blue > 0.02
