"""Wind, Growth and Bind on every kind of output, and in caches."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, grow, key_input, ops, select, set_input, values
from tests.blender.inspection import gaps
from tests.blender.test_lifecycle import disabled
from tests.blender.test_meshes import output, shown_leaves
from tests.blender.test_wind import blow, species
from tools import extension

FORMS = ["MESH", "CURVE", "SKELETON"]


@pytest.fixture
def plant():
    bpy.context.scene.frame_end = 3
    return grow(ball(), count=150)


def shown(thing, frame=None):
    """Its evaluated points, in the world."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    evaluated = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    data = evaluated.data if thing.type == "CURVES" else evaluated.to_mesh()
    return artist.in_world(thing, values(data, "position"))


def swayed_wood(plant):
    plant.modifiers["Sapwood"].show_viewport = False
    points = shown(plant)
    plant.modifiers["Sapwood"].show_viewport = True
    return points


@pytest.mark.parametrize("form", FORMS)
def test_wind_moves_the_output_with_the_wood_even_without_the_add_on(plant, form):
    artist.nodes(plant)["Output"].leaves = "NONE"
    live = output(plant, form)
    rest = shown(live)
    off_axis = gaps(rest, artist.in_world(plant))
    blow(plant, Strength=5.0)
    with disabled():
        moved = shown(live, 30)
    assert moved.shape == rest.shape and np.abs(moved - rest).max() > 0.1
    assert np.percentile(np.abs(gaps(moved, swayed_wood(plant)) - off_axis), 99) < 0.003


def test_a_live_meshs_leaves_stay_on_their_twigs_and_flutter(plant):
    blow(plant, Strength=3.0, Flutter=0.0)
    bpy.context.scene.frame_set(20)
    instanced = shown_leaves(plant)
    live = output(plant, "MESH")
    is_leaf, still = values(live.data, "leaf_lot") > 0, shown(live)
    assert gaps(still[is_leaf][::11], instanced).max() < 0.002
    blow(plant, Flutter=3.0)
    turned = np.abs(shown(live) - still).max(axis=1)
    assert not turned[~is_leaf].any() and 0.005 < turned[is_leaf].mean() < 0.1


@pytest.mark.parametrize("form", FORMS)
def test_growth_makes_the_output_grow(plant, form, tmp_path):
    artist.set_up_camera()
    covered = {}
    for each in ("TUBES", form):
        live = output(plant, each)
        for growth in (0.0, 0.5, 1.0):
            set_input(plant, "Growth", growth)
            if form == "SKELETON":
                covered[each, growth] = len(shown(live)) if live and growth else 0
            else:
                covered[each, growth] = artist.rendered_coverage(tmp_path / "a.png")
    assert covered[form, 0] == 0 < covered[form, 0.5] < covered[form, 1] / 2
    if form != "SKELETON":
        assert covered[form, 0.5] == pytest.approx(covered["TUBES", 0.5], rel=0.35)


def test_a_plant_at_rest_shows_nothing_of_its_own_beside_a_live_mesh(plant):
    live = output(plant, "MESH")
    np.testing.assert_array_equal(shown(live), artist.in_world(live, values(live.data, "position")))
    assert not list(artist.instances(plant))


def brought_back(path):
    """By name, in an empty scene."""
    bpy.ops.wm.read_homefile(use_empty=True)
    importer = bpy.ops.wm.alembic_import if path.suffix == ".abc" else bpy.ops.wm.usd_import
    importer(filepath=str(path))
    return {each.name: each for each in bpy.data.objects}


def wood_in(objects):
    """An importer names it after the file's object, or after that one's mesh."""
    if "Wood" in objects:
        return objects["Wood"] if objects["Wood"].type == "MESH" else objects["Wood"].children[0]
    return objects["Mesh"]


def wood_of(plant, frame):
    artist.skin_anew(plant)
    bpy.context.scene.frame_set(frame)
    set_input(plant, "Viewport Sides", 12)
    return artist.in_world(plant, values(artist.tubes(plant), "position"))


def blocks():
    kinds = ("objects", "meshes", "collections", "node_groups", "materials", "images")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


