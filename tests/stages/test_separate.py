"""Separate, and the Merge that undoes it."""

import numpy as np
import pytest

from sapwood import Evaluator, stages
from tests.plants import assert_whole, oak, small


def separated(field, **links):
    graph = small()
    graph.insert_after("Colour", "Separate", stages.Separate())
    graph.insert_after("Separate", "Merge", stages.Merge())
    graph.link("Merge", "second", ("Separate", "rest"))
    graph.add("Height", stages.Attribute())
    graph.link("Separate", "selection", graph.add("Field", field, **links))
    return graph


def segments(plant):
    ends = np.hstack(
        [plant.positions, plant.positions[plant.parents_or_self], plant.radii[:, None]]
    )
    return ends[np.lexsort(ends.T)]


@pytest.mark.parametrize(
    "field", [stages.Random(), stages.Noise(), stages.Constant(value=0), stages.Constant(value=1)]
)
def test_the_parts_share_out_the_plant_and_merge_gives_it_back(field):
    evaluator = Evaluator()
    whole = evaluator.cook(separated(field))
    parts = [evaluator.result("Separate", name) for name in ("selected", "rest")]
    for each in (whole, *parts):
        assert_whole(each)
    assert sum(part.segment_lengths.sum() for part in parts) == pytest.approx(
        oak().segment_lengths.sum()
    )
    assert sum(len(part.foliage) for part in parts) == len(whole.foliage) == len(oak().foliage)
    np.testing.assert_array_equal(segments(whole), segments(oak()))


def test_a_part_that_was_changed_stays_attached():
    graph = separated(stages.Math(operation="LESS", b=6), a="Height")
    graph.insert_after("Separate", "Move", stages.Transform(move=(3, 0, 0)))
    plant = Evaluator().cook(graph)
    assert np.sum(plant.parents < 0) == 1 and len(plant) == len(oak())
    assert plant.segment_lengths.max() == pytest.approx(oak().segment_lengths.max(), rel=1e-3)
    assert plant.foliage.positions[:, 0].mean() == pytest.approx(
        oak().foliage.positions[:, 0].mean() + 3, abs=1e-3
    )


def test_points_are_split():
    graph, evaluator = small(), Evaluator()
    graph.add("Split", stages.SeparatePoints(), points="Scatter")
    graph.add("Height", stages.Attribute())
    graph.link(
        "Split", "selection", graph.add("High", stages.Math(operation="GREATER", b=6), a="Height")
    )
    high, low = (
        evaluator.cook(graph, target="Split").positions,
        evaluator.result("Split", "rest").positions,
    )
    assert low[:, 2].max() <= 6 < high[:, 2].min() and len(low) + len(high) == 1500
