"""A short, seeded run of the fuzzer's targets, and the kinds of fault that long runs found."""

import math
import random

import numpy as np
import pytest

from sapwood import Evaluator, Mesh, _core, presets
from tests import meshes

from . import fuzzing


def test_every_entry_point_of_the_core_survives_spoiled_arguments():
    calls = fuzzing.real_calls()
    assert {name for name, *_ in calls} == fuzzing.ENTRY_POINTS.keys()
    chance = random.Random(0)
    for number in range(len(calls)):
        for length in (0, *[4, 4, 8, 16] * 8):
            fuzzing.core(bytes([number]) + chance.randbytes(length))


@pytest.mark.parametrize("seed", range(40))
def test_stages_in_any_order_give_right_results_or_errors_that_name_their_cause(seed):
    fuzzing.wiring(random.Random(seed).randbytes(64))


@pytest.mark.parametrize("depth", [math.nan, -1, 1e300, math.inf])
def test_a_shell_of_any_depth_is_filled(depth):
    box = Mesh.of(*meshes.box()).surface
    assert np.abs(_core.surface_draw(box.handle, True, 1, depth, 0, 0, 100)).max() <= 1


def test_a_flow_tree_with_the_lowest_cap_has_one_branch():
    settings = next(call[2] for call in fuzzing.real_calls() if call[0] == "flow_create")
    flow = _core.flow_create(**settings | {"max_branches": -(2**31)})
    assert _core.flow_advance(flow, 100, 10**6)[2]
    assert len(_core.flow_read(flow)[0]) == 1


def test_ivy_that_has_no_room_to_spread_is_just_its_root():
    graph = presets.load("IVY")
    graph.set("Cling", reach=1e-6)
    assert len(Evaluator().cook(graph)) == 1


@pytest.mark.parametrize("toll", [-math.inf, math.nan, -1e308])
def test_a_toll_that_is_no_length_does_not_overflow_the_queue(toll):
    links, ones = np.array([(0, 1), (1, 2), (2, 3), (3, 4), (4, 2)], "i4"), np.ones((5, 2), "f")
    start_costs = np.array([toll, *[math.inf] * 4])
    parents, *_ = _core.route(
        links, ones[:, 0], ones, start_costs, np.array([1], "i4"), 0.5, 0, math.inf
    )
    assert parents[0] == -1 and parents[1] == (-1 if math.isnan(toll) else 0)
