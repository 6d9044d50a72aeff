"""Renders the README's pictures and the preset picker's thumbnails. Run: make gallery

Names after the script, such as `oak willow`, choose some of the pictures.
"""

import base64
import importlib
import json
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector, noise

from tools import extension, props, studio

IMAGES = extension.PROJECT / "docs" / "images"
PRESET_FILES = extension.PROJECT / "sapwood" / "presets"
PIXELS, THUMBNAIL_PIXELS, SAMPLES = 560, 128, 24

ops = bpy.ops


def grown(preset: str) -> Any:
    studio.empty_scene()
    ops.sapwood.grow(preset=preset)
    return bpy.context.object


def bare_oak() -> Any:
    oak = grown("OAK")
    oak.sapwood.graph.nodes["Leaves"].mute = True
    ops.sapwood.cook()
    return oak


def outdoors(plant: Any, rise: float = -0.06) -> None:
    studio.daylight()
    studio.ground(0)
    studio.aim_at_plant(plant, rise)


def oak_fork() -> None:
    outdoors(bare_oak())
    studio.aim(Vector((0, 0, 3.1)), 1.5)


def roots() -> None:
    plant = grown("ROOTS")
    studio.daylight(horizon=(0.8, 0.74, 0.62), zenith=(0.8, 0.74, 0.62))
    studio.aim_at_plant(plant, 0.12)


def coral() -> None:
    plant = grown("CORAL")
    studio.daylight(horizon=(0.03, 0.25, 0.42), zenith=(0.25, 0.6, 0.85))
    studio.ground(0, ((0.3, 0.38, 0.36), (0.42, 0.48, 0.42)))
    studio.aim_at_plant(plant, 0.22)


def on_a_table(preset: str, growth: float = 1) -> None:
    """Flat growth, from above."""
    plant = grown(preset)
    extension.module("geonodes.skin").set_input(plant, "Growth", growth)
    studio.daylight(horizon=(0.5, 0.5, 0.5), zenith=(0.5, 0.5, 0.5))
    studio.ground(-0.05, ((0.012, 0.014, 0.02),) * 2)
    studio.aim_at_plant(plant, rise=1000)


def vessels() -> None:
    plant = grown("VESSELS")
    studio.daylight(horizon=(0.8, 0.76, 0.74), zenith=(0.8, 0.76, 0.74))
    studio.aim_at_plant(plant, 0.1)


def flow_tree() -> None:
    plant = grown("FLOW_TREE")
    outdoors(plant)
    extension.module("geonodes.skin").set_input(plant, "Camera", bpy.context.scene.camera)


def scan() -> None:
    """Noisy points on a dead tree's bark stand for a scan."""
    sapwood = importlib.import_module("sapwood")
    tree = sapwood.Evaluator().cook(sapwood.presets.load("DEAD_TREE"))
    bark = importlib.import_module("sapwood.meshing").wood(tree)
    points = sapwood.scatter(bark.vertices, bark.triangles, 60_000, "surface")
    points += np.random.default_rng(0).normal(0, 0.008, points.shape)
    studio.empty_scene()
    mesh = bpy.data.meshes.new("Scan")
    mesh.from_pydata(points.tolist(), [], [])
    bpy.context.scene.collection.objects.link(source := bpy.data.objects.new("Scan", mesh))
    source.select_set(True)
    ops.sapwood.grow(preset="SCAN")
    outdoors(bpy.context.object)


def grown_on(host: Any, preset: str) -> Any:
    bpy.ops.object.select_all(action="DESELECT")
    host.select_set(True)
    bpy.context.view_layer.objects.active = host
    ops.sapwood.grow(preset=preset)
    return bpy.context.object


def directed(plant: Any, role: str, thing: Any) -> None:
    bpy.context.view_layer.objects.active = plant
    for each in (plant, thing):
        each.select_set(True)
    ops.sapwood.direct(role=role)
    thing.select_set(False)


def ivy() -> None:
    studio.empty_scene()
    walls = studio.painted(props.house(), (0.62, 0.52, 0.4))
    studio.painted(props.block((5.5, 4, 4.9), (0, 0, 2.5)), (0.015, 0.02, 0.03), roughness=0.1)
    studio.painted(props.block((6.7, 5.2, 0.22), (0, 0, 5.11)), (0.12, 0.06, 0.045))
    plant = grown_on(walls, "IVY")
    nodes = plant.sapwood.graph.nodes
    nodes["Root"].position = plant.matrix_world.inverted() @ Vector((-2.8, -2.3, 0))
    nodes["Cling"].reach = 6
    ops.sapwood.cook()
    studio.daylight()
    studio.ground(0)
    studio.aim(Vector((0.1, 0, 2.6)), 4.5, rise=-0.03, side=-0.45)


