"""The command's assets, opened by other programs."""

import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom, UsdShade, UsdValidation

from sapwood import files
from sapwood.cli import main
from sapwood.files.scene import file_names
from tests.assets import gltf_rules
from tests.plants import oak
from tools import godot

SMALL = "--set Scatter.count=300 --texture-size 256"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def grown(name, words=""):
    assert main(["grow", "-o", name, *SMALL.split(), *words.split()]) == 0
    return Path(name).resolve()


@pytest.mark.parametrize(
    "words",
    [
        "",
        "--leaves full --sides 32",
        "--textures --welded --triangles 3000",
        "--engine godot --triangles 2000",
        "--engine unity --triangles 2000 --bones 30",
        "--engine unreal --preset ivy --triangles 2000",
        "--textures --preset dead_tree --triangles 2000",
    ],
)
def test_a_glb_keeps_the_rules(words):
    glb = gltf_rules.checked(grown("a.glb", words))
    assert ("images" in glb.tree) == ("--triangles" in words)


def test_an_untextured_glb_is_coloured_where_vertex_colours_are_ignored():
    wood, leaves = (
        each["pbrMetallicRoughness"]["baseColorFactor"]
        for each in gltf_rules.checked(grown("a.glb")).tree["materials"]
    )
    assert wood[2] < wood[1] < wood[0] < 0.5 and leaves[1] > 1.3 * max(leaves[0], leaves[2])


def test_a_rig_has_its_budget_and_loops():
    glb = gltf_rules.checked(grown("a.glb", "--bones 12 --triangles 900 --set Leaves.size=0.9"))
    assert len(glb.tree["skins"][0]["joints"]) == 12
    turns = np.array([glb.values(each["output"]) for each in glb.tree["animations"][0]["samplers"]])
    np.testing.assert_allclose(turns[:, 0], turns[:, -1], atol=1e-6)
    assert not np.ptp(turns[0], axis=0).any() and np.ptp(turns[1:], axis=1).max() > 0.005


def valid_stage(path):
    stage = Usd.Stage.Open(str(path))
    context = UsdValidation.ValidationContext(
        UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    )
    assert [each.GetErrorAsString() for each in context.Validate(stage)] == []
    return stage


def of_type(stage, kind):
    return [kind(each) for each in stage.Traverse() if each.IsA(kind)]


@pytest.mark.parametrize("name", ["a.usda", "a.usdc", "1 [x].USDZ"])
def test_usd_has_wood_an_instancer_materials_and_a_variant_for_each_level(name):
    files.write(oak(), name, lods=3, textures=True, texture_size=256)
    stage = valid_stage(Path(name).rename("plain" + Path(name).suffix.lower()))
    root, counts = stage.GetDefaultPrim(), []
    for level in root.GetVariantSet("LOD").GetVariantNames():
        root.GetVariantSet("LOD").SetVariantSelection(level)
        wood, (instancer,) = (
            UsdGeom.Mesh(root.GetChild("Wood")),
            of_type(stage, UsdGeom.PointInstancer),
        )
        counts.append((wood.GetFaceCount(), instancer.GetInstanceCount()))
        assert UsdGeom.PrimvarsAPI(wood).GetPrimvar("growth_time").HasValue()
        for mesh in of_type(stage, UsdGeom.Mesh):
            material, _ = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()
            assert material.ComputeSurfaceSource()[0].GetIdAttr().Get() == "UsdPreviewSurface"
    faces, leaves = np.transpose(counts)
    assert faces / faces[0] == pytest.approx([1, 0.5, 0.25], rel=0.06)
    assert leaves == pytest.approx(len(oak().foliage.nodes) * np.array([1, 1, 0.5]), abs=1)


def test_usd_wood_can_be_curves_with_widths():
    files.write(oak(), "a.usdc", curves=True)
    stage = valid_stage("a.usdc")
    (curves,) = of_type(stage, UsdGeom.BasisCurves)
    assert max(curves.GetWidthsAttr().Get()) == pytest.approx(2 * oak().radii.max(), rel=1e-3)
    assert sum(curves.GetCurveVertexCountsAttr().Get()) == len(curves.GetPointsAttr().Get())


