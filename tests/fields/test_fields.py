"""Fields, and the values that they are wired to."""

import numpy as np
import pytest

from sapwood import Evaluator, Graph, GraphError, Mesh, graph_json, presets, stages
from sapwood.fields import elements_of
from sapwood.graph import fitting, varying
from sapwood.stages import Attribute, Constant, MapRange, Math, Ramp
from sapwood.stages.registry import STAGES
from tests import meshes
from tests.plants import assert_whole, oak, small


def bits(plant):
    leaves = plant.foliage
    arrays = (plant.positions, plant.radii, leaves.positions, leaves.sizes, leaves.colors)
    return [each.tobytes() for each in (*arrays, plant.attribute("color"))]


def young(age=14):
    graph = presets.load("ENGLISH_OAK")
    graph.set("Years", age=age)
    return graph


def by_side(graph, left, right):
    """A field that is `left` at negative X, and `right` at positive X."""
    x = graph.add(graph.free_name("X"), Attribute(attribute="position", part="X"))
    step = MapRange(from_min=-0.01, from_max=0.01, to_min=left, to_max=right)
    return graph.add(graph.free_name("Side"), step, value=x)


def values(*chain, mesh=None):
    """Of field nodes that each feed the next, on the oak."""
    graph, last = small(), None
    for index, stage in enumerate(chain):
        name = graph.add(f"F{index}", stage)
        if last:
            graph.link(name, stage.bypass().name, last)
        for wanted in stage.inputs:
            graph.link(name, wanted.name, graph.add(f"Objects{index}", stages.Objects()))
        last = name
    evaluator = Evaluator()
    evaluator.cook(graph, dict.fromkeys(graph.stages(stages.Objects), mesh), target=last)
    return evaluator.result(last).on(elements_of(oak()))


def constant_for(parameter, value):
    if parameter.type in ("vector", "color"):
        return Constant(gives="VECTOR", vector=value)
    return Constant(value=float(value))


def other_value(parameter, value):
    if parameter.type in ("vector", "color"):
        return (0.11, 0.23, 0.07)
    low, high = parameter.soft_limits
    middle = (parameter.manual if value is None else value) * 0.9 or low + 0.13 * (high - low)
    return {"bool": not value, "int": max(round(middle), int(low))}.get(parameter.type, middle)


@pytest.mark.parametrize("make", [lambda: small(count=150), lambda: young(6)])
def test_every_number_takes_a_constant_and_gives_the_bits_of_the_plain_value(make):
    first, tried, evaluator = make(), 0, Evaluator()
    for name, node in first.nodes.items():
        for key in node.stage.parameters.keys() & node.stage.link_keys():
            parameter, plain, wired = node.stage.parameters[key], make(), make()
            value = other_value(parameter, getattr(node.stage, key))
            plain.set(name, **{key: value})
            wired.link(name, key, wired.add("Constant", constant_for(parameter, value)))
            assert bits(evaluator.cook(wired)) == bits(evaluator.cook(plain)), (name, key)
            tried += 1
    assert tried > 80


@pytest.mark.parametrize("make", [lambda: small(count=300), lambda: young(8)])
def test_vary_by_leaves_the_plant_as_it_was(make):
    plain, tried = Evaluator().cook(make()), 0
    for name, node in make().nodes.items():
        for key, parameter in node.stage.parameters.items():
            if parameter.varies and parameter.type != "vector" and getattr(node.stage, key):
                for measure in varying.measures_for(make(), name):
                    varying.vary(graph := make(), name, key, measure)
                    plant = Evaluator().cook(graph)
                    assert len(plant) == pytest.approx(len(plain), rel=0.3), (name, key)
                    assert len(plant.foliage) == pytest.approx(len(plain.foliage), rel=0.3)
                    tried += 1
                    if not node.stage.knows_while_growing:
                        break
    assert tried > 20


def test_a_level_ramp_gives_the_bits_of_the_plain_value():
    for name, key, value in (("Droop", "amount", 0.3), ("Grow", "fork_angle", 40)):
        plain, wired = small(count=300), small(count=300)
        plain.set(name, **{key: value})
        wired.link(name, key, by_side(wired, value, value))
        assert bits(Evaluator().cook(wired)) == bits(Evaluator().cook(plain))


def test_attributes_are_the_skeletons_measures():
    plant = oak()
    for name, wanted in {
        "height": plant.positions[:, 2],
        "position": plant.positions,
        "radius": plant.radii,
        "order": plant.branch_orders,
        "age": plant.birth.max() - plant.birth,
        "root_distance": plant.root_distances,
        "tip_distance": plant.tip_distances,
        "color": plant.attributes["color"],
    }.items():
        np.testing.assert_array_equal(values(Attribute(attribute=name)), wanted)
    assert (values(Attribute(attribute="none", fallback=3)) == 3).all()


