"""What the artist has made outlives a switch, a thaw, a preset and an export."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, grow, nodes, ops, select, wait
from tests.blender.test_meshes import output
from tools import extension


def skin_input(plant, name):
    return extension.module("geonodes.skin").get_input(plant, name)


def referred_to(child):
    artist.add("Follower").constraints.new("COPY_LOCATION").target = child


WORK = {
    "modifier": lambda child: child.modifiers.new("Mine", "NODES"),
    "material": lambda child: child.data.materials.append(bpy.data.materials.new("Mine")),
    "property": lambda child: child.id_properties_ensure().update({"mine": 1}),
    "setting": lambda child: setattr(child, "pass_index", 3),
    "name": lambda child: setattr(child, "name", "Hero"),
    "keys": lambda child: child.data.animation_data_create(),
    "reference": referred_to,
}


def size(child):
    data = child.data
    return len(getattr(data, {"MESH": "vertices", "CURVE": "splines"}.get(child.type, "points")))


@pytest.mark.parametrize("form", ["MESH", "CURVE", "SKELETON"])
def test_an_output_that_was_worked_on_survives_another_form(form):
    for work in WORK.values():
        plant = grow(count=100)
        work(child := output(plant, form))
        uid, full = child.session_uid, size(child)
        for nodes(plant)["Output"].form in ("TUBES", "MESH" if form != "MESH" else "CURVE"):
            wait()
            assert child.users_collection and not size(child) and plant.sapwood.output != child
        assert output(plant, form).session_uid == uid and size(child) == full
        assert len([each for each in plant.children if each.type != "EMPTY"]) == 1
    assert bpy.data.objects["Follower"].constraints[0].target == child


def test_hand_edits_outlive_a_preset_and_are_not_doubled(tmp_path):
    plant = grow(source := ball())
    wood, edits = artist.state(plant).result("Smooth"), extension.module("ui.hand_tools")
    snip = extension.module("nodes.stage_nodes").stages.Snip
    edits._add(plant.sapwood.graph, snip.on(wood, np.array([np.argmax(wood.root_distances > 2)])))
    ops.export_graph(filepath=str(tmp_path / "snipped.json"))
    spare = artist.new(plant, "Bend", "Bend")
    assert not spare.outputs[0].is_linked
    ops.grow(preset="BIRCH")
    own = nodes(plant)
    assert own["Snip"].outputs[0].is_linked and not own["Snip"].mute and own["Bend"].mute
    source.scale *= 1.5
    ops.import_graph(filepath=str(tmp_path / "snipped.json"))
    assert [each.name for each in nodes(plant) if "Snip" in each.name] == ["Snip"]


@pytest.mark.parametrize("form", ["TUBES", "MESH"])
def test_thawing_keeps_the_edits_in_a_hidden_copy(form):
    plant = grow(count=100)
    edited = plant if form == "TUBES" else output(plant, form)
    grown = artist.values(edited.data, "position")
    edited.data.attributes["position"].data[3].vector.x += 1
    by_hand, plant.data.sapwood.frozen = artist.values(edited.data, "position"), True
    plant.data.sapwood.frozen = False
    wait()
    copy = bpy.data.objects[f"{edited.name} Edited"]
    assert copy.hide_render and copy.hide_get() and copy.name in artist.state(plant).notice
    nodes(plant)["Leaves"].size *= 2
    nodes(plant)["Leaves"].size /= 2
    ops.cook()
    assert np.array_equal(artist.values(copy.data, "position"), by_hand)
    assert np.array_equal(artist.values(edited.data, "position"), grown)
    count = len(bpy.data.objects)
    for plant.data.sapwood.frozen in (True, False):
        wait()
    assert len(bpy.data.objects) == count and not plant.data.sapwood.frozen


def test_a_preset_keeps_its_leaf_object_and_materials():
    leaf, plant = ball(radius=0.5), grow(count=100)
    leaf.name = "My Leaf"
    artist.set_input(plant, "Leaf Object", leaf)
    plant.material_slots[0].material = bpy.data.materials.new("My Bark")
    ops.save_preset(name="Dressed")
    bpy.ops.wm.read_homefile(use_empty=True)
    try:
        for first in ("USER_Dressed", "BUSH"):
            select()
            ops.scatter(preset=first)
            plant = bpy.context.object
            if first == "BUSH":
                plant.material_slots[0].material = replaced = bpy.data.materials.new("Replaced")
            ops.grow(preset="USER_Dressed")
            assert skin_input(plant, "Leaf Object").name.startswith("My Leaf")
            assert skin_input(plant, "Bark Material").name.startswith("My Bark")
            assert {faces for _, faces in artist.leaves(plant)} == {320}
        assert len(bpy.data.materials) <= 5 and replaced.use_fake_user and not bpy.data.libraries
    finally:
        ops.delete_preset()
    assert not list(extension.module("editing.library").path("preset", "x").parent.glob("Dress*"))


def height_in_metres(preset, system, scale):
    bpy.ops.wm.read_homefile(use_empty=True)
    units = bpy.context.scene.unit_settings
    units.system, units.scale_length = system, scale
    return np.ptp(artist.wood(grow(None, preset, 100))[:, 2]) * (1 if system == "NONE" else scale)


def test_an_own_preset_follows_the_unit_scale():
    height = height_in_metres("OAK", "METRIC", 0.01)
    ops.save_preset(name="Centimetres")
    try:
        for units in (("METRIC", 1), ("METRIC", 0.1), ("NONE", 0.01)):
            assert height_in_metres("USER_Centimetres", *units) == pytest.approx(height, rel=0.05)
    finally:
        ops.delete_preset()


def test_a_leftover_unit_scale_is_not_exported(tmp_path):
    height = height_in_metres("OAK", "NONE", 0.01)
    ops.export(filepath=str(tmp_path / "oak.glb"), texture_size="256")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "oak.glb"))
    assert bpy.data.objects["oak_LOD0"].dimensions.z == pytest.approx(height, rel=0.2)


def test_exporting_several_plants_replaces_only_its_own_files(tmp_path):
    select(grow(count=50), grow(count=50))
    (theirs := tmp_path / "set_Oak_001.abc").write_text("mine")
    for _ in range(2):
        ops.export(filepath=str(tmp_path / "set.abc"), target="ALEMBIC")
        names = sorted(each.name for each in tmp_path.iterdir())
        assert names == ["set_Oak.abc", "set_Oak_001.abc", "set_Oak_001_2.abc"]
    assert theirs.read_text() == "mine"


def test_a_source_gets_its_look_back_with_the_last_of_its_plants():
    first = grow(source := ball(), count=100)
    bpy.ops.object.duplicate()
    wait()
    for plant, is_crown in ((bpy.context.object, True), (first, False)):
        select(plant)
        bpy.ops.object.delete()
        wait()
        assert source.hide_render == (source.display_type == "WIRE") == is_crown


def test_a_usd_export_leaves_the_artists_textures(tmp_path):
    (theirs := tmp_path / "textures" / "bark.png").parent.mkdir()
    theirs.write_text("mine")
    image, material = bpy.data.images.new("Bark", 4, 4), bpy.data.materials.new("Pictured")
    image.filepath_raw = str(tmp_path / "bark.png")
    image.save()
    tree = extension.module("versions").shader_tree(material)
    (picture := tree.nodes.new("ShaderNodeTexImage")).image = bpy.data.images.load(image.filepath)
    tree.links.new(picture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    grow(count=50).material_slots[0].material = material
    ops.export(filepath=str(tmp_path / "oak.usda"), target="USD")
    (ours,) = set(theirs.parent.iterdir()) - {theirs}
    assert (
        theirs.read_text() == "mine"
        and f"textures/{ours.name}" in (tmp_path / "oak.usda").read_text()
    )


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_curve_output_is_kept_only_if_its_settings_were_changed(is_edited):
    output(plant := grow(count=50), "CURVE").data.bevel_factor_end = 0.5 if is_edited else 1
    nodes(plant)["Output"].form = "TUBES"
    wait()
    assert len(bpy.data.curves) == is_edited


def test_a_built_in_material_counts_as_the_artists_once_it_is_edited(tmp_path):
    is_as_built = extension.module("shading.materials").is_as_built
    grow(count=50)
    artist.reopen(tmp_path / "oak.blend")
    bark = bpy.data.materials["Sapwood Bark"]
    assert is_as_built(bark)
    bark.node_tree.nodes[0].mute = True
    assert not is_as_built(bark)
