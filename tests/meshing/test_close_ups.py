"""Thick wood from strands: its shape, its marks, and how it meets the tubes."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree

from sapwood import Evaluator, Mesh, Skeleton, meshing, presets, stages
from sapwood.meshing.curves import limb_curves
from sapwood.meshing.limbs import Limbs
from sapwood.meshing.settings import Settings
from sapwood.meshing.thick_wood import thick_wood
from sapwood.meshing.whole_plant import WholePlant
from sapwood.skeleton.rebuilding import merge
from tests.meshing.crossings import crossing_pairs
from tests.meshing.test_meshing import (
    against_their_normals,
    closed_pieces_and_holes,
    seam_share,
    uv_distortion,
    volume,
)
from tests.plants import run, small


@cache
def oak(age=25, seed=0):
    graph = presets.load("ENGLISH_OAK")
    graph.set("Years", age=age, seed=seed)
    graph.set("Strands", seed=seed, is_lean=False)
    return Evaluator().cook(graph)


def rod(start=(0, 0, 0), end=(0, 0, 6), radius=0.4):
    positions = np.linspace(start, end, 40)
    return Skeleton(positions, np.arange(40) - 1, np.full(40, radius), np.zeros(40, int))


def surface_of(tree, **strands):
    curves = limb_curves(run(stages.Strands(**strands), tree) if strands else tree)
    limbs = Limbs.of(curves)
    return limbs, thick_wood(limbs, curves.close_up)


def outline(thick, height):
    """The trunk's radius in each of 36 directions."""
    ring = thick.vertices[np.abs(thick.vertices[:, 2] - height) < thick.cell]
    angles, radii = np.arctan2(ring[:, 1], ring[:, 0]), np.hypot(ring[:, 0], ring[:, 1])
    return np.interp(
        np.linspace(-np.pi, np.pi, 36, endpoint=False), angles, radii, period=2 * np.pi
    )


def thick_crossings(tree, wood):
    """In wood thicker than a tenth of the trunk at its base."""
    trunk = tree.radii[0]
    is_thick = (wood.radii[wood.wedge_triangles] > 0.1 * trunk).all(axis=1)
    return len(crossing_pairs(wood.vertices, wood.triangles[is_thick]))


def assert_sound(tree):
    wood = meshing.wood(tree, welded=True)
    assert closed_pieces_and_holes(wood)[0] == 1
    assert (against_their_normals(wood), thick_crossings(tree, wood)) == (0, 0)


def test_a_welded_tree_is_one_closed_piece_with_no_fold_and_no_thick_crossing():
    assert_sound(oak())


def test_tubes_do_cross():
    tree = replace(oak(), strands=None)
    assert thick_crossings(tree, meshing.wood(tree)) > 100


@pytest.mark.parametrize("preset", ["OAK", "CORAL", "LEAF_VEINS", "IVY", "FLOW_TREE", "HEDGE"])
def test_it_works_on_the_skeleton_of_any_grower(preset):
    graph = presets.load(preset) if preset == "FLOW_TREE" else small(preset, 600)
    tree = Evaluator().cook(graph)
    wood = meshing.wood(run(stages.Strands(triangles=40_000), tree), welded=True)
    assert 1 <= closed_pieces_and_holes(wood)[0] <= np.sum(tree.parents < 0)
    assert 0.75 < volume(wood) / volume(meshing.wood(tree, 32, welded=True)) < 1.5


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**32),
    count=st.integers(2, 40),
    grid=st.sampled_from([1e-9, 1, 100]),
    thickness=st.sampled_from([0, 1e-6, 0.05, 1, 50]),
    joins=st.integers(0, 3),
    marks=st.booleans(),
)
def test_any_skeleton_gets_a_closed_surface(seed, count, grid, thickness, joins, marks):
    random = np.random.default_rng(seed)
    tree = Skeleton(
        (np.round(random.normal(size=(count, 3)) / grid) * grid).astype("f4"),
        np.append(-1, random.integers(0, np.arange(1, count))).astype("i4"),
        (thickness * random.random(count)).astype("f4"),
        np.zeros(count, "i4"),
        joins=random.integers(0, count, (joins, 2)).astype("i4"),
    )
    strands = stages.Strands(triangles=5000, flutes=2 * marks, burls=int(marks), hollow=1.0 * marks)
    tree = strands.run(stages.Context(), tree)
    assert closed_pieces_and_holes(meshing.wood(tree, welded=True))[0] >= 1
    assert closed_pieces_and_holes(meshing.wood(tree))[0] >= 1


def test_the_trunk_keeps_its_girth_and_its_flutes_twist():
    def outlines(**strands):
        thick = surface_of(rod(), **strands)[1]
        return np.array([outline(thick, height) for height in (3, 3.3)])

    plain, straight, twisted = (outlines(flutes=f, twist=t) for f, t in ((0, 0), (1, 0), (1, 0.7)))
    assert [plain.mean(), straight.mean()] == pytest.approx([0.4, 0.4], rel=0.08)
    assert np.ptp(plain) < 0.025 and np.ptp(straight) > 0.08

    def turn(pair):
        return np.argmax([np.corrcoef(np.roll(pair[0], i), pair[1])[0, 1] for i in range(36)])

    assert turn(straight) == 0 and turn(twisted) == 3  # 0.7 * 0.3 / 0.4 radians