def test_math_ranges_and_ramps():
    z = oak().positions[:, 2].astype(float)
    share = z / z.max()
    for chain, wanted in (
        ([Math(operation="MULTIPLY", b=2), Math(operation="MODULO", b=3)], 2 * z % 3),
        ([Math(operation="GREATER", b=4), Math(operation="INVERT")], z <= 4),
        ([MapRange(to_min=5, to_max=1)], 5 - 4 * share),
        ([MapRange(from_min=2, from_max=4)], np.clip(z / 2 - 1, 0, 1)),
        ([MapRange(from_min=2, from_max=4, between="OPEN")], z / 2 - 1),
        ([stages.Mix(b=8, factor=0.25)], 0.75 * z + 2),
        ([Ramp(curve=[(0, 0, 2), (0.5, 1, 2), (1, 0, 2)], to_max=2)], 2 - 4 * abs(share - 0.5)),
        (
            [Ramp(mode="COLOURS", gradient=[(1, 1, 0, 0), (0, 0, 0, 1)])],
            np.c_[share, 0 * z, 1 - share],
        ),
    ):
        np.testing.assert_allclose(values(Attribute(), *chain), wanted, atol=1e-5)


def test_noise_is_smooth_and_random_follows_its_element():
    plant, noise = oak(), values(stages.Noise(size=3, to_min=2, to_max=4))
    assert 2 <= noise.min() < 2.5 < 3.5 < noise.max() <= 4
    assert np.abs(noise - noise[plant.parents_or_self]).mean() < 0.1 * noise.std() * 2
    by_limb = values(stages.Random(each="LIMB"))
    is_new = plant.starts_side_branch(plant.main_children)
    assert np.array_equal(by_limb != by_limb[plant.parents_or_self], is_new)
    assert values(stages.Random(is_vector=True)).std(axis=0) == pytest.approx([0.289] * 3, abs=0.01)


def test_distance_and_inside():
    at, (vertices, triangles) = oak().positions, meshes.box((4, 4, 12))
    beyond = np.abs(at) - (2, 2, 6)
    box, line = Mesh.of(vertices, triangles), Mesh.of([(0, 0, -50), (0, 0, 50)], edges=[(0, 1)])
    to_box = np.linalg.norm(beyond.clip(0), axis=1) - beyond.max(axis=1).clip(None, 0)
    for mesh, wanted in (
        (box, to_box),
        (line, np.hypot(*at[:, :2].T)),
        (Mesh.of([(1, 2, 3)]), np.linalg.norm(at - (1, 2, 3), axis=1)),
    ):
        np.testing.assert_allclose(values(stages.Distance(), mesh=mesh), wanted, atol=1e-4)
    assert np.array_equal(values(stages.Inside(), mesh=box), beyond.max(axis=1) < 0)
    soft = values(stages.Inside(softness=2), mesh=box)
    assert np.array_equal(soft > 0, (beyond.max(axis=1) < 0) | (to_box < 2))


def test_forces_point_the_way_that_they_say():
    at = oak().positions[1:].astype(float)
    out = at * (1, 1, 0) / np.hypot(*at[:, :2].T)[:, None]
    line = Mesh.of([(0, 0, -50), (0, 0, 50)], edges=[(0, 1)])
    for stage, wanted in (
        (stages.Wind(strength=1), np.outer(at[:, 2] / (at[:, 2] + 2), (1, 0, 0))),
        (stages.Attract(strength=-2, plus=(0, 0, 1)), 2 * out + (0, 0, 1)),
        (stages.Vortex(strength=1, inward=1), np.cross((0, 0, 1), out) - out),
        (stages.CurveFlow(strength=1), (0, 0, 1) - out / 2),
    ):
        np.testing.assert_allclose(values(stage, mesh=line)[1:], wanted, atol=0.01)


def sides(plant, measure, positions=None):
    x = (plant.positions if positions is None else positions)[:, 0]
    return measure[x < -1].mean(), measure[x > 1].mean()


def fork_angles(plant):
    ways = plant.segments / np.maximum(plant.segment_lengths, 1e-9)[:, None]
    angles = np.degrees(np.arccos(np.sum(ways * ways[plant.parents], axis=1).clip(-1, 1)))
    is_side = plant.starts_side_branch(plant.leading_children)
    return sides(plant, angles[is_side], plant.positions[is_side])