@pytest.mark.parametrize("form", ["TUBES", "MESH"])
def test_alembic_has_wood_and_leaves_in_the_wind_with_one_topology(plant, form, tmp_path):
    blow(plant, Strength=4.0, Speed=5.0)
    plant.rotation_euler.z, plant.location.x = 1, 3
    artist.add("Wood")
    wood, leaves = [wood_of(plant, frame) for frame in (1, 3)], shown_leaves(plant)
    output(plant, form)
    select(plant)
    before = blocks()
    ops.export(filepath=str(tmp_path / "a.abc"), target="ALEMBIC")
    assert blocks() == before and bpy.context.scene.frame_current == 3
    back = brought_back(tmp_path / "a.abc")
    for frame, points in zip((1, 3), wood, strict=True):
        np.testing.assert_allclose(shown(wood_in(back), frame), points, atol=1e-4)
    assert np.abs(wood[0] - wood[1]).max() > 0.01
    there = shown(back["Leaves"], 3)
    assert len(there) == len(leaves) == len(shown(back["Leaves"], 1))
    assert gaps(there[::17], leaves).max() < 1e-4 and back["Leaves"].data.color_attributes


def stage_of(path):
    extension.module("versions").expose_usd()
    from pxr import Usd, UsdGeom

    stage = Usd.Stage.Open(str(path))
    (wood,) = (UsdGeom.Mesh(each) for each in stage.GetPrimAtPath("/root/Wood").GetChildren())
    return stage, wood, UsdGeom.PointInstancer.Get(stage, "/root/Leaves")


def test_usd_has_the_wood_and_an_instancer_in_the_wind(plant, tmp_path):
    blow(plant, Strength=4.0, Speed=5.0)
    plant.location.x = 3
    _, first_leaves = wood_of(plant, 1), shown_leaves(plant)
    wood = wood_of(plant, 3)
    matrices = np.array([matrix for matrix, _ in artist.leaves(plant)])
    ops.export(filepath=str(tmp_path / "a.usdc"), target="USD")
    _stage, mesh, instancer = stage_of(tmp_path / "a.usdc")
    assert mesh.GetPointsAttr().GetTimeSamples() == [1, 2, 3]
    assert len({len(mesh.GetPointsAttr().Get(frame)) for frame in (1, 2, 3)}) == 1
    assert {"growth_time", "displayColor"} <= {
        each.GetName().removeprefix("primvars:") for each in mesh.GetPrim().GetAuthoredAttributes()
    }
    placed = np.array(instancer.ComputeInstanceTransformsAtTime(3, 3))
    placed = placed @ np.array(instancer.ComputeLocalToWorldTransform(3))
    np.testing.assert_allclose(placed.transpose(0, 2, 1), matrices, atol=1e-3)

    back = brought_back(tmp_path / "a.usdc")
    np.testing.assert_allclose(shown(wood_in(back), 3), wood, atol=1e-4)
    bpy.context.scene.frame_set(1)  # Blender 4.2 imports only an instancer's first frame
    there = [
        artist.in_world(each, values(each.object.data, "position"))
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.object.type == "MESH"
    ]
    assert gaps(np.concatenate(there)[::17], first_leaves).max() < 0.05


@pytest.mark.parametrize("name", ["a.usda", "a.abc"])
def test_keyed_growth_reaches_the_cache(plant, name, tmp_path):
    for frame, growth in ((1, 0.0), (2, 0.5), (3, 1.0)):
        key_input(plant, "Growth", growth, frame)
    wood = [wood_of(plant, frame) for frame in (2, 3)]
    ops.export(filepath=str(tmp_path / name), target="USD" if "usd" in name else "ALEMBIC")
    if "usd" in name:
        _stage, _, instancer = stage_of(tmp_path / name)
        counts = [len(instancer.GetPositionsAttr().Get(frame)) for frame in (1, 2, 3)]
        assert counts[0] == 0 and counts[1] < counts[2] / 2
    back = brought_back(tmp_path / name)
    for frame, points in zip((2, 3), wood, strict=True):
        np.testing.assert_allclose(shown(wood_in(back), frame), points, atol=1e-4)


