"""Every job that the core shares out, at a size where it does. `make sanitize` seeks races."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial import cKDTree

from benchmarks import scenes
from sapwood import Mesh, _core, scatter
from sapwood.geometry import networks
from sapwood.growth.kernels import KERNELS
from sapwood.growth.routing import Rule
from sapwood.util.arrays import rows
from tests import meshes


def bits(plant):
    return plant.positions.tobytes(), plant.parents.tobytes(), plant.reached_by.tobytes()


def rolling_ground():
    x, y = np.mgrid[-1:1:200j, -1:1:200j]
    return Mesh.of(*meshes.sheet(np.stack([x, y, np.sin(9 * x * y) / 5], axis=-1)))


@pytest.mark.parametrize("rule", [{}, {"fork_angle": 55.0, "waves": 4, "noise": 0.2}])
@pytest.mark.parametrize("reach", [8, math.inf])
def test_neither_kernel_nor_threads_change_a_bit_of_a_large_plant(rule, reach):
    scene = scenes.ball(150_000)
    others = [scene.grow(reach, threads, **rule) for threads in (2, 3, 8)]
    others += [scene.grow(reach, 2, kernel=kernel, **rule) for kernel in KERNELS[:-1]]
    assert set(map(bits, others)) == {bits(scene.grow(reach, 1, **rule))}


def test_shared_queries_give_what_small_unshared_ones_do():
    ground, torus = rolling_ground().surface, Mesh.of(*meshes.torus()).surface
    points = scenes.ball(10_000).attractors - np.float32([0, 0, 1.2])
    for query in (
        lambda some: ground.closest_points(some).places,
        lambda some: ground.blocks(some, some / 2),
        torus.holds,
        lambda some: _core.nearest_points(points, some, 3),
    ):
        assert np.array_equal(query(points), np.concatenate([*map(query, np.split(points, 10))]))
    many, few = (scatter(*meshes.torus(), count) for count in (10_000, 1000))
    assert np.array_equal(many[:1000], few)


def test_links_are_made_and_tested_as_they_are_one_by_one():
    points, torus = scenes.ball(10_000).attractors - np.float32([0, 0, 1.2]), meshes.torus()
    links, surface = networks.neighbour_links(points, 8), Mesh.of(*torus).surface
    nearest = cKDTree(points).query(points, 9)[1]
    wanted = {frozenset((own, other)) for own, *others in nearest.tolist() for other in others}
    assert set(map(frozenset, links.tolist())) == wanted
    starts, ends = points[links[:, 0]], points[links[:, 1]]
    is_open = ~surface.blocks(starts, ends)
    is_roomy = surface.closest_points((starts + ends) / 2).distances > 0.03
    assert 0 < np.mean(is_open & is_roomy) < np.mean(is_open) < 1
    assert np.array_equal(surface.open_links(points, links), links[is_open])
    assert np.array_equal(surface.open_links(points, links, 0.03), links[is_open & is_roomy])


@pytest.mark.parametrize("width", [(), (1,), (2,), (3,), (4,), (5,)])
@pytest.mark.parametrize(("dtype", "index_type"), [("f4", "i4"), ("f8", "i8"), ("i2", "i2")])
def test_rows_are_gathered_as_numpy_does(width, dtype, index_type):
    chance = np.random.default_rng(0)
    array = (100 * chance.normal(size=(2000, *width))).astype(dtype)[::2]
    indices = chance.integers(-1000, 1000, 300_000).astype(index_type)
    found = rows(array, indices)
    assert found.dtype == dtype and np.array_equal(found, array[indices])
    for stray in (1000, -1001):
        with pytest.raises(IndexError):
            rows(array, np.array([0, stray], index_type))


def test_each_pass_of_relaxing_sees_only_the_one_before():
    plant = scenes.ball(400_000).grow(8)
    passes, positions = plant.ids % 8, plant.positions.copy()
    for done in range(7):
        moving = np.flatnonzero((plant.parents >= 0) & ~plant.is_tip & (passes > done))
        assert done or len(moving) > 131_072  # more than one batch
        ends = positions[plant.parents[moving]] + positions[plant.main_children[moving]]
        positions[moving] = positions[moving] / 2 + ends / 4
    found = _core.relax(plant.parents, plant.main_children, passes, plant.positions)
    assert np.array_equal(found, positions)


def test_routes_over_many_links_reach_every_target():
    points = scenes.ball(40_000).attractors
    links = networks.neighbour_links(points, 8)
    spans, lengths = _core.measure_links(points, links)
    costs, starts = Rule(0, noise=0.5).costs(spans, lengths), np.array([0, *[math.inf] * 39_999])
    targets = np.arange(100, dtype=np.int32)
    reached_by = _core.route(links, lengths, costs, starts, targets, 0.5, 0, math.inf)[2]
    assert np.array_equal(reached_by, targets)


def test_callers_on_several_threads_share_nothing_that_changes():
    ground, scene = rolling_ground().surface, scenes.ball(10_000)

    def work(_):
        return bits(scene.grow(8, 2, closed=True, waves=2)), ground.closest_points(
            scene.attractors
        ).places.tobytes()

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(work, range(3))) == {work(None)}
