"""Where a forest's trees stand, and which are grown."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

from sapwood import Evaluator, Mesh, forest, presets
from sapwood.forest import Settings, Species
from sapwood.forest.species import Crown
from sapwood.geometry import Paint
from sapwood.graph.variations import Variation
from sapwood.meshing.combining import combine
from sapwood.meshing.instances import separate
from sapwood.meshing.leaves import Leaves
from sapwood.meshing.limbs import Limbs
from sapwood.meshing.stand_ins import stand_ins
from sapwood.meshing.whole_plant import WholePlant
from tests import meshes
from tests.plants import oak

HEIGHTS = 0.3 * np.arange(1, 101)
BROAD, NARROW = Species(Crown(HEIGHTS, 0.5, 1)), Species(Crown(HEIGHTS, 0.2, 1), 3)
LINE = Mesh.of([(-50, 0, 30), (50, 0, 30)], edges=[(0, 1)])


def slope(half=100, weights=None):
    vertices, triangles = meshes.plane(0.15)
    mesh = Mesh.of(half * vertices, triangles)
    return mesh.painted(weights and Paint(weights(vertices)[triangles, None].astype("f")))


def gaps(plan):
    level = plan.positions[:, :2]
    return cKDTree(level).query(level, 2)[0][:, 1]


def test_trees_stand_on_the_ground_in_the_mix_and_spaced_by_their_crowns():
    plan = forest.plan([BROAD, NARROW], Settings(), slope())
    np.testing.assert_allclose(plan.positions[:, 2], 0.15 * plan.positions[:, :2].sum(1), atol=1e-3)
    assert len(plan.variants) == 6 and {v.variation.age for v in plan.variants} == {25, 35, 45}
    is_broad = np.array([each.species == 0 for each in plan.variants])[plan.picks]
    assert is_broad.mean() == pytest.approx(0.25, abs=3 * (0.25 * 0.75 / len(is_broad)) ** 0.5)
    assert gaps(plan)[is_broad].mean() > 1.25 * gaps(plan)[~is_broad].mean()
    assert gaps(plan).min() > 0.4 * np.median(gaps(plan))
    alone = [len(forest.plan([each], Settings(), slope()).picks) for each in (BROAD, NARROW)]
    assert alone[1] / alone[0] == pytest.approx(2.5**2, rel=0.08)


def test_a_spacing_and_a_count_are_kept():
    spaced = forest.plan([BROAD], Settings(place_by="SPACING", spacing=7, ages=(30, 30)), slope())
    assert np.median(gaps(spaced)) == pytest.approx(7, rel=0.15)
    for count in (1, 5, 3000):
        assert (
            len(forest.plan([BROAD], Settings(place_by="COUNT", count=count), slope()).picks)
            == count
        )


def test_painted_density_thins_and_zero_gets_none():
    plan = forest.plan([NARROW], Settings(), slope(weights=lambda v: v[:, 0].clip(0)))
    x = plan.positions[:, 0]
    assert x.min() > 0 and np.sum(x > 50) / np.sum(x < 50) == pytest.approx(3, rel=0.25)


def hills(change=lambda points: None, weights=None):
    """200 m wide, in squares of 4 m."""
    line, cells = np.linspace(-100, 100, 51), np.arange(51 * 51).reshape(51, 51)[:-1, :-1].ravel()
    x, y = (each.ravel() for each in np.meshgrid(line, line))
    change(points := np.column_stack([x, y, 5 * np.sin(x / 20) * np.cos(y / 30)]))
    triangles = (cells[:, None] + [0, 1, 52, 0, 52, 51]).reshape(-1, 3)
    paint = weights and Paint(weights(points)[triangles, None].astype("f"))
    return Mesh.of(points, triangles).painted(paint)


def from_corner(points):
    return np.hypot(points[:, 0] + 85, points[:, 1] + 85)


def mound(points):
    points[from_corner(points) < 10, 2] += 3


def headland(points):
    points[(points[:, 0] == -100) & (points[:, 1] < -80), 0] -= 40


def far_trees(plan):
    rows = zip(plan.positions.round(2).tolist(), plan.picks, plan.turns, plan.scales, strict=True)
    far = from_corner(plan.positions) > 100
    return {(*p, plan.variants[k], t, s) for (p, k, t, s), f in zip(rows, far, strict=True) if f}


@pytest.mark.parametrize(
    "edited", [hills(mound), hills(headland), hills(weights=lambda p: from_corner(p) > 10)]
)
@pytest.mark.parametrize("place_by", ["CROWNS", "SPACING", "COUNT"])
def test_an_edit_in_one_corner_leaves_the_far_trees(edited, place_by):
    settings = Settings(place_by=place_by, count=500)
    before, after = (
        far_trees(forest.plan([BROAD, NARROW], settings, t)) for t in (hills(), edited)
    )
    # To keep a Count, a few are added or taken elsewhere.
    assert len(before) > 300 and len(before ^ after) <= (10 if place_by == "COUNT" else 0)


def test_trees_move_with_their_terrain():
    def shift(points):
        points[:, :2] += (13, 7)

    before = forest.plan([BROAD], Settings(), hills())
    after = forest.plan([BROAD], Settings(origin=(13, 7)), hills(shift))
    assert np.median(np.abs(after.positions - before.positions - (13, 7, 0))) < 1e-3


def test_a_small_copse_on_a_huge_terrain_gets_its_count():
    def spread(points):
        points *= 100

    terrain = hills(spread, lambda points: np.hypot(*points[:, :2].T) < 1)
    plan = forest.plan([BROAD], Settings(place_by="COUNT", count=5000), terrain)
    assert len(plan.picks) == 5000 and np.abs(plan.positions[:, :2]).max() < 400


def test_an_avenue_has_two_even_rows_on_the_terrain():
    settings = Settings(place_by="COUNT", count=20, width=10, is_unique=True)
    plan = forest.plan([BROAD], settings, slope(), LINE)
    for side in (-5, 5):
        row = plan.positions[plan.positions[:, 1] == side]
        np.testing.assert_allclose(np.sort(row[:, 0]), np.arange(-45, 50, 10), atol=1e-4)
        np.testing.assert_allclose(row[:, 2], 0.15 * (row[:, 0] + side), atol=2e-3)
    assert sorted(plan.picks) == list(range(20)) and not plan.turns.any()
    assert len({each.variation.seed for each in plan.variants}) == 20
    for tree, pick in enumerate(plan.picks):
        others = np.array(plan.variants[pick].variation.neighbours)[:, :3] + plan.positions[tree]
        assert len(others) >= 3 and cKDTree(plan.positions).query(others)[0].max() < 0.02


@pytest.mark.parametrize(
    ("mix", "values", "terrain", "path", "words"),
    [
        ([], {}, slope(), None, "mix is empty"),
        ([BROAD._replace(share=0)], {}, slope(), None, "mix is empty"),
        ([BROAD], {}, None, None, "Pick a terrain or a path"),
        ([BROAD], {}, slope(weights=lambda v: 0 * v[:, 0]), None, "density is zero"),
        ([BROAD], {}, slope(20), LINE, "of the path is off the terrain"),
        ([BROAD], {}, LINE, None, "no faces"),
        ([BROAD], {}, None, slope(), "no length"),
        ([BROAD], {}, slope(1e5), None, "at most 200,000 trees"),
        ([BROAD], {"place_by": "COUNT", "count": 10**9}, slope(), None, "at most 200,000"),
        ([BROAD], {"is_unique": True}, slope(), None, "Unique grows at most 200"),
        ([BROAD] * 4, {"variants": 17}, slope(20), None, "at most 64 variants in all, not 68"),
    ],
)
def test_what_cannot_be_planted_is_named(mix, values, terrain, path, words):
    with pytest.raises(ValueError, match=words):
        forest.plan(mix, Settings(**values), terrain, path)


def test_a_crown_is_measured_at_every_age_from_one_tree():
    crown = forest.crown_of(graph := presets.load("BEECH"), 30)
    for age in (12, 30):
        graph.set("Years", age=age)
        tree = Evaluator().cook(graph, target="Years")
        assert crown.height_at(age) == pytest.approx(tree.positions[:, 2].max(), rel=0.15)
    assert 0.15 < crown.spread < 0.6


def test_a_tree_grows_away_from_a_neighbour_and_is_bare_below_among_several():
    def tips(*places):
        graph = presets.load("ENGLISH_OAK")
        Variation(1, 35, tuple((x, y, 0, 13, 3.5, -10, 35) for x, y in places)).apply(graph)
        tree = Evaluator().cook(graph, target="Years")
        return tree.positions[tree.is_tip]

    alone, beside = tips(), tips((4, 0))
    among = tips((4, 0), (-4, 0), (0, 4), (0, -4))
    assert beside[:, 0].mean() < alone[:, 0].mean() - 0.4
    assert len(among) < 0.7 * len(alone) and among[:, 2].mean() > alone[:, 2].mean() + 0.3


def test_stand_ins_keep_their_budgets_and_the_leaf_area():
    curves = WholePlant.of(oak())
    leaves = Leaves.of(curves)
    whole = np.sum(np.array([form.area for form in leaves.simple])[leaves.kinds] * leaves.sizes**2)
    (near, leaves_in_one), (far, _) = stand_ins(separate(oak()), (8000, 800))
    assert leaves_in_one == leaves.costs(leaves.simple).sum() // len(near.built().leaves) > 1
    assert (near.triangle_count, far.triangle_count) == pytest.approx((8000, 800), rel=0.03)
    built = near.built().leaves
    a, b, c = built.vertices[built.triangles].transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(
        whole, rel=0.02
    )


@pytest.mark.parametrize("preset", ["COCONUT_PALM", "FOUNTAIN_GRASS", "LAVENDER", "FERN"])
def test_a_stand_in_of_blades_keeps_their_area_and_their_outline(preset):
    stored = separate(Evaluator().cook(presets.load(preset)))
    leaves = Leaves.of(combine(stored))
    near, far = (each.draft.built().leaves for each in stand_ins(stored, (16_000, 800)))
    for built, least in ((near, 0.9), (far, 0.45)):
        a, b, c = built.vertices[built.triangles].transpose(1, 0, 2)
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        assert least < area / leaves.area(leaves.full) < 1.05
    tops = [each.vertices[:, 2].max() for each in (near, far, *leaves.copies(leaves.full))]
    assert tops[:2] == pytest.approx([max(tops[2:])] * 2, rel=0.25)


@pytest.mark.parametrize("species", ["NORWAY_SPRUCE", "WEEPING_WILLOW"])
def test_a_coarse_stand_in_of_narrow_leaves_covers_as_much_as_a_fine_one(species):
    def covered(stand_in):
        built = stand_in.draft.built().leaves
        shares = np.random.default_rng(0).dirichlet((1, 1, 1), (len(built), 500_000 // len(built)))
        points = (shares @ built.vertices[built.triangles]).reshape(-1, 3)
        return np.count_nonzero(np.histogram2d(*points.T[::2], 600, [(-15, 15), (0, 30)])[0])

    near, far = stand_ins(separate(Evaluator().cook(presets.load(species))), (16_000, 800))
    assert covered(far) / covered(near) == pytest.approx(1, abs=0.25)


def test_a_budget_under_one_tuft_still_gives_grass():
    leaves = Leaves.of(WholePlant.of(Evaluator().cook(presets.load("MEADOW_GRASS"))))
    assert 0 < sum(map(len, leaves.within(500, True).copies())) <= 500


def test_a_bare_stand_in_has_the_area_of_the_twigs_that_it_drops():
    graph = presets.load("ENGLISH_OAK")
    graph.set("Years", age=35)
    graph.set("Leaves", season=1)
    graph.mute("Litter")
    stored = separate(Evaluator().cook(graph))
    ((near, leaves_in_one),) = stand_ins(stored, (8000,))

    def area(surface):
        a, b, c = surface.vertices[surface.triangles].transpose(1, 0, 2)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2

    limbs, built = Limbs.of(combine(stored).wood), near.built()
    whole = 2 * np.pi * np.sum(limbs.lengths * limbs.radii)
    assert leaves_in_one == 1 and not built.leaves.materials.any()
    # A flat triangle has two sides.
    assert area(built.wood) < 0.7 * whole
    assert area(built.wood) + 2 * area(built.leaves) == pytest.approx(whole, rel=0.1)


def test_a_stand_ins_leaves_have_some_of_the_twigs_colour():
    graph = presets.load("NORWAY_SPRUCE")
    graph.set("Years", age=15)
    stored = separate(tree := Evaluator().cook(graph))
    ((near, _),) = stand_ins(stored, (8000,))
    red, green, _ = near.built().leaves.colors.mean(axis=0) / tree.foliage.colors.mean(axis=0)
    assert 0.4 < green < 0.7 and red > 1.2 * green
