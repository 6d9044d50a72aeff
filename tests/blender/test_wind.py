import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, grow, nodes, ops, select, set_input, values, wait
from tests.blender.test_forests import young_birches
from tests.blender.test_lifecycle import disabled
from tools import extension, studio


def modifier_of(owner):
    return extension.module("geonodes.wind").modifier_for(owner)


def blow(plant, **inputs):
    plant.sapwood.wind = True
    for name, value in inputs.items():
        modifier_of(plant).set_input(plant, name.replace("_", " "), value)


def key(owner, name, keys):
    struct, path = modifier_of(owner).input_property(owner, name)
    for frame, value in keys.items():
        blow(owner, **{name: value})
        struct.keyframe_insert(path, frame=frame)


def species(preset="ENGLISH_OAK", age=14, season=0.5):
    select()
    ops.grow(preset=preset)
    own = nodes(plant := bpy.context.object)
    own["Years"].age, own["Leaves"].season = age, season
    ops.cook()
    return plant


def track(plant, frames):
    """The wood's points on each."""
    plant.modifiers["Sapwood"].show_viewport, found = False, []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(
            values(plant.evaluated_get(bpy.context.evaluated_depsgraph_get()).data, "position")
        )
    plant.modifiers["Sapwood"].show_viewport = True
    return np.array(found)


def pace(plant, first=1001):
    return np.linalg.norm(np.diff(track(plant, range(first, first + 49)), axis=0), axis=2).mean()


def swayed(plant, frame):
    """The curves as the skin gets them, and the leaves' axes."""
    bpy.context.scene.frame_set(frame)
    plant.modifiers["Sapwood"].show_viewport = True
    axes = np.array([matrix[:3, :3].ravel() for matrix, _ in artist.leaves(plant)])
    plant.modifiers["Sapwood"].show_viewport = False
    data = plant.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return values(data, "position"), axes


@pytest.fixture
def plant():
    return grow(ball(), count=400)


def test_thin_wood_sways_most_and_the_root_not_at_all(plant):
    blow(plant)
    rest = values(plant.data, "position")
    moves = np.array([swayed(plant, frame)[0] - rest for frame in range(1, 200, 7)])
    reach, radii = np.linalg.norm(moves.std(axis=0), axis=1), values(plant.data, "radius")
    assert not moves[:, 0].any()
    assert (
        0.2 > reach[radii < 2 * radii.min()].mean() > 8 * reach[radii > radii.max() / 2].mean() > 0
    )


@pytest.mark.parametrize("preset", ["OAK", "LEAF_VEINS"])
def test_forks_and_joins_stay_attached(preset):
    plant = grow(preset=preset)
    blow(plant, Strength=3.0, Direction=(1, 2, 0))
    nodes, moved = values(plant.data, "node"), swayed(plant, 40)[0]
    by_node = np.zeros((nodes.max() + 1, 3))
    by_node[nodes] = moved
    assert len(set(nodes)) < len(nodes) and np.abs(moved - artist.wood(plant)).max() > 0.01
    np.testing.assert_allclose(moved, by_node[nodes], atol=1e-6)


def test_it_blows_the_same_way_in_the_world_however_the_plant_is_turned(plant):
    plant.rotation_euler.z = 2
    blow(plant, Direction=(0, -3, 0))
    rest = artist.in_world(plant)
    leans = [artist.in_world(plant, swayed(plant, f)[0]) - rest for f in range(1, 400, 9)]
    lean = np.mean(leans, axis=(0, 1))
    assert lean[1] < -0.97 * np.linalg.norm(lean) < 0


def test_it_loops_with_no_jump_and_leaves_flutter(plant):
    blow(plant, Loop=50)
    for first, again in zip(swayed(plant, 7), swayed(plant, 107), strict=True):
        np.testing.assert_allclose(first, again, atol=1e-4)
    frames = [swayed(plant, frame) for frame in range(42, 58)]
    for column in zip(*frames, strict=True):
        steps = np.abs(np.diff(column, axis=0)).mean(axis=(1, 2))
        assert 0 < steps[7] < 1.15 * max(steps[6], steps[8]), "from frame 49 to 50"


