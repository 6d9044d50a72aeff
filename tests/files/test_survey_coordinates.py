"""Meshes that lie too far out for float32."""

import numpy as np
import pytest

from sapwood import Evaluator, Mesh, files, presets, stages
from tests import meshes

FAR = np.array([500_000, 5_400_000, 300])


def grown(preset, offset):
    crown, wall = meshes.box((6.25, 6.25, 4.25)), meshes.box((1.125, 9, 9))
    crown = Mesh.of(crown[0] + offset, crown[1])
    graph, sources = presets.load(preset, crown), {"Object": crown}
    if preset == "OAK":
        graph.insert_after("Grow", "Avoid", stages.Avoid())
        graph.link("Avoid", "obstacles", graph.add("Walls", stages.Objects()))
        walls = [Mesh.of(wall[0] + offset + (x, 0.125, 0), wall[1]) for x in (-2.5, 2)]
        sources["Walls"] = Mesh.joined(walls)
    for name in graph.stages(stages.Scatter):
        graph.set(name, count=300)
    for name in graph.stages(stages.Years):
        graph.set(name, age=8)
    return Evaluator().cook(graph, sources)


@pytest.mark.parametrize("preset", ["OAK", "BEECH", "IVY", "SCAN"])
def test_a_plant_and_its_obstacles_are_the_same_far_out_as_at_zero(preset):
    near, far = grown(preset, 0), grown(preset, FAR)
    assert len(near) > 20 and not near.origin.any()
    np.testing.assert_array_equal(far.origin, FAR)
    np.testing.assert_array_equal(far.positions, near.positions)


@pytest.mark.parametrize(("size", "place"), [(0.01, 50), (8000, 20_000), (4e6, 3e6)])
def test_a_small_or_a_large_mesh_near_zero_stays_where_it_is(size, place):
    vertices, triangles = meshes.box((size,) * 3)
    mesh = Mesh.of(vertices + place, triangles)
    assert not mesh.origin.any()
    assert mesh.digest == Mesh(np.float32(vertices + place), mesh.triangles, mesh.edges).digest


def test_an_stl_keeps_its_detail_and_says_where_it_belongs(tmp_path):
    files.write(grown("OAK", 0), tmp_path / "near.stl")
    with pytest.warns(UserWarning, match="counts from 500000, 5400000, "):
        files.write(grown("OAK", FAR), tmp_path / "far.stl")
    near, far = (files.read(tmp_path / f"{name}.stl").vertices for name in ("near", "far"))
    np.testing.assert_allclose(far - FAR, near, atol=1e-5)