def surface_veins() -> None:
    studio.empty_scene()
    ops.mesh.primitive_monkey_add()
    head = studio.painted(bpy.context.object, (0.6, 0.4, 0.32), roughness=0.45)
    head.modifiers.new("Round", "SUBSURF").levels = 2
    ops.object.shade_smooth()
    grown_on(head, "SURFACE_VEINS")
    studio.daylight(horizon=(0.3, 0.32, 0.36), zenith=(0.5, 0.55, 0.62))
    studio.aim(Vector((0, 0, 0)), 1.45, rise=0.1, side=-0.35)


def creeping_roots() -> None:
    studio.empty_scene()
    ops.mesh.primitive_grid_add(x_subdivisions=90, y_subdivisions=90, size=8)
    land = studio.painted(bpy.context.object, (0.06, 0.045, 0.025))
    for vertex in land.data.vertices:
        vertex.co.z = 0.6 * noise.noise(vertex.co * 0.6) + 0.9 * math.exp(-vertex.co.length_squared)
    ops.object.shade_smooth()
    grown_on(land, "CREEPING_ROOTS")
    studio.daylight()
    studio.aim(Vector((0, -0.1, 0.1)), 2.25, rise=1.7)


def round_a_wall() -> None:
    oak = grown("OAK")
    wall = studio.painted(props.block((0.4, 8, 4.2), (-2.2, 0.5, 2.1)), (0.55, 0.42, 0.32))
    nodes = oak.sapwood.graph.nodes
    nodes["Root"].position, nodes["Leaves"].per_twig = (-3.4, -1.6, 0), 1
    nodes["Object"].crown_base, nodes["Trunk"].trunk_height = 2.6, 1.5
    directed(oak, "OBSTACLES", wall)
    nodes["Avoid"].clearance = 0.45
    ops.sapwood.cook()
    outdoors(oak)
    studio.aim(Vector((-0.3, 0, 4.7)), 6.8, rise=-0.06, side=-0.55)


def guided() -> None:
    oak = grown("OAK")
    trunk = [(-2.5, 0, 0), (-2.6, 0, 1), (-0.5, 0, 1.9), (1, 0, 3.2), (0, 0, 5), (0.3, 0, 7)]
    directed(oak, "GUIDES", props.stroke(trunk, [(-1.6, 0, 1.55), (-2.4, 0.4, 3), (-3.4, 0, 4.2)]))
    oak.sapwood.graph.nodes["Leaves"].per_twig = 1
    ops.sapwood.cook()
    outdoors(oak)


def grove() -> None:
    trees = grown("OAK")
    nodes = trees.sapwood.graph.nodes
    nodes["Object"].crown_size, nodes["Object"].crown_base = (20, 12, 7), 4
    nodes["Scatter"].count, nodes["Grow"].gap = 25_000, 0.7
    directed(trees, "ROOTS", props.block((60, 60, 0.1), (0, 0, -0.06)))
    outdoors(trees)


def seen_from(preset: str, rise: float) -> Callable[[], None]:
    return lambda: outdoors(grown(preset), rise)


PRESETS: dict[str, Callable[[], None]] = {
    **{name: seen_from(name.upper(), -0.06) for name in ("oak", "birch", "pine", "willow")},
    **{name: seen_from(name.upper(), 0.2) for name in ("bush", "hedge")},
    "dead_tree": seen_from("DEAD_TREE", -0.06),
    "roots": roots,
    "coral": coral,
    "mycelium": lambda: on_a_table("MYCELIUM"),
    "venation_plate": lambda: on_a_table("VENATION_PLATE", 0.72),
    "leaf_veins": lambda: on_a_table("LEAF_VEINS"),
    "vessels": vessels,
    "flow_tree": flow_tree,
    "scan": scan,
    "ivy": ivy,
    "surface_veins": surface_veins,
    "creeping_roots": creeping_roots,
}
STUDIES: dict[str, Callable[[], None]] = {
    "oak_bare": lambda: outdoors(bare_oak()),
    "oak_fork": oak_fork,
    "round_a_wall": round_a_wall,
    "guided": guided,
    "grove": grove,
}


def thumbnail(picture: Path, name: str) -> None:
    """Puts it into the preset's file."""
    image, path = bpy.data.images.load(str(picture)), PRESET_FILES / f"{name}.json"
    image.scale(THUMBNAIL_PIXELS, THUMBNAIL_PIXELS)
    with tempfile.TemporaryDirectory() as folder:
        image.file_format = "JPEG"
        image.save(filepath=str(small := Path(folder, "thumbnail.jpg")), quality=85)
        data = json.loads(path.read_text("utf-8"))
        data["about"]["thumbnail"] = {
            "name": small.name,
            "base64": base64.b64encode(small.read_bytes()).decode(),
        }
    path.write_text(json.dumps(data, indent=2, ensure_ascii=False) + "\n", "utf-8")


def main() -> None:
    extension.install()
    scenes = PRESETS | STUDIES
    for name in extension.script_arguments() or scenes:
        scenes[name]()
        studio.render(picture := IMAGES / f"{name}.jpg", PIXELS, SAMPLES)
        if name in PRESETS:
            thumbnail(picture, name)


if __name__ == "__main__":
    main()
