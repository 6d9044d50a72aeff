"""Queries on a surface skip most of its triangles. Here each is held against all of them."""

import numpy as np
import pytest

from sapwood import Mesh, _core

from .. import meshes


def soup():
    chance = np.random.default_rng(0)
    return chance.normal(size=(90, 3)), np.arange(90).reshape(-1, 3)


def slivers():
    vertices, triangles = meshes.sphere()
    return vertices * (1, 0.002, 3), triangles


@pytest.fixture(params=[meshes.torus, meshes.box, soup, slivers])
def shape(request):
    return request.param()


@pytest.fixture(params=[(1, 0), (1e-3, 0), (1e3, 0), (1, 300)])
def scene(request, shape):
    """A surface, its corners, and segments that start close to it; at a size and a distance."""
    (size, distance), chance = request.param, np.random.default_rng(1)
    turn = np.linalg.qr(chance.normal(size=(3, 3)))[0]
    mesh = Mesh.of(shape[0] @ turn * size + distance, shape[1])
    starts = mesh.surface.cover(150)[0] + chance.normal(size=(150, 3)) * size / 30
    ends = starts + chance.normal(size=(150, 3)) * size * chance.choice([0.03, 1], (150, 1))
    return mesh.surface, mesh.vertices[mesh.triangles], starts.astype("f"), ends.astype("f")


def relative(corners, points):
    """Each corner from each point: three arrays, by point and triangle."""
    return np.moveaxis(corners.astype(float) - points[:, None, None], 2, 0)


def distances(corners, points):
    a, b, c = relative(corners, points)
    normals, to_edges, is_over = np.cross(b - a, c - a), np.inf, True
    for start, end in ((a, b), (b, c), (c, a)):
        along = end - start
        share = np.clip(-np.sum(start * along, -1) / np.sum(along * along, -1), 0, 1)
        to_edges = np.minimum(to_edges, np.linalg.norm(start + along * share[..., None], axis=-1))
        is_over &= np.sum(np.cross(start, end) * normals, -1) > 0
    heights = np.abs(np.sum(a * normals, -1)) / (np.linalg.norm(normals, axis=-1) + 1e-300)
    return np.where(is_over, heights, to_edges)


def test_the_closest_triangle_is_the_closest_of_all(scene):
    surface, corners, starts, ends = scene
    points = np.concatenate([starts, ends])
    every, found = distances(corners, points), surface.closest_points(points).triangles
    assert every[np.arange(len(points)), found] == pytest.approx(every.min(axis=1), rel=1e-9)


def test_a_segment_is_blocked_if_and_only_if_it_meets_a_triangle(scene):
    surface, corners, starts, ends = scene
    (a, b, c), along = relative(corners, starts), (ends.astype(float) - starts)[:, None]
    sides = np.array([np.sum(np.cross(*pair) * along, -1) for pair in ((a, b), (b, c), (c, a))])
    reach = np.sum(np.cross(a, b) * c, -1) / sides.sum(axis=0)
    inward = np.where((reach >= 0) & (reach <= 1), (sides / sides.sum(axis=0)).min(axis=0), -1)
    is_blocked, deepest = surface.blocks(starts, ends), inward.max(axis=1)
    assert 0 < is_blocked.mean() < 1
    assert is_blocked[deepest >= 0].all() and not is_blocked[deepest < -2e-4].any()


def test_a_point_is_held_where_the_surface_winds_round_it():
    mesh = Mesh.of(*meshes.torus())
    points = np.random.default_rng(0).uniform(-1.3, 1.3, (600, 3)).astype("f") * np.float32(
        [1, 1, 0.3]
    )
    a, b, c = (
        each / np.linalg.norm(each, axis=-1, keepdims=True)
        for each in relative(mesh.vertices[mesh.triangles], points)
    )
    halves = np.arctan2(np.sum(a * np.cross(b, c), -1), 1 + np.sum(a * b + b * c + c * a, -1))
    is_inside = np.abs(halves.sum(axis=1)) > np.pi
    assert is_inside.any() and np.array_equal(mesh.surface.holds(points), is_inside)


@pytest.mark.parametrize("wanted", [1, 2, 7, 32])
def test_the_nearest_points_are_in_order_even_where_many_are_equally_near(wanted):
    chance = np.random.default_rng(wanted)
    points = np.concatenate([chance.integers(0, 8, (900, 3)), chance.normal(size=(300, 3)) ** 5])
    points, queries = points.astype("f"), chance.integers(-4, 20, (200, 3)).astype("f") / 2
    squares = np.square(points - queries[:, None]).sum(axis=-1)
    found = _core.nearest_points(points, queries, wanted)
    assert all(len(set(each)) == wanted for each in found.tolist())
    assert np.array_equal(np.take_along_axis(squares, found, 1), np.sort(squares)[:, :wanted])
