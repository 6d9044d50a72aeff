"""Textured copies and game files, as Blender renders and imports them."""

import importlib

import bpy
import numpy as np
import pytest

from sapwood.meshing.settings import Settings
from tests.blender import artist
from tests.blender.artist import ball, grow, ops, select, set_input, values
from tests.blender.inspection import gaps
from tests.blender.test_meshes import made
from tests.blender.test_motion import blocks, brought_back, shown
from tools import extension, lighting, studio

SMALL = {"texture_size": "256"}


@pytest.fixture
def plant():
    return grow(ball(), count=300)


def pixels(image):
    return np.reshape(image.pixels[:], (*image.size, 4))


def images_of(material):
    nodes = (node for node in material.node_tree.nodes if node.type == "TEX_IMAGE")
    return {node.image.name.rpartition("_")[2].partition(".")[0]: node.image for node in nodes}


def rendered(path):
    artist.rendered_coverage(path)
    return pixels(bpy.data.images.load(str(path)))


def test_empty_cards_add_no_noise_to_what_lies_behind_them(plant, tmp_path):
    cards = made(plant, textures=True, triangles=4000, hide_plant=True, **SMALL)
    atlas = images_of(cards.data.materials[1])["color"]
    atlas.pixels = np.zeros(len(atlas.pixels))
    cards.data.polygons.foreach_set("material_index", [1] * len(cards.data.polygons))
    cards.modifiers.new("Ten deep", "ARRAY").count = 10
    cards.modifiers[0].relative_offset_displace = (0, 0.01, 0)
    artist.set_up_camera().data.lens = 400
    bpy.context.scene.world = bpy.data.worlds.new("White")
    bpy.context.scene.world.color = (1, 1, 1)
    bpy.ops.mesh.primitive_plane_add(size=50, location=(0, 0.5, 0), rotation=(np.pi / 2, 0, 0))
    studio.painted(bpy.context.object, (0.1, 0.1, 0.1))
    noisy = rendered(tmp_path / "cards.png")[..., 1]
    cards.hide_render = True
    assert np.std(noisy) < 1.2 * np.std(rendered(tmp_path / "wall.png")[..., 1])


def test_a_textured_copy_renders_as_the_plant_does_after_reopening(plant, tmp_path):
    artist.set_up_camera()
    bpy.context.scene.world = bpy.data.worlds.new("Grey")
    bpy.context.scene.cycles.samples = 16
    artist.add("Sun", bpy.data.lights.new("Sun", "SUN")).rotation_euler.x = 1.2
    before = rendered(tmp_path / "plant.png")
    mesh = made(plant, textures=True, triangles=4000, hide_plant=True, texture_size="1024").data
    assert 3800 < len(mesh.polygons) <= 4000 and not mesh.validate() and mesh.has_custom_normals
    assert [set(images_of(each)) for each in mesh.materials] == [
        {"color", "normal", "roughness"},
        {"color", "normal"},
    ]
    artist.reopen(tmp_path / "a.blend")
    after = rendered(tmp_path / "mesh.png")
    first, second = (each[..., 3] > 0.5 for each in (before, after))
    assert np.sum(first & second) / np.sum(first | second) > 0.75
    colors = [each[first & second][:, :3].mean(axis=0) for each in (before, after)]
    np.testing.assert_allclose(*colors, rtol=0.12)


def test_each_level_is_as_bright_as_the_whole_tree(tmp_path):
    ops.grow(preset="SILVER_BIRCH")
    ratios = lighting.against_the_plant(bpy.context.object, (20_000, 1500), 64, tmp_path)
    np.testing.assert_allclose(ratios, 1, atol=0.15)


def test_a_second_textured_copy_shares_the_materials(plant):
    first = made(plant, textures=True, triangles=500, **SMALL).data.materials[:]
    assert made(plant, textures=True, triangles=500, **SMALL).data.materials[:] == first


def own_material(name, build):
    material = bpy.data.materials.new(name)
    b = extension.module("node_builder").Builder(extension.module("versions").shader_tree(material))
    b.tree.nodes.clear()
    u, v, _ = b.node("ShaderNodeTexCoord")["UV"].xyz
    b.node("ShaderNodeOutputMaterial", {0: b.add("ShaderNodeBsdfPrincipled", build(b, u, v))})
    return material


