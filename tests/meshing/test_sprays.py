"""A plant with Sprays, as Blender stores it, against the same plant whole."""

from functools import cache

import numpy as np
import pytest
from pxr import Usd, UsdGeom

from sapwood import Evaluator, Mesh, files, presets, stages
from sapwood.graph import wiring
from sapwood.meshing.combining import combine
from sapwood.meshing.curves import RESERVED_NAMES, limb_curves
from sapwood.meshing.instances import separate
from sapwood.meshing.limbs import Limbs
from sapwood.meshing.stored_surface import surface_of
from sapwood.meshing.tables import COLUMNS
from sapwood.meshing.whole_plant import WholePlant
from sapwood.skeleton.rebuilding import with_settings
from sapwood.skeleton.sprays import sprays_of
from sapwood.stages import Context
from tests import meshes
from tests.assets import outlines
from tests.plants import oak
from tools.fingerprints import fingerprint

SPECIES = [name for name in presets.PRESETS if presets.load(name).stages(stages.Sprays)]
EVALUATOR = Evaluator()


@cache
def species(name="ENGLISH_OAK"):
    return Evaluator().cook(presets.load(name))


def young_oak(**leaves):
    graph = presets.load("ENGLISH_OAK")
    graph.set("Years", age=35)
    graph.set("Leaves", **leaves)
    return graph


def leaves_of(plant):
    return plant.leaves["position"], plant.leaves["leaf_size"], plant.leaves["tint"][:, :3]


def test_every_species_has_sprays():
    assert [name for name in presets.PRESETS if presets.load(name).stages(stages.Years)] == SPECIES


@pytest.mark.slow
@pytest.mark.parametrize("name", SPECIES)
def test_the_length_of_wood_and_the_area_of_leaves_stay(name):
    whole, light = WholePlant.of(species(name)), combine(separate(species(name)))
    assert Limbs.of(light.wood).lengths.sum() == pytest.approx(
        Limbs.of(whole.wood).lengths.sum(), rel=0.06
    )
    areas = [np.square(leaves_of(each)[1]).sum() for each in (light, whole)]
    assert areas[0] == pytest.approx(areas[1], rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("has_leaves", [True, False])
def test_the_oak_keeps_its_outline(has_leaves):
    graph = presets.load("ENGLISH_OAK")
    if not has_leaves:
        graph.set("Leaves", season=1)
    tree = Evaluator().cook(graph)
    whole, light = outlines.whole(WholePlant.of(tree)), outlines.whole(combine(separate(tree)))
    views = outlines.views(whole)
    pairs = [[outlines.of_whole(each, view) for each in (whole, light)] for view in views]
    assert all(own.sum() == pytest.approx(true.sum(), rel=0.1) for true, own in pairs)
    if has_leaves:
        assert np.mean([outlines.overlap(*each) for each in pairs]) >= 0.85


def test_the_oak_is_a_fraction_of_its_points_and_faces():
    light, whole = separate(species()), separate(with_settings(species(), sprays=None))
    assert len(light.limbs.points["node"]) < len(whole.limbs.points["node"]) / 7
    assert len(light.instances) < len(whole.instances) / 2
    assert len(np.unique(light.spray_wood["spray"])) == 32
    even = with_settings(species(), strands=species().strands._replace(is_lean=False))
    faces = [len(surface_of(each.limbs).thick.faces) for each in (light, separate(even))]
    assert faces[0] < faces[1] / 4


def test_pairing_the_surface_into_quads_keeps_every_triangle_and_its_uvs():
    stored = surface_of(separate(species()).limbs)
    thick, quads = stored.thick, np.count_nonzero(stored.face_sizes == 4)
    cut = stored.corners[: 4 * quads].reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]]

    def triangles(corners):
        table = np.column_stack([thick.faces.take(corners), thick.uvs[corners]]).reshape(-1, 3, 3)
        turns = (table[..., 0].argmin(axis=1)[:, None] + np.arange(3)) % 3
        return np.unique(np.take_along_axis(table, turns[..., None], 1).reshape(-1, 9), axis=0)

    assert quads > len(thick.faces) / 5
    found = triangles(np.append(cut, stored.corners[4 * quads :]))
    assert np.array_equal(found, triangles(np.arange(thick.faces.size)))


def test_the_node_changes_no_node_or_leaf_of_the_skeleton():
    graph = young_oak()
    with_sprays = fingerprint(EVALUATOR.cook(graph))
    graph.mute("Sprays")
    assert with_sprays.pop("sprays")
    assert fingerprint(EVALUATOR.cook(graph)) == with_sprays


