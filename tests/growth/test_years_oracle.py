"""The core against an independent version of the rule."""

from dataclasses import replace

import numpy as np
import pytest

from sapwood import Skeleton, _core, presets
from sapwood.growth.years import Site
from sapwood.util.randomness import stream

from .years_oracle import Tree

CASES = [
    ("ENGLISH_OAK", 13, {}),
    ("ENGLISH_OAK", 12, {"sag": 60, "light": (1, 0.5, 0.5), "self_pruning": 2, "sprouting": 1}),
    ("ENGLISH_OAK", 13, {"pruned_at": 10, "dead_years": 40}),
    ("NORWAY_SPRUCE", 7, {}),
    ("WEEPING_WILLOW", 8, {}),
    ("JAPANESE_MAPLE", 7, {}),
    ("UMBRELLA_THORN", 9, {}),
    ("HAZEL", 6, {}),
]


@pytest.mark.parametrize(("preset", "age", "changes"), CASES)
def test_each_year_agrees(preset, age, changes):
    species = replace(presets.load(preset).nodes["Years"].stage, **changes).species()
    stand = Site(species, 3, Skeleton.of_roots(np.zeros((1, 3))), np.empty((0, 3)), 1).start()
    tree = Tree(species, stream(3, "years"))
    for _ in range(age):
        stand = _core.years_next(stand)
        tree.live_a_year()
        positions, parents, radii, _, years, _, is_dead, *_ = _core.years_read(stand)
        # Water shoots may come in another order, so nodes are matched by where they are.
        expected = np.array([node.at for node in tree.nodes])
        assert len(positions) == len(expected)
        gaps = np.linalg.norm(positions[:, None] - expected, axis=2)
        nodes = [tree.nodes[index] for index in gaps.argmin(axis=1)]
        assert gaps.min(axis=1).max() < 1e-4
        assert [nodes[index] for index in parents[1:]] == [node.parent for node in nodes[1:]]
        np.testing.assert_allclose(radii, [node.radius for node in nodes], rtol=1e-4)
        assert years.tolist() == [node.year for node in nodes]
        assert is_dead.tolist() == [node.died is not None for node in nodes]
    assert len(positions) > 150
