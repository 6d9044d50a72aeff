import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, grow, nodes, ops, select, set_input, values, wait
from tests.blender.test_lifecycle import disabled
from tests.blender.test_wind import blow, species


def shown(plant):
    """The wood's vertices and thickness, and the moments of the vertices of all its instances."""
    wood, moments, known = artist.tubes(plant), np.zeros((4, 4)), {}
    for each in artist.instances(plant):
        if each.object.type == "MESH" and len((mesh := each.object.data).vertices):
            if (key := mesh.as_pointer()) not in known:
                points = np.pad(values(mesh, "position"), ((0, 0), (0, 1)), constant_values=1)
                known[key] = points.T.astype(float) @ points
            is_wood = len(mesh.vertices) == len(wood.vertices)
            moments += 0 if is_wood else (own := np.array(each.matrix_world)) @ known[key] @ own.T
    return values(wood, "position"), values(wood, "thickness"), moments


def uncached(plant):
    artist.skin_anew(plant)
    assert plant.data.sapwood.skin_cache is None
    return shown(plant)


def is_cached(plant):
    """By a mark on the cache's own curves."""
    copy = plant.data.sapwood.skin_cache.data
    if ".mark" not in copy.attributes:
        copy.attributes.new(".mark", "FLOAT", "POINT")
        copy.update_tag()
    return ".mark" in artist.tubes(plant).attributes


@pytest.mark.parametrize(
    ("preset", "season"),
    [("ENGLISH_OAK", 0.5), ("CHERRY", 0.22), ("BEECH", 1), ("NORWAY_SPRUCE", 0.5), ("FERN", None)],
)
def test_a_cached_skin_shows_what_one_made_anew_does(preset, season):
    if season:
        plant = species(preset, 32, season)
        assert plant.data.sapwood.spray_wood.data.vertices
    else:
        ops.grow(preset=preset)
        plant = bpy.context.object
    still = shown(plant)[2]
    blow(plant, Wind_Speed=14.0)
    bpy.context.scene.frame_set(37)
    assert is_cached(plant)
    (wood, radii, moments), (true_wood, _, true_moments) = shown(plant), uncached(plant)
    assert np.abs(moments - true_moments).max() < 1e-3 * np.abs(moments - still).max()
    # Its rings are moved, and not turned.
    assert (np.linalg.norm(wood - true_wood, axis=1) <= 2 * radii + 1e-5).all()
    assert np.linalg.norm(wood - true_wood, axis=1).mean() < 0.3 * radii.mean()


def fatten(plant):
    plant.data.attributes["radius"].data[5].value *= 2


def pull(plant):
    plant.data.attributes["position"].data[5].vector.x += 0.1


@pytest.mark.parametrize(
    "change",
    [
        fatten,
        pull,
        lambda plant: set_input(plant, "Growth", 0.9),
        lambda plant: set_input(plant, "Viewport Sides", 5),
        lambda plant: set_input(plant, "Viewport Leaves", 0.9),
    ],
)
def test_the_skin_itself_notices_a_cache_that_is_stale(change, tmp_path):
    blow(grow(ball(), count=400))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        plant, holder = (e for e in bpy.data.objects if e.type == "CURVES")
        holder.data.attributes.new(".mark", "FLOAT", "POINT")
        holder.data.update_tag()
        assert ".mark" in artist.tubes(plant).attributes
        change(plant)
        plant.data.update_tag()
        assert ".mark" not in artist.tubes(plant).attributes


def test_it_follows_cooks_and_settings_and_goes_with_the_wind():
    blow(plant := species())
    counts = len(bpy.data.objects), len(bpy.data.hair_curves)
    nodes(plant)["Colour"].trunk_color = (1, 0, 0)
    set_input(plant, "Viewport Sides", 5)
    wait()
    assert is_cached(plant) and counts == (len(bpy.data.objects), len(bpy.data.hair_curves))
    tints = values(artist.tubes(plant), "tint")
    assert tints[:, 0].max() > 0.9
    plant.sapwood.wind = False
    np.testing.assert_array_equal(values(artist.tubes(plant), "tint"), tints)
    assert len(bpy.data.hair_curves) == 1 and plant.data.sapwood.skin_cache is None


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_keeps_its_own_settings(linked):
    blow(plant := species())
    before = shown(plant)[0]
    select(plant)
    bpy.ops.object.duplicate(linked=linked)
    set_input(copy := bpy.context.object, "Viewport Sides", 12)
    if not linked:
        ops.new_seed()
    wait()
    np.testing.assert_array_equal(shown(plant)[0], before)
    assert is_cached(plant) and is_cached(copy) != linked and len(shown(copy)[0]) != len(before)


def test_a_colour_that_is_set_by_hand_shows():
    blow(plant := species())
    plant.data.attributes["tint"].data.foreach_set("color", [1, 0, 0, 1] * len(plant.data.points))
    plant.data.update_tag()
    wait()
    assert np.allclose(values(artist.tubes(plant), "tint"), (1, 0, 0, 1)) and is_cached(plant)


def test_a_part_that_is_split_off_has_none():
    ops.grow(preset="BAMBOO")
    blow(bpy.context.object)
    ops.split_plants()
    parts = [e for e in bpy.context.scene.objects if e.type == "CURVES" and not e.sapwood.graph]
    assert parts and not any(each.data.sapwood.skin_cache for each in parts)
