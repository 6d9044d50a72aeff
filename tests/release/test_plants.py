"""A release's presets and graphs keep giving the same plants."""

import numpy as np
import pytest

from sapwood import Evaluator, graph_json
from sapwood.meshing.curves import POINT_ATTRIBUTES, Batch, dot_batches, stack
from sapwood.meshing.leaf_meshes import leaf_mesh
from sapwood.meshing.tables import COLUMNS
from sapwood.meshing.whole_plant import WholePlant
from tools import fingerprints

from .pins import each_release, pinned


@each_release
def test_each_preset_gives_the_same_bits(release):
    for key, expected in pinned(release, "presets").items():
        name, seed = key.split()
        assert fingerprints.preset_fingerprint(name, int(seed)) == expected, key


def curve_sums(tree):
    """As release 1 laid a plant out: its wood, leaves, leaf forms and dots as one set of curves.
    Weighted by position, so that order counts. Not hashes: float32 sines vary by processor."""
    wood, leaves, (form,), *_ = WholePlant.of(tree)
    corners = len(leaf_mesh(form)[0])
    parked = {"position": tree.positions[0], "radius": tree.radii.min()}
    batches = [
        Batch(wood.sizes, wood.points | wood.curves),
        Batch(np.ones(len(leaves), np.int32), leaves.columns),
        Batch(np.array([corners]), parked),
        *dot_batches(tree),
    ]
    by_curve = {n: COLUMNS[n] for n in ("bark", "leaf_rotation", "leaf_size", "leaf_lot")}
    columns = stack(batches, (each.sizes.sum() for each in batches), POINT_ATTRIBUTES)
    columns |= stack(batches, (len(each.sizes) for each in batches), by_curve)
    columns["sizes"] = np.concatenate([each.sizes for each in batches])
    return {
        name: np.abs(values.ravel().astype(float)) @ np.linspace(1, 2, values.size)
        for name, values in columns.items()
    }


@each_release
def test_a_graph_of_every_stage_gives_the_same_skeleton_and_curves(release):
    plant = Evaluator().cook(graph_json.load(release / "every_stage.json"))
    expected, sums = pinned(release, "every_stage_result"), curve_sums(plant)
    assert fingerprints.fingerprint(plant) == expected["skeleton"]
    assert sums == pytest.approx({name: expected["curves"][name] for name in sums}, rel=1e-6)
