"""Obstacles, cuts, guides and several roots."""

import bpy
import numpy as np
import pytest

from sapwood.presets import GROUPS, PRESETS, SPECIES
from tests.blender import artist
from tests.blender.artist import ball, bits, grow, in_world, nodes, ops, select, wait
from tests.blender.inspection import attractors, crossings, distances, gaps
from tools import props, studio


def direct(plant, role, *objects):
    select(plant, *objects)
    assert ops.direct(role=role) == {"FINISHED"}
    wait()
    assert artist.state(plant).error is None


def wall(x=1.5):
    """It stands in the built-in oak's crown."""
    return props.block((0.3, 5, 6), (x, 0, 3))


def collection_of(*objects):
    collection = bpy.data.collections.new("Things")
    for each in objects:
        collection.objects.link(each)
    return collection


def test_branches_go_round_an_obstacle_and_keep_clear_after_every_stage():
    plant, obstacle = grow(count=2500), wall()
    assert crossings(plant, obstacle) > 5
    direct(plant, "OBSTACLES", obstacle)
    assert crossings(plant, obstacle) == 0
    clearance = nodes(plant)["Avoid"].clearance
    assert np.mean(distances(in_world(plant), obstacle) > 0.9 * clearance) > 0.995
    points = attractors(plant)
    behind = points[(points[:, 0] > 2.2) & (np.abs(points[:, 1]) < 2.5) & (points[:, 2] < 6)]
    assert len(behind) > 50 and np.mean(gaps(behind, in_world(plant)) < 0.8) > 0.9
    nodes(plant)["Smooth"].decimate, nodes(plant)["Smooth"].subdivide = 5, 3
    nodes(plant)["Gnarl"].amount, nodes(plant)["Droop"].amount = 2, 0.9
    wait()
    assert crossings(plant, obstacle) == 0


# Beds of grass and fern have hardly any wood, so tests/presets checks their leaves.
_LOW = {*GROUPS["Palms and Grasses"], *GROUPS["Forest Floor"], "LAVENDER", "BOX"} - {"BAMBOO"}
_LEFT_OUT = {*SPECIES[1:-1], *_LOW}


@pytest.mark.parametrize("preset", [each for each in PRESETS if each not in _LEFT_OUT])
def test_every_preset_keeps_its_obstacles_and_cutters(preset):
    plant = grow(ball())
    obstacle, cutter = props.block((0.2, 2, 2), (0.8, 0, 3)), props.block((1, 1, 9), (-1.5, 1, 3))
    direct(plant, "OBSTACLES", obstacle)
    direct(plant, "CUTTERS", cutter)
    nodes(plant)["Avoid"].clearance = 0.125
    ops.grow(preset=preset)
    assert nodes(plant)["Obstacles"].object == obstacle
    assert nodes(plant)["Avoid"].clearance == 0.125
    assert len(in_world(plant)) > 100
    assert crossings(plant, obstacle) == crossings(plant, cutter) == 0


def test_a_collection_is_live_and_what_has_no_faces_is_skipped():
    plant, first, second = grow(source := ball((0, 0, 5), 3), count=1500), wall(), wall(-1.5)
    others = [artist.add("Empty"), artist.add("Sun", bpy.data.lights.new("Sun", "SUN"))]
    others += [props.stroke([(0, 0, 0), (1, 1, 5)]), artist.bare_vertices([(0, 0, 4)])]
    direct(plant, "OBSTACLES")
    untouched = bits(plant)
    nodes(plant)["Obstacles"].collection = things = collection_of(plant, source, *others)
    wait()
    assert bits(plant) == untouched and not artist.state(plant).error
    things.objects.link(first)
    wait()
    assert crossings(plant, first) == 0 < crossings(plant, second)
    things.objects.link(second)
    first.location.x = 0.9
    first.data.vertices[0].co.y -= 1
    first.data.update()
    wait()
    assert crossings(plant, first) == crossings(plant, second) == 0
    bpy.data.batch_remove([first, second])
    wait()
    assert bits(plant) == untouched


def test_a_hidden_obstacle_counts_also_after_the_file_is_opened_again(tmp_path):
    plant, obstacle = grow(count=1500), wall()
    direct(plant, "OBSTACLES", obstacle)
    obstacle.hide_viewport, before = True, bits(plant)
    artist.reopen(tmp_path / "wall.blend")
    assert artist.regrown_bits(artist.plants()[0]) == before


