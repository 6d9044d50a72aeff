import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

import sapwood
from sapwood import Evaluator, Skeleton, meshing, presets
from sapwood.meshing.settings import Settings
from sapwood.meshing.whole_plant import WholePlant
from tests.plants import oak, small


def pieces(pairs, count):
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (count, count))
    return connected_components(graph, directed=False)


def closed_pieces_and_holes(surface):
    """Asserts a closed, oriented manifold."""
    triangles, count = surface.triangles.astype(np.int64), len(surface.vertices)
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    edges = starts * count + ends
    order = np.argsort(edges)
    assert (starts != ends).all() and (np.diff(edges[order]) > 0).all()
    twins = order[np.searchsorted(edges[order], ends * count + starts) % len(edges)]
    assert (edges[twins] == ends * count + starts).all()
    next_round_vertex = twins - twins % 3 + (twins + 1) % 3
    assert (
        pieces(np.column_stack([np.arange(len(edges)), next_round_vertex]), len(edges))[0] == count
    )
    assert all(np.isfinite(each).all() for each in (surface.vertices, surface.uvs, surface.normals))
    found = pieces(np.column_stack([starts, ends]), count)[0]
    return found, found - (count - len(edges) // 2 + len(triangles)) // 2


def volume(surface):
    a, b, c = surface.vertices[surface.triangles].astype(float).transpose(1, 0, 2)
    return np.sum(a * np.cross(b, c)) / 6


def test_welded_trees_are_one_closed_piece_for_each_root_over_100_seeds():
    crowded_forks = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        roots = random.normal(size=(1 + seed % 3, 3))
        tree = sapwood.grow(
            random.normal(size=(400, 3)),
            roots,
            seed=seed,
            noise=0.3,
            waves=1 + seed % 4,
            tip_radius=random.choice([0.003, 0.02, 0.08]),
        )
        crowded_forks += np.sum(tree.child_counts >= 3)
        wood = meshing.wood(tree, int(random.choice([3, 5, 12, 24])), welded=True)
        assert closed_pieces_and_holes(wood) == (np.sum(~tree.is_tip[: len(roots)]), 0)
        assert volume(wood) > 0
    assert crowded_forks > 500


@settings(max_examples=300)
@given(
    seed=st.integers(0, 2**32),
    count=st.integers(2, 120),
    crowding=st.sampled_from([1, 3, 1000]),
    grid=st.sampled_from([1e-9, 1, 100]),
    thickness=st.sampled_from([0, 1e-6, 0.05, 1, 50]),
    sides=st.sampled_from([3, 4, 7, 64]),
    joins=st.integers(0, 5),
)
def test_any_skeleton_welds(seed, count, crowding, grid, thickness, sides, joins):
    random = np.random.default_rng(seed)
    parents = np.append(-1, random.integers(0, np.minimum(np.arange(1, count), crowding)))
    tree = Skeleton(
        (np.round(random.normal(size=(count, 3)) / grid) * grid).astype("f4"),
        parents.astype("i4"),
        (thickness * random.random(count)).astype("f4"),
        np.zeros(count, "i4"),
        joins=random.integers(0, count, (joins, 2)).astype("i4"),
    )
    found, holes = closed_pieces_and_holes(meshing.wood(tree, sides, welded=True))
    assert found == 1 and 0 <= holes <= joins


def test_closed_veins_weld_into_loops():
    leaf = Evaluator().cook(small("LEAF_VEINS"))
    found, holes = closed_pieces_and_holes(meshing.wood(leaf, welded=True))
    assert found == 1 and 0.8 * len(leaf.joins) < holes <= len(leaf.joins)


def against_their_normals(surface):
    a, b, c = surface.vertices[surface.triangles].astype(float).transpose(1, 0, 2)
    agreement = np.einsum("ij,ikj->ik", np.cross(b - a, c - a), surface.normals[surface.triangles])
    return int((agreement < 0).any(axis=1).sum())


@pytest.mark.parametrize("sides", [5, 12, 24])
def test_a_welded_oak_keeps_its_wood_and_its_twigs_and_has_no_folds(sides):
    tree = oak()
    tubes, welded = meshing.wood(tree, sides), meshing.wood(tree, sides, welded=True)
    assert 0.9 < volume(welded) / volume(tubes) < 1.02
    assert cKDTree(welded.vertices).query(tree.positions[tree.is_tip])[0].max() < 0.1
    assert against_their_normals(welded) == 0


def uv_distortion(wood):
    """By triangle: its area, and how much more its texture is stretched one way than the other.
    That is negative where it is mirrored."""
    first, second = np.diff(wood.vertices[wood.triangles].astype(float), axis=1).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(first, second), axis=1)
    length = np.linalg.norm(first, axis=1) + 1e-30
    flat = np.array(
        [[length, 0 * length], [np.sum(first * second, 1) / length, areas / length + 1e-30]]
    )
    maps = np.linalg.solve(flat.transpose(2, 0, 1), np.diff(wood.uvs[wood.wedge_triangles], axis=1))
    most, least = np.linalg.svd(maps, compute_uv=False).T
    return areas, np.sign(np.linalg.det(maps)) * most / (least + 1e-30)


