import _thread
import math
import threading

import numpy as np
import pytest
from scipy.spatial import cKDTree

import sapwood
from benchmarks import scenes
from sapwood.analysis import measures
from sapwood.growth.colonization import wave_table

BALL = scenes.ball(3000)


def disk(seed):
    random = np.random.default_rng(seed)
    radius, angle = 400 * np.sqrt(random.random(1200)), random.uniform(0, 2 * np.pi, 1200)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def test_the_default_call_fills_the_cloud_and_keeps_the_contract():
    tree = sapwood.grow(BALL.attractors.tolist(), [0, 0, 0.25])
    count = len(tree)
    assert (tree.positions.dtype, tree.positions.shape) == (np.float32, (count, 3))
    assert (tree.radii.dtype, tree.radii.shape) == (np.float32, (count,))
    assert tree.parents.dtype == tree.birth.dtype == tree.reached_by.dtype == np.int32
    assert (tree.joins.dtype, tree.joins.shape) == (np.int32, (0, 2))
    assert tree.parents[0] == -1 and (tree.parents[1:] < np.arange(1, count)).all()
    assert (tree.birth[1:] > tree.birth[tree.parents[1:]]).all()
    assert tree.stop == "all_reached" and not tree.origin.any()
    assert tree.segment_lengths[1:] == pytest.approx(BALL.spacing / 2, rel=0.1)
    gaps = np.linalg.norm(tree.positions[tree.reached_by] - BALL.attractors, axis=1)
    assert gaps.max() <= 2.001 * tree.segment_lengths[1]


@pytest.mark.parametrize("seed", range(4))
def test_mycelium_disk(seed):
    def grown(step, reach):
        return sapwood.grow(
            disk(seed), [[0, 0]], step=step, kill_distance=8, influence_distance=reach
        )

    full = grown(4, 40)
    assert len(full) == pytest.approx(3500, rel=0.25)
    assert 125 * 0.75 <= full.birth.max() <= 138 * 1.25
    assert len(grown(4, 20)) < len(full) / 10
    assert len(grown(8, 40)) == pytest.approx(2000, rel=0.25)


@pytest.mark.parametrize("seed", range(4))
def test_venation_plate(seed):
    points = np.random.default_rng(seed).uniform((45, 146), (515, 526), (300, 2))
    plate = sapwood.grow(points, [[280, 34]], step=6, kill_distance=10.8, max_nodes=3600)
    assert plate.stop == "all_reached"
    assert len(plate) == pytest.approx(770, rel=0.25)
    assert plate.birth.max() == pytest.approx(96, rel=0.25)


