"""Runs inside a Blender window. It notes each step that it gets through, and then quits."""

import importlib
import os
import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[2]))
from tests.blender.artist import bits, coverage, is_busy, nodes, plants, set_up_camera, state
from tests.window import hands
from tests.window.graph_work import by_hand, group, vary
from tests.window.hands import find, pause, press, screenshot, until
from tests.window.steps import FOLDER, done, plant, rest, run, set_up, start_over
from tools import extension, props


def work():
    yield from set_up()
    for task in (by_hand, vary):
        yield from start_over()
        yield from task()
    yield from start_over()
    yield from explain()
    yield from start_over()
    yield from direct()
    yield from start_over()
    yield from paint()
    yield from start_over()
    yield from forest()
    yield from start_over()
    yield from press("LEFTMOUSE", (yield from find("sapwood.grow", 0.65)))
    yield from until(plants)
    if "SAPWOOD_SCREENSHOTS" not in os.environ:  # twigs are slow to draw without a graphics card
        extension.module("geonodes.skin").set_input(plant(), "Viewport Leaves", 0.02)
    yield from rest()
    assert (
        plant().sapwood.graph.preset == "ENGLISH_OAK"
        and plant().data.sapwood.spray_wood.data.vertices
    )
    view = hands.area("VIEW_3D").spaces.active.region_3d
    view.view_location, view.view_distance = (2, 2, 8), 34
    overlay = hands.area("VIEW_3D").spaces.active.overlay
    assert not overlay.show_outline_selected
    yield from press("A", (300, 500), alt=True)
    assert overlay.show_outline_selected
    plant().select_set(True)
    yield from pause()
    saved = []
    bpy.app.handlers.save_pre.append(lambda *_: saved.append(overlay.show_outline_selected))
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "saved.blend"), copy=True)
    assert saved == [True] and not overlay.show_outline_selected
    bpy.ops.ed.undo_push()
    done("grow")
    yield from screenshot(FOLDER / "panel.jpg")

    nodes(plant())["Years"].age = 25  # quicker to draw without a graphics card
    nodes(plant())["Strands"].triangles = 20_000
    yield from rest()
    bpy.ops.ed.undo_push()
    age, before = nodes(plant())["Years"].age, bits(plant())
    x, y = yield from find("age", 0.65)
    yield from hands.event("LEFTMOUSE", "PRESS", (x, y))
    for pixels in (10, 15, 20, 25):
        yield from hands.move((x - pixels, y))
    yield from rest()
    assert bits(plant()) != before, "the plant must follow before the button is let go"
    yield from hands.event("LEFTMOUSE", "RELEASE", (x - 25, y))
    yield from rest()
    assert nodes(plant())["Years"].age < age
    done("drag")

    yield from press("Z", (300, 500), ctrl=True)
    yield from rest()
    assert (nodes(plant())["Years"].age, bits(plant())) == (age, before)
    done("undo")

    years = nodes(plant())["Years"]
    prime, years.fill_years, years.age = years.fill_years, 500, 500  # long enough to cancel
    yield from until(lambda: hands.window().modal_operators)
    yield from screenshot(FOLDER / "progress.jpg")
    yield from press("ESC", (300, 500))
    yield from rest()
    assert state(plant()).state.name == "CANCELLED" and bits(plant()) == before
    years.fill_years, years.age = prime, age
    yield from rest()
    done("cancel")

    yield from press("LEFTMOUSE", (yield from find("sapwood.open_graph", 0.3)))
    yield from pause(30)
    editor = hands.area("NODE_EDITOR")
    assert editor.spaces.active.edit_tree == plant().sapwood.graph
    assert all(node.summary for node in nodes(plant()))
    canvas = hands.region("NODE_EDITOR", "WINDOW")
    xs = [canvas.view2d.view_to_region(*node.location, clip=False)[0] for node in nodes(plant())]
    assert 0 < min(xs) < 0.2 * canvas.width and 0.75 * canvas.width < max(xs) < canvas.width
    done("open graph")
    with bpy.context.temp_override(window=hands.window(), area=editor, region=canvas):
        extension.module("ui.editor").zoom_to(nodes(plant())[:7], canvas)
    yield from screenshot(FOLDER / "editor.jpg")

    middle = (editor.x + editor.width / 2, editor.y + 60)
    yield from press("A", middle, shift=True)
    for letter in "merge po":
        key = letter.upper().replace(" ", "SPACE")
        yield from hands.event(key, "PRESS", middle, unicode=letter)
        yield from hands.event(key, "RELEASE", middle)
    yield from screenshot(FOLDER / "search.jpg")
    yield from press("RET", middle)
    yield from press("LEFTMOUSE", middle)
    assert "Merge Points" in nodes(plant())
    done("add by search")

    # The test looks for exceptions in what Blender prints.
    for name, stage in importlib.import_module("sapwood.stages.registry").STAGES.items():
        if stage.category in ("Field", "Force", "Group", "By Hand"):
            nodes(plant()).new(f"SapwoodNode{name}")
    for node in nodes(plant()):
        nodes(plant()).active = node
        editor.spaces.active.show_region_ui = True
        editor.tag_redraw()
        yield from pause()
    done("draw every node")
    yield from group()