def test_a_moved_plant_stays_itself_until_it_is_told_to_grow_here():
    bpy.context.scene.cursor.location = (10, 0, 0)
    plant, obstacle = grow(count=1500), wall(11.5)
    direct(plant, "OBSTACLES", obstacle)
    before = bits(plant)
    plant.location.x, plant.rotation_euler.z = 13, 1
    ops.grow()
    assert bits(plant) == before and crossings(plant, obstacle) > 0
    ops.grow_here()
    assert crossings(plant, obstacle) == 0


def test_an_obstacle_that_moves_with_the_source_does_not_regrow_the_plant():
    plant, obstacle = grow(source := ball()), props.block((0.2, 2, 2), (0.8, 0, 3))
    obstacle.parent, obstacle.matrix_parent_inverse = source, source.matrix_world.inverted()
    direct(plant, "OBSTACLES", obstacle)
    stamp = plant.data.sapwood.stamp
    source.location.x, source.rotation_euler.z = 5, 1
    wait()
    assert plant.data.sapwood.stamp == stamp and crossings(plant, obstacle) == 0


def test_ivy_creeps_round_an_obstacle_on_its_wall():
    plant = grow(host := props.block((5, 0.3, 3), (0, 0, 1.5)), "IVY", 3000)
    sign = props.block((2, 0.5, 0.8), (0, -0.2, 1))
    direct(plant, "OBSTACLES", sign)
    assert crossings(plant, sign) == crossings(plant, host) == 0
    x, y, z = in_world(plant).T
    assert np.sum((np.abs(x) < 0.8) & (y < 0) & (z > 1.6)) > 20


def test_a_root_inside_an_obstacle_is_named():
    plant = grow()
    select(plant, props.block((2, 2, 2), (0, 0, 0)))
    ops.direct(role="OBSTACLES")
    assert "root is inside an obstacle" in nodes(plant)["Avoid"].error


def test_a_cut_removes_all_beyond_it_leaves_the_rest_and_lasts():
    plant = grow(count=2000)
    whole = in_world(plant)
    bpy.ops.mesh.primitive_plane_add(size=30, location=(1.5, 0, 0), rotation=(0, np.pi / 2, 0))
    direct(plant, "CUTTERS", bpy.context.object)
    left = in_world(plant)
    assert left[:, 0].max() < 1.5 < whole[:, 0].max() and gaps(left, whole).max() == 0
    assert len(left) > 0.8 * np.sum(whole[:, 0] < 1.5)
    nodes(plant)["Gnarl"].amount = 1.5
    ops.new_seed()
    assert in_world(plant)[:, 0].max() < 1.5


@pytest.mark.parametrize("bevel", [0, 0.1])
def test_growth_carries_on_from_drawn_limbs_which_stay_as_drawn(bevel):
    trunk, limb = (
        [(1, 0, 0), (2, 0, 2), (0, 0, 4), (0, 0, 7)],
        [(-4, 0, 4), (-2, 0, 3), (0.1, 0, 3.9)],
    )
    plant, drawn = grow(count=1500), props.stroke(trunk, limb)
    drawn.data.bevel_depth = bevel
    direct(plant, "GUIDES", drawn)
    wood, grown = in_world(plant), artist.state(plant).result()
    assert gaps(trunk + limb, wood).max() < 1e-5
    np.testing.assert_allclose(grown.positions[grown.parents < 0], [trunk[0]], atol=1e-5)
    assert np.mean(grown.reached_by >= 0) > 0.99 and len(wood) > 1500
    drawn.data.splines[1].bezier_points[0].co.y = 2
    wait()
    assert gaps([(-4, 2, 4)], in_world(plant)) < 1e-5


def roots_of(plant):
    return in_world(plant)[
        artist.values(plant.data, "root_distance")[: len(artist.wood(plant))] == 0
    ]


def by_plant(plant):
    wood = in_world(plant)
    sizes = [curve.points_length for curve in plant.data.curves]
    ids = np.repeat(artist.values(plant.data, "plant_id"), sizes)
    return [wood[ids == each] for each in np.unique(ids)]


