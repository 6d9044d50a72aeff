"""Art direction with no Blender. tests/blender checks crossings against Blender's own BVH."""

import numpy as np
import pytest

from sapwood import Evaluator, GraphError, Mesh, meshing, presets, stages, wiring
from sapwood.skeleton.rebuilding import separate
from tests import meshes
from tests.growth import test_years as years
from tests.plants import assert_whole, small

BALL = Mesh.of(*meshes.sphere(radius=2))


def test_a_small_change_of_offset_lifts_the_same_branches():
    graph, evaluator = small("IVY", mesh=BALL), Evaluator()
    plants = []
    for offset in (0.026, 0.048):
        graph.set("Cling", step=0.1, offset=offset)
        plants.append(ivy := evaluator.cook(graph, {"Object": BALL}, "Cling"))
        heights = BALL.surface.closest_points(ivy.positions[1:]).distances
        assert np.quantile(heights, (0.02, 0.98)) == pytest.approx(offset, rel=0.05)
    assert len(plants[0]) > 500 and np.array_equal(plants[0].parents, plants[1].parents)


@pytest.mark.parametrize("preset", ["OAK", "HEDGE", "IVY"])
def test_a_role_with_nothing_picked_leaves_the_plant_as_it_was(preset):
    graph = small(preset, 500)
    before = Evaluator().cook(graph)
    for role in [each for each in wiring.ROLES if each != "GROUND"]:
        assert set(wiring.direct(graph, role)) <= set(graph.upstream("Output"))
    assert np.array_equal(Evaluator().cook(graph).positions, before.positions)


def test_a_role_that_the_graph_has_no_place_for_is_refused():
    with pytest.raises(GraphError, match="no node that guides could act on"):
        wiring.direct(presets.load("FLOW_TREE"), "GUIDES")


def scattered(**settings):
    graph = small(mesh=BALL)
    graph.set("Scatter", **stages.Scatter(count=20_000, **settings).values())
    return Evaluator().cook(graph, {"Object": BALL}, "Scatter").positions


@pytest.mark.parametrize(("end", "sign"), [("top_density", -1), ("bottom_density", 1)])
def test_density_falls_evenly_toward_one_end(end, sign):
    # On a sphere heights are even, so a linear ramp moves their mean by a third of the radius.
    heights = scattered(mode="SURFACE", **{end: 0})[:, 2]
    assert heights.mean() == pytest.approx(sign * 2 / 3, abs=0.03)


def test_a_core_with_no_density_is_empty():
    radii = np.linalg.norm(scattered(core_density=0, shell_depth=0.5), axis=1)
    assert len(radii) == 20_000 and 1.49 < radii.min() < 1.55 and np.median(radii) > 1.8


def test_a_hedge_separates_into_whole_plants_that_add_up_to_it():
    hedge = Evaluator().cook(small("HEDGE"))
    plants = separate(hedge)
    for plant in plants:
        assert_whole(plant)
    assert len(plants) == np.sum(hedge.parents < 0) > 2
    assert sum(map(len, plants)) == len(hedge)
    assert sum(len(plant.foliage) for plant in plants) == len(hedge.foliage)


@pytest.mark.parametrize(("radius", "height"), [(0.01, 3), (0.01, 6), (0.02, 6), (0.05, 6)])
def test_ivy_climbs_a_pole_that_is_thinner_than_its_offset(radius, height):
    ring = radius * np.exp(1j * np.arange(32) * np.pi / 16)
    pole = Mesh.of(
        *meshes.hull(np.array([(at.real, at.imag, z) for at in ring for z in (0, height)]))
    )
    ivy = Evaluator().cook(presets.load("IVY", pole), {"Object": pole}, "Cling")
    assert np.mean(ivy.reached_by >= 0) > 0.99


def warnings_of(graph, node, sources=None):
    (evaluator := Evaluator()).cook(graph, sources)
    return " ".join(evaluator.reports[node].warnings)


@pytest.mark.parametrize(
    ("role", "cause"), [("OBSTACLES", "shut the plant in"), ("CUTTERS", "whole plant")]
)
def test_a_root_under_the_ground_is_explained(role, cause):
    graph = small(count=300)
    objects, acting = wiring.direct(graph, role)
    vertices, triangles = meshes.plane()
    for height in (0.02, -1):
        ground = Mesh.of(vertices * 100 + (0, 0, height), triangles)
        assert (cause in warnings_of(graph, acting, {objects: ground})) == (height > 0)


@pytest.mark.parametrize("name", ["step", "kill_distance"])
def test_ivy_that_cannot_start_says_so(name):
    graph = small("IVY", 300)
    assert not warnings_of(graph, "Cling")
    graph.set("Cling", **{name: 50})
    assert "Step" in warnings_of(graph, "Cling")


def test_a_wrong_source_or_role_is_named():
    with pytest.raises(GraphError, match="sources names 'object'"):
        Evaluator().cook(small(), {"object": BALL})
    with pytest.raises(TypeError, match=r"must be a sapwood\.Mesh, not tuple"):
        Evaluator().cook(small(), {"Object": meshes.box()})
    with pytest.raises(ValueError, match="role must be one of"):
        wiring.direct(small(), "CUTS")


@pytest.mark.parametrize("name", ["OAK", "ENGLISH_OAK"])
def test_the_bark_of_a_thick_trunk_stays_out_of_a_wall(name):
    size, centre = np.array((1, 30, 12)), np.array((-0.75, 0, 0))
    graph = presets.load(name)
    wall = {wiring.direct(graph, "OBSTACLES")[0]: years.box(size, centre)}

    def depth(target):
        vertices = meshing.wood(Evaluator().cook(graph, wall, target)).vertices
        return (size / 2 - np.abs(vertices - centre)).min(axis=1).max()

    assert depth(graph.nodes["Output"].links["skeleton"]) > 0.1 and depth("Output") < 0.02