def test_a_growing_plant_in_usd_has_the_ids_and_velocities_of_its_motion(plant, tmp_path):
    blow(plant, Strength=4.0, Flutter=2.0, Speed=0.25)
    for frame, growth in ((1, 0.9), (200, 1.0)):
        key_input(plant, "Growth", growth, frame)
    ops.export(filepath=str(tmp_path / "a.usdc"), target="USD")
    _stage, mesh, leaves = stage_of(tmp_path / "a.usdc")
    ids = [np.array(leaves.GetIdsAttr().Get(frame)) for frame in (2, 3)]
    _, now, later = np.intersect1d(*ids, return_indices=True)
    assert len(now) > 0.9 * len(ids[0]) == 0.9 * len(set(ids[0])) > 100
    start, ahead, end = (
        np.array(leaves.ComputeInstanceTransformsAtTime(*each))
        for each in ((2, 2), (2.999, 2), (3, 3))
    )
    for part in (np.s_[:, 3, :3], np.s_[:, :3, :3]):
        missed, moved = (np.abs(end[later] - each[now])[part].mean() for each in (ahead, start))
        assert missed < 0.4 * moved
    start, ahead, end = (
        np.array(mesh.ComputePointsAtTime(*each)) for each in ((2, 2), (2.999, 2), (3, 3))
    )
    assert gaps(ahead, end).mean() < 0.4 * gaps(start, end).mean()


def test_a_young_species_leaves_are_not_in_its_wood(tmp_path):
    plant, counts = species(age=8), []
    for growth in (0.74, 1.0):
        set_input(plant, "Growth", growth)
        ops.export(filepath=str(path := tmp_path / f"{growth}.usdc"), target="USD")
        _stage, mesh, leaves = stage_of(path)
        counts.append(len(mesh.GetPointsAttr().Get()))
        assert len(leaves.GetPositionsAttr().Get()) > 20
    assert counts[0] < 2 * counts[1]


def test_frames_before_the_first_leaf_have_no_ids_or_velocities(tmp_path):
    leaves = artist.nodes(species("CHERRY", 6))["Leaves"]
    for frame, leaves.season in ((1, 0.0), (2, 0.5)):
        leaves.keyframe_insert("season", frame=frame)
    bpy.context.scene.frame_end = 2
    bpy.context.scene.frame_set(1)
    ops.export(filepath=str(tmp_path / "a.usdc"), target="USD")
    _stage, _, instancer = stage_of(tmp_path / "a.usdc")
    for frame in (1, 2):
        own = (instancer.GetPositionsAttr(), instancer.GetIdsAttr(), instancer.GetVelocitiesAttr())
        assert len({len(each.Get(frame)) for each in own}) == 1


def test_an_artists_own_leaf_goes_into_usd_with_its_material(plant, tmp_path):
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.data.materials.append(bpy.data.materials.new("Paint"))
    set_input(plant, "Leaf Object", bpy.context.object)
    select(plant)
    ops.export(filepath=str(tmp_path / "a.usda"), target="USD")
    stage, mesh, instancer = stage_of(tmp_path / "a.usda")
    assert not mesh.GetPointsAttr().GetTimeSamples()
    (used,) = set(instancer.GetProtoIndicesAttr().Get())
    (blade,) = stage.GetPrimAtPath(instancer.GetPrototypesRel().GetTargets()[used]).GetChildren()
    assert blade.GetRelationship("material:binding").GetTargets()[0].name == "Paint"


@pytest.mark.parametrize("suffix", [".abc", ".usdc"])
def test_blenders_own_exporters_carry_a_live_mesh_in_the_wind(plant, suffix, tmp_path):
    blow(plant, Strength=4.0, Speed=5.0)
    artist.nodes(plant)["Output"].triangles = 3000
    select(live := output(plant, "MESH"))
    sent, path = [shown(live, frame) for frame in (1, 3)], tmp_path / f"a{suffix}"
    if suffix == ".abc":
        bpy.ops.wm.alembic_export(filepath=str(path), selected=True)
    else:
        bpy.ops.wm.usd_export(filepath=str(path), selected_objects_only=True, export_animation=True)
    (back,) = (each for each in brought_back(path).values() if each.type == "MESH")
    for frame, points in zip((1, 3), sent, strict=True):
        np.testing.assert_allclose(shown(back, frame), points, atol=1e-4)


def test_too_many_frames_and_a_wrong_suffix_are_refused_and_leave_nothing(plant, tmp_path):
    blow(plant)
    bpy.context.scene.frame_end = 1_000_000
    before = blocks()
    with pytest.raises(RuntimeError, match=r"1,000,000 frames would take .* export at most"):
        ops.export(filepath=str(tmp_path / "a.usdc"), target="USD")
    with pytest.raises(RuntimeError, match=r"must end in \.abc"):
        ops.export(filepath=str(tmp_path / "a.glb"), target="ALEMBIC")
    assert blocks() == before and not list(tmp_path.iterdir())
