"""The species have the sizes and the habits of real trees."""

import numpy as np
import pytest

from sapwood import Evaluator, Skeleton, presets
from sapwood.analysis.habit import habit_of
from sapwood.analysis.sizes import measures_of
from tests.meshing.test_close_ups import assert_sound, oak
from tools.fingerprints import fingerprint

# Least and most, from scanned broadleaves; docs/years.md tells of them.
REAL = {
    "curl": (-0.25, 0.2),
    "wander": (11, 20),
    "kink": (2.2, 3.5),
    "fork_radius": (0.45, 0.81),
    "fork_load": (0.12, 0.35),
    "spread": (16, 31),
    "outer_tips": (0.55, 0.82),
}
# Height in metres, and width over height.
SIZES = {
    "ENGLISH_OAK": ((13, 20), (0.9, 1.4)),
    "SILVER_BIRCH": ((14, 22), (0.4, 0.8)),
    "BEECH": ((16, 25), (0.8, 1.2)),
    "NORWAY_SPRUCE": ((17, 26), (0.3, 0.65)),
    "SCOTS_PINE": ((17, 27), (0.4, 0.75)),
    "WEEPING_WILLOW": ((10, 18), (1, 1.5)),
    "LOMBARDY_POPLAR": ((20, 30), (0.15, 0.33)),
    "JAPANESE_MAPLE": ((4, 8), (1, 1.9)),
    "CHERRY": ((8, 15), (0.8, 1.3)),
    "UMBRELLA_THORN": ((6, 12), (1.4, 2.2)),
    "OLIVE": ((5, 9), (0.9, 1.5)),
    "HAZEL": ((4, 7), (0.8, 1.5)),
}


def grown(name, seed=0, **years):
    graph = presets.load(name)
    graph.set("Years", seed=seed, **years)
    graph.mute("Buttresses")
    return Evaluator().cook(graph, target="Leaves")


def faults(trees):
    medians = np.median([habit_of(tree) for tree in trees], axis=0)
    pairs = zip(REAL.items(), medians, strict=True)
    return {name: value for (name, (low, high)), value in pairs if not low <= value <= high}


def test_every_preset_is_in_one_group():
    assert sorted(sum(presets.GROUPS.values(), ())) == sorted(presets.PRESETS)


@pytest.mark.parametrize("name", SIZES)
def test_each_has_its_true_size(name):
    tree, (heights, shapes) = grown(name), SIZES[name]
    *widths, height = np.ptp(tree.positions, axis=0)
    assert heights[0] < height < heights[1] and shapes[0] < np.mean(widths) / height < shapes[1]
    assert tree.positions[:, 2].min() == 0 and len(tree.foliage) > 10_000


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ENGLISH_OAK", "BEECH", "CHERRY"])
def test_the_habit_is_that_of_scanned_trees(name):
    assert faults([grown(name, seed) for seed in range(10)]) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", presets.SPECIES)
def test_no_crown_is_a_flat_fan(name):
    """Two-ranked buds on steep, straight limbs put a whole tree in one plane."""
    for seed in (1, 2):
        narrow, wide = np.linalg.eigvalsh(np.cov(grown(name, seed).foliage.positions[:, :2].T))
        assert np.sqrt(narrow / wide) > 0.65


def test_the_measures_tell_a_crown_that_was_only_filled():
    assert {"curl", "fork_radius", "spread"} <= faults(
        [Evaluator().cook(presets.load("OAK"))]
    ).keys()
    with pytest.raises(ValueError, match="too few limbs"):
        habit_of(Skeleton(np.outer(range(3), (0, 0, 1)), [-1, 0, 1], [1] * 3, [0] * 3))


@pytest.mark.slow
def test_an_oak_becomes_a_broad_veteran_and_its_trunk_never_shrinks():
    trees = [grown("ENGLISH_OAK", age=age) for age in (5, 20, 60, 100, 150, 200, 500)]
    assert (np.diff([tree.radii[0] for tree in trees]) > 0).all() and trees[-2].radii[0] > 0.7
    assert np.sum(~trees[2].attributes["dead"]) > 100_000
    assert (np.ptp(trees[4].positions, axis=0) > np.ptp(trees[2].positions, axis=0)).all()


@pytest.mark.parametrize("name", [each for each in presets.SPECIES if presets.ABOUT[each].sizes])
def test_each_is_near_the_measured_sizes_in_its_file(name):
    trunk, *own = measures_of(grown(name))
    trunks, *usual = np.transpose(presets.ABOUT[name].sizes)
    assert trunks[0] < trunk < trunks[-1]
    assert own == pytest.approx([np.interp(trunk, trunks, each) for each in usual], rel=0.45)


@pytest.mark.slow
@pytest.mark.parametrize("name", presets.SPECIES)
def test_an_old_tree_lives_on_within_its_species_size_and_cost(name):
    usual = grown(name)
    for tree in (grown(name, age=age) for age in (150, 300)):
        assert len(tree) < 3 * len(usual) and len(tree.foliage) > 0.3 * len(usual.foliage)
        assert np.ptp(tree.positions[:, 2]) > 0.9 * np.ptp(usual.positions[:, 2])
        for largest in presets.ABOUT[name].sizes[-1:]:
            assert (measures_of(tree) <= 1.45 * np.array(largest)).all()


def test_the_oak_is_the_same_to_the_bit_everywhere():
    found = fingerprint(grown("ENGLISH_OAK", age=30))
    assert [found[part] for part in ("branches", "positions", "radii")] == [
        "f31ed548430d",
        "54c3545030d6",
        "1dd1a67a9c9e",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 21))
def test_a_welded_oak_is_one_closed_piece_with_no_fold_and_no_thick_crossing(seed):
    assert_sound(oak.__wrapped__(60 if seed % 10 == 0 else 20 + seed, seed))
