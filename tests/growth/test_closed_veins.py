"""Closed venation, replayed by brute force on the run's own nodes."""

import math
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sapwood
from benchmarks import scenes
from tests.growth.oracle import squared


def disk(count, seed=0):
    shape = sapwood.shapes.flat("disk", 2, 2)
    return sapwood.scatter(shape.vertices, shape.triangles, count, "surface", seed)


def relative_neighbours(nodes, apart, attractor, reach):
    distances = squared(nodes - attractor)
    is_blocked = ((distances[:, None] < distances) & (apart < distances)).any(axis=0)
    return np.flatnonzero(~is_blocked & (distances <= reach * reach)), distances


def replay(attractors, roots, step, reach):
    veins = sapwood.grow(attractors, roots, step=step, influence_distance=reach, closed=True)
    attractors, kill = veins.attractors, np.float32(2 * step)
    apart = squared(veins.positions[:, None] - veins.positions)
    live, may_join = set(range(len(attractors))), set()
    for iteration in range(1, veins.record.iterations + 2):
        count = np.sum(veins.birth < iteration)
        nodes, pulls = veins.positions[:count], {}
        for each in sorted(live):
            near, distances = relative_neighbours(
                nodes, apart[:count, :count], attractors[each], np.float32(reach)
            )
            coming = near[distances[near] > kill * kill]
            for node in coming:
                pulls.setdefault(node, []).append(attractors[each] - nodes[node])
            if len(near) and not len(coming):
                live.remove(each)
                assert veins.reached_by[each] == near[distances[near].argmin()]
                may_join |= {(node, veins.reached_by[each]) for node in near}
        children = np.flatnonzero(veins.birth == iteration)
        assert veins.parents[children].tolist() == sorted(pulls)
        for child in children:
            offsets = np.array(pulls[veins.parents[child]], float)
            lengths = np.linalg.norm(offsets, axis=1)
            units, went = offsets / lengths[:, None], veins.segments[child] / step
            mean = units.mean(axis=0)
            is_ordinary = np.allclose(went * np.linalg.norm(mean), mean, atol=1e-4)
            assert is_ordinary or np.allclose(went, units[lengths.argmin()], atol=1e-3)
    assert sorted(live) == np.flatnonzero(veins.reached_by < 0).tolist()
    assert set(map(tuple, veins.joins)) <= may_join
    return veins


@pytest.mark.parametrize("reach", [0.4, math.inf])
def test_a_disk_agrees_with_brute_force(reach):
    assert len(replay(disk(200), [(0, 0, 0)], 0.06, reach).joins) > 20


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([2, 3]), st.integers(1, 3), st.floats(0.3, 2))
def test_any_cloud_agrees_with_brute_force(seed, dimensions, roots, reach):
    random = np.random.default_rng(seed)
    replay(random.random((90, dimensions)), random.random((roots, dimensions)), 0.06, reach)


@pytest.mark.parametrize("cloud", [disk(2000), np.indices((40, 40)).reshape(2, -1).T / 20])
@pytest.mark.parametrize("more", [{}, {"noise": 1, "tropism": (2, 0, 0)}, {"kill_distance": 0}])
def test_it_ends_with_every_attractor_reached_and_no_join_twice(cloud, more):
    veins = sapwood.grow(cloud, [(0, 0)], closed=True, **more)
    assert veins.stop == "all_reached" and len(veins) < 20 * len(cloud)
    assert len(np.unique(np.sort(veins.joins), axis=0)) == len(veins.joins) > len(cloud) / 20


def test_the_node_cap_holds():
    assert len(sapwood.grow(disk(2000), [(0, 0)], closed=True, max_nodes=333)) == 333


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("reach", "waves", "released"),
    [(math.inf, 1, 2606630070), (math.inf, 3, 2228159153), (12, 3, 837522668)],
)
def test_a_ball_with_many_new_nodes_has_the_released_joins(reach, waves, released, threads):
    veins = scenes.ball(3000).grow(reach, threads, closed=True, waves=waves)
    arrays = (veins.parents, veins.joins, veins.reached_by)
    assert zlib.crc32(b"".join(each.tobytes() for each in arrays)) == released