def varied(graph, name, key, left, right, target=None):
    graph.link(name, key, by_side(graph, left, right))
    plant = Evaluator().cook(graph, target=target)
    assert_whole(plant)
    return plant


@pytest.mark.parametrize("closed", [False, True])
def test_grow_reads_its_step_where_each_node_is(closed):
    graph = small(count=500)
    graph.set("Grow", closed=closed)
    plant = varied(graph, "Grow", "step", 0.1, 0.3, "Grow")
    assert sides(plant, plant.segment_lengths) == pytest.approx((0.1, 0.3), rel=0.03)
    assert np.mean(plant.reached_by >= 0) > 0.9


def test_growers_read_their_angles_and_vigour():
    narrow, wide = fork_angles(varied(small(), "Grow", "fork_angle", 20, 90, "Grow"))
    assert narrow < 35 and wide > 65
    narrow, wide = fork_angles(varied(young(25), "Years", "branch_angle", 20, 90, "Years"))
    assert wide > narrow + 30
    x = varied(young(25), "Years", "shoot", 0.15, 0.6).positions[:, 0]
    assert x.max() > -2 * x.min()


def test_grow_knows_the_distance_from_the_root_and_years_the_order():
    graph = small(count=500)
    graph.add("Far", Attribute(attribute="root_distance"))
    step = MapRange(from_min=0, from_max=10, to_min=0.4, to_max=0.1)
    graph.link("Grow", "step", graph.add("Step", step, value="Far"))
    plant = Evaluator().cook(graph, target="Grow")
    new = ~np.isin(plant.ids, Evaluator().cook(graph, target="Trunk").ids)
    wanted = np.interp(plant.root_distances[plant.parents], (0, 10), (0.4, 0.1))
    np.testing.assert_allclose(plant.segment_lengths[new], wanted[new], atol=0.002)

    graph = young(12)
    graph.add("Order", Attribute(attribute="order"))
    shoot = MapRange(from_min=0, from_max=1, to_min=0.6, to_max=0.05)
    graph.link("Years", "shoot", graph.add("Shoot", shoot, value="Order"))
    spans = np.ptp(Evaluator().cook(graph, target="Years").positions, axis=0)
    assert spans[2] > 4 * spans[0]


@pytest.mark.parametrize(("preset", "grower"), [("OAK", "Grow"), ("IVY", "Cling"), (None, "Years")])
def test_a_force_steers_each_grower(preset, grower):
    leans = []
    for strength in (-0.8, 0.8):
        graph = small(preset) if preset else young()
        graph.link(grower, "tropism", graph.add("Swirl", stages.Vortex(
            strength=strength, centre=(0, 0, 1.5) if preset else (0, 0, -50), axis=(0, 1, 0)
        )))  # fmt: skip
        plant = Evaluator().cook(graph, target=grower)
        arms = plant.positions - graph.nodes["Swirl"].stage.centre
        leans.append(np.mean(np.cross(arms, plant.segments)[:, 1] > 0))
    assert leans[1] > leans[0] + 0.15


def test_an_older_tree_with_fields_is_the_same_tree():
    trees = []
    for age in (12, 13):
        graph = young(age)
        trees.append(varied(graph, "Years", "shoot", 0.2, 0.5, "Years"))
    _, old, new = np.intersect1d(trees[0].ids, trees[1].ids, return_indices=True)
    assert len(old) > 0.8 * len(trees[0])
    assert np.abs(trees[0].positions[old] - trees[1].positions[new]).max() < 0.15


def test_dressing_and_shaping_values_vary():
    leaves = varied(small(), "Leaves", "size", 0.1, 0.3).foliage
    assert sides(leaves, leaves.sizes) == pytest.approx((0.085, 0.255), rel=0.03)
    plant = varied(small(), "Leaves", "per_twig", 0.5, 5)
    counts = [np.sum(plant.foliage.positions[:, 0] * way > 1) for way in (-1, 1)]
    tips = [np.sum(plant.positions[plant.is_tip, 0] * way > 1) for way in (-1, 1)]
    assert np.divide(counts, tips) == pytest.approx((0.5, 5), rel=0.2)
    leaves = varied(small(), "Leaves", "second_share", 0, 1).foliage
    is_broad = np.array([form.shape == "BROAD" for form in leaves.forms])[leaves.form_indices]
    assert sides(leaves, is_broad) == (0, 1)
    plant = varied(small(), "Colour", "tip_color", 0, 1)
    dark, light = sides(plant, plant.attributes["color"])
    assert dark < 0.05 and light > 0.7
    plant = varied(small(), "Thickness", "trunk_radius", 0.22, 0.88)
    assert sides(plant, plant.radii / oak().radii) == pytest.approx((0.5, 2), rel=0.03)
    points = Evaluator().cook(graph := small(), target="Scatter").positions
    graph.link("Scatter", "density", by_side(graph, 0.2, 1))
    kept = Evaluator().cook(graph, target="Scatter").positions
    shares = [np.sum(kept[:, 0] * way > 0.1) / np.sum(points[:, 0] * way > 0.1) for way in (-1, 1)]
    assert shares == pytest.approx((0.2, 1), abs=0.05)


