"""The beams' rates and bends, against closed forms and a calculation of their own."""

import functools

import numpy as np
import pytest

from sapwood import Evaluator, Skeleton, presets
from sapwood.meshing.instances import separate
from sapwood.meshing.limbs import Limbs
from sapwood.wind import loads
from sapwood.wind.beams import Beams
from sapwood.wind.bones import bones_of

MODULUS, DENSITY, DAMPING = 9e9, 900, 0.08


@functools.cache
def grown(preset, age, season=0.5):
    graph = presets.load(preset)
    graph.set("Years", age=age)
    graph.set("Leaves", season=season)
    return Evaluator().cook(graph)


def beams_of(tree, metre=1):
    stored = separate(tree)
    carried = loads.of_stored(stored, stored.limbs.points["point_id"])
    return Beams(Limbs.of(stored.limbs), carried, metre)


def pole(length, radius, way=1):
    positions = np.outer(np.linspace(0, way * length, 101), (0, 0, 1))
    return Skeleton(positions, np.arange(101) - 1, np.full(101, radius), np.arange(101))


@pytest.mark.parametrize("metre", [1, 100])
def test_a_pole_has_a_cantilevers_rate(metre):
    wanted = 1.8751**2 / (2 * np.pi * 8**2) * (MODULUS * 0.05**2 / 4 / DENSITY) ** 0.5
    assert beams_of(pole(8 * metre, 0.05 * metre), metre).rates[0] == pytest.approx(wanted, 0.03)


def test_a_hanging_whip_swings_as_a_chain_does():
    wanted = 2.4048 / 2 * (9.81 / 4) ** 0.5 / (2 * np.pi)
    assert beams_of(pole(4, 0.0005, -1)).rates[0] == pytest.approx(wanted, 0.25)


def main_rate(tree):
    """Of the whole skeleton as a frame of bare wood, with a mass at every node. Lanczos' method
    gives the modes that a push sideways excites, and this is where they together answer most."""
    places, radii = tree.positions.astype(float), tree.radii.astype(float)
    middles, lengths = places - tree.segments / 2, tree.segment_lengths * ~tree.is_bare
    masses = DENSITY * np.pi * radii**2 * lengths
    softness = (lengths / (MODULUS * np.pi / 4 * radii**4))[:, None]
    roots = np.sqrt(masses)[:, None]

    def summed(values):
        return np.column_stack([tree.sum_beyond(each) for each in values.T])

    def moved(vector):
        forces = roots * vector.reshape(-1, 3)
        turns = softness * (summed(np.cross(places, forces)) - np.cross(middles, summed(forces)))
        shifts = np.cross(tree.sum_from_root(turns), places)
        return (roots * (shifts - tree.sum_from_root(np.cross(turns, middles)))).ravel()

    push = (roots * np.outer(places[:, 2] - places[0, 2], (1, 1, 0))).ravel()
    basis, images = [push / np.linalg.norm(push)], []
    for _ in range(24):
        images.append(rest := moved(basis[-1]))
        for _ in range(2):
            rest = rest - (np.array(basis) @ rest) @ basis
        basis.append(rest / np.linalg.norm(rest))
    periods, modes = np.linalg.eigh(np.array(basis[:-1]) @ np.transpose(images))
    rates = np.geomspace(0.1, 6, 600)
    ratios = 2 * np.pi * rates[:, None] * np.sqrt(np.abs(periods))
    answers = np.abs((modes[0] ** 2 / (1 - ratios**2 + 2j * DAMPING * ratios)).sum(axis=1))
    return rates[answers.argmax()]


@pytest.mark.parametrize("age", [10, 20, 35])
@pytest.mark.parametrize("preset", ["ENGLISH_OAK", "BEECH", "NORWAY_SPRUCE", "SCOTS_PINE"])
def test_a_trunk_has_the_rate_of_its_main_mode(preset, age):
    tree = grown(preset, age)
    assert beams_of(tree).rates[0] == pytest.approx(main_rate(tree), rel=0.25)


def test_a_bare_tree_bends_less_and_keeps_its_rates_and_its_joints():
    leafy, bare = (beams_of(grown("ENGLISH_OAK", 20, season)) for season in (0.5, 1))
    assert 0 < bare.lean < leafy.lean / 2
    np.testing.assert_allclose(bare.rates, leafy.rates, 1e-6)
    assert np.array_equal(bones_of(bare, 200).joints, bones_of(leafy, 200).joints)


def test_a_walk_holds_a_bone_and_those_before_it():
    bones = bones_of(beams_of(grown("ENGLISH_OAK", 20)), 60)
    entries, exits = bones.walk()
    assert sorted([*entries, *exits]) == list(range(120))
    for bone in range(60):
        chain = [bone]
        while chain[-1]:
            chain.append(bones.parents[chain[-1]])
        assert {*np.flatnonzero((entries <= entries[bone]) & (exits > entries[bone]))} == {*chain}