def test_ivy_holds_on_while_its_leaves_flutter():
    ivy = grow(ball(), "IVY")
    still = swayed(ivy, 30)[1]
    blow(ivy)
    positions, axes = swayed(ivy, 30)
    np.testing.assert_array_equal(positions, values(ivy.data, "position"))
    assert np.abs(axes - still).max() > 0.05 * np.abs(still).max()


def test_the_switch_keeps_its_settings_and_does_not_freeze_the_plant(plant):
    set_input(plant, "Viewport Leaves", 1.0)
    still = values(artist.tubes(plant), "position")
    blow(plant, Strength=2.0)
    windy = values(artist.tubes(plant), "position")
    plant.sapwood.wind = False
    np.testing.assert_array_equal(values(artist.tubes(plant), "position"), still)
    plant.sapwood.wind = True
    np.testing.assert_array_equal(values(artist.tubes(plant), "position"), windy)
    artist.ops.new_seed()
    assert (windy != still).any() and not plant.data.sapwood.frozen and len(plant.modifiers) == 2


def test_it_renders_without_the_add_on(plant, tmp_path):
    artist.set_up_camera()
    blow(plant, Strength=3.0)

    def pictures(name):
        for frame in (1, 30):
            bpy.context.scene.frame_set(frame)
            yield artist.rendered_coverage(tmp_path / f"{name}{frame}.png")

    first, second = pictures("with")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wind.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wind.blend"))
        assert list(pictures("without")) == [first, second] != [second, first]


@pytest.mark.parametrize("preset", ["ENGLISH_OAK", "WEEPING_WILLOW"])
def test_wood_turns_in_a_storm_and_never_stretches(preset):
    blow(plant := species(preset), Wind_Speed=28.0)
    rest, moved = artist.wood(plant), track(plant, (11, 60, 333))
    is_segment = np.diff(values(plant.data, "root_distance")) > 0
    is_segment[[each.first_point_index - 1 for each in plant.data.curves[1:]]] = False
    before, after = (
        np.linalg.norm(np.diff(e, axis=-2), axis=-1)[..., is_segment] for e in (rest, moved)
    )
    assert (
        np.abs(after - before).max() < 1e-4 and np.abs(after.sum(1) / before.sum() - 1).max() < 1e-4
    )
    assert (moved - rest)[..., 0].mean() > 0.2


def test_a_sapling_shakes_and_an_older_tree_sways_at_their_own_rates():
    for age, wanted in ((8, 3.6), (20, 1.87)):
        blow(plant := species(age=age))
        rest = artist.wood(plant)
        point = np.flatnonzero(rest[:, 2] > 0.3 * rest[:, 2].max())[0]
        aside = track(plant, range(240))[:, point, 1]
        spectrum = np.abs(np.fft.rfft(aside - aside.mean()))
        assert np.fft.rfftfreq(240, 1 / 24)[spectrum.argmax()] == pytest.approx(wanted, rel=0.2)


def test_it_bends_with_the_wind_speed_and_less_when_bare():
    def bend(**inputs):
        blow(plant, **inputs)
        return (track(plant, range(0, 600, 37)) - artist.wood(plant))[..., 0].mean()

    plant = species()
    calm, breeze, gale = (bend(Wind_Speed=each) for each in (0.0, 5.0, 20.0))
    assert calm == 0 and 6 < gale / breeze < 8.5
    nodes(plant)["Leaves"].season = 1
    wait()
    assert 0 < bend() < gale / 2


def test_a_gust_reaches_a_plant_downwind_later():
    blow(plant := species())
    near = track(plant, range(0, 480, 12))[:, :, 0].mean(axis=1)
    plant.location.x = 40
    far = track(plant, range(0, 720, 12))[:, :, 0].mean(axis=1)
    matches = [np.corrcoef(near, far[lag : lag + 40])[0, 1] for lag in range(20)]
    assert np.argmax(matches) * 12 / 24 == pytest.approx(40 / 8, abs=0.6)


