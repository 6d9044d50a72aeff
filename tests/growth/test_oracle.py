import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sapwood
from benchmarks import scenes
from sapwood.growth.colonization import wave_table
from sapwood.growth.kernels import KERNELS
from sapwood.util.randomness import stream

from .oracle import Oracle, shuffled

PLAIN = {"tropism": (0, 0, 0), "noise": 0.0, "fork_angle": 90.0, "seed": 0}


def replay(attractors, roots, kill, influence=math.inf, waves=1, **rule):
    """Steps every kernel beside the oracle, and compares after every iteration."""
    rule = PLAIN | rule
    lengths = {"kill_distance": kill, "influence_distance": influence, "waves": waves}
    growers = [
        sapwood.Grower(attractors, roots, **lengths, **rule, kernel=kernel) for kernel in KERNELS
    ]
    oracle = Oracle(attractors, roots, **rule)
    count = len(attractors)
    order = shuffled(count, stream(rule["seed"], "waves")) if waves > 1 else np.arange(count)

    def compare():
        for grower in growers:
            grower.advance()
            skeleton = grower.skeleton()
            assert skeleton.parents.tolist() == oracle.parents
            assert skeleton.birth.tolist() == oracle.birth
            assert np.array_equal(skeleton.positions, oracle.positions)
            assert np.array_equal(skeleton.reached_by, oracle.reached_by)

    for released, wave_kill, reach in wave_table(count, waves, 12, kill, influence):
        while oracle.iterate(order[: int(released)], wave_kill, reach):
            compare()
    compare()
    expected = "all_reached" if (oracle.reached_by >= 0).all() else "out_of_reach"
    assert [grower.progress.stop for grower in growers] == [expected] * len(KERNELS)
    return oracle


@pytest.mark.parametrize("reach", [8, math.inf])
@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"noise": 0.2, "tropism": (0, 0, 0.1), "seed": 3},
        {"fork_angle": 50.0},
        {"fork_angle": 55.0, "waves": 4, "noise": 0.2},
    ],
    ids=["plain", "pushed", "forked", "waves"],
)
@pytest.mark.parametrize("scene", [scenes.ball(2000), scenes.shell(1000)], ids=["ball", "shell"])
def test_a_deep_index_agrees_with_brute_force(scene, rule, reach):
    step = scene.spacing / 2
    oracle = replay(scene.attractors, scene.roots, scene.spacing, reach * step, step=step, **rule)
    assert len(oracle.parents) > 500


def test_a_lattice_with_its_ties_and_stalls_agrees_with_brute_force():
    lattice = np.mgrid[-10:11, -10:11].reshape(2, -1).T.astype(float)
    assert replay(lattice, np.zeros((1, 2)), 0.5, 1.6, step=0.4).stalls > 10


@settings(max_examples=200)
@given(
    seed=st.integers(0, 2**32),
    count=st.integers(1, 300),
    dimensions=st.sampled_from([2, 3]),
    layout=st.sampled_from(["cloud", "lattice", "clusters", "line"]),
    root_count=st.integers(1, 4),
    scale=st.sampled_from([1e-3, 1.0, 300.0]),
    step=st.floats(0.1, 0.4),
    kill=st.sampled_from([0, 0.5, 1, 2, 3]),
    reach=st.sampled_from([1, 2.5, 8, math.inf]),
    tropism=st.sampled_from([(0, 0, 0), (0, 0.1, 0.1), (1.5, 0, -2)]),
    noise=st.sampled_from([0, 0.2, 3]),
    fork_angle=st.sampled_from([90, 90, 70, 45, 10]),
    waves=st.integers(1, 4),
)
def test_any_input_agrees_with_brute_force(
    seed, count, dimensions, layout, root_count, scale, step, kill, reach, **rule
):
    random = np.random.default_rng(seed)
    points = random.uniform(-1, 1, (count + root_count, dimensions))
    if layout == "lattice":
        points = np.round(points * 4) / 4
    elif layout == "clusters":
        points = points / 3 + 3 * random.integers(0, 2, (len(points), 1))
    elif layout == "line":
        points[:, 1:] = 0
    points, step = points * scale, step * scale
    oracle = replay(
        points[:count], points[count:], kill * step, reach * step, step=step, seed=seed, **rule
    )
    siblings = np.column_stack([oracle.parents, oracle.positions])[root_count:]
    assert len(np.unique(siblings, axis=0)) == len(siblings)
    assert reach < math.inf or (oracle.reached_by >= 0).all()
