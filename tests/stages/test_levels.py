"""Stems, Branch, Blade and Copy give exactly what is asked, and ordinary skeletons."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sapwood
from sapwood import Evaluator, Graph, GraphError, Mesh, graph_json, wiring
from sapwood import stages as s
from sapwood.geometry.rotations import rotated
from sapwood.meshing.leaf_meshes import leaf_mesh, tint_gains
from sapwood.meshing.leaves import Form
from sapwood.skeleton.sub_plant import SubPlant
from tests import meshes
from tests.doc_pages import PROJECT, examples
from tests.plants import assert_whole, oak, run


def chain(*stages, graph=None):
    graph, last = graph or Graph(), None
    for stage in stages:
        links = {stage.inputs[0].name: last} if last else {}
        last = graph.add(graph.free_name(stage.label), stage, **links)
    return graph, last


def built(*stages):
    graph, last = chain(*stages)
    assert_whole(tree := Evaluator().cook(graph, target=last))
    return tree


def with_part(host, copy, *part):
    graph, last = chain(*part)
    graph.link(chain(*host, copy, graph=graph)[1], "part", last)
    return Evaluator().cook(graph, target="Copy")


def heads(tree, level):
    """The first node of each stem of this level."""
    before = np.where(tree.parents[tree.parents] < 0, -1, tree.branch_orders[tree.parents])
    return np.flatnonzero((tree.branch_orders == level) & (before < level) & (tree.parents >= 0))


def degrees(first, second):
    sines = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.degrees(np.arctan2(sines, np.sum(np.multiply(first, second), axis=-1)))


def angles(tree, level):
    nodes = heads(tree, level)
    return degrees(tree.segments[nodes], tree.segments[tree.parents[nodes]])


def azimuths(vectors):
    return np.degrees(np.arctan2(vectors[:, 1], vectors[:, 0]))


def blade_axes(tree, axis=(0, 1, 0)):
    return rotated(tree.foliage.rotations, np.array(axis))


def blade_angles(tree):
    return degrees(blade_axes(tree), tree.segments[tree.foliage.nodes])


def documented(name):
    names = {}
    page = PROJECT / "docs" / "levels.md"
    exec("\n".join(examples(page, "python")), names)
    graph = graph_json.loads(graph_json.dumps(names[name]))
    assert len(graph.nodes) <= 10
    return Evaluator().cook(graph)


def test_the_documented_tree_has_exactly_its_counts_and_angles():
    tree = documented("tree")
    assert [len(heads(tree, level)) for level in range(4)] == [1, 20, 20 * 8, 20 * 8 * 5]
    for level, angle in ((1, 60), (2, 45), (3, 40)):
        np.testing.assert_allclose(angles(tree, level), angle, atol=0.5)


def test_the_documented_palm_has_exactly_its_counts_and_angles():
    palm = documented("palm")
    assert len(heads(palm, 1)) == 24 and len(palm.foliage) == 24 * 120
    np.testing.assert_allclose(angles(palm, 1), np.linspace(100, 10, 24), atol=0.1)
    np.testing.assert_allclose(blade_angles(palm), 60, atol=0.01)


def test_the_documented_fern_has_exactly_its_counts_and_angles():
    fern = documented("fern")
    assert len(heads(fern, 0)) == 12 and len(fern.foliage) == 12 * 50
    np.testing.assert_allclose(degrees(fern.segments[heads(fern, 0)], (0, 0, 1)), 30, atol=0.01)
    np.testing.assert_allclose(blade_angles(fern), 80, atol=0.01)
    assert len(SubPlant.of_text(fern.foliage.forms[0].design).leaves) == 24


@settings(max_examples=60)
@given(
    st.integers(1, 40),
    st.integers(1, 179),
    st.sampled_from(["SPIRAL", "TWO_RANKED", "PINNATE", "OPPOSITE", "WHORLED"]),
    st.integers(0, 90),
    st.integers(1, 9),
)
def test_any_count_angle_and_length_is_met_on_a_bent_parent(count, angle, way, curve, segments):
    trunk = s.Stems(curve=curve, segments=segments, wander=0.2, twist=50)
    tree = built(trunk, s.Branch(count=count, angle=angle, arrangement=way, end=1, sag=0.3))
    nodes = heads(tree, 1)
    assert len(nodes) == count
    np.testing.assert_allclose(angles(tree, 1), angle, atol=0.3)
    np.testing.assert_allclose(tree.tip_distances[nodes] + tree.segment_lengths[nodes], 1, 1e-4)
    assert tree.segment_lengths[tree.branch_orders == 0].sum() == pytest.approx(5, 1e-5)


@pytest.mark.parametrize(
    ("values", "turns", "heights"),
    [
        ({"divergence": 100}, [0, 100, 200, 300, 40, 140], [0, 1, 2, 3, 4, 5]),
        ({"arrangement": "TWO_RANKED"}, [0, 180] * 3, [0, 1, 2, 3, 4, 5]),
        ({"arrangement": "PINNATE"}, [0, 180] * 3, [0, 0, 2.5, 2.5, 5, 5]),
        ({"arrangement": "OPPOSITE"}, [0, 180, 90, 270, 180, 0], [0, 0, 2.5, 2.5, 5, 5]),
        ({"arrangement": "WHORLED", "whorl": 3}, [0, 120, 240, 60, 180, 300], [0, 0, 0, 5, 5, 5]),
    ],
)
def test_each_arrangement(values, turns, heights):
    tree = built(s.Stems(), s.Blade(count=6, start=0, end=1, **values))
    found = azimuths(blade_axes(tree))
    np.testing.assert_allclose((found - found[0] + 1) % 360 - 1, turns, atol=0.01)
    np.testing.assert_allclose(tree.foliage.positions[:, 2], heights, atol=0.002)


def test_a_fan_spreads_evenly_in_one_plane():
    tree = built(s.Stems(), s.Blade(count=5, arrangement="FAN", angle=100, end=1))
    np.testing.assert_allclose(blade_angles(tree), [100, 50, 0, 50, 100], atol=0.01)
    np.testing.assert_allclose(blade_axes(tree, (0, 0, 1)), [(-1, 0, 0)] * 5, atol=1e-5)


def test_leaflets_of_a_level_frond_face_the_sky_until_it_twists():
    def rises(twist):
        frond = s.Stems(angle=90, twist=twist, segments=50)
        return blade_axes(built(frond, s.Blade(arrangement="PINNATE", end=1)), (0, 0, 1))[:, 2]

    assert rises(0).min() > 0.999
    assert rises(90)[0] > 0.9 and abs(rises(90)[-1]) < 0.05


def test_spacing_keeps_its_places_while_the_parent_lengthens():
    for length in (2, 3.1):
        tree = built(s.Stems(length=length), s.Branch(spacing=0.5, start=0, end=1))
        heights = tree.positions[tree.parents[heads(tree, 1)], 2]
        np.testing.assert_allclose(heights, np.arange(0.5, length + 0.01, 0.5), atol=1e-3)


def test_a_span_keeps_a_crown_at_the_top():
    tree = built(s.Stems(length=20), s.Blade(count=3, span=1, start=0, end=1))
    np.testing.assert_allclose(tree.foliage.positions[:, 2], (19, 19.5, 20), atol=0.01)


@pytest.mark.parametrize("segments", [2, 5, 40])
def test_the_curve_is_exact_and_sag_does_not_depend_on_segments(segments):
    def last(**values):
        return degrees(built(s.Stems(segments=segments, **values)).segments[-1], (0, 0, 1))

    assert last(angle=10, curve=70, stiffness=0.5) == pytest.approx(80, abs=0.01)
    # tan(angle / 2) grows by e to the power of three times the Sag.
    assert last(angle=20, sag=0.4) == pytest.approx(60.69, abs=0.02)


def test_a_sagging_stem_comes_to_lie_on_the_ground():
    assert built(s.Stems(angle=50, sag=3, segments=30)).positions[:, 2].min() >= 0


@pytest.mark.parametrize(
    "later",
    [s.Thickness(), s.Gnarl(), s.Droop(amount=-1), s.Smooth(subdivide=2), s.Transform(scale=2)],
)
def test_levels_stay_though_a_child_outweighs_its_parent(later):
    heavy = s.Branch(count=2, length=9, radius=1, start=0.5, end=0.9)
    tree = built(s.Stems(), heavy, s.Branch(count=7), later)
    assert [len(heads(tree, level)) for level in range(4)] == [1, 2, 14, 0]
    nodes, offsets = tree.limbs()
    assert not tree.branch_orders[nodes[: offsets[1]]].any() and tree.is_tip[nodes[offsets[1] - 1]]


def test_a_level_can_be_named_and_an_empty_one_leaves_the_next_node_nothing():
    tree = built(s.Stems(), s.Branch(count=3), s.Branch(count=2, on="LEVEL"), s.Blade(count=1))
    assert len(heads(tree, 1)) == 5 and len(tree.foliage) == 2
    assert not len(built(s.Stems(), s.Branch(count=0), s.Blade()).foliage)


def test_a_field_is_read_at_each_child():
    graph, last = chain(s.Stems(segments=1), s.Branch(count=5, start=0.2, end=1))
    for key, name, low, high in (("angle", "along", 90, 10), ("length", "height", 1, 5)):
        reading = graph.add(name, s.Attribute(attribute=name))
        graph.link(last, key, graph.add(key, s.MapRange(to_min=low, to_max=high), value=reading))
    tree = Evaluator().cook(graph, target=last)
    np.testing.assert_allclose(angles(tree, 1), [90, 70, 50, 30, 10], atol=0.01)
    np.testing.assert_allclose(8 * tree.segment_lengths[heads(tree, 1)], [1, 2, 3, 4, 5], 1e-4)


def test_a_count_and_a_mask_can_be_fields():
    graph, last = chain(s.Stems(), s.Branch(count=4, angle=90, start=0.2, end=0.8), s.Blade())
    height = graph.add("Height", s.Attribute())
    graph.link(last, "count", height)
    assert len(Evaluator().cook(graph, target=last).foliage) == 1 + 2 + 3 + 4
    graph.link(last, "mask", graph.add("High", s.Math(operation="GREATER", b=2.5), a=height))
    assert len(Evaluator().cook(graph, target=last).foliage) == 3 + 4


def test_grow_fills_a_crown_from_built_limbs():
    graph, limbs = chain(s.Stems(length=6), s.Branch(count=5, length=3, start=0.4))
    graph.add("Scatter", s.Scatter(count=500), mesh=graph.add("Object", s.Object()))
    graph.add("Grow", s.Grow(), attractors="Scatter", roots=limbs)
    before, tree = (Evaluator().cook(graph, target=each) for each in (limbs, "Grow"))
    assert_whole(tree)
    assert (tree.reached_by >= 0).mean() > 0.95 and len(tree) > 5 * len(before)
    np.testing.assert_array_equal(tree.positions[: len(before)], before.positions)
    np.testing.assert_array_equal(tree.branch_orders[: len(before)], before.branch_orders)


def test_blades_turn_with_wood_that_droops():
    before = built(s.Stems(), s.Branch(count=2, start=0.8), s.Blade(arrangement="PINNATE"))
    after = run(s.Droop(amount=0.9, stiffness=2), before)
    assert degrees(blade_axes(before), blade_axes(after)).max() > 30
    np.testing.assert_allclose(blade_angles(after), 60, atol=0.1)


def test_a_copy_is_its_part_with_its_colours():
    red, green = (0.8, 0.1, 0.1), (0.1, 0.5, 0.1)
    stalk = s.Stems(length=1, radius=0.005, curve=30, is_stalk=True, stalk_color=green)
    petals = s.Blade(count=7, leaf_color=red, second_color=red)
    copy = s.Copy(count=1, arrangement="FAN", angle=0, end=1, tint_variation=0)
    part, host = built(stalk, petals), with_part([s.Stems()], copy, stalk, petals).foliage

    def corners(leaves):
        forms = [leaf_mesh(leaves.forms[each]).corners for each in leaves.form_indices]
        placing = zip(forms, leaves.rotations, leaves.sizes, leaves.positions, strict=True)
        return np.vstack([rotated(turn, each) * size + at for each, turn, size, at in placing])

    found, wanted = corners(host) - (0, 0, 5), corners(part.foliage)
    assert np.linalg.norm(found[:, None] - wanted, axis=2).min(axis=0).max() < 1e-4
    colors = (host.colors[0] * (1 + tint_gains(host.forms[0]))).astype(float).round(3)
    assert {*map(tuple, colors)} == {red, green}


def test_copies_pick_among_a_parts_plants_and_get_lighter_forms():
    part = (s.Stems(plants=3, wander=0.5, length=1, radius=0.005), s.Blade(count=60, segments=8))
    leaves = with_part([s.Stems()], s.Copy(count=30, length=2), *part).foliage
    assert len({each.design for each in leaves.forms}) == len({*leaves.form_indices}) == 3
    assert leaves.sizes.max() == pytest.approx(2)
    full, simple = (Form.built_in(leaves.forms[0], each) for each in (False, True))
    assert len(simple) < len(full) / 4 and simple.area == pytest.approx(full.area, rel=0.35)
    assert len(Form.built_in(leaves.forms[0]._replace(leaves=1), True)) == 2


def test_one_season_reaches_every_later_node():
    leaves = {"evergreen": False, "autumn_color": (0.6, 0.1, 0), "count": 30}
    flowers = s.Blade(count=5, tissue="PETAL", evergreen=False, opens=0.3, turns=0.5, falls=0.55)
    spring, june, autumn, winter = (
        built(s.Stems(), s.Blade(season=each, **leaves), flowers).foliage
        for each in (0.2, 0.45, 0.85, 0)
    )
    assert [len(each) for each in (spring, june, autumn, winter)] == [30, 35, 30, 0]
    assert spring.sizes.max() < 0.7 * autumn.sizes.min()
    assert (autumn.colors[:, 0] > autumn.colors[:, 1]).all()
    assert (spring.colors[:, 0] < spring.colors[:, 1]).all()


def test_what_falls_when_it_opens_stands_all_year():
    for season in np.linspace(0, 1, 21):
        blades = s.Blade(season=season, evergreen=False, opens=0.1, falls=0.1)
        assert len(built(s.Stems(), blades).foliage) == 12


def test_children_appear_after_their_seats():
    tree = built(s.Stems(), s.Branch(count=3, start=0.2, end=0.6, segments=1))
    np.testing.assert_allclose(tree.times[heads(tree, 1)], [2, 3, 4], atol=0.01)


def test_blades_on_a_species_leave_it_its_sprays():
    tree = run(s.Blade(on="LEVEL", count=5), run(s.Sprays(prototypes=2), oak("Leaves")))
    stored = sapwood.meshing.instances.separate(tree)
    assert len(stored.spray_wood) and stored.instances["is_attached"].sum() == 5


def test_nothing_crosses_an_obstacle():
    graph, _ = chain(
        s.Root(), s.Stems(), s.Branch(count=20, length=2), s.Blade(length=1), s.Output()
    )
    vertices, triangles = meshes.box((0.2, 20, 20))
    objects, _ = wiring.direct(graph, "OBSTACLES")
    tree = Evaluator().cook(graph, {objects: Mesh.of(vertices + np.array([1, 0, 0]), triangles)})
    tips = tree.foliage.positions + blade_axes(tree) * tree.foliage.sizes[:, None]
    assert 0.5 < tips[:, 0].max() < 0.95 and tree.positions[:, 0].max() < 0.9
    assert 100 < len(tips) < 240


@pytest.mark.parametrize(
    ("stages", "node", "cause"),
    [
        ([s.Stems(count=1000), s.Branch(count=1001)], "Branch", "1,001,000 children"),
        ([s.Stems(count=1000), s.Branch(count=900)], "Branch", "7,208,001 nodes"),
        ([s.Stems(count=1000), s.Blade(count=10**6)], "Blade", "1,000,000,000 children"),
        ([s.Stems(), s.Blade(spacing=1e-9)], "Blade", "Spacing"),
        ([s.Stems(count=10**6, segments=1000)], "Stems", "Segments"),
        ([s.Stems(rings="SCARS", ring_gap=1e-9)], "Stems", "Ring Gap"),
    ],
)
def test_counts_that_multiply_past_the_limit_are_refused_before_anything_is_made(
    stages, node, cause
):
    tracemalloc.start()
    try:
        with pytest.raises(GraphError, match=f"{node}: .*{cause}.* limit is 1,000,000"):
            built(*stages)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_a_part_that_is_too_heavy_is_refused():
    with pytest.raises(GraphError, match=r"Copy: .* triangles of its Part"):
        with_part([s.Stems()], s.Copy(), s.Stems(), s.Blade(count=50_000))


def test_add_wood_keeps_all_that_the_skeleton_had():
    old = oak().with_attribute("mine", np.arange(len(oak())) / 2)
    tip, count = int(np.flatnonzero(old.is_tip)[3]), len(old)
    places = old.positions[tip] + np.outer((1, 2), (0, 0, 1))
    new = sapwood.add_wood(old, places, [tip, count], radii=0.02)
    assert_whole(new)
    assert new.foliage is old.foliage and new.attributes.keys() >= old.attributes.keys()
    for name, values in old.attributes.items():
        np.testing.assert_array_equal(new.attributes[name][:count], values)
    np.testing.assert_array_equal(new.attributes["mine"][count:], [tip / 2] * 2)
    np.testing.assert_allclose(new.times[count:] - old.times[tip], (1, 2), atol=1e-4)
    np.testing.assert_allclose(new.radii[count:], 0.02)
    assert sapwood.add_wood(old, places, [tip, tip]).radii[-1] == old.radii[tip]
    assert sapwood.add_wood(old, [], []) is old


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([(0, 0, 1)], [-1]), "parents"),
        (([(0, 0, 1)], [9]), "parents"),
        (([(0, 0, 1)], [0, 0]), "parents"),
        (([(0, 0, np.nan)], [0]), "positions"),
        (([(0, 1)], [0]), "positions"),
        (([(0, 0, 1)], [0], -1), "radii"),
    ],
)
def test_add_wood_names_the_argument_at_fault(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        sapwood.add_wood(built(s.Stems()), *arguments)