def test_an_artists_own_bark_and_leaves_are_baked(plant):
    def bark(b, u, _):  # it does not tile
        return {"Base Color": b.combine(u * 0.8, 0, 0.5), "Roughness": 0.25}

    def with_alpha(limit):
        return lambda b, u, _: {"Base Color": (1, 0, 0, 1), "Alpha": u < limit}

    plant.material_slots[0].material = own_material("Mine", bark)
    bpy.ops.mesh.primitive_plane_add()
    blade, reds = bpy.context.object, []
    set_input(plant, "Leaf Object", blade)
    for limit in (2, 0.2):
        blade.active_material = own_material("Red", with_alpha(limit))
        scenes = len(bpy.data.scenes), len(bpy.data.objects) + 1
        wood, leaves = map(
            images_of, made(plant, textures=True, triangles=600, **SMALL).data.materials
        )
        assert (len(bpy.data.scenes), len(bpy.data.objects)) == scenes
        atlas = pixels(leaves["color"])
        reds.append(np.mean((atlas[..., 3] > 0.5) & (atlas[..., 0] > 0.8) & (atlas[..., 2] < 0.1)))
    assert reds[0] > 0.03 and 0.15 < reds[1] / reds[0] < 0.6
    color = pixels(wood["color"])
    assert np.ptp(color[..., 0]) > 0.4 and np.abs(color[:, 0] - color[:, -1]).max() < 0.03
    np.testing.assert_allclose(color[..., 1:3].mean(axis=(0, 1)), (0, 0.735), atol=0.02)
    assert pixels(wood["roughness"])[..., 0].mean() == pytest.approx(0.25, abs=0.02)