def test_one_force_field_drives_every_plant_even_without_the_add_on(tmp_path):
    names = [species(age=each).name for each in (8, 9)]
    for name in names:
        blow(bpy.data.objects[name])
    bpy.ops.object.effector_add(type="WIND", rotation=(np.pi / 2, 0, 0))
    field = bpy.context.scene.sapwood_force_field = bpy.context.object
    for frame, field.field.strength in ((1, 0), (10, 2)):
        field.field.keyframe_insert("strength", frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"), use_scripts=False)
        for plant in map(bpy.data.objects.get, names):
            calm, *windy = track(plant, (1, *range(10, 300, 13))) - values(plant.data, "position")
            x, y, _ = np.mean(windy, axis=(0, 1))
            assert not calm.any() and y < -0.03 and abs(x) < -y / 3


@pytest.mark.parametrize("loop", [0, 48])
def test_speed_sets_the_pace_from_a_standstill(loop):
    plant, paces = species(), []
    for speed in (0.0, 0.5, 1.0, 2.0):
        blow(plant, Loop=loop, Speed=speed)
        paces.append(pace(plant))
    assert paces[0] == 0 and paces == sorted(paces) and paces[3] > 2 * paces[1]


def test_a_keyed_speed_does_not_race_and_still_loops(tmp_path):
    blow(plant := species(), Speed=1.0)
    steady = track(plant, (5, 900))
    key(plant, "Speed", {1001: 1.0, 1049: 2.0})
    np.testing.assert_allclose(track(plant, (5, 900)), steady, atol=1e-3)
    assert pace(plant) < 2.2 * pace(plant, 952)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"), use_scripts=False)
        plant = bpy.context.object
        # By frame 1049 the motion has got to frame 1073, and then it takes two steps in one.
        later = track(plant, (1049, 1059))
    plant = bpy.context.object
    plant.animation_data.action = None
    blow(plant, Speed=1.0)
    wait()
    np.testing.assert_allclose(track(plant, (1073, 1093)), later, atol=2e-3)
    blow(plant, Loop=40)
    key(plant, "Speed", {1: 0.5, 21: 2.0, 41: 0.5})
    np.testing.assert_allclose(*track(plant, (1, 41)), atol=1e-4)


def push_down(plant, start, **settings):
    animation = plant.animation_data
    strip = animation.nla_tracks.new().strips.new("Speed", start, animation.action)
    animation.action = None
    for name, value in settings.items():
        setattr(strip, name, value)


def lead(plant):
    """By a keyed property of another object."""
    plant.animation_data.action, leader = None, artist.add("Leader")
    for frame, leader["pace"] in ((1, 0.5), (30, 2.0)):
        leader.keyframe_insert('["pace"]', frame=frame)
    driver = plant.driver_add(modifier_of(plant).input_path(plant, "Speed")).driver
    driver.type, target = "AVERAGE", driver.variables.new().targets[0]
    target.id, target.data_path = leader, '["pace"]'


@pytest.mark.parametrize(
    "rearrange",
    [
        lambda plant: push_down(plant, 25, scale=1.5),
        lambda plant: push_down(plant, 10, repeat=2.0, use_reverse=True),
        lambda plant: push_down(plant, 20, extrapolation="NOTHING", blend_in=8),
        lambda plant: push_down(plant, 5, blend_type="ADD"),
        lead,
    ],
)
def test_a_speed_from_a_strip_or_a_driver_is_summed_as_blender_plays_it(plant, rearrange):
    blow(plant)
    key(plant, "Speed", {1: 0.5, 21: 2.0})
    rearrange(plant)
    plant.modifiers["Sapwood"].show_viewport, passed = False, 0
    for frame in range(80):
        bpy.context.scene.frame_set(frame, subframe=0.5)
        passed += modifier_of(plant).get_input(plant, "Speed")
    bpy.context.scene.frame_set(80)
    assert modifier_of(plant).get_input(plant, "Keyed Frame") == pytest.approx(passed, abs=0.01)


def test_a_blurred_frame_is_the_mean_of_its_moments(tmp_path):
    blow(species(season=0.82), Wind_Speed=20.0)
    studio.daylight()
    studio.aim_at_plant(bpy.context.object)
    scene = bpy.context.scene
    scene.render.film_transparent, scene.cycles.max_bounces = True, 0

    def outline(frame, samples):
        scene.frame_set(int(frame), subframe=frame % 1)
        studio.render(path := tmp_path / f"{frame}_{samples}.png", 96, samples)
        return np.array(bpy.data.images.load(str(path)).pixels[:])[3::4]

    moments = [outline(each, 32) for each in (49.6, 49.8, 50, 50.2, 50.4)]
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    blurred = outline(50, 128)
    missed, sharp = (np.abs(blurred - each).mean() for each in (np.mean(moments, 0), moments[2]))
    assert missed < 0.7 * sharp


def test_a_forests_keyed_wind_does_not_depend_on_the_playhead():
    bpy.ops.mesh.primitive_plane_add(size=10)
    forest = young_birches(2)
    blow(forest)
    key(forest, "Strength", {1: 0.0, 20: 0.0, 60: 3.0})
    bpy.context.scene.frame_set(60)
    ops.cook()

    def wood(frame):
        bpy.context.scene.frame_set(frame)
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        return np.array([each.matrix_world.copy() for each in instances if each.is_instance])

    with disabled():
        assert np.array_equal(wood(1), wood(11)) and len(wood(1)) > 50
        moved = np.abs(wood(60) - wood(64))[:, :3, :3].max(axis=(1, 2))
    assert np.median(moved) > 0.02


def test_an_armature_moves_as_the_viewport_does():
    blow(plant := species(), Wind_Speed=16.0, Direction=(0, 1, 0), Speed=0.5, Loop=36)
    rest = artist.wood(plant)
    shown = track(plant, range(0, 36, 4)) - rest
    ops.make_mesh(textures=True, triangles=6000, bones=200, texture_size="256")
    copy = next(each for each in bpy.data.objects if each.parent and each.parent.type == "ARMATURE")
    vertices = values(copy.data, "position")
    nearest = np.array([np.linalg.norm(vertices - each, axis=1).argmin() for each in rest[::7]])
    is_near = np.linalg.norm(vertices[nearest] - rest[::7], axis=1) < 0.05
    for frame, wanted in zip(range(1, 37, 4), shown[:, ::7], strict=True):
        bpy.context.scene.frame_set(frame)
        posed = values(copy.evaluated_get(bpy.context.evaluated_depsgraph_get()).data, "position")
        misses = np.linalg.norm((posed - vertices)[nearest] - wanted, axis=1)[is_near]
        assert misses.mean() < 0.2 * np.linalg.norm(wanted[is_near], axis=1).mean()


def falling(plant, frame):
    """The matrices of the leaves that the wind has dropped, with no size if they are not there."""
    bpy.context.scene.frame_set(frame)
    every = np.array([matrix for matrix, _ in artist.leaves(plant)])
    return every[np.linalg.norm(every[:, :3, 0], axis=1) > 0][-1280:]


@pytest.mark.parametrize(("preset", "season"), [("ENGLISH_OAK", 0.82), ("CHERRY", 0.22)])
def test_leaves_and_petals_fall_downwind_and_come_to_rest_on_the_ground(preset, season):
    plant = species(preset, 20, season)
    bpy.ops.mesh.primitive_plane_add(size=200, rotation=(0, 0.1, 0))
    select(plant, bpy.context.object)
    ops.direct(role="GROUND")
    blow(plant, Falling=0.0)
    count = len(artist.leaves(plant))
    blow(plant, Wind_Speed=6.0, Falling=1.0)
    assert len(artist.leaves(plant)) == count + 1280
    now, soon = falling(plant, 100), falling(plant, 106)
    is_there = np.minimum(*(np.linalg.norm(e[:, :3, 0], axis=1) for e in (now, soon))) > 0.005
    now, soon = now[is_there, :3, 3], soon[is_there, :3, 3]
    heights, is_still = now[:, 2] + np.tan(0.1) * now[:, 0], (now == soon).all(axis=1)
    assert is_still.sum() > 30 and 0 < heights[is_still].min() < heights[is_still].max() < 0.05
    x, _, z = (soon - now)[heights > 1].mean(axis=0) * 4
    assert 0.6 < x < 2 and -1.8 < z < -0.8 and now[is_still, 0].mean() > 2
    blow(plant, Loop=50)
    first, again = (np.sort(falling(plant, each)[:, 2, 3]) for each in (7, 57))
    np.testing.assert_allclose(first, again, atol=1e-3)
    nodes(plant)["Leaves"].season = 0.5
    wait()
    windy = len(artist.leaves(plant))
    blow(plant, Falling=0.0)
    assert len(artist.leaves(plant)) == windy


@pytest.mark.parametrize("by_a_field", [False, True])
def test_fallen_leaves_lie_still_while_a_keyed_wind_rises(by_a_field):
    blow(plant := species(age=20, season=0.82), Wind_Speed=12.0)
    bpy.context.scene.frame_end = 900
    if by_a_field:
        bpy.ops.object.effector_add(type="WIND", rotation=(0, np.pi / 2, 0))
        field = bpy.context.scene.sapwood_force_field = bpy.context.object
        for frame, field.field.strength in ((300, 0), (600, 1)):
            field.field.keyframe_insert("strength", frame=frame)
        wait()
    else:
        key(plant, "Wind Speed", {300: 0.0, 600: 12.0})

    def moves(frame):
        now, soon = falling(plant, frame), falling(plant, frame + 6)
        is_there = np.minimum(*(np.linalg.norm(e[:, :3, 0], axis=1) for e in (now, soon))) > 0.005
        return (soon - now)[is_there, :3, 3] * 4, now[is_there, 2, 3]

    shifts, heights = moves(450)
    assert np.sum(heights < 0.03) > 30 and np.percentile(np.abs(shifts[heights < 0.03]), 95) < 1e-3
    calm, windy = (shifts[heights > 1, 0].mean() for shifts, heights in map(moves, (100, 800)))
    assert abs(calm) < 0.3 and windy == pytest.approx(2.4, abs=0.4)


@pytest.mark.parametrize("playhead", [1, 3])
def test_film_usd_has_the_leaves_of_each_frame_of_a_keyed_season(tmp_path, playhead):
    blow(plant := species(age=8))
    scene, leaves = bpy.context.scene, nodes(plant)["Leaves"]
    for frame, leaves.season in ((1, 0.5), (2, 0.8), (3, 1.0)):
        leaves.keyframe_insert("season", frame=frame)
    scene.frame_end = 3
    scene.frame_set(playhead)
    ops.export(filepath=str(path := tmp_path / "a.usdc"), target="USD")
    pxr = extension.module("export.film").pxr
    stage = pxr("Usd").Stage.Open(str(path))
    instancer = pxr("UsdGeom").PointInstancer(stage.GetPrimAtPath("/root/Leaves"))
    summer, autumn, winter = (set(instancer.GetProtoIndicesAttr().Get(e)) for e in (1, 2, 3))
    assert summer and autumn - summer and not winter
    assert max(autumn) < len(instancer.GetPrototypesRel().GetTargets())


@pytest.mark.parametrize(("target", "name"), [("USD", "a.usdc"), ("ALEMBIC", "a.abc")])
def test_a_film_export_leaves_what_its_cooks_made_for_the_plant(tmp_path, target, name):
    blow(plant := species(age=8))
    scene, own = bpy.context.scene, nodes(plant)
    for frame, own["Leaves"].season, own["Years"].age in ((1, 0.3, 7), (3, 0.8, 8)):
        own["Leaves"].keyframe_insert("season", frame=frame)
        own["Years"].keyframe_insert("age", frame=frame)
    scene.frame_end = 3
    scene.frame_set(3)

    def state():
        wait()
        kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.hair_curves, bpy.data.node_groups)
        return len(artist.leaves(plant)), *map(len, kinds)

    before = state()
    ops.export(filepath=str(tmp_path / name), target=target)
    assert state() == before and before[0] > 100