def opened(names, picture):
    """These panels are closed at first, so copies of them get a tab of their own for a while."""
    copies = []
    for panel in (getattr(bpy.types, f"SAPWOOD_PT_{name}") for name in names):
        members = {"bl_category": "Open", "bl_space_type": "VIEW_3D", "bl_region_type": "UI"}
        members |= {
            key: getattr(panel, key) for key in {"bl_label", "draw", "draw_header"} & {*dir(panel)}
        }
        copies.append(type(f"{panel.__name__}_open", (bpy.types.Panel,), members))
        bpy.utils.register_class(copies[-1])
    yield from pause(10)
    hands.region("VIEW_3D", "UI").active_panel_category = "Open"
    hands.area("VIEW_3D").tag_redraw()
    yield from screenshot(FOLDER / picture)
    for copy in copies:
        bpy.utils.unregister_class(copy)


def direct():
    bpy.ops.sapwood.grow(preset="OAK")
    before = bits(plant())
    props.block((0.3, 7, 8), (2, 0, 4))
    plant().select_set(True)
    bpy.context.view_layer.objects.active = plant()
    bpy.ops.sapwood.direct(role="OBSTACLES")
    plant().sapwood.wind = True
    yield from rest()
    assert bits(plant()) != before
    yield from opened(("direction", "wind", "export"), "direction.jpg")
    done("direct")
    yield from render_right_after_a_change()
    yield from render_keyed_values()


def render(**choices):
    with bpy.context.temp_override(window=hands.window(), area=hands.area("VIEW_3D")):
        bpy.ops.render.render("INVOKE_DEFAULT", **choices)
    yield from until(lambda: not bpy.app.is_job_running("RENDER"))


def render_right_after_a_change():
    """A render has its own thread, and must wait for the cook and for the mesh."""
    scene, seen = bpy.context.scene, []
    bpy.context.preferences.view.render_display_type = "NONE"
    set_up_camera()
    nodes(plant())["Scatter"].count, nodes(plant())["Output"].form = 500, "MESH"
    yield from rest()
    before = bits(plant())
    bpy.app.handlers.render_pre.append(lambda *_: seen.append((bits(plant()), is_busy())))
    nodes(plant())["Grow"].seed = 1
    yield from render()
    assert seen == [(bits(plant()), False)] != [(before, False)]
    assert not scene.render.use_lock_interface
    nodes(plant())["Output"].form = "TUBES"
    yield from rest()
    done("render")