def seam_share(wood):
    """Of the length of all edges: where a tiling texture would jump."""
    wedges = wood.wedge_triangles
    starts, ends = wedges.ravel(), np.roll(wedges, -1, axis=1).ravel()
    a, b = wood.welds[starts].astype(np.int64), wood.welds[ends].astype(np.int64)
    keys = a * len(wood.vertices) + b
    order = np.argsort(keys)
    twins = order[np.searchsorted(keys[order], b * len(wood.vertices) + a)]
    jumps = wood.uvs[starts] - wood.uvs[ends[twins]]
    lengths = np.linalg.norm(wood.vertices[a] - wood.vertices[b], axis=1)
    return lengths[np.abs(jumps - np.rint(jumps)).max(axis=1) > 0.01].sum() / lengths.sum()


@pytest.mark.parametrize("welded", [False, True])
def test_a_tiling_texture_wraps_round_each_limb_undistorted(welded):
    wood = meshing.wood(oak(), 24, welded=welded)
    areas, distortion = uv_distortion(wood)
    assert areas[(distortion > 0) & (distortion < 1.5)].sum() > 0.93 * areas.sum()
    # Only the ring where a collar meets its host can be a seam.
    assert seam_share(wood) <= 0.03 * welded


def test_the_grain_of_tubes_has_one_scale():
    wood = meshing.wood(oak(), 24)
    lengths = [
        np.linalg.norm(np.diff(each, axis=1), axis=2).ravel()
        for each in (wood.vertices[wood.triangles], wood.shading["grain"][wood.wedge_triangles])
    ]
    assert np.percentile(lengths[1] / lengths[0], [15, 85]) == pytest.approx([1, 1], abs=0.1)


def shadow(surfaces, low, high, pixels=24):
    """Seen along Y: where in the picture there is any of the plant."""
    whole = meshing.joined(surfaces)
    points = sapwood.scatter(whole.vertices, whole.triangles, 200_000, "surface")[:, ::2]
    ranges = np.column_stack([low, high])[::2]
    return np.histogram2d(*points.T, pixels, ranges)[0] > 0


@pytest.mark.parametrize("welded", [False, True])
@pytest.mark.parametrize("preset", ["OAK", "PINE", "DEAD_TREE", "HEDGE", "LEAF_VEINS"])
def test_a_budget_is_met_with_no_gaps(preset, welded):
    plant = Evaluator().cook(small(preset))
    curves = WholePlant.of(plant)
    for budget in (2000, 7000, 30_000, 150_000):
        model = meshing.models(curves, Settings(welded=welded, triangles=budget))[0]
        assert model.triangle_count == pytest.approx(budget, rel=0.05)
        found, _ = closed_pieces_and_holes(model.wood)
        assert not welded or found <= np.sum(plant.parents < 0)


