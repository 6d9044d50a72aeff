"""Small plants for the stages to work on."""

from functools import cache

import numpy as np

from sapwood import Evaluator, presets
from sapwood.stages import Context


def small(preset="OAK", count=1500, mesh=None):
    graph = presets.load(preset, mesh)
    graph.set("Scatter", count=count)
    return graph


@cache
def oak(node="Output"):
    return Evaluator().cook(small(), target=node)


def run(stage, skeleton):
    result = stage.run(Context(), skeleton)
    assert_whole(result)
    return result


def assert_whole(skeleton):
    """The contract that every skeleton keeps."""
    count, roots = len(skeleton), int(np.sum(skeleton.parents < 0))
    assert skeleton.positions.shape == (count, 3) and np.isfinite(skeleton.positions).all()
    assert skeleton.positions.dtype == skeleton.radii.dtype == np.float32
    assert skeleton.parents.dtype == skeleton.birth.dtype == skeleton.reached_by.dtype == np.int32
    assert (skeleton.parents[:roots] == -1).all() and (skeleton.parents < np.arange(count)).all()
    assert np.isfinite(skeleton.radii).all() and (skeleton.radii > 0).all()
    assert len(skeleton.radii) == len(skeleton.birth) == len(set(skeleton.ids.tolist())) == count
    assert all(len(values) == count for values in skeleton.attributes.values())
    assert len(skeleton.reached_by) == len(skeleton.attractors)
    for nodes in (skeleton.reached_by, skeleton.joins, skeleton.foliage.nodes):
        assert (nodes < count).all()
    assert (skeleton.times >= skeleton.times[skeleton.parents_or_self]).all()
