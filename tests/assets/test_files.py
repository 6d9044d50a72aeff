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


@pytest.mark.parametrize("engine", ["godot", "unity", "unreal"])
def test_a_viewer_with_no_extensions_draws_only_the_first_level(engine):
    tree = gltf_rules.checked(grown("a.glb", f"--engine {engine} --triangles 900")).tree
    assert sum("_LOD" in each["name"] and "UCX" not in each["name"] for each in tree["nodes"]) == 4

    def is_seen(node):
        look = tree["materials"][tree["meshes"][node["mesh"]]["primitives"][0]["material"]]
        alpha = look["pbrMetallicRoughness"].get("baseColorFactor", [1])[-1]
        return alpha > 0 and max(node.get("scale", [1])) > 0.001

    (seen,) = filter(is_seen, (tree["nodes"][each] for each in tree["scenes"][0]["nodes"]))
    assert seen["name"].endswith("_LOD0")


@pytest.mark.parametrize("suffix", ["glb", "obj", "usdc"])
def test_the_plants_of_a_batch_share_their_bark(suffix):
    grown(f"my tree.{suffix}", "--seeds 1-2 --textures --triangles 900")
    assert len(list(Path().glob("*Bark*"))) == 3
    if suffix == "glb":
        trees = [gltf_rules.checked(each.resolve()).tree for each in list(Path().glob("my*.glb"))]
        first, second = ([e["uri"] for e in tree["images"] if "uri" in e] for tree in trees)
        assert first == second and len(first) == 3


@pytest.mark.parametrize("words", ["--triangles 3000", ""])
def test_textured_usd_keeps_a_birchs_white_trunk_and_dark_twigs(words):
    arguments = f"grow --preset silver_birch --set Years.age=12 --textures -o a.usdc {words}"
    assert main([*arguments.split(), "--texture-size", "256"]) == 0
    stage = valid_stage("a.usdc")
    wood = UsdGeom.Mesh(stage.GetDefaultPrim().GetChild("Wood"))
    corners = np.reshape(wood.GetFaceVertexIndicesAttr().Get(), (-1, 3))
    wanted = np.array(wood.GetDisplayColorAttr().Get()).sum(axis=1)[corners[:, 0]]
    shown = np.array(UsdGeom.PrimvarsAPI(wood).GetPrimvar("occlusion").Get())[corners[:, 0]]
    for subset in UsdGeom.Subset.GetAllGeomSubsets(wood):
        material = UsdShade.MaterialBindingAPI(subset).ComputeBoundMaterial()[0]
        surface = material.ComputeSurfaceSource()[0]
        assert surface.GetInput("occlusion").HasConnectedSource()
        texture = surface.GetInput("diffuseColor").GetConnectedSource()[0]
        shown[subset.GetIndicesAttr().Get()] *= sum(texture.GetInput("scale").Get()[:3])
    assert shown.max() > 4 * shown.min() and np.corrcoef(wanted, shown)[0, 1] > 0.95
