"""A species grows a real tree of the size and the shape that are asked for, at any age."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

from sapwood import Evaluator, Mesh, graph_json, presets
from sapwood.graph import fitting, wiring
from sapwood.growth.ageing import Life
from sapwood.skeleton.clearance import crossing
from tests import meshes
from tests.crowns import SHAPES, outline_overlap
from tests.growth.test_years import box, grown
from tools.fingerprints import fingerprint

OAK_LEAF = presets.load("ENGLISH_OAK").nodes["Leaves"].stage.size


def ball(radius):
    return Mesh.of(*meshes.sphere((0, 0, 1.5 * radius), radius))


def age_of(tree):
    return tree.attributes["year"].max() + 1


def size_of(tree):
    return tree.positions[:, 2].max() - tree.positions[0, 2], np.ptp(tree.positions[:, :2], axis=0)


def test_a_smaller_shape_gets_a_younger_and_cheaper_tree_with_the_same_leaves_and_twigs():
    trees = [grown(source=ball(radius), target="Leaves") for radius in (1, 2.5, 5)]
    assert age_of(trees[0]) < age_of(trees[1]) < age_of(trees[2]) < 60
    assert 25 * len(trees[0]) < 5 * len(trees[2]) and len(trees[2]) < 70_000
    for tree in trees:
        assert tree.foliage.sizes.max() == pytest.approx(OAK_LEAF, rel=0.02)
        assert 0.03 < tree.segment_lengths.mean() < 0.1


def test_a_shape_too_small_for_that_gets_a_stout_bonsai_and_scale_gets_a_miniature():
    def stoutness(tree):
        return tree.radii[0] / size_of(tree)[0]

    small, bonsai = (grown(source=ball(radius), target="Leaves") for radius in (1, 0.2))
    assert stoutness(bonsai) > 2 * stoutness(small) and len(bonsai) < 10_000
    assert bonsai.foliage.sizes.max() < 0.2 * OAK_LEAF
    graph = presets.load("ENGLISH_OAK", ball(0.5))
    graph.set("Object", scale=0.1)
    model = Evaluator().cook(graph, {"Object": ball(0.5)}, "Leaves")
    assert model.foliage.sizes.max() == pytest.approx(0.1 * OAK_LEAF, rel=0.02)
    assert len(model) > 30_000 and stoutness(model) < 0.5 * stoutness(bonsai)


@pytest.mark.parametrize("name", presets.SPECIES)
def test_every_species_fills_pads_arches_rings_and_leaning_crowns_and_keeps_out_of_holes(name):
    for shape, source in SHAPES.items():
        tree = grown(name, source, "Leaves")
        assert outline_overlap(tree.foliage.positions, source) >= 0.8, shape
        x, _, z = tree.positions.T
        if shape in ("ring", "arch"):
            middle = 7.5 if shape == "ring" else 2.5
            assert not ((np.hypot(x, z - middle) < 1.9) & (z > 2.5)).any(), shape


def test_stay_inside_trims_a_species_and_leaves_it_all_its_pads():
    graph, pads = presets.load("ENGLISH_OAK", SHAPES["pads"]), SHAPES["pads"]
    wiring.stay_inside(graph)
    leaves = Evaluator().cook(graph, {"Object": pads}, "Leaves").foliage.positions
    assert pads.surface.holds(leaves).mean() > 0.99 and outline_overlap(leaves, pads) > 0.75


def test_a_crown_has_sky_between_its_boughs_unless_it_is_clipped():
    def empty_share(**values):
        leaves = grown(source=ball(5), target="Leaves", **values).foliage.positions
        return np.mean(cKDTree(leaves).query(meshes.sphere((0, 0, 7.5), 4.5)[0])[0] > 0.4)

    assert empty_share() > 0.2 and empty_share(clipped=True) < 0.1


def test_limbs_go_round_an_obstacle_to_the_crown_behind_it():
    tree = grown(
        source=ball(5), target="Leaves", roles={"OBSTACLES": box((3, 3, 0.3), (0, 0, 1.5))}
    )
    assert outline_overlap(tree.foliage.positions, ball(5)) > 0.7
    assert not len(crossing(tree, tree.positions, np.arange(len(tree))))


@pytest.mark.parametrize("count", [1, 2, 50])
def test_a_few_attractors_are_enough(count):
    graph = presets.load("ENGLISH_OAK", ball(3))
    graph.set("Scatter", count=count)
    evaluator = Evaluator()
    tree = evaluator.cook(graph, {"Object": ball(3)})
    assert cKDTree(tree.positions).query(evaluator.result("Scatter").positions)[0].max() < 1


@pytest.mark.parametrize(
    ("name", "height", "width", "source"),
    [
        ("ENGLISH_OAK", 2, None, None),
        ("ENGLISH_OAK", 18, 6, None),
        ("ENGLISH_OAK", 12, 4, ball(5)),
        ("NORWAY_SPRUCE", 8, 8, None),
        ("LOMBARDY_POPLAR", None, 1, None),
        ("HAZEL", 12, None, None),
        ("CHERRY", None, 5, ball(5)),
    ],
)
def test_it_grows_to_a_height_and_a_width_with_its_real_leaves(name, height, width, source):
    tree = grown(name, source, "Leaves", tree_height=height, crown_width=width)
    own_height, widths = size_of(tree)
    assert own_height == pytest.approx(height or own_height, rel=1e-4)
    assert not width or widths == pytest.approx([width] * 2, rel=0.1)
    real = presets.load(name).nodes["Leaves"].stage.size
    assert tree.foliage.sizes.max() == pytest.approx(real, rel=0.02)


def test_a_lower_tree_is_younger_unless_its_age_is_given():
    low, high, old = (grown(tree_height=h, age=a) for h, a in ((4, None), (9, None), (4, 80)))
    assert age_of(low) < 0.5 * age_of(high) and len(low) < 0.2 * len(high)
    assert age_of(old) == 80 and old.radii[0] > 1.5 * low.radii[0]
    assert size_of(old)[0] == pytest.approx(4)


def test_a_tree_of_a_given_size_meets_its_wall_at_that_size():
    wall = box((1, 30, 20), (-2, 0, 10))
    tree = grown(tree_height=12, crown_width=6, roles={"OBSTACLES": wall})
    assert -1.5 < tree.positions[:, 0].min() < -1 and size_of(tree)[0] == pytest.approx(
        12, rel=0.05
    )


def test_a_roof_that_keeps_a_tree_low_leaves_it_its_leaves():
    roof = {"OBSTACLES": box((30, 30, 0.3), (0, 0, 3.6))}
    natural, asked = (grown(age=14, tree_height=each, roles=roof) for each in (None, 6))
    assert size_of(asked)[0] < 3.5 and len(asked.foliage) > 0.5 * len(natural.foliage)


def test_the_cores_years_never_run_backward_and_come_to_an_end():
    for life in (Life(60), Life(8), Life(60, 150), Life(40, 20)):
        years = [life.years_grown(age) for age in range(1, 501)]
        assert (np.diff(years) >= 0).all() and years[: life.prime] == [*range(1, life.prime + 1)]
        assert years[-1] <= (1.8 if life.pruned_at else 1.4) * life.prime + 1


def test_an_old_tree_has_its_real_years_and_has_lost_boughs():
    mature, old = (grown("HAZEL", target="Leaves", age=age) for age in (40, 300))
    assert age_of(old) == 300 and (old.attributes["year"][old.foliage.nodes] == 299).all()
    assert (old.attributes["year"] >= old.attributes["year"][old.parents_or_self]).all()
    assert 0.4 * len(mature.foliage) < len(old.foliage) < 0.9 * len(mature.foliage)
    thick = [tree.attributes["dead"][tree.radii > 0.008].mean() for tree in (mature, old)]
    assert thick[1] > 1.5 * thick[0] and old.radii[0] > 1.4 * mature.radii[0]


def test_an_old_pollard_grows_back():
    cut, regrown = (grown("CHERRY", age=age, pruned_at=150) for age in (151, 160))
    assert len(regrown.foliage) > 3 * len(cut.foliage) > 0


@pytest.mark.parametrize(
    ("source", "values", "pinned"),
    [
        (None, {"age": 20, "tree_height": 2}, "336929550502 81d5c6517d49"),
        (box((2, 2, 2), 0), {"age": 25}, "a0925b63b620 87c7523b55a6"),
        (None, {"age": 90, "reach": 8}, "38729db3af50 17cdac472bc8"),
    ],
)
def test_a_graph_of_format_2_grows_the_tree_that_it_did(source, values, pinned):
    """The hashes are those that the release of that format gives."""
    stored = graph_json.dumps(presets.load("ENGLISH_OAK")).splitlines()
    added = ('"grows_to_size"', '"crown_width"', '"spread": 22')
    graph = graph_json.loads("".join(e for e in stored if not e.strip().startswith(added)))
    if source:
        fitting.fit(graph, source)
    graph.set("Years", **values)
    found = fingerprint(Evaluator().cook(graph, {"Object": source} if source else {}, "Years"))
    assert f"{found['positions']} {found['radii']}" == pinned


def test_sweep_bows_the_trunk_and_leaves_a_given_crown_in_its_place():
    straight, bowed = (grown("SCOTS_PINE", SHAPES["ring"], "Years", sweep=each) for each in (0, 3))
    moves = np.linalg.norm(bowed.positions - straight.positions, axis=1)
    assert moves.max() > 0.1 and moves[straight.tip_counts < 100].max() < 0.01
