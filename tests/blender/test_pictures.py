"""The artist's own pictures of a leaf and of bark."""

import bpy
import numpy as np
import pytest

from tests import pictures
from tests.blender import artist
from tests.blender.artist import nodes, ops, wait
from tests.blender.test_years import oak
from tools import extension, studio


def opened(name, folder):
    """From a file, as the artist's is."""
    (png,) = extension.module("shading.textured").pngs([getattr(pictures, name)()])
    (folder / f"{name}.png").write_bytes(png)
    return bpy.data.images.load(str(folder / f"{name}.png"))


def give_pictures(graph, folder):
    graph.nodes["Leaves"].image = opened("leaf", folder)
    graph.nodes["Colour"].bark_image = opened("bark", folder)
    ops.cook()


@pytest.fixture
def tree(tmp_path):
    tree = oak(12)
    give_pictures(tree.sapwood.graph, tmp_path)
    return tree


def shares_seen(tree, folder):
    """Of a render's pixels: the leaf's purple, and the bark's blue."""
    studio.daylight(horizon=(0.5, 0.5, 0.5), zenith=(0.5, 0.5, 0.5))
    studio.aim_at_plant(tree)
    studio.render(folder / "seen.png", 200, 2)
    image = bpy.data.images.load(str(folder / "seen.png"))
    red, green, blue, _ = np.array(image.pixels[:]).reshape(-1, 4).T
    return np.mean((red > 2 * green) & (blue > 2 * green)), np.mean(
        (blue > 2.5 * red) & (green > red)
    )


def test_the_pictures_render_and_the_leaf_turns_in_autumn(tree, tmp_path):
    purple, blue = shares_seen(tree, tmp_path)
    assert purple > 0.05 and blue > 0.001
    nodes(tree)["Leaves"].season = 0.78
    assert shares_seen(tree, tmp_path)[0] < 0.2 * purple


def test_without_them_it_has_the_built_in_look_again_and_an_own_material_stays(tree):
    assert [each.name for each in tree.material_slots] == ["Pictured Bark", "Pictured Leaf"]
    own = tree.material_slots[0].material = bpy.data.materials.new("Own")
    nodes(tree)["Leaves"].image = None
    wait()
    assert [each.material for each in tree.material_slots] == [
        own,
        bpy.data.materials["Sapwood Leaf"],
    ]


def test_a_saved_preset_is_one_file_that_needs_no_other(tree, tmp_path):
    ops.save_preset(name="Fork", latin="Quercus furcata")
    library, before = extension.module("editing.preset_library"), artist.bits(tree)
    try:
        assert [each.suffix for each in library.path_of("Fork").parent.iterdir()] == [".json"]
        assert "Fork (Quercus furcata)" in [each[1] for each in library.searchable_items()]
        for name in ("leaf", "bark"):
            (tmp_path / f"{name}.png").unlink()
        studio.empty_scene()
        ops.find_preset(preset="USER_Fork")
        ops.grow()
        tree = bpy.context.object
        assert artist.bits(tree) == before and nodes(tree)["Leaves"].image.packed_file
        assert shares_seen(tree, tmp_path)[0] > 0.05
        ops.export_graph(filepath=str(tmp_path / "again.json"))
        assert (tmp_path / "again.json").read_text().count('"base64"') == 2
    finally:
        library.delete("Fork")


def test_they_stay_when_an_image_is_renamed_or_opened_again(tree, tmp_path):
    shown = extension.module("shading.pictured").images_of
    nodes(tree)["Colour"].bark_image.name = "Other"
    bpy.data.images.remove(nodes(tree)["Leaves"].image)
    nodes(tree)["Leaves"].image = again = opened("leaf", tmp_path)
    nodes(tree)["Years"].age = 13
    ops.cook()
    bark, leaf = (shown(each.material) for each in tree.material_slots)
    assert (bark, leaf) == ({"color": bpy.data.images["Other"]}, {"color": again})


def test_an_edited_copy_of_their_material_stays_with_its_own_plant(tree):
    original = tree.material_slots[0].material
    edited = tree.material_slots[0].material = original.copy()
    edited.name = "A bark"
    edited.node_tree.nodes.new("ShaderNodeValue")
    other = oak(8)
    nodes(other)["Colour"].bark_image = nodes(tree)["Colour"].bark_image
    nodes(tree)["Years"].age = 13
    ops.cook()
    assert [each.material_slots[0].material for each in (tree, other)] == [edited, original]


def test_a_missing_picture_is_named_and_the_plant_stays(tree, tmp_path):
    before, image = artist.bits(tree), nodes(tree)["Leaves"].image
    (tmp_path / "leaf.png").unlink()
    image.reload()
    nodes(tree)["Years"].age = 13
    wait()
    assert "leaf.png" in nodes(tree)["Leaves"].error and artist.bits(tree) == before


def test_a_forests_trees_and_stand_ins_have_them(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=30)
    forest = extension.module("forest.planting").create(bpy.context, 1)
    settings = forest.settings
    settings.source, settings.ages, settings.variants = bpy.context.object, (9, 12), 2
    extension.module("forest.settings").set_preset(settings.mix.add(), "LIME")
    give_pictures(settings.mix[0].graph, tmp_path)
    assert len(forest.trees) == 2
    for each in (*(tree.object for tree in forest.trees), *settings.near.objects):
        assert [slot.name for slot in each.material_slots] == ["Pictured Bark", "Pictured Leaf"]


def test_game_and_film_exports_have_them(tree, tmp_path):
    settings = extension.module("export.baking").Settings(
        triangles=3000, texture_size=512, textures=True
    )
    asset = extension.module("export.baking").asset(
        extension.module("plant.plant").Plant(tree), settings
    )
    bark, leaves = (each.maps["color"] for each in asset.materials[:2])
    assert bark[..., 2].mean() > 3 * bark[..., 0].mean()
    red, green, blue = leaves[leaves[..., 3] > 128, :3].mean(axis=0)
    assert min(red, blue) > 1.5 * green
    ops.export(filepath=str(tmp_path / "film.usda"), target="USD")
    text, names = (
        (tmp_path / "film.usda").read_text(),
        [e.name for e in tmp_path.glob("textures/*")],
    )
    assert len(names) == 4 and all(each in text for each in names) and '"Pictures"' in text