def test_a_sources_paint_reaches_scatter_growers_and_leaves():
    vertices, triangles = meshes.box((10, 10, 6))
    box = Mesh.of(np.add(vertices, (0, 0, 6)), triangles).with_attribute(
        "sun", vertices[:, 0] > 0, "number"
    )
    for name, key, low, high in (("Grow", "step", 0.15, 0.5), ("Leaves", "size", 0.15, 0.5)):
        graph = small()
        graph.add("Sun", Attribute(attribute="sun"))
        graph.link(name, key, graph.add("Map", MapRange(to_min=low, to_max=high), value="Sun"))
        plant = Evaluator().cook(graph, {"Object": box}, target=name)
        owner = plant if name == "Grow" else plant.foliage
        less, more = sides(owner, plant.segment_lengths if name == "Grow" else owner.sizes)
        assert more > 1.5 * less


SHAPING_AND_DRESSING = [
    stages.Prune(min_length=1),
    stages.Smooth(decimate=2, subdivide=3),
    stages.Gnarl(amount=1),
    stages.Droop(amount=0.8),
    stages.Thickness(tip_radius=0.05),
    stages.Leaves(),
    stages.Blossom(),
    stages.Fruit(amount=1),
    stages.Colour(),
]


def test_every_shaping_and_dressing_stage_has_a_mask_that_at_zero_changes_nothing():
    masked = [each for each in STAGES.values() if each.category in ("Shape", "Look")]
    masked.remove(stages.LeafShape)  # a design for later nodes, which have their own masks
    assert len(masked) == 17
    for stage in masked:
        graph = young(8)
        graph.insert_after("Colour", "Again", stage(mask=0))
        if stage is stages.Copy:
            graph.link("Again", "part", graph.add("Part", stages.Stems()))
        after, before = (Evaluator().cook(graph, target=name) for name in ("Again", "Colour"))
        assert bits(after) == bits(before) and after.strands is None


@pytest.mark.parametrize("stage", SHAPING_AND_DRESSING, ids=lambda stage: stage.label)
def test_a_mask_keeps_a_stage_to_its_part(stage):
    graph = small()
    graph.insert_after("Colour", "Masked", stage)
    graph.add("Height", Attribute())
    graph.link("Masked", "mask", graph.add("Top", Math(operation="GREATER", b=8), a="Height"))
    plant, before = Evaluator().cook(graph), oak()
    assert_whole(plant)
    assert bits(plant) != bits(before)
    is_high = before.positions[:, 2] > 7.5
    low = np.flatnonzero(before.sum_from_root(is_high) == 0)
    found = np.flatnonzero(np.isin(plant.ids, before.ids[low]))
    np.testing.assert_allclose(plant.positions[found], before.positions[low], atol=1e-4)
    np.testing.assert_array_equal(plant.radii[found], before.radii[low])
    np.testing.assert_array_equal(plant.attributes["color"][found], before.attributes["color"][low])
    assert np.isin(plant.foliage.nodes, found).sum() == np.isin(before.foliage.nodes, low).sum()


def test_set_attribute_stores_a_field_and_later_nodes_read_it():
    graph = small()
    graph.insert_after("Scatter", "Mark", stages.SetPointAttribute(attribute="east"))
    graph.link("Mark", "value", by_side(graph, 0, 1))
    graph.insert_after("Colour", "Set", stages.SetAttribute(attribute="radius"))
    graph.add("East", Attribute(attribute="east"))
    graph.link("Set", "value", graph.add("Map", MapRange(to_min=0.01, to_max=0.02), value="East"))
    plant = Evaluator().cook(graph)
    assert sides(plant, plant.radii) == pytest.approx((0.01, 0.02), rel=0.03)