@pytest.mark.parametrize("preset", ["OAK", "WEEPING_WILLOW"])
@pytest.mark.parametrize("budget", [5000, 100_000])
def test_no_leaf_floats_under_a_budget(preset, budget):
    plant = WholePlant.of(Evaluator().cook(presets.load(preset)))
    draft = meshing.drafts(plant, Settings(triangles=budget))[0]
    *leaves, stalks = draft.leaves
    bases, sizes = (np.concatenate([getattr(e, n) for e in leaves]) for n in ("positions", "sizes"))
    wood = sapwood.Mesh.of(draft.wood.vertices, draft.wood.triangles).surface
    tips = cKDTree(stalks.vertices)
    is_on_wood = wood.closest_points(bases).distances <= 0.1 * sizes
    assert (is_on_wood | (tips.query(bases)[0] < 1e-3)).all() and is_on_wood.mean() < 0.9
    starts_on_wood = wood.closest_points(stalks.positions).distances < 1e-3
    assert (starts_on_wood | (cKDTree(bases).query(stalks.positions)[0] < 1e-3)).all()
    assert not stalks.materials.any() and draft.triangle_count == pytest.approx(budget, rel=0.05)


def test_every_reduced_tube_starts_on_another():
    wood = meshing.models(WholePlant.of(oak()), Settings(triangles=2000, leaves="none"))[0].wood
    count, labels = pieces(wood.triangles[:, :2], len(wood.vertices))
    for label in range(1, count):
        own = labels == label
        start = wood.pivots[own][0]
        # The start is the centre of a ring of the host: three or more vertices lie equally far.
        gaps = np.sort(np.linalg.norm(wood.vertices[~own] - start, axis=1))[:80]
        assert np.min(gaps[2:] - gaps[:-2]) < 1e-5


@pytest.mark.parametrize(("preset", "least"), [("OAK", 0.85), ("DEAD_TREE", 0.7)])
def test_the_silhouette_outlasts_the_smallest_budget(preset, least):
    plant = Evaluator().cook(presets.load(preset))
    box = plant.positions.min(axis=0) - 1, plant.positions.max(axis=0) + 1
    fine, coarse = (
        shadow(list(meshing.models(WholePlant.of(plant), each)[0].parts.values()), *box)
        for each in (Settings(), Settings(triangles=2000))
    )
    assert np.sum(fine & coarse) > least * np.sum(fine | coarse)
    assert not np.any(coarse & ~binary_dilation(fine, iterations=2))


def test_lods_halve_and_share_their_pivots():
    levels = meshing.models(WholePlant.of(oak()), Settings(triangles=32_000, welded=True, lods=4))
    counts = [level.triangle_count for level in levels]
    assert counts == pytest.approx([32_000, 16_000, 8000, 4000], rel=0.05)
    pivots = [set(map(tuple, level.wood.pivots.tolist())) for level in levels]
    assert pivots[3] < pivots[1] < set(map(tuple, oak().positions.tolist()))


def test_stiffness_falls_from_the_root_to_the_twigs():
    model = meshing.models(WholePlant.of(oak()), Settings(leaves="simple"))[0]
    stiffness = model.wood.stiffness(model.most_give)
    assert stiffness[0] == 1 and stiffness.min() == pytest.approx(0, abs=1e-6)
    assert model.leaves.stiffness(model.most_give).mean() < 0.7


def test_a_mesh_past_the_limit_is_refused():
    graph = small()
    graph.set("Leaves", per_twig=500, sprig=24)
    with pytest.raises(ValueError, match="limit is 20,000,000"):
        meshing.models(WholePlant.of(Evaluator().cook(graph)), Settings(leaves="full"))[0]
