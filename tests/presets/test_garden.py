"""True scale, climbers, hedges and letters."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial import cKDTree

from sapwood import Evaluator, GraphError, Mesh, graph_json, meshing, presets, stages
from sapwood.geometry.rotations import rotated
from sapwood.graph import fitting, wiring
from sapwood.meshing.curves import limb_curves
from sapwood.meshing.leaf_meshes import leaf_mesh
from tests import meshes
from tests.plants import assert_whole, small


def block(size, centre=(0, 0, 0)):
    """It stands on `centre`."""
    vertices, triangles = meshes.box(size)
    return Mesh.of(vertices + centre + (0, 0, size[2] / 2), triangles)


def cook(preset, mesh, target=None, ground=None, **changes):
    graph = presets.load(preset, mesh)
    for name, values in changes.items():
        graph.set(name, **values)
    sources = {"Object": mesh} | ({"Terrain": ground} if ground else {})
    plant = Evaluator().cook(graph, sources, target)
    assert_whole(plant)
    return plant


def corners_of(leaves):
    """A sample of each leaf's corners."""
    forms = np.array([leaf_mesh(form).corners[::-7][:60] for form in leaves.forms])
    own = forms[leaves.form_indices] * leaves.sizes[:, None, None]
    return rotated(leaves.rotations[:, None], own) + leaves.positions[:, None]


@cache
def ivy_on_a_wall(length):
    return cook("ENGLISH_IVY", block((length, 0.3, min(length, 3))))


def test_ivy_keeps_its_size_and_a_longer_wall_gets_more_of_it():
    short, middling, long = (ivy_on_a_wall(length) for length in (1, 5, 30))
    for each in (short, middling, long):
        assert 0.06 < np.median(each.foliage.sizes) < 0.1
        assert np.median(each.radii[each.is_tip]) == pytest.approx(0.0011, rel=0.3)
    assert len(long.foliage) == pytest.approx(6 * len(middling.foliage), rel=0.25)
    assert np.sum(long.parents < 0) >= 4 and np.sum(short.parents < 0) == 1


def test_only_a_tiny_source_makes_a_miniature_and_scale_overrides_that():
    def leaf(size, scale=None):
        plant = cook("ENGLISH_IVY", block((size, size / 3, size)), Object={"scale": scale})
        return np.median(plant.foliage.sizes)

    real = leaf(2)
    assert leaf(0.1) == pytest.approx(real * 0.145, rel=0.25)
    assert leaf(2, 0.5) == pytest.approx(real / 2, rel=0.15)
    assert leaf(0.4, 1) == pytest.approx(real, rel=0.25)


def test_a_graph_file_keeps_the_true_size_of_a_miniature():
    graph = graph_json.loads(graph_json.dumps(presets.load("ENGLISH_IVY", block((0.1,) * 3))))
    fitting.fit(graph, block((9, 1, 3)))
    sizes = [each.nodes["Leaves"].stage.size for each in (graph, presets.load("ENGLISH_IVY"))]
    assert sizes[0] == pytest.approx(sizes[1], rel=1e-5)


@pytest.mark.parametrize("preset", ["ENGLISH_OAK", "OAK", "FLOW_TREE", "CLIPPED_HEDGE"])
def test_in_centimetres_every_length_is_a_hundred_times_as_great(preset):
    def sizes(metre):
        graph = presets.load(preset)
        for name in graph.stages(stages.Years):
            graph.set(name, age=20)
        fitting.in_units(graph, metre)
        plant = Evaluator().cook(graph)
        return np.ptp(plant.positions[:, 2]), plant.radii.max(), plant.foliage.sizes.mean()

    assert sizes(100) == pytest.approx(100 * np.array(sizes(1)), rel=0.15)


def test_a_tree_in_a_larger_crown_keeps_its_leaves_and_gets_more_twigs():
    usual, large = (
        cook(
            "BEECH",
            Mesh.of(*meshes.sphere((0, 0, 1.4 * r), r)),
        )
        for r in (4, 11)
    )
    real = presets.load("BEECH").nodes["Leaves"].stage.size
    assert large.foliage.sizes.max() == pytest.approx(real, rel=0.2)
    assert usual.foliage.sizes.max() == pytest.approx(real, rel=0.2)
    assert len(large) > 1.3 * len(usual)


def test_ivy_leaves_are_small_at_the_tips_face_up_and_out_and_stay_off_the_wall():
    ivy = ivy_on_a_wall(5)
    leaves = ivy.foliage
    to_tip = ivy.tip_distances[leaves.nodes]
    assert leaves.sizes[to_tip == 0].mean() < 0.65 * leaves.sizes[to_tip > 0.5].mean()
    on_front = ivy.normals[leaves.nodes, 1] < -0.9
    _, out, up = rotated(leaves.rotations[on_front], np.array([0, 0, 1])).mean(axis=0)
    assert out < -0.8 and up > 0.05
    x, y, z = np.abs(corners_of(leaves).reshape(-1, 3) - (0, 0, 1.5)).T
    assert np.mean((x < 2.49) & (y < 0.14) & (z < 1.49)) < 0.02