SPOTS = [(-3, 0, 0), (0, 1, 0), (3, -1, 0)]


def grove():
    return grow(props.block((10, 5, 3), (0, 0, 3.5)), count=2500)


def markers():
    empties = [artist.add("Marker") for _ in SPOTS]
    for empty, spot in zip(empties, SPOTS, strict=True):
        empty.location = spot
    return empties


@pytest.mark.parametrize("places", [markers, lambda: [artist.bare_vertices(SPOTS)]])
def test_several_roots_share_the_crown_and_keep_a_gap(places):
    plant = grove()
    direct(plant, "ROOTS", *places())
    assert gaps(SPOTS, roots_of(plant)).max() < 1e-5
    for name in ("Smooth", "Gnarl", "Droop"):
        nodes(plant)[name].mute = True
    for gap in (0, 0.75):
        nodes(plant)["Grow"].gap = gap
        wait()
        left, middle, right = by_plant(plant)
        assert min(map(len, (left, middle, right))) > 400
        nearest = gaps(middle, np.vstack([left, right])).min()
        assert nearest >= 0.75 if gap else nearest < 0.5


def test_roots_scattered_on_a_terrain_stand_on_it_under_the_crown():
    plant = grove()
    bpy.ops.mesh.primitive_plane_add(size=500, rotation=(0.1, 0.2, 0))
    direct(plant, "ROOTS", terrain := bpy.context.object)
    roots = np.unique(roots_of(plant), axis=0)
    assert len(roots) == 5 and distances(roots, terrain).max() < 1e-3
    assert (np.abs(roots[:, :2]) < (5, 2.5)).all()


def test_plants_split_into_objects_that_look_the_same():
    plant = grove()
    direct(plant, "ROOTS", *markers())
    before, leaves = by_plant(plant), len(artist.leaves(plant))
    ops.split_plants()
    parts = [each for each in artist.plants() if each != plant]
    assert plant.hide_render and sum(len(artist.leaves(each)) for each in parts) == leaves
    for part, wood, spot in zip(parts, before, SPOTS, strict=True):
        np.testing.assert_allclose(in_world(part), wood, atol=1e-5)
        np.testing.assert_allclose(part.matrix_world.translation, spot, atol=1e-5)
        assert part.data.materials[:] == plant.data.materials[:] and artist.tubes(part)


def test_picks_that_a_preset_cannot_use_wait_for_one_that_can():
    plant, drawn = grow(ball()), props.stroke([(1, 0, 0), (0, 0, 3)])
    direct(plant, "GUIDES", drawn)
    ops.grow(preset="FLOW_TREE")
    ops.grow(preset="BIRCH")
    assert gaps([(1, 0, 0)], roots_of(plant)) < 1e-5


@pytest.mark.parametrize("role", ["OBSTACLES", "GUIDES", "ROOTS", "CUTTERS"])
def test_a_plant_that_is_moved_with_what_directs_it_stays_itself(role, tmp_path):
    plant = grow()
    direct(plant, role, props.stroke([(1, 0, 0), (0, 0, 4)]) if role == "GUIDES" else wall())
    before = artist.wood(plant)
    artist.reopen(tmp_path / "scene.blend")
    (plant,) = artist.plants()
    for _ in range(2):
        for each in bpy.context.scene.objects:
            each.location.x += 32 * (each.parent is None)
        wait()
        ops.cook()
        np.testing.assert_allclose(artist.wood(plant), before, atol=1e-4)


def test_obstacles_that_were_picked_together_can_be_deleted():
    plant = grow()
    free, walls = bits(plant), (wall(), wall(-1.5))
    direct(plant, "OBSTACLES", *walls)
    assert bits(plant) != free
    select(*walls)
    bpy.ops.object.delete()
    wait()
    assert bits(plant) == free and not nodes(plant)["Obstacles"].collection.objects


def test_picked_objects_come_along_when_the_plant_is_appended(tmp_path):
    direct(plant := grow(), "OBSTACLES", wall(), wall(-1.5))
    before = bits(plant)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "oak.blend"))
    studio.empty_scene()
    bpy.ops.wm.append(directory=f"{tmp_path}/oak.blend/Object/", filename="Oak")
    assert artist.regrown_bits(artist.plants()[0]) == before
