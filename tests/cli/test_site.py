"""`sapwood site`."""

import numpy as np
import pytest
import trimesh
from pxr import Usd, UsdGeom

from sapwood.cli import main

PLAN = "species,x,y,height\n" + "Silver Birch,0,0,3\nSilver Birch,20,5,3\nBox,-10,8,0.5\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.csv").write_text(PLAN)


def boxes_in_usd(path):
    stage = Usd.Stage.Open(path)
    plants = UsdGeom.PointInstancer(stage.GetDefaultPrim().GetChild("Plants"))
    cache = UsdGeom.BBoxCache(Usd.TimeCode.Default(), ["default", "render"])
    found = (
        each.ComputeAlignedRange()
        for each in cache.ComputePointInstanceWorldBounds(plants, [0, 1, 2])
    )
    return np.array([(each.GetMin(), each.GetMax()) for each in found])


def test_usd_has_each_plant_on_the_terrain_at_its_size_and_later_larger(tmp_path):
    trimesh.Trimesh([(-50, -50, 0), (90, -50, 0), (0, 50, 10)], [(0, 1, 2)]).export("hill.ply")
    assert main(["site", "plan.csv", "-o", "now.usdc"]) == 0
    now = boxes_in_usd("now.usdc")
    np.testing.assert_allclose(now.mean(axis=1)[:, :2], [(0, 0), (20, 5), (-10, 8)], atol=0.8)
    np.testing.assert_allclose(now[:, 1, 2], [3, 3, 0.5], 0.2)
    assert (
        main(["site", "plan.csv", "-o", "later.usdc", "--years", "8", "--terrain", "hill.ply"]) == 0
    )
    heights = boxes_in_usd("later.usdc")[:, 1, 2] - (5, 5.5, 5.8)
    assert (heights > 1.5 * now[:, 1, 2]).all() and heights[2] < 2


def test_glb_has_a_node_for_each_plant_and_few_meshes(tmp_path, capsys):
    rows = "".join(f"Unheard Of,{each},3,0.5\n" for each in range(9))
    (tmp_path / "plan.csv").write_text("species,x,y,height\n" + rows)
    assert main(["site", "plan.csv", "-o", "site.glb"]) == 0
    assert "'Unheard Of' (9) was not known" in capsys.readouterr().err
    scene = trimesh.load("site.glb")
    places = {tuple(scene.graph[e][0][:3, 3].round(3)) for e in scene.graph.nodes_geometry}
    assert places == {(each, 0, -3) for each in range(9)}
    assert len(scene.geometry) <= len(scene.graph.nodes_geometry) / 3
    assert scene.bounds[1, 1] == pytest.approx(0.5, rel=0.25)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("plan.csv -o site.obj", "GLB or USD"),
        ("plan.csv -o no/site.glb", "folder does not exist"),
        ("plan.csv -o site.glb --years -1", "--years"),
        ("none.csv -o site.glb", "none.csv"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(tmp_path, capsys, words, message):
    assert main(["site", *words.split()]) != 0
    assert message in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 1