@pytest.mark.parametrize(("engine", "up", "unit"), [("unreal", "Z", 0.01), ("unity", "Y", 1)])
def test_an_engine_gets_its_units_and_axes(engine, up, unit):
    files.write(oak(), "a.usdz", engine=engine, triangles=1500, texture_size=256)
    stage = valid_stage("a.usdz")
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == (up, unit)
    box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(stage.GetDefaultPrim())
    top = box.ComputeAlignedRange().GetMax()["XYZ".index(up)]
    assert top * unit == pytest.approx(oak().positions[:, 2].max(), rel=0.2)


def test_an_obj_has_its_materials_and_textures():
    path = grown("my tree.obj", "--textures --triangles 900")
    parts = trimesh.load(path).geometry.values()
    assert sorted(each.visual.material.image.size for each in parts) == [(128, 128), (256, 256)]
    (name,) = re.findall("map_d (.+)", path.with_name("my_tree.mtl").read_text())
    opacity, color = (
        np.array(Image.open(path.with_name(e))) for e in (name, name.replace("opacity", "color"))
    )
    assert (opacity == color[..., 3:]).all()


def test_attributes_in_any_script_keep_names_that_tell_them_apart():
    names = file_names(["H\u00f6he", "\u9ad8\u3055", "\u6e7f\u5ea6"], [], "{}")
    assert list(names.values()) == ["Hohe", "u9ad8u3055", "u6e7fu5ea6"]


def test_an_stl_is_one_closed_piece_of_wood():
    mesh = trimesh.load(grown("a.stl"))
    assert mesh.is_volume and mesh.body_count == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.ply --textures", "only GLB, OBJ and USD files hold textures"),
        ("a.obj --bones 9", "only GLB files hold bones"),
        ("a.glb --bones 999", "number of bones"),
        ("a.glb --curves", "curves only in USD"),
        ("a.glb --textures --triangles 900000", "triangle budget"),
        ("a.glb --engine godot --lods 99", "number of LODs"),
    ],
)
def test_choices_that_cannot_be_met_are_refused_before_growing(words, message, capsys):
    assert main(["grow", "-o", *words.split()]) == 1
    assert message in capsys.readouterr().err and not list(Path().iterdir())


@pytest.mark.slow
def test_godot_imports_the_chain_and_the_shader_sways_it(tmp_path):
    files.write(oak(), "plant.glb", engine="godot", triangles=(6000, 1500, 400), texture_size=512)
    found, printed = godot.render(tmp_path, 256)
    assert "SHADER ERROR" not in printed and "SCRIPT ERROR" not in printed
    assert found["triangles"] == pytest.approx([6000, 1500, 400, 6], rel=0.07)
    assert found["shapes"] == ["ConvexPolygonShape"]
    assert (found["near"], found["far"]) == (["plant_LOD0"], ["plant_LOD3"])
    pictures = {each.stem: np.array(Image.open(each)) for each in tmp_path.glob("*.png")}
    outlines = {name: each[..., -1] > 127 for name, each in pictures.items()}
    red, green, blue = pictures["imported"][outlines["imported"], :3].T.astype(float)
    assert np.mean((green > 1.1 * red) & (green > 1.1 * blue)) > 0.05 and green.mean() < 150
    for name in ("level0", "level1", "level2", "level3"):
        red, green, blue = pictures[name][outlines[name], :3].mean(axis=0)
        assert green > red and green > 1.3 * blue, name
        assert outlines[name].sum() == pytest.approx(outlines["level0"].sum(), rel=0.25), name
    has_moved = outlines["wind0"] != outlines["wind1"]
    foot = np.flatnonzero(outlines["wind0"].any(axis=1))[-8:]
    assert has_moved.sum() > 500 and has_moved[foot].sum() <= 4  # the edge's pixels