def test_the_twigs_stay_as_leaves_come_and_go():
    summer, winter = (separate(EVALUATOR.cook(young_oak(season=each))) for each in (0.5, 1))
    assert summer.spray_wood.checksum == winter.spray_wood.checksum
    assert len(summer.spray_leaves) > 100 and len(winter.spray_leaves) == 0


@pytest.mark.parametrize("season", [0.12, 0.5, 0.8, 0.88])
def test_each_part_of_the_crown_has_its_own_leaves_and_colour(season):
    tree = EVALUATOR.cook(young_oak(season=season))
    middle, found = np.median(tree.positions, axis=0), []
    for places, sizes, tints in map(leaves_of, (WholePlant.of(tree), combine(separate(tree)))):
        octants, areas = (places > middle) @ (1, 2, 4), np.square(sizes)
        totals = np.bincount(octants, areas)
        found.append((totals, [np.bincount(octants, areas * each) / totals for each in tints.T]))
    np.testing.assert_allclose(found[1][0] ** 0.5, found[0][0] ** 0.5, rtol=0.12)
    np.testing.assert_allclose(found[1][1], found[0][1], rtol=0.1)


def test_no_spray_crosses_a_wall():
    graph, (vertices, triangles) = young_oak(), meshes.box((1, 40, 40))
    wall = {wiring.direct(graph, "OBSTACLES")[0]: Mesh.of(np.add(vertices, (2, 0, 0)), triangles)}
    tree = Evaluator().cook(graph, wall)
    stored = separate(tree)
    light = combine(stored)
    assert len(stored.spray_wood) and tree.positions[:, 0].max() > 1
    assert Limbs.of(light.wood).positions[:, 0].max() < 1.5
    assert leaves_of(light)[0][:, 0].max() <= max(tree.foliage.positions[:, 0].max(), 1.5)


def test_dead_sprays_stay_dead():
    graph = young_oak()
    graph.set("Years", dead_years=30)
    tree = Evaluator().cook(graph)
    light, whole = Limbs.of(combine(separate(tree)).wood), Limbs.of(limb_curves(tree))
    dead = [each.lengths @ each.attributes["dead"] for each in (light, whole)]
    assert dead[1] > 100 and dead[0] == pytest.approx(dead[1], rel=0.15)


@pytest.mark.parametrize("values", [{"prototypes": 256}, {"mask": 0}])
def test_a_plant_stays_whole_where_sprays_would_not_pay_or_are_masked(values):
    assert sprays_of(stages.Sprays(**values).run(Context(), oak())) is None
    assert sprays_of(stages.Sprays(prototypes=4).run(Context(), oak())) is not None


def test_another_seed_picks_other_prototypes_for_the_same_sprays():
    first, second = (
        sprays_of(stages.Sprays(prototypes=4, seed=each).run(Context(), oak())) for each in (1, 2)
    )
    assert np.array_equal(first.owners, second.owners)
    assert not np.array_equal(first.model_firsts, second.model_firsts)


def test_no_attribute_of_an_artists_can_take_the_name_of_a_column():
    assert COLUMNS.keys() <= RESERVED_NAMES


def test_film_usd_instances_the_sprays_and_their_leaves(tmp_path):
    tree = EVALUATOR.cook(young_oak())
    files.write(tree, tmp_path / "oak.usdc")
    stage = Usd.Stage.Open(str(tmp_path / "oak.usdc"))
    sprays = UsdGeom.PointInstancer(stage.GetPrimAtPath("/oak/Sprays"))
    prototypes = [stage.GetPrimAtPath(each) for each in sprays.GetPrototypesRel().GetTargets()]
    inner = [UsdGeom.PointInstancer(each) for each in prototypes]
    counts = np.array([len(each.GetPositionsAttr().Get()) if each else 0 for each in inner])
    loose = UsdGeom.PointInstancer(stage.GetPrimAtPath("/oak/Leaves")).GetPositionsAttr().Get()
    leaves = counts[np.array(sprays.GetProtoIndicesAttr().Get())].sum() + len(loose)
    assert leaves == len(leaves_of(combine(separate(tree)))[0])
    box = UsdGeom.BBoxCache(Usd.TimeCode.Default(), ["default"]).ComputeLocalBound(sprays.GetPrim())
    np.testing.assert_allclose(box.GetRange().GetMax(), tree.positions.max(axis=0), atol=0.7)