def render_keyed_values():
    """With motion blur, for which an engine changes the frame while it holds its own locks."""
    scene, scatter = bpy.context.scene, nodes(plant())["Scatter"]
    for frame, scatter.count in ((1, 20), (2, 600)):
        scatter.keyframe_insert("count", frame=frame)
    scene.frame_end, scene.render.use_motion_blur, scene.eevee.taa_render_samples = 2, True, 1
    # Without a graphics card, EEVEE takes minutes to compile the built-in materials.
    for slot in plant().material_slots:
        slot.material = bpy.data.materials.new("Plain")
    yield from rest()
    for scene.render.engine in ("CYCLES", "BLENDER_EEVEE_NEXT"):
        scene.render.filepath = f"{FOLDER}/{scene.render.engine}#"
        yield from render(animation=True)
        thin, full = (coverage(f"{FOLDER}/{scene.render.engine}{frame}.png") for frame in (1, 2))
        assert 0 < 1.5 * thin < full and not scene.render.use_lock_interface
    done("render keys")


def paint():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40, size=12)
    ground = bpy.context.object
    ground.vertex_groups.new(name="Ivy").add(range(41 * 21), 1, "REPLACE")
    bpy.ops.sapwood.grow(preset="IVY")
    nodes(plant())["Object"].density = "VERTEX_GROUP"
    yield from rest()
    before = bits(plant())
    bpy.context.view_layer.objects.active = ground
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    yield from pause(10)
    if not bpy.context.tool_settings.weight_paint.brush:  # Debian's Blender ships none
        bpy.data.brushes.new("Paint", mode="WEIGHT_PAINT").asset_mark()
        yield from pause(10)
        wanted = {"asset_library_type": "LOCAL", "relative_asset_identifier": "Brush/Paint"}
        with bpy.context.temp_override(window=hands.window(), area=hands.area("VIEW_3D")):
            bpy.ops.brush.asset_activate(**wanted)
    hands.region("VIEW_3D", "UI").active_panel_category = "Sapwood"
    yield from hands.drag(*(hands.on_screen((3, y, 0)) for y in range(6)))
    yield from rest()
    yield from opened(["direction"], "paint.jpg")
    assert bits(plant()) != before, "the plant must follow the brush"
    bpy.ops.object.mode_set(mode="OBJECT")
    done("paint")


def forest():
    """Its trees stay young and few, since they are slow to draw without a graphics card."""
    bpy.ops.sapwood.grow(preset="BUSH")
    bush = bpy.context.object
    nodes(bush)["Scatter"].count = 300
    bpy.ops.sapwood.variations(count=1, linked=True)
    bpy.context.view_layer.objects.active = plants()[-1]
    plants()[-1].select_set(True)
    yield from rest()
    yield from find("sapwood.unlink_variation", 0.5)
    bpy.data.batch_remove(bpy.data.objects[:])
    bpy.ops.mesh.primitive_plane_add(size=14)
    yield from press("LEFTMOUSE", (yield from find("sapwood.forest", 0.5)))
    wood = bpy.context.object
    settings = wood.data.sapwood_forest
    settings.ages, settings.variants, settings.place_by, settings.count = (6, 8), 1, "COUNT", 9
    wood.sapwood.wind = True
    yield from rest()
    assert len(wood.data.vertices) == 9 and all(e.data.polygons for e in settings.far.objects)
    yield from screenshot(FOLDER / "forest.jpg")
    yield from opened(("forest_species", "forest_detail", "wind"), "forest_more.jpg")
    done("forest")


def explain():
    bpy.ops.sapwood.grow(preset="MYCELIUM")
    nodes(plant())["Grow"].influence_distance = 0.19
    view = hands.area("VIEW_3D").spaces.active.region_3d
    view.view_location, view.view_distance, view.view_rotation = (1, 0, 0), 15, (1, 0, 0, 0)
    bpy.context.window_manager.sapwood_overlay = True
    yield from rest()
    yield from press("LEFTMOUSE", (yield from find("sapwood.apply_advice", 0.5)))
    yield from rest()
    assert nodes(plant())["Grow"].influence_distance > 0.5
    done("take advice")
    yield from opened(("readouts", "charts"), "readouts.jpg")
    done("read out")


run(work())