def test_ivy_bridges_a_small_gap_and_not_a_wide_one():
    def far_share(gap, bridge):
        fence = Mesh.joined([block((1, 0.1, 1.5), (x, 0, 0)) for x in (0, 1 + gap)])
        graph = presets.load("ENGLISH_IVY")
        graph.mute("Roots at Foot")
        graph.set("Root", position=(-0.5, 0, 0))
        graph.set("Cling", bridge=bridge, step=0.04)
        return np.mean(Evaluator().cook(graph, {"Object": fence}, "Cling").positions[:, 0] > 1)

    assert far_share(0.25, 0.3) > 0.25
    assert far_share(0.25, 0) == far_share(0.8, 0.3) == 0


def test_every_separate_piece_gets_a_root_and_none_stands_on_a_roof_or_indoors():
    house = [block((8, 0.3, 3), (0, y, 0)) for y in (-2, 2)]
    house += [block((0.3, 4, 3), (x, 0, 0)) for x in (-3.85, 3.85)]
    host = Mesh.joined([*house, block((9, 5, 0.2), (0, 0, 3)), block((0.3, 0.3, 2), (5.5, 0, 0))])
    roots = cook("ENGLISH_IVY", host, "Roots at Foot").positions
    assert roots[:, 2].max() < 0.05 and np.sum(roots[:, 0] > 5) == 1
    assert (np.abs(roots[:, :2]) > (3.9, 2.1)).any(axis=1).all()


def test_shoots_hang_from_an_arch_and_not_down_a_plain_wall():
    def loose(host):
        clung, hung = (cook("ENGLISH_IVY", host, name) for name in ("Smooth", "Hang"))
        return hung, np.arange(len(hung)) >= len(clung)

    piers = [block((0.5, 0.4, 2.4), (x, 0, 0)) for x in (-1.25, 1.25)]
    arch = Mesh.joined([*piers, block((3, 0.4, 0.5), (0, 0, 2.4))])
    plant, is_new = loose(arch)
    in_the_opening = (np.abs(plant.positions[:, 0]) < 0.85) & (plant.positions[:, 2] < 2.2)
    assert np.sum(is_new & in_the_opening & plant.is_tip) > 10
    assert np.median(plant.segments[is_new, 2] / plant.segment_lengths[is_new]) < -0.8
    starts = plant.positions[plant.parents[is_new]]
    assert not arch.surface.blocks(starts, plant.positions[is_new]).any()
    assert loose(block((3, 0.4, 2.9)))[1].sum() < is_new.sum() / 10


@pytest.mark.parametrize(("twist", "turns"), [(0.7, (3, 8)), (-0.7, (-8, -3)), (0, (-0.8, 0.8))])
def test_a_twining_stem_winds_round_a_post(twist, turns):
    post = block((0.14, 0.14, 3))
    plant = cook("WISTERIA", post, "Twine", Twine={"twist": twist})
    angles = np.arctan2(*plant.positions[:, 1::-1].T)
    steps = (angles - angles[plant.parents_or_self] + np.pi) % (2 * np.pi) - np.pi
    highest = np.where(plant.positions[:, 2] < 2.9, plant.positions[:, 2], 0).argmax()
    assert turns[0] < plant.sum_from_root(steps)[highest] / (2 * np.pi) < turns[1]
    assert not post.surface.holds(plant.positions[1:]).any()


def test_wisteria_hangs_its_flowers_among_green_leaves():
    leaves = Evaluator().cook(presets.load("WISTERIA")).foliage
    is_flower = np.array([form.shape.startswith("RACEMES") for form in leaves.forms])
    is_flower = is_flower[leaves.form_indices]
    assert rotated(leaves.rotations[is_flower], np.array([0, 1, 0]))[:, 2].max() < -0.9
    assert leaves.colors[is_flower].mean(axis=0).argmax() == 2 and is_flower.sum() > 10
    assert leaves.colors[~is_flower].mean(axis=0).argmax() == 1 and (~is_flower).sum() > 50


def test_the_figs_roots_cross_and_fuse_into_a_lattice():
    curves = limb_curves(Evaluator().cook(presets.load("STRANGLER_FIG")))
    thick = meshing.thick_wood.thick_wood(meshing.Limbs.of(curves), curves.close_up)
    # A closed surface of quads has V - F = 2 for each piece, less 2 for each loop.
    assert (len(thick.faces) - len(thick.vertices)) / 2 > 15


def path(points):
    return Mesh.of(points, edges=np.arange(len(points) - 1)[:, None] + (0, 1))


