"""What a tree does over its years, in a crown, and among other things."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import cKDTree

from sapwood import Evaluator, Mesh, _core, presets, stages
from sapwood.geometry.mesh import Paint
from sapwood.graph import wiring
from sapwood.growth import checkpoints
from sapwood.meshing import instances
from sapwood.skeleton.clearance import crossing
from sapwood.stages import Context
from sapwood.stages.registry import STAGES
from tests import meshes
from tests.plants import assert_whole
from tools.fingerprints import fingerprint


def grown(preset="ENGLISH_OAK", source=None, target="Output", roles=None, **years):
    graph = presets.load(preset, source)
    graph.set("Years", **years)
    graph.mute("Buttresses")
    sources = {wiring.direct(graph, role)[0]: mesh for role, mesh in (roles or {}).items()}
    tree = Evaluator().cook(graph, sources | ({"Object": source} if source else {}), target)
    assert_whole(tree)
    return tree


def box(size, centre):
    vertices, triangles = meshes.box(size)
    return Mesh.of(vertices + centre, triangles)


def test_a_year_on_is_the_same_tree():
    before, after = grown(age=30), grown(age=31)
    is_old = after.attributes["year"] < 30
    old = np.searchsorted(before.ids, after.ids[is_old])
    assert (before.ids[old] == after.ids[is_old]).all() and is_old.sum() > 0.7 * len(before)
    assert np.abs(before.positions[old] - after.positions[is_old]).max() < 0.05
    thinner, thicker = (each.attributes["pipe_radius"] for each in (before, after))
    assert (thicker[is_old] >= thinner[old]).all() and not is_old.all()
    assert after.attributes["year"].min() == 0 and (after.parents < 0).sum() == 1


def test_checkpoints_change_no_bit_and_spare_the_work(monkeypatch):
    checkpoints.forget()
    expected = fingerprint(grown(age=20))
    checkpoints.forget()
    grown(age=30)
    calls, real = [], _core.years_next
    monkeypatch.setattr(_core, "years_next", lambda stand: calls.append(1) or real(stand))
    assert fingerprint(grown(age=20)) == expected and len(calls) == 2


def test_checkpoints_keep_within_their_memory(monkeypatch):
    checkpoints.forget()
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 6_000_000)
    grown(age=30)
    (life,) = checkpoints._lives.values()
    assert sum(_core.years_status(each)[1] for each in life.stands.values()) <= 6_000_000
    assert {0, 30} <= life.stands.keys()


def test_a_scale_models_height_is_exact_and_the_leaves_follow():
    natural, small = grown(age=20), grown(age=20, tree_height=2, grows_to_size=False)
    assert small.positions[:, 2].max() == pytest.approx(2)
    ratio = 2 / natural.positions[:, 2].max()
    np.testing.assert_allclose(small.radii, natural.radii * ratio, rtol=1e-5)
    np.testing.assert_allclose(small.foliage.sizes, natural.foliage.sizes * ratio, rtol=1e-5)


@pytest.mark.parametrize("radius", [0.025, 25])
def test_it_fills_a_source_of_any_size(radius):
    centre = np.array([3, 0, 2]) * radius
    tree = grown(source=Mesh.of(*meshes.sphere(centre, radius)))
    leaves = (tree.foliage.positions - centre) / radius
    assert np.mean(np.linalg.norm(leaves, axis=1) < 1.15) > 0.97
    outside = meshes.sphere((0, 0, 0), 0.9)[0]
    assert np.mean(cKDTree(leaves).query(outside)[0] < 0.3) > 0.9  # boughs have gaps between them
    # A bonsai's leaves shrink with it, and a giant's are not much over their real 14 cm.
    assert 0.01 * min(radius, 10) < np.median(tree.foliage.sizes) < min(0.1 * radius, 0.25)


def test_it_reaches_separate_pieces_and_keeps_to_painted_density():
    centres = np.array([(-4, 0, 6), (0, 1, 9), (4, 0, 7)])
    pads = Mesh.joined([box((3, 3, 1.5), centre) for centre in centres])

    def shares(source):
        gaps = np.abs(grown(source=source).foliage.positions[:, None] - centres).max(axis=2)
        return (gaps < 2.1).mean(axis=0)

    assert shares(pads).min() > 0.15 and shares(pads).sum() > 0.97
    weights = (pads.vertices[pads.triangles, :1] < 2).astype(np.float32)
    assert shares(pads.painted(Paint(weights)))[2] < 0.01


def test_an_obstacle_blocks_it_and_shades_it():
    wall = box((1, 30, 20), (-3, 0, 10))
    free, tree = grown(age=35), grown(age=35, roles={"OBSTACLES": wall})
    assert free.positions[:, 0].min() < -3.5 and tree.positions[:, 0].min() > -2.45
    assert tree.barriers and not len(crossing(tree, tree.positions, np.arange(len(tree))))
    far = grown(age=8, roles={"OBSTACLES": wall})
    # The wall hides about a quarter of the sky, and halves the light from there.
    assert far.attributes["light"].mean() < 0.9 * grown(age=8).attributes["light"].mean()
    assert far.attributes["to_light"][:, 0].mean() > 0.08


def test_a_tree_in_a_stand_is_tall_and_bare_and_one_at_the_edge_leans_out():
    spots = Mesh.of([(x, y, 0) for x in (-4, 0, 4) for y in (-4, 0, 4)])
    alone, stand = grown(age=45), grown(age=45, roles={"ROOTS": spots})
    owners, leaves = stand.plant_ids[stand.foliage.nodes], stand.foliage.positions
    inner, own = leaves[owners == 4], alone.foliage.positions
    assert np.percentile(inner[:, 2], 5) > np.percentile(own[:, 2], 5) + 2
    assert inner[:, 2].max() > 0.95 * own[:, 2].max() and inner[:, 0].std() < 0.6 * own[:, 0].std()
    assert leaves[owners == 7, 0].mean() > 4.8 and leaves[owners == 1, 0].mean() < -4.8


def test_the_crown_grows_toward_the_light():
    leans = [grown(age=30, light=(x, 0, 0.3)).foliage.positions[:, 0].mean() for x in (-1, 1)]
    assert leans[0] < -0.5 and leans[1] > 0.5


def test_guides_are_its_trunk_and_a_cutter_cuts_it():
    guide = Mesh.of([(0, 0, 0), (1, 0, 2), (4, 0, 3)], edges=[(0, 1), (1, 2)])
    roles = {"OBSTACLES": box((1, 1, 1), (-2, 0, 3)), "GUIDES": guide}
    tree = grown(age=30, roles=roles | {"CUTTERS": box((30, 30, 9), (0, 0, 10.5))})
    assert tree.positions[tree.is_pinned].max(axis=0) == pytest.approx((4, 0, 3)) and tree.barriers
    assert len(tree) > 3000 and 5 < tree.positions[:, 2].max() < 6 and len(tree.foliage)
    assert grown(age=3, roles={"GUIDES": guide}).positions[:, 0].max() < 2


@pytest.mark.parametrize("name", ["Prune", "Smooth", "Gnarl", "Droop", "Thickness", "Transform"])
def test_later_stages_work_on_it_and_its_shed_wood_stays_attached(name):
    values = {
        "Smooth": {"decimate": 2, "subdivide": 2},
        "Transform": {"rotate": (0, 40, 0), "scale": 2},
    }
    tree = STAGES[name](**values.get(name, {})).run(Context(), grown(age=22))
    tree = stages.Merge().run(Context(), grown("HAZEL", age=12), tree)
    assert_whole(tree)
    stored = instances.separate(replace(tree, sprays=None))
    wood, shed = stored.limbs, stored.shed_wood
    starts = np.unique(shed["anchor"], return_index=True)[1]
    assert len(starts) > 100 and (shed["growth_time"] <= shed["shed_time"]).all()
    seats = wood.points["position"][shed["anchor"][starts]]
    np.testing.assert_allclose(shed["position"][starts], seats, atol=1e-5)


def test_dead_branches_stay_for_their_years_and_carry_no_leaves():
    tidy, usual = grown(age=40, dead_years=0), grown(target="Leaves", age=40, dead_years=30)
    assert not tidy.attributes["dead"].any() and usual.attributes["dead"].mean() > 0.05
    assert not usual.attributes["dead"][usual.foliage.nodes].any()
    assert (usual.attributes["year"][usual.foliage.nodes] == 39).all()


def test_pruning_brings_upright_water_shoots():
    tree = grown(age=31, pruned_at=30, cut_back=0.6)
    years, parents = tree.attributes["year"], tree.parents_or_self
    shoots = (years == 30) & (years[parents] < 20)
    assert tree.positions[:, 2].max() < 0.6 * grown(age=31).positions[:, 2].max()
    assert (
        shoots.sum() > 10 and (tree.segments[shoots, 2] / tree.segment_lengths[shoots]).mean() > 0.6
    )


@pytest.mark.parametrize(("buds", "most"), [("ALTERNATE", 2), ("OPPOSITE", 3), ("WHORLED", 6)])
def test_buds_are_set_singly_in_pairs_or_in_whorls(buds, most):
    assert grown(age=5, buds=buds, whorl=5).child_counts.max() == most


def test_several_stems_splay_from_one_root():
    shrub = grown("HAZEL", age=10, stems=6)
    stems = shrub.segments[shrub.parents == 0]
    assert len(stems) == 6 and (np.ptp(stems[:, :2], axis=0) > stems[:, 2].mean()).all()


def test_the_seasons():
    tree = grown(age=20, target="Years")
    stage = presets.load("ENGLISH_OAK").nodes["Leaves"].stage
    winter, bud, summer, autumn, fall, bare = (
        replace(stage, season=season).run(Context(), tree).foliage
        for season in (0, 0.14, 0.5, 0.75, 0.87, 1)
    )
    assert len(winter) == len(bare) == 0 < len(fall) < 0.7 * len(summer) == 0.7 * len(autumn)
    assert bud.sizes.mean() < 0.5 * summer.sizes.mean()
    assert (summer.colors[:, 1] > summer.colors[:, 0]).all()
    assert np.mean(autumn.colors[:, 0] > autumn.colors[:, 1]) > 0.9
    assert len(replace(stage, season=1, evergreen=True).run(Context(), tree).foliage) == len(summer)


def test_runaway_growth_stops_at_the_cap_with_a_warning():
    graph, evaluator = presets.load("ENGLISH_OAK"), Evaluator()
    graph.set("Years", age=500, leaf_area=0, side_vigour=1, recovery=1, max_nodes=50_000)
    assert len(evaluator.cook(graph, target="Years")) < 50_010
    assert "Node Cap" in evaluator.reports["Years"].warnings[0]


def test_a_sources_attribute_named_light_leaves_the_trees_own_alone():
    source = box((4, 4, 4), (0, 0, 4))
    tree = grown(source=source.with_attribute("light", np.full(len(source.vertices), 7.0)), age=20)
    assert tree.attributes["light"].max() <= 1 and tree.attributes["custom_light"].min() > 6.9


def test_merged_trees_of_two_ages_both_get_leaves():
    both = stages.Merge().run(Context(), *(grown(age=age, target="Years") for age in (8, 15)))
    leafy = stages.Leaves(placement="SHOOTS").run(Context(), both)
    assert set(leafy.plant_ids[leafy.foliage.nodes].tolist()) == {0, 1}