@pytest.mark.parametrize("shape", [(100, 100), (20, 20, 20)])
@pytest.mark.parametrize("reach", [2, 4, math.inf])
def test_a_regular_grid_is_fully_colonized(shape, reach):
    grid = np.indices(shape).reshape(len(shape), -1).T
    centre = [[size // 2 for size in shape]]
    tree = sapwood.grow(grid, centre, step=0.25, kill_distance=0.5, influence_distance=reach)
    assert tree.stop == "all_reached"


def test_flat_growth_stays_flat_under_tropism_and_noise():
    assert not sapwood.grow(disk(0), [[0, 0]], tropism=(0.1, 0, 1), noise=0.5).positions[:, 2].any()


def test_roots_come_first_and_share_the_cloud():
    roots = np.array([[-0.5, 0, 0.5], [0.5, 0, 0.5]], np.float32)
    tree = sapwood.grow(BALL.attractors, roots)
    assert np.array_equal(tree.positions[:2], roots)
    assert tree.tip_counts[0] == pytest.approx(tree.tip_counts[1], rel=0.3)


def test_the_result_says_why_growth_stopped():
    capped = sapwood.grow(BALL.attractors, BALL.roots, max_nodes=100)
    assert (len(capped), capped.stop) == (100, "node_cap")
    short = sapwood.grow(BALL.attractors, BALL.roots, max_iterations=7)
    assert (short.birth.max(), short.stop) == (7, "iteration_cap")
    far = sapwood.grow(BALL.attractors, [[0, 0, -5]], influence_distance=1)
    assert (len(far), far.stop) == (1, "out_of_reach")


@pytest.mark.parametrize("angle", [40, 50, 60])
def test_side_branches_leave_at_the_fork_angle(angle):
    tree = sapwood.grow(BALL.attractors, BALL.roots, fork_angle=angle, waves=4)
    assert np.median(measures.fork_angles(tree)) == pytest.approx(angle, abs=8)


def test_waves_release_growing_batches():
    released, kills, reaches = wave_table(5000, 4, 12, 1.0, 2.0).T
    assert released.tolist() == [12, 90, 669, 5000]
    assert kills.tolist() == [4, 3, 1.5, 1]
    assert reaches == pytest.approx(2 * np.cbrt(5000 / released))


def test_survey_coordinates_lose_no_detail():
    offset = np.array([4e6, 5e5, 300])
    tree = sapwood.grow(BALL.attractors + offset, BALL.roots + offset, step=0.05)
    assert tree.stop == "all_reached"
    assert tree.segment_lengths[1:] == pytest.approx(0.05, rel=1e-4)
    assert cKDTree(tree.positions + tree.origin).query(BALL.attractors + offset)[0].max() < 0.1001


def test_growth_does_not_touch_or_keep_the_callers_arrays():
    points = BALL.attractors.copy()
    tree = sapwood.grow(points, BALL.roots, waves=3)
    assert np.array_equal(points, BALL.attractors)
    assert not np.shares_memory(points, tree.attractors)


def test_strided_points_grow_the_same_tree():
    strided = np.asfortranarray(BALL.attractors)
    trees = [sapwood.grow(points, BALL.roots) for points in (strided, BALL.attractors)]
    assert np.array_equal(trees[0].positions, trees[1].positions)


def test_ctrl_c_stops_growth_midway():
    scene = scenes.ball(300_000)
    grower = sapwood.Grower(scene.attractors, scene.roots, step=scene.spacing / 8)

    def interrupt_once_started():
        while grower.progress.iterations == 0:
            pass
        _thread.interrupt_main()

    threading.Thread(target=interrupt_once_started).start()
    with pytest.raises(KeyboardInterrupt):
        grower.advance(10**6)
    assert grower.progress.stop == "growing"


def test_another_thread_runs_while_the_core_grows_and_cannot_corrupt_it():
    scene = scenes.ball(300_000)
    grower = sapwood.Grower(scene.attractors, scene.roots)
    worker = threading.Thread(target=grower.advance, args=(10**6,))
    worker.start()
    # The grower is busy only inside the C call, so this can be seen only with the GIL released.
    with pytest.raises(RuntimeError, match="another thread"):
        while worker.is_alive():
            sapwood._core.grower_read(grower._grower)
    worker.join()


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("attractors", [], ValueError),
        ("attractors", [[0, 0, math.nan]], ValueError),
        ("attractors", [[0, 0, 1e30]], ValueError),
        ("attractors", [[1, 2, 3, 4]], ValueError),
        ("attractors", [[1, 2, 3], [1, 2]], ValueError),
        ("attractors", "points", TypeError),
        ("attractors", None, TypeError),
        ("roots", np.empty((0, 3)), ValueError),
        ("roots", [[math.inf, 0, 0]], ValueError),
        ("step", 0, ValueError),
        ("step", -1, ValueError),
        ("step", math.nan, ValueError),
        ("step", math.inf, ValueError),
        ("step", 1e-12, ValueError),
        ("step", "1", TypeError),
        ("kill_distance", -1, ValueError),
        ("influence_distance", 0, ValueError),
        ("influence_distance", math.nan, ValueError),
        ("tropism", (0, math.nan, 0), ValueError),
        ("tropism", 1, ValueError),
        ("noise", -0.1, ValueError),
        ("fork_angle", 5, ValueError),
        ("waves", 0, ValueError),
        ("waves", 1.5, TypeError),
        ("tip_radius", 0, ValueError),
        ("exponent", 0, ValueError),
        ("max_nodes", 0, ValueError),
        ("seed", 0.5, TypeError),
        ("threads", 0, ValueError),
        ("root_paths", [1, 2], ValueError),
        ("kernel", "gpu", ValueError),
    ],
)
def test_bad_input_names_the_argument(name, value, error):
    with pytest.raises(error, match=name):
        sapwood.grow(**{"attractors": BALL.attractors, "roots": BALL.roots, name: value})
