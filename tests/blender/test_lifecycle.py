"""Enabling, disabling, and files that outlive a release."""

import contextlib
import sys

import addon_utils
import bpy
import pytest

from tests.blender import artist
from tests.blender.artist import ball, bits, grow, nodes, ops, wait
from tools import extension


@contextlib.contextmanager
def disabled():
    addon_utils.disable(extension.PACKAGE, default_set=True)
    try:
        yield
    finally:
        addon_utils.enable(extension.PACKAGE, default_set=True)


def our_handlers():
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    handlers = (each for found in lists if isinstance(found, list) for each in found)
    return [each for each in handlers if each.__module__.startswith(extension.PACKAGE)]


def test_disabling_leaves_nothing_behind_and_enabling_brings_plants_back():
    plant = grow(ball())
    before, handlers, tick = bits(plant), our_handlers(), extension.module("live.timer").tick
    assert handlers and bpy.app.timers.is_registered(tick)
    for _ in range(3):
        with disabled():
            assert not our_handlers() and not bpy.app.timers.is_registered(tick)
            assert not [name for name in dir(bpy.types) if name.lower().startswith("sapwood")]
            assert not hasattr(plant, "sapwood")
    assert len(our_handlers()) == len(handlers)
    assert artist.regrown_bits(plant) == before


def test_linked_plants_drivers_and_other_scenes_survive_disabling(tmp_path):
    grow()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=f"{tmp_path}/library.blend/Object/", filename="Oak")
    plant = grow()
    variable = artist.add("Dial").driver_add("location", 0).driver.variables.new().targets[0]
    variable.id_type, variable.id = "NODETREE", plant.sapwood.graph
    other = bpy.data.scenes.new("Other")
    other.collection.objects.link(plant)
    other.view_layers[0].update()
    graphs = [
        (each.sapwood.graph.session_uid, each.sapwood.graph.users) for each in artist.plants()
    ]
    with disabled():
        wait()
    assert graphs == [(p.sapwood.graph.session_uid, p.sapwood.graph.users) for p in artist.plants()]
    assert variable.id == plant.sapwood.graph


def test_a_file_saved_without_the_add_on_renders_and_is_editable_again(tmp_path):
    plant = grow(ball())
    artist.set_up_camera()
    artist.key_input(plant, "Growth", 0.0, frame=0)
    artist.key_input(plant, "Growth", 1.0, frame=10)
    before, pictures = bits(plant), {}
    for frame in (5, 10):
        bpy.context.scene.frame_set(frame)
        pictures[frame] = artist.rendered_coverage(tmp_path / f"with{frame}.png")
    assert 0 < pictures[5] < pictures[10]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "with.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "with.blend"))
        for frame, expected in pictures.items():
            bpy.context.scene.frame_set(frame)
            assert artist.rendered_coverage(tmp_path / f"without{frame}.png") == expected
        artist.reopen(tmp_path / "without.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "without.blend"))
    assert artist.regrown_bits(bpy.data.objects["Oak"]) == before


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        ("win32", "download sapwood-<version>-windows-x64.zip"),
        ("darwin", "no download for macos-x64"),
    ],
)
def test_a_core_that_cannot_load_names_the_download(system, advice, monkeypatch):
    errors = []
    with disabled(), monkeypatch.context() as patch:
        patch.setitem(sys.modules, "sapwood._core", None)
        patch.setattr(sys, "platform", system)
        addon_utils.enable(extension.PACKAGE, handle_error=errors.append)
        assert not our_handlers()
    assert advice in str(errors[0])


def test_a_newer_format_gets_a_message_and_is_left_untouched(tmp_path):
    plant = grow(ball())
    before = bits(plant)
    plant.sapwood.graph.format_version = 99
    nodes(plant)["Grow"].seed = 1
    artist.reopen(tmp_path / "future.blend")
    plant = bpy.data.objects["Oak"]
    wait()
    ops.cook()
    with pytest.raises(RuntimeError, match=r"format 99.*update Sapwood"):
        ops.grow(preset="PINE")
    assert bits(plant) == before and plant.sapwood.graph.format_version == 99
    assert nodes(plant)["Grow"].seed == 1
