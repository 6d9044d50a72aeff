"""A species is one file, with a leaf and a bark of its own values or pictures."""

import io
import json
import pickle

import numpy as np
import pygltflib
import pytest
from PIL import Image
from pxr import Usd, UsdShade

from sapwood import Evaluator, GraphError, Skeleton, files, graph_json, presets, stages
from sapwood.analysis.sizes import measures_of
from sapwood.cli import main
from sapwood.files import surveys
from sapwood.graph.about import About
from sapwood.meshing.leaf_meshes import leaf_mesh
from sapwood.meshing.leaves import Form
from sapwood.meshing.plant_parts import Tissue
from sapwood.skeleton.foliage import LeafForm
from sapwood.skeleton.layers import layer_of
from sapwood.stages import Context
from sapwood.util.pictures import Picture
from tests import pictures


@pytest.fixture
def paths(tmp_path):
    for name in ("leaf", "bark"):
        Image.fromarray(getattr(pictures, name)()[::-1]).save(tmp_path / f"{name}.png")
    return tmp_path / "leaf.png", tmp_path / "bark.png"


def young(name="BEECH", leaf=None, bark=None, **leaves):
    graph = presets.load(name)
    graph.set("Years", age=12)
    graph.set("Leaves", image=leaf, **leaves)
    graph.set("Colour", bark_image=bark)
    return graph


def leaf_area(tree):
    areas = [
        Form.built_in(each, False).area * (not layer_of(each.shape)) for each in tree.foliage.forms
    ]
    return np.sum(np.take(areas, tree.foliage.form_indices) * tree.foliage.sizes**2)


def designed(**values):
    design = (
        stages.LeafShape(**values).run(Context(), Skeleton.of_roots(np.zeros((1, 3)))).leaf_design
    )
    corners, uvs = leaf_mesh(LeafForm("DESIGNED", 1, design.as_text()))
    assert np.isfinite(corners).all() and np.isfinite(uvs).all()
    return corners[uvs[:, 1] >= 0]


def test_there_are_thirty_species_and_each_file_says_what_it_is():
    assert len(presets.SPECIES) == 30
    assert len({each.number for each in presets.ABOUT.values()}) == len(presets.ABOUT)
    assert len({presets.ABOUT[name].thumbnail for name in presets.ABOUT}) == len(presets.ABOUT)
    for about in map(presets.ABOUT.get, presets.SPECIES):
        assert " " in about.latin and about.thumbnail.pixels.shape[:2] == (128, 128)


def test_a_leafs_values_shape_it():
    def area(**values):
        a, b, c = designed(**values).reshape(-1, 3, 3).transpose(1, 0, 2)
        return np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2

    assert area(breadth=0.3) == pytest.approx(area() / 2, rel=0.1)
    assert area(lobes=4, lobe_depth=0.8) < 0.9 * area(lobes=4, lobe_depth=0.1)
    assert area(fingers=5, breadth=0.2, webbing=0.8) > 1.5 * area(fingers=5, breadth=0.2)
    assert designed(heart=1, breadth=1, stalk=0)[:, 1].min() < -0.1 < designed(stalk=0)[:, 1].min()
    assert len(designed(teeth=20)) > 2 * len(designed())
    assert len(designed(leaflets=21)) / len(designed(leaflets=11)) == pytest.approx(21 / 11)
    assert np.ptp(designed(needles=200, flat_needles=1, side_shoots=0)[:, 2]) < 0.05


@pytest.mark.parametrize("end", [0, 1])
def test_every_value_of_a_leaf_works_at_its_limits(end):
    for kind in (
        {},
        {"lobes": 3},
        {"fingers": 5, "webbing": 0.5},
        {"leaflets": 7},
        {"needles": 99},
    ):
        for name, each in stages.LeafShape.parameters.items():
            if each.type != "choice":
                assert len(designed(**kind | {name: each.limits[end]}))


@pytest.mark.parametrize("name", ["BEECH", "WEEPING_WILLOW", "HORSE_CHESTNUT", "SCOTS_PINE", "OAK"])
def test_a_pictured_crown_is_about_as_full(name, paths):
    graph = young(name) if name != "OAK" else presets.load(name)
    before = leaf_area(Evaluator().cook(graph))
    graph.set("Leaves", image=paths[0])
    assert 0.7 < leaf_area(Evaluator().cook(graph)) / before < 1.9


