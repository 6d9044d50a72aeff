"""Several hosts, several plants at once, linked variations, and the scene's units."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import bits, grow, in_world, nodes, ops, select, values, wait
from tools import props


@pytest.mark.parametrize("preset", ["IVY", "ENGLISH_IVY"])
def test_a_climber_covers_all_that_is_selected_and_follows_each(preset):
    walls = [props.block((1.5, 0.2, 1.5), (x, 0, 0.75)) for x in (0, 3, 6)]
    select(*walls)
    ops.grow(preset=preset)
    plant = bpy.context.object

    def shares():
        return np.histogram(in_world(plant)[:, 0], (-1, 1, 2, 4, 5, 7, 12))[0] / len(
            in_world(plant)
        )

    assert shares() == pytest.approx([1 / 3, 0, 1 / 3, 0, 1 / 3, 0], abs=0.2)
    walls[2].location.x += 4
    wait()
    assert shares()[4] == 0 and shares()[5] > 0.15
    select(walls[1])
    bpy.ops.object.delete()
    wait()
    assert shares()[2] == 0 and not artist.state(plant).error


def test_a_tree_still_fills_only_the_active_object():
    select(artist.ball((9, 0, 3)), artist.ball())
    ops.scatter(preset="OAK")
    assert nodes(bpy.context.object)["Object"].more_sources is None


def test_text_is_filled_letter_by_letter():
    bpy.ops.object.text_add()
    (text := bpy.context.object).data.body = "io"
    ops.grow(preset="LETTERS")
    assert len(set(values(bpy.context.object.data, "plant_id"))) == 3 and text.hide_render


def test_stay_inside_is_one_button():
    bpy.ops.mesh.primitive_torus_add(major_radius=3, minor_radius=0.8, location=(0, 0, 4))
    plant = grow(bpy.context.object)

    def in_the_hole():
        return np.sum(np.abs(np.hypot(*in_world(plant)[:, :2].T) - 1.4) < 0.5)

    before = in_the_hole()
    ops.stay_inside()
    assert in_the_hole() < before / 2 and "Stay Inside" in nodes(plant)


@pytest.mark.parametrize("preset", ["OAK", "HAZEL"])
def test_a_plant_has_its_real_size_in_a_centimetre_scene(preset):
    ops.grow(preset=preset)
    metres = np.ptp(in_world(bpy.context.object)[:, 2])
    select()
    bpy.context.scene.unit_settings.scale_length = 0.01
    ops.grow(preset=preset)
    assert np.ptp(in_world(bpy.context.object)[:, 2]) == pytest.approx(100 * metres, rel=0.1)


def test_scale_shows_the_miniature_and_overrides_it():
    select(props.block((0.2, 0.1, 0.2), (0, 0, 0.1)))
    ops.grow(preset="ENGLISH_IVY")
    source = nodes(plant := bpy.context.object)["Object"]
    assert source.auto_scale and source.scale == pytest.approx(0.3)
    before = values(plant.data.sapwood.instances.data, "leaf_size").max()
    source.scale = 0.15
    wait()
    after = values(plant.data.sapwood.instances.data, "leaf_size").max()
    assert not source.auto_scale and after == pytest.approx(before / 2, rel=0.1)


def test_buttons_act_on_the_selection(tmp_path):
    *chosen, other = plants = [grow(count=100) for _ in range(3)]
    before = list(map(bits, plants))
    select(*chosen)
    ops.new_seed()
    assert [bits(p) != old for p, old in zip(plants, before, strict=True)] == [True, True, False]
    ops.grow(preset="BUSH")
    assert [each.sapwood_preset for each in plants] == ["BUSH", "BUSH", "OAK"]
    ops.export(filepath=str(tmp_path / "a.glb"), budgets=(300, 200, 100), texture_size="256")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a_Oak.glb", "a_Oak_001.glb"]
    ops.make_mesh(triangles=500)
    assert {each.name for each in bpy.context.selected_objects} == {"Oak Mesh", "Oak.001 Mesh"}
    assert f"{other.name} Mesh" not in bpy.data.objects


def test_a_value_goes_to_all_selected_only_when_that_is_ticked():
    first, second, other = (grow(preset=each, count=100) for each in ("OAK", "BIRCH", "OAK"))
    select(first, second)
    nodes(first)["Leaves"].leaf_color = (1, 0, 0)
    assert nodes(second)["Leaves"].leaf_color[0] < 1
    bpy.context.scene.sapwood_change_all = True
    before = bits(second)
    nodes(first)["Leaves"].leaf_color = (0, 0, 1)
    nodes(first)["Grow"].step = 0.3
    nodes(first)["Root"].position = (1, 0, 0)
    first.sapwood.wind = True
    wait()
    assert nodes(second)["Leaves"].leaf_color[:] == (0, 0, 1) and bits(second) != before
    assert not nodes(second)["Grow"].auto_step and nodes(second)["Root"].position[0] == 0
    assert nodes(other)["Leaves"].leaf_color[2] < 1
    assert second.sapwood.wind and not other.sapwood.wind
    nodes(second)["Grow"].seed, seed = 5, 5
    nodes(other)["Grow"].seed = 9
    assert nodes(first)["Grow"].seed == seed


def young_trees():
    ops.scatter(preset="ENGLISH_OAK")
    nodes(first := bpy.context.object)["Years"].age = 12
    ops.grow()
    ops.variations(count=2, linked=True, age_range=0.4)
    return first, *(each for each in artist.plants() if each != first)


def test_linked_variations_share_one_graph_and_keep_their_own_seed_and_age(tmp_path):
    plants = young_trees()
    assert len({each.sapwood.graph for each in plants}) == 1 and len(set(map(bits, plants))) == 3
    assert [values(each.data, "year").max() + 1 for each in plants] == [12, 14, 10]
    artist.reopen(tmp_path / "a.blend")
    first, second, third = plants = artist.plants()
    shapes = [artist.wood(each).tobytes() for each in plants]
    nodes(first)["Leaves"].leaf_color = nodes(first)["Leaves"].second_color = (1, 0, 0)
    wait()
    assert [artist.wood(each).tobytes() for each in plants] == shapes
    assert all(values(p.data.sapwood.instances.data, "tint")[0, 0] == 1 for p in plants)

    select(first)
    ops.new_seed()
    third.data.sapwood.age = 8
    wait()
    assert [artist.wood(p).tobytes() == old for p, old in zip(plants, shapes, strict=True)] == [
        False,
        True,
        False,
    ]
    select(second)
    ops.unlink_variation()
    assert (
        second.sapwood.graph != first.sapwood.graph and artist.wood(second).tobytes() == shapes[1]
    )


def test_variations_outlive_the_plant_that_they_came_from():
    first, second, third = young_trees()
    bpy.data.objects.remove(first)
    before = bits(second), bits(third)
    nodes(second)["Leaves"].size *= 2
    wait()
    assert second.sapwood.graph == third.sapwood.graph
    assert bits(second) != before[0] and bits(third) != before[1]


def test_refit_follows_a_built_in_crown():
    plant = grow()
    source, size = nodes(plant)["Object"], nodes(plant)["Leaves"].size
    source.crown_size = wanted = tuple(each / 4 for each in source.crown_size)
    ops.refit()
    assert nodes(plant)["Leaves"].size == pytest.approx(size / 4, rel=0.01)
    assert source.crown_size[:] == pytest.approx(wanted)