def test_a_displayed_field_colours_the_plant():
    graph = small()
    graph.add("Height", Attribute())
    plant = Evaluator().cook(graph, target="Height")
    assert np.array_equal(plant.positions, oak().positions)
    low, high = plant.attributes["color"][[0, plant.positions[:, 2].argmax()]]
    assert low.argmax() == 2 and high.argmax() == 0 and np.ptp(plant.foliage.colors[:, 0]) > 0.5


@pytest.mark.parametrize(
    ("chain", "user", "key", "blamed", "cause"),
    [
        (
            [Attribute(attribute="hieght")],
            "Droop",
            "amount",
            "F0",
            "no attribute named 'hieght'.*height",
        ),
        ([Attribute(attribute="radius")], "Grow", "step", "F0", "while it grows"),
        ([Attribute(), Math(operation="DIVIDE", b=0)], "Droop", "amount", "F1", "NaN"),
        ([Constant(value=-1), Math(operation="POWER", b=0.5)], "Droop", "amount", "F1", "NaN"),
        ([Attribute(attribute="position")], "Droop", "amount", "Droop", "not a vector"),
        ([Attribute(attribute="position"), Ramp()], "Droop", "amount", "F1", "not a vector"),
        ([Attribute()], "Grow", "waves", "Grow", "one value for the whole plant"),
        ([Constant(value=7)], "Droop", "amount", "Droop", "between -1 and 1"),
        ([stages.Root()], "Droop", "amount", "Droop", "takes a field, not skeleton"),
        ([Attribute()], "Droop", "skeleton", "Droop", "takes skeleton data, not field"),
        ([Attribute()], "Leaves", "shape", "Leaves", "no input named 'shape'"),
        ([Attribute(), *[Math()] * 101], "Droop", "amount", "F101", "100 nodes deep"),
    ],
)
def test_a_fault_is_an_error_on_its_own_node(chain, user, key, blamed, cause):
    graph = small(count=100)
    for index, stage in enumerate(chain):
        graph.add(f"F{index}", stage, **({stage.bypass().name: f"F{index - 1}"} if index else {}))
    with pytest.raises(GraphError, match=cause) as caught:
        graph.link(user, key, f"F{len(chain) - 1}")
        Evaluator().cook(graph)
    assert caught.value.node == blamed


def test_a_field_that_is_used_twice_is_worked_out_once():
    graph = small(count=100)
    last = graph.add("F", Attribute())
    for index in range(60):
        last = graph.add(f"F{index}", Math(operation="MAXIMUM"), a=last, b=last)
    graph.link("Droop", "mask", last)
    assert_whole(Evaluator().cook(graph))


def test_a_muted_field_leaves_the_typed_value_and_only_what_follows_a_change_cooks():
    graph, evaluator = small(), Evaluator()
    source, ramp = varying.vary(graph, "Droop", "amount", "height")
    graph.set(ramp, curve=[(0, 0), (1, 1)])
    assert bits(evaluator.cook(graph)) != bits(oak())
    graph.set(ramp, to_max=0.5)
    evaluator.cook(graph)
    assert evaluator.reports["Gnarl"].was_cached and not evaluator.reports["Droop"].was_cached
    graph.mute(source)
    graph.mute(ramp)
    assert bits(evaluator.cook(graph)) == bits(oak())


def test_fields_are_saved_and_scale_with_the_graph():
    graph = small()
    _, ramp = varying.vary(graph, "Leaves", "size", "height")
    graph.set(ramp, curve=[(0, 0.1), (0.3, 0.9, 1), (1, 0.4)], from_max=9)
    graph.promote(ramp, "curve", "Leaf Profile")
    loaded = graph_json.loads(graph_json.dumps(graph))
    assert loaded.nodes == graph.nodes
    fitting.rescale(loaded, 2 * graph.size)
    was, now = graph.nodes[ramp].stage, loaded.nodes[ramp].stage
    assert (now.to_max, now.from_max, now.curve) == (2 * was.to_max, 18, was.curve)


def test_switch_cooks_only_the_chosen_branch():
    graph = Graph()
    graph.add("Broken", stages.Droop())
    graph.add("Root", stages.Root(count=3))
    graph.add("Switch", stages.Switch(index=1), first="Broken", second="Root")
    assert len(Evaluator().cook(graph, target="Switch")) == 3
    graph.link("Switch", "first", graph.add("One", stages.Root()))
    graph.link("Switch", "index", graph.add("Pick", Constant(value=0)))
    assert len(Evaluator().cook(graph, target="Switch")) == 1
    graph.set("Pick", value=2)
    with pytest.raises(GraphError, match="Switch: Index picks its Third"):
        Evaluator().cook(graph, target="Switch")
