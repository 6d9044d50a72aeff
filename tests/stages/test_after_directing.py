"""What later stages do to a plant that has a wall, obstacles or several roots."""

import numpy as np
import pytest

from sapwood import Evaluator, Mesh, presets, stages, wiring
from sapwood.files import svg
from tests import meshes
from tests.plants import small


def block(size, centre):
    vertices, triangles = meshes.box(size)
    return Mesh.of(vertices + centre, triangles)


def crosses(plant, mesh):
    return mesh.surface.blocks(plant.positions[plant.parents_or_self], plant.positions).any()


@pytest.mark.parametrize("move", [(0, 0, 0), (3, 0, 1)])
def test_droop_after_cling_keeps_the_ivy_on_its_wall(move):
    graph, wall = small("IVY", 3000), {"Object": block((5, 0.3, 3), (0, 0, 1.5))}
    graph.insert_after("Cling", "Transform", stages.Transform(move=move))
    graph.insert_after("Transform", "Droop", stages.Droop(amount=0.9, stiffness=0.1))
    before, after = (Evaluator().cook(graph, wall, name) for name in ("Transform", "Droop"))
    assert len(after) == len(before) and (after.positions != before.positions).any()
    assert not crosses(after, block((5, 0.3, 3), np.add(move, (0, 0, 1.5))))


@pytest.mark.parametrize("is_added_first", [False, True])
def test_obstacles_hold_after_a_transform(is_added_first):
    graph, wall = small(), block((0.3, 9, 6), (3, 0, 3))
    name = wiring.direct(graph, "OBSTACLES")[0] if is_added_first else None
    graph.insert_after("Smooth", "Transform", stages.Transform(move=(0.5, 0, 0), rotate=(0, 0, 20)))
    graph.set("Gnarl", amount=1)
    plant = Evaluator().cook(graph, {name or wiring.direct(graph, "OBSTACLES")[0]: wall})
    assert not crosses(plant, wall) and len(plant) > 1500


@pytest.mark.parametrize("preset", ["LEAF_VEINS", "MYCELIUM"])
def test_flat_growth_stays_flat_round_an_obstacle(preset):
    graph = small(preset)
    free = Evaluator().cook(graph)
    size = np.ptp(free.positions[:, 1])
    ball = Mesh.of(
        *meshes.sphere(free.positions.mean(axis=0) + size * np.array([0.12, 0.1, 0.04]), size / 9)
    )
    plant = Evaluator().cook(graph, {wiring.direct(graph, "OBSTACLES")[0]: ball})
    assert np.ptp(plant.positions[:, 2]) < 1e-6 and svg.drawing(plant)
    assert crosses(free, ball) and not crosses(plant, ball) and len(plant) > 0.8 * len(free)


def warnings_with_roots(preset, places):
    graph, evaluator = small(preset), Evaluator()
    evaluator.cook(graph, {wiring.direct(graph, "ROOTS")[0]: Mesh.of(places)})
    return [each for report in evaluator.reports.values() for each in report.warnings]


@pytest.mark.parametrize("preset", ["OAK", "IVY"])
def test_only_a_root_that_gets_nothing_is_warned_of(preset):
    assert warnings_with_roots(preset, [(-1.5, -0.2, 0), (1.5, -0.2, 0), (0, 0.2, 0)]) == []
    (warning,) = warnings_with_roots(preset, [(0, -0.2, 0), (60, 0, 0)])
    assert "1 of the 2 roots got no attractors" in warning


def test_roots_on_a_terrain_do_not_make_cling_warn():
    graph, evaluator = presets.load("IVY"), Evaluator()
    vertices, triangles = meshes.plane()
    plant = evaluator.cook(
        graph, {wiring.direct(graph, "ROOTS")[0]: Mesh.of(9 * vertices, triangles)}
    )
    assert not any(each.warnings for each in evaluator.reports.values())
    assert len(np.unique(plant.plant_ids[plant.foliage.nodes])) == 5