def test_the_leafs_mesh_is_cut_to_the_pictures_outline(paths):
    form = Evaluator().cook(young(leaf=paths[0])).foliage.forms[0]._replace(leaves=1)
    uvs = leaf_mesh(form).uvs
    triangles = (uvs[uvs[:, 1] >= Tissue.PICTURE] - (0, Tissue.PICTURE)).reshape(-1, 3, 2)
    points = (np.indices((128, 128))[::-1].reshape(2, -1).T + 0.5) / 128
    edges, offsets = np.roll(triangles, -1, axis=1) - triangles, points[:, None, None] - triangles
    sides = edges[..., 0] * offsets[..., 1] - edges[..., 1] * offsets[..., 0]
    is_covered, is_opaque = (
        (sides >= 0).all(axis=2).any(axis=1),
        pictures.leaf()[..., 3].ravel() > 0,
    )
    assert is_covered[is_opaque].mean() > 0.99 and is_opaque[is_covered].mean() > 0.88


def test_a_pictured_leaf_has_its_colour_in_summer_turns_in_autumn_and_falls(paths):
    summer, autumn, fall = (
        Evaluator().cook(young(leaf=paths[0], season=s)) for s in (0.5, 0.76, 0.9)
    )
    assert summer.foliage.colors.mean(axis=0) == pytest.approx(
        Picture.read(paths[0]).mean_color, rel=0.15
    )
    assert autumn.foliage.colors[:, 2].mean() < 0.3 * summer.foliage.colors[:, 2].mean()
    assert any(
        each.shape.startswith("FALLEN") and "patches" in each.design for each in fall.foliage.forms
    )


def test_a_saved_species_holds_its_pictures_and_loads_as_a_built_in_one(
    paths, tmp_path, monkeypatch
):
    graph, folder = young("BEECH", *paths), tmp_path / "sent"
    folder.mkdir()
    graph_json.save(graph, folder / "Purple Fork.json", About("Purple Fork", "Fagus furcata"))
    for each in paths:
        each.unlink()
    monkeypatch.setenv("SAPWOOD_PRESETS", str(folder))
    assert (
        presets.load("purple_fork").nodes
        == presets.load(folder / "Purple Fork.json").nodes
        == graph.nodes
    )
    assert [each.latin for each in presets.own_files().values()] == ["Fagus furcata"]
    assert pickle.loads(pickle.dumps(graph)).nodes == graph.nodes


def test_a_file_names_only_pictures_beside_it(paths, tmp_path):
    data = json.loads(graph_json.dumps(young()))

    def loaded(name):
        data["nodes"]["Leaves"]["parameters"]["image"] = name
        (tmp_path / "a.json").write_text(json.dumps(data))
        return graph_json.load(tmp_path / "a.json").nodes["Leaves"].stage.image

    assert loaded("leaf.png") == Picture.read(paths[0])
    for name in (str(paths[0]), f"../{tmp_path.name}/leaf.png", "gone.png", {"name": "x"}):
        with pytest.raises(GraphError, match=r"beside|gone\.png|base64"):
            loaded(name)


@pytest.mark.parametrize("content", [None, b"text", "cut short", "clear"])
def test_a_picture_that_will_not_do_is_named(content, paths):
    whole = paths[0].read_bytes()
    paths[0].unlink()
    if content == "clear":
        Image.new("RGBA", (9, 9)).save(paths[0])
    elif content:
        paths[0].write_bytes(whole[:90] if content == "cut short" else content)
    with pytest.raises(GraphError, match=r"Leaves: .*leaf\.png"):
        Evaluator().cook(young(leaf=paths[0]))


@pytest.mark.parametrize("mode", ["P", "LA", "webp", "tiff"])
def test_a_picture_gives_one_outline_however_it_was_saved(mode, paths):
    image, other = Image.open(paths[0]), io.BytesIO()
    image.save(other, mode) if mode.islower() else image.convert(mode).save(other, "PNG")
    assert (
        Picture("a", other.getvalue()).pixels[..., 3] // 128 == pictures.leaf()[..., 3] // 128
    ).all()