def test_limbs_that_cross_are_fused():
    both = merge(rod((-2, 0, 0), (2, 0, 4)), rod((2, 0.3, 0), (-2, 0.3, 4)))
    wood = meshing.wood(run(stages.Strands(triangles=30_000), both), welded=True)
    assert closed_pieces_and_holes(wood) == (1, 0)


def test_the_budget_bounds_the_triangles_wherever_the_wood_lies():
    assert 200_000 < 2 * len(surface_of(oak(60), triangles=400_000)[1].faces) <= 500_000
    assert 20_000 < 2 * len(surface_of(oak(), triangles=40_000)[1].faces) < 44_000
    # A dense grid round these would have 10^12 cells.
    near, far = (merge(rod(), rod((x, x, x), (x, x, x + 6))) for x in (10, 200))
    counts = [len(surface_of(each, flutes=0)[1].faces) for each in (near, far)]
    assert counts[1] == pytest.approx(counts[0], rel=0.02)


def test_a_lean_surface_is_closed_and_keeps_to_the_even_one():
    (_, even), (limbs, lean) = surface_of(oak()), surface_of(oak(), is_lean=True)
    assert len(lean.faces) < len(even.faces) / 3
    edges = np.sort(np.stack([lean.faces, np.roll(lean.faces, 1, axis=1)], axis=2).reshape(-1, 2))
    assert (np.unique(edges, axis=0, return_counts=True)[1] % 2 == 0).all()
    stout = even.vertices[even.radii > 0.3 * even.radii.max()]
    gaps = Mesh.of(lean.vertices, lean.faces).surface.closest_points(stout).distances
    assert (np.percentile(gaps, [90, 99]) < np.array([0.4, 1]) * lean.cell).all()
    areas, distortion = uv_distortion(lean.surface(limbs))
    assert areas[(distortion > 0) & (distortion < 2)].sum() > 0.85 * areas.sum()


@pytest.mark.parametrize("is_lean", [False, True])
def test_each_tube_starts_inside_the_surface_and_is_as_thick_where_it_takes_over(is_lean):
    limbs, thick = surface_of(oak(), is_lean=is_lean)
    skin = Mesh.of(thick.vertices, thick.surface(limbs).triangles).surface
    is_tucked = (thick.covered > 0) & (thick.covered < 1)
    starts = np.flatnonzero(is_tucked & ~np.roll(is_tucked, 1))
    starts = starts[~np.isin(starts, limbs.offsets)]
    assert len(starts) > 20 and skin.holds(limbs.positions[starts]).all()
    steps = skin.closest_points(limbs.positions[starts]).distances / limbs.radii[starts]
    assert np.percentile(steps, [10, 90]) == pytest.approx([1, 1], abs=0.15)


def test_the_grain_has_one_scale_and_no_seam_and_a_texture_wraps():
    limbs, thick = surface_of(oak())
    on_wood, in_grain = (
        np.linalg.norm(np.diff(each[thick.faces], axis=1), axis=2).ravel()
        for each in (thick.vertices, thick.grains)
    )
    assert np.percentile(in_grain / on_wood, [15, 85]) == pytest.approx([1, 1], abs=0.15)
    assert np.mean(in_grain > 4 * thick.cell) < 0.005
    wood = thick.surface(limbs)
    areas, distortion = uv_distortion(wood)
    assert areas[(distortion > 0) & (distortion < 2)].sum() > 0.85 * areas.sum()
    assert seam_share(wood) < 0.03


def test_there_is_a_bark_ridge_at_the_forks_only():
    tree, thick = oak(), surface_of(oak())[1]
    forks = cKDTree(tree.positions[tree.child_counts > 1])
    ridges = thick.vertices[thick.marks[:, 1] > 0.5]
    assert len(ridges) > 100 and np.median(forks.query(ridges)[0]) < 0.3
    assert not surface_of(rod(), flutes=1)[1].marks[:, 1].any()


def test_knots_stand_out_where_branches_were_shed():
    tree = oak(60)
    marked, smooth = (surface_of(tree, knots=share)[1] for share in (1, 0))
    scars = marked.vertices[marked.marks[:, 0] > 0.5]
    assert len(scars) > 50 and not smooth.marks[:, 0].any()
    assert np.median(cKDTree(smooth.vertices).query(scars)[0]) > 0.6 * marked.cell
    seats = cKDTree(tree.positions[np.isin(tree.ids, tree.shed.parent_ids) & (tree.radii > 0.05)])
    assert seats.query(scars)[0].max() < 0.7


def test_a_burl_adds_wood_and_a_hollow_takes_it():
    def wood(**strands):
        return meshing.wood(run(stages.Strands(triangles=40_000, **strands), rod()))

    plain, burled, hollow = wood(), wood(burls=3), wood(hollow=1)
    assert volume(hollow) < 0.99 * volume(plain) < 0.98 * volume(burled)
    assert closed_pieces_and_holes(hollow)[0] == closed_pieces_and_holes(burled)[0] == 1
    line = np.array([(0, -1, 1.25)]), np.array([(0, 0, 1.25)])
    is_shut = [Mesh.of(e.vertices, e.triangles).surface.blocks(*line)[0] for e in (plain, hollow)]
    assert is_shut == [True, False]


def test_a_budget_for_the_whole_mesh_uses_tubes():
    model = meshing.models(WholePlant.of(oak()), Settings(triangles=3000))[0]
    assert model.triangle_count == pytest.approx(3000, rel=0.05)
