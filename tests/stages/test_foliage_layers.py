"""Twigs, blossom, fruit and fallen leaves."""

import numpy as np
import pytest

from sapwood import Evaluator, meshing, presets, stages, wiring
from sapwood.geometry.rotations import rotated
from sapwood.meshing.leaf_meshes import leaf_mesh
from sapwood.meshing.leaves import Form
from sapwood.meshing.plant_parts import Tissue
from sapwood.meshing.settings import Settings
from sapwood.meshing.whole_plant import WholePlant
from sapwood.skeleton.foliage import LeafForm
from sapwood.skeleton.layers import BLOSSOMS, FALLEN, FRUITS, TWIGS, Layer, layer_of, variants_of
from tests.plants import assert_whole, oak, run
from tests.stages.test_buttresses import terrain


def cherry(season, ground=None, **settings):
    graph = presets.load("CHERRY")
    graph.set("Years", age=15)
    graph.set("Leaves", season=season)
    for name, values in settings.items():
        graph.set(name, **values)
    tree = Evaluator().cook(graph, {wiring.direct(graph, "GROUND")[0]: ground} if ground else {})
    assert_whole(tree)
    return tree


def layers_of(tree):
    return np.array([layer_of(each.shape) for each in tree.foliage.forms])[
        tree.foliage.form_indices
    ]


def of_layer(tree, layer):
    return tree.foliage.subset(np.flatnonzero(layers_of(tree) == layer))


def area(form, is_simple):
    return Form.built_in(form, is_simple).area


SPRIGS = ("BROAD", "LOBED", "NARROW", "NEEDLES", "IVY")
MODELLED = (*TWIGS, *BLOSSOMS, *FRUITS, *(FALLEN + name for name in (*SPRIGS, *TWIGS)))


@pytest.mark.parametrize("shape", [*SPRIGS, *(f.shape for n in MODELLED for f in variants_of(n))])
def test_every_form_is_light_and_has_no_empty_face(shape):
    for is_simple, most in ((False, 1600), (True, 90)):
        form = Form.built_in(LeafForm(shape, 8), is_simple)
        assert 0 < len(form) <= most and np.abs(form.corners).max() < 6
        assert np.linalg.norm(form.normals, axis=1).min() > 0


@pytest.mark.parametrize("species", TWIGS)
def test_a_twig_has_wood_and_variants_and_its_simple_form_casts_as_much_shade(species):
    forms = variants_of(species, 6)
    assert len({leaf_mesh(form).corners.tobytes() for form in forms}) == 3
    assert Tissue.WOOD in leaf_mesh(forms[0]).uvs[:, 1]
    assert 0.45 < area(forms[0], True) / area(forms[0], False) < 1.5


def test_a_leaf_faces_up_and_is_curled():
    leaf = Form.built_in(LeafForm("OAK", 1), False)
    normals = leaf.normals[leaf.uvs[::3, 1] >= 0]
    assert (normals[:, 2] > 0).all() and np.ptp(leaf.corners[:, 2]) > 0.05


def test_the_oak_has_300_000_leaves_on_a_ninth_as_many_instances():
    leaves = Evaluator().cook(presets.load("ENGLISH_OAK"), target="Leaves").foliage
    assert len(leaves) * leaves.forms[0].leaves > 300_000 and leaves.forms[0].leaves == 9
    assert np.bincount(leaves.form_indices) / len(leaves) == pytest.approx([1 / 3] * 3, abs=0.02)


@pytest.mark.parametrize(
    ("season", "expected"),
    [
        (0, set()),
        (0.15, {Layer.LEAVES, Layer.BLOSSOM}),
        (0.5, {Layer.LEAVES, Layer.FRUIT}),
        (0.65, {Layer.LEAVES}),
        (0.88, {Layer.LEAVES, Layer.FALLEN}),
        (1, set()),
    ],
)
def test_the_layers_follow_the_season(season, expected):
    assert set(layers_of(cherry(season))) == expected


def test_fruit_swells_and_ripens_where_it_hangs():
    young, ripe = (of_layer(cherry(season), Layer.FRUIT) for season in (0.37, 0.52))
    assert np.array_equal(young.positions, ripe.positions) and (young.sizes < ripe.sizes).all()
    assert (young.colors[:, 1] > young.colors[:, 0]).all()
    assert (ripe.colors[:, 0] > 3 * ripe.colors[:, 1]).all()
    assert rotated(ripe.rotations, np.array([0, 1, 0]))[:, 2].mean() < -0.8


@pytest.mark.parametrize(("start", "end"), [(0, 0), (0.8, 0.3)])
def test_fruit_can_stay_through_the_winter(start, end):
    assert set(layers_of(cherry(1, Fruit={"start": start, "end": end}))) == {Layer.FRUIT}


def test_fallen_leaves_lie_on_the_ground_and_do_not_sway():
    tree = cherry(0.93, terrain(lambda x, y: 0.4 * x))
    fallen = of_layer(tree, Layer.FALLEN)
    heights = fallen.positions[:, 2] - 0.4 * fallen.positions[:, 0]
    assert len(fallen) > 500 and heights.min() > 0 and heights.max() < 0.03
    normal = rotated(fallen.rotations, np.array([0, 0, 1])).mean(axis=0)
    assert normal[0] / normal[2] == pytest.approx(-0.4, abs=0.05)
    leaves = meshing.models(WholePlant.of(tree), Settings())[0].leaves
    assert np.sum(leaves.gives == 0) > 4 * len(fallen)


def test_some_litter_can_last_all_year_and_litter_needs_leaves_on_shoots():
    assert Layer.FALLEN in layers_of(cherry(0.5, Litter={"lasting": 0.2}))
    context = stages.Context()
    assert stages.Litter().run(context, oak()) is oak() and "Shoots" in context.warnings[0]


def test_an_own_form_replaces_only_its_layer():
    tree = cherry(0.5)
    own = Form(np.eye(3, dtype="f"), np.zeros((3, 2), "f"), np.array([7], "i"), Layer.FRUIT)
    materials = meshing.models(WholePlant.of(tree), Settings(), [own])[0].leaves.materials
    assert np.sum(materials == 7) == len(of_layer(tree, Layer.FRUIT)) and 1 in materials


def test_with_no_season_a_plant_is_in_flower_and_in_fruit():
    tree = run(stages.Fruit(), run(stages.Blossom(), oak()))
    assert set(layers_of(tree)) == {Layer.LEAVES, Layer.BLOSSOM, Layer.FRUIT}


def test_roots_do_not_move_the_blossom():
    few, many = (cherry(0.15, Buttresses={"count": n, "reach": 3 * n + 1}) for n in (0, 30))
    assert np.array_equal(few.foliage.positions, many.foliage.positions)
