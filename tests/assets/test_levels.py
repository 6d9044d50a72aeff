"""Outlines, cards, textures and wind of textured assets."""

from functools import cache

import numpy as np
import pytest
import trimesh
from scipy import ndimage

from sapwood import Evaluator, assets, presets
from sapwood.assets import film
from sapwood.geometry.mesh import Mesh
from sapwood.meshing import limbs_of
from sapwood.meshing.instances import separate
from sapwood.meshing.settings import Settings
from sapwood.meshing.stand_ins import stand_ins
from sapwood.meshing.whole_plant import WholePlant
from sapwood.util.arrays import unit
from sapwood.util.pictures import LINEAR
from tests import meshes
from tests.assets import outlines
from tests.plants import oak, small

BUDGETS = {20_000: 0.85, 5_000: 0.8, 1_500: 0.75}


@cache
def chain():
    settings = Settings(triangles=(6000, 1500, 400), has_billboard=True, bones=16, texture_size=512)
    return assets.asset(WholePlant.of(oak()), settings)


def assert_no_card_floats(level):
    """Somewhere, each card meets wood: by samples of the card, so within their spacing."""
    wood, leaves = level
    first, second, _, last = leaves.vertices.reshape(-1, 4, 3).swapaxes(0, 1)
    u, v = (each.ravel()[:, None, None] for each in np.mgrid[0:1:13j, 0:1:13j])
    on_cards = first + u * (second - first) + v * (last - first)
    nearest = Mesh.of(wood.vertices, wood.triangles).surface.closest_points(on_cards.reshape(-1, 3))
    gaps = nearest.distances.reshape(len(on_cards), -1).min(axis=0)
    assert (gaps < 0.045 * np.linalg.norm(last - second, axis=1) + 0.05).all()
    assert np.median(gaps) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("species", ["ENGLISH_OAK", "SILVER_BIRCH", "BEECH", "NORWAY_SPRUCE"])
def test_each_level_keeps_the_outline_from_every_side(species):
    curves = WholePlant.of(Evaluator().cook(presets.load(species)))
    asset, whole = (
        assets.asset(curves, Settings(has_billboard=True)),
        outlines.whole(curves),
    )
    for view in outlines.views(whole):
        full = outlines.of_whole(whole, view)
        for level, least in zip(asset.levels[:3], BUDGETS.values(), strict=True):
            drawn = outlines.of_level(level, view)
            assert outlines.overlap(full, drawn) >= least
            assert drawn.sum() == pytest.approx(full.sum(), rel=0.1)
    full = outlines.of_whole(whole, view := outlines.from_above(whole))
    for drawn in (outlines.of_level(level, view) for level in asset.levels):
        assert outlines.overlap(full, drawn) >= 0.75
        assert drawn.sum() == pytest.approx(full.sum(), rel=0.25)
    for level, count, budget in zip(asset.levels, asset.counts(), BUDGETS, strict=False):
        assert 0.9 * budget < count <= budget
        assert_no_card_floats(level)


def test_a_chain_keeps_its_budgets_and_no_card_floats():
    assert chain().counts() == pytest.approx([6000, 1500, 400, 8], rel=0.07)
    for level in chain().levels[:3]:
        assert_no_card_floats(level)


def test_a_cards_normals_face_the_eye_from_either_side_and_the_crowns_inside_is_darker():
    leaves = chain().levels[0][1]
    first, second, third = leaves.vertices[leaves.triangles].swapaxes(0, 1)
    fronts = unit(np.cross(second - first, third - first))
    assert np.sum(fronts[:, None] * leaves.normals[leaves.triangles], axis=2).min() > 0.9
    outward = leaves.vertices - leaves.vertices.mean(axis=0)
    distances = np.linalg.norm(outward, axis=1)
    is_outer = distances > np.median(distances)
    assert np.mean((np.sum(outward * leaves.normals, axis=1) / distances)[is_outer]) > 0.4
    assert leaves.colors[~is_outer].mean() < 0.98 * leaves.colors[is_outer].mean()


