"""Wiring values, ramps and Vary By."""

import bpy
import numpy as np
import pytest

from sapwood.fields import ramps
from sapwood.presets import EXAMPLES
from tests.blender import artist
from tests.blender.artist import bits, grow, link, new, nodes, ops, regrown_bits, wait, wood
from tools import extension, props


@pytest.fixture
def plant():
    return grow(count=300)


def curve_of(node):
    return node.widgets.nodes["curve"].mapping


def drag(node, index, place):
    """As the widget does: it also tags the tree that holds it."""
    curve_of(node).curves[0].points[index].location = place
    curve_of(node).update()
    node.widgets.update_tag()
    wait()


def test_a_wired_constant_gives_the_bits_of_the_typed_value(plant):
    new(plant, "Constant", "Constant", value=0.75)
    before, wire = bits(plant), link(plant, "Constant", "Droop", "Droop")
    wait()
    wired = bits(plant)
    plant.sapwood.graph.links.remove(wire)
    nodes(plant)["Droop"].amount = 0.75
    wait()
    assert before != wired == bits(plant)


def test_vary_by_starts_level_follows_its_curve_and_can_be_taken_back(plant):
    before, names = wood(plant), set(nodes(plant).keys())
    ops.vary(node="Droop", parameter="amount", attribute="height")
    wait()
    np.testing.assert_allclose(wood(plant), before, atol=1e-4)
    drag(nodes(plant)["Droop Ramp"], 1, (1, 1))
    assert wood(plant)[:, 2].mean() < before[:, 2].mean() - 0.05
    assert bits(plant) == regrown_bits(plant)
    ops.vary(node="Droop", parameter="amount", attribute="radius")
    assert len(nodes(plant)) == len(names) + 2
    ops.stop_varying(node="Droop", parameter="amount")
    wait()
    assert set(nodes(plant).keys()) == names and np.array_equal(wood(plant), before)


def test_ramps_are_saved_exported_and_not_shared_by_copies(plant, tmp_path):
    ops.vary(node="Leaves", parameter="size")
    ops.vary(node="Leaves", parameter="leaf_color")
    color, size = (each for each in sorted(nodes(plant).keys()) if each.endswith("Ramp"))
    curve_of(nodes(plant)[size]).curves[0].points.new(0.3, 0.9).handle_type = "VECTOR"
    nodes(plant)[color].widgets.nodes["gradient"].color_ramp.elements.new(0.6).color = (1, 0, 0, 1)
    drag(nodes(plant)[size], 0, (0, 0.1))
    wanted, name = bits(plant), plant.name
    ops.export_graph(filepath=str(tmp_path / "graph.json"))
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    wait()
    drag(nodes(copy)[size], 0, (0, 0.8))
    assert bits(copy) != wanted == regrown_bits(plant)
    artist.select(copy)
    ops.import_graph(filepath=str(tmp_path / "graph.json"))
    assert bits(copy) == wanted
    artist.reopen(tmp_path / "ramps.blend")
    artist.select(bpy.data.objects[name])
    assert regrown_bits(bpy.context.object) == wanted


def test_the_curve_is_the_one_that_blender_draws(plant):
    node, random = new(plant, "Ramp", "Ramp"), np.random.default_rng(0)
    widgets, shares = extension.module("nodes.widgets"), np.linspace(0, 1, 41)
    for count in (2, 3, 4, 6) * 10:
        xs = (np.arange(count) + random.uniform(0.1, 0.9, count)) / count
        knots = np.column_stack([xs, random.random(count), random.integers(0, 3, count)])
        widgets.write(node, node.stage.parameters["curve"], knots.tolist())
        drawn = [curve_of(node).evaluate(curve_of(node).curves[0], each) for each in shares]
        np.testing.assert_allclose(ramps.curve_at(knots, shares), np.clip(drawn, 0, 1), atol=0.03)


def test_the_display_flag_colours_the_plant_by_a_field(plant):
    before = bits(plant)
    new(plant, "Attribute", "Height").is_displayed = True
    wait()
    red, _, blue = artist.values(plant.data, "tint").T[:3]
    assert np.corrcoef(red - blue, wood(plant)[:, 2])[0, 1] > 0.9
    ops.grow()
    assert bits(plant) == before


@pytest.mark.parametrize(
    ("stage", "values", "socket", "blamed", "cause"),
    [
        ("Attribute", {"attribute": "wet"}, "Droop", "Field", "no attribute named 'wet'"),
        ("Math", {"operation": "DIVIDE", "a": 0, "b": 0}, "Droop", "Field", "NaN"),
        ("Root", {}, "Droop", "Droop", "takes a field"),
        ("Noise", {}, "Skeleton", "Droop", "takes skeleton data"),
    ],
)
def test_a_fault_is_on_its_node_and_the_plant_stays(plant, stage, values, socket, blamed, cause):
    before = bits(plant)
    new(plant, stage, "Field", **values)
    link(plant, "Field", "Droop", socket)
    wait()
    assert [node.name for node in nodes(plant) if node.error] == [blamed]
    assert cause in nodes(plant)[blamed].error and bits(plant) == before


def test_an_empty_attracts_growth_and_moving_it_regrows(plant):
    magnet = artist.add("Magnet")
    magnet.location = (20, 0, 5)
    new(plant, "Objects", "Objects", role="FIELD", object=magnet)
    new(plant, "Attract", "Attract", strength=0.6)
    link(plant, "Objects", "Attract")
    link(plant, "Attract", "Grow", "Tropism")
    wait()

    def lean():
        """Of the first limbs. Later ones fill the same crown, whatever pulls them."""
        births = artist.values(plant.data, "birth")
        return wood(plant)[births < np.percentile(births, 25), 0].mean()

    right = lean()
    magnet.location.x = -20
    wait()
    assert lean() < right - 0.3


def test_ivy_thins_toward_a_painted_window():
    plant = grow(props.window_wall(), "WINDOW_IVY", 3000)
    x, _, z = np.array([each[:3, 3] for each, _ in artist.leaves(plant)]).T
    far, near, inside = (
        np.sum((abs(x - at) < 0.3) & (abs(z - 1.9) < 0.5)) for at in (-1.8, -0.4, 0.7)
    )
    assert far > 1.5 * near > 0 and inside == 0


@pytest.mark.parametrize("name", [each for each in EXAMPLES if each != "WINDOW_IVY"])
def test_an_example_becomes_a_tree_that_holds_the_same_graph(name):
    translation = extension.module("nodes.translation")
    graph = extension.module("editing.preset_library").load(name)
    tree = bpy.data.node_groups.new("Example", "SapwoodTree")
    translation.fill(tree, graph)
    again = translation.to_graph(tree)
    for ours, theirs in ((again, graph), *((again.groups[n], g) for n, g in graph.groups.items())):
        for key, node in theirs.nodes.items():
            own = ours.nodes[key]
            assert (own.links, own.sockets, own.promoted) == (
                node.links,
                node.sockets,
                node.promoted,
            )
            assert own.fault is None


def test_vary_by_on_an_auto_value_starts_from_the_value_in_use(plant):
    before = len(wood(plant))
    ops.vary(node="Grow", parameter="step")
    wait()
    assert len(wood(plant)) == pytest.approx(before, rel=0.1)