def test_a_hedge_on_a_path_is_dense_flat_and_stands_on_the_slope():
    angles, (vertices, triangles) = np.linspace(0, 2, 30), meshes.plane(0.1)
    bend = path(np.column_stack([4 * np.cos(angles), 4 * np.sin(angles), 0 * angles + 7]))
    size = {"solid_height": 1.2, "solid_width": 0.6}
    hedge = cook("CLIPPED_HEDGE", bend, ground=Mesh.of(20 * vertices, triangles), Solid=size)
    roots = hedge.positions[hedge.parents < 0]
    assert len(roots) > 10 and roots[:, 2] == pytest.approx(0.1 * roots[:, :2].sum(1), abs=0.05)
    assert 0.04 < hedge.foliage.sizes.max() < 0.06

    x, y, z = corners_of(hedge.foliage).reshape(-1, 3).T
    along, out = np.arctan2(y, x), np.hypot(x, y) - 4
    up = z - 0.4 * (np.cos(along) + np.sin(along))
    assert max(np.abs(out).max() - 0.3, up.max() - 1.2) < 0.05
    # In nearly every 15 cm square of each side, leaves come to within 5 cm of the face.
    edges = np.linspace(0.05, 1.95, 51), np.linspace(0.1, 1.15, 8)
    for at_face in (out > 0.25, out < -0.25):
        assert np.mean(np.histogram2d(along[at_face], up[at_face], edges)[0] > 0) > 0.98


def test_a_long_hedge_has_more_stems_and_the_same_leaves():
    short, long = (cook("CLIPPED_HEDGE", block((n, 0.6, 0.5))) for n in (2, 20))
    assert np.sum(long.parents < 0) > 6 * np.sum(short.parents < 0)
    assert long.foliage.sizes.mean() == pytest.approx(short.foliage.sizes.mean(), rel=0.02)


@pytest.mark.parametrize(("start", "words"), [(5, "The path is off"), (0, "% of the path is off")])
def test_a_path_off_the_terrain_is_named(start, words):
    with pytest.raises(GraphError, match=words):
        cook("CLIPPED_HEDGE", path([(start, 0, 0), (9, 0, 0)]), ground=Mesh.of(*meshes.plane()))


def test_a_source_too_large_for_the_spacing_gets_a_warning():
    context = stages.Context()
    work = stages.Scatter(mode="SURFACE", spacing=0.01).run(context, block((100, 100, 100)))
    next(work)
    assert "at most 400,000" in context.warnings[0]


def ring(is_flat):
    if not is_flat:
        vertices, triangles = meshes.torus(3, 0.8)
        return Mesh.of(np.add(vertices, (0, 0, 4)), triangles)
    angles, radii = np.meshgrid(np.arange(49) % 48 * np.pi / 24, (2.2, 3.8))
    return Mesh.of(
        *meshes.sheet(np.dstack([radii * np.cos(angles), radii * np.sin(angles), 0 * radii]))
    )


@pytest.mark.parametrize(("preset", "is_flat"), [("OAK", False), ("MYCELIUM", True)])
def test_with_stay_inside_only_one_stem_crosses_the_hole(preset, is_flat):
    def grown(stays):
        graph = small(preset, 1500, ring(is_flat))
        graph.set("Grow", fork_angle=30, influence_distance=None, waves=3)
        target = wiring.stay_inside(graph) if stays else "Grow"
        plant = Evaluator().cook(graph, {"Object": ring(is_flat)}, target)
        reach = np.hypot(*plant.positions[:, :2].T)
        return plant, np.sum((reach > 1.8) != (reach[plant.parents_or_self] > 1.8))

    (_, free_crossings), (plant, crossings) = grown(False), grown(True)
    assert crossings == 1 and free_crossings > 3
    assert np.mean(plant.reached_by >= 0) > 0.95
    assert not is_flat or np.abs(plant.positions[:, 2]).max() < 1e-5


@pytest.mark.parametrize("is_flat", [False, True])
def test_letters_root_each_piece_and_keep_to_it(is_flat):
    vertices, triangles = meshes.torus(0.3, 0.06)
    pieces = [Mesh.of(vertices[:, [0, 2, 1]] + (0, 0, 0.36), triangles)]
    pieces += [block((0.1, 0.1, 0.5), (0.5, 0, 0)), block((0.1, 0.1, 0.1), (0.5, 0, 0.6))]
    if is_flat:
        corners = np.array([[(0, 0, 0), (0, 0.6, 0)], [(0.1, 0, 0), (0.1, 0.6, 0)]])
        pieces = [Mesh.of(*meshes.sheet(np.add(corners, (x, 0, 0)))) for x in (0, 0.2, 1.6)]
    text = Mesh.joined(pieces)
    plant, solid = (
        cook("LETTERS", text),
        Evaluator().cook(presets.load("LETTERS", text), {"Object": text}, "Solid"),
    )
    assert len(np.unique(plant.plant_ids[plant.foliage.nodes])) == np.sum(plant.parents < 0) == 3
    points = np.vstack([plant.positions, corners_of(plant.foliage).reshape(-1, 3)])
    outside = points[~solid.surface.holds(points)]
    assert solid.surface.closest_points(outside).distances.max() < 0.025
    assert cKDTree(points).query(solid.surface.cover(500)[0])[0].max() < 0.05