def test_game_and_film_files_have_the_pictures(paths, tmp_path):
    tree = Evaluator().cook(young("BEECH", *paths))
    files.write(tree, tmp_path / "a.glb", textures=True, triangles=3000, texture_size=512)
    glb, means = pygltflib.GLTF2().load(tmp_path / "a.glb"), {}
    for material in glb.materials:
        texture = glb.textures[material.pbrMetallicRoughness.baseColorTexture.index]
        view = glb.bufferViews[glb.images[texture.source].bufferView]
        data = glb.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]
        means[material.name] = Picture("", data).mean_color
    assert means["Bark"] == pytest.approx(Picture.read(paths[1]).mean_color, rel=0.05)
    assert min(means["Leaves"][0], means["Leaves"][2]) > 3 * means["Leaves"][1]
    files.write(tree, tmp_path / "b.usda")
    stage = Usd.Stage.Open(str(tmp_path / "b.usda"))
    cut = next(each for each in stage.TraverseAll() if each.GetName() == "Pictures")
    look = UsdShade.MaterialBindingAPI(cut).ComputeBoundMaterial()[0].GetPrim()
    leaf = Picture.read(look.GetChild("Color").GetAttribute("inputs:file").Get().resolvedPath)
    assert (leaf.pixels[..., 3] == pictures.leaf()[..., 3]).all() and (
        tmp_path / "b_Bark_color.png"
    ).exists()


_ROWS = [("Low Tree", 4 + trunk / 4, 2 + trunk / 9, 1.5 + trunk / 8) for trunk in range(0, 80, 2)]


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_a_table_reads_the_same_however_it_was_saved(delimiter, encoding, tmp_path):
    lines = [
        ("Street trees, north side",),
        (),
        ("Species", "Trunk (cm)", " height_m", "crown_m", "Größe"),
        ("Low Tree", "4.0E+00", *_ROWS[0][2:]),
        *_ROWS[1:],
        ("Other", 9, 9, ""),
    ]
    text = "\r\n".join(delimiter.join(map(str, line)) for line in lines) + "\r\n\r\n"
    (tmp_path / "a.csv").write_bytes(
        (text.replace(".", ",") if delimiter == ";" else text).encode(encoding)
    )
    expected = np.array([row[1:] for row in _ROWS]) * (0.01, 1, 1)
    np.testing.assert_allclose(surveys.read(tmp_path / "a.csv", ["low_tree"]), expected)
    with pytest.raises(ValueError, match=r"no species 'oak'.*low_tree, other"):
        surveys.read(tmp_path / "a.csv", ["oak"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trunk_cm,height_m\n1,2", "column crown_m"),
        ("A title\ntrunk_cm,height_m,crown_m\n1,2,3\n4,tall,6", "line 4: 'tall'"),
        ("trunk_cm,height_m,crown_m\n1,2,5,3", "line 2 has more cells"),
        ("trunk_cm,height_m,crown_m\n1,2000,3", "not the height_m"),
        ("trunk_cm,height_m,crown_m\n1,2,3", "At least 5 trees"),
    ],
)
def test_a_bad_table_is_refused_and_nothing_is_written(text, cause, tmp_path, capsys):
    (tmp_path / "a.csv").write_text(text)
    assert main(["fit", "beech", str(tmp_path / "a.csv"), "-o", str(tmp_path / "b.json")]) == 1
    assert cause in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 1


def test_the_command_fits_a_species_to_measured_trees_and_plots_both(tmp_path, paths):
    rows = [("species", "trunk_cm", "height_m", "crown_m"), *_ROWS]
    (tmp_path / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    words = ["fit", "cherry", tmp_path / "a.csv", "-o", tmp_path / "low.json"]
    assert (
        main(
            [*map(str, words), "--set", "Years.fill_years=20", "--set", f"Leaves.image={paths[0]}"]
        )
        == 0
    )
    graph = presets.load(tmp_path / "low.json")
    trunk, height, crown = measures_of(Evaluator().cook(graph, target="Years"))
    steps = 4 * (100 * trunk - 4)
    assert trunk == pytest.approx(0.175, rel=0.15) and graph.nodes["Leaves"].stage.image
    assert (height, crown) == pytest.approx((2 + steps / 9, 1.5 + steps / 8), rel=0.2)
    assert Image.open(tmp_path / "low_sizes.png").width > 500
    assert len(graph_json.load_about(tmp_path / "low.json").sizes) == 4
