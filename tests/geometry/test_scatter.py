import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import sapwood

from ..meshes import box, flipped, joined, plane, sphere, torus

COUNT = 20_000
pytestmark = pytest.mark.filterwarnings("error")


def radii(points, centre=(0, 0, 0)):
    return np.linalg.norm(points - centre, axis=1)


def some_flipped(mesh):
    wrong = np.random.default_rng(0).random(len(mesh[1])) < 0.5
    return mesh[0], np.where(wrong[:, None], mesh[1][:, ::-1], mesh[1])


def unwelded(mesh):
    return mesh[0][mesh[1].ravel()], np.arange(mesh[1].size).reshape(-1, 3)


def holed(mesh):
    return mesh[0], mesh[1][np.abs(mesh[0][mesh[1]][:, :, 2]).max(axis=1) < 0.95]


@pytest.mark.parametrize(
    "damage",
    [tuple, flipped, some_flipped, lambda mesh: unwelded(some_flipped(mesh)), holed],
    ids=["sound", "flipped", "half flipped", "unwelded", "holed"],
)
def test_a_ball_is_filled_evenly_whatever_its_faults(damage):
    found = radii(sapwood.scatter(*damage(sphere()), COUNT))
    assert found.shape == (COUNT,) and found.max() <= 1
    assert np.histogram(found**3, 4, (0, 1))[0] / COUNT == pytest.approx([0.25] * 4, abs=0.02)


def test_a_torus_keeps_its_hole():
    x, y, z = sapwood.scatter(*torus(), COUNT).T
    from_ring = np.hypot(np.hypot(x, y) - 1, z)
    assert from_ring.max() < 0.251
    assert (from_ring < 0.125).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("second", [tuple, flipped])
def test_overlapping_spheres_are_filled_once(second):
    points = sapwood.scatter(*joined(sphere(), second(sphere((1, 0, 0)))), COUNT)
    inside = np.array([radii(points) <= 1, radii(points, (1, 0, 0)) <= 1])
    assert inside.any(axis=0).all()
    lens, ball = 5 / 12 * np.pi, 4 / 3 * np.pi
    assert inside.all(axis=0).mean() == pytest.approx(lens / (2 * ball - lens), abs=0.01)


@pytest.mark.parametrize("whole", [tuple, flipped])
def test_a_hollow_ball_stays_hollow(whole):
    points = sapwood.scatter(*whole(joined(sphere(), flipped(sphere(radius=0.7)))), COUNT)
    assert radii(points).min() > 0.69


def test_far_apart_pieces_share_by_volume():
    points = sapwood.scatter(*joined(sphere(), sphere((500, 500, 500), 2)), COUNT)
    assert (radii(points) <= 1).mean() == pytest.approx(1 / 9, abs=0.01)


def test_a_thin_slanted_plate_is_filled():
    vertices, triangles = box((2, 2, 0.002))
    turn = Rotation.from_euler("xy", (40, 30), degrees=True)
    points = turn.inv().apply(sapwood.scatter(turn.apply(vertices), triangles, 5000))
    assert np.abs(points).max(axis=0) == pytest.approx((1, 1, 0.001), rel=0.01)


def hollow_ball(wall, centre=(0, 0, 0)):
    vertices, triangles = sphere()
    return joined(
        (vertices + centre, triangles), flipped((vertices * (1 - wall) + centre, triangles))
    )


def test_very_thin_walls_get_points_by_their_volume():
    mesh = joined(hollow_ball(1e-4), hollow_ball(3e-4, (3, 0, 0)))
    points = sapwood.scatter(*mesh, 4000)
    assert (points[:, 0] > 1.5).mean() == pytest.approx(0.75, abs=0.03)
    assert sapwood.Mesh.of(*mesh).surface.holds(points).mean() > 0.99


def test_a_small_solid_beside_a_very_thin_wall_gets_its_share():
    points = sapwood.scatter(*joined(hollow_ball(1e-4), box((0.1, 0.1, 0.1))), 500)
    share = 1e-3 / (1e-3 + 4 * np.pi * 1e-4)
    assert (radii(points) < 0.5).mean() == pytest.approx(share, abs=0.07)


def test_the_surface_is_sampled_by_area():
    points = sapwood.scatter(*box((2, 2, 8)), COUNT, mode="surface")
    assert np.abs(points / (1, 1, 4)).max(axis=1) == pytest.approx(1)
    assert (np.abs(points[:, 2]) > 3.99999).mean() == pytest.approx(8 / 72, abs=0.01)


def test_the_shell_lies_under_the_outer_surface_only():
    mesh = flipped(joined(sphere(), sphere((1, 0, 0))))
    points = sapwood.scatter(*mesh, COUNT, mode="shell", shell_depth=0.1)
    assert np.minimum(radii(points), radii(points, (1, 0, 0))).max() <= 1
    assert np.minimum(radii(points), radii(points, (1, 0, 0))).min() > 0.7
    assert radii(points, (0.5, 0, 0)).min() > 0.7


def test_vertices_are_used_once_each():
    vertices, triangles = sphere()
    every = sapwood.scatter(vertices, triangles, COUNT, mode="vertices")
    assert np.array_equal(every, vertices.astype(np.float32))
    some = sapwood.scatter(vertices, [], 100, mode="vertices")
    assert len(np.unique(some, axis=0)) == 100 and cKDTree(every).query(some)[0].max() == 0


@pytest.mark.parametrize("slope", [0, 0.7])
@pytest.mark.parametrize("mode", ["volume", "shell"])
def test_a_flat_mesh_falls_back_to_its_surface_and_says_so(mode, slope):
    with pytest.warns(sapwood.ScatterWarning, match="flat"):
        x, y, z = sapwood.scatter(*plane(slope), 500, mode=mode).T
    assert len(x) == 500 and z == pytest.approx(slope * (x + y), abs=1e-6)


@pytest.mark.parametrize("mode", ["volume", "surface", "shell", "vertices"])
def test_a_seed_fixes_the_points_and_more_points_keep_the_first(mode):
    few, more, other = (
        sapwood.scatter(*sphere(), n, mode, s) for n, s in [(50, 1), (99, 1), (50, 2)]
    )
    assert np.array_equal(few, more[:50]) and not np.array_equal(few, other)


@pytest.mark.parametrize("mode", ["volume", "surface"])
def test_even_points_keep_apart(mode):
    def gaps(even):
        points = sapwood.scatter(*sphere(), 2000, mode, even=even)
        assert len(points) == 2000
        return cKDTree(points).query(points, 2)[0][:, 1]

    assert gaps(True).min() > gaps(False).mean()


def test_a_mesh_at_survey_coordinates_loses_no_detail():
    centre = (4e6, 5e5, 0)
    points = sapwood.scatter(*sphere(centre), 1000, mode="surface")
    assert radii(points, centre) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("vertices", np.full((8, 3), np.nan)),
        ("vertices", []),
        ("triangles", [[0, 1, 8]]),
        ("triangles", [[0, 1, -1]]),
        ("triangles", [[0, 1, 2, 3]]),
        ("triangles", [[0.5, 1, 2]]),
        ("triangles", [[0, 0, 1]]),
        ("triangles", []),
        ("count", -1),
        ("count", 10**12),
        ("count", 2.5),
        ("mode", "inside"),
        ("shell_depth", 0),
    ],
)
def test_bad_input_names_the_argument(name, value):
    vertices, triangles = box()
    with pytest.raises((ValueError, TypeError), match=name):
        sapwood.scatter(**{"vertices": vertices, "triangles": triangles, "count": 9, name: value})
