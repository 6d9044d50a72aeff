"""Presets and the everyday buttons."""

import bpy
import numpy as np
import pytest

from sapwood.presets import ABOUT, BUILT, EXAMPLES, GROUPS, PRESETS, SPECIES
from tests.blender import artist
from tests.blender.artist import ball, bits, grow, in_world, nodes, ops, wait
from tools import extension

# The other species differ from these only in values, which tests/presets checks.
_PRESETS = [each for each in PRESETS if each not in SPECIES[12:] or each in ("LONDON_PLANE", "YEW")]
# test_levels.py and test_woodland.py have these.
_PRESETS = [each for each in _PRESETS if each not in (*BUILT, *GROUPS["Forest Floor"])]


@pytest.mark.parametrize("preset", _PRESETS)
def test_every_preset_has_a_thumbnail_and_a_shape_of_its_own(preset):
    ops.grow(preset=preset)
    plant = bpy.context.object
    assert plant.sapwood_preset == preset
    assert len(artist.tubes(plant).polygons) > 1000
    assert any(node.warning for node in nodes(plant)) == (preset == "SCAN")
    thumbnails = extension.module("editing.preset_library")._thumbnails
    assert tuple(thumbnails[ABOUT[preset].thumbnail.digest].image_size) == (128, 128)


@pytest.mark.parametrize(
    ("preset", "radius"),
    [
        (preset, radius)
        for preset in _PRESETS
        for radius in ([2] if preset in (*SPECIES, *GROUPS["Garden"]) else [0.025, 25])
        if preset not in GROUPS["Models"]
    ],
)
def test_every_preset_fills_the_artists_mesh(preset, radius):
    source = ball((radius, 0, 2 * radius), radius)
    offsets = in_world(grow(source, preset, 2000)) - source.location
    assert np.ptp(offsets[:, :2], axis=0) == pytest.approx([2 * radius] * 2, rel=0.3)
    assert np.median(np.linalg.norm(offsets, axis=1)) < 1.05 * radius


def test_switching_presets_keeps_the_source_and_the_root():
    source = ball()
    plant = grow(source)
    nodes(plant)["Root"].handle.location = (1, 0.5, 0)
    wait()
    plant.sapwood_preset = "BIRCH"
    wait()
    assert nodes(plant)["Colour"].marks > 0 and nodes(plant)["Object"].source == source
    np.testing.assert_allclose(in_world(plant)[0], (1, 0.5, 0), atol=1e-6)
    assert len(bpy.context.scene.objects) == 3


@pytest.mark.parametrize("name", ["Mine", "../Ärger/<b>.x"])
def test_an_own_preset_is_saved_used_and_deleted(name):
    plant = grow()
    nodes(plant)["Grow"].seed = 77
    wait()
    ops.save_preset(name=name)
    with pytest.raises(RuntimeError, match="already"):
        ops.save_preset(name=name)
    library = extension.module("editing.preset_library")
    (identifier,) = (item[0] for item in library.items() if item[1] == name)
    artist.select()
    ops.grow(preset=identifier)
    assert bits(bpy.context.object) == bits(plant)
    ops.delete_preset()
    assert len(library.items()) == len(PRESETS | EXAMPLES)


def test_new_seed_grows_another_plant_of_the_kind():
    plant = grow()
    before, size = bits(plant), np.ptp(artist.wood(plant), axis=0)
    ops.new_seed()
    assert bits(plant) != before
    assert np.ptp(artist.wood(plant), axis=0) == pytest.approx(size, rel=0.25)


@pytest.mark.parametrize("has_source", [False, True])
def test_variations_stand_side_by_side_and_differ(has_source):
    first = grow(ball() if has_source else None)
    before = bits(first)
    ops.variations(count=3)
    wait()
    plants = artist.plants()
    assert len({bits(each) for each in plants}) == len({p.sapwood.graph for p in plants}) == 4
    assert bits(first) == before
    steps = np.diff(sorted(in_world(each)[0, 0] for each in plants))
    assert steps.min() > np.ptp(artist.wood(first)[:, 0])


def test_freeze_keeps_the_geometry_until_it_is_turned_off():
    plant = grow()
    before = bits(plant)
    plant.data.sapwood.frozen = True
    nodes(plant)["Grow"].seed = 1
    ops.cook()
    with pytest.raises(RuntimeError, match="frozen"):
        ops.grow()
    assert bits(plant) == before
    plant.data.sapwood.frozen = False
    wait()
    assert bits(plant) != before


def test_a_hand_edit_freezes_the_plant_and_is_not_overwritten():
    plant = grow()
    plant.data.points[5].position.x += 1
    edited = bits(plant)
    nodes(plant)["Grow"].seed = 1
    wait()
    assert plant.data.sapwood.frozen and bits(plant) == edited
