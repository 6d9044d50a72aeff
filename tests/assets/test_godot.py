"""Game files in Godot 4, with the script and the shader that come with them."""

import numpy as np
import pytest

from sapwood import Evaluator, assets, presets
from sapwood.assets.engines import ENGINES
from sapwood.files.scene import Scene
from sapwood.files.writing import write_scene
from sapwood.meshing.settings import Settings
from sapwood.meshing.whole_plant import WholePlant
from tools import godot

pytestmark = pytest.mark.slow
BUDGETS, PLANTS = (6000, 1500, 400), ["oak", "stretched_and_rigged"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("godot")
    plant = WholePlant.of(Evaluator().cook(presets.load("ENGLISH_OAK")))
    settings = Settings(triangles=BUDGETS, texture_size=1024, has_billboard=True, bones=12)
    rigged = assets.asset(plant, settings)
    stretched = assets.scaled(rigged, np.array([1.3, 0.7, 1]))
    for name, each in zip(PLANTS, (rigged._replace(rig=None), stretched), strict=True):
        write_scene(Scene(each, name, engine=ENGINES["godot"]), made / f"{name}.glb")
    godot.import_all(made)
    return made


@pytest.fixture(scope="module")
def found(folder):
    return godot.run(folder, "levels", plants=PLANTS, width=160, height=160)


@pytest.mark.parametrize("name", PLANTS)
def test_it_imports_the_levels_and_a_collider_and_shows_the_first(found, name):
    assert found[name]["triangles"] == pytest.approx([*BUDGETS, 8], rel=0.07)
    assert found[name]["visible"] == [True, False, False, False]
    assert found[name]["shapes"] == ["ConvexPolygonShape3D"]


@pytest.mark.usefixtures("found")
@pytest.mark.parametrize("name", PLANTS)
@pytest.mark.parametrize("view", godot.VIEWS)
def test_no_switch_changes_the_colour_or_the_density(folder, name, view):
    pictures = [godot.picture(folder, f"{name}_{level}_{view}") for level in (0, 1, 2, 2.5, 3)]
    areas, lights = np.transpose([godot.area_and_brightness(each) for each in pictures])
    assert lights == pytest.approx(lights[0], rel=0.15)
    assert areas[1:] == pytest.approx(areas[:-1], rel=0.15)
    assert len({each.tobytes() for each in pictures}) == len(pictures)
    for each in pictures:
        red, green, blue = each[each[..., 3] > 127, :3].mean(axis=0)
        assert green > 1.15 * red and green > 1.3 * blue


@pytest.mark.usefixtures("found")
def test_without_the_script_the_crown_is_full_and_not_black_from_behind(folder):
    plain, scripted = (
        godot.area_and_brightness(godot.picture(folder, f"oak_{each}_against"))
        for each in ("imported", 0)
    )
    assert plain[0] == pytest.approx(scripted[0], rel=0.1) and plain[1] > 0.85 * scripted[1]


@pytest.mark.usefixtures("found")
def test_wind_moves_the_crown_and_not_the_foot(folder):
    first, second = (godot.picture(folder, f"oak_wind{each}")[..., 3] > 127 for each in (0, 1))
    foot = np.flatnonzero(first.any(axis=1))[-8:]
    assert np.sum(first != second) > 500 and np.sum((first != second)[foot]) <= 4


def test_draw_calls_do_not_grow_with_the_forest(folder):
    calls = godot.run(folder, "forest", plants=["oak"], counts=[250, 1000], width=160, height=80)
    assert 4 <= calls["250"] <= calls["1000"] <= 12  # seven materials, the ground, and a few splits
