"""A release's presets and graphs keep giving the same plants."""

import pytest

from sapwood import Evaluator, graph_json
from tools import fingerprints, pin_release

from .pins import each_release, pinned


@each_release
def test_each_preset_gives_the_same_bits(release):
    for key, expected in pinned(release, "presets").items():
        name, seed = key.split()
        assert fingerprints.preset_fingerprint(name, int(seed)) == expected, key


@each_release
def test_a_graph_of_every_stage_gives_the_same_skeleton_and_curves(release):
    plant = Evaluator().cook(graph_json.load(release / "every_stage.json"))
    expected = pinned(release, "every_stage_result")
    assert fingerprints.fingerprint(plant) == expected["skeleton"]
    assert pin_release.curve_sums(plant) == pytest.approx(expected["curves"], rel=1e-6)