def assert_loops(mesh, first=1, length=96):
    rest, start, middle, end = (
        artist.in_world(mesh, values(mesh.data, "position")),
        *(shown(mesh, first + each) for each in (0, length // 3, length)),
    )
    np.testing.assert_allclose(end, start, atol=1e-3)
    moves = np.linalg.norm(middle - start, axis=1)
    assert 0.01 < moves.max() < 0.6 and moves[rest[:, 2].argmin()] < 1e-3
    return middle


def test_an_armature_has_its_budget_and_loops(plant):
    plant.location.x = 4
    copy = made(plant, textures=True, triangles=1000, bones=20, **SMALL)
    assert len(copy.parent.data.bones) == 20 and copy.matrix_world == plant.matrix_world
    assert {round(sum(each.weight for each in v.groups), 4) for v in copy.data.vertices} == {1}
    assert_loops(copy)


def imported(path):
    if path.suffix.startswith(".usd"):
        return brought_back(path)
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.ops.import_scene
    {
        ".glb": scene.gltf,
        ".fbx": scene.fbx,
        ".obj": bpy.ops.wm.obj_import,
        ".stl": bpy.ops.wm.stl_import,
    }[path.suffix](filepath=str(path))
    return {each.name: each for each in bpy.data.objects}


@pytest.mark.parametrize(
    ("target", "name", "level", "collider"),
    [
        ("GODOT", "my oak.glb", "my_oak_LOD{}", "my_oak_Collider0-convcolonly"),
        ("UNITY", "Oak.fbx", "Oak_LOD{}", "Oak_Collider0"),
        ("UNREAL", "Oak.fbx", "SM_Oak_LOD{}", "UCX_SM_Oak_LOD0_00"),
    ],
)
def test_one_file_has_the_chain_and_a_collider_at_the_plants_size(
    plant, target, name, level, collider, tmp_path
):
    artist.add("Oak_LOD1")
    plant.scale, plant.location = (200, 200, 200), (5, 0, 0)
    bpy.context.scene.unit_settings.scale_length = 0.01
    height, before = 2 * artist.wood(plant)[:, 2].max(), blocks()
    select(plant)
    ops.export(filepath=str(tmp_path / name), target=target, budgets=(2000, 800, 300), **SMALL)
    assert blocks() == before and [each.name for each in tmp_path.iterdir()] == [name]
    back = imported(tmp_path / name)
    levels = [back[level.format(each)] for each in range(4)]
    counts = [len(each.data.polygons) for each in levels]
    assert counts == pytest.approx([2000, 800, 300, 8], rel=0.05) and back[collider].type == "MESH"
    for each in levels:
        if target == "GODOT":  # as its script does
            each.scale, each.hide_viewport = (1, 1, 1), False
        points = shown(each)
        assert points[:, 2].max() == pytest.approx(height, rel=0.15)
        assert np.abs(points.mean(axis=0)[:2]).max() < 1.5 and len(each.data.uv_layers) == 3
        atlas = pixels(images_of(each.data.materials[-1])["color"])
        assert 0.03 < atlas[..., 3].mean() < 0.7
    assert (target == "UNREAL") == (b"LodGroup" in (tmp_path / name).read_bytes())


@pytest.mark.parametrize(
    ("target", "name", "first"),
    [("GODOT", "a.glb", 0), ("UNITY", "a.fbx", 2), ("UNREAL", "a.fbx", 2)],
)
def test_a_rigged_file_moves_as_the_rigged_copy_does(plant, target, name, first, tmp_path):
    sent = assert_loops(made(plant, textures=True, triangles=900, bones=12, **SMALL))
    select(plant)
    path = tmp_path / name
    ops.export(filepath=str(path), target=target, budgets=(900, 400, 200), bones=12, **SMALL)
    there = assert_loops(imported(path)["SM_a_LOD0" if target == "UNREAL" else "a_LOD0"], first)
    assert gaps(there, sent).max() < 0.002


@pytest.mark.parametrize("name", ["a.glb", "a.obj", "a.usdc", "a.usdz", "a.stl"])
def test_blender_imports_what_the_package_writes(plant, name, tmp_path):
    """Blender has no Pillow, so the package's writers get Blender's PNGs."""
    files, writing, scene = (
        importlib.import_module(f"sapwood.{each}")
        for each in ("files", "files.writing", "files.scene")
    )
    extension.module("versions").expose_usd()
    path = tmp_path / name
    if name == "a.stl":
        (count,) = files.write(artist.state(plant).result(), path, triangles=2000).values()
    else:
        settings = Settings(triangles=2000, textures=True, texture_size=256)
        asset = extension.module("export.baking").asset(artist.wrapped(plant), settings)
        encode, (count,) = extension.module("shading.textured").pngs, asset.counts()
        writing.write_scene(scene.Scene(asset, "a", is_y_up=True, encode=encode), path)
    meshes = [each for each in imported(path).values() if each.type == "MESH"]
    assert sum(len(each.data.polygons) for each in meshes) == count
    assert max(shown(each)[:, 2].max() for each in meshes) == pytest.approx(5, abs=0.6)
    if name != "a.stl":
        assert {len(pixels(images_of(e.active_material)["color"])) for e in meshes} == {128, 256}


def test_unreals_fbx_has_directx_normals(plant, tmp_path):
    paths, found = {each: tmp_path / f"{each}.fbx" for each in ("UNITY", "UNREAL")}, []
    for target, path in paths.items():
        ops.export(filepath=str(path), target=target, budgets=(900, 400, 200), **SMALL)
    for path in paths.values():
        level = next(each for name, each in imported(path).items() if name.endswith("LOD0"))
        found.append(pixels(images_of(level.data.materials[0])["normal"])[..., :3])
    np.testing.assert_allclose(found[1], np.abs((0, 1, 0) - found[0]), atol=1e-3)


def fbx_models(path):
    """By name: its properties and its parent's name."""
    top = {
        e.id: e for e in importlib.import_module("io_scene_fbx.parse_fbx").parse(str(path))[0].elems
    }
    models = {e.props[0]: e for e in top[b"Objects"].elems if e.id == b"Model"}
    names = {key: e.props[1].partition(b"\0")[0].decode() for key, e in models.items()}
    parents = {
        e.props[1]: names[e.props[2]] for e in top[b"Connections"].elems if e.props[2] in names
    }
    return {
        names[key]: (
            {
                p.props[0].decode(): p.props[4:]
                for e in model.elems
                for p in e.elems
                if p.id == b"P"
            },
            parents.get(key),
        )
        for key, model in models.items()
    }


def test_unreals_rigged_fbx_has_a_lod_group_and_no_scale(plant, tmp_path):
    path = tmp_path / "a.fbx"
    ops.export(filepath=str(path), target="UNREAL", budgets=(900, 400, 200), bones=12, **SMALL)
    models = fbx_models(path)
    assert b"LodGroup" in path.read_bytes()
    assert {models[f"SM_a_LOD{each}"][1] for each in range(4)} == {"SM_a"}
    for properties, _ in models.values():
        assert properties.get("Lcl Scaling", [1] * 3) == pytest.approx([1] * 3, abs=1e-4)


def test_unitys_collider_is_not_drawn(plant, tmp_path):
    ops.export(filepath=str(tmp_path / "a.fbx"), target="UNITY", budgets=(900, 400, 200), **SMALL)
    models = fbx_models(tmp_path / "a.fbx")
    hidden = [name for name, (own, _) in models.items() if own.get("Visibility") == [0]]
    assert hidden == ["a_Collider0"]


def test_film_usd_has_its_true_size_from_a_scene_in_centimetres(plant, tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.01
    ops.export(filepath=str(path := tmp_path / "a.usdc"), target="USD")
    pxr = extension.module("export.film").pxr
    geom, stage = pxr("UsdGeom"), pxr("Usd").Stage.Open(str(path))
    box = geom.BBoxCache(1, ["default"]).ComputeWorldBound(stage.GetPrimAtPath("/root/Wood"))
    metres = box.ComputeAlignedRange().GetMax()[2] * geom.GetStageMetersPerUnit(stage)
    assert metres == pytest.approx(0.01 * artist.wood(plant)[:, 2].max(), rel=0.05)
