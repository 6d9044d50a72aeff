"""Fails each of the core's allocations in turn. It needs the build that `make sanitize` makes."""

import ctypes
import gc
import itertools
import tracemalloc

import numpy as np
import pytest

import sapwood
from benchmarks import scenes
from sapwood import Mesh, Points, _core, meshing, stages
from sapwood.growth import checkpoints
from tests import meshes
from tests.growth.test_threads import bits, rolling_ground

from .bench import drawn_with_a_mask, lightened, outcome

COUNTDOWN, LIVE_BLOCKS, HAS_NO_THREADS = (
    ctypes.c_long.in_dll(ctypes.CDLL(_core.__file__), name)
    for name in ("requests_until_failure", "live_blocks", "has_no_threads")
)
SMALL, LARGE = scenes.ball(500), scenes.ball(40_000)
CLOUD, WALL = Points(SMALL.attractors), Mesh.of(*meshes.box((0.1, 3, 0.5)))
STRANDS = stages.Strands(triangles=3000, burls=1)


def dressed():
    plant = SMALL.grow(8)
    for stage in (
        stages.Prune(),
        stages.Smooth(),
        stages.Gnarl(),
        stages.Thickness(blend=1),
        stages.Leaves(),
    ):
        plant = outcome(stage, skeleton=plant)
    return plant.foliage.positions


def directed():
    box, wall = (Mesh.of(*meshes.box(size)) for size in ((1, 1, 1), (0.1, 3, 0.5)))
    roots = sapwood.Skeleton.of_roots(np.array([[1, 0, 0]]))
    ivy = outcome(
        stages.Cling(step=0.2), attractors=Points(SMALL.attractors), roots=roots, surface=box
    )
    return outcome(stages.Avoid(clearance=0.05), skeleton=ivy, obstacles=wall).positions


def lived(**values):
    checkpoints.forget()
    roots = sapwood.Skeleton.of_roots(np.array([[0, 0, -3], [1, 0, -3]]))
    roots = outcome(stages.Avoid(), skeleton=roots, obstacles=WALL)
    stage = stages.Years(age=7, fill_years=8, pruned_at=5, **values)
    try:
        return outcome(stage, attractors=CLOUD, roots=roots).positions
    finally:
        checkpoints.forget()


JOBS = {
    "years": lived,
    "years on routes": lambda: lived(grows_to_size=True),
    "waves": lambda: SMALL.grow(np.inf, fork_angle=55, waves=3).positions,
    "threads": lambda: LARGE.grow(np.inf, threads=2).positions,
    "closed": lambda: SMALL.grow(8, closed=True).joins,
    "closed waves": lambda: scenes.ball(700).grow(np.inf, closed=True, waves=2).joins,
    "scatter": lambda: sapwood.scatter(*meshes.torus(), 300, even=True, outer_share=0.5),
    "pieces": lambda: sapwood.scatter(*meshes.joined(meshes.box(), meshes.box((1, 1, 1))), 50),
    "large mesh": lambda: rolling_ground().surface.closest_points(SMALL.attractors).places,
    "flow": lambda: sapwood.flow_tree(300).lengths,
    "trace": lambda: sapwood.trace(SMALL.attractors).positions,
    "dressed": dressed,
    "directed": directed,
    "welded": lambda: meshing.wood(SMALL.grow(8), welded=True).vertices,
    "raster": lambda: drawn_with_a_mask(SMALL.grow(8)),
    "sprays": lambda: lightened(SMALL.grow(8)),
    "strands": lambda: meshing.wood(outcome(STRANDS, skeleton=SMALL.grow(8))).vertices,
}


def held():
    """The core's blocks, and numpy's."""
    gc.collect(0)
    arrays = [tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)]
    traces = tracemalloc.take_snapshot().filter_traces(arrays).traces
    return LIVE_BLOCKS.value, sum(each.size < 2**40 for each in traces)  # it lists failed ones too


@pytest.fixture
def watched():
    gc.collect()
    gc.disable()  # so that all garbage is young
    tracemalloc.start()
    yield
    COUNTDOWN.value = HAS_NO_THREADS.value = 0
    tracemalloc.stop()
    gc.enable()


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_each_failed_allocation_is_a_memory_error_and_leaks_nothing(job, watched):
    wanted = job().tobytes()
    before = held()
    for turn in itertools.count(1):
        COUNTDOWN.value = turn
        try:
            found = job().tobytes()
        except MemoryError:
            found = None
        assert held() == before, turn
        if COUNTDOWN.value > 0:
            break
        assert found is None, f"failure {turn} went unnoticed"
    assert found == wanted and turn > 5


def test_without_threads_the_caller_does_all_the_work(watched):
    wanted = bits(LARGE.grow(np.inf, threads=2))
    HAS_NO_THREADS.value = 1
    assert bits(LARGE.grow(np.inf, threads=2)) == wanted