def test_the_bark_tiles():
    for name in ("color", "normal"):
        pixels = chain().levels[0][0].material.maps[name]
        for rows in (pixels.astype(float), pixels.swapaxes(0, 1).astype(float)):
            steps = np.abs(rows - np.roll(rows, 1, axis=0)).mean(axis=(1, 2))
            assert 0 < steps[0] <= 1.1 * steps[1:].max(), name


def test_a_pines_grey_ridges_do_not_turn_blue_under_its_vertex_colours():
    graph = presets.load("SCOTS_PINE")
    limbs = limbs_of(WholePlant.of(Evaluator().cook(graph)))
    maps, tint = assets.built_in_bark(limbs, 128, None)
    red, _, blue = (LINEAR[maps["color"]] * limbs.colors[0] / tint).T
    assert np.mean(blue > 1.05 * red) < 0.01


@pytest.mark.parametrize(("species", "is_dark"), [("SILVER_BIRCH", True), ("BEECH", False)])
def test_only_a_birch_has_a_dark_foot_in_its_light_meshes(species, is_dark):
    graph = presets.load(species)
    graph.set("Years", age=25)
    tree = Evaluator().cook(graph)
    settings = Settings(triangles=(4000,), texture_size=256, leaves="none", textures=True)
    stored = separate(tree)
    woods = (
        assets.asset(WholePlant.of(tree), settings).levels[0][0],
        film.film_of(stored, settings, False, None, None).wood.levels[0][0],
        stand_ins(stored, [16_000])[0].draft.wood,
    )
    for wood in woods:
        heights, off_axis = wood.vertices[:, 2], np.linalg.norm(wood.vertices[:, :2], axis=1)
        foot = wood.colors[np.abs(heights) < 0.2, 1].mean()
        trunk = np.percentile(wood.colors[(heights > 1.8) & (off_axis < 0.5), 1], 90)
        assert (foot < 0.3 * trunk) == is_dark


def test_the_atlas_is_padded_with_the_colour_of_its_leaves():
    color = chain().levels[0][1].material.maps["color"]
    is_solid = color[..., 3] > 127
    is_rim = ndimage.binary_dilation(is_solid, iterations=3) & ~is_solid
    np.testing.assert_allclose(color[is_rim, :3].mean(0), color[is_solid, :3].mean(0), rtol=0.15)


def test_wind_leaves_the_foot_still_and_moves_the_tips():
    for wood, leaves in chain().levels[:3]:
        assert wood.wind[wood.vertices[:, 2].argmin(), :3].max() < 1e-3
        assert (leaves.wind[:, :3].max(axis=0) > 0.003).all()
        assert leaves.wind[:, 3].min() >= 0 and np.ptp(leaves.wind[:, 3]) > 0.5


@pytest.mark.parametrize("budget", [20_000, 5_000, 1_500, 300])
def test_ivy_stays_outside_its_wall(budget):
    size = np.array([4, 0.4, 3])
    vertices, triangles = meshes.box(size)
    wall = Mesh.of(vertices + size * (0, 0, 0.5), triangles)
    ivy = Evaluator().cook(small("IVY", 2500, wall), {"Object": wall})
    settings = Settings(triangles=budget, textures=True, texture_size=256)
    _, leaves = assets.asset(WholePlant.of(ivy), settings).levels[0]
    cards = trimesh.Trimesh(leaves.vertices, leaves.triangles, process=False)
    points, _ = trimesh.sample.sample_surface(cards, 20_000, seed=0)
    depths = (size / 2 - np.abs(points - size * (0, 0, 0.5))).min(axis=1)
    assert np.mean(depths > 0.01) < 0.01


def test_a_bare_plant_has_cards_for_its_twigs():
    settings = Settings(triangles=600, textures=True, leaves="none", texture_size=256)
    wood, twigs = assets.asset(WholePlant.of(oak()), settings).levels[0]
    color = twigs.material.maps["color"]
    red, green, _ = color[color[..., 3] > 127, :3].mean(axis=0)
    assert len(wood) + len(twigs) <= 600 and red > green
